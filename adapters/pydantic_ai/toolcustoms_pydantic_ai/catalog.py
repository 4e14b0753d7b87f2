"""Deferred capabilities that the application is not known to have written, such as an MCP server's skills."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pydantic_ai import InstructionPart, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import CapabilityInstructionSource, InstructionDeltaPart

from toolcustoms_pydantic_ai.internals import CATALOG_OPENING


def foreign_ids(ctx: RunContext[Any]) -> list[str]:
    """Those that the agent was not built with. Asking what is ours, and not what is a skill, covers new sources too."""
    declared: list[AbstractCapability[Any]] = []
    if ctx.agent:
        ctx.agent.root_capability.apply(declared.append)
    return [
        id
        for id, capability in ctx.capabilities.items()
        if capability.defer_loading and not any(each is capability or each.id == id for each in declared)
    ]


def capability_of(part: InstructionPart | InstructionDeltaPart) -> str | None:
    return part.id.source.id if part.id and isinstance(part.id.source, CapabilityInstructionSource) else None


def is_foreign_catalog(text: str, own: Mapping[str, AbstractCapability[Any]]) -> bool:
    """Whether it is the catalog of deferred capabilities, and lists any but these."""
    for id, capability in own.items():  # a description may hold a list of its own
        text = text.replace(f"\n- {id}: {capability.description}", f"\n- {id}: ")
    ids = (entry.partition("\n")[0].partition(": ")[0] for entry in text.split("\n- ")[1:])
    return text.startswith(CATALOG_OPENING) and any(id not in own for id in ids)


def before_catalog(instructions: str) -> str:
    """Nothing marks the catalog's end in the joined instructions."""
    return instructions.partition(CATALOG_OPENING)[0]
