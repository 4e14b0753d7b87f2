"""`CustomsToolset`: the gate around any toolset."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from pydantic_ai import InstructionPart, RunContext
from pydantic_ai.tools import AgentDepsT
from pydantic_ai.toolsets import AbstractToolset, ToolsetTool, WrapperToolset

from toolcustoms import Customs
from toolcustoms.gate import GateOptions
from toolcustoms_pydantic_ai.delegation import notice_start
from toolcustoms_pydantic_ai.guard import Guard, has_own_validator
from toolcustoms_pydantic_ai.internals import function_behind
from toolcustoms_pydantic_ai.servers import server_instructions
from toolcustoms_pydantic_ai.target import Target


@dataclass(kw_only=True)
class _StubbedTool(ToolsetTool[AgentDepsT]):
    source_tool: ToolsetTool[AgentDepsT]


@dataclass(init=False)
class CustomsToolset(WrapperToolset[AgentDepsT]):
    """Inspects the definitions, calls and results of every tool in `toolset`."""

    checkpoint: Guard

    def __init__(
        self,
        customs: Customs | None = None,
        toolset: AbstractToolset[AgentDepsT] | None = None,
        *,
        wrapped: AbstractToolset[AgentDepsT] | None = None,
        checkpoint: Guard | None = None,
        **options: Unpack[GateOptions],
    ) -> None:
        # PydanticAI rebuilds a wrapper with `dataclasses.replace`, which passes `wrapped` and `checkpoint`.
        if wrapped is not None and checkpoint is not None:
            self.wrapped, self.checkpoint = wrapped, checkpoint
        elif customs is not None and toolset is not None:
            self.wrapped, self.checkpoint = toolset, Guard(customs, **options)
        else:
            raise TypeError("CustomsToolset takes a Customs and the toolset to guard")

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> AbstractToolset[AgentDepsT]:
        notice_start(ctx)
        return await super().for_run(ctx)

    async def get_instructions(self, ctx: RunContext[AgentDepsT]) -> Sequence[str | InstructionPart]:
        given = await super().get_instructions(ctx) or []
        parts = [given] if isinstance(given, str | InstructionPart) else given
        servers = server_instructions(self.wrapped)
        blocked = [each.text for each in servers if each.text and await self.checkpoint.blocks(each.spec)]
        return [part for part in parts if not any(text in _text_of(part) for text in blocked)]

    async def get_tools(self, ctx: RunContext[AgentDepsT]) -> dict[str, ToolsetTool[AgentDepsT]]:
        tools = await super().get_tools(ctx)
        await self.checkpoint.settle(ctx, lambda name: _target(tools[name]) if name in tools else None)
        return {name: await self._as_offered(tool) for name, tool in tools.items()}

    async def _as_offered(self, tool: ToolsetTool[AgentDepsT]) -> ToolsetTool[AgentDepsT]:
        if tool.tool_def.defer:
            validator = self.checkpoint.before_deferral(_target(tool), tool.args_validator_func)
            tool = replace(tool, args_validator_func=validator)
        shown = await self.checkpoint.shown_definition(tool.tool_def)
        if shown is tool.tool_def:
            return tool
        return _StubbedTool(
            toolset=self,
            tool_def=shown,
            max_retries=tool.max_retries,
            args_validator=tool.args_validator,
            args_validator_func=tool.args_validator_func,
            source_tool=tool,
        )

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[AgentDepsT], tool: ToolsetTool[AgentDepsT]
    ) -> Any:
        real = tool.source_tool if isinstance(tool, _StubbedTool) else tool
        return await self.checkpoint.call(
            _target(real), tool_args, ctx, lambda args: self.wrapped.call_tool(name, args, ctx, real)
        )


def _text_of(part: str | InstructionPart) -> str:
    return part if isinstance(part, str) else part.content


def _target(tool: ToolsetTool[Any]) -> Target:
    return Target(
        tool.tool_def, tool.args_validator, function_behind(tool), not has_own_validator(tool.args_validator_func)
    )
