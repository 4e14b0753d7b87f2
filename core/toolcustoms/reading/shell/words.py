"""Expands the words of a command as far as the script itself shows their values."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, product
from operator import mul
from typing import TYPE_CHECKING

from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.shell.escapes import split_braces, unescape_ansi, unescape_bare, unescape_quoted
from toolcustoms.reading.shell.model import (
    EMPTY,
    FROM_A_SECRET,
    NO_ORIGINS,
    Variables,
    Word,
    derived,
    joined,
    origins_of,
    unknown,
    word,
)
from toolcustoms.reading.shell.parsing import Budget

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_COMBINATIONS = 256
_MAX_BRACE_CHARS = 4096
_BREAK = "\0"  # marks where an unquoted expansion splits; no script holds one
_SPACE = re.compile(r"[ \t\n]+")
_EXPANSIONS = frozenset({"simple_expansion", "expansion", "command_substitution"})
_PARAMETER = re.compile(r"\$\{(\w+|[@*])(?:\[([@*]|\d{1,4})\])?(.*)\}", re.DOTALL)
UNPARSED_SUBSTITUTION = re.compile(r"`|[$<>]\(")
_SLICE = re.compile(r":(\d{1,6})(?::(\d{1,6}))?")
_INHERITED = {"IFS": " ", "HOME": "~", "SHELL": "/bin/sh", "BASH": "/bin/bash", "0": "sh"}


def variable(name: str, variables: Variables) -> Sequence[Word]:
    if values := variables.get(name):
        return values
    if name in _INHERITED:
        return [word(_INHERITED[name])]
    return [word(f"${name}", known=False, origins=FROM_A_SECRET if names_a_secret(name) else NO_ORIGINS)]


def combinations(parts: Sequence[Sequence[Word]], budget: Budget) -> list[Word]:
    """Each word that adjoining parts may spell. Where they are too many, a part with several values is unknown."""
    if any(count > _MAX_COMBINATIONS for count in accumulate(map(len, parts), mul)):
        parts = [part if len(part) == 1 else [unknown(origins_of(part))] for part in parts]
    values = []
    for choice in product(*parts):
        budget.spend(len(choice) + sum(map(len, choice)) // 16)
        values.append(joined(choice))
    return values


class Expander:
    """Expands the nodes of one source text."""

    def __init__(
        self, source: bytes, variables: Variables, budget: Budget, run: Callable[[Expander, Node], Word]
    ) -> None:
        self.source = source
        self._variables = variables
        self._budget = budget
        self._run = run

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "ignore")

    def fields(self, nodes: Sequence[Node]) -> list[Word]:
        """The arguments that these adjoining nodes become. A variable with several possible values gives them all."""
        if len(nodes) == 1 and nodes[0].type == "word" and "{" not in (text := self.text(nodes[0])):
            return [Word(unescape_bare(text))]
        if len(nodes) == 1 and nodes[0].type in ("raw_string", "number") and not nodes[0].child_count:
            return list(self.values(nodes[0]))
        parts = [part for node in nodes for part in (node.children if node.type == "concatenation" else [node])]
        if len(parts) > 1 and "@" not in self._variables:  # with no arguments, `c$@at` is `cat`
            parts = [part for part in parts if self.text(part) not in ("$@", "$*")]
        braces = any(part.type == "word" and "{" in self.text(part) for part in parts)
        found = []
        for index, value in enumerate(self._combine([self._splittable(part) for part in parts])):
            pieces: list[str] = [piece for piece in value.split(_BREAK) if piece] if _BREAK in value else [value]
            if braces:
                pieces = self._expand_braces(pieces)
            found += [word(piece, known=value.known and not index, origins=value.origins) for piece in pieces]
        return found

    def whole(self, node: Node) -> Word:
        return joined(self.values(node), " ")

    def values(self, node: Node) -> Sequence[Word]:
        """Each value that a node may have, unsplit."""
        kind, text = node.type, self.text(node)
        self._budget.spend(2)
        if kind == "raw_string":
            return [Word(text[1:-1])]
        if kind == "ansi_c_string":
            return [Word(unescape_ansi(text[2:-1]).partition("\0")[0])]
        if kind == "simple_expansion":
            return variable(text.partition("$")[2], self._variables)
        if not node.child_count:
            return [Word(unescape_bare(text))]
        with self._budget:
            if kind == "string":
                return self.interpolate(node, node.start_byte + text.startswith("$") + 1, node.end_byte - 1)
            if kind == "command_substitution":
                output = self._run(self, node)
                return [derived(output.rstrip("\n").replace(_BREAK, ""), output)]
            if kind == "process_substitution":
                output = self._run(self, node)
                return [derived(f"<({output})", output)]
            if kind == "array":
                return [joined([self.whole(child) for child in node.named_children], " ")]
            if kind in ("concatenation", "command_name", "translated_string"):
                return self._combine(
                    [self.values(child) for child in node.children if child.type != "$" or kind[0] == "c"]
                )
            inner = self._substitutions_in(node)
            if kind == "expansion" and (values := self._parameter(text.strip(), inner)):
                return values
            return [word(text if kind == "expansion" else "$_", known=False, origins=origins_of(inner))]

    def interpolate(self, node: Node, start: int, end: int) -> Sequence[Word]:
        """The text between two offsets, read as if in double quotes."""
        parts: list[Sequence[Word]] = []
        for child in node.named_children:
            if child.child_count:
                # The grammar counts the blanks before an expansion as part of it.
                text = self.source[child.start_byte : child.end_byte]
                parts.append([self._quoted(start, child.end_byte - len(text.lstrip()))])
                parts.append(self.values(child))
                start = child.end_byte
        parts.append([self._quoted(start, end)])
        return self._combine(parts)

    def _quoted(self, start: int, end: int) -> Word:
        return Word(unescape_quoted(self.source[start:end].decode("utf-8", "ignore")))

    def _splittable(self, node: Node) -> Sequence[Word]:
        values = self.values(node)
        if node.type in _EXPANSIONS or self.source.endswith((b'$@"', b'[@]}"'), node.start_byte, node.end_byte):
            separators = self._variables.get("IFS", [EMPTY])[-1][:1].strip() or " "
            return [derived(_SPACE.sub(_BREAK, value.replace(separators, " ")) or _BREAK, value) for value in values]
        return values

    def _combine(self, parts: Sequence[Sequence[Word]]) -> Sequence[Word]:
        if len(parts) == 1 and len(parts[0]) == 1:
            self._budget.spend(1 + len(parts[0][0]) // 16)
            return parts[0]
        return combinations(parts, self._budget)

    def _expand_braces(self, pieces: list[str]) -> list[str]:
        done: list[str] = []
        pending = pieces[::-1]
        while pending:
            piece = pending.pop()
            self._budget.spend(8 + len(piece) // 4)
            if len(piece) <= _MAX_BRACE_CHARS and (choices := split_braces(piece)):
                pending += choices[::-1]
            elif piece:
                done.append(piece)
        return done

    def _substitutions_in(self, node: Node) -> list[Word]:
        outputs, missed = [], False
        pending = node.named_children[::-1]
        while pending:
            child = pending.pop()
            if child.type in ("command_substitution", "process_substitution"):
                outputs.append(self._run(self, child))
            else:
                missed |= not child.child_count and UNPARSED_SUBSTITUTION.search(self.text(child)) is not None
                pending += child.named_children[::-1]
        # Inside `${...}` the grammar takes backticks, and all of a pattern, for plain words.
        return [*outputs, self._run(self, node)] if missed and "${" in self.text(node) else outputs

    def _parameter(self, text: str, inner: list[Word]) -> Sequence[Word]:
        match = _PARAMETER.fullmatch(text)
        if match is None:
            return []
        name, index, operation = match.groups()
        values = variable(name, self._variables)
        if name == "IFS":
            return values
        if index and index.isdigit():
            values = [derived("".join(value.split()[int(index) :][:1]), value) for value in values]
        if not operation or operation.startswith((":?", "?")):
            return values
        if operation.startswith((":-", ":=", "-", "=")):
            default = inner[0] if inner else word(operation.lstrip(":")[1:].strip("\"'"))
            return values if (values[0].known and values[0]) or not default else [default]
        if operation == ":0:1" and name in ("PATH", "HOME", "PWD", "SHELL"):
            return [word("/")]
        return [self._operate(value, operation) for value in values]

    def _operate(self, value: Word, operation: str) -> Word:
        self._budget.spend(len(value) * len(operation) // 64)
        if value.known:
            if operation in (",,", "^^"):
                return derived(value.lower() if operation == ",," else value.upper(), value)
            if bounds := _SLICE.fullmatch(operation):
                return derived(value[int(bounds[1]) :][: int(bounds[2] or len(value))], value)
            old, _, new = operation.lstrip("/").partition("/")
            if operation.startswith("/") and old and not set(old) & set("*?[$"):
                self._budget.spend(value.count(old) * len(new) // 16)
                return derived(value.replace(old, new, -1 if operation.startswith("//") else 1), value)
        return unknown(value.origins)
