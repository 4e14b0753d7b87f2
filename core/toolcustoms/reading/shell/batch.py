"""Reads the language of Windows' `cmd`, in which a backslash escapes nothing and only double quotes quote."""

from __future__ import annotations

import re
from itertools import filterfalse
from typing import TYPE_CHECKING

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import EMPTY, Redirect, Word, derived, word

if TYPE_CHECKING:
    from toolcustoms.reading.shell.machine import Machine

_WORD = r'(?:"[^"\n]*+"?|\^.?|[^\s"^&|<>()])++'
_TOKEN = re.compile(rf"\d?(?P<redirect>>>|>&|[<>])|(?P<end>\|\||[&|\n()])|(?P<word>{_WORD})", re.DOTALL)
_ARGUMENT = re.compile(r'(?:"[^"]*+"?|[^\s"])++')
_QUOTING = re.compile(r'"([^"]*+)"?|\^\n?(.?)', re.DOTALL)
_VARIABLE = re.compile(r"[%!](\w++)[%!]")
_SWITCHES = re.compile(r"(?:/-?[A-Za-z](?::[\w-]++)?)++")
_DELETERS = vocabulary("rd rmdir del erase")
_COMPARISONS = vocabulary("== equ neq lss leq gtr geq")


def split_arguments(text: Word) -> list[Word]:
    """A Windows command line, as the program that gets it would split it."""
    return [derived(part.replace('"', ""), text) for part in _ARGUMENT.findall(text)]


def read_batch(machine: Machine, text: Word, stdin: Word | None) -> Word:
    machine.budget.spend(20 + len(text) // 4)
    variables: dict[str, str] = {}
    words: list[Word] = []
    redirects: list[Redirect] = []
    operator, output = "", EMPTY
    for token in _TOKEN.finditer(text.replace("\r", "") + "\n\n"):
        if token["redirect"]:
            operator = token["redirect"]
        elif token["word"]:
            plain = _QUOTING.sub(lambda quoted: quoted[1] or quoted[2] or "", token["word"])
            machine.budget.spend(sum(len(variables.get(name.lower(), "")) for name in _VARIABLE.findall(plain)) // 16)
            plain = _VARIABLE.sub(lambda name: variables.get(name[1].lower(), name[0]), plain)
            value = word(plain, known=not _VARIABLE.search(plain) and (text.known or "$" not in plain))
            if not operator:
                words.append(value)
            elif plain.lower() != "nul":
                redirects.append(Redirect(operator, value))
            operator = ""
        elif words or redirects:
            words = _command(words)
            if words[:1] == ["set"]:
                name, _, given = " ".join(words[1:]).partition("=")
                variables[name.lower()] = given
            output = machine.execute(words, redirects, stdin)
            words, redirects, stdin = [], [], output if token["end"] == "|" else None
    return output


def _command(words: list[Word]) -> list[Word]:
    """The command without the `if`, `do` or `start` before it."""
    start = 0
    while start < len(words):
        first = words[start].lstrip("@").lower()
        if first == "if":
            start += 1
            while "".join(words[start : start + 1]).lower() in ("/i", "not"):
                start += 1
            test = [each.lower() for each in words[start : start + 2]]
            start += 3 if not _COMPARISONS.isdisjoint(test) else 1 if "==" in "".join(test[:1]) else 2
        elif first in ("do", "else", "call", "start", "") or (start and first[:1] == "/" and first.count("/") == 1):
            start += 1
        elif first == "rem":
            break
        else:
            return _spelled(first, words[start], words[start + 1 :])
    return []


def _spelled(first: str, name: Word, args: list[Word]) -> list[Word]:
    """Switches may touch the name and each other, as in `rd/s/q`."""
    program, slash, switches = first.partition("/")
    if program not in _DELETERS | {"cd", "copy", "move", "set"}:
        return [derived(name.lstrip("@").replace("\\", "/"), name), *args]
    given = [word(slash + switches), *args] if slash else args
    is_recursive = any("/s" in each.lower() for each in filter(_SWITCHES.fullmatch, given))
    return [word(program), *[word("-r")] * is_recursive, *filterfalse(_SWITCHES.fullmatch, given)]
