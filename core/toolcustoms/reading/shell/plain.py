"""Splits shell text that needs no expansion, several times faster than the grammar and into the same commands.

Anything that is not certain to mean just what it spells is left to the grammar.
"""

from __future__ import annotations

import re

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.escapes import unescape_quoted
from toolcustoms.reading.shell.model import Redirect, Word

PlainCommand = tuple[list[Word], list[Redirect], str]
"""The words, the redirects, and the operator after them."""

# Longer text goes to the grammar, which counts its work and its pipes.
MAX_PLAIN_CHARS = 4096

_KEYWORDS = vocabulary(
    "if then elif else fi for select in while until do done case esac function "
    "export declare typeset local readonly unset unsetenv"
)
# Every repetition is possessive, so the scans are linear.
_BARE = r"[\w@%+=:,./*?~^-]++"
_SINGLE = r"'[^']*+'"
_DOUBLE = r'"(?:[^"\\$`\n\r]++|\\[^\n\r])*+"'
_WORD = rf"(?!=)(?:{_BARE}|{_SINGLE}|{_DOUBLE})++"
_FIND_WORD = r"\\[;()]|(?:-I)?\{\}|!"
_COMMAND = re.compile(
    rf" *+([A-Za-z_./][\w./-]*+(?: ++(?:{_WORD}|{_FIND_WORD})(?![<>]))*+)"
    rf"((?: ++(?:[12]?>&[12]|(?:[12]?>>?|&>|<) *+(?![\d-]){_WORD}))*+)"
    r" *+(&&|\|\||[|;]|\n?\Z)",
    re.ASCII,
)
_WORDS = re.compile(rf"""(?:[^ '"]++|{_SINGLE}|{_DOUBLE})++""")
_REDIRECTS = re.compile(rf"[12]?(>&|>>|>|&>|<) *+({_WORD})", re.ASCII)
_QUOTED = re.compile(f"{_SINGLE}|{_DOUBLE}")


def plain_commands(text: str) -> list[PlainCommand] | None:
    """The commands of one line of bare or simply quoted words, or None when it holds anything else."""
    if len(text) > MAX_PLAIN_CHARS or "- 2>" in text or "- 1>" in text:  # the grammar drops a lone dash there
        return None
    commands: list[PlainCommand] = []
    start = 0
    while match := _COMMAND.match(text, start):
        line, tail, operator = match.groups()
        if "'" in line or '"' in line or "\\" in line:
            words = list(map(_unquote, _WORDS.findall(line)))
        else:
            words = list(map(Word, line.split()))
        if words[0] in _KEYWORDS:
            return None
        redirects = [Redirect(kind, _unquote(target)) for kind, target in _REDIRECTS.findall(tail)] if tail else []
        commands.append((words, redirects, operator))
        if operator in ("", "\n"):
            return commands
        start = match.end()
    return None


def _unquote(token: str) -> Word:
    quote = token[0]
    if quote in "'\"" and token.find(quote, 1) == len(token) - 1 and "\\" not in token:
        return Word(token[1:-1])
    if "'" in token or '"' in token:
        return Word(_QUOTED.sub(_inside_quotes, token))
    return Word(token.removeprefix("\\"))


def _inside_quotes(match: re.Match[str]) -> str:
    quoted = match[0]
    return quoted[1:-1] if quoted[0] == "'" else unescape_quoted(quoted[1:-1])
