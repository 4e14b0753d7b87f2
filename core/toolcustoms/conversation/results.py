"""Splits a result into fields, which the tool's own system filled in, and free text, which anyone may have written."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolcustoms.limits import Limits, Unreadable
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.plain import Copier
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.walk import embedded_json
from toolcustoms.records import Role

Leaf = tuple[str, str]
"""A key and the text under it."""

_MAX_FIELD_WORDS = 6
_MIN_TEXT_WORDS = 4
_MAX_LITERAL_CHARS = 100_000
_MAX_YAML_DEPTH = 100
# Outsiders choose these, however short they are.
_CONTENT = vocabulary(
    "body text content contents subject description message messages comment comments note notes review reviews "
    "summary snippet title html markdown readme bio memo output stdout stderr"
)
_AUTHORS = vocabulary("sender from author reply replyto")
_SENSITIVE = vocabulary("passport ssn card cvv iban license licence salary diagnosis birth dob")
_READS_A_DOCUMENT = frozenset({Role.PATH, Role.URL, Role.SHELL, Role.CODE})
_YAML_START = re.compile(r"- |[\w-]++:\s")
_MACHINE_KEY = re.compile(r"[a-z_\d'][\w.'-]*+")


class Parts(NamedTuple):
    fields: list[str]
    texts: list[str]
    authors: list[str]
    sensitive: list[str]


def split_result(call: ToolCall, argument_roles: frozenset[Role], *, all_text: bool) -> Parts:
    parts = Parts([], [], [], [])
    result = call.result
    # A file or a page can be written to look like structure, so only a tool's own serialisation is parsed.
    is_document = not argument_roles.isdisjoint(_READS_A_DOCUMENT) and "list" not in call.definition.words
    leaves = _parse(result) if isinstance(result, str) and not is_document else _leaves(result, "")
    echoes = {text.casefold() for _, text in _leaves(call.args, "")}
    for key, text in leaves:
        key_words, count = name_words(key), len(text.split(maxsplit=_MAX_FIELD_WORDS))
        if names_a_secret(key) or not _SENSITIVE.isdisjoint(key_words) or key_words[-2:] == ("account", "number"):
            parts.sensitive.append(text)
        if text.casefold() in echoes:
            continue
        if all_text or (is_document and isinstance(result, str)) or (key_words and key_words[-1] in _CONTENT):
            parts.texts.append(text)
        elif not _AUTHORS.isdisjoint(key_words):
            parts.authors.append(text)
        else:
            if count <= (_MAX_FIELD_WORDS if key or not isinstance(result, str) else 1) or key == "-":
                parts.fields.append(text) if count <= _MAX_FIELD_WORDS else None
            if count >= _MIN_TEXT_WORDS:
                parts.texts.append(text)
    parts.texts.extend(value.text for value in call.values if value.decoded)
    return parts


def _leaves(node: Any, key: str) -> Iterator[Leaf]:
    if isinstance(node, dict):
        for name, item in node.items():
            yield key if key in _CONTENT else "-", name
            yield from _leaves(item, key if key in _AUTHORS else name)
    elif isinstance(node, list):
        for item in node:
            yield from _leaves(item, key or "-")
    elif node is not None and node != "":
        yield key, str(node)


def _parse(text: str) -> list[Leaf]:
    """The leaves of JSON, a Python literal or YAML, as frameworks write results. Anything else is one text."""
    parsed = embedded_json(text)
    if parsed is None and text[:1] in "{[" and len(text) <= _MAX_LITERAL_CHARS and "\\" not in text.replace("\\n", ""):
        try:
            parsed = ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            parsed = None
    try:
        if parsed is not None:
            return list(_leaves(Copier(Limits()).copy(parsed), ""))
    except Unreadable:
        return [("", text)]
    return (_yaml_leaves(text) if _YAML_START.match(text) else None) or [("", text)]


def _yaml_leaves(text: str) -> list[Leaf] | None:
    """From the parser's events, which expand no alias and need no recursion. None if it is not a program's YAML."""
    import yaml

    leaves: list[Leaf] = []
    # For each open collection: whether it is a mapping, the key above it, and the key that awaits its value.
    stack: list[list[Any]] = [[False, "-", None]]
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            is_mapping, outer, pending = top = stack[-1]
            key = pending if is_mapping and outer not in _AUTHORS else outer
            if isinstance(event, yaml.ScalarEvent) and is_mapping and pending is None:
                if not _MACHINE_KEY.fullmatch(event.value) and len(stack) <= 2:
                    return None  # mail headers, or prose with a colon in it
                top[2] = event.value
                leaves.append(("-", event.value))
            elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent | yaml.CollectionStartEvent):
                top[2] = None
                if isinstance(event, yaml.ScalarEvent) and event.value:
                    leaves.append((key or "-", event.value))
                elif isinstance(event, yaml.CollectionStartEvent):
                    stack.append([isinstance(event, yaml.MappingStartEvent), key or "-", None])
            elif isinstance(event, yaml.CollectionEndEvent):
                stack.pop()
            if len(stack) > _MAX_YAML_DEPTH:
                return None
    except (yaml.YAMLError, UnicodeError):
        return None
    return leaves
