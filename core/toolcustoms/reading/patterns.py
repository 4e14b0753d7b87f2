"""Linear-time matching for untrusted text. Patterns are in RE2 syntax and compile on first use.

RE2's `\\b`, `\\w` and `\\s` are ASCII only, and it has no look-around. Text is matched as UTF-8 bytes, so offsets
are byte offsets.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")

_MAX_MEMORY_BYTES = 64 * 2**20


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")


def _options() -> Any:
    import re2

    options = re2.Options()
    options.max_mem = _MAX_MEMORY_BYTES
    options.log_errors = False
    return options


def check_pattern(source: str) -> None:
    """Raises `ValueError` unless RE2 accepts the pattern."""
    import re2

    try:
        re2.compile(source.encode(), _options())
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"not a valid RE2 pattern ({problem}); RE2 has no look-around or back-references") from None


class PatternSet(Generic[Key]):
    """Many patterns, tried in one pass over the text."""

    def __init__(self, patterns: Mapping[Key, str]) -> None:
        self._keys = tuple(patterns)
        self._sources = tuple(patterns.values())

    @cached_property
    def _compiled(self) -> Any:
        import re2

        compiled = re2.Set.SearchSet(_options())
        # RE2 reports running out of memory as "no match". The last pattern always matches, which tells them apart.
        for source in (*self._sources, "^"):
            compiled.Add(source)
        compiled.Compile()
        return compiled

    def matching(self, data: bytes) -> list[Key]:
        """The keys of the patterns found anywhere in `data`, in the order they were given."""
        found = self._compiled.Match(data)
        if not found:
            raise MemoryError("the pattern set ran out of memory")
        if len(found) == 1:
            return []
        if len(found) == 2:
            return [self._keys[min(found)]]
        return [self._keys[index] for index in sorted(found)[:-1]]


class Pattern:
    """One pattern, for when the place of a match matters. To learn only whether it matches, a set is faster."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> Any:
        import re2

        return re2.compile(self.source.encode(), _options())

    def search(self, data: bytes, start: int = 0) -> Any:
        """The first match, which works like `re.Match`, or None."""
        return self._compiled.search(data, start)

    def finditer(self, data: bytes) -> Iterator[Any]:
        matches: Iterator[Any] = self._compiled.finditer(data)
        return matches
