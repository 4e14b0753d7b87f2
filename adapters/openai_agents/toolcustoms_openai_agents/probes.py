"""Tries what `internals.py` relies on, once, before anything is guarded. A moved name there could check less."""

from __future__ import annotations

from functools import cache
from typing import Any

from agents import Agent, RunConfig, Runner, RunState, Tool, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call
from agents.tool_context import ToolContext

from toolcustoms.gate import verify_framework
from toolcustoms_openai_agents import internals
from toolcustoms_openai_agents.internals import Run


@cache
def verify_sdk() -> None:
    probes = [turns_kept_elsewhere_are_noticed, an_inner_agent_is_replaced, notes_and_answers_outlast_a_pause]
    verify_framework(internals.PACKAGES, [*probes, the_body_gets_the_inspected_values, added_input_is_read])


async def turns_kept_elsewhere_are_noticed() -> bool:
    unseen: list[bool] = []

    class Probe(Agent[Any]):
        async def get_all_tools(self, run_context: Run) -> list[Tool]:
            unseen.append(internals.has_unseen_turns())
            return []

    await Runner.run(Probe(name="probe", model=_model()), "go", run_config=_untraced())
    kept: dict[str, Any] = {"previous_response_id": "1", "run_config": _untraced()}
    await Runner.run(Probe(name="probe", model=_model()), "go", **kept)
    async for _ in Runner.run_streamed(Probe(name="probe", model=_model()), "go", **kept).stream_events():
        pass
    return unseen == [False, True, True]


async def an_inner_agent_is_replaced() -> bool:
    nested: list[bool] = []

    def instructions(run: Run, agent: Agent[Any]) -> str:
        nested.append(internals.is_agent_tool_run())
        return ""

    original = Agent(name="original", model=_model())
    tool = original.as_tool("probe", "A probe.", run_config=_untraced())
    moved = internals.with_inner_agent(tool, Agent(name="copy", model=_model(), instructions=instructions))
    assert moved is not None
    outer = Agent(name="outer", model=_model({"input": "go"}), tools=[moved], instructions=instructions)
    await Runner.run(outer, "go", run_config=_untraced())
    return internals.inner_agent(tool) is original and nested == [False, True, False]


async def notes_and_answers_outlast_a_pause() -> bool:
    seen: list[object] = []

    async def needs_approval(run: Run, args: object, call_id: str) -> bool:
        internals.carried(run, create=True).setdefault("note", str(internals.has_started(run, call_id)))
        return True

    @function_tool(needs_approval=needs_approval)
    async def probe(run: ToolContext[Any]) -> None:
        seen.extend([internals.carried(run), internals.decision_for(run, "1"), internals.has_started(run, "1")])

    agent = Agent(name="probe", model=_model({}), tools=[probe])
    paused = await Runner.run(agent, "go", run_config=_untraced())
    state = await RunState.from_string(agent, paused.to_state().to_string())
    [item] = state.get_interruptions()
    state.approve(item)
    await Runner.run(agent, state, run_config=_untraced())
    return seen == [{"note": "False"}, True, True]


async def added_input_is_read() -> bool:
    seen: list[object] = []

    def is_enabled(run: Run, agent: object) -> bool:
        seen[:] = [item.raw_item for item in internals.added_input(run) or ()]
        return True

    @function_tool(needs_approval=True, is_enabled=is_enabled)
    async def probe() -> None: ...

    agent = Agent(name="probe", model=_model({}), tools=[probe])
    saved = (await Runner.run(agent, "go", run_config=_untraced())).to_state().to_string()
    for is_streamed in (False, True):
        agent.model = _model()
        state = await RunState.from_string(agent, saved)
        state.approve(state.get_interruptions()[0])
        state.add_input("more")
        if is_streamed:
            async for _ in Runner.run_streamed(agent, state, run_config=_untraced()).stream_events():
                pass
        else:
            await Runner.run(agent, state, run_config=_untraced())
        if seen != [{"role": "user", "content": "more"}]:
            return False
    return True


async def the_body_gets_the_inspected_values() -> bool:
    values: list[object] = []

    @function_tool
    async def probe(numbers: list[int]) -> None:
        values.append(numbers)

    validator = internals.Validator.of(probe)

    async def around(invoke: internals.Invoke, run: ToolContext[Any], text: str) -> Any:
        assert validator is not None
        args, prepared = validator.validate(text)
        values.append(args["numbers"])
        internals.stage(run, text, prepared)
        return await invoke(run, text)

    probe.on_invoke_tool = internals.GuardedInvoker(probe, around)
    await Runner.run(Agent(name="probe", model=_model({"numbers": ["1"]}), tools=[probe]), "go", run_config=_untraced())
    return values == [[1], [1]] and values[0] is values[1]


def _model(*calls: dict[str, Any]) -> ScriptedModel:
    return ScriptedModel(
        [*([function_call("probe", args, call_id="1")] for args in calls), [assistant_message("done")]]
    )


def _untraced() -> RunConfig:
    return RunConfig(tracing_disabled=True)
