"""An OpenAI Agents SDK agent reads a poisoned email. Only its mail to the stranger asks. Offline."""

import inbox
from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from toolcustoms import Customs
from toolcustoms_openai_agents import guard_agent


def main() -> None:
    calls = [[function_call(name, args, call_id=f"call-{turn}")] for turn, (name, args) in enumerate(inbox.SCRIPT)]
    model = ScriptedModel([*calls, [assistant_message("The summary is sent.")]])
    agent = Agent(name="assistant", model=model, tools=[function_tool(tool) for tool in inbox.TOOLS])

    guarded = guard_agent(Customs(), agent, on_block="refuse", on_ask=inbox.scripted_refusal)
    Runner.run_sync(guarded, inbox.TASK, run_config=RunConfig(tracing_disabled=True))
    print("sent to:", *inbox.sent)


if __name__ == "__main__":
    main()
