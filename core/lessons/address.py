"""The address at which a phone can reach this server, and its QR code. Neither asks anything of the network."""

import io
import ipaddress
import socket
from urllib.parse import urlsplit

import psutil
import segno

EVERY_INTERFACE = ("", "0.0.0.0", "::")
QR_MODULE_PX = 12


def phone_addresses(url: str, listening_on: str) -> list[str]:
    """The forms of a page's address that another device can open, likeliest first. There are none on a local server.

    Args:
        url: The page's address in the teacher's browser.
        listening_on: The address that the server is bound to.
    """
    parts = urlsplit(url)
    if not _is_this_computer(parts.hostname or ""):
        return [url]
    if listening_on not in EVERY_INTERFACE:
        return []
    port = f":{parts.port}" if parts.port else ""
    return [parts._replace(netloc=f"{host}{port}").geturl() for host in _own_addresses()]


def _is_this_computer(host: str) -> bool:
    """Whether a name means, on any device, that device itself."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in ("", "localhost") or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _own_addresses() -> list[str]:
    """This computer's IPv4 addresses. Those in 172.16.0.0/12 come last, as Docker and WSL take theirs from there."""
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == socket.AF_INET
    ]
    usable = [address for address in addresses if not address.is_loopback and not address.is_link_local]
    virtual = ipaddress.IPv4Network("172.16.0.0/12")
    return [str(address) for address in sorted(usable, key=lambda address: address in virtual)]


def qr_code(link: str) -> bytes:
    """A PNG, black on white with its quiet border, so that it scans from a dark page too."""
    picture = io.BytesIO()
    segno.make_qr(link, error="m").save(picture, kind="png", scale=QR_MODULE_PX)
    return picture.getvalue()
