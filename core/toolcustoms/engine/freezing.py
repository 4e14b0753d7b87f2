"""The emergency stop. Each freeze is one entry of the store's index, which every worker reads twice a second."""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from toolcustoms.detectors.catalogue import ENGINE
from toolcustoms.engine.inspection import Inspection
from toolcustoms.errors import StoreError
from toolcustoms.limits import Limits
from toolcustoms.reading.masking import label
from toolcustoms.reading.names import names_tool
from toolcustoms.reading.plain import Copier
from toolcustoms.records import Finding, Record, Severity
from toolcustoms.settings import check_type
from toolcustoms.stores import Index, Store
from toolcustoms.stores.interface import index_of
from toolcustoms.texts import context_text

FROZEN = "engine.frozen"
MAX_FREEZES = 1000
FRESH_SECONDS = 0.5
"""How long a worker goes by the freezes that it last read."""

_PREFIX = "freeze:1:"
_TEN_YEARS = 3650 * 24 * 3600


@dataclass(frozen=True, kw_only=True, slots=True)
class Freeze(Record):
    id: str
    at: datetime
    by: str | None = None
    reason: str | None = None
    tools: Sequence[str] = ("*",)
    context: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """It applies to a call whose context has one of the values under each key."""
    everything: bool = False
    """Whether it also stops calls that only read."""

    @classmethod
    def new(cls, by: Any, reason: Any, tools: Any, context: Any, everything: Any) -> Freeze:
        for name, text in (("by", by), ("reason", reason)):
            check_type(name, text, str | None, "text")
        check_type("tools", tools, Iterable | None, "a name or glob, or a list of them")
        check_type("context", context, Mapping | None, "a mapping")
        globs = ("*",) if tools is None else (tools,) if isinstance(tools, str) else tuple(tools)
        plain = Copier(Limits()).copy(context or {})  # as a call's context is read
        values = {key: _as_texts(given) for key, given in plain.items()}
        # Or it would be in force and stop nothing.
        if not globs or not all(isinstance(glob, str) and glob and "," not in glob for glob in globs):
            raise ValueError("tools must be a list of names or globs, one in each item")
        if not all(values.values()) or None in plain.values():
            raise ValueError("each key of context needs a value")
        return cls(
            id=secrets.token_hex(6),
            at=datetime.now(UTC),
            by=by and label(by),
            reason=reason and label(reason, 1000),
            tools=globs,
            context=values,
            everything=bool(everything),
        )

    def covers(self, tool: str, context: Mapping[str, Any]) -> bool:
        return any(names_tool(glob, tool) for glob in self.tools) and all(
            key in context and not set(values).isdisjoint(_as_texts(context[key]))
            for key, values in self.context.items()
        )


def _as_texts(values: Any) -> list[str]:
    return list(map(context_text, values if isinstance(values, list) else [values]))


class Freezes:
    """Every method that uses the store raises `StoreError` when it fails."""

    def __init__(self, store: Store) -> None:
        self._store, self._has_index = store, isinstance(store, Index)
        self._known: tuple[float, dict[str, Freeze]] = -FRESH_SECONDS, {}

    def read(self) -> list[Freeze]:
        started, entries = time.monotonic(), self._index().index_range(_PREFIX, _PREFIX + "~", 2 * MAX_FREEZES)
        found = {entry: _parse(entry) for entry in entries}
        self._known = max(self._known, (started, found), key=lambda known: known[0])  # a slower thread's is older
        return sorted(found.values(), key=lambda freeze: freeze.at)

    def add(self, freeze: Freeze) -> None:
        if len(self.read()) >= MAX_FREEZES:
            raise StoreError(f"there are {MAX_FREEZES} freezes already; lift some, or freeze more widely")
        self._index().index_add([entry_of(freeze)], _TEN_YEARS)
        self._store.flush()
        self.read()

    def remove(self, freeze: Freeze) -> None:
        self._index().index_remove([entry for entry, each in self._known[1].items() if each.id == freeze.id])
        self.read()

    def refresh(self) -> None:
        if self._has_index and time.monotonic() - self._known[0] >= FRESH_SECONDS:
            self.read()

    def known_to_be_none(self) -> bool:
        """Whether the last read found none, and is still fresh."""
        read_at, known = self._known
        return not known and time.monotonic() - read_at < FRESH_SECONDS

    def finding(self, inspection: Inspection) -> Finding | None:
        """By what was last read."""
        call, context = inspection.call, inspection.caller.context or {}
        freezes = [each for each in self._known[1].values() if call is None or each.covers(call.tool.name, context)]
        if freezes and call is not None and inspection.policy.only_reads(call):
            freezes = [each for each in freezes if each.everything]
        if not freezes:
            return None
        freeze = freezes[0]
        why = (f" by {freeze.by}" if freeze.by else "") + (f": {freeze.reason}" if freeze.reason else "")
        remedy = f"lift the freeze: `toolcustoms unfreeze STORE --id {freeze.id}`"
        return Finding(
            detector=ENGINE, rule=FROZEN, severity=Severity.CRITICAL, message=f"calls are frozen{why}", remedy=remedy
        )

    def _index(self) -> Index:
        return index_of(self._store, "keep a freeze")


def entry_of(freeze: Freeze) -> str:
    return _PREFIX + json.dumps(freeze.to_dict())


def is_freeze(entry: str) -> bool:
    return entry.startswith(_PREFIX)


def _parse(entry: str) -> Freeze:
    stored = json.loads(entry.removeprefix(_PREFIX))
    return Freeze(**stored | {"at": datetime.fromisoformat(stored["at"]), "tools": tuple(stored["tools"])})
