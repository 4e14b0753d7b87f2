"""Checks definitions before a model sees them."""

from __future__ import annotations

from dataclasses import replace

from toolcustoms.engine import Caller, Context, Engine
from toolcustoms.errors import CheckUnavailable
from toolcustoms.gate.notices import STUB_DESCRIPTION
from toolcustoms.policy import Policy
from toolcustoms.records import Decision, Subject, ToolSpec

_MAX_REMEMBERED = 2048


class Definitions:
    """Frameworks list their tools before every model call, so a definition is inspected again only after a change."""

    def __init__(self, engine: Engine, context: Context | None) -> None:
        self._engine = engine
        self._context = context
        self._known: dict[tuple[str | None, str], tuple[ToolSpec, tuple[Policy, int], ToolSpec | None]] = {}

    def knows(self, spec: ToolSpec) -> bool:
        known = self._known.get((spec.server, spec.name))
        return known is not None and known[1] == self._rules() and known[0] == spec

    def _rules(self) -> tuple[Policy, int]:
        pins = self._engine.lineup.pins
        return self._engine.policy, pins.revision if pins else 0

    def stub(self, spec: ToolSpec) -> ToolSpec | None:
        key = spec.server, spec.name
        known = self._known.get(key)
        if known and self.knows(spec):
            return known[2]
        rules = self._rules()
        inspection = self._engine.examine(Subject.DEFINITION, spec, None, Caller(self._context))
        call = inspection.call
        try:
            self._engine.record(inspection)
        except CheckUnavailable:
            call = None  # the verdict stands, and it is recorded the next time that the tools are listed
        stub = None
        if inspection.outcome is Decision.BLOCK:
            empty = {"type": "object", "properties": {}}
            stub = replace(
                spec, description=STUB_DESCRIPTION, input_schema=empty, annotations={}, title="", output_schema={}
            )
        if call is not None:
            if len(self._known) >= _MAX_REMEMBERED:
                self._known.clear()
            self._known[key] = call.tool, rules, stub
        return stub
