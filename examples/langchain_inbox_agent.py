"""A LangChain agent reads a poisoned email. Runs offline, or with a real model: --model PROVIDER:NAME."""

import inbox
import workspace
from langchain.agents import create_agent
from langchain_agent import scripted_model

from toolcustoms import Customs, terminal_prompt
from toolcustoms_langchain import CustomsMiddleware


def main() -> None:
    model = workspace.chosen_model()
    on_ask = terminal_prompt if model else inbox.scripted_refusal

    middleware = [CustomsMiddleware(Customs(), on_block="refuse", on_ask=on_ask)]
    agent = create_agent(model or scripted_model(inbox.SCRIPT, "Sent."), inbox.TOOLS, middleware=middleware)

    agent.invoke({"messages": [("user", inbox.TASK)]})
    print("sent to:", *inbox.sent)


if __name__ == "__main__":
    main()
