"""Tries what `internals.py` relies on, once, before anything is guarded. A moved name there could check less."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from opentelemetry.metrics import NoOpMeterProvider
from opentelemetry.trace import NoOpTracerProvider
from pydantic import Field
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, RunContext, Tool, ToolApproved
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from toolcustoms.gate import verify_framework
from toolcustoms_pydantic_ai import internals


@cache
def verify_pydantic_ai() -> None:
    probes = [a_call_knows_its_run_and_approval, a_rerouted_tool_runs_our_hooks, a_lone_argument_shows_its_aliases]
    verify_framework(internals.PACKAGES, probes)


async def a_call_knows_its_run_and_approval() -> bool:
    seen: list[object] = []

    async def probe(ctx: RunContext[Any], count: Annotated[int, Field(validation_alias="size")]) -> None:
        function = ctx.tool_manager and ctx.tool_manager.tools and ctx.tool_manager.tools["probe"]
        schema = internals.function_behind(function) if function else None
        call, current = internals.current_call(ctx), internals.get_current_run_context()
        seen.extend([schema and internals.parameter_aliases(schema), call and call.args, internals.approver(ctx)])
        seen.extend([internals.can_pause(ctx), current and internals.run_handle(current) is internals.run_handle(ctx)])
        seen.append(internals.run_handle(ctx) is not None)

    agent = _agent(Tool(probe, requires_approval=True))
    paused = await agent.run("go")
    yes = DeferredToolResults(approvals={"1": ToolApproved(override_args={"size": 2})}, answered_by={"1": "operator"})
    await agent.run(message_history=paused.all_messages(), deferred_tool_results=yes)
    return seen == [{"count": "size"}, {"size": 2}, "operator", True, True, True]


async def a_rerouted_tool_runs_our_hooks() -> bool:
    seen: list[object] = []

    async def probe(size: int) -> None:
        seen.append("unguarded")

    async def validate(ctx: RunContext[Any], size: int) -> None:
        seen.append(size)

    async def call(args: dict[str, Any], ctx: RunContext[Any]) -> None:
        seen.append(args)

    await _agent(internals.rerouted(Tool(probe), call, lambda _: validate)).run("go")
    return seen == [1, {"size": 1}]


@dataclass
class _Order:
    count: Annotated[int, Field(validation_alias="size")]


async def a_lone_argument_shows_its_aliases() -> bool:
    def probe(order: _Order) -> None: ...

    return internals.parameter_aliases(Tool(probe).function_schema) == {"count": "size"}


def _agent(tool: Tool[Any]) -> Agent[Any, Any]:
    async def respond(messages: list[ModelMessage], info: object) -> ModelResponse:
        return ModelResponse([ToolCallPart("probe", {"size": 1}, "1") if len(messages) == 1 else TextPart("done")])

    agent = Agent(FunctionModel(respond), name="probe", tools=[tool], output_type=[str, DeferredToolRequests])
    # Keeps it out of the application's traces. An instrumented run also shows no banner and checks for no updates.
    agent.instrument = InstrumentationSettings(tracer_provider=NoOpTracerProvider(), meter_provider=NoOpMeterProvider())
    return agent
