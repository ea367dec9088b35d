"""A visitor with no browser, who asks the server for pages and draws nothing. It shows the server's own share."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

PATIENCE_SECONDS = 180


@contextmanager
def stream_to(url: str, name: str | None = None, **options: Any) -> Iterator[ClientConnection]:
    """A session at this address. `name` is the host that it asks for there, if not the address's own."""
    place = urlsplit(url)
    with (
        socket.create_connection((place.hostname, place.port)) as line,
        connect(
            f"ws://{name or place.netloc}/_stcore/stream",
            sock=line,
            max_size=None,
            open_timeout=PATIENCE_SECONDS,
            ping_interval=None,
            **options,
        ) as stream,
    ):
        yield stream


def visit(stream: ClientConnection, page: str, query: str = "") -> list[Any]:
    """Open a page, and return its elements once the server has sent them all."""
    request = BackMsg()
    request.rerun_script.page_name = page
    request.rerun_script.query_string = query
    stream.send(request.SerializeToString())
    elements = []
    while True:
        message = ForwardMsg.FromString(stream.recv(PATIENCE_SECONDS, decode=False))
        if message.delta.HasField("new_element"):
            elements.append(message.delta.new_element)
        if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return elements
