from functools import partial

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.docs.settings import FORCE_PUSH, recording_shell
from toolcustoms import Customs
from toolcustoms_langchain import CustomsMiddleware


def setting():
    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **kwargs):
            return self

    shell, ran = recording_shell()
    turns = [AIMessage("", tool_calls=[{"name": "shell", "args": FORCE_PUSH, "id": "1"}]), AIMessage("Done.")]
    yield {
        "create_agent": partial(create_agent, checkpointer=InMemorySaver()),
        "Command": Command,
        "CustomsMiddleware": CustomsMiddleware,
        "model": Model(messages=iter(turns)),
        "tools": [shell],
        "others": [],
        "customs": Customs(),
        "request": {"messages": [("user", "Publish the branch.")]},
        "thread": {"configurable": {"thread_id": "1"}},
    }
    assert ran == [FORCE_PUSH["command"]]
