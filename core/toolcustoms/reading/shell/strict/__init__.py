"""Recognises a small form of shell whose commands are certain, for allow-lists. All other text is refused.

The reader beside this looks for harm in any text, and so must guess. This one never does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from toolcustoms.reading.shell.embedded import embedded_commands
from toolcustoms.reading.shell.files import files_read, files_written
from toolcustoms.reading.shell.interpreters import code_source
from toolcustoms.reading.shell.launchers import FIND_ACTIONS, SESSIONS, started_commands, started_scripts
from toolcustoms.reading.shell.model import EMPTY, UNKNOWN, Command, Word, derived, word
from toolcustoms.reading.shell.programs import EVALUATORS, POWERSHELLS, SHELLS, program_of
from toolcustoms.reading.shell.strict.builtins import are_shell_options, builtin_settings, check_setting, setting
from toolcustoms.reading.shell.strict.syntax import MAX_DEPTH, Simple, Spread, split_commands
from toolcustoms.reading.shell.wrappers import Unwrapped, unwrap

__all__ = ["simple_commands"]

_MAX_CHARS = 2**20
_PROGRAM = re.compile(r"[\w./~][\w./+@:-]*+|[:\[]")
_KNOWN_SHELLS = ("sh", "bash", "dash")
_RUNS_TEXT = re.compile(r"-[eulx]*+c[eulx]*+")
_RUN_UNSEEN_TEXT = SHELLS | POWERSHELLS | EVALUATORS | SESSIONS | {"cmd"}
_ANY_ARGUMENTS = Spread(UNKNOWN)


def simple_commands(text: str) -> list[Command]:
    """Every command that bash could run for `text`, or a `ValueError` that says why that is not certain.

    They include the commands in substitutions, in `sh -c` and in `find -exec`. A word that holds an expansion or a
    pattern is not `known`, and may stand for several. Bare assignments and the redirects of a group have an empty name.
    Nothing is followed from one command to the next, so `folder` is empty and `stdin` is only ever a here-document.
    """
    if len(text) > _MAX_CHARS:
        raise ValueError("the command is too long")
    return list(_of_script(word(text), 0))


def _of_script(text: Word, depth: int) -> Iterator[Command]:
    if not text.known:
        raise _undetermined()
    for simple in split_commands(text, depth):
        yield from _of_command(simple, depth)


def _of_command(simple: Simple, depth: int) -> Iterator[Command]:
    words, settings = simple.words, list(simple.settings)
    wrappers: list[str] = []
    while True:
        name, *args = words or [EMPTY]
        if (words and not (name.known and _PROGRAM.fullmatch(name))) or depth + len(wrappers) > MAX_DEPTH:
            raise _undetermined()
        program = program_of(name) or ""
        inner = unwrap(program, args, None) or _script_file(program, args)
        if inner is None:
            break
        if not inner.plain or not all(arg.known for arg in inner.own) or Spread in map(type, inner.settings):
            raise ValueError("a wrapper has arguments that are not understood")
        settings += map(setting, inner.settings)
        # Even with `-I`, a later option can make xargs add its input to the arguments.
        words = [*(inner.words or [word("echo")]), _ANY_ARGUMENTS] if program == "xargs" else inner.words
        if not words:
            break
        wrappers.append(name)
    settings += builtin_settings(name, args)
    for variable, value in settings:
        check_setting(variable, value)
    stdin = next((target for operator, target in simple.redirects[::-1] if operator == "<<"), None)
    command = Command(program, name, args, simple.redirects, wrappers, stdin, sets=[each for each, _ in settings])
    command.reads, command.writes = files_read(command), files_written(command)
    yield command
    yield from _started_by(command, depth + len(wrappers) + 1)


def _script_file(program: str, args: Sequence[Word]) -> Unwrapped | None:
    """A file that a shell runs is a program, and is named by its path. Without one, `source` would search for it."""
    if args and program in _KNOWN_SHELLS and not args[0].startswith(("-", "+")):
        return Unwrapped([args[0] if "/" in args[0] else derived(f"./{args[0]}", args[0]), *args[1:]], (), (), True)
    if args and program in ("source", ".") and "/" in args[0]:
        return Unwrapped(list(args), (), (), True)
    return None


def _started_by(command: Command, depth: int) -> Iterator[Command]:
    if command.program in _KNOWN_SHELLS:
        yield from _of_script(_shell_text(command.args), depth)
        return
    if command.program in _RUN_UNSEEN_TEXT:
        raise _undetermined()
    started = started_commands(command)
    if command.program == "find":
        _check_find(command.args, started)
        if "+" in command.args:
            started = [[*words, _ANY_ARGUMENTS] for words in started]
    for words in filter(None, started):
        yield from _of_command(Simple(list(words)), depth)
    for text in started_scripts(command):
        yield from _of_script(text, depth)
    if (source := code_source(command)) and source.file is None:
        command.inline = source.code or command.stdin
        for line in embedded_commands(command.inline or ""):
            yield from _of_script(word(line), depth)


def _shell_text(args: Sequence[Word]) -> Word:
    """The text of `sh -c`. A shell that reads its input runs what the command line does not show."""
    index = next((index for index, arg in enumerate(args[:-1]) if _RUNS_TEXT.fullmatch(arg)), None)
    if index is None or args[index + 1].startswith(("-", "+")):
        raise _undetermined()
    options = [arg for arg in args[:index] if arg != "-l"]
    # Each `-o` takes the next word, and any other word would be a file to run.
    if not are_shell_options(options) or any(
        before.endswith("o") == after.startswith(("-", "+"))
        for before, after in zip(["", *options], [*options, "-c"], strict=True)
    ):
        raise _undetermined()
    return args[index + 1]


def _check_find(args: Sequence[Word], actions: list[Sequence[Word]]) -> None:
    """An unknown word may be `-exec` or the `;` that ends one, and `-exec` may be the value of a test."""
    unknown = sum(not arg.known for arg in args)
    if (
        Spread in map(type, args)
        or (unknown and (unknown > 1 or ";" in args or "+" in args))
        or any(not FIND_ACTIONS.isdisjoint(words) for words in actions)
    ):
        raise _undetermined()


def _undetermined() -> ValueError:
    return ValueError("what the command runs cannot be determined")
