"""One tool call in LangChain's terms: a refusal is a `ToolMessage`, and an open ask is an interrupt."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import ToolException

from toolcustoms import CallBlocked, CallNotApproved, NotApprovedReason, ToolSpec
from toolcustoms.gate import Answer, Cleared, Gate, Question, refusal_notice
from toolcustoms_langchain.internals import GraphTask, is_control_flow, is_pause
from toolcustoms_langchain.pauses import Pause
from toolcustoms_langchain.runs import calling_a_tool
from toolcustoms_langchain.sub_agents import watching_sub_agents
from toolcustoms_langchain.tool_messages import NOTICE, ResultReader, with_edit_noted

Args = Mapping[str, Any]


class Settled(Exception):
    """The tool must not run, and this is the call's result. `handle_tool_error` would reword a `ToolException`."""

    def __init__(self, result: Any) -> None:
        self.result = result


class _Outcome:
    def __init__(self, reader: ResultReader) -> None:
        self.reader = reader
        self.result: Any = None
        self.error: Exception | None = None
        self.error_text = ""
        """Retry middleware and `handle_tool_errors` show it to the model."""
        self.notice: str | None = None

    @property
    def parts(self) -> list[Any]:
        """What the model would read."""
        return self.reader.contents(self.result) if self.error is None else [self.error_text]

    @parts.setter
    def parts(self, changed: list[Any]) -> None:
        if self.error is None:
            self.result = self.reader.with_contents(self.result, changed)
        else:
            [self.error_text] = changed

    @property
    def as_read(self) -> Any:
        return self.reader.readable(self.result) if self.error is None else self.error_text


class GuardedCall:
    """`config` leads to the run's context, saved state and messages. `further_in` are the gates inside the tool."""

    def __init__(
        self, gate: Gate, spec: ToolSpec, call_id: str | None, config: RunnableConfig, further_in: Sequence[Gate]
    ) -> None:
        self._gate, self._spec, self._config, self._further_in = gate, spec, config, further_in
        self.call_id = call_id
        self._where: dict[str, Any] = {"call_id": call_id, "run": config}
        self._task = GraphTask.of(config) if gate.pauses and call_id else None
        self._pause: Pause | None = None
        self._cleared: Cleared | None = None
        self._inner: GuardedCall | None = None

    def at_inner_guard(self, gate: Gate, spec: ToolSpec) -> GuardedCall:
        """The same call at a second guard, whose result check also runs when this one's does."""
        self._inner = GuardedCall(gate, spec, self.call_id, self._config, self._further_in[1:])
        return self._inner

    def clear(self, args: Args, validate: Callable[[Args], Args] = dict) -> Cleared:
        """Returns only if the tool may run; otherwise pauses, or raises `Settled` or `CallBlocked`.

        `validate` turns the arguments that an approver wrote into those that the tool would get.
        """
        with self._refusing():
            if self._task is None:
                return self._cleared_or_pause(self._gate.clear(self._spec, args, edit=validate, **self._where))
            saved = self._saved(self._task, self._task.last_interrupt(), validate)
            try:
                return self._cleared_or_pause(self._gate.begin(self._spec, args, **self._where, **saved))
            finally:
                for gate in self._yet_to_hear(saved["answer"]):
                    gate.decline(saved["ticket"], saved["answer"].approval, **self._where)

    async def aclear(self, args: Args, validate: Callable[[Args], Args] = dict) -> Cleared:
        with self._refusing():
            if self._task is None:
                return self._cleared_or_pause(await self._gate.aclear(self._spec, args, edit=validate, **self._where))
            saved = self._saved(self._task, await self._task.alast_interrupt(), validate)
            try:
                return self._cleared_or_pause(await self._gate.abegin(self._spec, args, **self._where, **saved))
            finally:
                for gate in self._yet_to_hear(saved["answer"]):
                    await gate.adecline(saved["ticket"], saved["answer"].approval, **self._where)

    def deliver(self, run: Callable[[], Any]) -> Any:
        """What the model may read of `run`, which calls `clear` and then the tool."""
        with self._running() as outcome:
            outcome.result = run()
        for gate, spec, args in self._result_checks(outcome):
            if gate.redacts(spec):
                outcome.parts = gate.redact(spec, outcome.parts, **self._where)
            outcome.notice = outcome.notice or gate.withhold(spec, outcome.as_read, args=args, **self._where)
        return self._for_model(outcome)

    async def adeliver(self, run: Callable[[], Any]) -> Any:
        with self._running() as outcome:
            outcome.result = await run()
        for gate, spec, args in self._result_checks(outcome):
            if gate.redacts(spec):
                outcome.parts = await gate.aredact(spec, outcome.parts, **self._where)
            outcome.notice = outcome.notice or await gate.awithhold(spec, outcome.as_read, args=args, **self._where)
        return self._for_model(outcome)

    def _saved(self, task: GraphTask, last_interrupt: object, validate: Callable[[Args], Args]) -> dict[str, Any]:
        pause = self._pause = Pause(task, str(self.call_id), self._spec.name, last_interrupt)
        if pause.result is not None:
            raise Settled(pause.result)
        return {"ticket": pause.ticket, "answer": pause.answer(validate), "edit": validate, "restart": pause.restart}

    def _yet_to_hear(self, answer: Answer | None) -> Sequence[Gate]:
        """A no stops the call at this guard, but the request may be an inner guard's, in another store."""
        return self._further_in if answer and not answer.approval else ()

    def _cleared_or_pause(self, step: Cleared | Question) -> Cleared:
        if isinstance(step, Question):
            assert self._pause is not None
            raise self._pause.interrupt(step)
        if self._pause and step.approved:
            self._pause.consume_answers()
        self._cleared = step
        return step

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except CallBlocked as error:
            decision = self._pause.consume_answers() if self._pause else None
            if not (decision and isinstance(error, CallNotApproved) and error.reason is NotApprovedReason.DECLINED):
                raise Settled(self._message(self._gate.refusal(error))) from error
            if decision.type == "respond":
                raise Settled(self._message(str(decision.message), "success")) from error
            said = f" The person said: {decision.message}" if decision.message else ""
            raise Settled(self._message(refusal_notice(error) + said)) from error

    @contextmanager
    def _running(self) -> Iterator[_Outcome]:
        outcome = _Outcome(ResultReader(self.call_id, self._config))
        try:
            with calling_a_tool(self._config), watching_sub_agents(self._gate, self._config):
                yield outcome
        except Exception as error:
            if is_pause(error):
                self._suspend()
            if isinstance(error, CallBlocked) or is_control_flow(error):
                raise
            outcome.error, outcome.error_text = error, str(error)

    def _suspend(self) -> None:
        """The tool, or a graph that it runs, has called `interrupt()`. LangGraph will start it again."""
        if self._inner:
            self._inner._suspend()
        token = self._cleared.suspend() if self._cleared else None
        if self._pause:
            self._pause.keep_restart(token)

    def _result_checks(self, outcome: _Outcome) -> Iterator[tuple[Gate, ToolSpec, Args]]:
        """Each guard that cleared the call, from the innermost."""
        if self._inner:
            yield from self._inner._result_checks(outcome)
        if self._cleared and not self._cleared.repeated and not isinstance(outcome.error, Settled):
            yield self._gate, self._spec, self._cleared.args

    def _for_model(self, outcome: _Outcome) -> Any:
        if isinstance(outcome.error, Settled):
            return outcome.error.result
        if outcome.error is not None:
            if outcome.notice:
                return self._message(outcome.notice)
            if outcome.error_text == str(outcome.error):
                raise outcome.error
            raise ToolException(outcome.error_text) from None  # the error itself holds what was redacted
        result = outcome.reader.replaced(outcome.result, outcome.notice) if outcome.notice else outcome.result
        if self._cleared and self._cleared.edited:
            result = with_edit_noted(result)
        if self._pause and self._cleared:
            self._pause.keep(result)
        return result

    def _message(self, text: str, status: Literal["success", "error"] = "error") -> ToolMessage | str:
        if self.call_id is None:
            return text
        return ToolMessage(
            text, tool_call_id=self.call_id, name=self._spec.name, status=status, response_metadata=NOTICE
        )
