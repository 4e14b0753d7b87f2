"""`guard_tools`: guarded copies of an agent's tools."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Unpack
from weakref import WeakKeyDictionary

from agents import (
    CodeInterpreterTool,
    FileSearchTool,
    FunctionTool,
    HostedMCPTool,
    ImageGenerationTool,
    ProgrammaticToolCallingTool,
    ShellTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolSearchTool,
    WebSearchTool,
    function_tool,
)
from agents.strict_schema import ensure_strict_json_schema
from agents.tool_context import ToolContext

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_openai_agents._checkpoint import GUARDRAIL_NAME, Checkpoint, guardrail_output, may_await_approval
from toolcustoms_openai_agents._internals import GuardedInvoker

_RUN_BY_PROVIDER = (
    CodeInterpreterTool,
    FileSearchTool,
    HostedMCPTool,
    ImageGenerationTool,
    ProgrammaticToolCallingTool,
    ToolSearchTool,
    WebSearchTool,
)


def guard_tools(
    customs: Customs, tools: Iterable[Tool | Callable[..., Any]], **options: Unpack[GateOptions]
) -> list[Tool]:
    """A guarded copy of each function tool or plain function. The originals are left as they are.

    A tool that the provider runs is returned as it is, with a warning. Any other kind raises `TypeError`.
    """
    gate = Gate(customs, **options)
    guarded: list[Tool] = []
    for tool in tools:
        if isinstance(tool, FunctionTool):
            guarded.append(_guard(gate, tool))
        elif isinstance(tool, _RUN_BY_PROVIDER) or (isinstance(tool, ShellTool) and tool.executor is None):
            warnings.warn(f"toolcustoms cannot guard {tool.name!r}: the provider runs it", stacklevel=2)
            guarded.append(tool)
        elif callable(tool):
            guarded.append(_guard(gate, function_tool(tool)))
        else:
            raise TypeError(
                f"guard_tools cannot guard a {type(tool).__name__}; pass a FunctionTool or a function in its place"
            )
    return guarded


def _guard(gate: Gate, tool: FunctionTool) -> FunctionTool:
    checkpoint = Checkpoint(gate, tool)
    # The guardrail decides, since it runs outside the tool's timeout and output schema. It leaves a pass that is good
    # for one invocation with that text. An invocation with no pass, such as a direct one, is checked on the spot.
    passes: WeakKeyDictionary[ToolContext[Any], str] = WeakKeyDictionary()

    async def before_call(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        ctx, text = data.context, data.context.tool_arguments
        if may_await_approval(guarded, ctx):  # guardrails then run twice, so leave it to the invocation
            return guardrail_output(None)
        refusal = await checkpoint.refusal(ctx, text)
        if refusal is None:
            passes[ctx] = text
        return guardrail_output(refusal)

    async def on_invoke(ctx: ToolContext[Any], text: str) -> str | None:
        if ctx in passes and passes.pop(ctx) == text:
            return None
        return await checkpoint.refusal(ctx, text)

    guarded = copy.copy(tool)
    guardrail: ToolInputGuardrail[Any] = ToolInputGuardrail(before_call, name=GUARDRAIL_NAME)
    guarded.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), guardrail]
    guarded.on_invoke_tool = GuardedInvoker(tool, on_invoke)
    if stub := gate.stub(checkpoint.spec):
        guarded.description = stub.description
        guarded.params_json_schema = ensure_strict_json_schema(dict(stub.input_schema))
        guarded.output_json_schema = None
    return guarded
