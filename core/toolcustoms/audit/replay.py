"""Recovers recorded calls, for replaying them under another policy and for learning one."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from toolcustoms.audit.events import Event, EventFilter
from toolcustoms.reading.masking import MASK
from toolcustoms.records import Decision, ToolSpec

NO_ARGUMENTS = "recorded without arguments"
NO_DEFINITION = "their tool's definition is no longer in the trail"
MASKED = "a secret in them is masked"
NOT_RUN = "blocked, declined or never approved"


class RecordedCall(NamedTuple):
    event: Event
    tool: ToolSpec
    args: Mapping[str, Any]

    @property
    def is_masked(self) -> bool:
        return MASK in json.dumps([self.args, self.event.context])


class Recording:
    """One pass over a trail. `skipped` counts the calls that could not be used, by the reason."""

    def __init__(self, events: Iterable[Event], wanted: EventFilter) -> None:
        self._events, self._wanted = events, wanted
        self._definitions: dict[str, ToolSpec] = {}
        self.skipped: Counter[str] = Counter()

    def _call(self, event: Event) -> RecordedCall | None:
        if not event.is_call:
            return None
        if "definition" in event.detail:
            self._definitions[event.detail["definition_id"]] = ToolSpec(**event.detail["definition"])
        if not self._wanted(event):
            return None
        if event.args is None:
            self.skipped[NO_ARGUMENTS] += 1
        elif tool := self._definitions.get(event.detail["definition_id"]):
            return RecordedCall(event, tool, event.args)
        else:
            self.skipped[NO_DEFINITION] += 1
        return None

    def exact_calls(self) -> Iterator[RecordedCall]:
        """The calls that are on record just as they were made."""
        for call in filter(None, map(self._call, self._events)):
            if call.is_masked:
                self.skipped[MASKED] += 1
            else:
                yield call

    def permitted_calls(self) -> Iterator[RecordedCall]:
        """The calls that were allowed, or that a person approved. One that was only monitored counts as decided."""
        waiting: dict[int, RecordedCall] = {}
        for event in self._events:
            if event.kind == "approval.granted" and (asked := waiting.pop(event.detail.get("inspection", 0), None)):
                self.skipped[NOT_RUN] -= 1
                yield asked
            elif event.kind == "approval.refused":
                waiting.pop(event.detail.get("inspection", 0), None)
            elif call := self._call(event):
                if event.decision is Decision.ALLOW:
                    yield call
                    continue
                self.skipped[NOT_RUN] += 1
                if event.decision is Decision.ASK and event.enforced:
                    waiting[event.sequence] = call
