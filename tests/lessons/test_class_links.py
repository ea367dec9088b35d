"""Which address a phone can open, and which invitation a code stands for."""

import socket
from types import SimpleNamespace

import pytest

from tiller.core.errors import DataError
from tiller.core.lessons.address import phone_addresses
from tiller.core.lessons.invitations import find_invitation, invite
from tiller.core.runs.workspace import Workspace

NETWORKS = {"lo": "127.0.0.1", "docker": "172.17.0.1", "wifi": "192.168.1.20", "idle": "169.254.3.4", "off": "10.0.0.5"}


@pytest.mark.parametrize(
    ("url", "listening_on", "reachable"),
    [
        ("http://localhost:8501/lesson", "127.0.0.1", []),
        ("http://127.0.0.1:8501/lesson", "localhost", []),
        ("http://[::1]:8501/lesson", "::1", []),
        ("http://localhost:81/lesson", "0.0.0.0", ["http://192.168.1.20:81/lesson", "http://172.17.0.1:81/lesson"]),
        ("http://0.0.0.0/lesson", "", ["http://192.168.1.20/lesson", "http://172.17.0.1/lesson"]),
        ("http://192.168.1.20:8501/lesson", "0.0.0.0", ["http://192.168.1.20:8501/lesson"]),
        ("https://school.example/tiller/lesson", "127.0.0.1", ["https://school.example/tiller/lesson"]),
    ],
)
def test_the_address_for_a_phone(monkeypatch, url, listening_on, reachable):
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=own)] for name, own in NETWORKS.items()}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: addresses)
    monkeypatch.setattr("psutil.net_if_stats", lambda: {name: SimpleNamespace(isup=name != "off") for name in NETWORKS})
    assert phone_addresses(url, listening_on) == reachable


def test_a_code_opens_its_own_teachers_lesson_until_it_is_withdrawn(tmp_path):
    first, second = (invite(Workspace(tmp_path / name), "own:Week 3", "saved:Farm") for name in "ab")
    assert first.code != second.code
    assert invite(first.teacher, "own:Week 3", "saved:Farm") == first
    assert find_invitation(f" {second.code.upper()} ", tmp_path.iterdir()) == second
    first.withdraw()
    for code in (first.code, "", "*", f"../../b/classes/{second.code}"):
        with pytest.raises(DataError, match="No class has this link"):
            find_invitation(code, tmp_path.iterdir())
