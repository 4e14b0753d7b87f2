from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel, SecretStr
from pydantic_ai import Agent, FunctionToolset, RunContext, Tool
from pydantic_ai.tools import ToolAnnotations

from tests.scenarios.drive_pydantic_ai import GUARDINGS, scripted_model
from tests.scenarios.harness import Transcript
from tests.scenarios.test_calls import POISON
from toolcustoms import CallBlocked, Customs

pytestmark = pytest.mark.parametrize("guarding", GUARDINGS)


def run(setup, *calls, **options):
    transcript = Transcript()
    Agent(scripted_model(calls, transcript), **setup).run_sync("go", **options)
    return transcript


def test_the_run_context_reaches_the_tool_and_the_context_function_but_no_detector(guarding):
    seen = []

    async def whoami(ctx: RunContext[str], greeting: str) -> str:
        return f"{greeting} {ctx.deps}"

    customs = Customs(detectors=[lambda call: seen.append(dict(call.args)) or []])
    setup = guarding(customs, [whoami], context=lambda ctx: {"tenant": ctx.deps})
    assert run(setup, ("whoami", {"greeting": "hello"}), deps="north").results == ["hello north"]
    assert seen == [{"greeting": "hello"}]
    assert customs.audit_trail()[-1].context == {"tenant": "north"}


def test_validated_models_paths_and_secrets_are_read(guarding):
    ran = []

    class Request(BaseModel):
        path: Path
        password: SecretStr

    def open_file(request: Request) -> str:
        ran.append(request.path)
        return "ok"

    setup = guarding(Customs(), [open_file], on_block="refuse")
    run(setup, *[("open_file", {"path": path, "password": "x"}) for path in ("../../../etc/shadow", "a.txt")])
    assert ran == [Path("a.txt")]


def test_the_original_tool_is_unchanged(guarding):
    def shell(command: str) -> str:
        return "recorded only"

    tool = Tool(shell)
    guarding(Customs(), [tool])
    assert run({"tools": [tool]}, ("shell", {"command": "rm -rf /"})).results == ["recorded only"]


def test_annotations_drive_the_overreach_check(guarding):
    tool = Tool(lambda sql: "ran", name="db", takes_ctx=False, annotations=ToolAnnotations(read_only=True))
    with pytest.raises(CallBlocked, match="overreach"):
        run(guarding(Customs(), [tool]), ("db", {"sql": "DELETE FROM t WHERE id = 1"}))


def test_a_definition_poisoned_by_prepare_is_stubbed_and_blocked(guarding):
    tool = Tool(lambda: "ran", name="add", prepare=lambda ctx, definition: replace(definition, description=POISON))
    transcript = run(guarding(Customs(), [tool], on_block="refuse"), ("add", {}))
    assert "id_rsa" not in repr(transcript.shown)
    assert "did not run" in transcript.results[0]


def test_a_definition_is_recorded_once_however_many_steps(guarding):
    customs = Customs()
    run(guarding(customs, [Tool(lambda: "ran", name="ping")]), ("ping", {}), ("ping", {}))
    assert [event.subject for event in customs.audit_trail()].count("definition") == 1


def test_the_guard_survives_prefixing_and_rebuilding(guarding):
    def shell(command: str) -> str:
        return "ran"

    setup = guarding(Customs(), [shell])
    toolset = setup["toolsets"][0] if "toolsets" in setup else FunctionToolset(setup["tools"])
    rebuilt = toolset.visit_and_replace(lambda inner: inner).prefixed("ops")
    with pytest.raises(CallBlocked):
        run({"toolsets": [rebuilt], "capabilities": setup.get("capabilities")}, ("ops_shell", {"command": "rm -rf /"}))
