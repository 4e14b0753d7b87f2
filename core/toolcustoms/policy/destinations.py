"""Hosts of URLs and domains of recipients. Anything that two clients could read differently is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable

from toolcustoms.reading.urls import read_url

_HOST_PATTERN = re.compile(r"\*|(?:\*\.)?[\w-]++(?:\.[\w-]++)*+(?::\d++)?|\[[0-9a-f:]++\](?::\d++)?")
_HOST = re.compile(r"[\w.:-]++")
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443, "": 443}
_QUOTED_NAME = re.compile(r'"[^"@\\\r\n]*+"(?= *+<)')
_RECIPIENT = re.compile(r"[^<>@\r\n\"(:]*+<([\w.+'=-]++@[\w.-]++)>|([\w.+'=-]++@[\w.-]++)")


def check_host_pattern(pattern: str) -> str:
    host = pattern.lower().removeprefix("@").removesuffix(".")
    if not _HOST_PATTERN.fullmatch(host):
        raise ValueError(
            "expected a host such as api.example.com, *.example.com or localhost:8080, with no scheme or path"
        )
    return host


def url_host(text: str) -> tuple[str, int | None]:
    """The host and port that `text` names. Raises `ValueError` when it names none, or not clearly."""
    url = read_url(text if "/" in text or "." in text or ":" in text else f"//{text}")
    if url is None or url.scheme == "file" or not _HOST.fullmatch(url.host):
        raise ValueError("it is not a URL with a host")
    authority = text.strip().removesuffix(url.rest)
    if (
        url.disguised
        or "\\" in authority
        or " " in authority
        or authority.count("@") > 1
        or not authority.isprintable()
    ):
        raise ValueError("clients would disagree about its host")
    return url.host, url.port or _DEFAULT_PORTS.get(url.scheme)


def recipient_domains(text: str) -> list[str]:
    """The domain of each address in a list such as `a@example.com, Sales <b@example.com>`."""
    parts = [part.strip(" ") for part in re.split("[,;]", _QUOTED_NAME.sub("", text))]
    matches = [_RECIPIENT.fullmatch(part) for part in parts if part]
    if not all(matches):
        raise ValueError("it is not a list of plain mail addresses")
    return [(match[1] or match[2]).partition("@")[2].lower() for match in matches if match]


def host_matches(patterns: Iterable[str], host: str, port: int | None = None) -> bool:
    written = f"[{host}]" if ":" in host else host
    return any(
        pattern in ("*", candidate) or (pattern.startswith("*.") and candidate.endswith(pattern[1:]))
        for pattern in patterns
        for candidate in (written, f"{written}:{port}")
    )
