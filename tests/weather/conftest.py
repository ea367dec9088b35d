"""No test here reaches another machine."""

import socket
from functools import partial
from types import SimpleNamespace

import pytest

from tests.loopback import Boundaries, Files, Power, climate, serving
from tiller.core.data.weather import power


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path):
    """All services point at a port that this test holds and that takes no connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for name in ("TILLER_POWER_URL", "TILLER_EXAMPLES_URL", "TILLER_GISCO_URL", "TILLER_GEOBOUNDARIES_URL"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("TILLER_HOME", str(tmp_path / "home"))
        yield


@pytest.fixture
def nasa(no_network, monkeypatch):
    with serving(Power) as server:
        server.waits, server.climate = [], climate
        monkeypatch.setenv("TILLER_POWER_URL", server.url)
        monkeypatch.setattr(power, "time", SimpleNamespace(sleep=server.waits.append))
        yield server


@pytest.fixture
def boundary_services(no_network, monkeypatch):
    with serving(Boundaries) as server:
        server.documents = {}
        monkeypatch.setenv("TILLER_GISCO_URL", server.url)
        monkeypatch.setenv("TILLER_GEOBOUNDARIES_URL", server.url)
        yield server


@pytest.fixture
def mirror(no_network, monkeypatch):
    """Call it with a folder to serve the examples from there."""
    with serving(None) as server:

        def serve(folder):
            server.RequestHandlerClass = partial(Files, directory=folder)
            monkeypatch.setenv("TILLER_EXAMPLES_URL", server.url)
            return server

        yield serve
