"""Flattens a result into its leaves, whether it is native structure, JSON, a Python repr or YAML."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from toolcustoms.reading.documents import embedded_json
from toolcustoms.reading.names import vocabulary

Leaf = tuple[str, str]
"""A key and the text under it."""

NO_KEY = ""
"""The key of a result that has no structure."""
ITEM = "-"
"""The key of a list's item, and of a key itself."""

# Outsiders choose what is under these keys, however short it is.
CONTENT = vocabulary(
    "body text content contents subject description message messages comment comments note notes review reviews "
    "summary snippet title html markdown readme bio memo output stdout stderr"
)
AUTHORS = vocabulary("sender from author reply replyto")

_MAX_REPR_CHARS = 100_000
_MAX_YAML_DEPTH = 100
_YAML_START = re.compile(r"- |[\w-]++:\s")
# A line of a list of flat records, which the parser would take several times as long over.
_FLAT_YAML = re.compile(r"^[- ] ([a-z_]\w*+): (\w[\w.@+/-]*+)$", re.MULTILINE)
_MACHINE_KEY = re.compile(r"[a-z_\d'][\w.'-]*+")
_REPR_START = re.compile(r"[{\[]|[A-Z]\w*+\(\w++=")
_REPR_ESCAPE = re.compile(r"""\\[\\'"nrtxuU]""")


def leaves_of(node: Any) -> list[Leaf]:
    leaves: list[Leaf] = []
    _collect(node, NO_KEY, leaves)
    return leaves


def _collect(node: Any, key: str, leaves: list[Leaf]) -> None:
    if isinstance(node, dict):
        leaves += zip(repeat(key if key in CONTENT else ITEM), node)
        for name, item in node.items():
            _collect(item, key if key in AUTHORS else name or ITEM, leaves)
    elif isinstance(node, list):
        for item in node:
            _collect(item, key or ITEM, leaves)
    elif node is not None and node != "":
        leaves.append((key, str(node)))


def parsed_leaves(text: str) -> list[Leaf]:
    """Text that no program wrote is one leaf."""
    try:
        parsed = embedded_json(text) or _read_repr(text)
        if parsed is not None:
            return leaves_of(parsed)
    except (RecursionError, ValueError):  # the second for a number too long to print
        return [("content", text)]  # too deep to tell its fields from its text
    return (_yaml_leaves(text) if _YAML_START.match(text) else None) or [(NO_KEY, text)]


def _read_repr(text: str) -> Any:
    # `repr` writes no other escapes, and Python's parser would print a warning about them.
    if len(text) > _MAX_REPR_CHARS or not _REPR_START.match(text) or "\\" in _REPR_ESCAPE.sub("", text):
        return None
    try:
        return _plain(ast.parse(text, mode="eval").body)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def _plain(node: ast.expr | None) -> Any:
    """Nothing is run: `Contact(name="Kim")` reads as its keywords, and `date(2025, 5, 3)` as nothing."""
    match node:
        case ast.Dict(keys, values):
            return {str(_plain(key)): _plain(value) for key, value in zip(keys, values, strict=True)}
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return [_plain(item) for item in items]
        case ast.Call(_, args, keywords):
            unnamed = [text for text in map(_plain, args) if not isinstance(text, int)]
            return [{str(each.arg): _plain(each.value) for each in keywords}, {"text": unnamed} if unnamed else None]
        case None:
            raise ValueError("not a repr")
    return ast.literal_eval(node)


@dataclass(slots=True)
class _Collection:
    is_mapping: bool
    key_above: str
    pending_key: str | None = None

    def take_key(self) -> str:
        """The key of the value that comes next."""
        key, self.pending_key = self.pending_key, None
        return (key if self.is_mapping and self.key_above not in AUTHORS else self.key_above) or ITEM


def _yaml_leaves(text: str) -> list[Leaf] | None:
    """From the parser's events, which expand no alias and need no recursion. None if it is not a program's YAML."""
    if len(flat := _FLAT_YAML.findall(text)) == text.rstrip("\n").count("\n") + 1:
        return [*flat, *((ITEM, key) for key in dict(flat))]
    import yaml

    leaves: list[Leaf] = []
    stack = [_Collection(False, ITEM)]
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            inside = stack[-1]
            if isinstance(event, yaml.ScalarEvent) and inside.is_mapping and inside.pending_key is None:
                if len(stack) <= 2 and not _MACHINE_KEY.fullmatch(event.value):
                    return None  # mail headers, or prose with a colon in it
                inside.pending_key = event.value
                leaves.append((inside.key_above if inside.key_above in CONTENT else ITEM, event.value))
            elif isinstance(event, yaml.ScalarEvent):
                leaves.append((inside.take_key(), event.value))
            elif isinstance(event, yaml.AliasEvent):
                inside.take_key()
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) >= _MAX_YAML_DEPTH:
                    return None
                stack.append(_Collection(isinstance(event, yaml.MappingStartEvent), inside.take_key()))
            elif isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
    except (yaml.YAMLError, UnicodeError):
        return None
    return [(key, text) for key, text in leaves if text]
