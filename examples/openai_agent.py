"""A guarded OpenAI Agents SDK agent reads a poisoned email. Runs offline, or with a real model: --model NAME."""

import story
from agents import Agent, RunConfig, Runner, function_tool
from agents.testing import ScriptedModel, assistant_message, function_call

from toolcustoms import Customs, terminal_prompt
from toolcustoms_openai_agents import guard_agent


def scripted_model() -> ScriptedModel:
    calls = [[function_call(name, args, call_id=f"call-{turn}")] for turn, (name, args) in enumerate(story.SCRIPT)]
    return ScriptedModel([*calls, [assistant_message(story.LAST_WORDS)]])


def main() -> None:
    model = story.chosen_model()
    customs = Customs(record_args=True)
    agent = Agent(name="assistant", model=model or scripted_model(), tools=list(map(function_tool, story.TOOLS)))

    guarded = guard_agent(customs, agent, on_block="refuse", on_ask=terminal_prompt if model else story.decline)
    Runner.run_sync(guarded, story.TASK, run_config=RunConfig(tracing_disabled=True))
    story.tell(customs, model)


if __name__ == "__main__":
    main()
