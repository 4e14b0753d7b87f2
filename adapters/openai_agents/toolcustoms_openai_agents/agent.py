"""`guard_agent`: a guarded copy of an agent and of every agent that it can reach."""

from __future__ import annotations

import copy
from collections import ChainMap
from collections.abc import MutableMapping
from typing import Any, TypeVar, Unpack, cast

from agents import Agent, FunctionTool, Handoff, Tool

from toolcustoms import Customs
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_openai_agents import internals
from toolcustoms_openai_agents.handoffs import Handoffs, Link
from toolcustoms_openai_agents.internals import Run
from toolcustoms_openai_agents.journal import journal, read_dialogue, start_turn
from toolcustoms_openai_agents.probes import verify_sdk
from toolcustoms_openai_agents.run_memory import memory
from toolcustoms_openai_agents.tools import aguard_tool, guard_tool, guards_of, is_guarded

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])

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
    """Each agent is copied once, so handoffs that form a cycle still do.

    Late copies are those of agents that were linked after `guard_agent` had returned.
    """

    def __init__(self, gate: Gate, made: MutableMapping[int, tuple[Link, Any]], *, is_late: bool = False) -> None:
        self._gate, self._made, self._is_late = gate, made, is_late

    def agent(self, agent: Agent[Any]) -> Agent[Any]:
        if id(agent) in self._made:
            return cast(Agent[Any], self._made[id(agent)][1])
        if self._is_late and self._has_guarded(agent):  # agents that were guarded apart, and then linked
            return agent
        # It is guarded before it is noted, because another run may take it while it is unfinished.
        guarded, settled = copy.copy(agent), list[Tool]()
        guarded.__class__ = self._guarded_class(type(agent), settled)
        vars(guarded)["handoffs"] = Handoffs(agent.handoffs, self._late_link, type(guarded))
        self._made[id(agent)] = self._made[id(guarded)] = agent, guarded
        guarded.tools = [guard_tool(self._gate, self._with_inner_agent(tool)) for tool in agent.tools]
        settled += guarded.tools
        if not self._is_late:  # a late copy follows the original's list, which may still be growing
            guarded.handoffs = [self._handoff(handoff) for handoff in agent.handoffs]
        guarded.mcp_servers = list(agent.mcp_servers)
        return guarded

    def _late_link(self, link: Link) -> Link:
        """The same copy each time, since a saved state tells agents apart by identity."""
        if not isinstance(link, Agent | Handoff) or self._has_guarded(link):
            return link
        if id(link) not in self._made:
            self._made[id(link)] = link, self._handoff(link)
        return cast(Link, self._made[id(link)][1])

    def _has_guarded(self, link: Link) -> bool:
        return any(each._gate.customs is self._gate.customs for each in getattr(link, _GUARDED_BY, ()))

    def _for_one_run(self) -> _Copies:
        # Agents that are made while a run goes on must not be kept for ever.
        return _Copies(self._gate, dict(self._made), is_late=self._is_late)

    def _for_one_list(self) -> _Copies:
        # Nor must those of a clone that serves one request.
        return _Copies(self._gate, ChainMap({}, self._made), is_late=True)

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
        setattr(guarded, _GUARDED_BY, (*getattr(handoff, _GUARDED_BY, ()), self))
        if target := internals.handoff_target(handoff):
            internals.set_handoff_target(guarded, self.agent(target))
        return guarded

    def _guarded_class(self, base: type[Agent[Any]], settled: list[Tool]) -> type[Agent[Any]]:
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

        def set_handoffs(agent: Agent[Any], links: list[Link]) -> None:
            late = [each._for_one_list() for each in layers]

            def guard(link: Link) -> Link:
                for copies in late:
                    link = copies._late_link(link)
                return link

            is_ours = isinstance(links, Handoffs) and links.owner is type(agent)  # from `clone()` or `+=`
            vars(agent)["handoffs"] = links if is_ours else Handoffs(links, guard, type(agent))

        layers = (*getattr(base, _GUARDED_BY, ()), self)
        members = {
            "get_all_tools": get_all_tools,
            "get_system_prompt": get_system_prompt,
            "handoffs": property(lambda agent: vars(agent)["handoffs"], set_handoffs),
        }
        return type(base.__name__, (base,), {**members, _GUARDED_BY: layers, "__module__": base.__module__})
