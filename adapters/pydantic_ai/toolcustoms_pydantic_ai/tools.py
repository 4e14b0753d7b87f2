"""`guard_tools`: guarded copies of single tools."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Unpack

from pydantic_ai import RunContext, Tool, ToolDefinition

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_pydantic_ai.checkpoint import guarded_call, screened


def guard_tools(
    customs: Customs, tools: Iterable[Tool[Any] | Callable[..., Any]], **options: Unpack[GateOptions]
) -> list[Tool[Any]]:
    """One guarded tool for each `Tool` or plain function given. The originals are left unchanged."""
    gate = Gate(customs, **options)
    return [_guarded(gate, tool if isinstance(tool, Tool) else Tool(tool)) for tool in tools]


def _guarded(gate: Gate, original: Tool[Any]) -> Tool[Any]:
    async def prepared(ctx: RunContext[Any], definition: ToolDefinition) -> ToolDefinition | None:
        result = original.prepare(ctx, definition) if original.prepare else definition
        return await result if inspect.isawaitable(result) else result

    async def prepare(ctx: RunContext[Any], definition: ToolDefinition) -> ToolDefinition | None:
        shown = await prepared(ctx, definition)
        return shown and screened(gate, shown)

    async def call(args_dict: dict[str, Any], ctx: RunContext[Any]) -> Any:
        # A `prepare` function may have rewritten the definition that the model saw.
        definition = await prepared(ctx, original.tool_def) or original.tool_def
        return await guarded_call(gate, definition, args_dict, ctx, lambda args: schema.call(args, ctx))

    @functools.wraps(original.function)
    def unreachable(*args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(f"{original.name} is guarded, so only an agent can call it; build tools first, then guard them")

    schema = original.function_schema
    tool = copy.copy(original)
    # A toolset runs `function_schema.call`. Assigning `Tool.function` would guard nothing.
    tool.function_schema = copy.copy(schema)
    tool.function_schema.call = call  # type: ignore[method-assign]
    tool.function = tool.function_schema.function = unreachable
    tool.prepare = prepare
    return tool
