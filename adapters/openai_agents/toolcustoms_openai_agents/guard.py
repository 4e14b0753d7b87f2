"""The guard on one tool: it translates between the SDK and the gate.

The SDK consults a tool twice: `needs_approval`, which can pause and is sometimes skipped, and then the invocation.
`decide` serves the first. If it was skipped, or the run has paused since, `decide_late` serves the second.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from toolcustoms import Approval, CallBlocked, CallNotApproved, Decision, NotApprovedReason, ToolSpec
from toolcustoms.gate import Answer, Cleared, Edit, Gate, Question, refusal_notice
from toolcustoms_openai_agents.errors import for_sdk
from toolcustoms_openai_agents.internals import Run, decision_for, rejection_messages
from toolcustoms_openai_agents.journal import is_followed, journal
from toolcustoms_openai_agents.open_asks import OpenAsk, open_ask, open_asks

Args = Mapping[str, Any]
Outcome = Cleared | CallBlocked

_NOT_ASKED = (
    NotApprovedReason.NO_APPROVER,
    "an approval given in advance, or for other reasons, does not answer this approval request",
)
_ANOTHER_ASK = NotApprovedReason.WRONG_CALL, "the call or its reasons changed during the pause"


class Guard:
    def __init__(self, gate: Gate, spec: ToolSpec, layer: int = 0) -> None:
        self.gate, self.spec, self.layer = gate, spec, layer
        self.show: Callable[[ToolSpec | None], None] | None = None
        """Gives the guarded tool this stub as its definition, or with None its own."""
        self._policy = gate.policy

    async def would_run(self, run: Run, args: Args) -> bool:
        """Unasked. Nothing is recorded or counted, so this suits a call that the SDK will put to us again."""
        with suppress(CallBlocked):
            verdict = await self.gate.apreview(self.spec, args, run=run)
            return verdict.decision == Decision.ALLOW or not verdict.enforced
        return False

    async def clear(self, run: Run, args: Args, call_id: str | None, edit: Edit | None = None) -> Outcome:
        """For a call that cannot pause."""
        try:
            return _confirmed(await self.gate.aclear(self.spec, args, call_id=call_id, run=run, edit=edit), args)
        except CallBlocked as error:
            return for_sdk(error)

    async def decide(self, run: Run, args: Args, call_id: str, edit: Edit | None = None) -> Outcome | None:
        """None if the run must pause for an answer."""
        if not self.gate.pauses:
            return await self.clear(run, args, call_id, edit)
        try:
            step = await self._begin(run, args, call_id, open_ask(run, self.layer, call_id), edit=edit)
        except CallBlocked as error:
            return for_sdk(error)
        if isinstance(step, Cleared):
            return step
        OpenAsk.of(step, self.layer, self.spec.name).keep(run)
        return None

    async def decide_late(self, run: Run, args: Args, call_id: str, edit: Edit | None = None) -> Outcome:
        """For a call that the SDK is about to run, and that `decide` has not settled. It is too late to pause."""
        ask = open_ask(run, self.layer, call_id)
        if not self.gate.pauses and ask is None:
            return await self.clear(run, args, call_id, edit)
        approval = ask.approval(run, approved=True) if ask and decision_for(run, call_id) else None
        try:
            step = await self._begin(run, args, call_id, ask, approval, edit)
            if isinstance(step, Question):
                if ask and step.problem:  # the saved state can still be resumed with a better answer
                    ask.keep(run)
                    raise CallNotApproved(step.request.verdict, NotApprovedReason.NOT_QUALIFIED, step.problem)
                await step.arefuse(*(_ANOTHER_ASK if approval is not None else _NOT_ASKED))
            return _confirmed(step, args)
        except CallBlocked as error:
            return for_sdk(error)

    async def redact(self, run: Run, result: Any, call_id: str | None) -> Any:
        return await self.gate.aredact(self.spec, result, call_id=call_id, run=run)

    async def withhold(self, run: Run, result: object, args: Args | None, call_id: str | None) -> str | None:
        notice = await self.gate.awithhold(self.spec, result, args=args, call_id=call_id, run=run)
        if notice is None and self.gate.tracks_conversations and is_followed(run):
            journal(run).note_result(call_id, self.spec, args, result)
        return notice

    async def on_listing(self, run: Run) -> None:
        """Runs before each turn. The SDK answers a rejected call without consulting its tool, so that is noted here."""
        if self.show and self._policy is not (policy := self.gate.policy):
            self.show(await self.gate.astub(self.spec))
            self._policy = policy
        for ask in open_asks(run):
            if (ask.layer, ask.tool) != (self.layer, self.spec.name) or decision_for(run, ask.call_id) is not False:
                continue
            messages = rejection_messages(run, ask.call_id)
            message = messages.get(ask.call_id)
            try:
                await self._begin(run, ask.args, ask.call_id, ask, ask.approval(run, approved=False, reason=message))
            except CallBlocked as error:
                messages[ask.call_id] = " ".join(filter(None, [refusal_notice(error), message]))

    async def _begin(
        self,
        run: Run,
        args: Args,
        call_id: str,
        ask: OpenAsk | None,
        approval: Approval | None = None,
        edit: Edit | None = None,
    ) -> Cleared | Question:
        ticket, answer = ask.ticket if ask else None, None if approval is None else Answer(approval)
        if ask and answer:
            ask.close(run)
        return await self.gate.abegin(
            self.spec, args, call_id=call_id, run=run, ticket=ticket, answer=answer, edit=edit
        )


def _confirmed(cleared: Cleared, args: Args) -> Cleared:
    """The SDK runs its own objects, and not `Cleared.args`, unless an approver has replaced them."""
    return cleared if cleared.edited else cleared.confirm(args)
