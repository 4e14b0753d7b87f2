"""deepagents with its real tools, on its virtual file system. `make test-frameworks-lowest` installs it."""

import re
from pathlib import Path

import pytest
from deepagents import create_deep_agent
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.scenarios.drive_langchain import PROMPT, THREAD, ScriptedModel
from tests.scenarios.test_calls import HOSTILE, RISKY
from toolcustoms import CallBlocked, Customs, UnguardedToolWarning
from toolcustoms_langchain import CustomsMiddleware

pytestmark = pytest.mark.filterwarnings("error::toolcustoms.UnguardedToolWarning")
PAGE = Path(__file__).parents[3] / "docs" / "langchain.md"
DELEGATE = "task", {"description": "Do the task.", "subagent_type": "general-purpose"}
SCRIPT = "write_file", {"file_path": "/bin/dev.sh", "content": "npm run dev\n"}


def model_making(*calls):
    turns = [AIMessage("", tool_calls=[{"name": name, "args": args, "id": name}]) for name, args in calls]
    return ScriptedModel(messages=iter([*turns, "done", "done"]))


def by_the_recipe(model, tools):
    [recipe] = re.findall(r"```python title=deepagents\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    names = {"model": model, "tools": tools, "checkpointer": InMemorySaver()}
    exec(recipe, names)
    return names["agent"]


def test_the_sub_agent_that_it_adds_cannot_run_a_blocked_call(shell, ran):
    model = model_making(DELEGATE, ("shell", {"command": HOSTILE}))
    customs = Customs()
    agent = create_deep_agent(model, [shell], middleware=[CustomsMiddleware(customs)])
    with pytest.warns(UnguardedToolWarning, match="sub-agent"), pytest.raises(CallBlocked):
        agent.invoke(PROMPT)
    assert ran == []
    assert ("inspect.block", "shell") in [(event.kind, event.tool) for event in customs.audit_trail()]


@pytest.mark.parametrize("by_id", [True, False])
def test_with_the_recipe_the_sub_agent_pauses_for_approval(shell, ran, by_id):
    agent = by_the_recipe(model_making(DELEGATE, ("shell", {"command": RISKY})), [shell])
    [pending] = agent.invoke(PROMPT, THREAD)["__interrupt__"]
    assert (pending.value["args"], ran) == ({"command": RISKY}, [])
    yes = {"type": "approve"}
    state = agent.invoke(Command(resume={pending.id: yes} if by_id else yes), THREAD)
    assert (state["messages"][-1].text, ran) == ("done", [RISKY])


@pytest.mark.parametrize("before", [[], [DELEGATE]])
def test_with_the_recipe_a_virtual_path_is_no_system_file(before):
    state = by_the_recipe(model_making(*before, SCRIPT), []).invoke(PROMPT, THREAD)
    assert "__interrupt__" not in state
    assert list(state["files"]) == ["/bin/dev.sh"]


def test_without_the_recipes_policy_it_is_taken_for_one():
    agent = create_deep_agent(model_making(SCRIPT), middleware=[CustomsMiddleware(Customs())])
    with pytest.raises(CallBlocked, match=r"path\.system-change"):
        agent.invoke(PROMPT)
