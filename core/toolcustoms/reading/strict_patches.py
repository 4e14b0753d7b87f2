"""Patches in a form that programs agree on, with every line accounted for. Only these may be taken on trust."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate

from toolcustoms.reading.patches import NO_FILE, SIDES, preamble_end, two_names, unquoted
from toolcustoms.reading.patterns import utf8

# Some programs end a line at these and some do not.
_ODD_BREAK = re.compile(r"[\r\v\f\x1c-\x1e\x85\u2028\u2029](?!\n)")
_FILE = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (\S.*+)")
_MARKER = re.compile(r"\s*+\*\*\* (?:\w++ (?:File|to):|\w++ Patch)")
# `patch` skips what it does not know, so it would find a diff among the lines of the other form.
_DIFF_NAME = re.compile(r"^[ \tX]*+(?:- )*(?:---|\+\+\+|Index:)|^[ \t]++\*\*\* ", re.MULTILINE)
_DIFF_HUNK = re.compile(r"^[ \tX]*+(?:@@ -\d|\*{8}|[\d,]++[acdis](?:[\d,]*+$|/))", re.MULTILINE)
_HUNK = re.compile(r"@@ -\d++(?:,(\d{1,9}))? \+\d++(?:,(\d{1,9}))? @@")
_NAME = r'("(?:[^"\\]|\\[0-3][0-7]{2}|\\["\\])*+"|[^\n\t" ]++|[^\n\t"]++(?=\t))(?:\t[^\n\t/]*+)?'
_SIDES = re.compile(rf"--- {_NAME}\n\+\+\+ {_NAME}")
_MOVED = re.compile(r"(?:rename|copy) (?:from|to) (.++)")
# Any other mode makes a link or a submodule, which leads out of its folder.
_NAMELESS = re.compile(
    r"new (?:file )?mode 100[0-7]{3}|(?:old|deleted file) mode \d++|index \w++\.\.\w++(?: 100[0-7]{3})?"
    r"|(?:dis)?similarity index \d++%|diff -[a-zA-Z]++ .++|=++|"
)
_LINE_COUNTS = {" ": (1, 1), "": (1, 1), "-": (1, 0), "+": (0, 1), "\\": (0, 0)}


def strict_paths(text: str) -> list[str]:
    """Every path that the patch could touch. Empty unless all of the text is one well-formed patch."""
    text = text.replace("\r\n", "\n").lstrip("\n")
    if _ODD_BREAK.search(text):
        return []
    try:
        paths = list(_envelope(text) if text.startswith("*** ") else _unified(text.removesuffix("\n").split("\n")))
    except ValueError:
        return []
    return list(dict.fromkeys(paths)) if all(path.isprintable() and path == path.strip() for path in paths) else []


def diff_starts(data: bytes) -> Iterator[int]:
    """Where each file's headers start in a unified diff, for as long as it is well-formed.

    A hunk's own lines can look like a plain header, and only counting them tells the two apart.
    """
    text = data.decode(errors="replace").replace("\r\n", "\n")
    if _ODD_BREAK.search(text):
        return
    lines = text.split("\n")
    offsets = list(accumulate((len(line) + 1 for line in data.split(b"\n")), initial=0))
    start = at = data.count(b"\n", 0, preamble_end(data))
    with suppress(ValueError):
        while at + 2 < len(lines):
            line = lines[at]
            if _SIDES.fullmatch("\n".join(lines[at : at + 2])) and _HUNK.match(lines[at + 2]):
                yield offsets[start]
                start = at = _after_hunks(lines, at + 2)
            else:
                _require(line.startswith(("diff --git ", "Index: ")) or _MOVED.match(line) or _NAMELESS.fullmatch(line))
                at += 1


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("not a well-formed patch")


def _envelope(text: str) -> Iterator[str]:
    first, *lines, last = text.rstrip().split("\n")
    _require((first, last) == ("*** Begin Patch", "*** End Patch"))
    _require(not (_DIFF_HUNK.search(text) and _DIFF_NAME.search(text)))
    for line in lines:
        if named := _FILE.fullmatch(line):
            yield named[1]
        elif line != "*** End of File":
            _require(
                line[:1] in " +-@" and not _MARKER.match(line) and not line.lstrip(" \tX").startswith("diff --git")
            )


def _unified(lines: list[str]) -> Iterator[str]:
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if sides := _SIDES.fullmatch("\n".join(lines[at - 1 : at + 1])):
            yield from (path for name in sides.groups() for path in _readings(utf8(name)))
            at = _after_hunks(lines, at + 1)
        elif line.startswith("diff --git "):
            old, new = two_names(utf8(line.removeprefix("diff --git ")))
            _require(line.isprintable())
            yield from (*_readings(old), *_readings(new))
        elif line.startswith("Index: "):
            yield from _readings(utf8(line.removeprefix("Index: ")))
        elif moved := _MOVED.fullmatch(line):
            yield _whole(utf8(moved[1]))
        else:
            _require(_NAMELESS.fullmatch(line))


def _after_hunks(lines: list[str], at: int) -> int:
    while at < len(lines) and (hunk := _HUNK.match(lines[at])):
        old, new = (int(count or 1) for count in hunk.groups())
        at += 1
        while old or new or "".join(lines[at : at + 1]).startswith("\\ "):
            _require(at < len(lines) and lines[at][:1] in _LINE_COUNTS)
            removed, added = _LINE_COUNTS[lines[at][:1]]
            old, new, at = old - removed, new - added, at + 1
            _require(old >= 0 and new >= 0)
        # To a program that does not count lines, these would start another file.
        looks_like_a_header = lines[at - 2].startswith("--- ") and lines[at - 1].startswith("+++ ")
        _require(not (looks_like_a_header and "".join(lines[at : at + 1]).startswith("@@")))
    return at


def _whole(name: bytes) -> str:
    path = unquoted(name)
    _require((name.endswith(b'"') and name.count(b'"') == 2) or utf8(path) == name)
    _require("//" not in path and ".." not in path.split("/"))
    return path


def _readings(name: bytes) -> list[str]:
    """Without `a/` or `b/`, the program's options decide whether the first folder is dropped."""
    path = _whole(name)
    if path == NO_FILE:
        return []
    return [path[2:]] if path.startswith(SIDES) else [path, path.partition("/")[2] or path]
