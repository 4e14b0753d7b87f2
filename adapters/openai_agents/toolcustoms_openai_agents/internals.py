"""Every use of the SDK's private names. `probes.py` tries those that could fail in silence."""

from __future__ import annotations

import copy
import inspect
import weakref
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial, wraps
from types import CellType, FunctionType
from typing import Any, cast

from agents import (
    Agent,
    ComputerTool,
    FunctionTool,
    Handoff,
    ItemHelpers,
    RunContextWrapper,
    RunState,
    ToolApprovalItem,
)
from agents.items import InputItem
from agents.tool_context import ToolContext

from toolcustoms import CallBlocked
from toolcustoms.gate import relying_on
from toolcustoms_openai_agents.errors import for_sdk
from toolcustoms_openai_agents.frames import calling_frames, live_frames

PACKAGES = ("toolcustoms-openai-agents", "openai-agents")

with relying_on(PACKAGES, "an import"):
    from agents._function_tool_arguments import PreparedFunctionArguments
    from agents.agent_tool_state import get_agent_tool_state_scope, peek_agent_tool_run_result
    from agents.function_schema import FuncSchema
    from agents.run_context import _ApprovalRecord
    from agents.run_internal.guardrails import _input_guardrail_tool_gate
    from agents.tool import (
        _FailureHandlingFunctionToolInvoker,
        _get_computer_initializer,
        _get_function_tool_invoke_context,
        get_function_tool_origin,
    )
    from agents.util._approvals import evaluate_needs_approval_setting

Run = RunContextWrapper[Any]
Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]
Around = Callable[[Invoke, ToolContext[Any], str], Awaitable[Any]]

_CARRIED = "toolcustoms:"  # not a valid tool name, so no tool's approvals share it
_RUN_LOOPS = ("_run_impl", "start_streaming")


class _Escape(BaseException):
    """Takes a block past a tool's error handler, which catches every `Exception`."""


class GuardedInvoker(_FailureHandlingFunctionToolInvoker):
    """Runs a check outside the tool's error handler, which would swallow a block."""

    def __init__(self, tool: FunctionTool, around: Around) -> None:
        self._unguarded = copy.copy(tool)
        self._invoke_tool_impl = self._unguarded.on_invoke_tool
        self._around = around

    def __agents_bind_function_tool__(self, function_tool: FunctionTool) -> GuardedInvoker:
        # A copy of the tool may have a name or an error handler of its own.
        unguarded = object.__new__(type(function_tool))
        vars(unguarded).update(
            vars(function_tool), on_invoke_tool=self._invoke_tool_impl, needs_approval=self._unguarded.needs_approval
        )
        return GuardedInvoker(unguarded, self._around)

    def prepare_arguments(self, input: str, tool_name: str) -> PreparedFunctionArguments | None:
        # The SDK pauses if validation would alter the arguments, since a callback sees them as sent. Ours sees the
        # validated values, so that rule is kept only for the application's own callback.
        return _prepare(self._unguarded, input, tool_name) if callable(self._unguarded.needs_approval) else None

    async def __call__(self, ctx: ToolContext[Any], input: str) -> Any:
        return await self._around(self._invoke, ctx, input)

    async def _invoke(self, ctx: ToolContext[Any], input: str) -> Any:
        invoke: Any = self._invoke_tool_impl
        # Reading a signature is slow, and the SDK's own invokers always take a `ToolContext`.
        if isinstance(ctx, ToolContext) and not isinstance(invoke, _FailureHandlingFunctionToolInvoker):
            ctx = cast(ToolContext[Any], _get_function_tool_invoke_context(self._unguarded, ctx))
        if not self._unguarded._is_agent_tool or type(invoke) is not _FailureHandlingFunctionToolInvoker:
            return await invoke(ctx, input)
        escaping = copy.copy(invoke)
        escaping._invoke_tool_impl = partial(_escape_blocks, invoke._invoke_tool_impl)
        try:
            return await escaping(ctx, input)
        except _Escape as escape:
            raise for_sdk(escape.args[0]) from None


async def _escape_blocks(invoke: Invoke, ctx: ToolContext[Any], text: str) -> Any:
    try:
        return await invoke(ctx, text)
    except CallBlocked as error:
        raise _Escape(error) from None


class Validator:
    """The validation of a `@function_tool`, run early so that the check sees the very objects that the body gets."""

    def __init__(self, name: str, validate: Callable[[str, str], PreparedFunctionArguments]) -> None:
        self._name = name
        self._validate = validate
        self._schema: FuncSchema = inspect.getclosurevars(validate).nonlocals["schema"]

    @classmethod
    def of(cls, tool: FunctionTool) -> Validator | None:
        """None for a tool that reads the JSON itself."""
        while isinstance(tool.on_invoke_tool, GuardedInvoker):
            tool = tool.on_invoke_tool._unguarded
        probe = _prepare(tool, "", tool.name)  # runs none of the application's code
        return None if probe is None else cls(tool.name, cast(Any, probe.owner))

    def validate(self, text: str) -> tuple[dict[str, Any], Any]:
        """The values by name, and what to give `stage`. No values if they are invalid."""
        try:
            prepared = self._validate(text, self._name)
        except Exception:
            return {}, None  # the invocation fails in the same way, and reports it as the tool is set up to
        injected = [None] if self._schema.takes_context else []
        bound = self._schema.signature.bind(*injected, *prepared.args, **prepared.kwargs)
        return dict(list(bound.arguments.items())[len(injected) :]), prepared


def stage(ctx: ToolContext[Any], text: str, prepared: Any) -> None:
    """Has the next invocation with `ctx` use these validated values."""
    ctx._function_tool_arguments = prepared and replace(prepared, arguments=text)


async def wants_approval(setting: Any, run: Run, subject: object, call_id: str) -> bool:
    return await evaluate_needs_approval_setting(setting, run, subject, call_id)


def run_identity(run: Run) -> object:
    """One object for a run's context and its tool contexts. A resumed or nested run has another."""
    return run._approvals


def carried(run: Run, name: str = "asks", *, create: bool = False) -> dict[str, str]:
    """Text that travels in `RunState`. It sits in an approval record that decides nothing."""
    if create:
        run._approvals.setdefault(_CARRIED + name, _ApprovalRecord())
    record = run._approvals.get(_CARRIED + name)
    return record.rejection_messages if record else {}


def decision_for(run: Run, call_id: str) -> bool | None:
    """The answer given to this very call. A standing one, such as `always_approve`, is not that."""
    answers = {run._get_per_call_approval_status_for_record(record, call_id) for record in run._approvals.values()}
    return False if False in answers else True if True in answers else None


def rejection_messages(run: Run, call_id: str) -> dict[str, str]:
    """Where the SDK looks, by call id, for what to tell the model about this rejected call."""
    return next(record.rejection_messages for record in run._approvals.values() if call_id in record.rejected)


def has_started(run: Run, call_id: str) -> bool:
    """Whether the call is past the SDK's approval step."""
    record = run._tool_invocations.get(call_id)
    return record is not None and record.executed


def continues_nested_run(ctx: ToolContext[Any]) -> bool:
    """Whether this invocation of an agent used as a tool picks up a run that paused inside it."""
    call = getattr(ctx, "tool_call", None)
    nested = call and peek_agent_tool_run_result(call, scope_id=get_agent_tool_state_scope(ctx))
    return bool(getattr(nested, "interruptions", None))


def is_agent_tool_run() -> bool:
    """Whether the current run was started by `agent.as_tool()`, guarded or not."""
    scope = _input_guardrail_tool_gate.get()
    # Releases differ in the name of its link to the calling run.
    return scope is not None and any(link for name, link in vars(scope).items() if name.endswith("parent"))


def has_unseen_turns() -> bool:
    """Whether earlier turns are with the provider, or past a session's limit. Known only inside `get_all_tools`."""
    # No hook or context is given these settings: they exist only as arguments of the turn that is calling us.
    listers = "run_single_turn", "run_single_turn_streamed", "check_pending_input"
    frame = next((each for each in calling_frames() if each.f_code.co_name in listers), None)
    if frame is None:
        return False
    if frame.f_code.co_name == "check_pending_input":  # lists tools for a queued message, without these settings
        return True
    turn = frame.f_locals
    server = turn["server_conversation_tracker"]
    settings = turn["run_config"].session_settings, getattr(turn["session"], "session_settings", None)
    limit = next((each.limit for each in settings if each and each.limit is not None), None)
    is_trimmed = limit is not None and len(turn["context_wrapper"].turn_input) > limit
    return is_trimmed or bool(server and (server.conversation_id or server.previous_response_id))


def added_input(run: Run) -> list[InputItem] | None:
    """What the run has admitted from `RunState.add_input` or an input queue. None if its state cannot be found."""
    # `on_llm_start` mixes these items with the work of filters, and a tool cannot register for it.
    scope = _input_guardrail_tool_gate.get()
    if scope is None:
        return None
    found = getattr(scope, "_toolcustoms_state", None)  # the scope lasts for one call of the runner, so we search once
    state = found and found()
    if not _is_state_of(state, run):
        loops = (frame for frame in live_frames() if frame.f_code.co_name in _RUN_LOOPS)
        state = next((each for loop in loops if _is_state_of(each := loop.f_locals.get("run_state"), run)), None)
        if state is None:
            return None
        vars(scope)["_toolcustoms_state"] = weakref.ref(state)
    return [item for item in cast(RunState[Any], state)._session_items if isinstance(item, InputItem)]


def _is_state_of(state: object, run: Run) -> bool:
    context = state._context if isinstance(state, RunState) else None
    return context is not None and run_identity(context) is run_identity(run)


def paused_call(state: RunState[Any, Any], item: ToolApprovalItem) -> tuple[Run | None, str | None]:
    """The run that an interruption belongs to, which may be a nested one, and its call id."""
    while nested := state._find_nested_approval_state(item):
        state, item = nested
    return state._context, RunContextWrapper._resolve_call_id(item)


def model_output(output: object) -> Any:
    """A function tool's result as the SDK sends it: text, or a list of content parts."""
    return ItemHelpers._convert_tool_output(output)


def inner_agent(tool: object) -> Agent[Any] | None:
    return tool._agent_instance if isinstance(tool, FunctionTool) else None


def with_inner_agent(tool: FunctionTool, agent: Agent[Any]) -> FunctionTool | None:
    """A copy of `other.as_tool(...)` that runs `agent`. None if the tool's invoker is not the SDK's."""
    moved = copy.copy(tool)
    moved._agent_instance = agent
    invoker = moved.on_invoke_tool
    if isinstance(invoker, GuardedInvoker):
        inner = with_inner_agent(invoker._unguarded, agent)
        if inner is None:
            return None
        moved.on_invoke_tool = GuardedInvoker(inner, invoker._around)
    elif isinstance(invoker, _FailureHandlingFunctionToolInvoker):
        invoker._invoke_tool_impl = _running(invoker._invoke_tool_impl, agent)
    else:
        return None
    return moved


def _running(function: Any, agent: Agent[Any]) -> Any:
    """The agent and every option of `as_tool` exist only in a closure. This copies it, and any decorators around it."""
    cells, inner = list(function.__closure__), getattr(function, "__wrapped__", None)
    if inner is None:
        cells[function.__code__.co_freevars.index("self")] = CellType(agent)
        return FunctionType(function.__code__, function.__globals__, closure=tuple(cells))
    moved = _running(inner, agent)
    cells[[cell.cell_contents for cell in cells].index(inner)] = CellType(moved)
    return wraps(moved)(FunctionType(function.__code__, function.__globals__, closure=tuple(cells)))


def handoff_target(handoff: Handoff[Any, Any]) -> Any:
    return handoff._agent_ref and handoff._agent_ref()


def set_handoff_target(handoff: Handoff[Any, Any], agent: Agent[Any]) -> None:
    handoff._agent_ref = weakref.ref(agent)


def computer_source(tool: ComputerTool[Any]) -> Any:
    """The computer, factory or provider that the tool was given. A run overwrites `tool.computer`."""
    return _get_computer_initializer(tool) or tool.computer


def mcp_server_name(tool: FunctionTool) -> str | None:
    origin = get_function_tool_origin(tool)
    return origin.mcp_server_name if origin else None


def _prepare(tool: FunctionTool, text: str, name: str) -> PreparedFunctionArguments | None:
    invoker = tool.on_invoke_tool
    return invoker.prepare_arguments(text, name) if isinstance(invoker, _FailureHandlingFunctionToolInvoker) else None
