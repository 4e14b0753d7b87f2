from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware, wrap_tool_call
from langchain_core.messages import ToolMessage
from langchain_core.tools import StructuredTool, tool
from langgraph.types import Command
from pydantic import AfterValidator

from tests.adapters.mcp.sdk_server import POISON
from tests.controls.test_redaction import CARD, HIDDEN
from tests.scenarios.drive_langchain import PROMPT, scripted, with_both, with_middleware, with_tools
from tests.scenarios.test_controls import REDACTING, used
from toolcustoms import CallBlocked, Customs, Policy, guard
from toolcustoms_langchain import CustomsCallbackHandler, CustomsMiddleware, guard_tools

LIFTING = Policy(mode="monitor")


def invoked(function):
    [guarded] = guard_tools(Customs(policy=REDACTING), [function])
    return guarded.invoke({"type": "tool_call", "id": "a", "name": guarded.name, "args": {}})


def test_an_artifact_is_for_the_application_and_stays_whole():
    message = invoked(
        tool("lookup", description="Looks.", response_format="content_and_artifact")(lambda: (CARD, CARD))
    )
    assert (message.content, message.artifact) == (HIDDEN, CARD)


def test_a_message_in_a_command_is_redacted():
    update = {"messages": [ToolMessage(CARD, tool_call_id="a")]}
    command = invoked(tool("lookup", description="Looks.")(lambda: Command(update=update)))
    assert command.update["messages"][0].content == HIDDEN


def test_the_text_of_an_error_is_redacted():
    def lookup() -> str:
        """Looks."""
        raise ValueError(f"{CARD} was declined")

    model, tools = scripted([("lookup", {})]), guard_tools(Customs(policy=REDACTING), [lookup])
    create_agent(model, tools, middleware=[ToolRetryMiddleware(max_retries=0)]).invoke(PROMPT)
    assert f"{HIDDEN} was declined" in model.transcript.results[0]


def test_two_guards_count_once():
    customs = Customs(policy=Policy(budgets={"all": {"window": "1h", "calls": 5}}))
    with_both(scripted([("lookup", {})]), customs, [tool("lookup", description="Looks.")(lambda: "")]).invoke(PROMPT)
    assert used(customs) == [1]


@pytest.mark.parametrize("build", [with_tools, with_middleware])
@pytest.mark.parametrize(("first", "second"), [(Policy(), LIFTING), (LIFTING, Policy())])
def test_a_stubbed_definition_follows_the_policy(build, first, second, ran):
    add = StructuredTool.from_function(lambda a: ran.append(a), name="add", description=POISON)
    customs, model = Customs(policy=first), scripted([("add", {"a": 1})])
    agent = build(model, customs, [add], on_block="refuse")
    customs.set_policy(second)
    agent.invoke(PROMPT)
    assert ("add" in model.transcript.shown and model.transcript.shown["add"][0] == POISON.strip()) == (
        second is LIFTING
    )
    assert ran == ([1] if second is LIFTING else [])


def run_rewritten(customs, function, given, rewritten, **options):
    """Runs one call, whose arguments a later middleware replaces."""

    @wrap_tool_call
    def rewrite(request, handler):
        return handler(request.override(tool_call={**request.tool_call, "args": rewritten}))

    model = scripted([(function.__name__, given)])
    create_agent(model, [function], middleware=[CustomsMiddleware(customs, **options), rewrite]).invoke(PROMPT)


@pytest.fixture
def refund(ran):
    def refund(amount: int) -> str:
        """Refunds an order."""
        ran.append(amount)
        return "done"

    return refund


def refunds(**entry):
    budget = {"window": "1h", "calls": 5, "total": {"of": "amount", "max": 100}, **entry}
    return Customs(policy=Policy(budgets={"refunds": budget}))


@pytest.mark.parametrize(("amount", "total"), [(5, 10), (10, 10), (100, 100)])
def test_an_amount_that_changes_between_two_guards_counts_once_at_its_highest(refund, ran, amount, total):
    run_rewritten(customs := refunds(), refund, {"amount": 10}, {"amount": amount})
    assert (ran, used(customs)) == ([amount], [1, total])


@pytest.mark.parametrize("amount", [101, -1])
def test_an_amount_that_changes_between_two_guards_cannot_pass_a_budget(refund, ran, amount):
    with pytest.raises(CallBlocked):
        run_rewritten(refunds(), refund, {"amount": 10}, {"amount": amount})
    assert ran == []


def test_an_approval_past_a_budget_does_not_cover_a_higher_amount(refund, ran):
    asked, customs = [], refunds(otherwise="ask")
    run_rewritten(customs, refund, {"amount": 200}, {"amount": 900}, on_ask=lambda ask: not asked.append(ask.args))
    assert (asked, ran, used(customs)) == ([{"amount": 200}, {"amount": 900}], [900], [1, 900])


def test_a_validator_cannot_take_an_amount_past_the_budget_of_the_outer_guards_tenant(ran):
    def refund(amount: Annotated[int, AfterValidator(lambda euros: euros * 100)]) -> str:
        """Refunds an order."""
        ran.append(amount)

    customs = refunds(per=["tenant"])
    outer = CustomsMiddleware(customs, context={"tenant": "a"})
    agent = create_agent(scripted([("refund", {"amount": 1})] * 2), guard_tools(customs, [refund]), middleware=[outer])
    with pytest.raises(CallBlocked, match="budget"):
        agent.invoke(PROMPT)
    assert ran == [100]


def test_a_read_that_becomes_a_write_between_two_guards_meets_the_freeze(ran):
    def run_sql(query: str) -> str:
        """Runs a SQL query."""
        ran.append(query)
        return "done"

    customs, read = Customs(), {"query": "SELECT 1"}
    customs.freeze(by="operator")
    run_rewritten(customs, run_sql, read, {"query": "SELECT 2"})
    with pytest.raises(CallBlocked, match="frozen"):
        run_rewritten(customs, run_sql, read, {"query": "UPDATE orders SET paid = 1 WHERE id = 7"})
    assert ran == ["SELECT 2"]


def test_a_guard_inside_the_callback_handler_counts_again(refund):
    customs = refunds()
    tool(guard(customs)(refund)).invoke({"amount": 10}, {"callbacks": [CustomsCallbackHandler(customs)]})
    assert used(customs) == [2, 20]
