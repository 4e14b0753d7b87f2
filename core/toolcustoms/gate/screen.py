"""Checks definitions before a model sees them."""

from __future__ import annotations

from dataclasses import replace

from toolcustoms.engine import Context, Engine, Origin
from toolcustoms.gate.notices import STUB_DESCRIPTION
from toolcustoms.policy import Policy
from toolcustoms.records import Decision, Subject, ToolSpec

_MAX_REMEMBERED = 2048


class Screen:
    """Frameworks list their tools before every model call, so a definition is inspected again only after a change."""

    def __init__(self, customs: Engine, context: Context | None) -> None:
        self._customs = customs
        self._context = context
        self._known: dict[tuple[str | None, str], tuple[ToolSpec, Policy, ToolSpec | None]] = {}

    def stub(self, spec: ToolSpec) -> ToolSpec | None:
        key, policy = (spec.server, spec.name), self._customs.policy
        known = self._known.get(key)
        if known and known[1] is policy and known[0] == spec:
            return known[2]
        verdict, call = self._customs.examine(Subject.DEFINITION, spec, None, Origin(self._context))
        stub = None
        if verdict.decision == Decision.BLOCK and verdict.enforced:
            empty = {"type": "object", "properties": {}}
            stub = replace(spec, description=STUB_DESCRIPTION, input_schema=empty, annotations={})
        if call is not None:
            if len(self._known) >= _MAX_REMEMBERED:
                self._known.clear()
            self._known[key] = call.tool, policy, stub
        return stub
