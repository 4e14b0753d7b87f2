"""One call's way through the gate. Every entry point clears calls and checks results here."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig

from toolcustoms import CallBlocked, CallNotApproved, NotApprovedReason, ToolSpec
from toolcustoms.gate import Cleared, Gate, refusal_notice
from toolcustoms_langchain.internals import GraphTask, is_control_flow
from toolcustoms_langchain.pauses import Answer, Pause
from toolcustoms_langchain.results import EDITED, NOTICE, readable, replaced
from toolcustoms_langchain.runs import calling_a_tool

Args = Mapping[str, Any]


class Settled(Exception):
    """The tool must not run, and this is the call's result. `handle_tool_error` would reword a `ToolException`."""

    def __init__(self, result: Any) -> None:
        self.result = result


class Passage:
    """`config` leads to the run's context, saved state and messages."""

    def __init__(self, gate: Gate, spec: ToolSpec, call_id: str | None, config: RunnableConfig) -> None:
        self._gate, self._spec, self._config = gate, spec, config
        self.call_id = call_id
        self._pause: Pause | None = None
        self._cleared: Cleared | None = None
        self._edited = False
        self._inner: Passage | None = None

    def further_in(self, gate: Gate, spec: ToolSpec) -> Passage:
        """The same call at a second guard, whose result check also runs when this one's does."""
        self._inner = Passage(gate, spec, self.call_id, self._config)
        return self._inner

    def clear_now(self, args: Args) -> Cleared:
        """Never pauses, and raises `CallBlocked` in either block mode."""
        return self._gate.clear(self._spec, args, call_id=self.call_id, run=self._config)

    async def aclear_now(self, args: Args) -> Cleared:
        return await self._gate.aclear(self._spec, args, call_id=self.call_id, run=self._config)

    def clear(self, args: Args, validate: Callable[[Args], Args] = dict) -> Cleared:
        """Returns only if the tool may run; otherwise pauses, or raises `Settled` or `CallBlocked`.

        `validate` turns the arguments that an approver wrote into those that the tool would get.
        """
        answer = None
        try:
            if (task := self._task()) is None:
                step = self.clear_now(args)
            else:
                pause = self._open(task, task.last_interrupt() if task.is_resumed else None)
                begun = self._gate.begin(self._spec, args, call_id=pause.call_id, run=self._config, ticket=pause.ticket)
                if isinstance(begun, Cleared):
                    step = begun
                else:
                    answer = pause.answer_to(begun)
                    if answer.tool_call_id not in (None, self.call_id):
                        begun.refuse(NotApprovedReason.WRONG_CALL, by=answer.by)
                    step = begun.answer(answer.as_approval(), edited_args=self._edits(answer, validate))
        except CallBlocked as error:
            raise Settled(self._refusal(error, answer)) from error
        self._cleared = step
        return step

    async def aclear(self, args: Args, validate: Callable[[Args], Args] = dict) -> Cleared:
        answer = None
        try:
            if (task := self._task()) is None:
                step = await self.aclear_now(args)
            else:
                pause = self._open(task, await task.alast_interrupt() if task.is_resumed else None)
                begun = await self._gate.abegin(
                    self._spec, args, call_id=pause.call_id, run=self._config, ticket=pause.ticket
                )
                if isinstance(begun, Cleared):
                    step = begun
                else:
                    answer = pause.answer_to(begun)
                    if answer.tool_call_id not in (None, self.call_id):
                        await begun.arefuse(NotApprovedReason.WRONG_CALL, by=answer.by)
                    step = await begun.aanswer(answer.as_approval(), edited_args=self._edits(answer, validate))
        except CallBlocked as error:
            raise Settled(self._refusal(error, answer)) from error
        self._cleared = step
        return step

    def deliver(self, run: Callable[[], Any]) -> Any:
        """What the model may read of `run`, which calls `clear` and then the tool."""
        try:
            with calling_a_tool(self._config):
                result = run()
        except Settled as settled:
            return settled.result
        except Exception as error:
            if self._may_reach_model(error) and (notice := self._withhold(str(error))):
                return self._message(notice)
            raise
        return self._finish(result, self._withhold(readable(result, self.call_id)))

    async def adeliver(self, run: Callable[[], Any]) -> Any:
        try:
            with calling_a_tool(self._config):
                result = await run()
        except Settled as settled:
            return settled.result
        except Exception as error:
            if self._may_reach_model(error) and (notice := await self._awithhold(str(error))):
                return self._message(notice)
            raise
        return self._finish(result, await self._awithhold(readable(result, self.call_id)))

    def _task(self) -> GraphTask | None:
        return GraphTask.of(self._config) if self._gate.pauses and self.call_id else None

    def _open(self, task: GraphTask, last_interrupt: object) -> Pause:
        self._pause = Pause(task, str(self.call_id), self._spec.name, last_interrupt)
        if self._pause.result is not None:
            raise Settled(self._pause.result)
        return self._pause

    def _edits(self, answer: Answer, validate: Callable[[Args], Args]) -> Args | None:
        self._edited = answer.edited_action is not None
        return validate(answer.edited_action.args) if answer.edited_action else None

    def _refusal(self, error: CallBlocked, answer: Answer | None) -> ToolMessage | str:
        if not (answer and isinstance(error, CallNotApproved) and error.reason is NotApprovedReason.DECLINED):
            return self._message(self._gate.refusal(error))
        if answer.type == "respond":
            return self._message(str(answer.message), "success")
        return self._message(refusal_notice(error) + (f" The person said: {answer.message}" if answer.message else ""))

    def _message(self, text: str, status: Literal["success", "error"] = "error") -> ToolMessage | str:
        if self.call_id is None:
            return text
        return ToolMessage(
            text, tool_call_id=self.call_id, name=self._spec.name, status=status, response_metadata=NOTICE
        )

    @staticmethod
    def _may_reach_model(error: Exception) -> bool:
        # Retry middleware and `handle_tool_errors` show the model the text of an exception.
        return not isinstance(error, CallBlocked) and not is_control_flow(error)

    def _withhold(self, content: object) -> str | None:
        if self._inner and (notice := self._inner._withhold(content)):
            return notice
        if self._cleared is None or self._cleared.repeated:
            return None
        return self._gate.withhold(self._spec, content, args=self._cleared.args, call_id=self.call_id, run=self._config)

    async def _awithhold(self, content: object) -> str | None:
        if self._inner and (notice := await self._inner._awithhold(content)):
            return notice
        if self._cleared is None or self._cleared.repeated:
            return None
        args = self._cleared.args
        return await self._gate.awithhold(self._spec, content, args=args, call_id=self.call_id, run=self._config)

    def _finish(self, result: Any, notice: str | None) -> Any:
        if notice is not None:
            result = replaced(result, self.call_id, notice)
        if self._edited and isinstance(result, ToolMessage):
            content = result.content
            noted = EDITED + content if isinstance(content, str) else [{"type": "text", "text": EDITED}, *content]
            result = result.model_copy(update={"content": noted})
        if self._pause is not None:
            self._pause.keep(result)
        return result
