"""Reads a conversation's memory for one call. The store may be across a network, so each entry is fetched once."""

from __future__ import annotations

from collections.abc import Iterable

from toolcustoms.conversation.memory import Entry, Flag, Memory

Origin = str | None
"""Where something was first seen, such as "the result of read_email". None if it was not."""


class Lookup:
    def __init__(self, memory: Memory, likely: Iterable[Entry]) -> None:
        self._memory = memory
        self._origins: dict[Entry, Origin] = {}
        self.is_partial = False
        """With part of the record gone, a value with no known origin may have come from anywhere."""
        self.flags = self._recall(list(likely))

    def fetch(self, entries: Iterable[Entry]) -> None:
        """Saves a trip for each of them later."""
        if missing := [entry for entry in entries if entry not in self._origins]:
            self._recall(missing)

    def _recall(self, entries: list[Entry]) -> dict[Flag, str]:
        known, flags = self._memory.recall(entries)
        self._origins.update((entry, known.get(entry)) for entry in entries)
        self.is_partial |= Flag.WHOLE not in flags or Flag.FULL in flags
        return flags

    def first(self, entries: list[Entry]) -> Origin:
        self.fetch(entries)
        return next(filter(None, map(self._origins.get, entries)), None)

    def each(self, prefix: str, tokens: Iterable[str]) -> list[Origin]:
        entries = [(prefix, token) for token in tokens]
        self.fetch(entries)
        return [self._origins[entry] for entry in entries]

    def any(self, prefix: str, tokens: Iterable[str]) -> Origin:
        return self.first([(prefix, token) for token in tokens])

    def all(self, prefix: str, tokens: Iterable[str]) -> Origin:
        origins = self.each(prefix, tokens)
        return origins[-1] if origins and all(origins) else None
