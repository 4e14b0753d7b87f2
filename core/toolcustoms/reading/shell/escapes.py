"""Backslashes and braces, as a shell undoes them."""

from __future__ import annotations

import re

_BARE = re.compile(r"\\(.)", re.DOTALL)
_QUOTED = re.compile(r'\\([$`"\\\n])')
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U000[0-9a-fA-F]{5}|0?[0-7]{1,3}|[ntre\\'\"])")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b"}
_WINDOWS_PATH = re.compile(
    r"(?i)(?:[-/]?\w{1,20}[:=])?(?:[a-z]:|%\w+%|\$?env:\w+|:\w+|hk\w+:?|\.{1,2}|~|\\\\[\w.?-]+)\\"
)
_BRACES = re.compile(r"(?<!\$)\{([^{},]*,[^{}]*)\}")


def _escaped(match: re.Match[str]) -> str:
    return "" if match[1] == "\n" else match[1]


def unescape_bare(text: str) -> str:
    return _BARE.sub(_escaped, text) if "\\" in text and not _WINDOWS_PATH.match(text) else text


def unescape_quoted(text: str) -> str:
    return _QUOTED.sub(_escaped, text) if "\\" in text else text


def character(code: int) -> str:
    """Empty for a surrogate."""
    return chr(code).encode("utf-8", "ignore").decode()


def _ansi_character(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "xuU":
        return character(int(code[1:], 16))
    return chr(int(code, 8) % 256) if code.isdigit() else _LETTERS.get(code, code)


def unescape_ansi(text: str) -> str:
    """The escapes of `$'...'`, `printf` and `echo -e`."""
    return _ANSI.sub(_ansi_character, text) if "\\" in text else text


def split_braces(text: str) -> list[str] | None:
    """`text` with each choice of its first `{a,b}`, or None when it has none."""
    match = _BRACES.search(text)
    if match is None:
        return None
    choices = match[1].split(",")
    if len(choices) * len(text) > 2**20:
        return [text[: match.start()], *choices, text[match.end() :]]
    return [text[: match.start()] + choice + text[match.end() :] for choice in choices]
