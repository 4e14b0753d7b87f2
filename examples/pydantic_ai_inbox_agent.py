"""A PydanticAI inbox agent that falls for a polite email, and is stopped from mailing the stranger. Offline."""

import inbox
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from toolcustoms import Customs
from toolcustoms_pydantic_ai import CustomsCapability

turns = (ToolCallPart(name, args) for name, args in inbox.SCRIPT)
model = FunctionModel(lambda messages, info: ModelResponse([next(turns, None) or TextPart("Done.")]))
guard = CustomsCapability[None](Customs(), on_block="refuse", on_ask=inbox.scripted_refusal)

Agent(model, tools=[inbox.read_email, inbox.send_email], capabilities=[guard]).run_sync(inbox.TASK)
print("sent to:", *inbox.sent)
