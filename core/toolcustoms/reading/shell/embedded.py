"""Finds the shell commands that Python, JavaScript, Perl, Ruby, PHP, Lua or AppleScript code would run.

This reads literals, lists of them, their concatenation and names assigned from them. It does not evaluate code.
"""

from __future__ import annotations

import re
import shlex

from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.patterns import Pattern, PatternSet, utf8

MAX_COMMAND_CHARS = 512 * 2**10
MAX_CALLS = 10_000

UNKNOWN_PART = "_"
"""Stands in for a part of a command that the code works out as it runs."""

_RUNNERS = (
    r"system|popen[234]?|Popen|exec|execSync|execFile|execFileSync|execa|spawn|spawnSync|shell_exec|passthru|proc_open"
    r"|pcntl_exec|getoutput|getstatusoutput|check_output|check_call|create_subprocess_(?:shell|exec)|exec[lv]p?e?"
    r"|capture[23]e?|os\.execute|ProcessBuilder|exec\.Command|(?:subprocess['\"]?\)?|sp)\.(?:run|call)"
)
_CALL = (
    rf"(?:^|[^\w])(?:(?:{_RUNNERS})(?:['\"][\])])?\s*\(|(?:system|exec|do shell script) +(?P<bare>['\"])"
    r"|(?P<shelled>(?:run|call)\s*\()(?:[^()\n]{0,200}shell\s*=\s*True|\s*\[))"
    r"|(?:^|\b(?:print|puts|echo)|[$@]\w+ *=) *`(?P<a>[^`]+)`|(?:%x|\bqx)(?:\((?P<b>[^()]+)\)|\{(?P<c>[^{}]+)\})"
    r"|(?:^|\n)[ \t]*(?:!|%sx |%system )(?P<d>[a-z/][\w/.-]* [^\n]*)|^\s*%%(?:ba)?sh\b[^\n]*\n(?P<e>(?s:.*))"
)
_CALLS = Pattern(_CALL)
_SCREEN = PatternSet({True: r"system|[pP]open|[eE]xec|spawn|passthru|proc|output|capture|Proc|run|call|shell|[`!%]|qx"})
_ASSIGNMENT = Pattern(r"[A-Za-z_]\w* *= *[rbfu]{0,2}['\"`\[]")
# Possessive throughout, and a literal that never closes ends with the text, so nothing is scanned twice.
_TOKEN = re.compile(
    rb"""\s*+(?:[rbfu]{0,2}(?P<quote>'''|\"\"\"|['"`])(?P<text>(?:\\.|(?!(?P=quote)).)*+)(?:(?P=quote)|\Z)"""
    rb"""|\$?(?P<name>[A-Za-z_]\w*+)(?P<keyword>\s*+[=:])?|(?P<mark>[\[\],+.]))""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[nt'\"`\\])")
_MAX_TOKENS = 1000


def embedded_commands(text: str) -> list[str]:
    """Each distinct command line that `text` hands to the operating system, as far as its literals show it."""
    data = utf8(text)
    if not _SCREEN.matching(data):
        return []
    commands: dict[str, None] = {}
    names: dict[bytes, list[str]] | None = None
    position = calls = chars = 0
    while call := _CALLS.search(data, position):
        bare, shelled, *direct = call.groups()
        position = call.end()
        if any(direct):
            command = b"".join(filter(None, direct)).decode(errors="replace")
        else:
            names = _assigned_names(data) if names is None else names
            start = call.end(2) if shelled else position - bool(bare)
            words, end = _read_words(data, start, names)
            command, position = _command_line(words), max(position, end)
        calls, chars = calls + 1, chars + len(command)
        if calls > MAX_CALLS:
            raise LimitExceeded("of commands in one program", MAX_CALLS)
        if chars > MAX_COMMAND_CHARS:
            raise LimitExceeded("of characters of commands in one program", MAX_COMMAND_CHARS)
        if command.strip(UNKNOWN_PART + " "):
            commands[command] = None
    return list(commands)


def _assigned_names(data: bytes) -> dict[bytes, list[str]]:
    names: dict[bytes, list[str]] = {}
    position = 0
    while found := _ASSIGNMENT.search(data, position):
        name = found.group().partition(b"=")[0]
        words, end = _read_words(data, found.start() + len(name) + 1, {})
        names[name.strip()] = words
        position = max(end, found.end())
    return names


def _read_words(data: bytes, position: int, names: dict[bytes, list[str]]) -> tuple[list[str], int]:
    """The arguments that start at `position`, with lists flattened, and where they end."""
    words: list[str] = []
    joins, expects_value, chars = False, True, 0
    for _ in range(_MAX_TOKENS):
        token = _TOKEN.match(data, position)
        if not token or token["keyword"] or (token["name"] and not expects_value):
            break
        position = token.end()
        if mark := token["mark"]:
            joins, expects_value = mark in b"+.", mark != b"]"
            continue
        if token["quote"]:
            parts = [_ESCAPE.sub(_unescape, token["text"].decode(errors="replace"))]
        elif joins and data[position : position + 1] == b"(":
            break  # a method of the literal, such as split or format
        else:
            parts = names.get(token["name"]) or [UNKNOWN_PART]
            chars += sum(map(len, parts))
            if chars > MAX_COMMAND_CHARS:
                raise LimitExceeded("of characters of commands in one program", MAX_COMMAND_CHARS)
        if words and (joins or not expects_value):
            words[-1] += parts[0]
            parts = parts[1:]
        words += parts
        joins = expects_value = False
    return words, position


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": "\n", "t": "\t"}.get(code, code)


def _command_line(words: list[str]) -> str:
    # The first word is a whole command line when it goes to a shell, and any others are then options of the call.
    if not words or " " in words[0].strip():
        return "".join(words[:1])
    return " ".join([words[0], *map(shlex.quote, words[1:])])
