"""Every use of the SDK's private names."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Awaitable, Callable
from typing import Any, cast

from agents import FunctionTool
from agents._function_tool_arguments import PreparedFunctionArguments
from agents.function_schema import FuncSchema
from agents.tool import (
    _FailureHandlingFunctionToolInvoker,
    _get_function_tool_invoke_context,
    get_function_tool_origin,
)
from agents.tool_context import ToolContext

Check = Callable[[ToolContext[Any], str], Awaitable[str | None]]
"""Gives None if the call may run, or else what to tell the model."""


class GuardedInvoker(_FailureHandlingFunctionToolInvoker):
    """Runs a check outside the tool's error handler, which would swallow a block.

    The SDK holds a `needs_approval` function to its rule about altered arguments only for invokers of this type.
    """

    def __init__(self, tool: FunctionTool, check: Check) -> None:
        self._unguarded = copy.copy(tool)
        self._invoke_tool_impl = self._unguarded.on_invoke_tool
        self._check = check

    def __agents_bind_function_tool__(self, function_tool: FunctionTool) -> GuardedInvoker:
        # A copy of the tool may have a name or an error handler of its own.
        unguarded = object.__new__(type(function_tool))
        vars(unguarded).update(vars(function_tool), on_invoke_tool=self._invoke_tool_impl)
        return GuardedInvoker(unguarded, self._check)

    def prepare_arguments(self, input: str, tool_name: str) -> PreparedFunctionArguments | None:
        return _prepare(self._unguarded, input, tool_name)

    async def __call__(self, ctx: ToolContext[Any], input: str) -> Any:
        refusal = await self._check(ctx, input)
        if refusal is not None:
            return refusal
        if isinstance(ctx, ToolContext):
            ctx = cast(ToolContext[Any], _get_function_tool_invoke_context(self._unguarded, ctx))
        return await self._invoke_tool_impl(ctx, input)


class Validator:
    """The validation of a `@function_tool`, run early so that the check sees the very objects that the body gets."""

    def __init__(self, name: str, validate: Callable[[str, str], PreparedFunctionArguments]) -> None:
        self._name = name
        self._validate = validate
        self._schema: FuncSchema = inspect.getclosurevars(validate).nonlocals["schema"]

    @classmethod
    def of(cls, tool: FunctionTool) -> Validator | None:
        """None for a tool that reads the JSON itself."""
        probe = _prepare(tool, "", tool.name)  # runs none of the application's code
        return None if probe is None else cls(tool.name, cast(Any, probe.owner))

    def stage(self, ctx: ToolContext[Any], text: str) -> dict[str, Any]:
        """The values that the next invocation with `ctx` will use, by name. Empty if they are invalid."""
        ctx._function_tool_arguments = None
        try:
            prepared = self._validate(text, self._name)
        except Exception:
            return {}  # the invocation fails in the same way, and reports it as the tool is set up to
        ctx._function_tool_arguments = prepared
        injected = [None] if self._schema.takes_context else []
        bound = self._schema.signature.bind(*injected, *prepared.args, **prepared.kwargs)
        return dict(list(bound.arguments.items())[len(injected) :])


def mcp_server_name(tool: FunctionTool) -> str | None:
    origin = get_function_tool_origin(tool)
    return origin.mcp_server_name if origin else None


def _prepare(tool: FunctionTool, text: str, name: str) -> PreparedFunctionArguments | None:
    invoker = tool.on_invoke_tool
    return invoker.prepare_arguments(text, name) if isinstance(invoker, _FailureHandlingFunctionToolInvoker) else None
