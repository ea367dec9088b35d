"""The other browser tests rely on this to show that the dashboard needs no other host."""

from functools import partial

from benchmarks.browser import Visitor
from tests.loopback import Files, serving

IS_ANSWERED = "address => fetch(address, {mode: 'no-cors'}).then(() => true, () => false)"


def test_a_request_to_another_host_is_blocked_and_listed(chromium, tmp_path):
    with serving(partial(Files, directory=tmp_path)) as site:
        by_another_name = site.url.replace("127.0.0.1", "localhost") + "/"
        person = Visitor(chromium, site.url)
        person.page.goto(site.url)
        assert person.page.evaluate(IS_ANSWERED, site.url)
        assert not person.page.evaluate(IS_ANSWERED, by_another_name)
        person.page.context.close()
    assert person.outside == [by_another_name]
