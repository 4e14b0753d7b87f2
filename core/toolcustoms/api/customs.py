"""`Customs`, the object that an application makes once and shares."""

from __future__ import annotations

import os
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from inspect import iscoroutinefunction
from itertools import islice
from typing import Any, Self

from toolcustoms.api.approvals import Approvals
from toolcustoms.api.conversation import Conversation
from toolcustoms.audit.checkpoints import Checkpoint
from toolcustoms.audit.events import Event, EventFilter
from toolcustoms.audit.trail import Listener
from toolcustoms.audit.verify import ChainStatus, sign_if_intact, verify_chain
from toolcustoms.detectors import DEFAULT_DETECTORS
from toolcustoms.detectors.interface import Detector
from toolcustoms.detectors.reputation import Reputation
from toolcustoms.engine import Caller, Context, Engine, Lineup, Stats
from toolcustoms.engine.freezing import Freeze
from toolcustoms.engine.outages import logging_failure
from toolcustoms.engine.redacting import Redacted, redact
from toolcustoms.engine.spending import BudgetUse, budget_use
from toolcustoms.engine.watching import PolicyWatcher
from toolcustoms.gate import AskHook, Gate
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, Policy
from toolcustoms.reading.masking import label
from toolcustoms.reading.plain import Copier
from toolcustoms.records import Decision, Subject, ToolSpec, Verdict
from toolcustoms.settings import check_type
from toolcustoms.stores import Store, as_store
from toolcustoms.trust.detector import trust_detector
from toolcustoms.trust.keys import KeyPair
from toolcustoms.trust.manifests import TrustedPublishers, as_publishers
from toolcustoms.trust.pins import Pins

_MIN_KEY_BYTES = 16


class Customs:
    """Answers allow, ask or block for tool calls, definitions and results, and keeps a record of each answer."""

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
        watch_policy: bool = False,
    ) -> None:
        check_type("record_args", record_args, int | None, "True or False")
        check_type("allow_unrecorded", allow_unrecorded, int | None, "True or False")
        check_type("keep_ask_args", keep_ask_args, int, "True or False")
        check_type("watch_policy", watch_policy, int, "True or False")
        check_type("digest_key", digest_key, bytes | bytearray | None, "bytes, such as bytes.fromhex(text)")
        check_type("pins", pins, Pins | str | os.PathLike | None, "a Pins or the path of a lock file")
        check_type("limits", limits, Limits | None, "a Limits, such as Limits(max_depth=50)")
        if digest_key is not None and len(digest_key) < _MIN_KEY_BYTES:
            raise ValueError(f"digest_key must be at least {_MIN_KEY_BYTES} random bytes")
        if watch_policy and not isinstance(policy, str | os.PathLike):
            raise ValueError("watch_policy needs policy to be the path of a file")

        self.pins = pins if isinstance(pins, Pins | None) else Pins.load(pins)
        lineup = Lineup(detectors, reputation, trusted_publishers, self.pins)
        self._watcher = PolicyWatcher(policy) if watch_policy and not isinstance(policy, Policy) else None
        policy = _as_policy(policy)  # before the store, so that a broken policy leaves no new file behind
        self._engine = Engine(
            as_store(store),
            policy,
            lineup,
            limits=limits,
            record_args=record_args,
            allow_unrecorded=allow_unrecorded,
            digest_key=digest_key,
            keep_ask_args=keep_ask_args,
        )
        self.approvals = Approvals(self._engine)
        self._owns_store = self._engine.store is not store
        self.limits = self._engine.limits
        if self._watcher:
            self._watcher.start(self._engine)

    @property
    def policy(self) -> Policy:
        return self._engine.policy

    @property
    def store(self) -> Store:
        return self._engine.store

    def set_policy(self, policy: Policy | str | os.PathLike[str]) -> None:
        """Applies to the inspections that start after it. A broken file raises `PolicyError` and changes nothing."""
        self._engine.set_policy(_as_policy(policy))

    def inspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        """The verdict on a call, recorded as one event. It never runs the tool, and stops nothing by itself."""
        return self._engine.inspect(Subject.CALL, tool, args, Caller(context))

    def preview(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        """The verdict that `inspect` would give, with nothing recorded or counted."""
        return self._engine.preview(tool, args, Caller(context))

    def inspect_tool(self, spec: str | ToolSpec, *, context: Context | None = None) -> Verdict:
        """The verdict on a definition, for before a model sees it."""
        return self._engine.inspect(Subject.DEFINITION, spec, None, Caller(context))

    def inspect_result(
        self, tool: str | ToolSpec, result: object, *, args: object = None, context: Context | None = None
    ) -> Verdict:
        """The verdict on what a tool returned, for before a model reads it."""
        return self._engine.inspect(Subject.RESULT, tool, args, Caller(context), result=result)

    async def ainspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return await self._engine.dispatch(args, self.inspect, tool, args, context=context)

    async def apreview(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return await self._engine.dispatch(args, self.preview, tool, args, context=context)

    async def ainspect_tool(self, spec: str | ToolSpec, *, context: Context | None = None) -> Verdict:
        return await self._engine.threads.run(self.inspect_tool, spec, context=context)

    async def ainspect_result(
        self, tool: str | ToolSpec, result: object, *, args: object = None, context: Context | None = None
    ) -> Verdict:
        inputs = args, result
        return await self._engine.dispatch(inputs, self.inspect_result, tool, result, args=args, context=context)

    def enforce(
        self,
        tool: str | ToolSpec,
        args: Any = None,
        *,
        on_ask: AskHook | None = None,
        ask_timeout_seconds: float | None = None,
        context: Context | None = None,
    ) -> Verdict:
        """Inspects the call, and returns only if it may run. Otherwise raises `CallBlocked`."""
        gate = Gate(self, on_ask=on_ask, ask_timeout_seconds=ask_timeout_seconds, context=context)
        return gate.clear(tool, args).confirm(args).verdict

    async def aenforce(
        self,
        tool: str | ToolSpec,
        args: Any = None,
        *,
        on_ask: AskHook | None = None,
        ask_timeout_seconds: float | None = None,
        context: Context | None = None,
    ) -> Verdict:
        gate = Gate(self, on_ask=on_ask, ask_timeout_seconds=ask_timeout_seconds, context=context)
        return (await gate.aclear(tool, args)).confirm(args).verdict

    def inspect_manifest(
        self, tool: str | ToolSpec, manifest: Mapping[str, Any] | None = None, *, trusted_publishers: TrustedPublishers
    ) -> Verdict:
        """Checks one manifest, or the spec's own, against these publishers, and checks nothing else."""
        spec = ToolSpec(name=tool) if isinstance(tool, str) else tool
        spec = spec if manifest is None else replace(spec, manifest=manifest)
        detector = trust_detector(as_publishers(trusted_publishers), None)
        return self._engine.inspect(Subject.DEFINITION, spec, None, Caller(), detectors=[detector])

    def redact(self, tool: str | ToolSpec, result: Redacted, *, context: Context | None = None) -> Redacted:
        """The result, with placeholders for what the policy redacts. Raises `CheckUnavailable` past a limit."""
        return redact(self._engine, tool, result, Caller(context))

    def freeze(
        self,
        *,
        by: str | None = None,
        reason: str | None = None,
        tools: str | Iterable[str] | None = None,
        context: Context | None = None,
        everything: bool = False,
    ) -> Freeze:
        """Has every worker on the store block the calls that are not known to only read, or with `everything` all.

        `tools` and `context` narrow it. It adds to the freezes that are in force. Raises `StoreError`.
        """
        freeze = Freeze.new(by, reason, tools, context, everything)
        self._engine.controls.freezes.add(freeze)
        with logging_failure("a freeze"):
            self._engine.note("freeze.started", Caller(), **freeze.to_dict() | {"at": None})
        return freeze

    def unfreeze(self, id: str | None = None, *, by: str | None = None, reason: str | None = None) -> list[Freeze]:
        """Lifts one freeze, or all, and returns what it lifted. Raises `StoreError`."""
        lifted = [freeze for freeze in self.freezes() if id in (None, freeze.id)]
        if id is not None and not lifted:
            raise ValueError(f"there is no freeze with the id {label(str(id))!r}")
        for freeze in lifted:
            self._engine.note("freeze.lifted", Caller(), id=freeze.id, by=by, reason=reason)
            self._engine.controls.freezes.remove(freeze)
        return lifted

    def freezes(self) -> list[Freeze]:
        """Those in force, oldest first."""
        return self._engine.controls.freezes.read()

    def budgets(self) -> Iterator[BudgetUse]:
        """What is used of each budget's `calls` and `total`, for each value of its `per` that has used any."""
        return budget_use(self._engine.store, self.policy)

    def definitions(self) -> list[ToolSpec]:
        """The definitions seen so far, as the adapters gave them: what to pin or to sign."""
        return self._engine.reader.known()

    def conversation(self, id: str | None = None, *, context: Context | None = None) -> Conversation:
        """A new conversation, or with `id` one that is kept in the store.

        If the store has nothing under `id`, the conversation counts as having read untrusted text.
        """
        check_type("context", context, Mapping | None, "a mapping")
        if id is None:
            id = uuid.uuid4().hex
            self._engine.tracker.open(id, self.policy).mark_whole()
        return Conversation(self, str(id), context)

    def audit_trail(
        self,
        *,
        decision: Decision | str | None = None,
        kind: str | None = None,
        tool: str | None = None,
        rule: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        context: Context | None = None,
        limit: int | None = None,
    ) -> list[Event]:
        """The matching events, oldest first. With `limit`, only the newest that many."""
        check_type("limit", limit, int | None, "a whole number")
        if limit is not None and not 0 <= limit <= sys.maxsize:
            raise ValueError(f"limit must be from 0 to {sys.maxsize}")
        context = context and Copier(self.limits).copy(context)  # as a call's context is read
        wanted = EventFilter(
            decision=decision, kind=kind, tool=tool, rule=rule, since=since, until=until, context=context
        )
        return list(islice(filter(wanted, map(Event.from_link, self._engine.store.read_backwards())), limit))[::-1]

    def verify_audit_chain(
        self, *, checkpoints: Iterable[Checkpoint | Mapping[str, Any]] = (), trusted_keys: Iterable[str] = ()
    ) -> ChainStatus:
        """Finds edits, gaps and reordering. A cut tail or a full rewrite shows only against a checkpoint."""
        check_type("checkpoints", checkpoints, Iterable | Checkpoint, "a list of checkpoints")
        given = [checkpoints] if isinstance(checkpoints, Checkpoint | Mapping) else list(checkpoints)
        for each in given:
            check_type("each of checkpoints", each, Checkpoint | Mapping, "a Checkpoint or its to_dict() form")
        kept = [each if isinstance(each, Checkpoint) else Checkpoint.from_dict(each) for each in given]
        return verify_chain(*self._engine.store.read(), kept, trusted_keys)

    def checkpoint(self, key: KeyPair) -> Checkpoint:
        """Verifies the chain and signs where it stands, or raises `StoreDamaged`.

        Keep the result where whoever can write to the store cannot.
        """
        anchor, links = self._engine.store.read()
        self.flush()  # or a power loss could take back events that were signed for
        return sign_if_intact(anchor, links, key)

    def stats(self) -> Stats:
        return self._engine.tally.stats(self._engine.store.head().sequence)

    def on(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener` with each new event, until the function that this returns is called."""
        if iscoroutinefunction(listener) or not callable(listener):
            raise TypeError("a listener must be a plain function, and not async: nothing would await it")
        return self._engine.trail.on(listener)

    def flush(self) -> None:
        """Makes the events so far survive a power loss. They already survive a killed process."""
        self._engine.store.flush()

    def close(self) -> None:
        """Stops watching the policy, and closes the store unless it was passed in as an object."""
        if self._watcher:
            self._watcher.stop()
        if self._owns_store:
            self._engine.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


def _as_policy(policy: Policy | str | os.PathLike[str]) -> Policy:
    check_type("policy", policy, Policy | str | os.PathLike, "a Policy, such as Policy(**mapping), or a file's path")
    return policy if isinstance(policy, Policy) else Policy.load(policy)
