"""The record of an ask, whether a hook holds the call or the run has paused.

    pending --> answered --> spent        and, if it is not spent in time, expired

The record lives in the store. Its ticket is the part that a paused run also keeps in its own saved state. Each of its
fields is written once, so the first answer wins. The arguments are under keys of their own, which go sooner.
"""

from __future__ import annotations

import json
import secrets
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from toolcustoms.audit.events import stored_findings
from toolcustoms.engine import Engine, Inspection
from toolcustoms.engine.findings import can_remember
from toolcustoms.engine.outages import logging_failure, store_guard
from toolcustoms.gate import ask_index
from toolcustoms.gate.approval import Approval, ApprovalRecord, AskState
from toolcustoms.gate.tickets import PausedCall, Ticket, ask_id, reasons_of
from toolcustoms.policy.approvers import Approvers
from toolcustoms.reading.impact import deeds_of
from toolcustoms.reading.masking import label, mask
from toolcustoms.records import Decision, Finding, Impact, Verdict
from toolcustoms.stores import Index, Store

# Kept well past its expiry, so that a late answer is told that it came too late.
_GRACE_SECONDS = 30 * 24 * 3600
_GRACE_IN_MEMORY_SECONDS = 3600
_FIELDS = ("ticket", "details", "first", "answer", "outcome")


class FirstAnswer(NamedTuple):
    approval: Approval
    from_queue: bool
    """Whether it came through `customs.approvals`."""
    edited: bool
    edited_args: dict[str, Any] | None
    """With secrets still masked. Only the queue stores them, and only until they have run."""


class Ask:
    """Every method raises `StoreError` when the store fails."""

    def __init__(self, store: Store, ticket: Ticket, paused_call: PausedCall | None = None) -> None:
        self._store, self.ticket, self.paused_call = store, ticket, paused_call
        self._key = _key(ticket.id)

    @classmethod
    def load(cls, store: Store, id: str) -> Ask | None:
        stored = store.get_state(_key(id), ["ticket"]) if id.isascii() and id.isalnum() else {}
        ticket = Ticket.parse(json.loads(stored["ticket"])) if stored else None
        return cls(store, ticket) if ticket else None

    @classmethod
    def find(
        cls, store: Store, paused_call: PausedCall | None, saved: Mapping[str, Any] | None, *, is_declined: bool
    ) -> Ask | None:
        """The latest ask about this call, from the store or else from the saved ticket.

        A saved ticket must be for these very arguments, unless the person declined: a no stands whatever has changed.
        """
        if paused_call and (stored := store.get_state(paused_call.key, ["ticket"])):
            ticket = Ticket.parse(json.loads(stored["ticket"]))
        else:
            is_unchanged = paused_call and isinstance(saved, Mapping) and saved.get("digest") == paused_call.digest
            ticket = Ticket.parse(saved) if is_unchanged or is_declined else None
        return cls(store, ticket, paused_call) if ticket else None

    def using_store(self) -> AbstractContextManager[None]:
        """A call that a hook holds cannot be replayed, so it goes on if its record cannot be kept."""
        return store_guard(self.ticket.tool) if self.paused_call else logging_failure("an approval request")

    def open(self, engine: Engine, inspection: Inspection, *, editable: bool, needs_ticket: bool) -> None:
        """Pass `needs_ticket` if the call was answered before: a yes without a ticket could then be the old answer."""
        call, caller, findings = inspection.call, inspection.caller, inspection.verdict.findings
        assert call is not None
        ticket, context = {"ticket": json.dumps(self.ticket.to_dict())}, dict(caller.context or {})
        details: dict[str, Any] = {
            "asked_at": round(min(time.time(), self.ticket.expires), 6),
            "context": mask(context),
            "conversation_id": caller.conversation_id and label(caller.conversation_id),
            "impact": max((deed.act.impact for deed in deeds_of(call)), default=Impact.UNKNOWN),
            "risk_score": inspection.verdict.risk_score,
            "findings": stored_findings(findings),
            "approvers": inspection.policy.approvers(call.tool.name, context),
            "editable": editable,
            "can_remember": caller.conversation_id is not None and any(map(can_remember, findings)),
        }
        if self.paused_call:
            details |= self._store.get_state(self.paused_call.key, ["follows"])
        if engine.keep_ask_args:
            shown = {
                "args": mask(dict(call.args), keeps_syntax=True),
                "excerpts": [found.excerpt for found in findings],
            }
            self._store.put_state(f"{self._key}:shown", {"shown": json.dumps(shown)}, self._seconds_left)
        self._write(ticket | {"details": json.dumps(details)} | ({} if needs_ticket else {"first": "1"}))
        self.bind_to_call()
        if isinstance(self._store, Index):
            self._store.index_add(self._entries("open", details, details["asked_at"]), self._seconds_left)
            # If nobody answers, nothing happens when it expires. So it is listed as settled then, in advance.
            self._store.index_add(self._entries("settled", details, self.ticket.expires), self._seconds_kept)

    @property
    def has_expired(self) -> bool:
        return time.time() > self.ticket.expires

    def details(self) -> dict[str, Any] | None:
        """None for an ask that is known only by its ticket."""
        details: dict[str, Any] | None = self._read().get("details")
        return details

    def lacks_a_reason(self, verdict: Verdict) -> bool:
        """Whether the call would now ask for a reason that the approver never saw."""
        return not set(reasons_of(verdict)) <= set(self.ticket.reasons)

    def takes_a_yes_with(self, saved_ticket: Mapping[str, Any] | None) -> bool:
        """Whether a yes that was saved with this ticket, or with none, may be put to this ask.

        So it may if the ask has expired or was answered in the queue, because that then decides the outcome.
        """
        if self.has_expired or (saved_ticket and ask_id(saved_ticket) == self.ticket.id):
            return True
        stored = self._read()
        if stored.get("answer", {}).get("from_queue"):
            return True
        return not saved_ticket and ("first" in stored or self._is_marked_by_release_0_1("first"))

    def record_answer(
        self, approval: Approval | None, edited_args: Mapping[str, Any] | None = None, *, from_queue: bool = False
    ) -> bool:
        """True if this is the first answer, and in time. None says that there will be no answer."""
        if approval is not None and self.has_expired:
            return False
        answer = {
            "nonce": secrets.token_hex(8),
            "at": round(min(time.time(), self.ticket.expires), 6),
            "approval": None if approval is None else _stored_approval(approval),
            "edited": edited_args is not None,
            "from_queue": from_queue,
        }
        edit_key = f"{self._key}:edit:{answer['nonce']}"
        if from_queue and edited_args is not None:
            self._store.put_state(edit_key, {"args": json.dumps(edited_args)}, self._seconds_left)
        self._write({"answer": json.dumps(answer)})
        stored = self._read()
        is_first = stored.get("answer") == answer
        self._store.delete_state(f"{self._key}:shown" if is_first else edit_key)
        if is_first and "details" in stored and isinstance(self._store, Index):
            details = stored["details"]
            waiting = self._entries("open", details, details["asked_at"])
            self._store.index_remove(waiting + self._entries("settled", details, self.ticket.expires))
            self._store.index_add(self._entries("settled", details, answer["at"]), self._seconds_kept)
        return is_first

    def first_answer(self) -> FirstAnswer | None:
        answer = self._read().get("answer")
        if not (answer and answer["approval"]):
            return None
        edit = self._store.get_state(f"{self._key}:edit:{answer['nonce']}", ["args"]) if answer["edited"] else {}
        edited_args = json.loads(edit.get("args", "null"))
        return FirstAnswer(Approval(**answer["approval"]), answer["from_queue"], answer["edited"], edited_args)

    def was_declined(self) -> bool:
        first = self.first_answer()
        return first is not None and not first.approval

    def is_final(self) -> bool:
        """Whether the call has had a no, or has run, so that no new ask may follow."""
        return self.was_declined() or self._read().get("outcome") == "approved"

    def allow_another(self) -> None:
        """For an ask that was spent on a call that then did not run. The call's next ask gets a token of its own."""
        if self.paused_call:
            self._store.put_state(self.paused_call.key, {"follows": self.ticket.id}, self._seconds_kept)

    def decline(self, no: Approval) -> None:
        self.record_answer(no)
        self.spend()
        self.close("declined")

    def bind_to_call(self) -> None:
        """From now on the call finds this ask, even one that another guard opened about other arguments."""
        if self.paused_call:
            ticket = {"ticket": json.dumps(self.ticket.to_dict())}
            self._store.put_state(self.paused_call.key, ticket, self._seconds_kept)

    def was_refused(self) -> bool:
        """Whether it was declined, or closed with no answer."""
        if (answer := self._read().get("answer")) and not (answer["approval"] or {}).get("approved"):
            return True
        return self._is_marked_by_release_0_1("declined")

    def spend(self) -> bool:
        """False if it was spent before. Only saved state can be replayed, so a hook's ask needs no such check."""
        if self.paused_call is None:
            return True
        # Under two names, because the call's key changes if the store's digest key is lost, and the ask's id does not.
        call = self.paused_call.key + (self.details() or {}).get("follows", "")
        names = [call, f"ask:{self.ticket.long_id}"] if self._store.shared else [call]
        return all(self._store.spend(name, self._seconds_kept) for name in names)

    def close(self, outcome: str) -> None:
        """Notes what became of it, and drops the arguments that it still holds."""
        if (answer := self._read().get("answer")) is None:
            self.record_answer(None)
        elif answer["edited"]:
            self._store.delete_state(f"{self._key}:edit:{answer['nonce']}")
        is_lapsed = self.has_expired and outcome == "declined" and not self.was_declined()
        self._write({"outcome": json.dumps("expired" if is_lapsed else outcome)})

    def record(self) -> ApprovalRecord | None:
        stored, ticket = self._read(), self.ticket
        if "details" not in stored:
            return None
        details, answer, outcome = stored["details"], stored.get("answer"), stored.get("outcome")
        if outcome not in (None, "expired", "timed out"):
            state = AskState.SPENT
        elif outcome or self.has_expired:
            state = AskState.EXPIRED
        else:
            state = AskState.ANSWERED if answer else AskState.PENDING
        kept = self._store.get_state(f"{self._key}:shown", ["shown"]) if state is AskState.PENDING else {}
        shown = json.loads(kept.get("shown", "{}"))
        findings = [Finding(**finding) for finding in details["findings"]]
        if shown:
            findings = [replace(each, excerpt=text) for each, text in zip(findings, shown["excerpts"], strict=True)]
        asked_at = datetime.fromtimestamp(details["asked_at"], UTC)
        settled_at = answer["at"] if answer else None if state is AskState.PENDING else round(ticket.expires, 6)
        return ApprovalRecord(
            id=ticket.id,
            call_id=ticket.call_id,
            tool=ticket.tool,
            args=shown.get("args", {}),
            has_args=bool(shown),
            verdict=Verdict(
                decision=Decision.ASK,
                risk_score=details["risk_score"],
                findings=tuple(findings),
                tool=ticket.tool,
                at=asked_at,
                sequence=ticket.inspection,
            ),
            context=details["context"],
            conversation_id=details["conversation_id"],
            impact=Impact(details["impact"]),
            editable=details["editable"] and bool(shown),
            can_remember=details["can_remember"],
            approvers=[Approvers(*each) for each in details["approvers"]],
            state=state,
            asked_at=asked_at,
            expires_at=datetime.fromtimestamp(ticket.expires, UTC),
            settled_at=None if settled_at is None else datetime.fromtimestamp(settled_at, UTC),
            approval=Approval(**answer["approval"]) if answer and answer["approval"] else None,
            edited=bool(answer and answer["edited"]),
            outcome=outcome,
        )

    @property
    def _seconds_left(self) -> float:
        return max(0.001, self.ticket.expires - time.time())

    @property
    def _seconds_kept(self) -> float:
        outlives_its_call = self.paused_call or self._store.shared
        return self._seconds_left + (_GRACE_SECONDS if outlives_its_call else _GRACE_IN_MEMORY_SECONDS)

    def _entries(self, listing: ask_index.Listing, details: Mapping[str, Any], at: Any) -> list[str]:
        return ask_index.entries(listing, self.ticket.tool, details["context"], round(at, 6), self.ticket.id)

    def _write(self, fields: Mapping[str, str]) -> None:
        self._store.put_state(self._key, fields, self._seconds_kept, keep=True)

    def _read(self) -> dict[str, Any]:
        return {name: json.loads(text) for name, text in self._store.get_state(self._key, _FIELDS).items()}

    def _is_marked_by_release_0_1(self, mark: str) -> bool:
        return bool(self._store.get_state(f"pydantic-ai-ask:1:{self.ticket.expires}:{self.ticket.call_id}", [mark]))


def _key(id: str) -> str:
    return f"ask:1:{id}"


def _stored_approval(approval: Approval) -> dict[str, Any]:
    return {
        "approved": bool(approval),
        "by": None if approval.by is None else str(approval.by),
        "reason": None if approval.reason is None else label(str(approval.reason), 2000),
        "roles": list(approval.roles),
        "remember": approval.remember is True,
    }
