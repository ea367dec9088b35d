"""These tests reach the real services, so they are collected only when TILLER_TEST_SERVICES is 1."""

import os

import pytest

collect_ignore_glob = [] if os.environ.get("TILLER_TEST_SERVICES") == "1" else ["test_*.py"]


@pytest.fixture(autouse=True)
def real_addresses(monkeypatch, tmp_path):
    if os.environ.get("TILLER_TEST_SERVICES") != "1":  # a file that is named on the command line is always collected
        pytest.fail("These tests reach outside services. Set TILLER_TEST_SERVICES=1 to run them.", pytrace=False)
    for name in ("TILLER_POWER_URL", "TILLER_EXAMPLES_URL", "TILLER_GISCO_URL", "TILLER_GEOBOUNDARIES_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TILLER_HOME", str(tmp_path))
