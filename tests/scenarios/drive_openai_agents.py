import asyncio
from functools import partial

from agents import Agent, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from tests.scenarios.harness import FINAL_ANSWER, Driver, Transcript
from toolcustoms_openai_agents import customs_guardrail, guard_tools


def scripted_agent(tools, calls, **settings):
    turns = [[function_call(name, args, call_id=f"call-{turn}")] for turn, (name, args) in enumerate(calls)]
    model = ScriptedModel([*turns, [assistant_message(FINAL_ANSWER)]])
    return Agent(name="agent", model=model, tools=tools, **settings)


def results_sent(agent):
    return [item["output"] for item in agent.model.last_call.input if item.get("type") == "function_call_output"]


def with_guardrail(customs, tools, **options):
    guardrail = customs_guardrail(customs, **options)
    return [function_tool(tool, tool_input_guardrails=[guardrail]) for tool in tools]


async def run_streamed(agent, prompt):
    result = Runner.run_streamed(agent, prompt)
    async for _ in result.stream_events():
        pass
    return result


def drive(guard, run, customs, tools, calls, **options):
    tools = list(map(function_tool, tools)) if customs is None else guard(customs, tools, **options)
    agent = scripted_agent(tools, calls)
    result = asyncio.run(run(agent, "go"))
    shown = {tool.name: (tool.description, tool.params_json_schema) for tool in agent.model.first_call.tools}
    return Transcript(shown, results_sent(agent), result.final_output)


# The SDK always runs tools on an event loop; `Runner.run_sync` only starts one.
DRIVERS = [
    Driver(f"openai-agents-{entry}-{mode}", partial(drive, guard, run), is_async=True, screens_definitions=screens)
    for entry, guard, screens in [("tools", guard_tools, True), ("guardrail", with_guardrail, False)]
    for mode, run in [("async", Runner.run), ("streamed", run_streamed)]
]
