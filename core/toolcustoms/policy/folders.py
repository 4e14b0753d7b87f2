"""Whether a path is inside a folder. `readings` and `contains` are lexical; `confine` asks the disk."""

from __future__ import annotations

import os
import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from toolcustoms.errors import OutsideRoot
from toolcustoms.reading.decoding.escapes import nfkc

Segments = tuple[str, ...]

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[/\\]|\\\\")
# What a tool or a shell may expand to anywhere: ~, a URL, another drive's current folder, a device, a variable, a
# command, a glob that matches `..`. Control characters end a path for some readers and not for others.
_EXPANDS = re.compile(
    r"^\s|^~|^[A-Za-z][\w+.-]*+:(?://|(?<=^.:)(?![/\\]))|^(?i:file):|^[/\\][/\\?][?.][/\\]|^%\w++%|\$[({\['\"]|`"
    # At the start, a variable that is set could lead anywhere. Only a file's name that is unlike one may stand there.
    r"|^\$(?!(?!(?i:home|pwd|profile)\b)(?:[A-Z]?[a-z]|[1-9])[^/\\:$]*+$)"
    r"|(?:^|/)\.(?:\.?\*++|\?|\[)(?:/|$|(?<=\[))|[\x00-\x1f]"
)
_VARIABLE = re.compile(r"\$(?:[A-Za-z_][A-Za-z0-9_]*+|[0-9@*!])")
_LIKELY_SET = re.compile(r"\$[A-Z_][A-Z0-9_]*+(?![a-z])")
_LAST_VARIABLE = re.compile(rf"(?<=[/\\]){_LIKELY_SET.pattern}\Z")
_WINDOWS_VARIABLE = re.compile(r"%[A-Za-z_]\w*+(?::[^%]*+)?%")
_SEPARATOR = re.compile(r"[/\\]")
# Apostrophes inside words of different names are no pair, as in `O'Brien/it's.txt`.
_QUOTED = re.compile(r""""([^"]*+)"|'([^'/\\]*+)'|(?<!\w)'([^']*+)'|'([^']*+)'(?!\w)""")
_WRAPPING = " \ufeff\"'‘’“”<>"
_SHORT_NAME = re.compile(r"~[0-9]")
_MAX_PATH_CHARS = 32_768
_MAX_NAME_CHARS = 255
_MAX_SPELLINGS = 64


def is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_WINDOWS_ROOT.match(path))


def check_folder(folder: object) -> str:
    """A folder as a policy names it, with `~` expanded."""
    if not isinstance(folder, str | os.PathLike) or not (text := os.fsdecode(folder)):
        raise ValueError(f"expected a folder, not {folder!r}")
    if "*" in text or text.startswith("$") or "${" in text or _hangs_on_a_variable(text):
        raise ValueError(
            "name the folder itself: everything below it is included, and globs and variables are not read"
        )
    try:
        return str(Path(text).expanduser()) if text.startswith("~") else text
    except RuntimeError:
        raise ValueError("there is no such home folder; write the path in full") from None


def segments(path: str, base: str | None) -> Segments:
    full = path if is_absolute(path) or base is None else f"{base}/{path}"
    if windows := _WINDOWS_ROOT.match(full):
        full = full.replace("\\", "/").lower()
    kept = ["windows" if windows else "posix"]
    # A drive, or a server and its share, cannot be climbed out of.
    floor = 1 if not windows else 3 if full.startswith("//") else 2
    for segment in full.split("/"):
        if windows and segment.strip(". "):
            segment = segment.rstrip(". ")
        if segment == ".." or (windows and segment.rstrip() == ".."):
            del kept[max(floor, len(kept) - 1) :]
        elif segment not in ("", "."):
            kept.append(segment)
    return tuple(kept)


def spelled(place: Segments) -> str:
    kind, *parts = place
    return "/" + "/".join(parts) if kind == "posix" else "\\".join(parts) + "\\"


def readings(path: str, base: str | None) -> set[Segments]:
    """Every place that a tool might take `path` to mean. Raises `ValueError` when that cannot be told."""
    spellings, unread = {path}, [path]
    while unread:
        spelling = unread.pop()
        if len(spelling) > _MAX_PATH_CHARS or len(spellings) > _MAX_SPELLINGS or _expands(spelling):
            raise ValueError("it is not a plain path")
        new = _respellings(spelling, base) - spellings
        spellings |= new
        unread += new
    if base is None and not is_absolute(path):
        raise ValueError("it is a relative path and the policy has no base")
    return {segments(spelling, base) for spelling in spellings}


def _respellings(path: str, base: str | None) -> set[str]:
    """What each step of tidying that some tool takes would make of `path`."""
    found = {
        path.rstrip(),
        path.strip(_WRAPPING),
        path.removeprefix("@"),  # how a chat mentions a file
        unquote(path),
        _QUOTED.sub(lambda match: match[0][1:-1], path),
        _VARIABLE.sub("", path),  # `Outer$Inner.class`, to a shell that has no such variable
        _LAST_VARIABLE.sub("**", path),  # `$MFT`, to one that has
    }
    if not path.isascii():
        found.add("".join(map(_as_syntax, path)))
    if not path.startswith("\\\\"):
        found.add(path.replace("\\", "/"))
    if not _WINDOWS_ROOT.match(path) and not _WINDOWS_ROOT.match(base or ""):
        found.add(path.replace("\\", ""))  # a shell's escapes
    return found


def _expands(path: str) -> bool:
    in_braces = path.partition("{")[2].rpartition("}")[0]
    is_listed = "," in in_braces or ".." in in_braces
    return bool(_EXPANDS.search(path)) or is_listed or _hangs_on_a_variable(_LAST_VARIABLE.sub("**", path))


def _hangs_on_a_variable(path: str) -> bool:
    """A `$` is ordinary, unless a variable could stand for a whole folder, or change where `..` leads."""
    names = _SEPARATOR.split(path)
    if ".." in names and _VARIABLE.search(path):
        return True
    return any(
        _WINDOWS_VARIABLE.fullmatch(name) or (_LIKELY_SET.search(name) and not _VARIABLE.sub("", name).strip("."))
        for name in names
    )


def _as_syntax(char: str) -> str:
    folded = unicodedata.normalize("NFKC", char)
    return char if folded.strip("./\\") else folded


def contains(folder: Segments, place: Segments) -> bool:
    return place[: len(folder)] == folder


def may_contain(folder: Segments, place: Segments) -> bool:
    """`contains`, on a file system that ignores case and has other names for a place, for a tool that expands globs."""
    windows = folder[0] == "windows"
    if windows and place[0] == "posix":  # `/data` is on the current drive
        place = (
            segments("/".join((folder[1], *place[1:])), None) if folder[1].endswith(":") else ("windows", *place[1:])
        )
    elif windows and len(place) > 2 and place[2].endswith("$") and folder[1] == place[2][:-1] + ":":
        place = (*folder[:2], *place[3:])  # `\\host\c$` is a whole drive
    elif place[1:2] == ("proc",) and not {"root", "cwd"}.isdisjoint(place):
        return True  # links that every Linux has
    for name, given in zip(folder, place, strict=False):
        if given == "**":
            return True
        if not _may_name(nfkc(name).casefold(), nfkc(given).casefold(), windows):
            return False
    return len(place) >= len(folder)


def _may_name(name: str, given: str, windows: bool) -> bool:
    if windows and (
        given.partition(":")[0] == name or (_SHORT_NAME.search(given) and given[0] == name.lstrip(". ")[:1])
    ):
        return True  # a stream of it, or its 8.3 name
    if len(given) > _MAX_NAME_CHARS or "[:" in given:  # too long to be a name, or a class that `fnmatch` lacks
        return name == given or any(sign in given for sign in "*?[")
    return name == given or fnmatchcase(name, given) or fnmatchcase(name, given.replace("[^", "[!"))


def confine(root: str | os.PathLike[str], path: str | os.PathLike[str]) -> Path:
    """`path`, taken from `root` with symbolic links resolved. Raises `OutsideRoot` if it is not in `root`.

    For use inside a tool, just before it opens the file. It cannot stop a link that is swapped in afterwards.
    """
    real_root = Path(root).resolve()
    try:
        target = (real_root / path).resolve()
    except (OSError, RuntimeError, ValueError) as error:  # a loop of links, or a NUL
        raise OutsideRoot(f"the path cannot be resolved ({type(error).__name__})") from None
    # Resolving stops at a loop and tidies the rest as text, which can leave a link unresolved.
    if not target.is_relative_to(real_root) or Path(os.path.realpath(target)) != target:
        raise OutsideRoot("the path is outside the allowed folder")
    return target
