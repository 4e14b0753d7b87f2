"""The instructions that MCP servers add to an agent's own. They are a stranger's text."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.toolsets import AbstractToolset

from toolcustoms import ToolSpec
from toolcustoms_pydantic_ai.internals import CapabilityOwnedToolset


class ServerInstructions(NamedTuple):
    toolset_id: str | None
    text: str

    @property
    def spec(self) -> ToolSpec:
        """Under the name that the MCP proxy gives them, so that one policy fits both."""
        return ToolSpec(name="(server instructions)", description=self.text, server=self.toolset_id)


def server_instructions(toolset: AbstractToolset[Any]) -> list[ServerInstructions]:
    """One for each server that may give any."""
    found: list[ServerInstructions] = []
    mcp = sys.modules.get("pydantic_ai.mcp")  # an optional part, which an application with servers has loaded

    def visit(leaf: Any) -> None:
        if mcp and isinstance(leaf, mcp.MCPToolset) and leaf.include_instructions:
            text = None
            with suppress(AttributeError):  # it has not connected yet
                text = leaf.instructions
            found.append(ServerInstructions(leaf.id, (text or "").strip()))

    toolset.apply(visit)
    return found


def deferred_with_servers(toolset: AbstractToolset[Any]) -> list[AbstractCapability[Any]]:
    """When one of these is loaded, its instructions and its servers' enter the history as one text."""
    found: list[AbstractCapability[Any]] = []

    def visit(each: AbstractToolset[Any]) -> None:
        if isinstance(each, CapabilityOwnedToolset) and each.capability.defer_loading and server_instructions(each):
            found.append(each.capability)

    toolset.apply(visit)
    return found
