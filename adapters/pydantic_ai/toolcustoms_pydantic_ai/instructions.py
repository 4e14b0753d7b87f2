"""Takes blocked instructions out of a model request. Those of a deferred or lowered capability pass no toolset."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from pydantic_ai import InstructionPart, RunContext
from pydantic_ai.models import ModelRequestParameters

from toolcustoms import ToolSpec
from toolcustoms_pydantic_ai.catalog import capability_of, foreign_ids
from toolcustoms_pydantic_ai.servers import server_instructions

Blocks = Callable[[ToolSpec], Awaitable[bool]]

_WITHHELD = "(withheld by the security policy)"


async def screened(request: ModelRequestParameters, ctx: RunContext[Any], blocks: Blocks) -> ModelRequestParameters:
    for server in server_instructions(ctx.tool_manager.toolset) if ctx.tool_manager else []:
        if server.text and await blocks(server.spec):
            request = _without(request, [part for part in _in_history(request) if server.text in part.content])
    blocked: dict[str, str] = {}
    for id in foreign_ids(ctx):
        parts = [part for part in _in_history(request) if capability_of(part) == id]
        text, listed = InstructionPart.join(parts), _entry(request, id)
        if text and await blocks(ToolSpec(name="(capability instructions)", description=text, server=id)):
            request = _without(request, parts)
        if await blocks(ToolSpec(name="(capability description)", description=listed, server=id)):
            blocked[id] = listed
    # Longest first, or an entry that quotes another would no longer be found.
    for id in sorted(blocked, key=lambda id: -len(blocked[id])):
        request = _unlisted(request, id, blocked[id])
    return request


def _in_history(request: ModelRequestParameters) -> list[InstructionPart]:
    return [
        part for part in request.instruction_parts or () if request.instruction_visibility_of(part) == "via_history"
    ]


def _without(request: ModelRequestParameters, blocked: list[InstructionPart]) -> ModelRequestParameters:
    """They are emptied, because PydanticAI puts back the parts that a hook leaves out."""
    parts = request.instruction_parts
    return replace(
        request, instruction_parts=parts and [replace(part, content="") if part in blocked else part for part in parts]
    )


def _entry(request: ModelRequestParameters, id: str) -> str:
    """As this request gives it: in the catalog, or in a part of its own for a capability below operator authority."""
    for each in request.deferred_capabilities:
        if each.id == id and each.description:
            return f"{id}: {each.description}"
    lowered = (part.content for part in _in_history(request) if part.name == "description")
    return next((text for text in lowered if text.startswith(f"{id}: ")), id)


def _unlisted(request: ModelRequestParameters, id: str, text: str) -> ModelRequestParameters:
    parts = request.instruction_parts
    return replace(
        request,
        instruction_parts=parts and [replace(part, content=part.content.replace(text, _WITHHELD)) for part in parts],
        deferred_capabilities=[
            replace(each, description=None) if each.id == id else each for each in request.deferred_capabilities
        ],
    )
