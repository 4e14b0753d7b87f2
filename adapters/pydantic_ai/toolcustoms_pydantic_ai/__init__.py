"""The toolcustoms firewall for PydanticAI."""

from toolcustoms_pydantic_ai.tools import guard_tools
from toolcustoms_pydantic_ai.toolset import CustomsToolset

__all__ = ["CustomsToolset", "guard_tools"]
