"""`customs.approvals`: the approval requests of every worker that shares the store."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from toolcustoms.engine import Caller, Context, Engine
from toolcustoms.errors import AnswerRefused, AnswerRefusedReason, AsksStillOpen, StoreError, StoreUnavailable
from toolcustoms.gate import ask_index
from toolcustoms.gate.approval import Approval, ApprovalRecord, ApprovalRequest, AskState, YesWithEdit, seconds_left
from toolcustoms.gate.arguments import changes_a_secret
from toolcustoms.gate.asks import Ask
from toolcustoms.gate.hooks import WaitingHook
from toolcustoms.limits import Unreadable
from toolcustoms.reading.masking import label
from toolcustoms.reading.names import names_tool
from toolcustoms.reading.plain import Copier
from toolcustoms.settings import check_type
from toolcustoms.stores.interface import index_of

After = ApprovalRecord | str | None

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.01, 0.4
_NO_ANSWER = Approval(approved=False, reason="the time for it has passed")


class Approvals:
    """Every method raises `StoreError` when the store fails."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.wait = _Wait(self, engine)
        """An `on_ask` hook that waits for `answer`."""

    def get(self, id: str) -> ApprovalRecord | None:
        check_type("id", id, str, "the id of an approval request")
        ask = Ask.load(self._engine.store, id)
        return ask.record() if ask else None

    def pending(
        self, *, tool: str | None = None, context: Context | None = None, after: After = None, limit: int | None = None
    ) -> list[ApprovalRecord]:
        """The open requests, oldest first. `tool` is a glob. `after` is the last of the page before, or its id."""
        last = self._last(after)
        low = ask_index.place(last.asked_at.timestamp(), last.id) if last else ""
        return _first(limit, self._listed("open", tool, context, low, "~"))

    def history(
        self,
        *,
        tool: str | None = None,
        context: Context | None = None,
        since: datetime | None = None,
        after: After = None,
        limit: int | None = None,
    ) -> list[ApprovalRecord]:
        """The requests that were answered or have expired, the most recent first."""
        last = self._last(after)
        low = ask_index.place(since.timestamp(), "") if since else ""
        high = ask_index.place(time.time(), "~")
        if last and last.settled_at:
            high = ask_index.place(last.settled_at.timestamp(), last.id)
        return _first(limit, self._listed("settled", tool, context, low, high))

    def answer(self, id: str, approval: Approval, *, edited_args: Mapping[str, Any] | None = None) -> ApprovalRecord:
        """The first answer that counts wins. One that does not count is recorded, and raises `AnswerRefused`."""
        check_type("id", id, str, "the id of an approval request")
        check_type("approval", approval, Approval, "an Approval, such as Approval(approved=True, by=NAME)")
        check_type("edited_args", edited_args, Mapping | None, "a mapping")
        ask = Ask.load(self._engine.store, id)
        if ask is None or (record := ask.record()) is None:
            raise self._refusal(
                None, id, approval, AnswerRefusedReason.UNKNOWN, "there is no approval request with this id"
            )
        try:
            edit = Copier(self._engine.limits).copy(edited_args) if approval else None
        except Unreadable as error:
            raise self._refusal(record, id, approval, AnswerRefusedReason.NOT_EDITABLE, str(error)) from None
        if not (problem := _problem(record, approval, edit)):
            won = ask.record_answer(approval, edit, from_queue=True)
            record = ask.record() or record
            problem = None if won else _too_late(record)
        if problem:
            raise self._refusal(record, id, approval, *problem)
        detail = {"approved": bool(approval), "reason": approval.reason, "edited": edit is not None or None}
        self._note("approval.answered", record, id, approval, **detail)
        return record

    def answers(self, ids: Iterable[str]) -> dict[str, Approval]:
        """What to resume a paused run with, by id. A request that lapsed is a no. Raises `AsksStillOpen`."""
        answers = {id: self._settled(id) for id in ids}
        if waiting := tuple(id for id, approval in answers.items() if approval is None):
            raise AsksStillOpen(waiting)
        return {id: approval for id, approval in answers.items() if approval is not None}

    def _settled(self, id: str) -> Approval | None:
        if (record := self.get(id)) is None:
            raise StoreError(f"the approval request {label(id)} is not in this store, so nobody can answer it there")
        if record.state is AskState.PENDING:
            return None
        if record.approval is None or (record.approval and record.state is AskState.EXPIRED):
            return _NO_ANSWER
        return YesWithEdit(**record.approval.to_dict()) if record.edited else record.approval

    def _last(self, after: After) -> ApprovalRecord | None:
        last = self.get(after) if isinstance(after, str) else after
        if last is None and after is not None:
            raise ValueError("after is not the id of a known approval request")
        return last

    def _listed(
        self, listing: ask_index.Listing, tool: str | None, context: Context | None, low: str, high: str
    ) -> Iterator[ApprovalRecord]:
        index = index_of(self._engine.store, "list approval requests")
        tags = ask_index.context_tags(Copier(self._engine.limits).copy(context or {}))  # as a call's context is read
        tag = tags[0] if tags else tool if tool and set(tool).isdisjoint("*?[") else ""
        for place, id in ask_index.ids(index, listing, tag, low, high, backwards=listing == "settled"):
            record = self.get(id)
            if record is None or (record.state is AskState.PENDING) != (listing == "open"):
                continue
            is_current = not record.settled_at or place == ask_index.place(record.settled_at.timestamp(), id)
            is_of_tool = tool is None or names_tool(tool, record.tool)
            if is_current and is_of_tool and set(tags) <= set(ask_index.context_tags(record.context)):
                yield record

    def _refusal(
        self, record: ApprovalRecord | None, id: str, approval: Approval, reason: AnswerRefusedReason, why: str
    ) -> AnswerRefused:
        self._note("approval.ignored", record, id, approval, refusal=reason, reason=why)
        return AnswerRefused(reason, label(why))

    def _note(self, kind: str, record: ApprovalRecord | None, id: str, approval: Approval, **detail: Any) -> None:
        caller = Caller(record.context, record.call_id, record.conversation_id) if record else Caller()
        tool, inspection = (record.tool, record.verdict.sequence) if record else (None, None)
        who = {"by": approval.by, "roles": list(approval.roles) or None}
        self._engine.note(kind, caller, tool, inspection=inspection, ask=label(id), **who, **detail)


def _first(limit: int | None, records: Iterator[ApprovalRecord]) -> list[ApprovalRecord]:
    check_type("limit", limit, int | None, "a whole number")
    if limit is not None and limit < 0:
        raise ValueError("limit must not be negative")
    return list(islice(records, limit))


def _problem(
    record: ApprovalRecord, approval: Approval, edit: Mapping[str, Any] | None
) -> tuple[AnswerRefusedReason, str] | None:
    if record.state is not AskState.PENDING:
        return _too_late(record)
    if approval and (why := record.why_not(approval)):
        return AnswerRefusedReason.NOT_QUALIFIED, why
    if edit is not None and not record.editable:
        return AnswerRefusedReason.NOT_EDITABLE, "this call can only be approved as it is, or declined"
    if edit is not None and changes_a_secret(edit, record.args):
        return (
            AnswerRefusedReason.NOT_EDITABLE,
            "a value with a masked secret in it must stay as it is, or lose the mask",
        )
    return None


def _too_late(record: ApprovalRecord) -> tuple[AnswerRefusedReason, str]:
    if record.approval is not None:
        done = "approved" if record.approval else "declined"
        return AnswerRefusedReason.ANSWERED, f"it was {done} by {record.approval.by or 'someone else'}"
    if record.state is AskState.EXPIRED:
        return AnswerRefusedReason.EXPIRED, "the time to answer it has passed"
    return AnswerRefusedReason.ANSWERED, f"it was closed ({record.outcome})"


class _Wait(WaitingHook):
    """Looks in the store until the ask is answered or expires."""

    def __init__(self, approvals: Approvals, engine: Engine) -> None:
        self._approvals, self._engine = approvals, engine

    def __call__(self, request: ApprovalRequest) -> Approval:
        pauses = _pauses(request)
        while (approval := self._answer(request)) is None:
            time.sleep(next(pauses))
        return approval

    async def in_async(self, request: ApprovalRequest) -> Approval:
        import asyncio

        pauses = _pauses(request)
        while (approval := await self._engine.off_loop(self._answer, request)) is None:
            await asyncio.sleep(next(pauses))
        return approval

    def _answer(self, request: ApprovalRequest) -> Approval | None:
        with suppress(StoreUnavailable):  # a store that restarts must not lose the ask
            if (approval := self._approvals._settled(request.id)) is not None:
                return approval
        return _NO_ANSWER if seconds_left(request) == 0 else None


def _pauses(request: ApprovalRequest) -> Iterator[float]:
    pause = _FIRST_POLL_SECONDS
    while True:
        yield min(pause, seconds_left(request))
        pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)
