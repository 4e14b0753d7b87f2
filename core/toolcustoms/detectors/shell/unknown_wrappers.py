"""Finds commands in the arguments of a program that may be a wrapper, since wrappers cannot all be listed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolcustoms.detectors.shell.table import Table
from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.impact import Act
from toolcustoms.reading.impact.commands import program_act
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell import Command, Word, programs
from toolcustoms.reading.shell.model import derived, word
from toolcustoms.reading.shell.options import has_flag

_FILE_TOOLS = programs.COPIERS | programs.DELETERS | vocabulary("chmod chown chgrp dd tee truncate find")
_KNOWN = _FILE_TOOLS | programs.SHELLS | programs.POWERSHELLS | programs.EVALUATORS | programs.NETWORK | {"cmd"}
_WORTH_READING = _KNOWN | programs.INTERPRETERS.keys() | vocabulary("cat head tail base64 tar sed")
_TAKE_NO_COMMAND = (
    _KNOWN
    | programs.VIEWERS
    | programs.SEARCHERS
    | programs.ARCHIVERS
    | vocabulary(
        "echo printf write-host write-output : gh man tldr help which command ls export apply_patch applypatch"
    )
)
_GIT_RUNS = vocabulary("bisect foreach rebase")
_COMMAND_OPTIONS = vocabulary("-c --command --cmd --run --exec")
_FIRST_WORDS = re.compile(r"(?:^|[;&|\n])[ \t]*+(?:sudo ++)?([^\s;&|]++)")
_MODULE_OPTION = re.compile(r"^-[bBdEiIOPqsSuv]*+m")
_PROGRAM_BY_MODULE = {"awscli": "aws", "azure.cli": "az"}
_SPARE_WORDS = 20_000


def doubted_commands(wrappers: Sequence[Command], table: Table) -> Iterator[Command]:
    """What each command would be if it started at a later word, or in the text after an option such as `-c`."""
    left = _SPARE_WORDS
    for command in wrappers:
        # Each start has the rest of the line read again, so their sum must be bounded.
        left += 2 * _size(command)
        for later in _later_starts(command, table):
            left -= _size(later)
            if left < 0:
                raise LimitExceeded("on words that could start a command", _SPARE_WORDS)
            yield later


def _size(command: Command) -> int:
    return len(command.args) + (sum(map(len, command.args)) + len(command.stdin or "")) // 16


def _later_starts(command: Command, table: Table) -> Iterator[Command]:
    args, has_subcommands = command.args, None
    for index, arg in enumerate(args):
        if command.program in programs.INTERPRETERS:
            name = _MODULE_OPTION.sub("", arg)
            arg = derived(_PROGRAM_BY_MODULE.get(name, name), arg)
        if arg.startswith("-"):
            continue
        if index and args[index - 1] in _COMMAND_OPTIONS and _is_script(command, arg, table):
            yield _as_script(command, arg)
        elif (program := programs.program_of(arg)) in _WORTH_READING or program in table.programs:
            later = replace(command, program=program, name=arg, args=())
            # Some programs break a rule by their name alone, but `apt install xmrig` starts no miner.
            if not command.guessed and table.judge(later):
                has_subcommands = _has_subcommands(command, table) if has_subcommands is None else has_subcommands
                if has_subcommands or not "".join(args[index + 1 : index + 2]).startswith("-"):
                    continue
            yield replace(later, args=args[index + 1 :])


def _has_subcommands(command: Command, table: Table) -> bool:
    """Whether its words are its own, and so are the options after them, as in `make shutdown -j2`."""
    program = command.program or ""
    is_known = program in _WORTH_READING or program in table.programs or program_act(program, ())[0] is not Act.RUN
    return (is_known or command.name.startswith("./")) and "exec" not in command.args


def doubted_texts(wrappers: Sequence[Command], table: Table) -> Iterator[Command]:
    """`sh -c` for each argument that reads as a command line, though it may only be a message that quotes one."""
    for command in wrappers:
        for arg in command.args:
            if " " not in arg:
                continue
            text = derived(arg.partition("=")[2], arg) if arg.startswith("--") else arg
            if _is_script(command, text, table):
                yield _as_script(command, text)


def may_wrap(command: Command) -> bool:
    if command.program == "git":
        return command.guessed or not _GIT_RUNS.isdisjoint(command.args)
    if command.program in programs.SHELLS:  # the script in a file may run its arguments
        return command.guessed or not has_flag(command.args, "c")
    return command.guessed or command.program not in _TAKE_NO_COMMAND


def _is_script(command: Command, text: Word, table: Table) -> bool:
    if " " not in text or text == command.inline:
        return False
    names = (programs.program_of(word(match[1])) for match in _FIRST_WORDS.finditer(text))
    return any(name in _WORTH_READING or name in table.programs for name in names)


def _as_script(command: Command, text: Word) -> Command:
    return replace(command, name=word("sh"), args=[word("-c"), text])
