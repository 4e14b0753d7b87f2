"""Translates between PydanticAI and the gate. Every use of the gate is here, with the run's messages in reach."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn, Unpack

from pydantic import ValidationError
from pydantic_ai import RunContext, SkipToolExecution, ToolDefinition, ToolDenied
from pydantic_ai.exceptions import ApprovalRequired, ModelRetry, ToolFailed
from pydantic_ai.messages import ToolCallPart, ToolReturn, ToolReturnPart

from toolcustoms import Approval, CallBlocked, Customs, Decision, NotApprovedReason, ToolSpec
from toolcustoms.gate import Answer, Cleared, Edit, Gate, GateOptions, Question, refusal_notice
from toolcustoms_pydantic_ai import history, internals
from toolcustoms_pydantic_ai.answers import approval_of
from toolcustoms_pydantic_ai.delegation import calling_tool
from toolcustoms_pydantic_ai.dialogue import read_dialogue
from toolcustoms_pydantic_ai.internals import ArgsValidator
from toolcustoms_pydantic_ai.probes import verify_pydantic_ai
from toolcustoms_pydantic_ai.target import Target, listed, to_spec
from toolcustoms_pydantic_ai.tool_returns import readable

Args = dict[str, Any]
Run = RunContext[Any]


class _Checked(NamedTuple):
    """A result or an error that the model may read."""

    value: Any
    text: str
    """What the model would have read at the time, since a capability may change it in place."""
    args: Args | None

    def covers(self, value: Any) -> bool:
        return value is self.value and _as_text(value) == self.text


class Guard:
    def __init__(self, customs: Customs, **options: Unpack[GateOptions]) -> None:
        verify_pydantic_ai()
        self._gate = Gate(customs, read_dialogue, **options)
        self._returned: dict[tuple[str | None, str | None], list[_Checked]] = {}
        """The checked results of each call that is inside `around_capabilities`, by run and call id."""

    async def shown_definition(self, definition: ToolDefinition) -> ToolDefinition:
        """The definition that the model may see: the same object, or a neutral stub."""
        stub = await self._gate.astub(to_spec(definition))
        if stub is None:
            return definition
        return replace(
            definition,
            description=stub.description,
            parameters_json_schema=dict(stub.input_schema),
            return_schema=None,
            include_return_schema=False,
        )

    async def blocks(self, instructions: ToolSpec) -> bool:
        return await self._gate.astub(instructions) is not None

    async def call(self, tool: Target, args: Args, ctx: Run, run: Callable[[Args], Awaitable[Any]]) -> Any:
        try:
            return await self._call(tool, listed(args), ctx, run)
        except (ModelRetry, ToolFailed, ValidationError) as error:  # a refusal, or an error that was checked
            self._checked(error, ctx, None)
            raise

    async def _call(self, tool: Target, args: Args, ctx: Run, run: Callable[[Args], Awaitable[Any]]) -> Any:
        spec, shown = tool.spec, tool.shown(args)
        edited_to: Mapping[str, Any] | None = None

        def edit(written: Mapping[str, Any]) -> Args:
            nonlocal args, shown, edited_to
            args, edited_to = tool.validated(written, ctx), written
            shown = tool.shown(args)
            return shown

        try:
            # The tool gets the validated objects and not the view, so they must still be what was inspected.
            cleared = (await self._clear(tool, spec, shown, ctx, edit)).confirm(tool.shown(args))
        except CallBlocked as error:
            self._refuse(error)
        if cleared.repeated:
            async with cleared:
                return self._checked(await run(args), ctx, shown)
        try:
            async with cleared:
                with calling_tool(ctx):
                    result = await run(args)
        except ApprovalRequired as pause:
            if history.KEY not in (pause.metadata or {}):  # the tool's own, and not an inner guard's
                if edited_to is None and (override := _override(ctx)):
                    edited_to = override.args_as_dict()
                kept = {"edited_to": edited_to} if cleared.approved and edited_to is not None else {}
                history.write_note(ctx, spec.name, restart=cleared.suspend(), **kept)
            elif (restart := cleared.suspend()) and cleared.approved:  # it is neither counted nor asked about again
                history.keep_restart(ctx, spec.name, restart)
            raise
        except SkipToolExecution as skip:
            skip.result = await self.result(spec, skip.result, ctx, shown)
            raise
        except (ModelRetry, ToolFailed, ValidationError) as error:
            await self._check_error(spec, error, ctx, shown)
            raise
        except Exception:  # it is deferred, or a capability may make a result of the error
            history.check_result_later(ctx, spec.name)
            raise
        return await self.result(spec, result, ctx, shown)

    async def around_capabilities(self, definition: ToolDefinition, ctx: Run, run: Callable[[], Awaitable[Any]]) -> Any:
        """Checks what another capability makes of the tool's result, or gives in its place, such as from a cache."""
        call = (ctx.run_id, ctx.tool_call_id)
        if call in self._returned:  # this is the inner of our two places in the chain
            return await run()
        returned = self._returned[call] = []

        def is_checked(value: Any) -> bool:
            return any(each.covers(value) for each in returned)

        async def readable_result(result: Any) -> Any:
            if is_checked(result) or isinstance(result, ToolDenied):
                return result
            if history.read_note(ctx, ctx.tool_call_id).get("deferred"):
                history.write_note(ctx, definition.name)  # so that `settle` does not check it again
            return await self.result(to_spec(definition), result, ctx, returned[-1].args if returned else None)

        try:
            result = await run()
        except SkipToolExecution as skip:
            skip.result = await readable_result(skip.result)
            raise
        except (ModelRetry, ToolFailed, ValidationError) as error:
            if not is_checked(error):
                await self._check_error(to_spec(definition), error, ctx, None)
            raise
        else:
            return await readable_result(result)
        finally:
            self._returned.pop(call, None)

    async def _check_error(
        self, spec: ToolSpec, error: ModelRetry | ToolFailed | ValidationError, ctx: Run, args: Args | None
    ) -> None:
        """Raises another in its place, unless the model may read it as it is."""
        text = _as_text(error)
        shown_text, notice = await self.check(spec, text, ctx, ctx.tool_call_id, args)
        if notice:
            raise ToolFailed(notice) from None
        if shown_text is not text:
            raise (ToolFailed if isinstance(error, ToolFailed) else ModelRetry)(shown_text) from None

    async def result(self, spec: ToolSpec, result: Any, ctx: Run, args: Args | None) -> Any:
        """What the model may read of it."""
        result = list(result) if isinstance(result, Iterator) else result
        result, notice = await self.check(spec, result, ctx, ctx.tool_call_id, args)
        if notice:
            result = ToolReturn(notice, metadata=result.metadata) if isinstance(result, ToolReturn) else notice
        return self._checked(result, ctx, args)

    def _checked(self, result: Any, ctx: Run, args: Args | None) -> Any:
        if (returned := self._returned.get((ctx.run_id, ctx.tool_call_id))) is not None:
            returned.append(_Checked(result, _as_text(result), args))
        return result

    async def check(
        self, tool: str | ToolSpec, result: Any, ctx: Run, call_id: str | None, args: Args | None = None
    ) -> tuple[Any, str | None]:
        """The result with its redactions, and the notice that the model must read in place of it, if any."""
        redact: Callable[[Any], Awaitable[Any]] = partial(self._gate.aredact, tool, call_id=call_id, run=ctx)
        if isinstance(result, ToolReturn):  # whose metadata is for the application
            value, content = await redact([result.return_value, result.content])
            result = replace(result, return_value=value, content=content)
        else:
            result = await redact(result)
        return result, await self._gate.awithhold(tool, readable(result), args=args, call_id=call_id, run=ctx)

    def before_deferral(self, tool: Target, validator: ArgsValidator | None) -> ArgsValidator:
        """An argument validator. It is the only hook that runs before PydanticAI hands a call to someone else."""
        guard = (self._gate.customs, tool.definition.name)
        if getattr(validator, "guard", None) == guard:  # guarded twice: the outer guard stands for both
            validator = vars(validator)["inner"]

        async def validate(ctx: Run, /, **args: Any) -> None:
            if validator and inspect.isawaitable(outcome := validator(ctx, **args)):
                await outcome
            try:
                if tool.definition.kind == "external":
                    await self._hand_over(tool, args, ctx)
                elif not ctx.tool_call_approved and (call := internals.current_call(ctx)):
                    await self._join_approval(tool, tool.asked(call, ctx), ctx)
            except CallBlocked as error:
                self._refuse(error)

        vars(validate).update(guard=guard, inner=validator)
        return validate

    async def settle(self, ctx: Run, find: Callable[[str], Target | None]) -> None:
        """Rejections, and results that no tool returned, are read from the history before the model reads them."""
        for part in history.unread_results(ctx):
            note = history.read_note(ctx, part.tool_call_id)
            if part.outcome == "denied":
                if "ticket" in note and (tool := find(note["tool"])):
                    await self._record_rejection(tool, part, note["ticket"], ctx)
            elif (tool := find(note.get("tool", part.tool_name))) and (
                note.get("deferred") or tool.definition.kind == "external"
            ):
                content, notice = await self.check(tool.spec, part.content, ctx, part.tool_call_id)
                part.content = notice or content

    async def clear_output(self, spec: ToolSpec, args: Args, ctx: Run) -> Cleared | None:
        """An output function cannot pause, and a retry is the only way to answer the model."""
        if ctx.partial_output:
            # A stream calls the function for every chunk. Only the complete call is recorded or put to a person.
            if await self._preview(spec, args, ctx) != Decision.ALLOW:
                raise ModelRetry("This part of the output is held back until the rest has arrived.")
            return None
        try:
            return await self._gate.aclear(spec, args, call_id=ctx.tool_call_id, run=ctx)
        except CallBlocked as error:
            raise ModelRetry(self._gate.refusal(error)) from None

    def cannot_guard(self, name: str, why: str) -> None:
        self._gate.cannot_guard(name, why)

    async def _clear(self, tool: Target, spec: ToolSpec, shown: Args, ctx: Run, edit: Edit) -> Cleared:
        call_id, offered = ctx.tool_call_id, edit if tool.editable else None
        if not (call_id and self._gate.pauses and (ctx.tool_call_approved or internals.can_pause(ctx))):
            return await self._gate.aclear(spec, shown, call_id=call_id, run=ctx, edit=offered)
        note = history.read_note(ctx, call_id)
        ticket = note.get("ticket")
        made, edited = history.model_call(ctx, call_id), _override(ctx) is not None
        approval = approval_of(ctx)
        begin = partial(self._gate.abegin, spec, call_id=call_id, run=ctx, ticket=ticket, edit=offered)
        outer = Cleared.around(self._gate.customs, spec.name, call_id)  # which may have taken the edit already
        if made and edited and ticket and not note.get("edited") and not (outer and outer.edited):
            step = await begin(tool.asked(made, ctx), answer=Answer(approval, edited_args=shown))
            if isinstance(step, Question):
                await self._pause(step, spec, ctx)
            if step.approved:
                return step
        if ctx.tool_call_approved:
            # PydanticAI restarts a tool with the model's arguments, and the approval was for an edit of them.
            kept = edit(note["edited_to"]) if "edited_to" in note and not edited else None
            step = await begin(shown, answer=Answer(approval, edited_args=kept), restart=note.get("restart"))
        else:
            step = await begin(shown)
        return step if isinstance(step, Cleared) else await self._pause(step, spec, ctx, edited=edited)

    async def _pause(self, question: Question, spec: ToolSpec, ctx: Run, *, edited: bool = False) -> NoReturn:
        if not internals.can_pause(ctx):
            await question.arefuse(NotApprovedReason.NO_APPROVER)
        history.write_note(ctx, spec.name, ticket=question.ticket, edited=edited)
        request = question.request
        problem = {"problem": question.problem} if question.problem else {}
        raise ApprovalRequired(metadata={history.KEY: request.to_dict() | {"reasons": request.reasons} | problem})

    async def _join_approval(self, tool: Target, shown: Args, ctx: Run) -> None:
        """For `requires_approval`: a block is not put to a person, and an ask shares the tool's own pause."""
        decision = await self._preview(tool.spec, shown, ctx)
        if decision == Decision.BLOCK or (decision == Decision.ASK and self._gate.pauses):
            await self._clear(tool, tool.spec, shown, ctx, dict)  # it can only pause: `call` applies any edit

    async def _hand_over(self, tool: Target, args: Args, ctx: Run) -> None:
        """PydanticAI cannot resume an approved external call, so only a hook can approve one."""
        call = internals.current_call(ctx)
        # The application is given the model's own arguments as well as the validated ones.
        given = call.args_as_dict() if call else args
        clear = partial(self._gate.aclear, tool.spec, call_id=ctx.tool_call_id, run=ctx)
        cleared = await clear(given)
        if given != args:
            with cleared.as_outer_guard():
                await clear(args)
        history.check_result_later(ctx, tool.definition.name)

    async def _record_rejection(self, tool: Target, part: ToolReturnPart, ticket: Mapping[str, Any], ctx: Run) -> None:
        call = history.model_call(ctx, part.tool_call_id)
        if call is None:
            return
        message = str(part.content)
        no = Answer(Approval(approved=False, by=part.answered_by, reason=message))
        try:
            await self._gate.abegin(
                tool.spec, tool.asked(call, ctx), call_id=call.tool_call_id, run=ctx, ticket=ticket, answer=no
            )
        except CallBlocked as error:
            if not message.startswith(notice := refusal_notice(error)):
                part.content = f"{notice} The approver said: {message}"

    async def _preview(self, spec: ToolSpec, args: Args, ctx: Run) -> Decision:
        verdict = await self._gate.apreview(spec, args, run=ctx)
        return verdict.decision if verdict.enforced else Decision.ALLOW

    def _refuse(self, error: CallBlocked) -> NoReturn:
        # Unlike ModelRetry, this uses no retry, so repeated refusals do not end the run.
        raise ToolFailed(self._gate.refusal(error)) from None


def _as_text(value: Any) -> str:
    """What the model reads of a result or an error. The value's own `repr` may leave some of that out."""
    if isinstance(value, ValidationError):
        return value.json(include_url=False)
    return value.message if isinstance(value, ModelRetry | ToolFailed) else repr(readable(value))


def _override(ctx: Run) -> ToolCallPart | None:
    """The running call, if it was approved with other arguments than the model's."""
    made, running = history.model_call(ctx, ctx.tool_call_id), internals.current_call(ctx)
    # Behind a gate tool the model's call has another name and shape, and PydanticAI allows no edit.
    is_edited = made and running and made.tool_name == running.tool_name and made.args != running.args
    return running if ctx.tool_call_approved and is_edited else None


def has_own_validator(validator: ArgsValidator | None) -> bool:
    """Whether the application has one, under any that `before_deferral` added."""
    return has_own_validator(vars(validator)["inner"]) if hasattr(validator, "guard") else validator is not None
