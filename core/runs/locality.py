"""Whether a dashboard serves only the person who started it. Unless that is known, it is shared."""

import os
from collections.abc import Mapping
from urllib.parse import urlsplit

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MARK = "TILLER_LOCAL_PROCESS"
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def declare_local() -> None:
    """For the launcher, once it has bound the server to this machine. No other process can inherit the mark."""
    os.environ[MARK] = str(os.getpid())


def is_launched_locally() -> bool:
    return os.environ.get(MARK) == str(os.getpid()) and not os.environ.get("TILLER_SHARED")


def is_on_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK


def is_direct(headers: Mapping[str, str], page_url: str | None) -> bool:
    """Whether a browser's connection shows no sign of a proxy. `headers` are by their names in lower case.

    A proxy either says that it is one, passes on a public name, or writes a Host that the browser did not ask for.
    """
    if any(name in headers for name in PROXY_HEADERS):
        return False
    host = headers.get("host")
    asked_for = filter(None, [headers.get("origin"), page_url])
    return host is None or all(is_on_this_machine(url) and urlsplit(url).netloc == host for url in asked_for)
