"""`guard_agent`: a guarded copy of an agent and of every agent that it can reach."""

from __future__ import annotations

import copy
from typing import Any, TypeVar, Unpack, cast

from agents import Agent, FunctionTool, Handoff, Tool

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_openai_agents import internals
from toolcustoms_openai_agents.internals import Run
from toolcustoms_openai_agents.journal import journal, read_dialogue, start_turn
from toolcustoms_openai_agents.probes import verify_sdk
from toolcustoms_openai_agents.run_memory import memory
from toolcustoms_openai_agents.tools import aguard_tool, guard_tool, guards_of, is_guarded

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])
Link = Agent[Any] | Handoff[Any, Any]

_GUARDED_BY = "_toolcustoms_guarded_by"


def guard_agent(customs: Customs, agent: AnyAgent, **options: Unpack[GateOptions]) -> AnyAgent:
    """A copy of `agent` with its tools, MCP servers' tools, handoff targets and agents used as tools all guarded.

    The originals are left as they are. Run the copy, and give the copy to `RunState.from_string`.
    """
    if not isinstance(agent, Agent):
        raise TypeError(f"guard_agent takes an Agent, not a {type(agent).__name__}")
    verify_sdk()
    return cast(AnyAgent, _Copies(Gate(customs, read_dialogue, **options), {}).agent(agent))


class _Copies:
    """Each agent is copied once, so handoffs that form a cycle still do."""

    def __init__(self, gate: Gate, made: dict[int, tuple[Agent[Any], Agent[Any]]], *, is_late: bool = False) -> None:
        self._gate, self._made, self._is_late = gate, made, is_late

    def agent(self, agent: Agent[Any]) -> Agent[Any]:
        if id(agent) in self._made:
            return self._made[id(agent)][1]
        if self._is_late and hasattr(agent, _GUARDED_BY):  # agents that were guarded apart, and then linked
            return agent
        guarded = copy.copy(agent)
        self._made[id(agent)] = self._made[id(guarded)] = agent, guarded
        guarded.tools = [guard_tool(self._gate, self._with_inner_agent(tool)) for tool in agent.tools]
        vars(guarded)["handoffs"] = [self._handoff(handoff) for handoff in agent.handoffs]
        guarded.mcp_servers = list(agent.mcp_servers)
        guarded.__class__ = self._listing_guarded_tools(type(agent), tuple(guarded.tools))
        return guarded

    def _for_one_run(self) -> _Copies:
        # Agents that are made while a run goes on must not be kept for ever.
        return _Copies(self._gate, dict(self._made), is_late=self._is_late)

    def _with_inner_agent(self, tool: Tool) -> Tool:
        inner = internals.inner_agent(tool)
        if inner is None or not isinstance(tool, FunctionTool):
            return tool
        moved = internals.with_inner_agent(tool, self.agent(inner))
        if moved is None:
            self._gate.cannot_guard(tool.name, "its invoker was replaced; use guard_agent on the agent inside it")
        return moved or tool

    def _handoff(self, handoff: Link) -> Link:
        if isinstance(handoff, Agent):
            return self.agent(handoff)

        async def invoke(run: Run, text: str) -> Agent[Any]:
            return self._for_one_run().agent(await handoff.on_invoke_handoff(run, text))

        guarded = copy.copy(handoff)
        guarded.on_invoke_handoff = invoke
        setattr(guarded, _GUARDED_BY, ())
        if target := internals.handoff_target(handoff):
            internals.set_handoff_target(guarded, self.agent(target))
        return guarded

    def _listing_guarded_tools(self, base: type[Agent[Any]], settled: tuple[Tool, ...]) -> type[Agent[Any]]:
        """A subclass, so that `clone()` keeps the guard. MCP servers' tools appear only in this listing."""

        async def get_all_tools(agent: Agent[Any], run_context: Run) -> list[Tool]:
            if unraised := memory(run_context).unraised:
                raise unraised.pop(0)
            start_turn(run_context, agent)
            tools = []
            for tool in await base.get_all_tools(agent, run_context):
                if not is_guarded(self._gate, tool) and not any(tool is known for known in settled):
                    tool = await aguard_tool(self._gate, self._for_one_run()._with_inner_agent(tool))
                for guard in guards_of(tool):
                    await guard.on_listing(run_context)
                tools.append(tool)
            return tools

        async def get_system_prompt(agent: Agent[Any], run_context: Run) -> str | None:
            prompt = await base.get_system_prompt(agent, run_context)
            journal(run_context).note_instructions(prompt)
            return prompt

        def get_handoffs(agent: Agent[Any]) -> list[Link]:
            """The SDK has no hook for listing them, and a saved state finds its agents here before any run."""
            links: list[Link] = vars(agent)["handoffs"]
            if isinstance(links, list) and not all(map(_is_settled, links)):
                late = [_Copies(each._gate, dict(each._made), is_late=True) for each in layers]
                links = vars(agent)["handoffs"] = [_through(late, link) for link in links]
            return links

        layers = (*getattr(base, _GUARDED_BY, ()), self)
        members = {
            "get_all_tools": get_all_tools,
            "get_system_prompt": get_system_prompt,
            "handoffs": property(get_handoffs, lambda agent, links: vars(agent).update(handoffs=links)),
        }
        return type(base.__name__, (base,), {**members, _GUARDED_BY: layers, "__module__": base.__module__})


def _is_settled(link: object) -> bool:
    return hasattr(link, _GUARDED_BY) or not isinstance(link, Agent | Handoff)


def _through(layers: list[_Copies], link: Link) -> Link:
    if not _is_settled(link):
        for copies in layers:
            link = copies._handoff(link)
    return link
