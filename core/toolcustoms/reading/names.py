"""Splits the names of tools and arguments into words, and builds the tables that those are looked up in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import TypeVar

Meaning = TypeVar("Meaning")

# Character classes only, with nothing to backtrack into beyond one run of capitals.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAX_NAME_CHARS = 200


def name_words(name: str) -> tuple[str, ...]:
    """`fs.readFile2` and `FS_READ_FILE` both give ("fs", "read", "file")."""
    return tuple(word.lower() for word in _WORD.findall(name[-_MAX_NAME_CHARS:]))


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_word(rows: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """`{1: "a b"}` gives `{"a": 1, "b": 1}`."""
    return {word: meaning for meaning, words in rows.items() for word in words.split()}


def names_tool(glob: str, tool: str) -> bool:
    """A name such as `get[v2]` means itself, even though it reads as a glob."""
    return glob == tool or fnmatchcase(tool, glob)
