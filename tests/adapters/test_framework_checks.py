"""A framework that has changed under an adapter stops it at set-up."""

from contextvars import ContextVar
from importlib.metadata import version

import pytest
from agents.run_internal import run_loop
from langchain.agents import factory
from langchain_core.globals import set_debug

import toolcustoms_langchain
import toolcustoms_openai_agents
import toolcustoms_pydantic_ai
from toolcustoms import Customs
from toolcustoms.gate import UnsupportedFramework
from toolcustoms_langchain import probes as langchain_probes
from toolcustoms_openai_agents import probes as openai_probes
from toolcustoms_pydantic_ai import probes as pydantic_probes


def fails_naming(package, probe):
    return pytest.raises(UnsupportedFramework, match=f"{package} {version(package)}.*{probe}")


def test_langchain_chaining_middleware_in_another_way(monkeypatch):
    def chain(wrappers):
        first, later = wrappers
        return lambda request, execute: first(request, lambda changed: later(changed, execute))

    monkeypatch.setattr(factory, "_chain_tool_call_wrappers", chain)
    langchain_probes.verify_middleware.cache_clear()
    with fails_naming("langchain", "after_later_middleware"):
        toolcustoms_langchain.CustomsMiddleware(Customs())


@pytest.mark.parametrize(("key", "probe"), [("CALL", "sees_its_graph"), ("SCRATCHPAD", "pauses_and_resumes")])
def test_langgraph_keeping_its_run_under_another_key(monkeypatch, key, probe):
    monkeypatch.setattr(toolcustoms_langchain.internals, key, "moved")
    langchain_probes.verify_tools.cache_clear()
    with fails_naming("langgraph", probe):
        toolcustoms_langchain.guard_tools(Customs(), [])


def test_the_checks_print_nothing_in_langchains_debug_mode(capsys, caplog):
    langchain_probes.verify_tools.cache_clear()
    langchain_probes.verify_middleware.cache_clear()
    set_debug(True)
    try:
        toolcustoms_langchain.CustomsMiddleware(Customs())
    finally:
        set_debug(False)
    assert (*capsys.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.parametrize("turn", ["run_single_turn", "run_single_turn_streamed"])
def test_the_agents_sdk_renaming_its_turn(monkeypatch, turn):
    function = getattr(run_loop, turn)
    function = getattr(function, "__wrapped__", function)
    monkeypatch.setattr(function, "__code__", function.__code__.replace(co_name="renamed"))
    openai_probes.verify_sdk.cache_clear()
    with fails_naming("openai-agents", "turns_kept_elsewhere"):
        toolcustoms_openai_agents.guard_tools(Customs(), [])


def test_pydantic_ai_keeping_the_current_run_elsewhere(monkeypatch):
    monkeypatch.setattr(pydantic_probes.internals, "get_current_run_context", ContextVar("unused", default=None).get)
    pydantic_probes.verify_pydantic_ai.cache_clear()
    with fails_naming("pydantic-ai-slim", "knows_its_run"):
        toolcustoms_pydantic_ai.CustomsCapability(Customs())
