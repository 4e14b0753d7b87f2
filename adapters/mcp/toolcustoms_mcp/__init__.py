"""The toolcustoms firewall for MCP servers and clients."""

from toolcustoms import VouchRefusedError
from toolcustoms_mcp.client import CustomsClientMiddleware, guard_mcp_call
from toolcustoms_mcp.server import MCPServer, protect

__all__ = ["CustomsClientMiddleware", "MCPServer", "VouchRefusedError", "guard_mcp_call", "protect"]
