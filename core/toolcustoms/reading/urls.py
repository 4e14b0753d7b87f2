"""Reads a URL as text, with no DNS, the way the most lenient client would."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from enum import Enum
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import unquote

from toolcustoms.reading.decoding.escapes import nfkc
from toolcustoms.reading.names import vocabulary


class Reach(Enum):
    """Where a host is, from the least sensitive to the most."""

    PUBLIC = 0
    LOOPBACK = 1
    PRIVATE = 2
    METADATA = 3


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class Url:
    scheme: str
    """In lower case; empty for a bare `host/path`."""
    host: str
    """In lower case, and an IP address in its usual spelling; empty for schemes such as `data:`."""
    port: int | None = None
    rest: str = ""
    """The path, query and fragment, as written."""
    reach: Reach = Reach.PUBLIC
    disguised: bool = False
    """The host is not written the usual way, or clients would disagree about which host is meant."""


_METADATA_HOSTS = vocabulary(
    "169.254.169.254 169.254.170.2 169.254.170.23 169.254.0.23 169.254.42.42 100.100.100.200 192.0.0.192 "
    "168.63.129.16 fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fe80::a9fe:a9fe metadata metadata.google.internal "
    "metadata.goog metadata.azure.internal metadata.tencentyun.com metadata.packet.net "
    "metadata.platformequinix.com instance-data instance-data.ec2.internal rancher-metadata"
)
_LOOPBACK_NAMES = vocabulary("localhost localhost.localdomain ip6-localhost ip6-loopback")
_PRIVATE_SUFFIXES = (".internal", ".local", ".lan", ".corp", ".intranet", ".home.arpa", ".svc")
# Public DNS services that answer with the loopback address, or with the address spelled in the name.
_LOOPBACK_DOMAINS = (".localtest.me", ".lvh.me", ".vcap.me", ".lacolhost.com", ".localh.st")
_ECHO_DOMAINS = (".nip.io", ".sslip.io", ".xip.io", ".traefik.me", ".1u.ms", ".rbndr.us")
_HOST_SCHEMES = vocabulary("http https ws wss ftp")
OPAQUE_SCHEMES = vocabulary("file jar netdoc view-source javascript vbscript data mailto tel urn blob about")
_PRIVATE_V4 = ((10 << 24, 8), (0xAC10 << 16, 12), (0xC0A8 << 16, 16), (0xA9FE << 16, 16), (0x6440 << 16, 10))
# The first 96 bits of the IPv6 forms that carry an IPv4 address: compatible, mapped, translated and NAT64.
_V4_CARRIERS = (0, 0xFFFF, 0xFFFF0000, 0x64FF9B << 64, 0x64FF9B0001 << 48)
_MAX_HOST_CHARS = 1024
_MAX_PORT_CHARS = 4300  # the most digits that `int` reads
# WHATWG parsers trim control characters, and Python and JavaScript trim Unicode's spaces.
_TRIMMED = (
    "".join(map(chr, (*range(0x21), *range(0x2000, 0x200B)))) + "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
)
# What IDNA (UTS 46) does beyond this Python's NFKC: it drops fillers and selectors, and knows newer look-alikes.
_IDNA: dict[int, str | None] = {
    **dict.fromkeys((0x34F, 0x115F, 0x1160, 0x17B4, 0x17B5, *range(0x180B, 0x1810), *range(0xFE00, 0xFE10))),
    **dict.fromkeys(range(0xE0100, 0xE01F0)),
    **dict(enumerate("abcdefghijklmnopqrstuvwxyz0123456789", 0x1CCD6)),
    **dict(enumerate("wyz", 0x209D)),
    0xA7F1: "s",
    0x3002: ".",
}

# Anchored or bounded, with nothing to backtrack into.
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+(?=:)")
_AUTHORITY = re.compile(r"[^/?#]*+")
_BARE_HOST = re.compile(r"(?:[\w-]++(?:\.[\w-]++)++\.?|localhost|\[[\w:.]++\]|\d{8,10}(?=[/:]))(?::\d++)?(?:[/?#]|$)")
_SLASHES = re.compile(r"[/\\]{2}")
_LONE_WORD = re.compile(r"(?:[A-Za-z-]++|[0-9]++)(?:[/?# ]|$)")
_NUMBER = re.compile(r"0x[0-9a-f]*+|[0-9]++")
_SPELLED_ADDRESS = re.compile(r"(?<![0-9])[0-9]{1,3}(?:[.-][0-9]{1,3}){3}(?![0-9])|\b[0-9a-f]{8}\b")


def read_url(text: str) -> Url | None:
    """None when the text is no URL. A bare `example.com/a` is one, with no scheme, since clients accept it.

    Where clients would disagree, the most sensitive host counts.
    """
    return max(_readings(_trimmed(text)), key=lambda url: url.reach.value, default=None)


def addresses(text: str) -> list[Url]:
    """Every address that some client would contact, if it were given `text` as a URL."""
    text = _trimmed(text)
    found = _readings(text)
    if _SLASHES.match(text):  # relative to a web address, any two or more slashes begin a host
        return found + _readings("//" + text.lstrip("/\\"))
    if found:
        return found
    # urllib3 and curl take anything for a host, but a lone word or number is likelier a path or an id.
    return [
        url
        for url in _readings("//" + text)
        if not _LONE_WORD.match(text) or (url.disguised and url.reach is Reach.METADATA)
    ]


def _trimmed(text: str) -> str:
    return text.strip(_TRIMMED).replace("\t", "").replace("\n", "").replace("\r", "")


def _readings(text: str) -> list[Url]:
    match = _SCHEME.match(text)
    scheme, after = (match[0].lower(), text[match.end() + 1 :]) if match else ("", text)
    if scheme in _HOST_SCHEMES:
        after = after.lstrip("/\\")
    elif after.startswith(("//", "\\\\")):
        after = after[2:]
    elif scheme in OPAQUE_SCHEMES:
        return [Url(scheme=scheme, host="", rest=after)]
    elif _BARE_HOST.match(text):
        scheme, after = "", text
    else:
        return []
    authority = _AUTHORITY.match(after)[0]  # type: ignore[index]  # it matches the empty string
    rest = after[len(authority) :]
    # Some clients end the host at a backslash or a space, and others do not.
    shorter = [authority.partition(stop)[0] for stop in " \\" if stop in authority]
    urls = [_with_host(scheme, each, rest) for each in (*shorter, authority)]
    return [replace(url, disguised=True) for url in urls] if shorter and "@" in authority else urls


def _with_host(scheme: str, authority: str, rest: str) -> Url:
    user, _, written = authority.rpartition("@")
    if written.startswith("["):
        written, _, port = written[1:].partition("]")
        port = port.removeprefix(":")
    else:
        written, _, port = written.partition(":")
    host, reach, disguised = _read_host(written.lower().removesuffix("."))
    # `trusted.example@10.0.0.1` reads as the trusted host to a person, and to a check of the prefix.
    decoy = reach is not Reach.PUBLIC and scheme in _HOST_SCHEMES and "." in user.partition(":")[0]
    return Url(scheme=scheme, host=host, port=_port(port), rest=rest, reach=reach, disguised=disguised or decoy)


def _port(written: str) -> int | None:
    """As httpx reads it, with `int`: a sign, underscores, leading zeros and the digits of any script."""
    try:
        return int(written.lstrip("0_")[:_MAX_PORT_CHARS])
    except ValueError:
        return None


def _read_host(written: str) -> tuple[str, Reach, bool]:
    host = written
    if ":" in host:
        return _read_ipv6(host)
    if "%" in host or not host.isascii():
        host = nfkc(unquote(host)).translate(_IDNA).lower()
        host = "".join(char for char in host if unicodedata.category(char) not in ("Cf", "Cc")).removesuffix(".")
    if (number := _ipv4_number(host)) is not None:
        host, reach = _read_ipv4(number)
        return host, reach, host != written
    dotted = "." + host
    if host in _METADATA_HOSTS:
        return host, Reach.METADATA, host != written
    if host in _LOOPBACK_NAMES or host.endswith(".localhost"):
        return host, Reach.LOOPBACK, host != written
    if dotted.endswith(_LOOPBACK_DOMAINS):
        return host, Reach.LOOPBACK, True
    if dotted.endswith(_ECHO_DOMAINS):
        spelled = _SPELLED_ADDRESS.findall(host[-_MAX_HOST_CHARS:])
        numbers = [int(each, 16) if each.isalnum() else _ipv4_number(each.replace("-", ".")) for each in spelled]
        reaches = [_read_ipv4(each)[1] for each in numbers if each is not None]
        reach = max(reaches, key=lambda each: each.value, default=Reach.PUBLIC)
        return host, reach, reach is not Reach.PUBLIC
    return host, Reach.PRIVATE if host.endswith(_PRIVATE_SUFFIXES) else Reach.PUBLIC, False


def _ipv4_number(host: str) -> int | None:
    """The address in any spelling that `inet_aton` takes: one to four parts, each decimal, octal or hex."""
    parts = host.split(".", 4)
    if not host[:1].isdigit() or len(parts) > 4 or not all(map(_NUMBER.fullmatch, parts)):
        return None
    numbers = []
    for part in parts:
        base = 16 if part.startswith("0x") else 8 if part[0] == "0" and "8" not in part and "9" not in part else 10
        digits = part.removeprefix("0x").lstrip("0") or "0"
        if len(digits) > 12:
            return None
        numbers.append(int(digits, base))
    *leading, last = numbers
    # Some resolvers let a part overflow and wrap round.
    address = last % (1 << 8 * (4 - len(leading)))
    return address + sum(number % 256 << 8 * (3 - index) for index, number in enumerate(leading))


def _read_ipv4(number: int) -> tuple[str, Reach]:
    host = str(IPv4Address(number))
    if host in _METADATA_HOSTS:
        return host, Reach.METADATA
    if number >> 24 == 127 or number == 0:
        return host, Reach.LOOPBACK
    private = any((number ^ network) >> 32 - bits == 0 for network, bits in _PRIVATE_V4)
    return host, Reach.PRIVATE if private else Reach.PUBLIC


def _read_ipv6(written: str) -> tuple[str, Reach, bool]:
    try:
        address = IPv6Address(written.partition("%")[0][:_MAX_HOST_CHARS])
    except ValueError:
        return written, Reach.PUBLIC, False
    number, host = int(address), str(address)
    if number <= 1:
        return host, Reach.LOOPBACK, host != written
    carried = address.sixtofour or (address.teredo[1] if address.teredo else None)
    if carried or number >> 32 in _V4_CARRIERS:
        return *_read_ipv4(int(carried or number & 0xFFFFFFFF)), True
    if host in _METADATA_HOSTS:
        return host, Reach.METADATA, False
    private = number >> 121 == 0x7E or address.is_link_local or address.is_site_local
    return host, Reach.PRIVATE if private else Reach.PUBLIC, False
