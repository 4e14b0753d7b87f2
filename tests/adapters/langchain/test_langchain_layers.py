"""Results in each form that LangGraph takes, and calls that change between two guards."""

import asyncio
import copy
from collections import OrderedDict
from contextlib import nullcontext, suppress
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, wrap_tool_call
from langchain.tools import ToolRuntime
from langchain_core.load import dumpd
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import AfterValidator

from tests.scenarios.drive_langchain import PROMPT, THREAD, scripted, with_both, with_middleware, with_tools
from tests.scenarios.test_calls import POISON
from toolcustoms import CallBlocked, CallNotApproved, Customs, Finding, Policy
from toolcustoms_langchain import CustomsMiddleware, guard_tools

UPDATES = {
    "dict subclass": lambda own, text: OrderedDict(messages=[own, text]),
    "list pair": lambda own, text: {"messages": [own, ["user", text]]},
    "dumpd": lambda own, text: {"messages": [own, dumpd(HumanMessage(text))]},
    "dumpd of the result": lambda own, text: {"messages": [dumpd(own.model_copy(update={"content": text}))]},
}


@pytest.mark.parametrize("build", [with_middleware, with_tools])
@pytest.mark.parametrize("update", UPDATES.values(), ids=UPDATES)
@pytest.mark.parametrize("text", [POISON, "It is sunny."], ids=["poisoned", "harmless"])
def test_a_command_is_checked_in_any_form(build, update, text):
    def page(runtime: ToolRuntime) -> Command:
        """Read."""
        return Command(update=update(ToolMessage("Read.", tool_call_id=runtime.tool_call_id), text))

    state = build(scripted([("page", {})]), Customs(), [tool(page)]).invoke(PROMPT)
    assert any(text in message.text for message in state["messages"]) == (text != POISON)


def with_budget(**more):
    return Customs(policy=Policy(budgets={"r": {"window": "1h", "total": {"of": "amount", "max": 100}, **more}}))


def refund_of(validated, ran):
    def refund(amount: Annotated[int, AfterValidator(lambda _: validated)]) -> str:
        """Refund."""
        ran.append(amount)
        return "ok"

    return refund


def test_a_call_that_two_guards_ask_about_runs_after_two_approvals():
    customs, ran = with_budget(otherwise="ask"), []
    agent = with_both(scripted([("refund", {"amount": 200})]), customs, [refund_of(900, ran)], InMemorySaver())
    state = agent.invoke(PROMPT, THREAD)
    for amount in (200, 900):
        [ask] = state["__interrupt__"]
        assert (ask.value["args"], ran) == ({"amount": amount}, [])
        state = agent.invoke(Command(resume={ask.id: {"type": "approve"}}), THREAD)
    assert (ran, [use.used for use in customs.budgets()]) == ([900], [900])


def layered(customs, ran, first, second, third, checkpointer=None):
    """The middleware looks before and after the application's own, and the tool's guard after validation."""

    @wrap_tool_call
    def change(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": {"amount": second}}))

    model, tools = scripted([("refund", {"amount": first})]), guard_tools(customs, [refund_of(third, ran)])
    return create_agent(model, tools, middleware=[CustomsMiddleware(customs), change], checkpointer=checkpointer)


def test_an_amount_that_is_lowered_and_restored_counts_once():
    customs, ran = with_budget(), []
    layered(customs, ran, 100, 1, 100).invoke(PROMPT)
    assert (ran, [use.used for use in customs.budgets()]) == ([100], [100])


def test_three_guards_that_each_ask_run_the_call_after_three_approvals():
    customs, ran = with_budget(otherwise="ask"), []
    state = (agent := layered(customs, ran, 200, 500, 900, InMemorySaver())).invoke(PROMPT, THREAD)
    for _ in range(3):
        state = agent.invoke(Command(resume={state["__interrupt__"][0].id: {"type": "approve"}}), THREAD)
    assert (ran, [use.used for use in customs.budgets()]) == ([900], [900])


def test_one_approval_covers_three_guards_that_see_the_same_call():
    def doubt(call):
        if "amount" in call.args:
            yield Finding(detector="doubt", rule="doubt.refund", severity="medium", message="a refund")

    ran = []
    agent = layered(Customs(detectors=[doubt]), ran, 5, 5, 5, InMemorySaver())
    [request] = agent.invoke(PROMPT, THREAD)["__interrupt__"]
    agent.invoke(Command(resume={request.id: {"type": "approve"}}), THREAD)
    assert ran == [5]


def test_a_no_to_the_inner_guard_closes_its_request():
    customs, ran = with_budget(otherwise="ask"), []
    state = (agent := layered(customs, ran, 200, 200, 900, InMemorySaver())).invoke(PROMPT, THREAD)
    for answer in ("approve", "reject"):
        state = agent.invoke(Command(resume={state["__interrupt__"][0].id: {"type": answer}}), THREAD)
    assert (ran, list(customs.approvals.pending())) == ([], [])


APPROVE, REJECT = {"type": "approve"}, {"type": "reject"}


def edit_to(amount):
    return {"type": "edit", "edited_action": {"name": "refund", "args": {"amount": amount}}}


def resume(agent, decision, is_async=False):
    command = Command(resume={each.id: decision for each in agent.get_state(THREAD).interrupts})
    return asyncio.run(agent.ainvoke(command, THREAD)) if is_async else agent.invoke(command, THREAD)


@pytest.mark.parametrize("edit", [5, 90, 100, 101])
@pytest.mark.parametrize("validated", [10, 20], ids=["as counted", "raised by validation"])
def test_an_edit_at_the_inner_guard_counts_what_it_adds(edit, validated):
    def doubt(call):
        if call.args.get("notify"):  # a default, which only the tool's guard sees
            yield Finding(detector="doubt", rule="doubt.refund", severity="medium", message="a refund")

    ran, validator = [], AfterValidator(lambda given: validated if given == 10 else given)

    def refund(amount: Annotated[int, validator], notify: bool = True) -> str:
        """Refund."""
        ran.append(amount)
        return "ok"

    budget = {"window": "1h", "calls": 1, "total": {"of": "amount", "max": 100}}
    customs = Customs(detectors=[doubt], policy=Policy(budgets={"r": budget}))
    agent = with_both(scripted([("refund", {"amount": 10})]), customs, [refund], InMemorySaver())
    agent.invoke(PROMPT, THREAD)
    with pytest.raises(CallBlocked, match="budget") if edit > 100 else nullcontext():
        resume(agent, edit_to(edit))
    assert ran == ([] if edit > 100 else [edit])
    assert {use.measure: use.used for use in customs.budgets()} == {"calls": 1, "total": max([10, *ran])}


def under_middleware(outer, tools, model, saver):
    return with_middleware(model, outer, tools, saver)


def under_a_tool_guard(_, tools, model, saver):
    """It sees the validated amount too, so it has no budget."""
    return with_tools(model, Customs(), tools, saver)


def under_two_guards(outer, tools, model, saver):
    return with_middleware(model, outer, guard_tools(Customs(), tools), saver)


def swapped_in_later(outer, tools, model, saver):
    """The outer guard is never shown the guarded tool."""

    class Swap(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            return handler(request.override(tool=tools[0]))

    return create_agent(model, [refund_of(0, [])], middleware=[CustomsMiddleware(outer), Swap()], checkpointer=saver)


def paused_at_the_inner_guard(build, amount, ran):
    """The inner `Customs`, and a function that answers its request from the same saved state each time."""
    outer, inner, saver = with_budget(otherwise="ask"), with_budget(otherwise="ask"), InMemorySaver()
    tools = guard_tools(inner, [refund_of(900, ran)])
    agent = build(outer, tools, scripted([("refund", {"amount": amount})]), saver)
    agent.invoke(PROMPT, THREAD)
    if amount > 100:  # the outer guard asks first
        resume(agent, APPROVE)
    assert [request.args for request in inner.approvals.pending()] == [{"amount": 900}]

    def answer(decision, is_async=False, tools=tools):
        again = InMemorySaver()
        again.storage, again.writes, again.blobs = copy.deepcopy((saver.storage, saver.writes, saver.blobs))
        return resume(build(outer, tools, scripted([]), again), decision, is_async)

    return inner, answer


@pytest.mark.parametrize(
    ("build", "amount"),
    [
        (under_middleware, 10),
        (under_middleware, 200),
        (under_two_guards, 10),
        (under_two_guards, 200),
        (under_a_tool_guard, 10),
    ],
)
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
def test_a_no_settles_the_request_of_another_customs(build, amount, is_async):
    inner, answer = paused_at_the_inner_guard(build, amount, ran := [])
    for _ in range(2):
        answer(REJECT | {"by": "dana"}, is_async)
    assert list(inner.approvals.pending()) == []
    [refusal] = [event for event in inner.audit_trail() if event.kind == "approval.refused"]
    assert (refusal.detail["by"], refusal.detail["refusal"]) == ("dana", "declined")
    with suppress(CallNotApproved):
        answer(APPROVE, is_async)
    assert ran == []


@pytest.mark.parametrize("later", [APPROVE, edit_to(50)], ids=["approve", "edit"])
def test_a_no_stands_when_the_guard_that_asked_is_out_of_reach(later):
    _, answer = paused_at_the_inner_guard(swapped_in_later, 10, ran := [])
    answer(REJECT)
    with pytest.raises(CallNotApproved, match="replayed"):
        answer(later)
    assert ran == []


@pytest.mark.parametrize("is_guarded", [False, True], ids=["is gone", "no longer asks"])
def test_a_no_stands_whatever_became_of_the_inner_guard(is_guarded):
    _, answer = paused_at_the_inner_guard(under_middleware, 10, ran := [])
    tools = guard_tools(Customs(), [refund_of(900, ran)]) if is_guarded else [refund_of(900, ran)]
    answer(REJECT, tools=tools)
    with pytest.raises(CallNotApproved, match="replayed"):
        answer(APPROVE, tools=tools)
    assert ran == []
