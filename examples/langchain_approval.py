"""A LangChain agent pauses for approval, and a second process resumes it. Runs offline."""

import subprocess
import sys
import tempfile

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from toolcustoms import Customs
from toolcustoms_langchain import CustomsMiddleware

THREAD = {"configurable": {"thread_id": "release"}}


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def shell(command: str) -> str:
    """Run a shell command."""
    print("would run:", command)
    return "exit 0"


def build_agent(customs, saver, reply):
    middleware = [CustomsMiddleware(customs, on_block="refuse")]
    return create_agent(ScriptedModel(messages=iter([reply])), [shell], middleware=middleware, checkpointer=saver)


def start(folder: str) -> None:
    push = {"name": "shell", "args": {"command": "git push --force origin main"}, "id": "call-1"}
    with Customs(store=f"{folder}/audit.db") as customs, SqliteSaver.from_conn_string(f"{folder}/threads.db") as saver:
        agent = build_agent(customs, saver, AIMessage("", tool_calls=[push]))
        for pending in agent.invoke({"messages": [("user", "Publish the branch.")]}, THREAD)["__interrupt__"]:
            print("paused:", pending.value["name"], pending.value["args"], pending.value["description"], flush=True)


def resume(folder: str) -> None:
    print("resumed in a second process")
    with Customs(store=f"{folder}/audit.db") as customs, SqliteSaver.from_conn_string(f"{folder}/threads.db") as saver:
        agent = build_agent(customs, saver, AIMessage("The branch is published."))
        answers = {pending.id: {"type": "approve", "by": "operator"} for pending in agent.get_state(THREAD).interrupts}
        print(agent.invoke(Command(resume=answers), THREAD)["messages"][-1].text)


if __name__ == "__main__":
    if sys.argv[1:]:
        resume(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as folder:
            start(folder)
            subprocess.run([sys.executable, __file__, folder], check=True)
