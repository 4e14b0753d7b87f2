"""Recognises secrets, by their shape or by the name that they are given."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.patterns import Pattern

_KEYS = Pattern(r"\b(AKIA[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{36,})")
_SECRET_WORDS = vocabulary("password passwd passphrase secret token credential credentials authorization apikey")


def secret_spans(data: bytes) -> Iterator[tuple[int, int]]:
    """The byte ranges of `data` that must never be shown, in order and not overlapping."""
    for match in _KEYS.finditer(data):
        yield match.span()


def names_a_secret(name: str) -> bool:
    """Whether whatever is stored under this key is a secret, such as `password`."""
    return not _SECRET_WORDS.isdisjoint(name_words(name))
