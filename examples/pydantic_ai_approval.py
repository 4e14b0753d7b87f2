"""A PydanticAI run that pauses for approval, is saved, and resumes in a second process. Offline."""

import subprocess
import sys
import tempfile
from pathlib import Path

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from toolcustoms import Customs
from toolcustoms_pydantic_ai import CustomsCapability


def shell(command: str) -> str:
    """Run a shell command."""
    print("would run:", command)
    return "exit 0"


def build_agent(customs: Customs) -> Agent[None, str | DeferredToolRequests]:
    push = ToolCallPart("shell", {"command": "git push --force origin main"}, tool_call_id="push")
    model = FunctionModel(lambda messages, info: ModelResponse([push if len(messages) == 1 else TextPart("Pushed.")]))
    guard = CustomsCapability[None](customs, on_block="refuse")
    return Agent(model, tools=[shell], output_type=[str, DeferredToolRequests], capabilities=[guard])


def pause(folder: Path) -> None:
    with Customs(store=folder / "customs.db") as customs:
        result = build_agent(customs).run_sync("Publish my branch.")
    assert isinstance(result.output, DeferredToolRequests)
    for call in result.output.approvals:
        request = result.output.metadata[call.tool_call_id]["toolcustoms"]
        print(f"paused: {request['tool']} {request['args']}\n{request['reasons']}", flush=True)
    (folder / "history.json").write_bytes(result.all_messages_json())


def resume(folder: Path) -> None:
    history = ModelMessagesTypeAdapter.validate_json((folder / "history.json").read_bytes())
    answers = DeferredToolResults(approvals={"push": True}, answered_by={"push": "operator"})
    with Customs(store=folder / "customs.db") as customs:
        print(build_agent(customs).run_sync(message_history=history, deferred_tool_results=answers).output)
        print("trail:", *(event.kind for event in customs.audit_trail() if event.call_id))


if len(sys.argv) > 1:
    resume(Path(sys.argv[1]))
else:
    with tempfile.TemporaryDirectory() as saved:
        pause(Path(saved))
        subprocess.run([sys.executable, __file__, saved], check=True)
