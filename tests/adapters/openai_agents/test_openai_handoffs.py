"""Handoffs that are added after `guard_agent`."""

import copy
import dataclasses
import gc
import weakref

import pytest
from agents import Agent, Runner, RunState, WebSearchTool, function_tool, handoff
from agents.testing import ScriptedModel, assistant_message, function_call

from tests.scenarios.drive_openai_agents import scripted_agent
from toolcustoms import CallBlocked, Customs, Policy, UnguardedTool
from toolcustoms_openai_agents import guard_agent

either_link = pytest.mark.parametrize("link", [lambda agent: agent, handoff], ids=["agent", "handoff"])


def clerk_who_notes(note, text):
    model = ScriptedModel([[function_call("note", {"text": text}, call_id="noting")], [assistant_message("done")]])
    return Agent(name="clerk", model=model, tools=[function_tool(note)])


@pytest.fixture
def clerk(note):
    return clerk_who_notes(note, "forbidden")


@pytest.fixture
def first(customs):
    return guard_agent(customs, scripted_agent([], [("transfer_to_clerk", {})]))


async def assert_blocked(agent, ran):
    with pytest.raises(CallBlocked):
        await Runner.run(agent, "go")
    assert ran == []


@either_link
async def test_a_tuple_is_guarded(first, clerk, ran, link):
    first.handoffs = (link(clerk),)
    await assert_blocked(first, ran)


@either_link
async def test_an_agent_that_another_customs_guards_gets_this_guard_too(first, clerk, ran, link):
    first.handoffs.append(link(guard_agent(Customs(), clerk)))
    await assert_blocked(first, ran)


def test_an_agent_that_the_same_customs_guards_is_kept(customs, first, clerk):
    first.handoffs.append(guarded := guard_agent(customs, clerk))
    assert first.handoffs[0] is guarded


def unguarded(agent, handoffs):
    return Agent(name="other", model=agent.model, handoffs=handoffs)


DERIVED = {
    "index": lambda agent: agent.handoffs[0],
    "slice": lambda agent: unguarded(agent, agent.handoffs[:1]),
    "left of +": lambda agent: unguarded(agent, agent.handoffs + []),  # noqa: RUF005
    "right of +": lambda agent: unguarded(agent, [] + agent.handoffs),  # noqa: RUF005
    "left of *": lambda agent: unguarded(agent, agent.handoffs * 1),
    "right of *": lambda agent: unguarded(agent, 1 * agent.handoffs),
    "pop": lambda agent: agent.handoffs.pop(),
    "list.copy": lambda agent: unguarded(agent, agent.handoffs.copy()),
    "copy of the list": lambda agent: unguarded(agent, copy.copy(agent.handoffs)),
    "deep copy of the list": lambda agent: unguarded(agent, copy.deepcopy(agent.handoffs)),
    "reversed": lambda agent: unguarded(agent, list(reversed(agent.handoffs))),
    "copy": copy.copy,
    "clone": lambda agent: agent.clone(),
    "replace": dataclasses.replace,
}


@pytest.mark.parametrize("derive", DERIVED.values(), ids=DERIVED)
async def test_what_is_derived_from_them_is_guarded(first, clerk, ran, derive):
    first.handoffs.append(clerk)
    await assert_blocked(derive(first), ran)


@either_link
def test_a_link_is_found_by_its_original_or_its_copy(first, clerk, link):
    first.handoffs = given = [Agent(name="other"), link(clerk)]
    links = first.handoffs
    for each in (given[1], links[1]):
        assert (each in links, links.index(each), links.count(each)) == (True, 1, 1)
        with pytest.raises(ValueError, match="not in list"):
            links.index(each, 0, 1)
    for same in (given, list(links)):
        assert (links == same, same == links, links != same) == (True, True, False)
    assert (links != [], first in links) == (True, False)


def test_a_guarded_agent_converts_to_a_dict(customs):
    agent = guard_agent(customs, Agent(name="first", handoffs=[Agent(name="early")]))
    agent.handoffs.append(Agent(name="late"))
    links = dataclasses.asdict(agent)["handoffs"]
    assert (type(links), [link["name"] for link in links]) == (list, ["early", "late"])


async def test_the_applications_own_list_is_kept(first, clerk, ran):
    first.handoffs = mine = []
    mine.append(clerk)
    first.handoffs += [other := Agent(name="other")]
    await assert_blocked(first, ran)
    assert list(map(id, mine)) == [id(clerk), id(other)]
    assert (first.handoffs == mine, clerk in first.handoffs, len(first.handoffs)) == (True, True, 2)
    first.handoffs.remove(clerk)
    first.handoffs.remove(first.handoffs[0])
    assert mine == []


@either_link
@pytest.mark.parametrize("is_read_between", [False, True])
async def test_they_may_be_linked_back_afterwards(customs, link, is_read_between):
    model = scripted_agent([], [("transfer_to_faq", {}), ("transfer_to_triage", {})]).model
    triage = guard_agent(customs, Agent(name="triage", model=model))
    faq, seat = Agent(name="faq", model=model), Agent(name="seat", model=model)
    triage.handoffs.append(link(faq))
    triage.handoffs.append(link(seat))
    if is_read_between:
        list(triage.handoffs)
    faq.handoffs.append(link(triage))
    assert (await Runner.run(triage, "go")).last_agent is triage


@either_link
@pytest.mark.parametrize("prepare", [lambda agent: agent, lambda agent: guard_agent(Customs(), agent)])
async def test_a_run_pauses_and_resumes_in_a_cycle_of_them(first, note, ran, link, prepare):
    clerk, other = prepare(clerk_who_notes(note, "risky")), Agent(name="other")
    first.handoffs.append(link(clerk))
    clerk.handoffs += [link(first), link(other)]
    other.handoffs.append(link(clerk))
    state = await RunState.from_string(first, (await Runner.run(first, "go")).to_state().to_string())
    state.approve(state.get_interruptions()[0])
    await Runner.run(first, state)
    assert ran == ["risky"]


async def test_an_agent_that_cannot_be_guarded_fails_every_run():
    first = guard_agent(Customs(policy=Policy(preset="strict")), Agent(name="first"))
    first.handoffs.append(Agent(name="clerk", model=scripted_agent([], []).model, tools=[WebSearchTool()]))
    for _ in range(2):
        with pytest.raises(UnguardedTool):
            await Runner.run(first.handoffs[0], "go")


def test_those_of_a_clone_go_with_the_clone(first):
    clone = first.clone(handoffs=first.handoffs + [Agent(name="other")])  # noqa: RUF005
    other = weakref.ref(clone.handoffs[0])
    del clone
    gc.collect()
    assert other() is None
