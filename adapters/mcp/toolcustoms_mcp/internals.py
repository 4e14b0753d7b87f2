"""Every use of the MCP SDK's private names."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.tools import Tool


def registered_tool(server: MCPServer[Any], name: str) -> Tool | None:
    return server._tool_manager.get_tool(name)


def registered_tools(server: MCPServer[Any]) -> list[Tool]:
    return server._tool_manager.list_tools()


def wrap_handlers(server: MCPServer[Any], wrapper: Callable[..., Awaitable[Any]]) -> None:
    """Puts `wrapper(handler, context, params)` around every handler, outside all that extensions add."""
    server._lowlevel_server._handler_wrappers.insert(0, wrapper)


def validated(tool: Tool, arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments as the tool's body will get them, and JSON values that stand for no others. Raises `ValueError`."""
    metadata = tool.fn_metadata
    try:
        model = metadata.arg_model.model_validate(metadata.pre_parse_json(arguments))
    except Exception as error:  # a tool's own validator may raise anything
        raise ValueError("the arguments are invalid") from error
    received = model.model_dump_one_level()
    # A dump hides secrets and drops excluded fields. A credential for such a dump would cover any value of them.
    with suppress(Exception):
        dumped = model.model_dump(mode="json", by_alias=True, warnings=False)
        if dumped == arguments or metadata.arg_model.model_validate(dumped).model_dump_one_level() == received:
            return received, dumped
    return received, arguments
