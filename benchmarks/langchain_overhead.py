"""A scripted one-tool LangChain run, guarded and unguarded."""

import itertools
import statistics

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from benchmarks.measure import compare, times
from toolcustoms import Customs
from toolcustoms_langchain import CustomsCallbackHandler, CustomsMiddleware, guard_tools

ROUNDS, WARM_UP = 200, 20
PROMPT = {"messages": [("user", "Show the latest commits.")]}


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def turns():
    for number in itertools.count():
        call = {"name": "shell", "args": {"command": f"git log --oneline | head -{number}"}, "id": f"call-{number}"}
        yield AIMessage("", tool_calls=[call])
        yield AIMessage("done")


def shell(command: str) -> str:
    """Run a shell command."""
    return "exit 0"


def agent(tools, **options):
    return create_agent(ScriptedModel(messages=turns()), tools, **options)


def main() -> None:
    unguarded = agent([shell])
    guarded = {
        "CustomsMiddleware": agent([shell], middleware=[CustomsMiddleware(Customs())]),
        "guard_tools": agent(guard_tools(Customs(), [shell])),
        "CustomsCallbackHandler": agent([shell]).with_config(callbacks=[CustomsCallbackHandler(Customs())]),
    }
    agents = [unguarded, *guarded.values()]
    rounds = [times(lambda each: each.invoke(PROMPT), agents) for _ in range(WARM_UP + ROUNDS)][WARM_UP:]
    baseline, *medians = map(statistics.median, zip(*rounds, strict=True))
    for name, median in zip(guarded, medians, strict=True):
        compare(f"LangChain, {name}", median, baseline, 1.15)


if __name__ == "__main__":
    main()
