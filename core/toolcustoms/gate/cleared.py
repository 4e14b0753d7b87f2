"""The end of a call's life: it is committed to run, runs, and is finished."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, Token
from typing import Self

from toolcustoms.engine import Caller, Engine, HasEngine, Inspection, engine_of
from toolcustoms.engine.outages import logging_failure
from toolcustoms.errors import CallNotApproved, NotApprovedReason
from toolcustoms.gate.arguments import Args, reads_as
from toolcustoms.gate.restarts import allow_restart
from toolcustoms.records import Verdict

Failure = BaseException | type[BaseException] | None

_running: ContextVar[Cleared | None] = ContextVar("toolcustoms.running", default=None)
_LONGEST_RUN_SECONDS = 24 * 3600


def commit(
    customs: HasEngine,
    inspection: Inspection,
    args: Args,
    *,
    approved: bool = False,
    edited: bool = False,
    covered_by: Cleared | None = None,
) -> Cleared:
    """The point after which a call runs."""
    engine, verdict, caller = engine_of(customs), inspection.verdict, inspection.caller
    if approved and caller.call_id is not None:
        with logging_failure("the start of an approved call"):
            started = {"inspection": json.dumps(verdict.sequence)}
            engine.store.put_state(_running_key(engine, verdict.tool, caller), started, _LONGEST_RUN_SECONDS)
    cleared = Cleared(customs, inspection, args, approved=approved, repeated=covered_by is not None)
    cleared.edited, cleared._covered_by = edited, covered_by
    return cleared


class Cleared:
    """Permission to run one call. Run the tool with `args`, inside `with cleared:` or followed by `finish`.

    The `with` block also lets a second guard on the same call see that it is not the first.
    """

    def __init__(
        self, customs: HasEngine, inspection: Inspection, args: Args, *, approved: bool = False, repeated: bool = False
    ) -> None:
        self.args = args
        self.verdict: Verdict = inspection.verdict
        self.read = inspection.call.args if inspection.call else None
        """The plain copy of the arguments that was judged."""
        self.approved = approved
        """Whether a person approved it."""
        self.edited = False
        """Whether they changed `args`."""
        self.repeated = repeated
        """Whether an outer guard cleared this very call. That guard also checks the result."""
        self._engine, self._inspection = engine_of(customs), inspection
        self._token: Token[Cleared | None] | None = None
        self._covered_by: Cleared | None = None
        self._covers_another = True
        self._is_unfinished, self._finishing = approved and not repeated, threading.Lock()

    @staticmethod
    def around(customs: HasEngine, tool: str, call_id: str | None) -> Cleared | None:
        """The clearance that this call is already running under, if any."""
        outer = _running.get()
        if outer is None or call_id is None or outer._engine is not engine_of(customs) or outer._token is None:
            return None
        call, caller = outer._inspection.call, outer._inspection.caller
        return outer if call is not None and (call.tool.name, caller.call_id) == (tool, call_id) else None

    def answers(self, verdict: Verdict, args: Args) -> bool:
        """Whether a person approved this call for these reasons, with none of its arguments since replaced."""
        if self._covered_by:
            return self._covered_by.answers(verdict, args)
        shown = {(finding.rule, finding.where) for finding in self.verdict.findings}
        return (
            self.approved
            and self.read is not None
            and all(args.get(name, value) == value for name, value in self.read.items())
            and all((finding.rule, finding.where) in shown for finding in verdict.findings if finding.remedy)
        )

    def confirm(self, args: object) -> Self:
        """For a tool that will run with other objects than `self.args`. Raises unless they hold what was judged."""
        if self.read is not None and not reads_as(args, self.read, self._engine.limits):
            raise CallNotApproved(self.verdict, NotApprovedReason.ARGUMENTS_CHANGED)
        return self

    def finish(self, error: Failure = None) -> None:
        """Records how an approved call ended, once."""
        with self._finishing:
            if self._is_unfinished:
                self._is_unfinished = False
                _record_end(self._engine, self.verdict.tool, self._inspection.caller, self.verdict.sequence, error)

    async def afinish(self, error: Failure = None) -> None:
        if self._is_unfinished:
            try:
                await self._engine.off_loop(self.finish, error)
            finally:
                self.finish(error)  # a cancelled wait drops work that its thread has not begun

    def suspend(self) -> str | None:
        """For a tool that has paused the run by itself. Its one restart is then not counted in a budget.

        To keep its approval too, save this token with the run and pass it to `Gate.begin` as `restart`.
        """
        if not self.repeated:
            with logging_failure("a tool's own pause"):
                return allow_restart(self._engine, self._inspection, approved=self.approved)
        return None

    @contextmanager
    def as_outer_guard(self) -> Iterator[None]:
        """Like `with cleared:`, for a second look at a call that will run elsewhere. It does not finish the call."""
        self.__enter__()
        try:
            yield
        finally:
            self._leave()

    def __enter__(self) -> Self:
        self._token = _running.set(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._leave()
        self.finish(kind)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._leave()
        await self.afinish(kind)

    def _leave(self) -> None:
        if self._token is not None:
            _running.reset(self._token)
            self._token = None


def outer_guards(engine: Engine, inspection: Inspection, guard: object) -> tuple[object, ...]:
    """The guards further out that have cleared this very call, even with no call id to link them.

    A clearance covers one inner call. A tool that calls itself through the same guard makes a new call.
    """
    outer, call = _running.get(), inspection.call
    if not (outer and outer._engine is engine and outer._token and outer._covers_another) or call is None:
        return ()
    # Validation may have turned "5" into 5.
    is_same = all(str(call.args.get(name)) == str(value) for name, value in (outer.read or {}).items())
    if not is_same or outer.verdict.tool != inspection.verdict.tool or guard in outer._inspection.guards:
        return ()
    outer._covers_another = False
    return outer._inspection.guards


def finish_by_id(engine: Engine, tool: str, caller: Caller, error: Failure) -> None:
    """For a process that has no `Cleared`. The store says whether an approved call is running."""
    with logging_failure("the end of an approved call"):
        if started := engine.store.get_state(_running_key(engine, tool, caller), ["inspection"]):
            _record_end(engine, tool, caller, json.loads(started["inspection"]), error)


def _record_end(engine: Engine, tool: str, caller: Caller, inspection: int | None, error: Failure) -> None:
    name = None if error is None else (error if isinstance(error, type) else type(error)).__name__
    with logging_failure("the end of an approved call"):  # the tool has run, and raising would lose its result
        outcome = "raised" if name else "returned"
        engine.note("call.finished", caller, tool, inspection=inspection, outcome=outcome, error=name)
        engine.store.delete_state(_running_key(engine, tool, caller))


def _running_key(engine: Engine, tool: str, caller: Caller) -> str:
    return "running:1:" + engine.trail.digest([caller.conversation_id, caller.call_id, tool], names_state=True)
