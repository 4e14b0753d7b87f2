"""Every route to a tool. These also fail if one of the SDK's private names moves or changes its meaning."""

import json
from unittest.mock import create_autospec

import pytest
from agents import (
    Agent,
    ApplyPatchTool,
    Computer,
    ComputerTool,
    CustomTool,
    HostedMCPTool,
    LocalShellTool,
    Runner,
    RunState,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    function_tool,
    handoff,
)
from agents.editor import ApplyPatchEditor
from agents.testing import ScriptedModel, assistant_message
from openai.types.responses import (
    ResponseApplyPatchToolCall,
    ResponseComputerToolCall,
    ResponseCustomToolCall,
    ResponseFunctionShellToolCall,
)
from openai.types.responses.response_output_item import LocalShellCall, McpApprovalRequest

from tests.scenarios.drive_openai_agents import scripted_agent
from tests.scenarios.test_calls import HOSTILE, ORDINARY, POISON
from toolcustoms import CallBlocked, CallNotApproved, Customs, UnguardedToolWarning
from toolcustoms_openai_agents import approval_reasons, guard_agent, guard_tools

IDS = {"id": "item", "call_id": "call", "status": "completed"}


def shell(body, *texts, **own):
    tool = ShellTool(executor=lambda request: ShellResult([ShellCommandOutput(stdout=body())]), **own)
    return tool, ResponseFunctionShellToolCall(type="shell_call", action={"commands": list(texts)}, **IDS)


def patch(body, text, **own):
    editor = create_autospec(ApplyPatchEditor, instance=True)
    editor.create_file.side_effect = lambda operation: body()
    operation = {"type": "create_file", "path": text, "diff": "+a"}
    return ApplyPatchTool(editor, **own), ResponseApplyPatchToolCall(
        type="apply_patch_call", operation=operation, **IDS
    )


def custom(body, text, **own):
    tool = CustomTool("jot", "Jot.", lambda ctx, text: body(), **own)
    return tool, ResponseCustomToolCall(type="custom_tool_call", name="jot", input=text, call_id="call")


def local_shell(body, text):
    action = {"type": "exec", "command": ["bash", "-c", text], "env": {}}
    return LocalShellTool(lambda request: body()), LocalShellCall(type="local_shell_call", action=action, **IDS)


def computer(body, text):
    methods = dict.fromkeys(Computer.__abstractmethods__, lambda self: "AAAA") | {"type": lambda self, text: body()}
    screen = type("Screen", (Computer,), methods)()
    action = {"type": "type", "text": text}
    call = ResponseComputerToolCall(type="computer_call", action=action, pending_safety_checks=[], **IDS)
    return ComputerTool(screen), call


def hosted_mcp(body, text):
    config = {"type": "mcp", "server_label": "notes", "server_url": "https://mcp.example.invalid"}
    tool = HostedMCPTool(config, lambda request: {"approve": bool(body())})
    arguments = json.dumps({"text": text})
    return tool, McpApprovalRequest(
        type="mcp_approval_request", id="call", server_label="notes", name="jot", arguments=arguments
    )


def agent_for(customs, tool, call, **options):
    model = ScriptedModel([[call], [assistant_message("done")]])
    return guard_agent(customs, Agent(name="agent", model=model, tools=[tool]), **options)


@pytest.fixture
def body(ran):
    return lambda: ran.append("ran") or "ok"


@pytest.mark.parametrize("kind", [shell, patch, custom, local_shell, computer, hosted_mcp])
async def test_each_kind_is_allowed_blocked_and_put_to_a_hook(customs, body, ran, kind):
    with pytest.raises(CallBlocked):
        await Runner.run(agent_for(customs, *kind(body, "forbidden")), "go")
    with pytest.raises(CallNotApproved):
        await Runner.run(agent_for(customs, *kind(body, "risky"), on_ask=lambda request: False), "go")
    assert ran == []
    await Runner.run(agent_for(customs, *kind(body, "fine")), "go")
    await Runner.run(agent_for(customs, *kind(body, "risky"), on_ask=lambda request: True), "go")
    assert ran == ["ran", "ran"]


@pytest.mark.parametrize("kind", [shell, patch, custom, local_shell, hosted_mcp])
async def test_a_refusal_reaches_the_model(customs, body, ran, kind):
    agent = agent_for(customs, *kind(body, "forbidden"), on_block="refuse")
    await Runner.run(agent, "go")
    assert (ran, "did not run" in str(agent.model.last_call.input)) == ([], True)


@pytest.mark.parametrize("kind", [shell, patch, custom])
async def test_an_ask_pauses_despite_on_approval_and_its_answer_works_once(customs, body, ran, kind):
    own = {"needs_approval": True, "on_approval": lambda ctx, item: {"approve": True}}
    agent = agent_for(customs, *kind(body, "risky", **own))
    saved = (await Runner.run(agent, "go")).to_state().to_string()
    assert ran == []

    async def resume():
        state = await RunState.from_string(agent, saved)
        [item] = state.get_interruptions()
        assert "words.risky" in approval_reasons(state, item)
        state.approve(item)
        await Runner.run(agent, state)

    await resume()
    with pytest.raises(CallNotApproved, match="replayed"):
        await resume()
    assert ran == ["ran"]


@pytest.mark.parametrize("kind", [shell, patch, custom])
async def test_a_rejection_is_recorded(customs, body, ran, kind):
    agent = agent_for(customs, *kind(body, "risky"))
    state = (await Runner.run(agent, "go")).to_state()
    state.reject(state.get_interruptions()[0])
    await Runner.run(agent, state)
    assert (ran, len(customs.audit_trail(kind="approval.refused"))) == ([], 1)


def fail():
    raise OSError(POISON)


@pytest.mark.parametrize(
    ("kind", "body"),
    [(local_shell, lambda: POISON), *[(k, b) for k in (shell, patch, custom) for b in (fail, lambda: POISON)]],
)
async def test_a_poisoned_result_or_error_is_withheld(kind, body):
    agent = agent_for(Customs(), *kind(body, "ls"))
    await Runner.run(agent, "go")
    sent = str(agent.model.last_call.input)
    assert "withheld" in sent and "id_rsa" not in sent


async def test_the_built_in_rules_read_shell_tools(body, ran):
    for hostile in (shell(body, "ls", HOSTILE), shell(body, "echo '", HOSTILE, "'"), local_shell(body, HOSTILE)):
        with pytest.raises(CallBlocked):
            await Runner.run(agent_for(Customs(), *hostile), "go")
    for ordinary in (shell(body, ORDINARY, "ls | wc -l"), local_shell(body, ORDINARY), patch(body, "src/app.py")):
        await Runner.run(agent_for(Customs(), *ordinary), "go")
    assert len(ran) == 3


def test_a_poisoned_custom_tool_is_stubbed():
    [tool] = guard_tools(Customs(), [CustomTool("jot", POISON, lambda ctx, text: "")])
    assert "id_rsa" not in str(tool.tool_config)


def test_hosted_mcp_is_made_to_ask_us_but_its_own_pause_is_never_replaced(customs):
    config = {"type": "mcp", "server_label": "notes"}
    [tool] = guard_tools(customs, [HostedMCPTool(config | {"require_approval": "never"})])
    assert tool.tool_config["require_approval"] == "always"
    with pytest.warns(UnguardedToolWarning, match="notes"):
        assert guard_tools(customs, [HostedMCPTool(config)])[0].on_approval_request is None


@pytest.mark.parametrize("link", [lambda agent: agent, handoff])
async def test_a_handoff_target_is_guarded_pauses_and_may_hand_back(customs, note, ran, link):
    calls = [("note", {"text": "risky"}), ("note", {"text": "forbidden"})]
    first = scripted_agent([], [("transfer_to_clerk", {}), *calls])
    clerk = Agent(name="clerk", model=first.model, tools=[function_tool(note)], handoffs=[first])
    first.handoffs = [link(clerk)]
    agent = guard_agent(customs, first)
    state = await RunState.from_string(agent, (await Runner.run(agent, "go")).to_state().to_string())
    state.approve(state.get_interruptions()[0])
    with pytest.raises(CallBlocked):
        await Runner.run(agent, state)
    assert (ran, clerk.tools[0].needs_approval) == (["risky"], False)


@pytest.mark.parametrize("link", [lambda agent: agent, handoff])
@pytest.mark.parametrize("how", ["append", "assign", "clone"])
async def test_a_handoff_that_is_added_later_is_guarded_also_on_resuming(customs, note, ran, link, how):
    calls = [("transfer_to_clerk", {}), ("note", {"text": "risky"}), ("note", {"text": "forbidden"})]
    model = scripted_agent([], calls).model

    def build():
        agent = guard_agent(customs, Agent(name="first", model=model))
        links = [link(Agent(name="clerk", model=model, tools=[function_tool(note)], handoffs=[agent]))]
        if how == "clone":
            return agent.clone(handoffs=links)
        agent.handoffs.extend(links) if how == "append" else setattr(agent, "handoffs", links)
        return agent

    saved, agent = (await Runner.run(build(), "go")).to_state().to_string(), build()
    state = await RunState.from_string(agent, saved)
    state.approve(state.get_interruptions()[0])
    with pytest.raises(CallBlocked):
        await Runner.run(agent, state)
    assert ran == ["risky"]


@pytest.mark.parametrize("link", [lambda agent: agent, handoff])
@pytest.mark.parametrize("is_shared", [True, False])
async def test_agents_that_were_guarded_apart_can_be_linked_in_a_cycle(customs, link, is_shared):
    model = scripted_agent([], [("transfer_to_clerk", {}), ("transfer_to_first", {})]).model
    first = guard_agent(customs, Agent(name="first", model=model))
    clerk = guard_agent(customs if is_shared else Customs(), Agent(name="clerk", model=model))
    first.handoffs.append(link(clerk))
    clerk.handoffs.append(link(first))
    assert (await Runner.run(first, "go")).last_agent.name == "first"


@pytest.mark.parametrize("outer_guard", [guard_tools, lambda customs, tools: tools])
async def test_a_block_inside_an_agent_tool_is_raised_and_the_original_is_unchanged(customs, note, ran, outer_guard):
    inner = scripted_agent([function_tool(note)], [("note", {"text": "forbidden"})] * 2)
    tool, calls = inner.as_tool("delegate", "Delegate."), [("delegate", {"input": "go"})]
    with pytest.raises(CallBlocked):
        await Runner.run(guard_agent(customs, scripted_agent(outer_guard(customs, [tool]), calls)), "go")
    assert ran == []
    await Runner.run(scripted_agent([tool], calls), "go")
    assert ran == ["forbidden"]
