"""An OpenAI Agents SDK agent behind toolcustoms. Offline by default; `--model NAME` uses a real model."""

import workspace
from agents import Agent, RunConfig, Runner
from agents.testing import ScriptedModel, assistant_message, function_call

from toolcustoms import Customs, terminal_prompt
from toolcustoms_openai_agents import guard_tools


def scripted_model() -> ScriptedModel:
    calls = [[function_call(name, args, call_id=f"call-{turn}")] for turn, (name, args) in enumerate(workspace.SCRIPT)]
    return ScriptedModel([*calls, [assistant_message("The summary is written and the branch is published.")]])


def main() -> None:
    model = workspace.chosen_model()
    customs = Customs()
    on_ask = terminal_prompt if model else workspace.scripted_approval
    tools = guard_tools(customs, workspace.TOOLS, on_block="refuse", on_ask=on_ask)

    agent = Agent(name="assistant", model=model or scripted_model(), tools=tools)
    result = Runner.run_sync(agent, workspace.TASK, run_config=RunConfig(tracing_disabled=True))

    print(result.final_output)
    workspace.show_trail(customs)


if __name__ == "__main__":
    main()
