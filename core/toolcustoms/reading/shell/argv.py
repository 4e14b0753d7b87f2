"""Commands that arrive as a list of words, or as a program with its arguments beside it."""

from __future__ import annotations

import shlex
from typing import Any

from toolcustoms.reading.names import name_words, vocabulary

ARGUMENT_KEYS = ("args", "arguments", "argv")

PROGRAM_KEYS = ("command", "cmd", "program", "executable", "binary")
_ARGV_NAMES = vocabulary("command cmd cmdline commandline argv args arguments entrypoint exec")
_SEPARATORS = frozenset({"|", "||", "&&", ";", "&"})
_OPERATORS = _SEPARATORS | {">", ">>", "<", ">&", "2>&1", "0>&1"}
_CHAINS = ("; ", "&& ", "|| ", "| ")


def is_argv_name(name: str) -> bool:
    """Whether a list under this name is the words of one command. Under another, each item may be a command."""
    return not _ARGV_NAMES.isdisjoint(name_words(name)[-1:])


def argv_command(items: list[Any]) -> str | None:
    """The command line, if the list can be the words of one."""
    if items and isinstance(items[0], str) and len(items[0].split(maxsplit=1)) == 1:
        return _join(items)
    return None


def command_lines(node: Any, name: str) -> list[str]:
    """The commands that an argument holds. Raises `ValueError` if it holds something else."""
    if isinstance(node, str):
        return [node]
    if not isinstance(node, list):
        raise ValueError("it is not a command")
    if is_argv_name(name) and (command := argv_command(node)):
        return _readings(command, node)
    return [line for item in node for line in command_lines(item, "argv")]


def split_command(node: dict[str, Any], arguments_key: str) -> str | None:
    """The command line of a call such as {"command": "git", "args": ["log", "-5"]}."""
    program = next((node[key] for key in PROGRAM_KEYS if isinstance(node.get(key), str)), None)
    return _with_arguments(program, node[arguments_key]) if program else None


def lines_with_arguments(program: str, arguments: Any) -> list[str]:
    """Each command line that a program and the arguments beside it may come to."""
    command = _with_arguments(program, arguments)
    if command and isinstance(arguments, list):
        return _readings(command, [*program.split(), *arguments])
    return [command] if command else []


def _with_arguments(program: str, arguments: Any) -> str | None:
    if isinstance(arguments, str) and not arguments.lstrip().startswith(("{", "[")):
        return f"{program} {arguments}"
    if isinstance(arguments, list) and arguments and not any(isinstance(item, dict | list) for item in arguments):
        return _join([program, *arguments])
    return None


def _readings(command: str, items: list[Any]) -> list[str]:
    """Both `command`, for a tool that hands it to a shell, and the form in which an operator is only an argument."""
    return list(dict.fromkeys([command, shlex.join(map(str, items))]))


def _join(items: list[Any]) -> str:
    # Some tools hand the joined list to a shell, where an operator, and what starts a command, is live.
    words: list[str] = []
    for word in (str(item) for item in items if isinstance(item, str | int | float)):
        live = not words or words[-1] in _SEPARATORS or word in _OPERATORS or word.startswith(_CHAINS)
        words.append(word if live else shlex.quote(word))
    return " ".join(words)
