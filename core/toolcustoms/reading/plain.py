"""Copies anything that Python holds into plain JSON-like values, within the limits.

The copy is what gets inspected, digested and shown to an approver, so nothing that holds text may be left out of it.
"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

from toolcustoms.limits import LimitExceeded, Limits, Unreadable
from toolcustoms.reading.documents import keep_every_key, parse_json

BARE_NAME = "input"

# Python refuses to write much longer integers in decimal.
_MAX_INT_BITS = 4096


class Secret(str):
    """Text that came from a secret holder such as pydantic's `SecretStr`: inspected, never shown."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "Secret(...)"


class BareValue(dict[str, Any]):
    """One value that came without a name, under `BARE_NAME`."""


class EveryArgument(dict[str, Any]):
    """Arguments with their defaults filled in, so that the tool has no others."""


def as_mapping(args: object) -> Mapping[Any, Any]:
    """Arguments by name, from a mapping or the JSON text of an object. Anything else is a `BareValue`."""
    if isinstance(args, (dict, Mapping)):
        return args
    if isinstance(args, str | bytes):
        with suppress(ValueError):
            if isinstance(parsed := parse_json(args), dict):
                return parsed
    return {} if args is None else BareValue({BARE_NAME: args})


class Copier:
    """One inspection's budget, spent by everything that it copies."""

    __slots__ = ("_chars_left", "_limits", "_open", "_values_left")

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._chars_left = limits.max_text_chars
        self._values_left = limits.max_values
        self._open: set[int] = set()

    def copy(self, value: Any, depth: int = 0) -> Any:
        """Raises `Unreadable` past a limit, and for an iterator, which reading would use up."""
        kind = type(value)
        if kind is str or kind is Secret:
            self._spend_chars(len(value))
            return value
        if value is None or kind is bool or kind is float:
            return value
        if kind is int:
            return value if value.bit_length() <= _MAX_INT_BITS else self.copy(hex(value))
        if id(value) in self._open:
            return "<cycle>"
        if depth > self._limits.max_depth:
            raise LimitExceeded("max_depth", self._limits.max_depth)
        self._open.add(id(value))
        try:
            if kind is dict:
                return self._copy_mapping(value, depth)
            if kind is list:
                return self._copy_items(value, depth)
            return self._copy_object(value, depth)
        finally:
            self._open.discard(id(value))

    def _spend_chars(self, count: int) -> None:
        self._chars_left -= count
        if self._chars_left < 0:
            raise LimitExceeded("max_text_chars", self._limits.max_text_chars)

    def _spend_values(self, count: int) -> None:
        self._values_left -= count
        if self._values_left < 0:
            raise LimitExceeded("max_values", self._limits.max_values)

    def _copy_items(self, items: Collection[Any], depth: int) -> list[Any]:
        self._spend_values(len(items))
        return [self.copy(item, depth + 1) for item in items]

    def _copy_mapping(self, mapping: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        self._spend_values(len(mapping))
        depth += 1
        pairs = []
        for key, item in mapping.items():
            if type(key) is str and type(item) is str:  # most arguments
                self._spend_chars(len(key) + len(item))
                pairs.append((key, item))
            else:
                pairs.append((str(self.copy(key, depth)), self.copy(item, depth)))
        copied = dict(pairs)
        return copied if len(copied) == len(pairs) else keep_every_key(pairs)

    def _copy_object(self, value: Any, depth: int) -> Any:
        match value:
            case Enum():
                return self.copy(value.value, depth)
            case str():
                return self.copy(str.__str__(value))
            case int():
                return self.copy(int.__int__(value))
            case float():
                return float.__float__(value)
            case bytes() | bytearray() | memoryview():
                return self.copy(str(value, "utf-8", "surrogateescape"))
            case os.PathLike():
                return self.copy(os.fsdecode(value))
            case type() | ModuleType() | FunctionType() | BuiltinFunctionType() | MethodType():
                return f"<{type(value).__name__}>"
            case Mapping():
                return self._copy_mapping(value, depth)
            case set() | frozenset():
                return sorted(self._copy_items(value, depth), key=str)
            case tuple() if hasattr(value, "_asdict"):
                return self._copy_mapping(value._asdict(), depth)
            case Iterator() | AsyncIterator():
                raise Unreadable(f"it holds a {type(value).__name__}, which reading would use up; pass a list or text")
        if hasattr(value, "get_secret_value"):
            return _as_secret(self.copy(value.get_secret_value(), depth + 1))
        if dataclasses.is_dataclass(value):
            return self._copy_mapping({f.name: getattr(value, f.name, None) for f in dataclasses.fields(value)}, depth)
        if hasattr(type(value), "__pydantic_fields__"):
            return self._copy_mapping(dict(value), depth)
        if isinstance(value, Collection):
            return self._copy_collection(value, depth)
        if any("__str__" in vars(base) for base in type(value).__mro__[:-1]):
            return self._copy_printable(value, depth)
        return self._copy_mapping(_attributes(value), depth)

    def _copy_collection(self, value: Collection[Any], depth: int) -> Any:
        if hasattr(value, "tolist"):  # arrays
            return self.copy(value.tolist(), depth + 1)
        if hasattr(value, "to_dict"):  # tables, which iterate over their headings only
            return self.copy(value.to_dict(), depth + 1)
        if isinstance(getattr(value, "data", None), str):  # UserString, whose items are UserStrings
            return self.copy(str(value))
        return self._copy_items(value, depth)

    def _copy_printable(self, value: object, depth: int) -> Any:
        """A date, a decimal or a URL is its text. An object with text of its own besides is both."""
        text = self.copy(str(value))
        unshown = {
            name: item
            for name, item in _attributes(value).items()
            if isinstance(item, bytes | list | dict | set)
            or (isinstance(item, str) and not isinstance(item, Enum) and item not in text)
        }
        return [text, self._copy_mapping(unshown, depth)] if unshown else text


def _attributes(value: object) -> dict[str, Any]:
    state = object.__getstate__(value) if hasattr(value, "__dict__") or hasattr(value, "__slots__") else None
    parts = state if isinstance(state, tuple) else (state,)
    return {name: item for part in parts if isinstance(part, dict) for name, item in part.items()}


def _as_secret(value: Any) -> Any:
    match value:
        case dict():
            return {key: _as_secret(item) for key, item in value.items()}
        case list():
            return [_as_secret(item) for item in value]
    return Secret(value)
