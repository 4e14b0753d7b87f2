"""Which conversation a graph run belongs to, and what is known of the run beyond its state."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from langchain_core.runnables import RunnableConfig

from toolcustoms_langchain.internals import graph_loop, started_by_a_tool


@dataclass(slots=True, repr=False)
class GraphRun:
    """One `invoke` or `stream` of one graph."""

    conversation_id: str
    is_sub_agent: bool
    system_prompt: str = ""
    direct_tools: set[str] = field(default_factory=set)
    """The `return_direct` tools, after whose results it is the user's turn."""


_runs: WeakKeyDictionary[object, GraphRun] = WeakKeyDictionary()
_caller: ContextVar[GraphRun | None] = ContextVar("toolcustoms_langchain.caller", default=None)


def run_of(config: RunnableConfig) -> GraphRun | None:
    """None outside a graph."""
    loop = graph_loop(config)
    if loop is None:
        return None
    if run := _runs.get(loop):
        return run
    caller, thread_id = _caller.get(), config["configurable"].get("thread_id")
    # Not a message's id: an application can give one message object to every user's run.
    unthreaded = caller.conversation_id if caller else f"run-{uuid.uuid4().hex}"
    run = GraphRun(unthreaded if thread_id in (None, "") else str(thread_id), bool(caller) or started_by_a_tool(loop))
    return _runs.setdefault(loop, run)


@contextmanager
def calling_a_tool(config: RunnableConfig) -> Iterator[None]:
    """A graph that starts inside this block is a sub-agent of this run."""
    token = _caller.set(run_of(config) or _caller.get())
    try:
        yield
    finally:
        _caller.reset(token)
