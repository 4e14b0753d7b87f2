"""One call's life. `decide` starts it, and every call takes this path.

    decide --+-- block ------------------------------> CallBlocked
             +-- ask --> Question --+-- no, or none --> CallNotApproved
             |                      +-- yes --+
             +-- allow -----------------------+--> commit --> Cleared --> finish

    call.py              question.py               cleared.py

1. Only `commit` makes a `Cleared`, and a tool runs only with one.
2. A call is recorded once, and counted once in its budgets, however often it is resumed or guarded.
3. A yes counts for one ask, about one call with those arguments, once and in time. A tool that pauses by itself,
   or that an inner guard pauses, is still in that call when it restarts.
4. A block wins over any answer, and a no stands whatever has changed since.
"""

from __future__ import annotations

import time
from dataclasses import replace
from typing import NamedTuple, Protocol

from toolcustoms.engine import Caller, Engine, HasEngine, Inspection, engine_of, name_of
from toolcustoms.engine.outages import logging_failure, store_guard
from toolcustoms.engine.spending import raised_totals
from toolcustoms.errors import NotApprovedReason
from toolcustoms.gate.approval import Answer, Approval
from toolcustoms.gate.arguments import Args, Edit
from toolcustoms.gate.asks import Ask
from toolcustoms.gate.cleared import Cleared, commit, outer_guards
from toolcustoms.gate.question import Question, unless_withdrawn
from toolcustoms.gate.restarts import Restart, find_restart, use_restart
from toolcustoms.gate.tickets import PausedCall, Ticket, ask_id, reasons_of
from toolcustoms.reading.masking import MASK
from toolcustoms.records import Decision, Subject, ToolSpec


class Saved(NamedTuple):
    """What a run that can pause has saved about a call. All are None the first time."""

    ticket: Args | None
    answer: Answer | None
    restart: str | None = None

    @property
    def says_no(self) -> bool:
        return self.answer is not None and not self.answer.approval


class Guard(Protocol):
    """A `Gate`, which lies above this file."""

    customs: HasEngine


def decide(
    guard: Guard,
    tool: str | ToolSpec,
    args: Args,
    caller: Caller,
    ttl_seconds: float,
    saved: Saved | None,
    edit: Edit | None,
) -> Cleared | Question:
    """`saved` is None for a run that cannot pause. Raises `CallBlocked`."""
    customs, engine = guard.customs, engine_of(guard.customs)
    inspection = engine.examine(Subject.CALL, tool, args, caller)
    inspection = inspection._replace(guards=(*outer_guards(engine, inspection, guard), guard))

    # Guarding twice records and asks once. The inner guard still looks, since validation may have added values.
    outer = Cleared.around(customs, name_of(tool), caller.call_id)
    if outer:
        counted = outer._inspection
        inner = _in_first_context(inspection, counted.caller.context)._replace(counted=counted)
        if _goes_further(inspection, counted):
            inspection = inner._replace(guards=(guard,))
        elif _is_covered(inspection, outer):
            return commit(customs, inner, args, covered_by=outer)
        else:
            inspection = inspection._replace(counted=counted)

    with store_guard(inspection.verdict.tool):
        ask = saved and Ask.find(
            engine.store, PausedCall.of(engine, inspection), saved.ticket, is_declined=saved.says_no
        )
        if saved and saved.answer and saved.says_no:
            if ask:  # the no may be to an inner guard's ask, and must stand here whatever becomes of that guard
                ask.bind_to_call()
            _decline_further_in(engine, inspection, saved.ticket, saved.answer.approval, ask)
        if saved and saved.restart and (restarted := _restart(customs, inspection, args, saved)):
            return restarted
        step = _resume(customs, inspection, args, edit, saved, ask) if saved and ask else None
        return step or _begin(customs, inspection, args, edit, saved, ttl_seconds)


def _begin(
    customs: HasEngine, inspection: Inspection, args: Args, edit: Edit | None, saved: Saved | None, ttl_seconds: float
) -> Cleared | Question:
    """For a call that has no open ask. Any yes that it brings was for something else."""
    engine, says_no = engine_of(customs), bool(saved and saved.says_no)
    has_budget = inspection.call is not None and inspection.policy.meters(inspection.call.tool.name)
    if has_budget and (restart := find_restart(engine, inspection)) and use_restart(engine, restart):
        inspection = _counted_before(inspection, restart)
    inspection = engine.record(engine.controls.apply(inspection, counts=not says_no))
    inspection.raise_if_blocked()
    call = inspection.call  # None if it could not be read, which only monitor mode lets pass
    if call is None or (inspection.outcome is Decision.ALLOW and not says_no):
        return commit(customs, inspection, args)

    ticket = Ticket.of(inspection, time.time() + ttl_seconds)
    ask = Ask(engine.store, ticket, PausedCall.of(engine, inspection) if saved else None)
    with ask.using_store():
        ask.open(engine, inspection, editable=edit is not None, needs_ticket=bool(saved and saved.answer))
    question = Question(customs, inspection, call, args, ticket.expires, paused=ask, edit=edit)
    return question.answer(saved.answer.approval) if saved and saved.answer and says_no else question


def _resume(
    customs: HasEngine, inspection: Inspection, args: Args, edit: Edit | None, saved: Saved, ask: Ask
) -> Cleared | Question | None:
    """For a call that paused on `ask`. None if it must be asked about anew."""
    engine, answer = engine_of(customs), saved.answer
    details = ask.details()
    inspection = _in_first_context(inspection, details["context"] if details else None)
    inspection = engine.controls.apply(inspection, counts=False)  # it is counted when it is approved
    if inspection.outcome is Decision.BLOCK or inspection.call is None:
        if answer and saved.says_no:  # a later policy may lift the block
            ask.decline(answer.approval)
        engine.record(inspection).raise_if_blocked()
        return None
    if ask.lacks_a_reason(inspection.verdict) and not (saved.says_no or ask.is_final()):
        ask.close(NotApprovedReason.WITHDRAWN)
        return None
    if details is None and not (saved.says_no or ask.is_final()):  # it was known only by its ticket
        ask.open(engine, inspection, editable=edit is not None, needs_ticket=True)

    # It keeps the event that it was asked about in.
    call, verdict = inspection.call, replace(inspection.verdict, sequence=ask.ticket.inspection)
    inspection = inspection._replace(verdict=verdict)
    question = Question(customs, inspection, call, args, ask.ticket.expires, paused=ask, is_new=False, edit=edit)
    if answer is None or not (saved.says_no or ask.takes_a_yes_with(saved.ticket)) or question.ignores(answer.approval):
        return question
    if answer.call_id not in (None, question.request.call_id):
        question.refuse(NotApprovedReason.WRONG_CALL, by=answer.approval.by)
    with unless_withdrawn():
        return question.answer(answer.approval, edited_args=answer.edited_args)
    return None


def _restart(customs: HasEngine, inspection: Inspection, args: Args, saved: Saved) -> Cleared | None:
    """For an approved call whose tool then paused by itself. None if the approval does not carry over."""
    engine, edited_args = engine_of(customs), saved.answer.edited_args if saved.answer else None
    if saved.says_no or inspection.call is None:
        return None
    guards = inspection.guards
    if edited_args is not None:
        args = edited_args
        inspection = engine.examine(Subject.CALL, inspection.call.tool, args, inspection.caller)
    restart = find_restart(engine, inspection)
    if restart is None or restart.token not in (saved.restart or "").split() or restart.approved_for is None:
        return None
    inspection = _counted_before(inspection._replace(guards=guards), restart)
    inspection = engine.controls.apply(_in_first_context(inspection, restart.context), counts=False)
    if inspection.outcome is Decision.BLOCK:
        engine.record(inspection).raise_if_blocked()
    if not (set(reasons_of(inspection.verdict)) <= set(restart.approved_for) and use_restart(engine, restart)):
        return None
    inspection = inspection._replace(verdict=replace(inspection.verdict, sequence=restart.inspection))
    return commit(customs, inspection, args, approved=True, edited=edited_args is not None)


def _decline_further_in(
    engine: Engine, inspection: Inspection, ticket: Args | None, no: Approval, own: Ask | None
) -> None:
    """A no to an inner guard's ask stops at this guard, whose earlier yes must then not restart the call."""
    restart = find_restart(engine, inspection)
    if restart and restart.approved_for is not None:
        use_restart(engine, restart)
        if (id := ask_id(ticket)) and own and id != own.ticket.id and (inner := Ask.load(engine.store, id)):
            inner.decline(no)


def decline_ticket(engine: Engine, ticket: Args | None, no: Approval, caller: Caller) -> None:
    """Settles the ticket's ask if this store has it open. The guard that took the no has already stopped the call."""
    with logging_failure("a declined approval request"):
        id = ask_id(ticket)
        ask = Ask.load(engine.store, id) if id else None
        if ask and (record := ask.record()) and record.outcome is None:
            ask.decline(replace(no, approved=False))
            said = {"by": no.by, "refusal": NotApprovedReason.DECLINED, "reason": no.reason}
            engine.note("approval.refused", caller, ask.ticket.tool, inspection=ask.ticket.inspection, **said)


def _in_first_context(inspection: Inspection, stored: Args | None) -> Inspection:
    """A resumed call keeps the context that it was made in. A value that was stored masked comes from the new one."""
    kept = {key: value for key, value in (stored or {}).items() if MASK not in str(value)}
    context = {**(inspection.caller.context or {}), **kept}
    return inspection._replace(caller=inspection.caller._replace(context=context))


def _counted_before(inspection: Inspection, restart: Restart) -> Inspection:
    """The restart stands for the guard that counted the call when it first ran."""
    return inspection._replace(guards=(restart, *inspection.guards))


def _goes_further(inspection: Inspection, outer: Inspection) -> bool:
    """Whether its arguments have changed since the outer guard in a way that a budget or a freeze must see."""
    call, first, policy = inspection.call, outer.call, inspection.policy
    if call is None or first is None or call.args == first.args:
        return False
    return bool(raised_totals(inspection, outer)) or (policy.only_reads(first) and not policy.only_reads(call))


def _is_covered(inspection: Inspection, outer: Cleared) -> bool:
    if inspection.outcome is Decision.ASK and inspection.call:
        return outer.answers(inspection.verdict, inspection.call.args)
    return inspection.outcome is Decision.ALLOW
