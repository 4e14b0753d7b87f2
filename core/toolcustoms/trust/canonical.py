"""Canonical JSON, as RFC 8785 defines it."""

from __future__ import annotations

import json
from typing import Any

_MAX_DEPTH = 200
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def canonical(value: Any) -> bytes:
    """Raises `ValueError` for what has no canonical form: NaN, integers past 2**53, lone surrogates, other types."""
    if _is_text_only(value, 0):
        return _compact(value).encode()
    import rfc8785

    try:
        return rfc8785.dumps(value)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _is_text_only(value: Any, depth: int) -> bool:
    """With no numbers and only ASCII keys, the standard encoder writes the same bytes several times faster."""
    if type(value) is dict and depth < _MAX_DEPTH:
        for key, item in value.items():
            if type(key) is not str or not key.isascii() or not (type(item) is str or _is_text_only(item, depth + 1)):
                return False
        return True
    if type(value) is list and depth < _MAX_DEPTH:
        return all(type(item) is str or _is_text_only(item, depth + 1) for item in value)
    return type(value) is str
