import os

import pytest

from benchmarks import browser as driver
from benchmarks.harness import SHARED


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
            # On busy cores a click can land on a page that is being drawn again. The summary lists each second try.
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def chromium():
    if driver.chromium_path() is None and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH, or its path in TILLER_CHROMIUM")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """One shared server, so that each test's visitor starts afresh while finished runs are reused."""
    offered = ["--data", SHARED / "data"] if SHARED.is_dir() else []
    with driver.server(tmp_path_factory.mktemp("server"), "--shared", *offered) as running:
        yield running


@pytest.fixture
def visitor(chromium, server):
    person = driver.Visitor(chromium, server.url)
    yield person
    person.page.context.close()
    assert person.outside == []
