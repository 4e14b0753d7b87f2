"""Results in each form that LangGraph takes, and calls that change between two guards."""

import asyncio
from collections import OrderedDict
from contextlib import nullcontext
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import ToolRuntime
from langchain_core.load import dumpd
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import AfterValidator

from tests.scenarios.drive_langchain import PROMPT, THREAD, scripted, with_both, with_middleware, with_tools
from tests.scenarios.test_calls import POISON
from toolcustoms import CallBlocked, Customs, Finding, Policy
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
