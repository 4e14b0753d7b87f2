"""Tries what `internals.py` relies on, once, before anything is guarded. A moved name there could check less."""

from __future__ import annotations

from functools import cache
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, StructuredTool
from langchain_core.tracers import ConsoleCallbackHandler
from langsmith import tracing_context

from toolcustoms.gate import verify_framework
from toolcustoms_langchain import internals


class _State(TypedDict):
    messages: list[Any]


class _NoConsole(ConsoleCallbackHandler):
    """Under `set_debug(True)`, LangChain prints every run that has no handler of this class."""

    ignore_agent = ignore_chain = ignore_chat_model = ignore_llm = True


def _quiet() -> Any:
    return {"callbacks": [_NoConsole()]}


@cache
def verify_tools() -> None:
    probes = [a_tool_runs_its_body_last]
    try:
        import langgraph.prebuilt  # noqa: F401
    except ModuleNotFoundError:
        pass
    else:
        probes += [a_tool_sees_its_graph, a_task_pauses_and_resumes]
    verify_framework(internals.PACKAGES, probes)


@cache
def verify_middleware() -> None:
    verify_tools()
    verify_framework(internals.PACKAGES, [a_guard_fits_after_later_middleware])


async def a_tool_runs_its_body_last() -> bool:
    def body(count: int, key: Annotated[str, InjectedToolArg]) -> str:
        return "unguarded"

    def call(_: object, __: object, args: object, kwargs: dict[str, Any], injected: set[str]) -> bool:
        return kwargs["count"] == 1 and "key" in injected and "count" not in injected

    async def acall(*given: Any) -> bool:
        return call(*given)

    tool = StructuredTool.from_function(body, description="A probe.")
    copy, args = tool.model_copy(), {"count": "1", "key": ""}
    copy.__class__ = type("Probe", (StructuredTool,), internals.wrapped_bodies(tool, call, acall))
    with tracing_context(enabled=False):
        return copy.run(args, **_quiet()) is True and await copy.arun(args, **_quiet()) is True


async def a_tool_sees_its_graph() -> bool:
    from langgraph.prebuilt import ToolNode

    seen: list[bool] = []

    def inner(state: _State, config: RunnableConfig) -> None:
        seen.append(internals.started_by_a_tool(internals.graph_loop(config)))

    def probe(config: RunnableConfig) -> None:
        seen.append(internals.in_tool_node(config, "1") and "messages" in dict(internals.state_lists(config)))
        _graph(inner).invoke({"messages": []})
        raise internals.error_for_model("refused")

    node = ToolNode([StructuredTool.from_function(probe, description="A probe.")])
    with tracing_context(enabled=False):
        [result] = _graph(node).invoke({"messages": [_calling_probe()]}, _quiet())["messages"]
    return seen == [True, True] and result.content == "refused"


async def a_task_pauses_and_resumes() -> bool:
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    def node(state: _State, config: RunnableConfig) -> _State:
        task = internals.GraphTask.of(config)
        assert task is not None
        if not task.answers:
            raise task.pause("asked", {})
        return {"messages": [task.last_interrupt(), *task.answers]}

    graph, thread = _graph(node, InMemorySaver()), {"configurable": {"thread_id": "probe"}, **_quiet()}
    with tracing_context(enabled=False):
        [pending] = graph.invoke({"messages": []}, thread)["__interrupt__"]
        return bool(graph.invoke(Command(resume={pending.id: "yes"}), thread)["messages"] == ["asked", "yes"])


async def a_guard_fits_after_later_middleware() -> bool:
    from langchain.agents import create_agent
    from langchain.agents.middleware import wrap_tool_call
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel

    order: list[str] = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, *args: Any, **kwargs: Any) -> Any:
            return self

    def noting(name: str) -> internals.Function:
        def hook(request: Any, handler: Any) -> Any:
            order.append(name)
            return (internals.before_the_tool(handler, noting("guard")) if name == "first" else handler)(request)

        return hook

    def awaiting(hook: internals.Function) -> internals.Function:
        async def async_hook(request: Any, handler: Any) -> Any:
            return await hook(request, handler)

        return async_hook

    def agent(*hooks: internals.Function) -> Any:
        middleware: list[Any] = [wrap_tool_call(name=f"Probe{at}")(hook) for at, hook in enumerate(hooks)]
        tool = StructuredTool.from_function(lambda: "", name="probe", description="A probe.")
        return create_agent(
            Model(cache=False, messages=iter([_calling_probe(), "done"])), [tool], middleware=middleware
        )

    hooks = noting("first"), noting("later")
    with tracing_context(enabled=False):
        agent(*hooks).invoke({"messages": ["go"]}, _quiet())
        await agent(*map(awaiting, hooks)).ainvoke({"messages": ["go"]}, _quiet())
    return order == ["first", "later", "guard"] * 2


def _calling_probe() -> AIMessage:
    return AIMessage("", tool_calls=[{"name": "probe", "args": {}, "id": "1"}])


def _graph(node: Any, checkpointer: Any = None) -> Any:
    from langgraph.graph import StateGraph

    return StateGraph(_State).add_node("probe", node).set_entry_point("probe").compile(checkpointer)
