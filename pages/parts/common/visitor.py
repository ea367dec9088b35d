"""Who is looking: the owner of this computer, or one of many visitors of a shared server.

A visitor is known by a random token that their browser keeps. It is never in an address, so no link can pass it on.
"""

import hashlib
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiller.core.runs.background import LOCAL
from tiller.core.runs.locality import is_direct, is_launched_locally, is_on_this_machine
from tiller.core.runs.workspace import Workspace, visitors_folder

TOKEN = "tiller_visitor"
"""The token's name as a cookie, in the browser's local storage and in the session."""
YEAR_SECONDS = 365 * 24 * 3600
KEEP_TOKEN = """
export default function ({ data, setStateValue }) {
    let token = data.offered;
    try {
        token = localStorage.getItem(data.name) || token;
        localStorage.setItem(data.name, token);
    } catch {
        // Where storage is forbidden, the token lasts for this visit.
    }
    setStateValue("token", token);
}
"""


def is_shared() -> bool:
    """Whether this may be someone other than the owner. Then they may not name a path or have a program run."""
    headers = {name.lower(): value for name, value in st.context.headers.items()}
    return not (is_launched_locally() and is_direct(headers, st.context.url))


def identity() -> str:
    if not is_shared():
        return LOCAL
    token = st.session_state.setdefault(TOKEN, st.context.cookies.get(TOKEN) or _new_token())
    return hashlib.sha256(token.encode()).hexdigest()[:32]


def workspace() -> Workspace:
    return Workspace(visitors_folder() / identity()) if is_shared() else Workspace()


def is_known() -> bool:
    """False while the browser is being asked for its token. The page is run again when it answers.

    Some hosts, Streamlit's Community Cloud among them, pass on no cookies but their own. There the token is kept in
    the browser's local storage.
    """
    is_browser = "origin" in st.context.headers
    if not is_shared() or not is_browser or TOKEN in st.session_state or st.context.cookies.get(TOKEN):
        return True
    offered = st.session_state.setdefault("offered-token", _new_token())
    keeper = st.components.v2.component("token_keeper", js=KEEP_TOKEN)
    answer = keeper(key="token-keeper", data={"name": TOKEN, "offered": offered}, on_token_change=_take_token)
    return bool(answer.token)


def _take_token() -> None:
    st.session_state[TOKEN] = str(st.session_state["token-keeper"].token)


def _new_token() -> str:
    return secrets.token_hex(16)


def point_to_own_work() -> None:
    """An owner who starts a shared server on their own computer is a visitor there, and is told where their work is."""
    if is_shared() and is_on_this_machine(st.context.url or "") and Workspace().has_saved_work():
        st.sidebar.caption(
            "This is a shared server, where each browser has its own work. To open the datasets and runs saved on "
            "this computer, start Tiller with `python start.py` or `tiller`."
        )


class VisitorCookie:
    """Gives each browser a token with its first page, by which a shared server knows it after a reload."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    cookie = f"{TOKEN}={_new_token()}; Path=/; Max-Age={YEAR_SECONDS}; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", cookie)
                    headers["cache-control"] = "private, no-store"  # a proxy's cache would give everyone one token
            await send(message)

        is_new = scope["type"] == "http" and TOKEN not in HTTPConnection(scope).cookies
        await self.app(scope, receive, send_with_cookie if is_new else send)
