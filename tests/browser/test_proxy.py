"""The dashboard behind a real nginx on loopback."""

import os
import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from benchmarks import browser as driver
from benchmarks.stream import stream_to, visit
from tests.panels import panel
from tiller.core.data.store import keep_dataset
from tiller.core.runs.workspace import Workspace

NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; client_max_body_size 0;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        location / {{
            proxy_pass {upstream};
            proxy_http_version 1.1;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection "upgrade";
            {rules}
        }}
    }}
}}
"""
KEEPS_HOST = "proxy_set_header Host $http_host;"
# With no rule for Host, nginx writes the upstream's. Like Community Cloud, this passes on only Streamlit's cookie.
DROPS_COOKIES = 'proxy_set_header Cookie "_streamlit_xsrf=$cookie__streamlit_xsrf";'
OWNERS = "The owner's own"

pytestmark = [pytest.mark.skipif(NGINX is None, reason="needs nginx"), pytest.mark.xdist_group("browser")]


@contextmanager
def proxy(folder, upstream, rules=""):
    port = driver.free_port()
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, upstream=upstream.url, rules=rules))
    with driver.serving([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port, folder) as running:
        yield running


def home_with_a_dataset(folder):
    keep_dataset(replace(panel(), name=OWNERS), Workspace(folder))
    return folder


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """`streamlit run app.py`, bound to loopback as it is behind a host's proxy, with uploads of 1 MB at most."""
    port = driver.free_port()
    options = [f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=1", "--server.maxUploadSize=1"]
    home = home_with_a_dataset(tmp_path_factory.mktemp("host"))
    with driver.serving([sys.executable, "-m", "streamlit", "run", "app.py", *options], port, home) as running:
        yield running


def datasets_offered(url, name=None, **options):
    with stream_to(url, name, **options) as stream:
        return next(list(element.selectbox.options) for element in visit(stream, "runs") if element.selectbox.options)


def test_a_host_answers_under_its_public_name_and_shows_nobody_the_owners_work(host, tmp_path):
    with proxy(tmp_path, host, KEEPS_HOST) as front:
        headers = {"origin": "http://tiller.example", "additional_headers": {"Cookie": "tiller_visitor=abc"}}
        assert datasets_offered(front.url, "tiller.example", **headers) == ["Loess Plateau (example)"]


def test_the_launcher_serves_its_owner_but_not_those_who_come_through_a_proxy(tmp_path):
    with driver.server(home_with_a_dataset(tmp_path / "home")) as local, proxy(tmp_path, local) as front:
        assert OWNERS in datasets_offered(local.url, origin=local.url)
        cookie = {"Cookie": "tiller_visitor=abc"}
        assert OWNERS not in datasets_offered(front.url, origin=front.url, additional_headers=cookie)
        with pytest.raises(InvalidStatus, match="403"):
            datasets_offered(local.url, "rebound.example", origin="http://rebound.example")


def test_with_no_cookies_a_visitor_keeps_their_work_and_their_address_passes_none_of_it_on(chromium, host, tmp_path):
    small = {"name": "annas.csv", "mimeType": "text/csv", "buffer": b"region,year,yield_t_ha\nA,2020,4\n"}
    halves = [{"name": f"{name}.csv", "mimeType": "text/csv", "buffer": bytes(700_000)} for name in "ab"]
    with proxy(tmp_path, host, DROPS_COOKIES) as front:
        anna, ben = driver.Visitor(chromium, front.url), driver.Visitor(chromium, front.url)
        anna.open("data?dataset=example:loess")
        anna.main.locator("input[type=file]").first.set_input_files(small)
        anna.main.get_by_role("button", name="Discard these files").wait_for()
        anna.page.reload()
        expect(anna.main.get_by_text("annas.csv").first).to_be_visible(timeout=driver.PATIENCE_MS)
        expect(anna.page.get_by_text("To open the datasets and runs saved on this computer")).to_be_visible()

        ben.open(anna.page.url.removeprefix(f"{front.url}/"))
        expect(ben.main.locator("h1")).to_have_text("Data")
        assert "annas.csv" not in ben.main.inner_text()
        with ben.page.expect_response(lambda response: response.status == 413):
            ben.main.locator("input[type=file]").first.set_input_files(halves)
        expect(ben.main.get_by_text("uploaded together may hold 1 MB")).to_be_visible(timeout=60_000)
        for person in (anna, ben):
            person.page.context.close()
            assert person.outside == []
