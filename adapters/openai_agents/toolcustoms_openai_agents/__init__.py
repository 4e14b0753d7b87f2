"""The toolcustoms firewall for OpenAI Agents SDK tools."""

from toolcustoms_openai_agents._guardrail import customs_guardrail
from toolcustoms_openai_agents._tools import guard_tools

__all__ = ["customs_guardrail", "guard_tools"]
