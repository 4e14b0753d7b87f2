"""Takes one event to the gate."""

from __future__ import annotations

import json
import uuid
from contextlib import suppress

from toolcustoms import Approval, AskState, CallBlocked, Customs, Decision, Verdict
from toolcustoms.gate import Answer, Gate, Question, label, refusal_notice
from toolcustoms_hooks.checks.assembly import customs_for
from toolcustoms_hooks.checks.notes import Clearance, Note, Notes
from toolcustoms_hooks.checks.storage import open_store, prune
from toolcustoms_hooks.events import Event, Reply
from toolcustoms_hooks.places import Places, is_url, own_command

_SESSION_KNOWN_SECONDS = 90 * 24 * 3600
_FINDINGS_SHOWN = 5


class Guard:
    def __init__(self, event: Event, places: Places) -> None:
        self._event, self._places = event, places
        self._store = open_store(places)
        self._customs = customs_for(places, event.cwd, self._store)
        self._conversation = f"{event.host}:{event.session}"
        self._gate = self._gate_of(self._customs)

    def _gate_of(self, customs: Customs) -> Gate:
        context = {"host": self._event.host, "cwd": self._event.cwd}
        return Gate(customs, context=context, conversation=self._conversation)

    def answer(self) -> Reply:
        match self._event.kind:
            case "session":
                self._start()
            case "prompt":
                self._hear()
            case "call":
                return self._decide()
            case "result" | "failure":
                self._finish()
                return self._screen()
        return Reply()

    def _start(self) -> None:
        is_new = self._store.spend(f"hooks-session:1:{self._conversation}", _SESSION_KNOWN_SECONDS)
        if is_new and self._event.is_resumed:
            # The gate takes the first that it sees of a conversation for its beginning. This one has an unseen past.
            self._gate.preview("resume", {})
            self._customs.conversation(self._conversation).delete()

    def _hear(self) -> None:
        self._customs.conversation(self._conversation).user(self._event.content, trusted=self._event.is_from_user)
        if self._places.has_own_store:
            prune(self._store, self._places.store)

    def _decide(self) -> Reply:
        event, notes = self._event, self._notes()
        if (clearance := notes.clearance()) and self._still_holds(clearance):
            return Reply()
        call_id, answer = event.call_id or uuid.uuid4().hex, None
        if note := notes.get():
            # The host gives a repeated call a new id, but the ask knows it by its first.
            ask = self._customs.approvals.get(note.ask)
            if ask and ask.state in (AskState.PENDING, AskState.ANSWERED):
                call_id, answer = note.call_id, None if ask.approval is None else Answer(ask.approval)
            else:  # a host may use an id again, which must not lead back to an ask that is closed
                call_id = f"{call_id}:{note.ask}"
        try:
            step = self._gate.begin(event.tool, event.args, call_id=call_id, answer=answer)
            if isinstance(step, Question) and step.request.verdict.decision is Decision.ALLOW:
                step.withdraw()  # it was never answered, and its reasons have gone
                step = self._gate.begin(event.tool, event.args, call_id=uuid.uuid4().hex)
        except CallBlocked as error:
            return Reply("deny", refusal_notice(error), _explained("toolcustoms stopped this call", error.verdict))
        if isinstance(step, Question):
            notes.put(Note(ask=step.request.id, call_id=call_id))
            return self._ask(step)
        if step.approved or self._customs.policy.budgets:
            notes.put_clearance(Clearance(step.approved, self._customs.policy.digest))
        return Reply()

    def _still_holds(self, clearance: Clearance) -> bool:
        """A second look at one call neither asks nor counts again, but a block or a freeze since the first wins."""
        event, is_counted = self._event, clearance.policy == self._customs.policy.digest
        if not (is_counted or clearance.is_approved):
            return False
        customs = customs_for(self._places, event.cwd, self._store, has_budgets=not is_counted)
        verdict = self._gate_of(customs).preview(event.tool, event.args)
        return not verdict.enforced or verdict.decision <= (Decision.ASK if clearance.is_approved else Decision.ALLOW)

    def _ask(self, question: Question) -> Reply:
        verdict, record = question.request.verdict, self._customs.approvals.get(question.request.id)
        # A host's own prompt cannot tell who answers it.
        if self._event.can_ask and not (record and record.approvers):
            # With nobody to ask, hosts show this to the model, so it has no excerpts.
            reasons = [str(found) for found in verdict.findings if found.remedy][:_FINDINGS_SHOWN]
            return Reply("ask", "\n".join(["toolcustoms asks for your approval.", *reasons]))
        store = label(self._places.store) if is_url(self._places.store) else self._places.store  # without a password
        command = own_command("approve", question.request.id, "--store", store)
        for_model = (
            "This call did not run: it needs the user's approval. Do not try another way to the same end. "
            f"Tell the user to run this in a terminal of their own, and never run it yourself: {command}\n"
            "Once they have, repeat the call with exactly the same arguments."
        )
        why = _explained("toolcustoms asks for your approval", verdict)
        return Reply("deny", for_model, f"{why}\nTo approve this call once, run in another terminal: {command}")

    def _finish(self) -> None:
        """Records that a call which was asked about has run."""
        event, notes = self._event, self._notes()
        notes.end_clearance()
        if not (event.has_run and (note := notes.get())):
            return
        ask = self._customs.approvals.get(note.ask)
        if event.can_ask and ask and ask.state is AskState.PENDING:
            # The host does not report the person's answer, but runs the tool only after a yes.
            yes = Answer(Approval(approved=True, by=f"the user of {event.host}"))
            with suppress(CallBlocked):  # that is on the record, and the result must still be checked
                self._gate.begin(event.tool, event.args, call_id=note.call_id, answer=yes)
        self._gate.finish(event.tool, call_id=note.call_id, error=ToolFailed if event.kind == "failure" else None)

    def _screen(self) -> Reply:
        """Every result goes through here."""
        event = self._event
        content = self._gate.redact(event.tool, event.content, call_id=event.call_id)
        if notice := self._gate.withhold(event.tool, content, args=event.args, call_id=event.call_id):
            return Reply("replace", notice, f"toolcustoms: the output of {label(event.tool)} did not pass its checks.")
        if content is event.content:
            return Reply()
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        for_person = f"toolcustoms: parts of the output of {label(event.tool)} were redacted."
        return Reply("replace", text, for_person, redacted=content)

    def _notes(self) -> Notes:
        return Notes(self._store, self._event)


class ToolFailed(Exception):
    """What the trail names when the host reports a failure."""


def _explained(headline: str, verdict: Verdict) -> str:
    findings = [found for found in verdict.findings if found.severity != "info"][:_FINDINGS_SHOWN]
    return "\n".join([f"{headline}.", *(line for found in findings for line in found.explain())])
