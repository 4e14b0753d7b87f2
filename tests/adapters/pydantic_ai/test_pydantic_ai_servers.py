"""MCP servers that come through the `MCP` capability: their gate tool, instructions and skills."""

import json
from importlib.util import find_spec

import pytest
from mcp.server import MCPServer
from pydantic_ai.capabilities import MCP

from tests.scenarios.drive_pydantic_ai import one_turn, resume_with
from tests.scenarios.test_calls import RISKY
from toolcustoms import CallNotApproved, Customs
from toolcustoms_pydantic_ai import CustomsCapability

needs_gate_tools = pytest.mark.skipif(not find_spec("pydantic_ai.toolsets._definition_gate"), reason="no gate tools")


@needs_gate_tools
@pytest.mark.parametrize(("answer", "kind"), [(True, "approval.granted"), (False, "approval.refused")])
def test_a_call_through_a_gate_tool_is_answered_once(answer, kind, shell, ran):
    customs, server = Customs(), MCPServer("local")
    server.add_tool(shell)
    setup = {"capabilities": [CustomsCapability(customs), MCP(local=server, id="srv").with_authority("none")]}
    call = ("call_mcp_5e12afea_tool", {"tool_name": "shell", "args_json": json.dumps({"command": RISKY})})
    paused = one_turn(setup, {"a": call}, user_prompt="go")
    assert list(paused.pending) == ["a"]
    assert not resume_with(setup, paused.saved, approvals={"a": answer}).pending
    with pytest.raises(CallNotApproved, match="replayed"):
        resume_with(setup, paused.saved, approvals={"a": True})
    assert ran == [RISKY] * answer
    assert next(iter(customs.audit_trail(kind=kind))).tool == "shell"
