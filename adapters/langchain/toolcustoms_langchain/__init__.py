"""The toolcustoms firewall for LangChain tools."""

from toolcustoms_langchain._tools import guard_tools

__all__ = ["guard_tools"]
