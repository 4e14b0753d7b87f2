"""What other capabilities and toolsets do between our guards."""

from dataclasses import dataclass
from itertools import product

import pytest
from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ToolApproved
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ModelRetry, ToolFailed
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.toolsets import FunctionToolset, WrapperToolset

from tests.scenarios.test_calls import POISON
from toolcustoms import CallNotApproved, Customs, Policy
from toolcustoms_pydantic_ai import CustomsCapability, CustomsToolset


def calling(name, args):
    return FunctionModel(
        lambda messages, _: ModelResponse([ToolCallPart(name, args, "a") if len(messages) == 1 else TextPart("done")])
    )


def invalid(text):
    TypeAdapter(int).validate_python(text)


@pytest.mark.parametrize(
    ("hook", "error"),
    [("wrap", None), ("after", None), *product(["wrap", "before", "after"], [ToolFailed, ModelRetry, invalid])],
)
def test_text_from_another_capability_is_checked(hook, error):
    async def speak(self, ctx, *, args, handler=None, **_):
        if handler:
            await handler(args)
        if error:
            raise error(POISON)
        return POISON

    def page() -> str:
        return "fine"

    other = type("Other", (AbstractCapability,), {f"{hook}_tool_execute": speak})()
    agent = Agent(calling("page", {}), tools=[page], capabilities=[CustomsCapability(Customs()), other])
    [part] = agent.run_sync("go").all_messages()[2].parts
    assert POISON not in str(part.content)


@pytest.mark.parametrize(("added", "checks"), [({}, 1), ({"note": POISON}, 2)])
def test_a_result_is_checked_again_only_if_a_capability_has_changed_it(added, checks):
    class Adding(AbstractCapability):
        async def after_tool_execute(self, ctx, *, result, **_):
            result.update(added)
            return result

    def page() -> dict:
        return {"text": "fine"}

    customs = Customs()
    agent = Agent(calling("page", {}), tools=[page], capabilities=[CustomsCapability(customs), Adding()])
    [part] = agent.run_sync("go").all_messages()[2].parts
    assert POISON not in str(part.content)
    assert sum(event.subject == "result" for event in customs.audit_trail()) == checks


def with_budget():
    budget = {"window": "1h", "total": {"of": "amount", "max": 100}, "otherwise": "ask"}
    return Customs(policy=Policy(budgets={"r": budget}))


def layered(customs, ran, first, *later):
    """Each later amount is set by a toolset of the application's, and then meets another guard."""

    def refund(amount: int) -> None:
        ran.append(amount)

    @dataclass
    class Changing(WrapperToolset):
        amount: int | None

        async def call_tool(self, name, args, ctx, tool):
            return await self.wrapped.call_tool(name, {"amount": self.amount or args["amount"]}, ctx, tool)

    toolset = FunctionToolset([refund])
    for amount in reversed(later):
        toolset = Changing(CustomsToolset(customs, toolset), amount)
    model, guard = calling("refund", {"amount": first}), CustomsCapability(customs)
    return Agent(model, toolsets=[toolset], capabilities=[guard], output_type=[str, DeferredToolRequests])


def resumed(agent, result, answer):
    history = ModelMessagesTypeAdapter.validate_json(result.all_messages_json())
    return agent.run_sync(message_history=history, deferred_tool_results=DeferredToolResults(approvals={"a": answer}))


@pytest.mark.parametrize(
    ("amounts", "asked"),
    [([10, 200], [200]), ([200, 900], [200, 900]), ([200, 500, 900], [200, 500, 900]), ([100, 1, 100], [])],
)
def test_a_call_runs_and_counts_once_after_every_guard_has_its_approval(amounts, asked):
    customs, ran = with_budget(), []
    result = (agent := layered(customs, ran, *amounts)).run_sync("go")
    for amount in asked:
        assert (result.output.metadata["a"]["toolcustoms"]["args"], ran) == ({"amount": amount}, [])
        result = resumed(agent, result, True)
    assert (ran, [use.used for use in customs.budgets()]) == (amounts[-1:], amounts[-1:])


@pytest.mark.parametrize("answer", [True, False])
def test_the_inner_guards_answer_stands_if_the_history_is_resumed_again(answer):
    customs, ran = with_budget(), []
    agent = layered(customs, ran, 200, 900)
    paused = resumed(agent, agent.run_sync("go"), True)
    resumed(agent, paused, answer)
    with pytest.raises(CallNotApproved):
        resumed(agent, resumed(agent, paused, True), True)
    assert (ran, list(customs.approvals.pending())) == ([900] if answer else [], [])


def test_an_edit_passes_an_inner_guard_with_the_same_customs():
    ran = []
    agent = layered(with_budget(), ran, 200, None)
    resumed(agent, agent.run_sync("go"), ToolApproved(override_args={"amount": 5}))
    assert ran == [5]
