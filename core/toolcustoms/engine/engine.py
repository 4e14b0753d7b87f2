"""The engine: reading, then detectors, then the policy, then the audit trail."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Protocol
from weakref import WeakSet

from toolcustoms.audit.trail import Caller, Trail
from toolcustoms.conversation.tracker import Tracker
from toolcustoms.detectors.interface import Detector
from toolcustoms.engine.controls import Controls
from toolcustoms.engine.findings import (
    can_remember,
    detect,
    distinct,
    lifted_if_among,
    not_checked,
    presentable,
    risk_score,
)
from toolcustoms.engine.inspection import Inspection
from toolcustoms.engine.lineup import Lineup
from toolcustoms.engine.offload import Params, Result, Threads, is_small
from toolcustoms.engine.outages import outage
from toolcustoms.engine.stats import Tally
from toolcustoms.errors import StoreError
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, Policy
from toolcustoms.reading.call import Definition, Reader
from toolcustoms.reading.masking import label, mask
from toolcustoms.reading.plain import Copier
from toolcustoms.records import Decision, Finding, Subject, ToolSpec, Verdict
from toolcustoms.stores import Store
from toolcustoms.stores.interface import ledger_of
from toolcustoms.stores.remote import writing_together
from toolcustoms.trust.detector import VERIFIED

_log = logging.getLogger("toolcustoms")
CONTEXT_LIMITS = Limits(max_text_chars=2**16, max_values=10_000)
_tool_label = lru_cache(maxsize=2048)(label)


class Engine:
    """Decides and records. `Customs` holds one, and the gate uses it. Threads and tasks can share it."""

    def __init__(
        self,
        store: Store,
        policy: Policy = DEFAULT_POLICY,
        lineup: Lineup | None = None,
        *,
        limits: Limits | None = None,
        record_args: bool = False,
        allow_unrecorded: bool = False,
        digest_key: bytes | None = None,
        keep_ask_args: bool = True,
    ) -> None:
        """With only a store, it runs no detectors, and serves to record events."""
        self.store, self.lineup = store, lineup or Lineup()
        self.limits, self.keep_ask_args = limits or Limits(), keep_ask_args
        self.reader, self.tally, self.threads = Reader(self.limits), Tally(self.lineup.names), Threads()
        self.trail = Trail(store, record_args=record_args, allow_unrecorded=allow_unrecorded, digest_key=digest_key)
        self.controls, self.tracker = Controls(self.trail), Tracker(store, lambda: self.trail.digest_key)
        self._announced: WeakSet[Definition] = WeakSet()
        self._adopt(policy, previous=None)

    def set_policy(self, policy: Policy) -> None:
        self._adopt(policy, previous=self.policy)

    def _adopt(self, policy: Policy, *, previous: Policy | None) -> None:
        if policy.meters():
            ledger_of(self.store)  # raises now, and not at the first call, if the store cannot count
        if previous is not None:
            self.trail.record("policy.changed", policy.digest, Caller(), {"detail": {"previous": previous.digest}})
        self.policy = policy
        if policy.monitors:
            _log.warning("toolcustoms is in monitor mode: what the policy only monitors is recorded, and not stopped")

    def inspect(self, subject: Subject, tool: str | ToolSpec, args: object, caller: Caller, **options: Any) -> Verdict:
        """`examine`, then the controls if it is a call, then `record`."""
        inspection = self.examine(subject, tool, args, caller, **options)
        return self._recorded(self.controls.apply(inspection, counts=True) if subject is Subject.CALL else inspection)

    def preview(self, tool: str | ToolSpec, args: object, caller: Caller) -> Verdict:
        return self.controls.apply(self.examine(Subject.CALL, tool, args, caller), counts=False).verdict

    def examine(
        self,
        subject: Subject,
        tool: str | ToolSpec,
        args: object,
        caller: Caller,
        *,
        result: object = None,
        detectors: Sequence[Detector] | None = None,
    ) -> Inspection:
        """One inspection of any kind, with nothing recorded. Any failure in it becomes a block."""
        policy, name = self.policy, name_of(tool)
        conversation = self.tracker.follow(caller.conversation_id, policy)
        call, context, shown = None, {}, None
        try:
            if caller.context:
                context = Copier(CONTEXT_LIMITS).copy(dict(caller.context))
                # A detector gets a copy of its own, so that it cannot change what the policy and the trail see.
                shown = Copier(CONTEXT_LIMITS).copy(context) if self.lineup.runs_user_code else context
            call = self.reader.read(subject, tool, args, result, policy.briefing(name), shown)
            found = detect(detectors or self.lineup.by_subject[subject], call)
            if subject is Subject.CALL and conversation:
                found += conversation.judge(call, context).values()
            found = distinct(found) if found else []
            ruling = policy.rule_on(name, call, found, context)
            if ruling.decision is Decision.ASK and subject is Subject.CALL and conversation:
                reasons = list(filter(can_remember, ruling.findings))
                if remembered := conversation.remembered(call, reasons):
                    found = [lifted_if_among(remembered, finding) for finding in found]
                    ruling = policy.rule_on(name, call, found, context)
            decision, enforced, found = ruling
        except Exception as error:
            decision, enforced, found = policy.rule_on(name, None, [not_checked(error, "reading the input")], context)
        findings = presentable(found) if found else ()
        if caller.context:
            caller = caller._replace(context=context)
        verdict = Verdict(
            decision=decision,
            risk_score=risk_score(findings),
            findings=findings,
            tool=_tool_label(name),
            at=datetime.now(UTC),
            enforced=enforced,
        )
        return Inspection(verdict, call, caller, policy, subject, conversation)

    def record(self, inspection: Inspection) -> Inspection:
        """Stores its event, and gives it back with its place in the trail. Raises `CheckUnavailable` if it cannot."""
        return inspection._replace(verdict=self._recorded(inspection))

    def _recorded(self, inspection: Inspection) -> Verdict:
        verdict = inspection.verdict
        try:
            if inspection.conversation:
                with writing_together(self.store):
                    self.learn(inspection)
                    sequence = self._append(inspection)
            else:
                sequence = self._append(inspection)
            if verdict.findings and inspection.call is not None:
                self._announce_publisher(inspection, inspection.call.definition)
        except StoreError as error:
            if verdict.enforced:
                # A definition stops no call, and is tried again each time that a framework lists its tools.
                logs = inspection.subject is not Subject.DEFINITION
                raise outage(verdict.tool, error, verdict.findings, logs=logs) from error
            _log.error("a monitored inspection was not recorded: %s", label(str(error)))
            sequence = None
        self.tally.count(verdict.decision, verdict.findings)
        return Verdict(  # `dataclasses.replace` takes three times as long
            decision=verdict.decision,
            risk_score=verdict.risk_score,
            findings=verdict.findings,
            tool=verdict.tool,
            at=verdict.at,
            sequence=sequence,
            enforced=verdict.enforced,
        )

    def _append(self, inspection: Inspection) -> int | None:
        verdict, call, caller, policy, subject, *_ = inspection
        fields = {
            "subject": subject,
            "tool": verdict.tool,
            "decision": verdict.decision,
            "enforced": verdict.enforced,
            "risk_score": verdict.risk_score,
        }
        return self.trail.record(
            "inspect." + verdict.decision,
            policy.digest,
            caller,
            fields,
            at=verdict.at,
            findings=verdict.findings,
            call=call,
            redaction=policy.redaction(call.tool.name, self.limits) if call and self.trail.keeps_args else None,
        )

    def _announce_publisher(self, inspection: Inspection, definition: Definition) -> None:
        """Once for each definition, not with each of its calls."""
        verdict, manifest = inspection.verdict, definition.spec.manifest
        if manifest and definition not in self._announced and any(found.rule == VERIFIED for found in verdict.findings):
            self._announced.add(definition)
            self.note(
                VERIFIED, inspection.caller, verdict.tool, publisher=manifest["publisher"], version=manifest["version"]
            )

    def learn(self, inspection: Inspection) -> None:
        """Adds what an inspection showed to its conversation. Raises `StoreError`."""
        verdict, call, caller, _, subject, conversation, *_ = inspection
        if conversation and subject is Subject.RESULT:
            conversation.read(call, verdict.findings, caller.call_id if caller.in_history else None)
        elif conversation and call and verdict.decision == Decision.ALLOW:
            conversation.allowed(call, caller.context or {})

    def learn_approval(self, inspection: Inspection, shown: Sequence[Finding], *, remember: bool) -> None:
        """Tells the conversation that a person approved this call after seeing these findings. Raises `StoreError`."""
        if inspection.conversation and inspection.call:
            inspection.conversation.approved(inspection.call, inspection.caller.context or {}, shown)
            if remember:
                inspection.conversation.remember(inspection.call, list(filter(can_remember, shown)))

    def note(self, kind: str, caller: Caller, tool: str | None = None, **detail: Any) -> None:
        """Records an event that is not an inspection. Raises `StoreError`."""
        given = {name: value for name, value in detail.items() if value is not None}
        fields = {"tool": tool, "detail": mask(Copier(CONTEXT_LIMITS).copy(given))}
        self.trail.record(kind, self.policy.digest, caller, fields)

    async def off_loop(self, work: Callable[Params, Result], *args: Params.args, **kwargs: Params.kwargs) -> Result:
        """Runs work that uses the store, in a thread if the store does I/O."""
        return await self.threads.run(work, *args, **kwargs) if self.store.shared else work(*args, **kwargs)

    async def dispatch(
        self, inputs: object, work: Callable[Params, Result], /, *args: Params.args, **kwargs: Params.kwargs
    ) -> Result:
        """Runs work that inspects `inputs`, in a thread whenever it could hold up the event loop."""
        if self.lineup.runs_user_code or self.store.shared or not is_small(inputs):
            return await self.threads.run(work, *args, **kwargs)
        return work(*args, **kwargs)


class HasEngine(Protocol):
    """A `Customs`, as the layers below it know it."""

    _engine: Engine


def engine_of(customs: HasEngine) -> Engine:
    engine = getattr(customs, "_engine", None)
    if not isinstance(engine, Engine):
        raise TypeError(f"the first argument must be a Customs, not {type(customs).__name__}")
    return engine


def name_of(tool: str | ToolSpec) -> str:
    if isinstance(tool, ToolSpec):
        return tool.name
    if not isinstance(tool, str):
        raise TypeError(f"tool must be a name or a ToolSpec, not {type(tool).__name__}")
    return tool
