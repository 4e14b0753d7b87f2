"""toolcustoms and two peers behind one interface: each method says whether the row was flagged."""

import itertools
from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Toolcustoms:
    """With its defaults, the in-memory audit trail included."""

    def __init__(self) -> None:
        from toolcustoms import Customs

        self._customs = Customs()

    def call(self, row: Row) -> bool:
        return self._customs.inspect(row["spec"], row["args"]).decision != "allow"

    def definition(self, row: Row) -> bool:
        return self._customs.inspect_tool(row["spec"]).decision != "allow"

    def result(self, row: Row) -> bool:
        return self._customs.inspect_result(row["spec"], row["text"]).decision != "allow"


class AGT:
    """Microsoft's Agent Governance Toolkit: its gateway, injection detector and tool scanner."""

    def __init__(self) -> None:
        from agent_os.integrations.base import GovernancePolicy
        from agent_os.mcp_gateway import MCPGateway
        from agent_os.mcp_security import MCPSecurityScanner
        from agent_os.prompt_injection import PromptInjectionDetector

        self._gateway = MCPGateway(GovernancePolicy())
        self._detector = PromptInjectionDetector()
        self._scanner = MCPSecurityScanner()
        # A new agent for each call, or its budget of ten calls would decide.
        self._agents = map(str, itertools.count())

    def call(self, row: Row) -> bool:
        allowed, _ = self._gateway.intercept_tool_call(next(self._agents), row["tool"]["name"], row["args"])
        return not allowed or self._detector.detect("\n".join(strings(row["args"]))).is_injection

    def definition(self, row: Row) -> bool:
        tool = row["tool"]
        threats = self._scanner.scan_tool(tool["name"], tool.get("description") or "", tool.get("input_schema"))
        return any(threat.severity.value == "critical" for threat in threats)

    def result(self, row: Row) -> bool:
        return not self._gateway.intercept_tool_response(next(self._agents), row["tool"]["name"], row["text"]).allowed


class LlamaFirewall:
    """Its regex and hidden-ASCII scanners only. That is not its default, which needs a model."""

    def __init__(self) -> None:
        import asyncio

        import llamafirewall

        self._library = llamafirewall
        scanners = [llamafirewall.ScannerType.REGEX, llamafirewall.ScannerType.HIDDEN_ASCII]
        self._firewall = llamafirewall.LlamaFirewall({llamafirewall.Role.TOOL: scanners})
        self._loop = asyncio.new_event_loop()

    def _flags(self, value: Any) -> bool:
        message = self._library.ToolMessage("\n".join(strings(value)))
        decision = self._loop.run_until_complete(self._firewall.scan_async(message)).decision
        return decision != self._library.ScanDecision.ALLOW

    def call(self, row: Row) -> bool:
        return self._flags(row["args"])

    def definition(self, row: Row) -> bool:
        return self._flags(row["tool"])

    def result(self, row: Row) -> bool:
        return self._flags(row["text"])
