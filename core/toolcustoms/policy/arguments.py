"""Paths into a call's arguments, such as `to`, `items[*].price` or `headers.*`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto
from itertools import pairwise
from typing import Any

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.documents import embedded_json, parse_json, wrapped_json
from toolcustoms.reading.masking import is_named_secret
from toolcustoms.reading.plain import BARE_NAME, Secret
from toolcustoms.reading.value import Path

_SYNTAX = re.compile(r"[^.\[\]]++(?:\.[^.\[\]]++|\[\*?\])*+")
_STEP = re.compile(r"[^.\[\]]++(?!\])")
_ITEMS = "[*]"
_OTHER_NAMES = ("additionalProperties", "patternProperties")
_ROUTE = re.compile(r"\[\*\]|[^.\[\]]++")


class Gap(Enum):
    """Why a path led to no value."""

    ABSENT = auto()  # and optional, as far as the schema says
    DEFAULTED = auto()  # the tool would use a default of its own
    REQUIRED = auto()
    WRONG_SHAPE = auto()
    UNNAMED = auto()
    UNCLEAR_JSON = auto()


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

    def is_taken_by(self, call: ToolCall) -> bool | None:
        """Whether the tool has this argument, or None if that is not known."""
        schema = call.tool.input_schema
        if call.has_every_argument and not schema:
            return any(map(self.names, call.args))
        return _declares(schema, (self.text,)) or _declares(schema, self.steps)

    def find(self, args: Mapping[str, Any], schema: Mapping[str, Any]) -> list[tuple[Path, Any]]:
        """Each place that this names, with its value or a `Gap`."""
        found = list(_find(args, self._route, (), [schema], schema))
        if len(self.steps) > 1 and args.get(self.text) is not None:  # a name with a dot in it
            return [((self.text,), args[self.text]), *given(found)]
        return found

    def find_in(self, call: ToolCall) -> list[tuple[Path, Any]]:
        """`find`, whichever form the arguments came in."""
        if call.is_bare and not self.names(BARE_NAME) and self.is_taken_by(call) is not False:
            return [(self.steps, Gap.UNNAMED)]
        args = call.args
        found = self.find(args, call.tool.input_schema)
        if self.steps[0] == "*" or (is_taken := self.is_taken_by(call)) or (is_taken is None and given(found)):
            return found
        # Some tools take one string, and parse their real arguments out of it.
        inside = [place for name in args if name != self.steps[0] for place in self._inside(args[name], (name,))]
        if call.args_text is not None and self.steps[0] == BARE_NAME:
            inside += _find(call.args_text, self._route[1:], (BARE_NAME,), [], {})
        return [*given(found), *inside] or found

    def _inside(self, node: Any, path: Path, *, in_json: bool = False) -> Iterator[tuple[Path, Any]]:
        """The outermost places of this name in the JSON strings under `node`."""
        name = self.steps[0]
        if in_json and isinstance(node, dict) and name in node:
            yield from _find(node, self._route, path, [], {})
            if node[name] is not None:
                return
        if isinstance(node, dict | list):
            for step, item in node.items() if isinstance(node, dict) else enumerate(node):
                yield from self._inside(item, (*path, step), in_json=in_json)
        elif isinstance(node, str) and (text := wrapped_json(node)):
            inner = embedded_json(text)
            places = list(self._inside(inner, path, in_json=True))
            is_unclear = _mentions(text, name) if inner is None else places and not _is_strict(text)
            yield from [(path, Gap.UNCLEAR_JSON)] if is_unclear else places


def _mentions(text: str, name: str) -> bool:
    """Whether a lenient parser might find the name as a key, perhaps spelled with escapes."""
    key = rf"(?:{re.escape(name)}|(?=\w*+\\++[ux])[\w\\]++)"
    return bool(re.search(rf"(?:[{{,]\s*+|[\"']){key}\\*+[\"']?\s*+:", text))


def given(found: list[tuple[Path, Any]]) -> list[tuple[Path, Any]]:
    return [(path, node) for path, node in found if node is not Gap.ABSENT]


def _is_strict(text: str) -> bool:
    """Whether every JSON parser reads it alike."""
    try:
        parse_json(text)
    except ValueError:
        return False
    return True


def _declares(root: Mapping[str, Any], steps: tuple[str, ...]) -> bool | None:
    schemas: list[Any] = [root]
    for depth, step in enumerate(steps):
        forms = list(_forms(schemas, root))
        schemas = [form["properties"][step] for form in forms if step in _mapping(form.get("properties"))]
        if not schemas:
            is_open = any(form.get(key, False) is not False for form in forms for key in _OTHER_NAMES)
            if step != "*" and not is_open and any("properties" in form for form in forms):
                return False
            return True if depth else None
    return True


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
            else:
                # The tool may build the missing object itself, with the defaults of its parts.
                parts = _find({}, steps[1:], (*path, key), inner, root) if len(steps) > 1 and not nullable else ()
                yield from [part for part in parts if part[1] is Gap.DEFAULTED] or [((*path, key), Gap.ABSENT)]
    elif isinstance(node, str) and (inner_node := embedded_json(node)) is not None:
        yield from _find(inner_node, steps, path, schemas, root) if _is_strict(node) else [(path, Gap.UNCLEAR_JSON)]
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


def items_in(node: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """The value, or each item of it. JSON in a string counts both ways, since a framework may decode it later."""
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from items_in(item, (*path, index))
        return
    yield path, node
    if isinstance(node, str) and (inner := embedded_json(node)) is not None:
        yield from items_in(inner, path)


def holds_a_secret(node: Any, path: Path, opened: Callable[[str], Any]) -> bool:
    """Whether the place is in a secret holder, or under a secret's name. `opened` is `opened_json`, cached."""
    for before, step in pairwise(("", *path)):
        if isinstance(node, str) and not isinstance(node, Secret):
            node = opened(node)
        if not isinstance(node, dict | list) or (isinstance(node, dict) and step not in node):
            break
        if is_named_secret(node, step, in_list=isinstance(before, int)):
            return True
        node = node[step]  # type: ignore[index]
    return isinstance(node, Secret)
