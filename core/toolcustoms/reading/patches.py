"""The files that a patch changes: a unified diff, or the `*** Begin Patch` form.

Programs differ in what they accept, so every line that one of them could take for a header counts as one.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from toolcustoms.reading.patterns import utf8
from toolcustoms.records import Effect

_OPENING = re.compile(r"\s*+(?:```\w*+\s++)?(?:\*\*\* |diff -|--- \S|Index: |From [0-9a-f]{40} )")
# No line inside a hunk starts like this, so a file's content cannot pass for the start of another file.
_ENVELOPE_FILE = re.compile(rb"^\*\*\* (?:Add|Update) File: ", re.MULTILINE)
_GIT_FILE = re.compile(rb"^diff --git ", re.MULTILINE)
_HEADER = re.compile(
    # Programs skip blanks of any alphabet before a header, and `patch` skips `X` too.
    rb"^[^\n!-WY-~]*+(?:\*\*\* (?P<verb>\w++) (?:File|to): *+(?P<named>.++)"
    rb"|(?:---[ \t](?P<old>.++)\n[ \tX]*+)?\+\+\+[ \t](?P<new>.++)"
    rb"|\*\*\* (?P<before>.++)\n[ \tX]*+--- (?P<after>.++)(?=\n[ \tX]*+\*{8})"
    rb"|---[ \t](?P<alone>a/.++|.++(?=\n[ \tX]*+@@ -))"
    rb"|diff --git (?P<pair>.++))"
    rb"|^(?:rename (?:from|to|old|new) |copy to |[ \tX]*+Index: *+(?=\S++$)|Index: )(?P<bare>.++)",
    re.MULTILINE,
)
_OTHER_BREAKS = re.compile(rb"[\r\v\f\x1c-\x1e]|\xc2\x85|\xe2\x80[\xa8\xa9]")
_SECOND_NAME = re.compile(rb' (?="?[bciow]/)')
_TIME = re.compile(rb"\t| \d{4}-\d\d-\d\d \d")
_QUOTED = re.compile(rb'"((?:[^"\\]|\\[0-3][0-7]{2}|\\[abfnrtv"\\])*+)"')
SIDES = ("a/", "b/", "c/", "i/", "o/", "w/")
NO_FILE = "/dev/null"


class Change(NamedTuple):
    path: str
    effect: Effect
    """A move writes both of its paths."""


def opens_as_patch(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_patch(text: str) -> list[Change]:
    """Empty when the text is no patch."""
    data = utf8(text).replace(b"\r\n", b"\n")
    readings = dict.fromkeys([data, _OTHER_BREAKS.sub(b"\n", data)])
    return list(dict.fromkeys(change for each in readings for change in _changes(each)))


def preamble_end(data: bytes) -> int:
    """The offset of the first header, after any commit message."""
    return next((header.start() for header in _HEADER.finditer(data)), len(data))


def file_parts(data: bytes, diff_starts: Iterable[int]) -> Iterator[tuple[int, bytes, list[str]]]:
    """Each file's part of a patch: its offset, its lines and its names. `diff_starts` is where plain diffs start."""
    # Inside an envelope, the headers of a diff are only more lines of the file that the envelope names.
    lines = _OTHER_BREAKS.sub(lambda found: b"\n" * len(found[0]), data)
    envelope = next((header.start() for header in _HEADER.finditer(lines) if header["named"]), len(data))
    diffs = [*diff_starts, *(found.start() for found in _GIT_FILE.finditer(data))]
    starts = {start for start in diffs if start < envelope} | {found.start() for found in _ENVELOPE_FILE.finditer(data)}
    for start, end in pairwise(sorted({0, *starts, len(data)})):
        part = data[start:end]
        yield start, part, [change.path for change in read_patch(part.decode(errors="replace"))]


def _changes(data: bytes) -> Iterator[Change]:
    for header in _HEADER.finditer(data.replace(b"\r\n", b"\n")):
        if named := header["named"]:
            effect = Effect.DELETE if header["verb"] == b"Delete" else Effect.WRITE
            names = named.split(b"->") if header["verb"] == b"Move" else ()
            for name in names or [named]:
                yield Change(name.decode(errors="replace").strip(), effect)
        elif bare := header["bare"]:
            yield Change(unquoted(bare), Effect.WRITE)
        else:
            sides = header.group("old", "new", "before", "after", "alone")
            paths = list(map(unquoted, two_names(header["pair"]) if header["pair"] else filter(None, sides)))
            effect = Effect.DELETE if paths[-1] == NO_FILE else Effect.WRITE
            for path in paths:
                if path.startswith(SIDES):
                    yield Change(path[2:], effect)
                elif path and path != NO_FILE:
                    yield Change(path, effect)


def two_names(line: bytes) -> list[bytes]:
    names = _SECOND_NAME.split(line)
    return names if len(names) > 1 else line.split(b" ")


def unquoted(name: bytes) -> str:
    """Git quotes an unusual name as C does, and diff puts a time after a name."""
    quoted = _QUOTED.match(name)
    name = codecs.decode(quoted[1], "unicode_escape").encode("latin-1") if quoted else _TIME.split(name, 1)[0]
    return name.decode(errors="replace").strip()
