"""What each PydanticAI entry point adds to a scripted run that calls one tool."""

import statistics
from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, FunctionToolset
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from benchmarks.measure import compare, times
from toolcustoms import Customs
from toolcustoms_pydantic_ai import CustomsCapability, CustomsToolset, guard_tools

WARM_UP, ROUNDS = 10, 300


def shell(command: str) -> str:
    """Run a shell command."""
    return "exit 0"


async def respond(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
    call = ToolCallPart("shell", {"command": "git log --oneline | head -5"})
    return ModelResponse([call if len(messages) == 1 else TextPart("done")])


def measure(name: str, guarded: dict[str, Any], unguarded: dict[str, Any]) -> None:
    agents = [
        Agent(FunctionModel(respond), output_type=[str, DeferredToolRequests], **setup)
        for setup in (guarded, unguarded)
    ]
    taken = times(lambda agent: agent.run_sync("go"), agents * (WARM_UP + ROUNDS))[2 * WARM_UP :]
    compare(f"PydanticAI {name}", statistics.median(taken[::2]), statistics.median(taken[1::2]), 1.15)


def main() -> None:
    tools, toolset = {"tools": [shell]}, FunctionToolset[Any]([shell])
    measure("CustomsCapability", {**tools, "capabilities": [CustomsCapability(Customs())]}, tools)
    measure("CustomsToolset", {"toolsets": [CustomsToolset(Customs(), toolset)]}, {"toolsets": [toolset]})
    measure("guard_tools", {"tools": guard_tools(Customs(), [shell])}, tools)


if __name__ == "__main__":
    main()
