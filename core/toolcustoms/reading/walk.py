"""Collects every string and dict key of a plain copy as a `Value`, with its roles and its decoded forms."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from toolcustoms.limits import LimitExceeded, Limits
from toolcustoms.reading.decoding import decoded_views
from toolcustoms.reading.documents import embedded_json, opened_json
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patches import read_patch
from toolcustoms.reading.plain import Copier
from toolcustoms.reading.roles import (
    ONLY,
    PLACE_ROLES,
    RUN_ROLES,
    SHELL_LANGUAGES,
    TEXT_ROLES,
    Hint,
    Roles,
    ToolRoles,
    settle,
)
from toolcustoms.reading.shell.argv import ARGUMENT_KEYS, PROGRAM_KEYS, argv_command, is_argv_name, split_command
from toolcustoms.reading.strict_patches import strict_paths
from toolcustoms.reading.value import Path, Value
from toolcustoms.records import Role

# A key made of short words cannot carry a payload, in the clear or encoded. Possessive, so it cannot backtrack.
_ORDINARY_KEY = re.compile(r"[$_]?[A-Za-z][a-z]{0,15}+(?:[A-Z_-][a-z]{1,15}+){0,2}+\d?")
_LINK = re.compile(r"""(?i)(?<![a-z0-9])[a-z][a-z0-9]{1,15}+://[^\s<>"'`]++""")
_MAY_OPEN_JSON = "{[ \t\r\n"
_CHECKED = RUN_ROLES | PLACE_ROLES
_MAX_STEPS_IN_JSON = 4
_SPLICED = frozenset({Role.VALUE, Role.PROSE})
_ENVELOPES = vocabulary("body payload data json params parameters args arguments input options config variables")
_LANGUAGE_KEYS = ("language", "lang", "interpreter", "runtime")
_COMMAND_KEYS = frozenset({*_LANGUAGE_KEYS, *ARGUMENT_KEYS})
_COMMAND_PARTS = frozenset({*PROGRAM_KEYS, *ARGUMENT_KEYS, "code", "script"})
_COMMAND_HINTS = (Hint.SHELL, Hint.COMMAND, Hint.SCRIPT)
_PASSED_DOWN = {**dict.fromkeys(_COMMAND_HINTS, ONLY[Role.SHELL]), Hint.SQL: ONLY[Role.SQL]}

RoleSetter = Callable[[Path], Roles]
"""The roles that the user has set for a place, which replace the inferred ones; empty where none are set."""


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
            self._visit_dict(node, path, name)
        elif isinstance(node, list):
            self._visit_list(node, path, name)

    def _visit_dict(self, node: dict[str, Any], path: Path, name: str) -> None:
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
        for view in decoded_views(value.text, value.data, whole=not roles <= TEXT_ROLES):
            self.values.append(Value(view, path, name, self._view_roles(value, view), decoded=True))


class ArgumentWalker(TextWalker):
    """Reads each argument in its role."""

    def __init__(self, copier: Copier, roles: ToolRoles, limits: Limits, set_roles: RoleSetter | None) -> None:
        super().__init__(copier)
        self._set_roles = set_roles
        self._roles = roles
        self._limits = limits
        self._shell_chars = 0
        # Wrapping a value in an object must not take its role away.
        self._inherited: Roles = frozenset()

    def visit_if_run(self, text: str, name: str) -> None:
        """Reads the arguments' own text too, if the tool runs its input and none of them is the thing to run."""
        runs = RUN_ROLES & ((self._set_roles and self._set_roles((name,))) or self._roles.of(name, text))
        if runs and all(RUN_ROLES.isdisjoint(value.roles) for value in self.values):
            self._add(text, (name,), name, runs)

    def _visit_inside(self, node: Any, path: Path, name: str, inherited: Roles) -> None:
        outer, self._inherited = self._inherited, self._inherited | inherited
        self.visit(node, path, name)
        self._inherited = outer

    def _visit_dict(self, node: dict[str, Any], path: Path, name: str) -> None:
        if not _COMMAND_KEYS.isdisjoint(node):
            node = self._visit_commands(node, path)
        passed_down = _PASSED_DOWN.get(self._roles.hint(name)[0]) if name else None
        # {"commands": [{"cmd": ..., "description": ...}]} says itself which part is the command.
        if passed_down and not any(_PASSED_DOWN.get(self._roles.hint(key)[0]) == passed_down for key in node):
            self._visit_inside(node, path, "", passed_down)
        else:
            super()._visit_dict(node, path, name)

    def _visit_commands(self, node: dict[str, Any], path: Path) -> dict[str, Any]:
        """Reads the commands that take several keys to spell, and returns what is left to read."""
        if self._set_roles and any(
            self._set_roles((*path, key)) - ONLY[Role.SHELL] for key in node if key in _COMMAND_PARTS
        ):
            return node
        if any(str(node.get(key)).lower() in SHELL_LANGUAGES for key in _LANGUAGE_KEYS):
            for key, item in node.items():
                if isinstance(item, str) and self._roles.hint(key)[0] in (Hint.CODE, Hint.SCRIPT):
                    self._add(item, (*path, key), key, ONLY[Role.SHELL])
        for key in ARGUMENT_KEYS:
            if key in node and (command := split_command(node, key)):
                self._add(command, (*path, key), key, ONLY[Role.SHELL])
                if self._roles.hint(key)[0] in (Hint.SHELL, Hint.COMMAND):
                    node = {name: item for name, item in node.items() if name != key}
        return node

    def _visit_list(self, node: list[Any], path: Path, name: str) -> None:
        hint, added = self._roles.hint(name)
        given = self._set_roles(path) if self._set_roles else None
        is_command = Role.SHELL in given if given else hint in _COMMAND_HINTS or Role.SHELL in added
        if is_command and (command := argv_command(node)):
            self._add(command, path, name, ONLY[Role.SHELL])
            if is_argv_name(name):
                node = [None if isinstance(item, str) else item for item in node]
        super()._visit_list(node, path, name)

    def _visit_text(self, text: str, path: Path, name: str) -> None:
        if self._set_roles and (given := self._set_roles(path)):
            if Role.SHELL in given and isinstance(inner := embedded_json(text), list):
                self._visit_list(self._copier.copy(inner, len(path)), path, name)
            self._visit_patch(text, path, name, given)
            self._add(text, path, name, given)
            return
        if self._set_roles:
            self._visit_set_inside(text, path, (), frozenset())
        roles = self._roles.of(name, text)
        if self._inherited:
            # A command is not also a plain value, or every pipe in it would read as a splice.
            roles = self._inherited | (roles - {Role.VALUE} if self._inherited & RUN_ROLES else roles)
        # A JSON file that is being saved is a document; JSON sent in place of arguments is arguments.
        if text[0] in _MAY_OPEN_JSON and (not roles <= TEXT_ROLES or name in _ENVELOPES):
            inner = embedded_json(text)
            if inner is not None:
                spliced = _SPLICED if name not in _ENVELOPES and not roles & RUN_ROLES else frozenset()
                self._visit_inside(self._copier.copy(inner, len(path)), path, name, spliced)
                roles = roles & RUN_ROLES or ONLY[Role.DOCUMENT]
        is_patch = "\n" in text and self._visit_patch(text, path, name, roles)
        if is_patch and self._roles.is_only_a_patch(name) and strict_paths(text):
            roles = ONLY[Role.DOCUMENT]
        self._add(text, path, name, roles)
        if self._roles.fetches_from(name):
            for link in dict.fromkeys(found.rstrip(".,;:!?)*_~") for found in _LINK.findall(text) if found != text):
                self._add(link, path, "url", ONLY[Role.URL])

    def _visit_patch(self, text: str, path: Path, name: str, roles: Roles) -> bool:
        """Reads the paths of a patch that is being applied, and says whether there were any."""
        has_a_header = any(mark in text for mark in ("+++", "---", "*** ", "diff --git ", "Index:"))
        changes = read_patch(text) if has_a_header and self._roles.may_apply(name, text, roles) else []
        for change in changes:
            first = len(self.values)
            self._add(change.path, path, "path", ONLY[Role.PATH])
            for value in self.values[first:]:
                value.change = change.effect
        return bool(changes)

    def _visit_set_inside(self, node: Any, path: Path, keys: tuple[str, ...], roles: Roles) -> None:
        """Some tools parse their real arguments out of one string. A role that is found there can only add checks."""
        assert self._set_roles
        if isinstance(node, dict):
            for key, item in node.items():
                last = (*keys, key)[-_MAX_STEPS_IN_JSON:]
                given = roles.union(*(self._set_roles(last[start:]) for start in range(len(last)))) & _CHECKED
                self._visit_set_inside(item, (*path, key), last, given)
        elif isinstance(node, list) and Role.SHELL in roles and (command := argv_command(node)):
            self._add(command, path, keys[-1], roles)
        elif isinstance(node, list):
            for index, item in enumerate(node):
                self._visit_set_inside(item, (*path, index), keys, roles)
        elif isinstance(node, str) and node and roles:
            self._add(node, path, keys[-1], roles)
        elif isinstance(node, str) and (inner := opened_json(node)) is not None:
            self._visit_set_inside(self._copier.copy(inner, len(path)), path, keys, roles)

    def _key_roles(self, key: str) -> Roles:
        return settle(Hint.UNKNOWN, key)

    def _view_roles(self, value: Value, view: str) -> Roles:
        if self._set_roles and self._set_roles(value.path):
            return value.roles
        # Only the decoded form may show what the value is: a path, a URL, a statement.
        roles = self._roles.of(value.name, view)
        if Role.VALUE in value.roles:
            return roles | self._inherited
        return value.roles | (roles - {Role.VALUE})

    def _add(self, text: str, path: Path, name: str, roles: Roles) -> None:
        if Role.SHELL in roles:
            self._shell_chars += len(text)
            if self._shell_chars > self._limits.max_shell_chars:
                raise LimitExceeded("max_shell_chars", self._limits.max_shell_chars)
        first = len(self.values)
        TextWalker._add(self, text, path, name, roles)
        if self._roles.runs_powershell:
            for value in self.values[first:]:
                value.is_powershell = True
