from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from tests.docs.settings import FORCE_PUSH, recording_shell
from toolcustoms import Customs
from toolcustoms_pydantic_ai import CustomsCapability


def setting():
    shell, ran = recording_shell()
    turns = iter([ToolCallPart("shell", FORCE_PUSH, "1"), TextPart("Done.")])
    model, history = FunctionModel(lambda messages, info: ModelResponse([next(turns)])), []
    yield {
        "DeferredToolRequests": DeferredToolRequests,
        "DeferredToolResults": DeferredToolResults,
        "agent": Agent(model, tools=[shell], capabilities=[CustomsCapability(Customs())]),
        "prompt": "Publish the branch.",
        "save": lambda saved: history.extend(ModelMessagesTypeAdapter.validate_json(saved)),
        "history": history,
        "call_id": "1",
    }
    assert ran == [FORCE_PUSH["command"]]
