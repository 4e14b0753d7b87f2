"""An open ask, and whether the answer that is meant for it lets the call run."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NoReturn

from toolcustoms.engine import HasEngine, Inspection, engine_of
from toolcustoms.engine.outages import logging_failure, store_guard
from toolcustoms.errors import CallBlocked, CallNotApproved, NotApprovedReason
from toolcustoms.gate.approval import Approval, ApprovalRequest, YesWithEdit
from toolcustoms.gate.arguments import Args, Edit, reads_as, snapshot, with_secrets_restored
from toolcustoms.gate.asks import Ask, FirstAnswer
from toolcustoms.gate.cleared import Cleared, commit
from toolcustoms.gate.tickets import Ticket
from toolcustoms.policy.approvers import Approvers, why_not
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.masking import label, mask
from toolcustoms.records import Decision, Subject, Verdict


class Question:
    """An ask that is open. Put `request` to a person, then call `answer` or `refuse`, or their async forms."""

    def __init__(
        self,
        customs: HasEngine,
        inspection: Inspection,
        call: ToolCall,
        args: Args,
        expires: float,
        *,
        paused: Ask | None = None,
        is_new: bool = True,
        edit: Edit | None = None,
    ) -> None:
        self._customs, self._engine, self._inspection, self._call = customs, engine_of(customs), inspection, call
        self._args, self._snapshot, self._edit = args, snapshot(args), edit
        self._ask = paused or Ask(self._engine.store, Ticket.of(inspection, expires))
        self.is_new = is_new
        """True if this has not been asked before. Then any approval that the framework holds was for something else."""
        self.request = ApprovalRequest(
            call_id=inspection.caller.call_id or self._ask.ticket.call_id,
            tool=inspection.verdict.tool,
            args=copy.deepcopy(call.args),
            verdict=inspection.verdict,
            expires_at=datetime.fromtimestamp(expires, UTC),
            id=self._ask.ticket.id,
            context=copy.deepcopy(inspection.caller.context or {}),
        )
        self.problem: str | None = None
        """Why the last yes did not count, if its giver did not qualify."""

    @property
    def ticket(self) -> dict[str, Any] | None:
        """JSON values to keep in the framework's saved state, and to pass to `Gate.begin` when the run resumes."""
        paused = self._ask.paused_call
        return paused and self._ask.ticket.to_dict() | {"digest": paused.digest}

    def answer(self, approval: Approval, *, edited_args: Args | None = None) -> Cleared:
        """Returns only if the call may now run. Pass `edited_args` only if the approver wrote them.

        An answer that came first, through `customs.approvals`, takes the place of a yes.
        """
        if not isinstance(approval, Approval):  # an adapter's own type
            approval = Approval(approved=approval.approved, by=approval.by, reason=approval.reason)
        if self.ignores(approval):
            raise CallNotApproved(self.request.verdict, NotApprovedReason.NOT_QUALIFIED, label(self.problem or ""))
        first = self._first_answer(approval, edited_args)
        counted = first.approval if approval and first and first.from_queue else approval
        if not counted:
            self.refuse(NotApprovedReason.DECLINED, str(counted.reason or ""), by=counted.by)
        if not self._spend():
            self.refuse(NotApprovedReason.REPLAYED, by=counted.by)
        if self._ask.has_expired:
            self.refuse(NotApprovedReason.EXPIRED, by=counted.by)
        if problem := self._why_not(counted):
            self.refuse(NotApprovedReason.NOT_QUALIFIED, problem, by=counted.by)
        if first and first.from_queue:
            return self._grant(counted, self._validated(first.edited_args) if first.edited else None)
        if edited_args is None and (isinstance(approval, YesWithEdit) or (first and first.edited)):
            self.refuse(NotApprovedReason.ARGUMENTS_CHANGED, "it was approved with an edit, which is lost")
        return self._grant(counted, edited_args)

    def ignores(self, approval: Approval) -> bool:
        """Whether its giver does not qualify, while somebody else can still answer. It is then recorded."""
        if not self._ask.paused_call or self._ask.has_expired or not (problem := self._why_not(approval)):
            return False
        with store_guard(self.request.tool):
            if (first := self._ask.first_answer()) and first.from_queue:
                return False
            refusal, self.problem = NotApprovedReason.NOT_QUALIFIED, problem
            self._note("approval.ignored", self.request.verdict, by=approval.by, refusal=refusal, reason=problem)
        return True

    def refuse(self, reason: NotApprovedReason, detail: str = "", *, by: str | None = None) -> NoReturn:
        """Closes the question for good, records that, and raises `CallNotApproved`."""
        with store_guard(self.request.tool):
            is_unused = self._ask.spend()
            # A framework may run a finished call's hook again, and that is no second refusal.
            if is_unused or reason is not NotApprovedReason.DECLINED:
                self._note("approval.refused", self.request.verdict, by=by, refusal=reason, reason=detail or None)
        # The worker that lost a race for a yes must not settle it before the one that won.
        if is_unused or reason is not NotApprovedReason.REPLAYED:
            self._close(reason)
        raise CallNotApproved(self.request.verdict, reason, label(detail))

    def withdraw(self) -> None:
        """For a call that was cancelled while it waited, so that nobody is asked about it any more."""
        self._close(NotApprovedReason.WITHDRAWN)

    async def aanswer(self, approval: Approval, *, edited_args: Args | None = None) -> Cleared:
        return await self._engine.off_loop(self.answer, approval, edited_args=edited_args)

    async def arefuse(self, reason: NotApprovedReason, detail: str = "", *, by: str | None = None) -> NoReturn:
        await self._engine.off_loop(self.refuse, reason, detail, by=by)

    def _why_not(self, approval: Approval) -> str | None:
        """Both the policy at the time of the ask and today's apply."""
        if not approval:
            return None
        details, tool = None, self._call.tool.name
        with self._ask.using_store():
            details = self._ask.details()
        required = [Approvers(*each) for each in details["approvers"]] if details else []
        for policy in (self._inspection.policy, self._engine.policy):
            required += policy.approvers(tool, self.request.context)
        return why_not(required, approval.by, approval.roles)

    def _first_answer(self, approval: Approval, edited_args: Args | None) -> FirstAnswer | None:
        """Writes this one into the record, unless another is there."""
        with self._ask.using_store():
            if not self._why_not(approval):
                self._ask.record_answer(approval, edited_args)
            return self._ask.first_answer()
        return None

    def _spend(self) -> bool:
        """Of two workers that hold the same yes, only one can."""
        with self._ask.using_store():
            return not self._ask.was_refused() and self._ask.spend()
        return True

    def _validated(self, written: Args | None) -> Args:
        try:
            if self._edit is not None and written is not None:
                shown, real = mask(self._call.args, keeps_syntax=True), copy.deepcopy(self._call.args)
                return self._edit(with_secrets_restored(written, shown, real))
        except Exception as error:
            self.refuse(NotApprovedReason.ARGUMENTS_CHANGED, f"the edited arguments raised {type(error).__name__}")
        return self.refuse(NotApprovedReason.ARGUMENTS_CHANGED, "the approver's edit cannot be applied")

    def _grant(self, approval: Approval, edited_args: Args | None) -> Cleared:
        try:
            inspection, args = self._as_asked() if edited_args is None else self._as_edited(edited_args)
            self._count(inspection, is_edited=edited_args is not None)
        except CallBlocked:
            self._close("blocked")
            raise
        with store_guard(self.request.tool):
            remember = approval.remember is True
            detail = {"edited": edited_args is not None, "roles": list(approval.roles), "remember": remember}
            given = {name: value for name, value in detail.items() if value}
            self._note("approval.granted", inspection.verdict, by=approval.by, reason=approval.reason, **given)
            self._engine.learn_approval(inspection, self.request.verdict.findings, remember=remember)
        self._close("approved")
        return commit(
            self._customs,
            inspection._replace(guards=self._inspection.guards),
            args,
            approved=True,
            edited=edited_args is not None,
        )

    def _count(self, inspection: Inspection, *, is_edited: bool) -> None:
        """A freeze may have begun, or a budget run out, while the person decided."""
        now = inspection._replace(policy=self._engine.policy)
        objections = self._engine.controls.objections(now, counts=True, approved=self.request.verdict.findings)
        if (stopped := now.with_findings(objections)).outcome is Decision.BLOCK:
            self._engine.record(stopped).raise_if_blocked()
        if any(finding.enforced for finding in objections):
            if is_edited:
                self.refuse(NotApprovedReason.ARGUMENTS_CHANGED, "the edit would go past a budget")
            with self._ask.using_store():
                self._ask.allow_another()
            self.refuse(NotApprovedReason.WITHDRAWN, "a budget ran out while it waited")

    def _as_asked(self) -> tuple[Inspection, Args]:
        # The caller's own objects if they are untouched, so that a tool can still fill a list that it was given.
        for args in (self._args, self._snapshot):
            if reads_as(args, self._call.args, self._engine.limits):
                if self._engine.policy is not self._inspection.policy:  # it was changed while the person decided
                    self._examine(args).raise_if_blocked()
                return self._inspection, args
        return self.refuse(NotApprovedReason.ARGUMENTS_CHANGED)

    def _as_edited(self, args: Args) -> tuple[Inspection, Args]:
        # If the call was counted before it got here, this guard still counts what the edit adds.
        asked = self._inspection
        counted = asked.counted or (asked if len(asked.guards) > 1 else None)
        inspection = self._examine(args)._replace(counted=counted)
        inspection = self._engine.record(self._engine.controls.apply(inspection, counts=False))
        inspection.raise_if_blocked()
        return inspection, args

    def _examine(self, args: Args) -> Inspection:
        return self._engine.examine(Subject.CALL, self._call.tool, args, self._inspection.caller)

    def _close(self, outcome: str) -> None:
        with logging_failure("the end of an approval request"):
            self._ask.close(outcome)

    def _note(self, kind: str, verdict: Verdict, **detail: Any) -> None:
        self._engine.note(kind, self._inspection.caller, verdict.tool, inspection=verdict.sequence, **detail)


@contextmanager
def unless_withdrawn() -> Iterator[None]:
    """A call that has gained a reason while it waited is asked about again."""
    try:
        yield
    except CallNotApproved as error:
        if error.reason is not NotApprovedReason.WITHDRAWN:
            raise
