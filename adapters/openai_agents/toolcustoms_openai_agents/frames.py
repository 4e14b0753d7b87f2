"""The frames that led to the running code, in which `internals.py` finds what the SDK gives to no hook."""

from __future__ import annotations

import asyncio
import gc
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType
from typing import Any


def calling_frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame


def live_frames() -> Iterator[FrameType]:
    """Our callers, and then those that wait in other tasks: the SDK gives each of a tool's hooks a task of its own."""
    yield from calling_frames()
    with suppress(RuntimeError):  # this thread has no event loop
        for task in _nearest_first():
            yield from _awaiting_frames(task.get_coro())


def _nearest_first() -> Iterator[asyncio.Task[Any]]:
    """The tasks that wait for this one come first, so that a search costs the same however many runs are going on."""
    waiting: list[Any] = [asyncio.current_task()]
    for future in waiting:
        if isinstance(future, asyncio.Task):
            yield future
        for callback, _ in getattr(future, "_callbacks", None) or ():
            # A task's own wake-up holds the task. That of `gather`, `wait` or `shield` holds a future in its closure.
            cells = getattr(callback, "__closure__", None)
            held = gc.get_referents(*cells) if cells else [getattr(callback, "__self__", None)]
            waiting += [each for each in held if asyncio.isfuture(each) and each not in waiting]
    yield from asyncio.all_tasks()


def _awaiting_frames(waiting: object) -> Iterator[FrameType]:
    while waiting is not None:
        if isinstance(waiting, CoroutineType):
            if waiting.cr_frame:
                yield waiting.cr_frame
            waiting = waiting.cr_await
        elif isinstance(waiting, AsyncGeneratorType):
            waiting = waiting.ag_await
        elif isinstance(waiting, GeneratorType):
            waiting = waiting.gi_yieldfrom
        else:  # `asend()` and `__await__()` give wrappers that have no attribute for what they wrap
            held = gc.get_referents(waiting)
            waiting = next((each for each in held if isinstance(each, CoroutineType | AsyncGeneratorType)), None)
