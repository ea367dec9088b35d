import os
from contextlib import contextmanager

import pytest

from benchmarks import browser as driver
from benchmarks.harness import SHARED

# With no graphics card, drawing the spinners of a waiting page can cost more than the job that it waits for.
NO_ANIMATION = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync('*, ::before, ::after { animation-duration: 0s !important; transition-duration: 0s !important }');
    document.adoptedStyleSheets = [sheet];
}"""
# A test's tab is closed before optimising its scripts, or often collecting their garbage, could pay.
BRIEF_TABS = "--js-flags=--no-maglev --no-turbofan --min-semi-space-size=64"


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


@pytest.fixture(scope="session")
def visiting(chromium, tmp_path_factory):
    """Makes one visitor at a time. Each finds the dashboard's scripts compiled, and nothing else of the one before."""
    profile = chromium.browser_type.launch_persistent_context(
        tmp_path_factory.mktemp("profile"), executable_path=driver.chromium_path(), args=[*driver.FLAGS, BRIEF_TABS]
    )
    profile.add_init_script(NO_ANIMATION)
    devtools = profile.new_cdp_session(profile.pages[0])

    @contextmanager
    def visit(url):
        profile.clear_cookies()
        devtools.send("Storage.clearDataForOrigin", {"origin": url, "storageTypes": "local_storage,indexeddb"})
        person = driver.Visitor(profile, url)
        with person.page:
            yield person
        assert person.outside == []

    yield visit
    profile.close()


@pytest.fixture
def visitor(visiting, server):
    with visiting(server.url) as person:
        yield person
