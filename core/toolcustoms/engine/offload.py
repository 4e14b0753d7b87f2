"""Tells small inputs, which are quicker to inspect than to hand to a thread, from large ones."""

from __future__ import annotations

_MAX_VALUES = 64
_MAX_CHARS = 4096


def is_small(*inputs: object) -> bool:
    pending, values, chars = list(inputs), 0, 0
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
