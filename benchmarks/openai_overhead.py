"""What guarding adds to a scripted one-tool run in the OpenAI Agents SDK."""

import asyncio
import statistics
import time
from typing import Any

from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from benchmarks.measure import compare
from toolcustoms import Customs
from toolcustoms_openai_agents import customs_guardrail, guard_agent, guard_tools

WARM_UP, RUNS = 20, 300


def shell(command: str) -> str:
    """Run a shell command."""
    return "exit 0"


async def one_run(agent: Agent[Any], number: int) -> float:
    call = function_call("shell", {"command": f"git log --oneline | head -{number}"}, call_id=f"call-{number}")
    agent.model = ScriptedModel([[call], [assistant_message("done")]])
    start = time.perf_counter()
    result = await Runner.run(agent, "go", run_config=RunConfig(tracing_disabled=True))
    taken = time.perf_counter() - start
    if result.new_items[1].output != "exit 0":
        raise RuntimeError("the tool did not run")
    return taken


async def medians() -> dict[str, float]:
    plain = Agent(name="assistant", tools=[function_tool(shell)])
    railed = function_tool(shell, tool_input_guardrails=[customs_guardrail(Customs())])
    agents = {
        "unguarded": plain,
        "guard_tools": plain.clone(tools=guard_tools(Customs(), plain.tools)),
        "guard_agent": guard_agent(Customs(), plain),
        "customs_guardrail": plain.clone(tools=[railed]),
    }
    taken: dict[str, list[float]] = {name: [] for name in agents}
    for number in range(WARM_UP + RUNS):
        for name, agent in agents.items():
            taken[name].append(await one_run(agent, number))
    return {name: statistics.median(times[WARM_UP:]) for name, times in taken.items()}


def main() -> None:
    found = asyncio.run(medians())
    baseline = found.pop("unguarded")
    for name, median in found.items():
        compare(f"OpenAI Agents {name} / unguarded", median, baseline, 1.15)


if __name__ == "__main__":
    main()
