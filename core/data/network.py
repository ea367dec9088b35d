"""Requests to outside services, which trust the certificates that this computer trusts.

Offices often inspect traffic with a certificate of their own, which is in the system's store and not in Python's.
"""

import ssl
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter


class _SystemTrust(HTTPAdapter):
    def init_poolmanager(self, *args: Any, **options: Any) -> None:
        super().init_poolmanager(*args, ssl_context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **options)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return super().proxy_manager_for(proxy, ssl_context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), **options)


def new_session() -> requests.Session:
    session = requests.Session()
    session.mount("https://", _SystemTrust())
    return session


def never_connected(error: requests.RequestException) -> bool:
    """Whether a request failed before the service could answer, so that asking again at once is of no use."""
    return bool(error.args) and isinstance(getattr(error.args[0], "reason", None), Exception)


def failure(service: str, error: requests.RequestException) -> str:
    """What went wrong with a request, and what to do about it."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"{service} refused the request (error {error.response.status_code}). Try again later."
    if certificate := _certificate_error(error):
        reason = getattr(certificate, "verify_message", "") or "it could not be verified"
        return (
            f"{service} answered, but this computer does not trust its certificate ({reason}). Check the computer's"
            " date. If your network inspects traffic, ask for its certificate to be added to the system's store."
        )
    if isinstance(error, requests.exceptions.ProxyError):
        return f"{service} cannot be reached through this computer's proxy. Check the proxy settings."
    if isinstance(error, requests.exceptions.SSLError):
        return f"{service} answered, but no secure connection could be made. A firewall may be in the way."
    if never_connected(error):
        return f"{service} cannot be reached: there is no network connection to it. Check the connection."
    return f"{service} broke off its reply. Try again."


def _certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while error is not None and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error


def download(session: requests.Session, url: str, timeout_seconds: float = 120) -> bytes:
    """The content at an address. Any failure is a `requests.RequestException`, which `failure` puts in words."""
    reply = session.get(url, timeout=(10, timeout_seconds))
    reply.raise_for_status()
    return reply.content
