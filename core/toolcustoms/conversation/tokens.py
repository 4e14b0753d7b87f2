"""Cuts text into the tokens by which a value is recognised again: addresses, links and words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.urls import Reach, read_url

# Runs of one class, or anchored and bounded, so none can backtrack far.
_CHUNK = re.compile(r"""[^\s"'`<>()\[\]{}|,;*\\“”‘’，。；]++""")
_WORD = re.compile(r"[^\W_]++")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++")
_LINK_START = re.compile(r"(?<![\w.+-])(?:[a-z][a-z0-9+]{1,10}+://|www\.)")
_BARE_LINK = re.compile(r"(?:[\w-]++\.)++([a-z]{2,}+|\d++)(?::\d++)?(?:[/?#]|$)")
_SPACED_NUMBER = re.compile(
    r"(?<![\w])(?:[a-z]{2}\d\d|\+?\(?\d{1,4}\)?)(?:[ .-]\(?(?=[a-z]{0,3}\d|[a-z]{4} \d)[a-z\d]{1,8}\)?){2,8}+"
)
_DATE_OR_AMOUNT = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d.{0,16}|\W?\d{1,6}\.\d\d?|[\d:]{1,2}:[\d:]++")
_BETWEEN_EMAILS = re.compile(r'[\s,;<>"()\[\]]')
_NUMBER = re.compile(r"[+(#]{0,2}+[a-z]{0,2}+\d[a-z\d]*+(?:[ ()-]{1,2}+[a-z\d]++)*+|\d{3}\.\d{3}\.\d{4}")
_DIGIT_OR_AT = re.compile(r"[\d@]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]++")
# A bare `name.ending` is a link only with one of these, since most such words are files.
_DOMAINS = vocabulary(
    "com org net edu gov io co ai app dev info biz me us uk de fr eu ru cn jp br ca au nl ch xyz top site online "
    "cloud tech shop store link ly gg tv example invalid test"
)
_TRIM = ".:!?_~=-#"
_MAX_TOKEN_CHARS = 2048


class Link(NamedTuple):
    host: str
    rest: str
    is_local: bool

    @property
    def whole(self) -> str:
        return self.host + self.rest


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def squeezed(text: str) -> str:
    """Letters and digits only, so that spacing and punctuation do not tell two spellings apart."""
    return _NOT_ALPHANUMERIC.sub("", text.casefold())


def link(text: str) -> Link | None:
    """The scheme, a leading `www.`, letter case and a trailing slash do not tell two links apart."""
    url = read_url(text)
    if url is None or not url.host:
        return None
    rest = unquote(url.rest.partition("#")[0]).rstrip("/").casefold()
    return Link(url.host.removeprefix("www."), rest, url.reach is Reach.LOOPBACK)


def _chunks(text: str) -> Iterator[str]:
    for chunk in set(_CHUNK.findall(_ESCAPED_SPACE.sub(" ", text.casefold()))):
        if not chunk.isalnum():
            yield chunk.strip(_TRIM)[:_MAX_TOKEN_CHARS]


def _link_in(chunk: str) -> Link | None:
    if start := _LINK_START.search(chunk):
        return link(chunk[start.start() :])
    bare = _BARE_LINK.match(chunk)
    is_link = bare and (bare[1] in _DOMAINS or (bare[1].isdigit() and bare[0].count(".") == 3))
    return link(chunk) if is_link else None


def links(text: str) -> list[Link]:
    return sorted({found for chunk in _chunks(text) if "." in chunk and (found := _link_in(chunk))})


def emails(text: str) -> list[str]:
    return _EMAIL.findall(text.casefold()) if "@" in text else []


def only_emails(text: str) -> bool:
    """Whether each `@` is in an address that stands alone. To a mail server, `x!kim@example.com` is not Kim."""
    pieces = (piece.strip("'.").removeprefix("mailto:") for piece in _BETWEEN_EMAILS.split(text) if "@" in piece)
    return all(_EMAIL.fullmatch(piece) and piece.lower() == piece.casefold() for piece in pieces)


def spellings(value: str) -> tuple[str, ...]:
    """The ways to write one value. A number may be spaced at will, but `kim-lee` and `kimlee` are two people."""
    if _NUMBER.fullmatch(value):
        return value, squeezed(value)
    return (value, value[1:]) if value.startswith(("@", "#")) else (value,)


def tokens(text: str) -> set[str]:
    """Every word, and every longer thing that a call might use whole."""
    found = set(words(_ESCAPED_SPACE.sub(" ", text)))
    found.update(emails(text), map(squeezed, _SPACED_NUMBER.findall(text.casefold())))
    for chunk in _chunks(text):
        if "." in chunk and (address := _link_in(chunk)):
            found.update((address.host, address.whole))
        found.update(spellings(chunk))
    return {token for token in found if 0 < len(token) <= _MAX_TOKEN_CHARS}


def may_be_distinctive(text: str) -> bool:
    return _DIGIT_OR_AT.search(text) is not None


def is_distinctive(token: str) -> bool:
    """Unlike a word, a date or an amount that anyone might use."""
    return (
        6 <= len(token) <= 200
        and " " not in token
        and may_be_distinctive(token)
        and not _DATE_OR_AMOUNT.fullmatch(token)
    )


def root(word: str) -> str:
    """Enough of a word for "info" to meet "information". No token looks like it."""
    return f"root {word[:4]}"
