"""A guarded PydanticAI agent reads a poisoned email. Runs offline, or with a real model: --model PROVIDER:NAME."""

import story
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from toolcustoms import Customs, terminal_prompt
from toolcustoms_pydantic_ai import CustomsCapability


def scripted_model() -> FunctionModel:
    turns = iter([*(ToolCallPart(name, args) for name, args in story.SCRIPT), TextPart(story.LAST_WORDS)])
    return FunctionModel(lambda messages, info: ModelResponse([next(turns)]))


def main() -> None:
    model = story.chosen_model()
    customs = Customs(record_args=True)
    guard = CustomsCapability[None](customs, on_block="refuse", on_ask=terminal_prompt if model else story.decline)

    Agent(model or scripted_model(), tools=story.TOOLS, capabilities=[guard]).run_sync(story.TASK)
    story.tell(customs, model)


if __name__ == "__main__":
    main()
