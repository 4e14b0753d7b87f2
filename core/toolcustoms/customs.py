"""`Customs`: the engine, with the gate in front of it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from toolcustoms.engine import Context, Engine
from toolcustoms.errors import CallNotApproved, NotApprovedReason
from toolcustoms.gate.approval import AskHook
from toolcustoms.gate.gate import Cleared, Gate
from toolcustoms.reading.plain import as_mapping
from toolcustoms.records import ToolSpec, Verdict


class Customs(Engine):
    """Answers allow, ask or block for tool calls, definitions and results, and keeps a record of each answer."""

    def enforce(
        self,
        tool: str | ToolSpec,
        args: object = None,
        *,
        on_ask: AskHook | None = None,
        context: Context | None = None,
    ) -> Verdict:
        """Inspects the call, and returns only if it may run. Otherwise raises `CallBlocked`."""
        named = as_mapping(args)
        return _unchanged(Gate(self, on_ask=on_ask, context=context).clear(tool, named), named)

    async def aenforce(
        self,
        tool: str | ToolSpec,
        args: object = None,
        *,
        on_ask: AskHook | None = None,
        context: Context | None = None,
    ) -> Verdict:
        named = as_mapping(args)
        return _unchanged(await Gate(self, on_ask=on_ask, context=context).aclear(tool, named), named)


def _unchanged(cleared: Cleared, args: Mapping[str, Any]) -> Verdict:
    # The caller will run the tool with their own arguments, so the gate's copy cannot stand in for them.
    if cleared.args is not args:
        raise CallNotApproved(cleared.verdict, NotApprovedReason.ARGUMENTS_CHANGED)
    return cleared.verdict
