"""Translates between PydanticAI and the gate, for every entry point."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from pydantic_ai import RunContext, ToolDefinition
from pydantic_ai.exceptions import ToolFailed

from toolcustoms import CallBlocked, ToolSpec
from toolcustoms.gate import Gate

_MCP_HINTS = {"read_only": "readOnlyHint", "destructive": "destructiveHint", "open_world": "openWorldHint"}


def to_spec(definition: ToolDefinition) -> ToolSpec:
    hints = {hint: getattr(definition.annotations, name, None) for name, hint in _MCP_HINTS.items()}
    return ToolSpec(
        name=definition.name,
        description=definition.description or "",
        input_schema=definition.parameters_json_schema,
        annotations={hint: value for hint, value in hints.items() if value is not None},
    )


def screened(gate: Gate, definition: ToolDefinition) -> ToolDefinition:
    """The definition that the model may see: the same object, or a neutral stub."""
    stub = gate.stub(to_spec(definition))
    if stub is None:
        return definition
    return replace(
        definition, description=stub.description, parameters_json_schema=dict(stub.input_schema), return_schema=None
    )


async def guarded_call(
    gate: Gate,
    definition: ToolDefinition,
    args: dict[str, Any],
    ctx: RunContext[Any],
    run: Callable[[dict[str, Any]], Awaitable[Any]],
) -> Any:
    # An `Iterable` parameter is validated lazily, and could be read only once.
    args = {name: list(value) if isinstance(value, Iterator) else value for name, value in args.items()}
    try:
        cleared = await gate.aclear(to_spec(definition), args, call_id=ctx.tool_call_id, run=ctx)
    except CallBlocked as error:
        # Unlike ModelRetry, this uses no retry, so repeated refusals do not end the run.
        raise ToolFailed(gate.refusal(error)) from None
    async with cleared:
        return await run(dict(cleared.args))
