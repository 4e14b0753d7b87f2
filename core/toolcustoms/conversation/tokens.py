"""Cuts text into the tokens by which a value is recognised again: addresses, links and words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple
from urllib.parse import unquote

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.urls import Reach, read_url

MAX_OF_A_KIND = 4000
"""How many addresses, ids or words of one result are kept for each purpose."""
FILLER = vocabulary(
    "a an the of to for and in on at my www com org net is are be it this that with as by or from you your we not if"
)
"""Words that are neither kept nor looked for."""
ANY_ADDRESS, ANY_MACHINE_ID, ANY_ID, ANY_WORD = "any address", "any machine id", "any id", "any word"
ANY_UUID = "f0f0f0f0-f0f0-f0f0-f0f0-f0f0f0f0f0f0"
"""Stands in for each one in a log."""

# Runs of one class, or anchored and bounded, so none can backtrack far.
_WORD = re.compile(r"[^\W_]++")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++")
_LINK_START = re.compile(r"(?<![\w.+-])(?:[a-z][a-z0-9+]{1,10}+://|www\.)")
_BARE_LINK = re.compile(r"(?:[\w-]++\.)++([a-z]{2,}+|\d++)(?::\d++)?(?:[/?#]|$)")
_SPACED_NUMBER = re.compile(
    r"(?<![\w])(?:[a-z]{2}\d\d|\+?\(?\d{1,4}\)?)(?:[ .-]\(?(?=[a-z]{0,3}\d|[a-z]{4} \d)[a-z\d]{1,8}\)?){2,8}+"
)
_SPACED_DIGITS = re.compile(r"\d\)?[ .-]\(?\d{3,4}\)?[ .-]\d{3,4}\b(?!-[a-f\d]{4}-)|\d \d\d \d\d \d")
_MAY_HOLD_SPACED_DIGITS = PatternSet({True: r"\pN\)?[ .-]\(?\pN{3,4}\)?[ .-]\pN{3}|\pN \pN\pN \pN\pN \pN"})
_DATE_OR_AMOUNT = re.compile(r"(?:19|20)\d\d-?[01]\d-?[0-3]\d.{0,16}|\W?\d{1,6}\.\d\d?|[\d:]{1,2}:[\d:]++")
_BETWEEN_EMAILS = re.compile(r'[\s,;<>"()\[\]]')
_NUMBER = re.compile(  # but not a UUID, which nobody spaces in another way
    r"(?![\da-f]{8}-.{27}$)[+(#]{0,2}+[a-z]{0,2}+\d[a-z\d]*+(?:[ ()-]{1,2}+[a-z\d]++)*+|\d{3}\.\d{3}\.\d{4}"
)
MACHINE_ID = re.compile(r"-[\da-f]{4}-[\da-f]{4}-|\d:\d\d:\d|\b(?=\d*+[a-f])(?=[a-f]*+\d)[\da-f]{12}")  # or a time
NUMBER_MARK = "0q0"
_ANY_NUMBER = re.compile(r"\d[\da-fA-F]*+(?:[-:.][\da-fA-F]++\b)*+")
_ID_START = re.compile(rf"\b[a-f]++(?={NUMBER_MARK})")
_DISTINCTIVE = re.compile(r"(?=[^\d@]*+[\d@])[^ ]{6,200}+")
DIGIT_OR_AT = re.compile(r"[\d@]")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]++")
# A bare `name.ending` is a link only with one of these, since most such words are files.
_DOMAINS = vocabulary(
    "com org net edu gov io co ai app dev info biz me us uk de fr eu ru cn jp br ca au nl ch xyz top site online "
    "cloud tech shop store link ly gg tv example invalid test"
)
_BETWEEN_CHUNKS = b"\"'`<>()[]{}|,;*\\"
_CHUNK_TABLE = bytes.maketrans(_BETWEEN_CHUNKS, b" " * len(_BETWEEN_CHUNKS))
_MAY_BE_LINK = re.compile(rf"://|www\.|\.(?:{'|'.join(sorted(_DOMAINS))}|\d++\.\d++\.\d++)(?:[:/?#]|$)")
# These need no reader of URLs. Where there are many, as in a sitemap, their words are not kept either.
_PLAIN_LINKS = re.compile(r"^(https?://(?:www\.)?+(((?:[a-z\d-]++\.)++[a-z]++)(?:/[\w.~-]++)*+)/?)$", re.M | re.A)
_MANY_LINKS = 32
_TRIM = ".:!?_~=-#"
MAX_TOKEN_CHARS = 2048
_MAX_PARTS = 40
_MAX_NUMBER_CHARS = 80


class Link(NamedTuple):
    host: str
    rest: str
    is_local: bool

    @property
    def whole(self) -> str:
        return self.host + self.rest

    @property
    def place(self) -> str:
        return self.whole.partition("?")[0].rstrip("/")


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


def spaced(text: str) -> str:
    """In lower case, with spaces for quotes and brackets. Every result passes through here, so the loops are in C."""
    if "\\" in text:
        text = _ESCAPED_SPACE.sub(" ", text)
    if not text.isascii():
        for mark in "“”‘’，。；":
            text = text.replace(mark, " ")
    return utf8(text.casefold()).translate(_CHUNK_TABLE).decode()


def pieces(text: str) -> set[str]:
    return set(spaced(text).split())


def _compounds(chunks: set[str]) -> set[str]:
    return {chunk.strip(_TRIM)[:MAX_TOKEN_CHARS] for chunk in filterfalse(str.isalnum, chunks)}


def _links_in(compounds: set[str]) -> Iterator[Link]:
    dotted = [chunk for chunk in compounds if "." in chunk and ("@" not in chunk or "/" in chunk)]
    return filter(None, map(_link_in, filter(_MAY_BE_LINK.search, dotted)))


@lru_cache(maxsize=256)
def _link_in(chunk: str) -> Link | None:
    if start := _LINK_START.search(chunk):
        return link(chunk[start.start() :])
    bare = _BARE_LINK.match(chunk)
    is_link = bare and (bare[1] in _DOMAINS or (bare[1].isdigit() and bare[0].count(".") == 3))
    return link(chunk) if is_link else None


def links(text: str) -> list[Link]:
    return sorted(set(_links_in(_compounds(pieces(text))))) if "." in text else []


def emails(text: str) -> list[str]:
    return _EMAIL.findall(text.casefold()) if "@" in text else []


def is_email(text: str) -> bool:
    return _EMAIL.fullmatch(text) is not None


def only_emails(text: str) -> bool:
    """Whether each `@` is in an address that stands alone. To a mail server, `x!kim@example.com` is not Kim."""
    found = (piece.strip("'.").removeprefix("mailto:") for piece in _BETWEEN_EMAILS.split(text) if "@" in piece)
    return all(_EMAIL.fullmatch(piece) and piece.lower() == piece.casefold() for piece in found)


def spellings(value: str) -> tuple[str, ...]:
    """The ways to write one value. A number may be spaced at will, but `kim-lee` and `kimlee` are two people."""
    if _NUMBER.fullmatch(value):
        return value, squeezed(value)
    return (value, value[1:]) if value.startswith(("@", "#")) else (value,)


def tokens(text: str) -> set[str]:
    return tokens_of(pieces(text))


def tokens_of(chunks: set[str]) -> set[str]:
    """Every word, and every longer thing that a call might use whole: an address, a link, a path, a file's name."""
    compounds = _compounds(chunks)
    plain = _PLAIN_LINKS.findall("\n".join(compounds)) if len(compounds) > _MANY_LINKS else []
    if len(plain) <= _MANY_LINKS:
        plain = []
    compounds.difference_update([chunk for chunk, _, _ in plain])
    found = {*filter(str.isalnum, chunks), *compounds, *_WORD.findall(" ".join(compounds))}
    found.update([whole for _, whole, _ in plain], [host for _, _, host in plain])
    found.update([file_name(chunk) for chunk in compounds if "/" in chunk])
    found.update(emails(" ".join([chunk for chunk in compounds if "@" in chunk])))
    for address in _links_in(compounds):
        found.update((address.host, address.whole, address.place))
    found.discard("")
    return found


def numbers(text: str) -> set[str]:
    """Phone and account numbers, without their spacing."""
    found: set[str] = set()
    end = 0 if _MAY_HOLD_SPACED_DIGITS.matching(utf8(text)) else len(text)
    while start := _SPACED_DIGITS.search(text, end):
        end = start.end() + _MAX_NUMBER_CHARS
        found.update(map(squeezed, _SPACED_NUMBER.findall(text[max(0, start.start() - 12) : end].casefold())))
        end -= _MAX_NUMBER_CHARS // 2
    return found


def file_name(path: str) -> str:
    return path.rstrip("/*").rpartition("/")[2].strip(_TRIM)


def file_and_folder(path: str) -> str:
    """Enough of a path to tell it from another file of that name, whether it is given in full or not."""
    return "/".join(path.casefold().removeprefix("./").split("/")[-2:])


def masked(text: str) -> str:
    """With one mark for each number, time or hexadecimal id."""
    return _ID_START.sub("", _ANY_NUMBER.sub(NUMBER_MARK, text))


def kind_of(token: str) -> str:
    """Stands in for all the tokens of a kind, where there were too many to keep. No token looks like it."""
    if "@" in token:
        return ANY_ADDRESS
    return ANY_MACHINE_ID if MACHINE_ID.search(token) else ANY_ID if may_be_distinctive(token) else ANY_WORD


def may_be_distinctive(text: str) -> bool:
    return DIGIT_OR_AT.search(text) is not None


def hosts(found: Iterable[str]) -> list[str]:
    return [token for token in found if "." in token and token.rpartition(".")[2] in _DOMAINS]


def distinctive(found: Iterable[str]) -> list[str]:
    """The tokens that are unlike a word, a date or an amount that anyone might use."""
    return list(filterfalse(_DATE_OR_AMOUNT.fullmatch, filter(_DISTINCTIVE.fullmatch, found)))


def parts(text: str) -> list[str]:
    """The first words that are worth looking for."""
    return [word for word in words(text[: 20 * _MAX_PARTS])[:_MAX_PARTS] if word not in FILLER]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] and word.isalpha() else word


def root(word: str) -> str:
    """The same for "coupon" and "coupons". No token looks like it."""
    return f"root {stem(word)}"
