"""`customs_guardrail`: the gate as a plain tool input guardrail."""

from __future__ import annotations

from typing import Any, Unpack

from agents import FunctionTool, ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_openai_agents._checkpoint import GUARDRAIL_NAME, Checkpoint, guardrail_output, may_await_approval


def customs_guardrail(customs: Customs, **options: Unpack[GateOptions]) -> ToolInputGuardrail[Any]:
    """A guardrail for the `tool_input_guardrails` of a function tool or an MCP server.

    It cannot hide a poisoned definition from the model or stop a direct `on_invoke_tool`; `guard_tools` does both.
    """
    gate = Gate(customs, **options)
    known: dict[str, tuple[FunctionTool, Checkpoint]] = {}

    async def check(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        ctx, name = data.context, data.context.qualified_tool_name
        tools = [tool for tool in data.agent.tools if isinstance(tool, FunctionTool) and tool.qualified_name == name]
        if len(tools) != 1:  # a guardrail is not told its tool, and an MCP server's are not in the agent's list
            return guardrail_output(await Checkpoint(gate, name).refusal(ctx, ctx.tool_arguments))
        [tool] = tools
        entry = known.get(name)
        if entry is None or entry[0] is not tool:
            entry = known[name] = tool, Checkpoint(gate, tool)
        validate = not may_await_approval(tool, ctx)
        return guardrail_output(await entry[1].refusal(ctx, ctx.tool_arguments, validate=validate))

    return ToolInputGuardrail(check, name=GUARDRAIL_NAME)
