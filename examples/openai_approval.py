"""An OpenAI Agents SDK run that pauses for approval, is saved, and resumes in a second process. Offline."""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

from agents import Agent, RunConfig, Runner, RunState, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from toolcustoms import Customs
from toolcustoms_openai_agents import approval_reasons, guard_agent

CONFIG = RunConfig(tracing_disabled=True)


@function_tool
def shell(command: str) -> str:
    """Run a shell command."""
    print("would run:", command)
    return "exit 0"


async def pause(folder: Path) -> None:
    model = ScriptedModel([[function_call("shell", {"command": "git push --force origin main"}, call_id="call-1")]])
    with Customs(store=folder / "audit.db") as customs:
        agent = guard_agent(customs, Agent(name="assistant", model=model, tools=[shell]))
        result = await Runner.run(agent, "Publish the branch.", run_config=CONFIG)
    (folder / "state.json").write_text(result.to_state().to_string())
    print("paused and saved", flush=True)


async def resume(folder: Path) -> None:
    model = ScriptedModel([[assistant_message("The branch is published.")]])
    with Customs(store=folder / "audit.db") as customs:
        agent = guard_agent(customs, Agent(name="assistant", model=model, tools=[shell]))
        state = await RunState.from_string(agent, (folder / "state.json").read_text())
        for item in state.get_interruptions():
            print(item.name, item.arguments, approval_reasons(state, item), sep="\n  ")
            state.approve(item)  # a person decides here
        print((await Runner.run(agent, state, run_config=CONFIG)).final_output)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(resume(Path(sys.argv[1])))
    else:
        with tempfile.TemporaryDirectory() as name:
            asyncio.run(pause(Path(name)))
            subprocess.run([sys.executable, __file__, name], check=True)
