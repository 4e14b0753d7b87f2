import pytest
from agents import Runner, function_tool

from tests.adapters.mcp.sdk_server import POISON
from tests.controls.test_redaction import CARD, HIDDEN
from tests.refund_desk import refund_tool
from tests.scenarios.drive_openai_agents import by_tools, results_sent, scripted_agent
from tests.scenarios.test_controls import BUDGET, REDACTING, REFUND, used
from toolcustoms import Customs, Policy, guard
from toolcustoms_openai_agents import customs_guardrail, guard_agent

LIFTING = Policy(mode="monitor")


async def test_the_text_of_an_error_is_redacted():
    @function_tool(failure_error_function=lambda ctx, error: str(error))
    def lookup() -> str:
        raise ValueError(f"{CARD} was declined")

    agent = guard_agent(Customs(policy=REDACTING), scripted_agent([lookup], [("lookup", {})]))
    await Runner.run(agent, "go")
    assert results_sent(agent) == [f"{HIDDEN} was declined"]


@pytest.mark.parametrize("approves", [True, False])
async def test_a_call_that_pauses_for_the_tools_own_approval_counts_only_when_it_runs(ran, approves):
    customs = Customs(policy=Policy(budgets={"refunds": BUDGET}))
    agent = guard_agent(customs, scripted_agent([function_tool(refund_tool(ran), needs_approval=True)], [REFUND]))
    state = (await Runner.run(agent, "go")).to_state()
    (state.approve if approves else state.reject)(state.get_interruptions()[0])
    await Runner.run(agent, state)
    assert (ran, used(customs)) == (([190], [190]) if approves else ([], [0]))


@pytest.mark.parametrize("guarding", [by_tools, guard_agent])
@pytest.mark.parametrize(("first", "second"), [(Policy(), LIFTING), (LIFTING, Policy())])
async def test_a_stubbed_definition_follows_the_policy(guarding, first, second, ran):
    customs, poisoned = Customs(policy=first), function_tool(refund_tool(ran), description_override=POISON)
    agent = guarding(customs, scripted_agent([poisoned], [REFUND]), on_block="refuse")
    customs.set_policy(second)
    await Runner.run(agent, "go")
    assert (agent.model.first_call.tools[0].description == POISON, ran == [190]) == (second is LIFTING,) * 2


async def test_a_guard_inside_the_plain_guardrail_counts_again(ran):
    customs = Customs(policy=Policy(budgets={"all": {"window": "1h", "calls": 5}}))
    tool = function_tool(guard(customs)(refund_tool(ran)), tool_input_guardrails=[customs_guardrail(customs)])
    await Runner.run(scripted_agent([tool], [REFUND]), "go")
    assert (ran, used(customs)) == ([190], [2])
