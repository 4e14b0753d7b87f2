"""The toolcustoms firewall for MCP servers and clients."""

from toolcustoms import VouchRefusedError
from toolcustoms_mcp.server import MCPServer, protect

__all__ = ["MCPServer", "VouchRefusedError", "protect"]
