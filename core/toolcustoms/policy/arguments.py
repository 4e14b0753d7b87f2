"""Paths into a call's arguments, such as `to`, `items[*].price` or `headers.*`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any

from toolcustoms.reading.value import Path
from toolcustoms.reading.walk import embedded_json

_SYNTAX = re.compile(r"[^.\[\]]++(?:\.[^.\[\]]++|\[\*?\])*+")
_STEP = re.compile(r"[^.\[\]]++(?!\])")
_ITEMS = "[*]"
_ROUTE = re.compile(r"\[\*\]|[^.\[\]]++")


class Gap(Enum):
    """Why a path led to no value. An optional argument that is simply absent is no gap."""

    DEFAULTED = auto()  # the tool would use a default of its own
    REQUIRED = auto()
    WRONG_SHAPE = auto()


class ArgumentPath:
    """Lists are looked through: `items.price` and `items[*].price` both mean the price of every item."""

    def __init__(self, text: str) -> None:
        if not _SYNTAX.fullmatch(text):
            raise ValueError("expected a name, or a path such as options.folder or items[*].price")
        self.text = text
        self.steps = tuple(_STEP.findall(text))
        if any(step != "*" and ("*" in step or "?" in step) for step in self.steps):
            raise ValueError("an argument's name cannot be a glob; list each one, or use * for every key")
        self._route = tuple(_ROUTE.findall(text.replace("[]", _ITEMS)))

    def names(self, argument: str) -> bool:
        return argument == self.text or self.steps[0] in (argument, "*")

    def covers(self, path: Path) -> bool:
        """Whether `path` is the place that this names, or lies inside it."""
        keys = [step for step in path if isinstance(step, str)]
        return keys[:1] == [self.text] or (
            len(keys) >= len(self.steps)
            and all(step in (key, "*") for step, key in zip(self.steps, keys, strict=False))
        )

    def find(self, args: Mapping[str, Any], schema: Mapping[str, Any]) -> Iterator[tuple[Path, Any]]:
        """Each place that this names, with its value or a `Gap`."""
        if len(self.steps) > 1 and self.text in args:  # a name with a dot in it
            yield (self.text,), args[self.text]
        yield from _find(args, self._route, (), [schema], schema)


def _find(node: Any, steps: tuple[str, ...], path: Path, schemas: list[Any], root: Any) -> Iterator[tuple[Path, Any]]:
    if not steps or steps == (_ITEMS,):
        yield path, node
    elif isinstance(node, list):
        for index, item in enumerate(node):
            yield from _find(item, steps[steps[0] == _ITEMS :], (*path, index), schemas, root)
    elif isinstance(node, dict) and steps[0] != _ITEMS:
        forms = list(_forms(schemas, root))
        for key in node if steps[0] == "*" else steps[:1]:
            inner = [form["properties"][key] for form in forms if key in _mapping(form.get("properties"))]
            if node.get(key) is not None:
                yield from _find(node[key], steps[1:], (*path, key), inner, root)
                continue
            own = list(_forms(inner, root))
            required = bool(forms) and isinstance(needed := forms[0].get("required"), list) and key in needed
            nullable = any("default" in form or "null" in str(form.get("type")) for form in own)
            if any(form.get("default") is not None for form in own):
                yield (*path, key), Gap.DEFAULTED
            elif required and (key not in node or not nullable):
                yield (*path, key), Gap.REQUIRED
            elif len(steps) > 1 and not nullable:
                # The tool may build the missing object itself, with the defaults of its parts.
                inside = _find({}, steps[1:], (*path, key), inner, root)
                yield from ((place, gap) for place, gap in inside if gap is Gap.DEFAULTED)
    elif isinstance(node, str) and (inner_node := embedded_json(node)) is not None:
        yield from _find(inner_node, steps, path, schemas, root)
    else:
        yield path, Gap.WRONG_SHAPE


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _forms(schemas: list[Any], root: Any) -> Iterator[Mapping[str, Any]]:
    """The schemas, with their references, alternatives and items opened."""
    pending, seen = schemas[::-1], set()
    while pending:
        schema = pending.pop()
        if isinstance(schema, list):
            pending += schema
        elif isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            yield schema
            pending += [schema[key] for key in ("anyOf", "oneOf", "allOf", "items") if key in schema]
            if isinstance(reference := schema.get("$ref"), str):
                target = root
                for step in reference.split("/")[1:]:
                    target = _mapping(target).get(step)
                pending.append(target)


def leaves(node: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """The value, or each item of it. JSON in a string counts both ways, since a framework may decode it later."""
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from leaves(item, (*path, index))
        return
    yield path, node
    if isinstance(node, str) and (inner := embedded_json(node)) is not None:
        yield from leaves(inner, path)
