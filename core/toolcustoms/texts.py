"""Values as text."""

from __future__ import annotations

import json


def context_text(value: object) -> str:
    """How context values are compared: 7 and "7" are the same, since a command line or a form has only text."""
    return value if isinstance(value, str) else json.dumps(value, default=str)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 call" or "1,200 calls"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
