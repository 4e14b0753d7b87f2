"""Whether a path is inside a folder. `readings` and `contains` are lexical; `confine` asks the disk."""

from __future__ import annotations

import os
import re
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from toolcustoms.errors import OutsideRoot

Segments = tuple[str, ...]

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[/\\]|\\\\")
# What a tool or a shell may expand to anywhere: ~, a URL, another drive's current folder, a variable, a list in braces,
# a glob that matches `..`. Control characters end a path for some readers and not for others.
_EXPANDS = re.compile(
    r"^\s|^~|^[A-Za-z][\w+.-]*+:(?://|(?<=^.:)(?![/\\]))|^file:|^%\w++%|^\$|\$[({A-Z]|`|\{[^{},]*+,[^{}]*+\}"
    r"|(?:^|/)\.(?:\.?\*++|\?|\[)(?:/|$|(?<=\[))|[\x00-\x1f]"
)
_MAX_PATH_CHARS = 32_768


def is_absolute(path: str) -> bool:
    return path.startswith("/") or bool(_WINDOWS_ROOT.match(path))


def check_folder(folder: object) -> str:
    """A folder as a policy names it, with `~` expanded."""
    if not isinstance(folder, str | os.PathLike) or not (text := os.fsdecode(folder)):
        raise ValueError(f"expected a folder, not {folder!r}")
    if "*" in text or "$" in text:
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
    if len(path) > _MAX_PATH_CHARS or _EXPANDS.search(path):
        raise ValueError("it is not a plain path")
    if base is None and not is_absolute(path):
        raise ValueError("it is a relative path and the policy has no base")
    spellings = {path, path.rstrip(), unquote(path), unquote(unquote(path))}
    if not path.isascii():
        spellings.add("".join(_as_syntax(char) for char in path))
    spellings |= {spelling.replace("\\", "/") for spelling in spellings if not spelling.startswith("\\\\")}
    return {segments(spelling, base) for spelling in spellings}


def _as_syntax(char: str) -> str:
    folded = unicodedata.normalize("NFKC", char)
    return char if folded.strip("./\\") else folded


def contains(folder: Segments, place: Segments) -> bool:
    return place[: len(folder)] == folder


def may_contain(folder: Segments, place: Segments) -> bool:
    """`contains`, on a file system that ignores case, for a tool that expands globs."""
    for name, given in zip(folder, place, strict=False):
        if given == "**":
            return True
        name, given = (unicodedata.normalize("NFC", text[:255]).casefold() for text in (name, given))
        if name != given and not fnmatchcase(name, given):
            return False
    return len(place) >= len(folder)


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
