"""The engine: reading, then detectors, then the policy, then the audit trail."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Protocol
from weakref import WeakSet

from toolcustoms.audit.trail import Caller, Trail
from toolcustoms.conversation.tracker import Tracker
from toolcustoms.detectors import DEFAULT_DETECTORS
from toolcustoms.detectors.interface import BuiltinDetector, Detector, subjects_of
from toolcustoms.detectors.reputation import Reputation, StaticReputation, reputation_detector
from toolcustoms.engine.findings import (
    can_remember,
    detect,
    detector_name,
    distinct,
    lifted_if_among,
    not_checked,
    presentable,
    risk_score,
)
from toolcustoms.engine.freezing import Freezes
from toolcustoms.engine.inspection import Inspection
from toolcustoms.engine.offload import Params, Result, Threads, is_small
from toolcustoms.engine.outages import outage
from toolcustoms.engine.spending import ledger_of, spend
from toolcustoms.engine.stats import Tally
from toolcustoms.errors import StoreError
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, Policy
from toolcustoms.reading.call import Definition, Reader
from toolcustoms.reading.masking import label, mask
from toolcustoms.reading.plain import Copier
from toolcustoms.records import Decision, Finding, Subject, ToolSpec, Verdict
from toolcustoms.settings import check_type
from toolcustoms.stores import MemoryStore, Store, open_store
from toolcustoms.stores.remote import writing_together
from toolcustoms.trust.detector import VERIFIED, trust_detector
from toolcustoms.trust.manifests import TrustedPublishers, as_publishers
from toolcustoms.trust.pins import Pins

_log = logging.getLogger("toolcustoms")
CONTEXT_LIMITS = Limits(max_text_chars=2**16, max_values=10_000)
_MIN_KEY_BYTES = 16
_tool_label = lru_cache(maxsize=2048)(label)


class Engine:
    """Decides and records. `Customs` holds one, and the gate uses it. Threads and tasks can share it."""

    def __init__(
        self,
        *,
        policy: Policy | str | os.PathLike[str] = DEFAULT_POLICY,
        detectors: Iterable[Detector] = DEFAULT_DETECTORS,
        reputation: Reputation | None = None,
        store: Store | str | os.PathLike[str] | None = None,
        record_args: bool = False,
        allow_unrecorded: bool = False,
        digest_key: bytes | None = None,
        trusted_publishers: TrustedPublishers | None = None,
        pins: Pins | str | os.PathLike[str] | None = None,
        limits: Limits | None = None,
        keep_ask_args: bool = True,
    ) -> None:
        check_type("detectors", detectors, Iterable, "a list of callables")
        check_type("store", store, Store | str | os.PathLike | None, "a path, a URL or a Store")
        check_type("record_args", record_args, int | None, "True or False")
        check_type("allow_unrecorded", allow_unrecorded, int | None, "True or False")
        check_type("keep_ask_args", keep_ask_args, int, "True or False")
        check_type("digest_key", digest_key, bytes | bytearray | None, "bytes, such as bytes.fromhex(text)")
        check_type("pins", pins, Pins | str | os.PathLike | None, "a Pins or the path of a lock file")
        check_type("limits", limits, Limits | None, "a Limits, such as Limits(max_depth=50)")
        if isinstance(store, type):
            raise TypeError(f"store must be an instance; write {store.__name__}(...)")
        if digest_key is not None and len(digest_key) < _MIN_KEY_BYTES:
            raise ValueError(f"digest_key must be at least {_MIN_KEY_BYTES} random bytes")
        if reputation is not None and not callable(getattr(reputation, "standing", None)):
            raise TypeError("reputation must have a standing(tool) method; use static_reputation(flagged=[...])")
        chosen = list(detectors)
        if not all(map(callable, chosen)):
            raise TypeError("each of detectors must be a callable from a ToolCall to findings")
        self._runs_user_code = not (
            all(isinstance(detector, BuiltinDetector) for detector in chosen)
            and isinstance(reputation, StaticReputation | None)
        )
        if reputation is not None:
            chosen.append(reputation_detector(reputation))
        self.pins = pins if isinstance(pins, Pins | None) else Pins.load(pins)
        if trusted_publishers is not None or self.pins is not None:
            chosen.append(
                trust_detector(None if trusted_publishers is None else as_publishers(trusted_publishers), self.pins)
            )
        self._announced: WeakSet[Definition] = WeakSet()
        self._detectors = {
            subject: [detector for detector in chosen if subject in subjects_of(detector)] for subject in Subject
        }
        self.limits, self.keep_ask_args = limits or Limits(), keep_ask_args
        self.reader = Reader(self.limits)
        self.tally = Tally(map(detector_name, chosen))
        policy = _as_policy(policy)
        if not isinstance(store, Store):
            store = MemoryStore() if store is None else open_store(store)
        self.store, self.threads = store, Threads()
        self._adopt(self._usable(policy))
        self.freezes, self._allow_unrecorded = Freezes(store), allow_unrecorded
        self.trail = Trail(store, record_args=record_args, allow_unrecorded=allow_unrecorded, digest_key=digest_key)
        self.tracker = Tracker(store, lambda: self.trail.digest_key)

    def set_policy(self, policy: Policy | str | os.PathLike[str]) -> None:
        new = self._usable(_as_policy(policy))
        self.trail.record("policy.changed", new.digest, Caller(), {"detail": {"previous": self.policy.digest}})
        self._adopt(new)

    def _usable(self, policy: Policy) -> Policy:
        if policy.meters():
            ledger_of(self.store)
        return policy

    def _adopt(self, policy: Policy) -> None:
        self.policy = policy
        if policy.monitors:
            _log.warning("toolcustoms is in monitor mode: what the policy only monitors is recorded, and not stopped")

    def inspect(self, subject: Subject, tool: str | ToolSpec, args: object, caller: Caller, **options: Any) -> Verdict:
        """`examine`, then `control` if it is a call, then `record`."""
        inspection = self.examine(subject, tool, args, caller, **options)
        return self._recorded(self.control(inspection, counts=True) if subject is Subject.CALL else inspection)

    def preview(self, tool: str | ToolSpec, args: object, caller: Caller) -> Verdict:
        return self.control(self.examine(Subject.CALL, tool, args, caller), counts=False).verdict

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
                shown = Copier(CONTEXT_LIMITS).copy(context) if self._runs_user_code else context
            call = self.reader.read(subject, tool, args, result, policy.briefing(name), shown)
            found = detect(detectors or self._detectors[subject], call)
            if subject is Subject.CALL and conversation:
                found += conversation.judge(call, context).values()
            ruling = policy.rule_on(name, call, found := distinct(found) if found else [], context)
            if ruling.decision is Decision.ASK and subject is Subject.CALL and conversation:
                reasons = list(filter(can_remember, ruling.findings))
                if remembered := conversation.remembered(call, reasons):
                    ruling = policy.rule_on(
                        name, call, [lifted_if_among(remembered, finding) for finding in found], context
                    )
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

    def control(self, inspection: Inspection, *, counts: bool) -> Inspection:
        """Adds what the freezes and budgets say of a call. With `counts`, a call that is then allowed is counted."""
        has_no_controls = self.freezes.known_to_be_none() and not inspection.policy.meters()
        if has_no_controls or inspection.outcome is Decision.BLOCK:
            return inspection
        return inspection.with_findings(
            self.objections(inspection, counts=counts and inspection.outcome is Decision.ALLOW)
        )

    def objections(self, inspection: Inspection, *, counts: bool, approved: Sequence[Finding] = ()) -> list[Finding]:
        """With `counts`, the call is counted unless one of these stops it. Raises `CheckUnavailable`."""
        verdict = inspection.verdict
        try:
            # Where a call may run with the store down, the freezes that were last read apply.
            may_be_stale = self._allow_unrecorded or not (counts and verdict.enforced)
            with suppress(StoreError) if may_be_stale else nullcontext():
                self.freezes.refresh()
            if frozen := self.freezes.finding(inspection):
                return [frozen]
            return spend(self.store, self.trail.digest, inspection, counts=counts, approved=approved)
        except StoreError as error:
            raise outage(verdict.tool, error, verdict.findings) from error
        except Exception as error:
            return [not_checked(error, "a budget or a freeze")]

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
        if self._runs_user_code or self.store.shared or not is_small(inputs):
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


def _as_policy(policy: Policy | str | os.PathLike[str]) -> Policy:
    check_type("policy", policy, Policy | str | os.PathLike, "a Policy, such as Policy(**mapping), or a file's path")
    return policy if isinstance(policy, Policy) else Policy.load(policy)
