"""Outside services over TLS, on a loopback server whose authority is made for the test."""

import ssl
import sys
from datetime import date

import pandas as pd
import pytest
import trustme

from tests.loopback import Power, serving
from tiller.core.data.examples import example_folder
from tiller.core.data.weather.power import fetch_power
from tiller.core.errors import DataError

PLACE = pd.DataFrame({"region": ["A"], "lat": 47.1, "lon": 19.4})
SPAN = date(2020, 1, 1), date(2020, 12, 31)


@pytest.fixture
def authority(monkeypatch):
    """The authority that vouches for the stand-in, and that nothing trusts yet."""
    authority = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with serving(Power, context) as server:
        for name in ("TILLER_POWER_URL", "TILLER_EXAMPLES_URL"):
            monkeypatch.setenv(name, server.url)
        yield authority


@pytest.mark.parametrize("fetch", [lambda: fetch_power(PLACE, *SPAN), lambda: example_folder("world")])
def test_an_untrusted_certificate_is_not_called_no_network(authority, fetch):
    with pytest.raises(DataError, match="does not trust its certificate") as refused:
        fetch()
    assert "no network" not in str(refused.value)


if sys.platform == "linux":  # elsewhere a test cannot add to the system's store

    def test_an_authority_in_the_systems_store_is_trusted(authority, monkeypatch, tmp_path):
        authority.cert_pem.write_to_path(tmp_path / "office.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "office.pem"))  # OpenSSL's store; requests ignores it
        assert len(fetch_power(PLACE, *SPAN).table) == 366
