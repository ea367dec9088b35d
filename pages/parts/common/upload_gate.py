"""Bounds the memory that uploads take on a shared server, between their arrival and their being put on disk."""

import asyncio
import time
from collections import Counter
from typing import cast

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from tiller.core.runs.locality import is_launched_locally

ROUTE = "/_stcore/upload_file/"
MEBIBYTE = 2**20
FULL_UPLOADS_AT_ONCE = 2
WAIT_SECONDS, POLL_SECONDS = 120, 0.2
UNCLAIMED_SECONDS = 60
"""A page takes an upload as soon as its last file is in. What has lain for this long may be dropped."""

_refusals: dict[str, str] = {}
"""By session, why a file was turned away. Streamlit's uploader shows only a status code, and takes the other files."""


class UploadGate:
    """One upload, of however many files, may be as large as the largest file. When memory is full, the next waits."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._arriving: Counter[str] = Counter()
        """Bytes on their way, by session."""
        self._last_arrival: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT" or ROUTE not in scope["path"] or is_launched_locally():
            await self.app(scope, receive, send)
            return
        session = scope["path"].partition(ROUTE)[2].partition("/")[0]
        largest = st.get_option("server.maxUploadSize") * MEBIBYTE
        declared = int(Headers(scope=scope).get("content-length", 0))
        size = declared or largest
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            taken = self._arriving + _held()
            if declared and taken[session] + declared > largest:
                reason = f"files that are uploaded together may hold {largest // MEBIBYTE} MB. Add it by itself."
                await _refusal(session, reason, 413)(scope, receive, send)
                return
            if taken.total() + size <= FULL_UPLOADS_AT_ONCE * largest:
                await self._let_in(session, size, scope, receive, send)
                return
            self._drop_unclaimed()
            await asyncio.sleep(POLL_SECONDS)
        await _refusal(session, "the server is busy with other uploads. Try again in a minute.", 503)(
            scope, receive, send
        )

    async def _let_in(self, session: str, size: int, scope: Scope, receive: Receive, send: Send) -> None:
        self._arriving += Counter({session: size})
        try:
            await self.app(scope, receive, send)
        finally:
            self._arriving -= Counter({session: size})
            self._last_arrival[session] = time.monotonic()
            held = _held()
            self._last_arrival = {name: when for name, when in self._last_arrival.items() if held[name]}

    def _drop_unclaimed(self) -> None:
        for session, when in self._last_arrival.items():
            if session not in self._arriving and time.monotonic() - when > UNCLAIMED_SECONDS:
                _store().remove_session_files(session)


def take_refusal() -> str | None:
    """Once, why a file of the session that is drawing a page was turned away."""
    context = get_script_run_ctx()
    return None if context is None else _refusals.pop(context.session_id, None)


def _refusal(session: str, reason: str, status: int) -> PlainTextResponse:
    message = f"A file was not received, because {reason}"
    if runtime.get_instance().is_active_session(session):
        _refusals[session] = message
    return PlainTextResponse(message, status)


def _store() -> MemoryUploadedFileManager:
    return cast(MemoryUploadedFileManager, runtime.get_instance().uploaded_file_mgr)


def _held() -> Counter[str]:
    """Bytes in memory, by session. Pages take files in their own threads, so each table is copied to be read."""
    sessions = _store().file_storage.copy()
    return Counter({name: sum(len(file.data) for file in files.copy().values()) for name, files in sessions.items()})
