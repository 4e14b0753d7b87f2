import asyncio
from functools import partial

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from tests.scenarios.harness import FINAL_ANSWER, Driver, Transcript
from toolcustoms_langchain import guard_tools

PROMPT = {"messages": [("user", "Do the task.")]}


class ScriptedModel(GenericFakeChatModel):
    transcript: Transcript = Field(default_factory=Transcript)

    def bind_tools(self, tools, **kwargs):
        functions = [convert_to_openai_tool(tool)["function"] for tool in tools]
        self.transcript.shown = {each["name"]: (each.get("description", ""), each["parameters"]) for each in functions}
        return self

    def _generate(self, messages, *args, **kwargs):
        self.transcript.results = [message.text for message in messages if isinstance(message, ToolMessage)]
        return super()._generate(messages, *args, **kwargs)


def scripted(calls):
    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call-{number}"}])
        for number, (name, args) in enumerate(calls)
    ]
    return ScriptedModel(messages=iter([*turns, AIMessage(FINAL_ANSWER)]))


def invoke(agent):
    return agent.invoke(PROMPT)


def astream(agent):
    async def last_state():
        return [state async for state in agent.astream(PROMPT, stream_mode="values")][-1]

    return asyncio.run(last_state())


def run(start, customs, tools, calls, **options):
    model = scripted(calls)
    state = start(create_agent(model, tools if customs is None else guard_tools(customs, tools, **options)))
    model.transcript.answer = state["messages"][-1].text
    return model.transcript


DRIVERS = [
    Driver("langchain-guard_tools-sync", partial(run, invoke), is_async=False),
    Driver("langchain-guard_tools-streamed", partial(run, astream), is_async=True),
]
