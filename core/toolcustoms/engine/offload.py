"""Tells small inputs, which are quicker to inspect than to hand to a thread, from large ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import ParamSpec, TypeVar

Params = ParamSpec("Params")
Result = TypeVar("Result")

_MAX_VALUES = 64
_MAX_CHARS = 4096


async def in_thread(work: Callable[Params, Result], /, *args: Params.args, **kwargs: Params.kwargs) -> Result:
    import asyncio  # a quarter of our start-up time, and already loaded wherever this runs

    return await asyncio.to_thread(work, *args, **kwargs)


def is_small(inputs: object) -> bool:
    pending, values, chars = [inputs], 0, 0
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            chars += len(item)
        elif isinstance(item, dict | list | tuple):
            values += len(item)
            if values > _MAX_VALUES:
                return False
            pending += [*item, *item.values()] if isinstance(item, dict) else item
        elif not (item is None or isinstance(item, int | float)):
            return False
    return chars <= _MAX_CHARS
