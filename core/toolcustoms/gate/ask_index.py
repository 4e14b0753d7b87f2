"""Lists of asks by time, for everyone and for each tool and context value. They need a store with an `Index`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from toolcustoms.stores import Index
from toolcustoms.texts import context_text

Listing = Literal["open", "settled"]

_FIRST_PAGE, _LARGEST_PAGE = 32, 1024


def context_tags(context: Mapping[str, Any]) -> list[str]:
    return [json.dumps([key, context_text(value)]) for key, value in context.items()]


def place(at: float, id: str) -> str:
    """Sorts by time."""
    return f"{at:020.6f}:{id}"


def entries(listing: Listing, tool: str, context: Mapping[str, Any], at: float, id: str) -> list[str]:
    return [_prefix(listing, tag) + place(at, id) for tag in ("", tool, *context_tags(context))]


def ids(index: Index, listing: Listing, tag: str, low: str, high: str, *, backwards: bool) -> Iterator[tuple[str, str]]:
    """Each place between `low` and `high`, with its ask's id."""
    prefix, size = _prefix(listing, tag), _FIRST_PAGE
    while True:
        page = index.index_range(prefix + low, prefix + high, size, backwards=backwards)
        places = [entry.removeprefix(prefix) for entry in page]
        yield from ((each, each.partition(":")[2]) for each in places)
        if len(page) < size:
            return
        low, high = (low, places[-1]) if backwards else (places[-1], high)
        size = min(2 * size, _LARGEST_PAGE)


def _prefix(listing: Listing, tag: str) -> str:
    return f"asks:1:{listing}:{hashlib.sha256(ascii(tag).encode()).hexdigest()[:16]}:"
