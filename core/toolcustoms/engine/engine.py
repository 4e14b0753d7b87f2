"""The engine: reading, then detectors, then the policy, then the audit trail."""

from __future__ import annotations

import asyncio
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple, Self

from toolcustoms.audit.events import Event
from toolcustoms.audit.trail import Listener, Trail
from toolcustoms.audit.verify import ChainStatus, verify_chain
from toolcustoms.detectors import DEFAULT_DETECTORS, RULESET_VERSION
from toolcustoms.detectors.reputation import Reputation, StaticReputation, reputation_detector
from toolcustoms.detectors.rules import BuiltinDetector, Detector
from toolcustoms.engine.findings import detect, detector_name, distinct, not_checked, presentable, risk_score
from toolcustoms.engine.offload import is_small
from toolcustoms.engine.stats import Stats, Tally
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, Policy
from toolcustoms.reading.call import Reader, ToolCall
from toolcustoms.reading.masking import label, mask
from toolcustoms.reading.plain import Copier
from toolcustoms.records import Decision, Subject, ToolSpec, Verdict
from toolcustoms.stores.memory import MemoryStore

Context = Mapping[str, Any]

_log = logging.getLogger("toolcustoms")
_CONTEXT_LIMITS = Limits(max_text_chars=2**16, max_values=10_000)
_tool_label = lru_cache(maxsize=2048)(label)


class Origin(NamedTuple):
    """Where a call came from, for the record."""

    context: Context | None = None
    call_id: str | None = None
    conversation_id: str | None = None


class Inspection(NamedTuple):
    verdict: Verdict
    call: ToolCall | None
    """What was read, or None when it could not be."""


class Engine:
    """Everything of `Customs` that decides. One instance is safe to share between threads and tasks."""

    def __init__(
        self,
        *,
        policy: Policy | str | os.PathLike[str] = DEFAULT_POLICY,
        detectors: Iterable[Detector] = DEFAULT_DETECTORS,
        reputation: Reputation | None = None,
        store: MemoryStore | None = None,
        limits: Limits | None = None,
    ) -> None:
        chosen = list(detectors)
        if not all(map(callable, chosen)):
            raise TypeError("each detector must be a callable from a ToolCall to findings")
        self._runs_user_code = not (
            all(isinstance(detector, BuiltinDetector) for detector in chosen)
            and isinstance(reputation, StaticReputation | None)
        )
        if reputation is not None:
            chosen.append(reputation_detector(reputation))
        self._detectors = {
            subject: [detector for detector in chosen if subject in getattr(detector, "subjects", [Subject.CALL])]
            for subject in Subject
        }
        self.limits = limits or Limits()
        self._reader = Reader(self.limits)
        self._trail = Trail(store or MemoryStore())
        self._tally = Tally(map(detector_name, chosen))
        self.set_policy(policy)

    @property
    def policy(self) -> Policy:
        return self._policy

    def set_policy(self, policy: Policy | str | os.PathLike[str]) -> None:
        """Applies to the inspections that start after it. A broken file raises `PolicyError` and changes nothing."""
        self._policy = policy if isinstance(policy, Policy) else Policy.load(policy)
        if self._policy.monitors:
            _log.warning("toolcustoms is in monitor mode: what the policy only monitors is recorded, and not stopped")

    def inspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        """The verdict on a call, recorded as one event. It never runs the tool, and stops nothing by itself."""
        return self.examine(Subject.CALL, tool, args, Origin(context)).verdict

    def preview(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        """The verdict that `inspect` would give, with nothing recorded or counted."""
        return self.examine(Subject.CALL, tool, args, Origin(context), record=False).verdict

    def inspect_tool(self, spec: str | ToolSpec, *, context: Context | None = None) -> Verdict:
        """The verdict on a definition, for before a model sees it."""
        return self.examine(Subject.DEFINITION, spec, None, Origin(context)).verdict

    def inspect_result(
        self, tool: str | ToolSpec, result: object, *, args: object = None, context: Context | None = None
    ) -> Verdict:
        """The verdict on what a tool returned, for before a model reads it."""
        return self.examine(Subject.RESULT, tool, args, Origin(context), result=result).verdict

    async def ainspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return (await self.aexamine(Subject.CALL, tool, args, Origin(context))).verdict

    async def apreview(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return (await self.aexamine(Subject.CALL, tool, args, Origin(context), record=False)).verdict

    async def ainspect_tool(self, spec: str | ToolSpec, *, context: Context | None = None) -> Verdict:
        return await asyncio.to_thread(self.inspect_tool, spec, context=context)

    async def ainspect_result(
        self, tool: str | ToolSpec, result: object, *, args: object = None, context: Context | None = None
    ) -> Verdict:
        return (await self.aexamine(Subject.RESULT, tool, args, Origin(context), result=result)).verdict

    def examine(
        self,
        subject: Subject,
        tool: str | ToolSpec,
        args: object,
        origin: Origin,
        *,
        result: object = None,
        record: bool = True,
    ) -> Inspection:
        """One inspection of any kind. For the gate; not a public interface."""
        if not isinstance(tool, str | ToolSpec):
            raise TypeError(f"tool must be a name or a ToolSpec, not {type(tool).__name__}")
        policy, name = self._policy, tool if isinstance(tool, str) else tool.name
        call, context = None, {}
        try:
            if origin.context:
                context = Copier(_CONTEXT_LIMITS).copy(dict(origin.context))
            call = self._reader.read(subject, tool, args, result, policy.briefing(name))
            found = detect(self._detectors[subject], call)
            decision, enforced, found = policy.rule_on(name, call, distinct(found) if found else found, context)
        except Exception as error:
            decision, enforced, found = policy.rule_on(name, None, [not_checked(error, "reading the input")], context)
        findings, name = presentable(found) if found else (), _tool_label(name)
        at, risk, sequence = datetime.now(UTC), risk_score(findings), None
        if record:
            fields: dict[str, Any] = {
                "at": at.isoformat(),
                "kind": f"inspect.{decision}",
                "subject": subject,
                "tool": name,
                "decision": decision,
                "enforced": enforced,
                "risk_score": risk,
                "ruleset": RULESET_VERSION,
            }
            if findings:
                fields["findings"] = [{**finding.to_dict(), "remedy": ""} for finding in findings]
            if context:
                fields["context"] = mask(context)
            if origin.call_id is not None:
                fields["call_id"] = label(origin.call_id)
            if origin.conversation_id is not None:
                fields["conversation_id"] = label(origin.conversation_id)
            sequence = self._trail.record(fields)
            self._tally.count(decision, findings)
        verdict = Verdict(
            decision=decision,
            risk_score=risk,
            findings=findings,
            tool=name,
            at=at,
            sequence=sequence,
            enforced=enforced,
        )
        return Inspection(verdict, call)

    async def aexamine(
        self,
        subject: Subject,
        tool: str | ToolSpec,
        args: object,
        origin: Origin,
        *,
        result: object = None,
        record: bool = True,
    ) -> Inspection:
        """`examine`, in a thread whenever it could hold up the event loop."""
        if not self._runs_user_code and is_small(args, result):
            return self.examine(subject, tool, args, origin, result=result, record=record)
        return await asyncio.to_thread(self.examine, subject, tool, args, origin, result=result, record=record)

    def audit_trail(
        self, *, decision: Decision | str | None = None, tool: str | None = None, limit: int | None = None
    ) -> list[Event]:
        """The matching events, oldest first. With `limit`, only the newest that many."""
        wanted = None if decision is None else Decision(decision)
        events = map(Event.from_link, self._trail.store.read()[1])
        matching = (event for event in events if wanted in (None, event.decision) and tool in (None, event.tool))
        return list(deque(matching, maxlen=limit))

    def verify_audit_chain(self) -> ChainStatus:
        return verify_chain(*self._trail.store.read())

    def stats(self) -> Stats:
        return self._tally.stats(self._trail.store.head().sequence)

    def on(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener` with each new event, until the function that this returns is called."""
        return self._trail.on(listener)

    def close(self) -> None:
        """Releases the store. The memory store holds nothing to release."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()
