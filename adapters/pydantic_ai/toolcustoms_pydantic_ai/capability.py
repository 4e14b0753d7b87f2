"""`CustomsCapability`: the gate around everything that an agent can call."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AsyncExitStack
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, Unpack

from pydantic_ai import CallToolsNode, RunContext, ToolDefinition
from pydantic_ai.capabilities import (
    AbstractCapability,
    AgentNode,
    CapabilityOrdering,
    CombinedCapability,
    WrapOutputProcessHandler,
    WrapToolExecuteHandler,
)
from pydantic_ai.messages import ToolCallPart, ToolReturn
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.output import OutputContext
from pydantic_ai.tools import AgentDepsT
from pydantic_ai.toolsets import AbstractToolset

from toolcustoms import Customs, ToolSpec
from toolcustoms.gate import GateOptions
from toolcustoms_pydantic_ai.arguments import as_shown
from toolcustoms_pydantic_ai.delegation import calling_tool
from toolcustoms_pydantic_ai.guard import Guard
from toolcustoms_pydantic_ai.instructions import screened
from toolcustoms_pydantic_ai.internals import output_functions
from toolcustoms_pydantic_ai.toolset import CustomsToolset

# Only `before_output_process` sees the final arguments, and only `wrap_output_process` sees how the function ended.
_output_scope: ContextVar[AsyncExitStack] = ContextVar("toolcustoms.output_scope")

_INHERITED_SERVERS = "claude_agent_inherit_mcp_servers"


class _AroundTools(AbstractCapability[AgentDepsT]):
    _guard: Guard

    # The inherited comparison would call two guards with different policies equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    async def wrap_tool_execute(
        self,
        ctx: RunContext[AgentDepsT],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        return await self._guard.around_capabilities(tool_def, ctx, lambda: handler(args))


class _Outermost(_AroundTools[AgentDepsT]):
    """A call is checked inside the other capabilities, and a result that they give can be seen only outside them."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")


class CustomsCapability(_AroundTools[AgentDepsT]):
    """Guards the tools, toolsets, external tools and output functions of an agent, or of one run."""

    def __init__(self, customs: Customs, **options: Unpack[GateOptions]) -> None:
        self._guard = Guard(customs, **options)

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> AbstractCapability[AgentDepsT]:
        """Inside a wrapper, such as `prefix_tools`, it may not take both ends of the chain."""
        root = ctx.root_capability or (ctx.agent and ctx.agent.root_capability)
        is_unwrapped = isinstance(root, CombinedCapability) and any(each is self for each in root.capabilities)
        return CombinedCapability([_Outermost(self._guard), self]) if is_unwrapped else self

    def get_wrapper_toolset(self, toolset: AbstractToolset[AgentDepsT]) -> AbstractToolset[AgentDepsT]:
        return CustomsToolset(wrapped=toolset, checkpoint=self._guard)

    async def before_model_request(
        self, ctx: RunContext[AgentDepsT], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        for tool in request_context.model_request_parameters.native_tools:
            if tool.kind != "tool_search":  # it only finds tools that are guarded
                self._guard.cannot_guard(tool.unique_id, "the model's provider runs it")
        parameters = await screened(request_context.model_request_parameters, ctx, self._guard.blocks)
        return replace(request_context, model_request_parameters=parameters)

    async def prepare_model_request(
        self, ctx: RunContext[AgentDepsT], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Only this hook knows which model serves each attempt."""
        if _inherits_servers(request_context.model, request_context.model_settings or {}):
            self._guard.cannot_guard(_INHERITED_SERVERS, "Claude Code runs the tools of those servers itself")
        return request_context

    async def before_node_run(
        self, ctx: RunContext[AgentDepsT], *, node: AgentNode[AgentDepsT]
    ) -> AgentNode[AgentDepsT]:
        """The `content` of a deferred result is checked here, because in the history it looks like the user's words."""
        if isinstance(node, CallToolsNode) and (results := node.tool_call_results):
            for call in node.model_response.tool_calls:
                result = results.get(call.tool_call_id)
                if not (isinstance(result, ToolReturn) and result.content):
                    continue
                content, notice = await self._guard.check(call.tool_name, result.content, ctx, call.tool_call_id)
                shown = {"return_value": notice, "content": None} if notice else {"content": content}
                results[call.tool_call_id] = replace(result, **shown)
        return node

    async def wrap_output_process(
        self,
        ctx: RunContext[AgentDepsT],
        *,
        output_context: OutputContext,
        output: Any,
        handler: WrapOutputProcessHandler,
    ) -> Any:
        async with AsyncExitStack() as scope:
            scope.callback(_output_scope.reset, _output_scope.set(scope))
            scope.enter_context(calling_tool(ctx))
            return await handler(output)

    async def before_output_process(
        self, ctx: RunContext[AgentDepsT], *, output_context: OutputContext, output: Any
    ) -> Any:
        if not output_context.has_function:
            return output
        functions = output_functions(ctx, output_context)
        if output_context.function_name is None:
            for function in functions:
                self._guard.cannot_guard(function.name, "PydanticAI does not say which output of a union it chose")
            return output
        [function] = functions
        args = {function.single_field_name: output} if function.single_field_name else output
        spec = ToolSpec(name=function.name, description=function.description or "", input_schema=function.json_schema)
        if cleared := await self._guard.clear_output(spec, as_shown(args, function), ctx):
            await _output_scope.get().enter_async_context(cleared)
        return output


def _inherits_servers(model: Model, given: Mapping[str, Any]) -> bool:
    """A model inside another adds its own settings after every hook has run."""
    settings = {**(model.settings or {}), **given}
    if isinstance(model, WrapperModel):
        return _inherits_servers(model.wrapped, settings)
    if isinstance(model, FallbackModel):
        return any(_inherits_servers(each, settings) for each in model.models)
    return bool(settings.get(_INHERITED_SERVERS))
