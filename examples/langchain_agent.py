"""A guarded LangChain agent reads a poisoned email. Runs offline, or with a real model: --model PROVIDER:NAME."""

import story
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from toolcustoms import Customs, terminal_prompt
from toolcustoms_langchain import CustomsMiddleware


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def scripted_model() -> ScriptedModel:
    turns = [
        AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call-{turn}"}])
        for turn, (name, args) in enumerate(story.SCRIPT)
    ]
    return ScriptedModel(messages=iter([*turns, AIMessage(story.LAST_WORDS)]))


def main() -> None:
    model = story.chosen_model()
    customs = Customs(record_args=True)
    guard = CustomsMiddleware(customs, on_block="refuse", on_ask=terminal_prompt if model else story.decline)

    agent = create_agent(model or scripted_model(), story.TOOLS, middleware=[guard])
    agent.invoke({"messages": [("user", story.TASK)]})
    story.tell(customs, model)


if __name__ == "__main__":
    main()
