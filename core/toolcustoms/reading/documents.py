"""Parses JSON that people and other programs hand us, refusing what parsers disagree about."""

from __future__ import annotations

import json
from collections import Counter
from typing import Any


class RepeatedKey(ValueError):
    pass


def parse_json(source: str | bytes) -> Any:
    """Raises `ValueError` with a message that names the cause."""
    if not source.strip():
        raise ValueError("it is empty")
    try:
        return json.loads(source, object_pairs_hook=_refuse_repeated_keys)
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start} is not {error.encoding}; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        found = f" at {error.doc[error.pos]!a}" if error.pos < len(error.doc) else ""
        raise ValueError(f"not valid JSON{found}: {error}") from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RepeatedKey(f"the key {key!r} is given twice, so it is unclear which value counts")
    return result
