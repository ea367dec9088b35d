import os
import sys

import pytest

from tiller.core.runs.locality import MARK, is_direct, is_launched_locally


@pytest.mark.parametrize(
    ("options", "is_local"),
    [([], True), (["--host", "localhost"], True), (["--shared"], False), (["--host", "0.0.0.0"], False)],
)
def test_only_the_launcher_on_loopback_is_local_and_it_answers_to_no_other_name(tiller, monkeypatch, options, is_local):
    lines = []
    monkeypatch.setenv(MARK, str(os.getppid()))  # as if inherited from a local Tiller
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: lines.extend(sys.argv))
    monkeypatch.setattr("tiller.core.runs.worker_process.start_early", lambda *_: None)
    assert tiller(*options).code == 0
    assert is_launched_locally() == is_local
    assert ("--server.allowedHosts=localhost" in lines) == is_local
    assert ("--server.address=0.0.0.0" in lines) == ("0.0.0.0" in options)


@pytest.mark.parametrize(
    ("headers", "page", "expected"),
    [
        ({"host": "localhost:8501", "origin": "http://localhost:8501"}, "http://localhost:8501/data", True),
        ({"host": "[::1]:8501", "origin": "http://[::1]:8501"}, "http://[::1]:8501", True),
        ({"host": "localhost:8501", "origin": "http://localhost:8501", "x-forwarded-for": "192.0.2.7"}, None, False),
        ({"host": "127.0.0.1:8501", "origin": "https://school.example"}, "https://school.example", False),
        ({"host": "127.0.0.1:8501", "origin": "http://127.0.0.1:8501"}, "https://school.example", False),
        ({"host": "school.example", "origin": "https://school.example"}, "https://school.example", False),
    ],
)
def test_any_sign_of_a_proxy_makes_a_visitor(headers, page, expected):
    assert is_direct(headers, page) == expected
