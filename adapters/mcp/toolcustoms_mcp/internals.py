"""Every use of the MCP SDK's private names."""

from __future__ import annotations

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.tools import Tool


def registered_tool(server: MCPServer[Any], name: str) -> Tool | None:
    return server._tool_manager.get_tool(name)


def registered_tools(server: MCPServer[Any]) -> list[Tool]:
    return server._tool_manager.list_tools()


def validated(tool: Tool, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments as the tool's body will get them, and the same as JSON values. Raises `ValueError`."""
    metadata = tool.fn_metadata
    model = metadata.arg_model.model_validate(metadata.pre_parse_json(arguments))
    return model.model_dump_one_level(), model.model_dump(mode="json", by_alias=True, warnings=False)
