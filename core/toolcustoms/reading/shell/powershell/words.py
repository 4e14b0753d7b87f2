"""Undoes PowerShell's quotes and escapes, and puts in the values of variables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.shell.escapes import character
from toolcustoms.reading.shell.model import (
    EMPTY,
    FROM_A_SECRET,
    NO_ORIGINS,
    Word,
    word,
)
from toolcustoms.reading.shell.parsing import Budget
from toolcustoms.reading.shell.words import combinations

Values = Sequence[Word]
"""The items of an array, or the values that something may have."""

QUOTED = r"""'(?:[^']|'')*+'?|"(?:[^"`]|`.|"")*+"?"""
VARIABLE = re.compile(r"\$(?:\{([^{}]++)\}|(\w++(?::\w++)?))")

_BARE_PART = re.compile(rf"{QUOTED}|(?:[^'\"`]|`.?)++", re.DOTALL)
_EXPANSION = re.compile(rf'`u\{{([0-9a-fA-F]{{1,5}})\}}|`(.)|""|{VARIABLE.pattern}', re.DOTALL)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_SCOPES = ("global:", "script:", "local:", "private:", "using:", "variable:")
_BUILT_IN = {
    **dict.fromkeys(["home", "env:home", "env:userprofile", "env:homepath"], "~"),
    **dict.fromkeys(["env:systemdrive", "env:homedrive"], "C:"),
    "env:comspec": "cmd",
    "profile": "~/Documents/PowerShell/profile.ps1",
    "pwd": ".",
    "true": "$true",
    "false": "$false",
    "null": "",
}


class Argument(NamedTuple):
    values: Values
    is_bare: bool = False
    """Only a bare word can name a parameter."""


def key_of(variable: str) -> str:
    name = variable.strip("$@{}").lower()
    name = name.partition(":")[2] if name.startswith(_SCOPES) else name
    return "_" if name == "psitem" else name


class Words:
    def __init__(self, budget: Budget) -> None:
        self.variables: dict[str, Values] = {}
        self._budget = budget

    def variable(self, spelling: str) -> Values:
        key = key_of(spelling)
        if values := self.variables.get(key):
            self._budget.spend(len(values))
            return values
        if key in _BUILT_IN:
            return [word(_BUILT_IN[key])]
        is_secret = key.startswith("env:") and names_a_secret(key[4:].upper())
        return [word(f"${key}", known=False, origins=FROM_A_SECRET if is_secret else NO_ORIGINS)]

    def assign(self, key: str, values: Values, *, keeps_old: bool) -> None:
        if keeps_old:
            before = self.variables.get(key) or ([word(_BUILT_IN[key])] if key in _BUILT_IN else [])
            values = [*values, *(old for old in before if not values or old is not values[0])]
        self._budget.spend(len(values))
        if key != "null":
            self.variables[key] = values

    def bare(self, text: str) -> Values:
        """A word that may hold quoted parts."""
        if VARIABLE.fullmatch(text):
            return self.variable(text)
        return self.concatenate([self._part(part) for part in _BARE_PART.findall(text)])

    def _part(self, text: str) -> Values:
        if text.startswith("'"):
            return [word(text[1:].removesuffix("'").replace("''", "'"))]
        if text.startswith('"'):
            return self.expand(text[1:].removesuffix('"'))
        return self.expand(text, {})

    def expand(self, text: str, escapes: Mapping[str, str] = _ESCAPES) -> Values:
        """The text, read as if in double quotes."""
        parts: list[Values] = []
        start = 0
        for found in _EXPANSION.finditer(text):
            parts.append([word(text[start : found.start()])])
            if found[0].startswith("$"):
                parts.append(self.variable(found[0]))
            elif found[1]:
                parts.append([word(character(int(found[1], 16)))])
            else:
                parts.append([word(escapes.get(found[2], found[2] or '"'))])
            start = found.end()
        return self.concatenate([*parts, [word(text[start:])]])

    def concatenate(self, parts: Sequence[Values]) -> Values:
        return combinations([part or [EMPTY] for part in parts], self._budget)
