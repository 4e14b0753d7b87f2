"""`CustomsToolset`: the gate around any toolset."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Unpack

from pydantic_ai import RunContext
from pydantic_ai.tools import AgentDepsT
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_pydantic_ai.checkpoint import guarded_call, screened


@dataclass(kw_only=True)
class _StubbedTool(ToolsetTool[AgentDepsT]):
    real: ToolsetTool[AgentDepsT]


@dataclass(init=False)
class CustomsToolset(WrapperToolset[AgentDepsT]):
    """Inspects the definitions and the calls of every tool in `toolset`."""

    gate: Gate

    def __init__(
        self,
        customs: Customs | None = None,
        toolset: AbstractToolset[AgentDepsT] | None = None,
        *,
        wrapped: AbstractToolset[AgentDepsT] | None = None,
        gate: Gate | None = None,
        **options: Unpack[GateOptions],
    ) -> None:
        # PydanticAI rebuilds a wrapper with `dataclasses.replace`, which passes `wrapped` and `gate`.
        if wrapped is not None and gate is not None:
            self.wrapped, self.gate = wrapped, gate
        elif customs is not None and toolset is not None:
            self.wrapped, self.gate = toolset, Gate(customs, **options)
        else:
            raise TypeError("CustomsToolset takes a Customs and the toolset to guard")

    async def get_tools(self, ctx: RunContext[AgentDepsT]) -> dict[str, ToolsetTool[AgentDepsT]]:
        return {name: self._screened(tool) for name, tool in (await super().get_tools(ctx)).items()}

    def _screened(self, tool: ToolsetTool[AgentDepsT]) -> ToolsetTool[AgentDepsT]:
        shown = screened(self.gate, tool.tool_def)
        if shown is tool.tool_def:
            return tool
        return _StubbedTool(
            toolset=self, tool_def=shown, max_retries=tool.max_retries, args_validator=tool.args_validator, real=tool
        )

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[AgentDepsT], tool: ToolsetTool[AgentDepsT]
    ) -> Any:
        if isinstance(tool, _StubbedTool):
            tool = tool.real
        return await guarded_call(
            self.gate, tool.tool_def, tool_args, ctx, lambda args: self.wrapped.call_tool(name, args, ctx, tool)
        )
