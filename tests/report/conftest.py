import pytest

from tiller.core.figures.browser import find_browser


@pytest.fixture(scope="session")
def own_browser():
    if find_browser() is None:
        pytest.skip("needs Chrome, Chromium or Edge")
