"""Collects every string and dict key of a plain copy as a `Value`, with its roles and its decoded forms."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from toolcustoms.limits import LimitExceeded, Limits
from toolcustoms.reading.decoding import decoded_views
from toolcustoms.reading.names import name_words
from toolcustoms.reading.plain import Copier, keep_every_key
from toolcustoms.reading.roles import ONLY, SHELL_LANGUAGES, Hint, Roles, ToolRoles, settle
from toolcustoms.reading.value import Path, Value
from toolcustoms.records import Role

# A key made of short words cannot carry a payload, in the clear or encoded. Possessive, so it cannot backtrack.
_ORDINARY_KEY = re.compile(r"[$_]?[A-Za-z][a-z]{0,15}+(?:[A-Z_-][a-z]{1,15}+){0,2}+\d?")
_JSON_START = re.compile(r'\s*+(?:\{\s*+"|\[\s*+["{\[])')
_OPERATORS = frozenset({"|", "||", "&&", ";", "&", ">", ">>", "<", ">&", "2>&1", "0>&1"})
_RUN = frozenset({Role.SHELL, Role.SQL, Role.CODE})
_TEXT = frozenset({Role.PROSE, Role.DOCUMENT})
_PROGRAM_KEYS = ("command", "cmd", "program", "executable", "binary")
_ARGUMENT_KEYS = ("args", "arguments", "argv")
_ENVELOPES = frozenset({"body", "payload", "data", "json"})


class TextWalker:
    """Reads everything as a document. That is all a definition or a result is."""

    def __init__(self, copier: Copier) -> None:
        self.values: list[Value] = []
        self._copier = copier

    def visit(self, node: Any, path: Path, name: str) -> None:
        if isinstance(node, str):
            if node:
                self._visit_text(node, path, name)
        elif isinstance(node, dict):
            self._visit_dict(node, path)
        elif isinstance(node, list):
            self._visit_list(node, path, name)

    def _visit_dict(self, node: dict[str, Any], path: Path) -> None:
        for key, item in node.items():
            if not _ORDINARY_KEY.fullmatch(key):
                self._add(key, (*path, key), "", self._key_roles(key))
            self.visit(item, (*path, key), key)

    def _visit_list(self, node: list[Any], path: Path, name: str) -> None:
        for index, item in enumerate(node):
            self.visit(item, (*path, index), name)

    def _visit_text(self, text: str, path: Path, name: str) -> None:
        self._add(text, path, name, ONLY[Role.DOCUMENT])

    def _key_roles(self, key: str) -> Roles:
        return ONLY[Role.DOCUMENT]

    def _view_roles(self, value: Value, view: str) -> Roles:
        return value.roles

    def _add(self, text: str, path: Path, name: str, roles: Roles) -> None:
        value = Value(text, path, name, roles)
        self.values.append(value)
        for view in decoded_views(value.text, value.data, whole=not roles <= _TEXT):
            self.values.append(Value(view, path, name, self._view_roles(value, view), decoded=True))


class ArgumentWalker(TextWalker):
    """Reads each argument in its role."""

    def __init__(self, copier: Copier, roles: ToolRoles, limits: Limits) -> None:
        super().__init__(copier)
        self._roles = roles
        self._limits = limits
        self._shell_chars = 0

    def _visit_dict(self, node: dict[str, Any], path: Path) -> None:
        if "language" in node and str(node["language"]).lower() in SHELL_LANGUAGES:
            for key, item in node.items():
                if isinstance(item, str) and self._roles.hint(key)[0] in (Hint.CODE, Hint.SCRIPT):
                    self._add(item, (*path, key), key, ONLY[Role.SHELL])
        for key in _ARGUMENT_KEYS:
            if key in node and (command := _split_command(node, key)):
                self._add(command, (*path, key), key, ONLY[Role.SHELL])
                node = {name: item for name, item in node.items() if name != key}
        super()._visit_dict(node, path)

    def _visit_list(self, node: list[Any], path: Path, name: str) -> None:
        hint, added = self._roles.hint(name)
        if (hint in (Hint.SHELL, Hint.COMMAND) or Role.SHELL in added) and _is_argv(node):
            self._add(_join(node), path, name, ONLY[Role.SHELL])
            if name_words(name)[-1:] not in (("commands",), ("cmds",), ("lines",)):
                return
        super()._visit_list(node, path, name)

    def _visit_text(self, text: str, path: Path, name: str) -> None:
        roles = self._roles.of(name, text)
        # A JSON file that is being saved is a document; JSON sent in place of arguments is arguments.
        if (not roles <= _TEXT or name in _ENVELOPES) and (inner := self._parse_json(text, path)) is not None:
            self.visit(inner, path, name)
            roles = roles & _RUN or ONLY[Role.DOCUMENT]
        self._add(text, path, name, roles)

    def _parse_json(self, text: str, path: Path) -> Any:
        if not _JSON_START.match(text):
            return None
        try:
            parsed = json.loads(text, object_pairs_hook=keep_every_key, strict=False, parse_int=float)
        except ValueError:
            return None
        return self._copier.copy(parsed, len(path))

    def _key_roles(self, key: str) -> Roles:
        return settle(Hint.UNKNOWN, key)

    def _view_roles(self, value: Value, view: str) -> Roles:
        if value.roles <= _TEXT:
            return value.roles
        # Only the decoded form may show what the value is: a path, a URL, a statement.
        roles = self._roles.of(value.name, view)
        return roles if Role.VALUE in value.roles else value.roles | (roles - {Role.VALUE})

    def _add(self, text: str, path: Path, name: str, roles: Roles) -> None:
        if Role.SHELL in roles:
            self._shell_chars += len(text)
            if self._shell_chars > self._limits.max_shell_chars:
                raise LimitExceeded("max_shell_chars", self._limits.max_shell_chars)
        super()._add(text, path, name, roles)


def _is_words(node: Any) -> bool:
    return isinstance(node, list) and bool(node) and all(isinstance(item, str | int | float) for item in node)


def _is_argv(node: list[Any]) -> bool:
    return _is_words(node) and len(str(node[0]).split(maxsplit=1)) == 1


def _join(argv: list[Any]) -> str:
    # Some tools pass the list to a shell, where a bare operator and the first word are live.
    first, *rest = map(str, argv)
    return " ".join([first, *(word if word in _OPERATORS else shlex.quote(word) for word in rest)])


def _split_command(node: dict[str, Any], arguments_key: str) -> str | None:
    """The command line of a call such as {"command": "git", "args": ["log", "-5"]}."""
    program = next((node[key] for key in _PROGRAM_KEYS if isinstance(node.get(key), str)), None)
    arguments = node[arguments_key]
    if not program:
        return None
    if isinstance(arguments, str) and not _JSON_START.match(arguments):
        return f"{program} {arguments}"
    return _join([program, *arguments]) if _is_words(arguments) else None
