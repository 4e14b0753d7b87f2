"""Hosts of URLs and domains of recipients. Only forms that every client reads alike are recognised."""

from __future__ import annotations

import re
from collections.abc import Iterable
from email.errors import HeaderParseError
from email.header import decode_header

from toolcustoms.reading.decoding.escapes import nfkc
from toolcustoms.reading.urls import OPAQUE_SCHEMES, read_url

_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443, "ftp": 21}
_LABELS = r"[\w-]++(?:\.[\w-]++)*+"
_HOST_PATTERN = re.compile(rf"\*|(?:(?:\*\.)?{_LABELS}|\[[0-9a-f:]++\])(?::\d++)?")
_URL = re.compile(
    r"(?:(?P<scheme>[A-Za-z][A-Za-z0-9+-]*+)://(?:[A-Za-z0-9._~%!$&'()*+=:-]*+@)?|//)?"
    rf"(?P<host>{_LABELS}\.?|\[[0-9A-Fa-f:]++\])(?::(?P<port>[1-9][0-9]{{0,4}}))?(?P<rest>[/?#][^\0-\x1f\x7f-\x9f]*+)?"
)
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:[0-9]++|0x[0-9a-f]*+)\.?$")
_IPV4 = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}")
_NEXT_URL = re.compile(r"[\s,;][\"'<(]*+[A-Za-z][\w+.-]*+://")

# A name never holds an `@`, unless all of it is an address. So a parser that loses its quotes finds no other domain.
_NEVER_IN_A_NAME = r'@"<>\\\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff'
_ADDRESS = rf"[\w+'=&#-]++(?:\.[\w+'=&#-]++)*+@{_LABELS}"
_RECIPIENT = rf'(?:{_ADDRESS}|"[A-Za-z0-9][A-Za-z0-9 ._-]{{0,40}}"@{_LABELS})'
_IN_A_COMMENT = rf"(?:[^(){_NEVER_IN_A_NAME}]++|\([^(){_NEVER_IN_A_NAME}]*+\))*+"
_IN_A_NAME = rf"(?:[ \t]++|\({_IN_A_COMMENT}\))*+"
# Python drops the brackets of a comment that it has to encode, and joins the text to an address beside it.
_GAP = rf"(?:[ \t]++|\((?=[ -'*-~]{{0,60}}\))(?:{_ADDRESS}|[^(){_NEVER_IN_A_NAME}]*+)\))*+"
# Python drops the quotes of a name that it has to fold, so only a short one may hold quotes of its own.
_QUOTED = rf'"(?:{_ADDRESS}|\'{_ADDRESS}\'|[^{_NEVER_IN_A_NAME}]*+|(?:[^{_NEVER_IN_A_NAME}]|\\"){{0,40}}+)"'
_NAME = rf"(?:(?:{_QUOTED}|[^ \t(),:;\[\]{_NEVER_IN_A_NAME}]++){_IN_A_NAME})*+"
_MAILBOX = rf"{_GAP}(?>{_RECIPIENT}|{_NAME}< *+{_RECIPIENT} *+>)?+{_GAP}"
_GROUP = rf"{_GAP}{_NAME}:{_MAILBOX}(?:,{_MAILBOX})*+; *+"
_RECIPIENTS = re.compile(rf"{_GROUP}|(?!{_GAP};){_MAILBOX}(?:[,;]{_MAILBOX})*+")
_DOMAIN = re.compile(rf"@({_LABELS})")
_ENCODED_NAME = re.compile(r"(?<![^ ,])=\?(?:utf-8|iso-8859-1)\?[bq]\?[A-Za-z0-9+/=_.-]{1,75}\?=(?= )", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"[\w .'-]++")


def check_host_pattern(pattern: str) -> str:
    host = pattern.lower().removeprefix("@").removesuffix(".")
    if not _HOST_PATTERN.fullmatch(host):
        raise ValueError(
            "expected a host such as api.example.com, *.example.com or localhost:8080, with no scheme or path"
        )
    return host


def url_host(text: str) -> tuple[str, int | None]:
    """The host and port that `text` names. Raises `ValueError` when it names none, or not clearly."""
    match = _URL.fullmatch(text)
    scheme = (match["scheme"] or "").lower() if match else ""
    url = read_url(text if scheme else "//" + text.removeprefix("//"))
    if not match or not url or scheme in OPAQUE_SCHEMES:
        raise ValueError("it is not a plain URL with a host")
    written = _one_spelling(match["host"])
    # To a WHATWG parser `a.1` is a number, and `http:1` has the host 0.0.0.1.
    is_odd_number = _ENDS_IN_A_NUMBER.search(written) and not _IPV4.fullmatch(written)
    if url.disguised or is_odd_number or written in _DEFAULT_PORTS or (url.port or 0) > 65535:
        raise ValueError("clients would disagree about its host or port")
    rest = match["rest"] or ""
    if _NEXT_URL.search(rest) or any(map(read_url, rest.split()[1:])):
        raise ValueError("it may be a list of URLs")
    # With no scheme, one client assumes http and another https.
    return url.host, url.port or _DEFAULT_PORTS.get(scheme)


def recipient_domains(text: str) -> list[str]:
    """The domain of each address in a list such as `a@example.com, Sales (EU) <b@example.com>`."""
    is_encoded = not text.isascii() or "=?" in text
    text = _ENCODED_NAME.sub(_decoded_name, text)
    folded = nfkc(text)  # a mailer may turn a full-width comma or `@` into a real one
    if "=?" in folded or folded.count("@") != text.count("@") or not all(map(_RECIPIENTS.fullmatch, {text, folded})):
        raise ValueError("it is not a list of plain mail addresses")
    # To Python a semicolon is an error, and it then encodes and folds the rest as text, which can cut a domain short.
    if is_encoded and ";" in text.rstrip("; "):
        raise ValueError("it has both semicolons and text outside ASCII; separate the addresses with commas")
    # Folding such a list, Python can lose its place after a quoted local part.
    if '"@' in text and (is_encoded or ";" in text):
        raise ValueError("it has a quoted local part beside a semicolon or text outside ASCII")
    return [_one_spelling(domain) for domain in _DOMAIN.findall(text)]


def _decoded_name(match: re.Match[str]) -> str:
    """An encoded word (RFC 2047) is left as it is, and so refused, unless it spells only a name."""
    try:
        [(data, charset)] = decode_header(match[0])
        name: str = data.decode(charset)
    except (HeaderParseError, ValueError):
        return match[0]
    return name if _PLAIN_NAME.fullmatch(name) else match[0]


def _one_spelling(name: str) -> str:
    """In lower case. The versions of IDNA map `ß` and compatibility forms to different hosts."""
    name = name.lower()
    if not name.isascii() and nfkc(name).casefold() != name:
        raise ValueError("clients would disagree about its host")
    return name


def host_matches(patterns: Iterable[str], host: str, port: int | None = None) -> bool:
    written = f"[{host}]" if ":" in host else host
    return any(
        pattern in ("*", candidate) or (pattern.startswith("*.") and candidate.endswith(pattern[1:]))
        for pattern in patterns
        for candidate in (written, f"{written}:{port}")
    )
