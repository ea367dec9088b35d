"""A real Tiller server and a real Chromium, for the page benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from playwright.sync_api import Browser, BrowserContext, FrameLocator, Request, expect, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from .harness import ROOT, memory_mb

QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Blocking requests one by one from Playwright would switch the browser's cache off.
LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
FLAGS = [*QUIET_FLAGS, *LOOPBACK_ONLY]
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The lightest first."""
PATIENCE_MS = 180_000


def chromium_path() -> str | None:
    found = (shutil.which(name) for name in PROGRAMS)
    return os.environ.get("TILLER_CHROMIUM") or next(filter(None, found), None)


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[bytes]
    home: Path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def server(home: Path, *options: object) -> AbstractContextManager[Server]:
    """`tiller OPTIONS` on a free port of this machine."""
    port = free_port()
    return serving([sys.executable, "-m", "tiller.core.cli", "--no-browser", "--port", port, *options], port, home)


@contextmanager
def serving(command: Sequence[object], port: int, home: Path) -> Iterator[Server]:
    """Any program that listens on this port. Its log is `server.log` in its home."""
    home.mkdir(parents=True, exist_ok=True)
    line = list(map(str, command))
    with (home / "server.log").open("wb") as log:
        process = subprocess.Popen(line, cwd=ROOT, env={**os.environ, "TILLER_HOME": str(home)}, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((home / "server.log").read_text(encoding="utf-8"))
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process, home)
    finally:
        process.kill()
        process.wait()


class MemoryWatch:
    """The peak memory of a server and its workers while the block runs."""

    def __init__(self, running: Server) -> None:
        self.peak_mb = 0.0
        self._pid = running.process.pid
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _watch(self) -> None:
        while not self._ended.wait(0.25):
            self.peak_mb = max(self.peak_mb, memory_mb(self._pid, shared_once=True))


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS)
        yield browser
        browser.close()


class Visitor:
    """One person at the dashboard. Requests to any other host are blocked, and listed in `outside`.

    Given a browser, they get a profile of their own, made with the `options`. Given a profile, they open a tab in it.
    """

    def __init__(
        self, browser: Browser | BrowserContext, url: str, width: int = 1440, height: int = 900, **options: Any
    ) -> None:
        self.url = url
        self.outside: list[str] = []
        profile = browser.new_context(**options) if isinstance(browser, Browser) else browser
        self.page = profile.new_page()
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.set_default_timeout(PATIENCE_MS)
        profile.on("request", self._note_if_outside)
        self.main = self.page.get_by_test_id("stMain")

    def _note_if_outside(self, request: Request) -> None:
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):  # a blob has no host
            self.outside.append(request.url)

    def open(self, path: str = "") -> None:
        self.page.goto(f"{self.url}/{path}")
        self.main.locator("h1").wait_for()
        self.settle()

    def wait_for_headline(self) -> None:
        """Until the Overview has drawn the chart of the models' predictions."""
        self.page.wait_for_function("document.querySelector('.st-key-chart-mean-yields .main-svg')")

    def go(self, title: str) -> None:
        """Click a page in the menu."""
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        expect(self.page).to_have_title(f"{title} · Tiller", timeout=PATIENCE_MS)
        self.settle()

    def time_to(self, title: str) -> float:
        """Seconds from a click in the menu until the server has sent all of that page and the browser has shown it."""
        link = self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
        milliseconds = link.evaluate(
            """(link, title) => new Promise(done => {
                const start = performance.now(), app = document.querySelector('[data-testid=stApp]');
                const check = () => document.title.startsWith(title) && app.dataset.testScriptState === 'notRunning'
                    ? done(performance.now() - start) : setTimeout(check, 5);
                link.click();
                check();
            })""",
            title,
        )
        self.settle()
        return milliseconds / 1000

    def settle(self) -> None:
        """Wait until the page has stopped running and shows no job."""
        self.page.wait_for_function(
            """() => {
                const busy = document.querySelector('[data-testid=stApp]').dataset.testScriptState !== 'notRunning'
                    || document.querySelector('[data-testid=stProgress], [data-testid=stSkeleton], [data-stale=true]');
                window.calm = busy ? 0 : (window.calm || 0) + 1;
                return window.calm > 6 && !(window.calm = 0);
            }""",
            polling=50,
        )

    def click(self, name: str) -> None:
        self.main.get_by_role("button", name=name).first.click()
        self.settle()

    def choose(self, label: str, option: str) -> None:
        """Pick from a select box. A page that is drawn again closes the list, so it is opened once more."""
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_text(label, exact=True))
        entry = self.page.get_by_role("option", name=option).first
        box.get_by_role("combobox").click()
        try:
            entry.click(timeout=5000)
        except PlaywrightTimeout:
            self.page.keyboard.press("Escape")
            self.settle()
            box.get_by_role("combobox").click()
            entry.click()
        self.settle()

    def map(self, number: int = 0) -> FrameLocator:
        return self.main.locator("iframe").nth(number).content_frame

    def errors(self) -> list[str]:
        shown = self.page.locator("[data-testid=stAlertContentError], [data-testid=stException]")
        return [words.replace("\u2060", "") for words in shown.all_inner_texts()]

    def screenshot(self, path: Path | str) -> None:
        """The whole page, however long."""
        size = self.page.viewport_size or {"width": 1440, "height": 900}
        height = self.page.get_by_test_id("stMainBlockContainer").evaluate("box => box.scrollHeight")
        self.page.set_viewport_size({"width": size["width"], "height": max(size["height"], height)})
        self.page.wait_for_timeout(1500)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)
