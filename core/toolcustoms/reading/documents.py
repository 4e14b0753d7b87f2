"""Parses JSON: strictly, refusing what parsers disagree about, or as leniently as a tool might."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_JSON_START = re.compile(r'\s*+(?:\{\s*+"|\[\s*+["{\[])')
_BLANKS = " \t\r\n\ufeff"
_OPENING = re.compile(r"""(?:\A[\s\ufeff"'`]*+(?:json)?|(?<![`~])[`~]{3,}+ *+\w*+)[\s\ufeff"']*+(?=[{\[])""")


class RepeatedKey(ValueError):
    pass


def parse_json(source: str | bytes) -> Any:
    """The strict reading. Raises `ValueError` with a message that names the cause."""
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


def embedded_json(text: str) -> Any:
    """The object or list that `text` spells, or None."""
    if not _JSON_START.match(text):
        return None
    try:
        return json.loads(text, object_pairs_hook=keep_every_key, strict=False, parse_int=_lenient_int)
    except ValueError:
        return None


def wrapped_json(text: str) -> str:
    """What a lenient tool would take for JSON: without a BOM, quotes, a Markdown fence or a second encoding."""
    with suppress(ValueError):
        while (bare := text.strip(_BLANKS)).startswith('"'):
            text = json.loads(bare, strict=False)
    if not (opening := _OPENING.search(text)):
        return ""
    rest = text[opening.end() :]
    end = max(rest.rfind("}"), rest.rfind("]")) + 1
    return rest[:end] if end and ":" not in rest[end:] else rest


def opened_json(text: str) -> Any:
    """The object or list that a lenient tool would find in `text`, or None."""
    return embedded_json(wrapped_json(text))


def keep_every_key(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dict of the pairs in which a repeated key is numbered, so that no value hides behind another."""
    result: dict[str, Any] = {}
    for position, (key, value) in enumerate(pairs):
        while key in result:
            key = f"{key} {position}"
        result[key] = value
    return result


def _lenient_int(digits: str) -> int | float:
    return int(digits) if len(digits) < 100 else float(digits)


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise RepeatedKey(f"the key {key!r} is given twice, so it is unclear which value counts")
    return result
