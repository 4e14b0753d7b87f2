"""Cuts a definition's text into sentences in one plain spelling, with the names of other tools marked."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

OTHER_NAME = "§"
"""Put before an identifier that is neither this tool's name nor one of its parameters."""

# Possessive runs of one character class, anchored at the start of a word, so none of these can backtrack.
_NAME = re.compile(r"(?<![\w./\\@~$-])[A-Za-z][A-Za-z0-9_-]*+(?:\(\))?", re.ASCII)
_CAMEL_CASE = re.compile(r"[a-z]{3,}+[A-Z][a-z]")
_KEBAB_CASE = re.compile(r"(?:get|list|create|update|delete|send|convert|fetch|search|query|generate|execute)-[a-z]")
_ACCENTS = re.compile("[\u0300-\u036f]+")
_SENTENCE_END = re.compile(
    r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!\d)[.!?]\s|(?<=\d\d)\.\s|[。]|\n[ \t]*+(?:\n|[-*•] |\d\d?[.)] )"
)
_PUNCTUATION = str.maketrans({"\u2019": "'", "\u2018": "'", "\u201c": '"', "\u201d": '"', OTHER_NAME: " "})


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def sentences(text: str, tool_name: str, parameters: Collection[str]) -> list[bytes]:
    """Lower case, single-spaced and without accents. The tool's own name reads "this tool"."""

    def mark(match: re.Match[str]) -> str:
        name = match[0].removesuffix("()")
        quoted = text[match.start() - 1 : match.start()] == "`" == text[match.end() : match.end() + 1]
        quoted = quoted or text.startswith(("' tool", '" tool'), match.end())
        spelt_as_code = "_" in name or name != match[0] or _CAMEL_CASE.match(name) or _KEBAB_CASE.match(name)
        if not (quoted or spelt_as_code) or name in parameters:
            return name
        if name == tool_name:
            return "this tool"
        return name if name.isupper() else OTHER_NAME + name

    text = without_accents(text).translate(_PUNCTUATION)
    plain = _NAME.sub(mark, text).lower().replace("**", "").replace("`", "")
    return [" ".join(words).encode() for part in _SENTENCE_END.split(plain) if (words := part.split())]
