"""A guarded PydanticAI agent. Offline by default; try `--model openai:gpt-5` for a real model."""

import workspace
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from toolcustoms import Customs, terminal_prompt
from toolcustoms_pydantic_ai import guard_tools


def scripted_model() -> FunctionModel:
    turns = iter([*(ToolCallPart(name, args) for name, args in workspace.SCRIPT), TextPart("Done.")])
    return FunctionModel(lambda messages, info: ModelResponse([next(turns)]))


model = workspace.chosen_model()
customs = Customs()
on_ask = terminal_prompt if model else workspace.scripted_approval
tools = guard_tools(customs, workspace.TOOLS, on_block="refuse", on_ask=on_ask)

print(Agent(model or scripted_model(), tools=tools).run_sync(workspace.TASK).output)
workspace.show_trail(customs)
