"""The one place where a verdict becomes "run" or "do not run"."""

from __future__ import annotations

import copy
import uuid
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from toolcustoms.engine import Context, Engine, Inspection, Origin
from toolcustoms.engine.findings import is_outage
from toolcustoms.errors import CallBlocked, CallNotApproved, CheckUnavailable, NotApprovedReason
from toolcustoms.gate.approval import Approval, ApprovalRequest, AskHook, aask, ask
from toolcustoms.gate.holding import reads_as, snapshot
from toolcustoms.gate.notices import refusal_notice
from toolcustoms.gate.screen import Screen
from toolcustoms.reading.masking import label
from toolcustoms.records import Decision, Subject, ToolSpec, Verdict

OnBlock = Literal["raise", "refuse"]


class GateOptions(TypedDict, total=False):
    """The keywords that every agent-side entry point takes."""

    on_block: OnBlock
    on_ask: AskHook | None
    context: Context | Callable[[Any], Context | None] | None
    conversation: str | Callable[[Any], str | None] | None


class Cleared(NamedTuple):
    """Leave to run a call, with these arguments and no others."""

    args: Mapping[str, Any]
    verdict: Verdict


class _Question(NamedTuple):
    hook: AskHook
    request: ApprovalRequest
    inspected: Mapping[str, Any]
    held: Mapping[str, Any]


class Gate:
    """Stands between a framework and its tools.

    `context` and `conversation` are values, or functions of the `run` object that the adapter passes with each call.
    """

    def __init__(
        self,
        customs: Engine,
        *,
        on_block: OnBlock = "raise",
        on_ask: AskHook | None = None,
        context: Context | Callable[[Any], Context | None] | None = None,
        conversation: str | Callable[[Any], str | None] | None = None,
    ) -> None:
        if not isinstance(customs, Engine):
            raise TypeError(f"the first argument must be a Customs, not {type(customs).__name__}")
        if on_block not in ("raise", "refuse"):
            raise ValueError(f"on_block must be 'raise' or 'refuse', not {on_block!r}")
        if on_ask is not None and not callable(on_ask):
            raise TypeError("on_ask must be a function that takes an ApprovalRequest")
        self._customs = customs
        self._on_block = on_block
        self._on_ask = on_ask
        self._context = context
        self._conversation = conversation
        self._screen = Screen(customs, None if callable(context) else context)

    def clear(
        self, tool: str | ToolSpec, args: Mapping[str, Any], *, call_id: str | None = None, run: object = None
    ) -> Cleared:
        """Returns only if the call may run; otherwise raises `CallBlocked`. Run the tool with the returned `args`."""
        origin = self._origin(call_id, run)
        inspection = self._customs.examine(Subject.CALL, tool, args, origin)
        question = self._question(inspection, args, origin)
        if question is None:
            return Cleared(args, inspection.verdict)
        return self._settle(question, ask(question.hook, question.request), args)

    async def aclear(
        self, tool: str | ToolSpec, args: Mapping[str, Any], *, call_id: str | None = None, run: object = None
    ) -> Cleared:
        origin = self._origin(call_id, run)
        verdict, call = inspection = await self._customs.aexamine(Subject.CALL, tool, args, origin)
        question = self._question(inspection, args, origin)
        if question is not None:
            return self._settle(question, await aask(question.hook, question.request), args)
        # Other tasks may have run during the inspection.
        if call is not None and not reads_as(args, call.args, self._customs.limits):
            raise CallNotApproved(verdict, NotApprovedReason.ARGUMENTS_CHANGED)
        return Cleared(args, verdict)

    def refusal(self, error: CallBlocked) -> str:
        """What to tell the model in place of a result. With `on_block="raise"`, raises the error instead."""
        if self._on_block == "raise":
            raise error
        return refusal_notice(error)

    def stub(self, spec: ToolSpec) -> ToolSpec | None:
        """What the model should see in place of a blocked definition, or None if it may see the real one.

        Keep passing the real definition to `clear`, which then blocks every call to it.
        """
        return self._screen.stub(spec)

    def _origin(self, call_id: str | None, run: object) -> Origin:
        context = self._context(run) if callable(self._context) else self._context
        conversation = self._conversation(run) if callable(self._conversation) else self._conversation
        return Origin(context, call_id, None if conversation is None else str(conversation))

    def _question(self, inspection: Inspection, args: Mapping[str, Any], origin: Origin) -> _Question | None:
        """None if the call may run now, or what to ask a person. Raises if there is nothing to ask."""
        verdict, call = inspection
        if verdict.decision == Decision.ALLOW or not verdict.enforced:
            return None
        if verdict.decision == Decision.BLOCK or call is None:
            raise CheckUnavailable(verdict) if is_outage(verdict) else CallBlocked(verdict)
        if self._on_ask is None:
            raise CallNotApproved(verdict, NotApprovedReason.NO_APPROVER, "pass on_ask= to put it to a person")
        request = ApprovalRequest(
            call_id=origin.call_id or uuid.uuid4().hex,
            tool=verdict.tool,
            args=copy.deepcopy(call.args),
            verdict=verdict,
        )
        return _Question(self._on_ask, request, call.args, snapshot(args))

    def _settle(self, question: _Question, approval: Approval, args: Mapping[str, Any]) -> Cleared:
        verdict = question.request.verdict
        if approval.approved is not True:
            raise CallNotApproved(verdict, NotApprovedReason.DECLINED, label(str(approval.reason or "")))
        # The caller's own objects if they are untouched, so that a tool can still fill a list that it was given.
        for candidate in (args, question.held):
            if reads_as(candidate, question.inspected, self._customs.limits):
                return Cleared(candidate, verdict)
        raise CallNotApproved(verdict, NotApprovedReason.ARGUMENTS_CHANGED)
