"""A blank page in this computer's Chrome, Chromium or Edge, with no window and no network."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from choreographer import Browser, Tab
from choreographer.browsers import BrowserClosedError, BrowserFailedError, Chromium
from choreographer.errors import ChannelClosedError

from ..errors import DataError

T = TypeVar("T")

NO_BROWSER = (
    "SVG, PDF and PNG figures need Chrome, Chromium or Edge on the computer that runs Tiller, and none was found. "
    "Install one, or set BROWSER_PATH to its program."
)
LONGEST_WAIT_S = 120
BLANK = "about:blank"
OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--disable-background-networking")
# Even with no window, Chrome would spend most of a second on preparing its address bar.
NO_ADDRESS_BAR = "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup"
NEEDLESS_RIGHTS = ("--disable-web-security", "--allow-file-access-from-files")
# A browser takes a few hundred megabytes, so the visitors of a server take turns.
_turn = threading.Semaphore(2)


class NoBrowserError(DataError):
    """There is no browser to draw with, or it does not work."""


class _OfflineChromium(Chromium):
    def get_cli(self) -> Sequence[str]:
        usual = [word for word in super().get_cli() if word not in NEEDLESS_RIGHTS]
        return [*usual, *OFFLINE, NO_ADDRESS_BAR, BLANK]


def find_browser() -> Path | None:
    """The program that `BROWSER_PATH` names, or else the first browser that is installed."""
    found = Chromium.find_browser(skip_local=False)
    return Path(found) if found and Path(found).is_file() else None


class Page:
    """A tab, driven through the Chrome DevTools Protocol."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def send(self, command: str, **parameters: Any) -> dict[str, Any]:
        answer = await asyncio.wait_for(self._tab.send_command(command, parameters), LONGEST_WAIT_S)
        if "error" in answer:
            raise RuntimeError(f"{command}: {answer['error']}")
        return answer["result"]

    async def evaluate(self, script: str) -> Any:
        """Run JavaScript, and give the value that it ends with or promises."""
        answer = await self.send("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description", "A script failed in the browser."))
        return answer["result"].get("value")


@asynccontextmanager
async def _blank_page(program: Path) -> AsyncIterator[Page]:
    browser = Browser(program, browser_cls=_OfflineChromium, enable_extensions=False)
    try:
        await asyncio.wait_for(browser.open(), LONGEST_WAIT_S)
        yield Page(browser.get_tab() or await browser.create_tab(BLANK))
    finally:
        await browser.close()


def with_page(work: Callable[[Page], Awaitable[T]]) -> T:
    """Start the browser, do `work` on a blank page, and close it. Raises `NoBrowserError` if there is none."""
    program = find_browser()
    if program is None:
        raise NoBrowserError(NO_BROWSER)

    async def visit() -> T:
        async with _blank_page(program) as page:
            return await work(page)

    # A thread of its own, because a notebook's thread already runs an event loop.
    with _turn, ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, visit()).result()
        except (BrowserFailedError, BrowserClosedError, ChannelClosedError, TimeoutError) as error:
            raise NoBrowserError(
                f"SVG, PDF and PNG figures are drawn by {program}, which did not start or stopped answering. "
                "Try again, or set BROWSER_PATH to another Chrome, Chromium or Edge."
            ) from error
