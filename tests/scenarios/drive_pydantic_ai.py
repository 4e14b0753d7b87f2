import asyncio
import uuid
from functools import partial

from pydantic_ai import Agent, FunctionToolset
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

from tests.scenarios.harness import FINAL_ANSWER, Driver, Transcript
from toolcustoms_pydantic_ai import CustomsToolset, guard_tools


def scripted_model(calls, transcript):
    pending = iter(calls)

    def respond(messages, info):
        for tool in info.function_tools:
            transcript.shown[tool.name] = (tool.description, tool.parameters_json_schema)
        transcript.results += [str(part.content) for part in messages[-1].parts if isinstance(part, ToolReturnPart)]
        for name, args in pending:
            return ModelResponse([ToolCallPart(name, args, tool_call_id=uuid.uuid4().hex)])
        return ModelResponse([TextPart(FINAL_ANSWER)])

    return FunctionModel(respond)


def with_tools(customs, tools, **options):
    return {"tools": guard_tools(customs, tools, **options)}


def with_toolset(customs, tools, **options):
    return {"toolsets": [CustomsToolset(customs, FunctionToolset(tools), **options)]}


def run(guarding, is_async, customs, tools, calls, **options):
    transcript = Transcript()
    setup = guarding(customs, tools, **options) if customs else {"tools": tools}
    agent = Agent(scripted_model(calls, transcript), **setup)
    transcript.answer = (asyncio.run(agent.run("go")) if is_async else agent.run_sync("go")).output
    return transcript


# PydanticAI runs its tools on an event loop even under run_sync.
DRIVERS = [
    Driver(f"pydantic_ai-{guarding.__name__}-{mode}", partial(run, guarding, mode == "async"), is_async=True)
    for guarding in (with_tools, with_toolset)
    for mode in ("sync", "async")
]
