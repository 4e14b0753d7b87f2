"""Recovers recorded calls, for replaying them under another policy and for learning one."""

from __future__ import annotations

import json
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from toolcustoms.audit.events import Event, EventFilter
from toolcustoms.reading.masking import MASK
from toolcustoms.reading.redaction import PLACEHOLDER
from toolcustoms.records import Decision, ToolSpec

NO_ARGUMENTS = "recorded without arguments"
NO_DEFINITION = "the tool's definition is no longer in the trail"
MASKED = "a secret is masked, or a value is redacted"
NOT_RUN = "blocked, declined or never approved"
EDITED = "an approver wrote the arguments"

# The inspection of an edited call comes just before the approval that says so, but other workers write in between.
_CALLS_HELD_BACK = 10_000


def is_masked(value: Any) -> bool:
    """Whether the record holds a stand-in for some part of it."""
    text = json.dumps(value)
    return MASK in text or bool(PLACEHOLDER.search(text))


class RecordedCall(NamedTuple):
    event: Event
    tool: ToolSpec
    args: Mapping[str, Any]


class Recording:
    """One pass over a trail. `skipped` counts the calls that could not be used, by tool and reason."""

    def __init__(self, events: Iterable[Event], wanted: EventFilter) -> None:
        self._events, self._wanted = events, wanted
        self._definitions: dict[str, ToolSpec] = {}
        self.skipped: dict[str, Counter[str]] = defaultdict(Counter)

    def _skip(self, event: Event, reason: str, count: int = 1) -> None:
        self.skipped[event.tool or ""][reason] += count

    def _call(self, event: Event) -> RecordedCall | None:
        if not event.is_call:
            return None
        if "definition" in event.detail:
            self._definitions[event.detail["definition_id"]] = ToolSpec(**event.detail["definition"])
        if not self._wanted(event):
            return None
        if event.args is None:
            self._skip(event, NO_ARGUMENTS)
        elif tool := self._definitions.get(event.detail["definition_id"]):
            return RecordedCall(event, tool, event.args)
        else:
            self._skip(event, NO_DEFINITION)
        return None

    def exact_calls(self) -> Iterator[RecordedCall]:
        """The calls that are on record just as they were made."""
        for call in filter(None, map(self._call, self._events)):
            if is_masked([call.args, call.event.context]):
                self._skip(call.event, MASKED)
            else:
                yield call

    def permitted_calls(self) -> Iterator[RecordedCall]:
        """The calls that were allowed, or approved as they were made. One that was only monitored counts as decided."""
        waiting: dict[int, RecordedCall] = {}
        permitted: OrderedDict[int, RecordedCall] = OrderedDict()
        for event in self._events:
            if event.kind == "approval.granted":
                sequence = event.detail.get("inspection", 0)
                if asked := waiting.pop(sequence, None):
                    self._skip(asked.event, NOT_RUN, -1)
                    permitted[sequence] = asked
                if event.detail.get("edited") and (edited := permitted.pop(sequence, None)):
                    self._skip(edited.event, EDITED)
            elif event.kind == "approval.refused":
                waiting.pop(event.detail.get("inspection", 0), None)
            elif (call := self._call(event)) and event.decision is Decision.ALLOW:
                permitted[event.sequence] = call
            elif call:
                self._skip(event, NOT_RUN)
                if event.decision is Decision.ASK and event.enforced:
                    waiting[event.sequence] = call
            if len(permitted) > _CALLS_HELD_BACK:
                yield permitted.popitem(last=False)[1]
        yield from permitted.values()
