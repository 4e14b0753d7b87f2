"""A guarded LangChain agent. Runs offline, or with a real model: --model PROVIDER:NAME."""

import workspace
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from toolcustoms import Customs, terminal_prompt
from toolcustoms_langchain import guard_tools

ANSWER = "The summary is written and the branch is published."


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def scripted_model(script, answer: str) -> ScriptedModel:
    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call-{number}"}])
        for number, (name, args) in enumerate(script)
    ]
    return ScriptedModel(messages=iter([*turns, AIMessage(answer)]))


def main() -> None:
    model = workspace.chosen_model()
    on_ask = terminal_prompt if model else workspace.scripted_approval

    customs = Customs()
    tools = guard_tools(customs, workspace.TOOLS, on_block="refuse", on_ask=on_ask)
    agent = create_agent(model or scripted_model(workspace.SCRIPT, ANSWER), tools)

    result = agent.invoke({"messages": [("user", workspace.TASK)]})
    print(result["messages"][-1].text)
    workspace.show_trail(customs)


if __name__ == "__main__":
    main()
