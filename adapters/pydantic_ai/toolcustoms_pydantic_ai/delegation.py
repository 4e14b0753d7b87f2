"""Tells a sub-agent's run, whose prompt a model wrote, from one that the application started."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

from pydantic_ai import RunContext

from toolcustoms_pydantic_ai.internals import get_current_run_context, run_handle

_nested_runs: WeakSet[object] = WeakSet()
# For `guard_tools`, which does not see a run start.
_outermost_run: ContextVar[str | None] = ContextVar("toolcustoms.outermost_run", default=None)


def notice_start(ctx: RunContext[Any]) -> None:
    """While a run is being set up, the current context is still that of the run that started it."""
    current = get_current_run_context()
    if current is not None and current.run_id != ctx.run_id and (handle := run_handle(ctx)) is not None:
        _nested_runs.add(handle)


@contextmanager
def calling_tool(ctx: RunContext[Any]) -> Iterator[None]:
    token = _outermost_run.set(_outermost_run.get() or ctx.run_id)
    try:
        yield
    finally:
        _outermost_run.reset(token)


def is_delegated(ctx: RunContext[Any]) -> bool:
    return _outermost_run.get() not in (None, ctx.run_id) or run_handle(ctx) in _nested_runs
