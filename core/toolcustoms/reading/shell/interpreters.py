"""Where a shell or an interpreter takes its code from."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from typing import NamedTuple

from toolcustoms.reading.shell.model import DECODED, Command, Word, joined, unknown, word
from toolcustoms.reading.shell.options import after_options, has_flag, option_values
from toolcustoms.reading.shell.programs import AWKS, EVALUATORS, INTERPRETERS, POWERSHELLS, SHELLS

_STDIN = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
_RUNS_INPUT = re.compile(r"\b(?:exec|eval|system)\b[ (]{1,3}(?:sys\.stdin|input\(|open\(0|<?STDIN|\$_|<>)")


class CodeSource(NamedTuple):
    """One of: the code itself, the file that holds it, or (with neither) the standard input."""

    code: Word | None = None
    file: Word | None = None
    args: Sequence[Word] = ()


def code_source(command: Command) -> CodeSource | None:
    program, args = command.program, command.args
    if program in SHELLS:
        rest = _after_shell_options(args)
        options = args[: len(args) - len(rest)]
        if has_flag(options, "", "-n", "--version", "--help"):
            return None
        if has_flag(options, "c", "+c"):
            return CodeSource(code=rest[0], args=rest[2:]) if rest else None
        return CodeSource() if has_flag(options, "s") else _from_file(rest)
    if program in ("source", "."):
        return _from_file(args) if args else None
    if program in EVALUATORS:
        return CodeSource(code=joined(args, " ")) if args else CodeSource()
    if program in INTERPRETERS:
        return _interpreter(program, args)
    if program in POWERSHELLS:
        return _powershell(args)
    if program == "cmd":
        start = next((index for index, arg in enumerate(args) if arg.lower() in ("/c", "/k", "/r")), None)
        return CodeSource() if start is None else CodeSource(code=joined(args[start + 1 :], " "))
    if program in AWKS:
        code = after_options(args, ("-F", "-v", "-f"))[:1]
        return CodeSource(code=code[0]) if code and ("system" in code[0] or "/inet" in code[0]) else None
    if program in ("sudo", "su") and command.stdin is not None and not has_flag(args, "cvlk"):
        return CodeSource()
    return None


def _after_shell_options(args: Sequence[Word]) -> Sequence[Word]:
    """A shell does not use getopt: options may start with `+`, and each `o` in a cluster takes the next word."""
    index = 0
    while index < len(args) and args[index].startswith(("-", "+")):
        arg = args[index]
        if arg in ("-", "--"):
            return args[index + 1 :]
        index += 1 + (arg in ("--rcfile", "--init-file") if arg.startswith("--") else arg.lower().count("o"))
    return args[index:]


def _from_file(rest: Sequence[Word]) -> CodeSource:
    return CodeSource(file=rest[0], args=rest[1:]) if rest and rest[0] not in _STDIN else CodeSource()


def _interpreter(program: str, args: Sequence[Word]) -> CodeSource | None:
    if program in ("deno", "bun") and args and args[0] in ("run", "eval"):
        return CodeSource(code=joined(args[1:], " ")) if args[0] == "eval" else _from_file(after_options(args[1:]))
    rest = after_options(args, ("-W", "-X", "-I", "-d"))
    options = args[: len(args) - len(rest) + 1]
    if code := option_values(options, INTERPRETERS[program], "--eval", "--print"):
        return CodeSource() if _RUNS_INPUT.search(code[0]) else CodeSource(code=joined(code, "\n"))
    if any(option.startswith(("-m", "--version")) for option in options):
        return None
    return CodeSource() if "-" in options else _from_file(rest)


def _powershell(args: Sequence[Word]) -> CodeSource:
    for index, arg in enumerate(args[:-1]):
        name = arg.lower()[1:] if arg.startswith(("-", "/")) else ""
        if name and (name == "ec" or "encodedcommand".startswith(name)):
            try:
                return CodeSource(
                    code=word(base64.b64decode(args[index + 1] + "==").decode("utf-16-le"), origins=DECODED)
                )
            except ValueError:
                return CodeSource(code=unknown(DECODED))
        if name and "command".startswith(name):
            return CodeSource() if args[index + 1] == "-" else CodeSource(code=joined(args[index + 1 :], " "))
        if name and "file".startswith(name):
            return _from_file(args[index + 1 :])
    valued = [arg for arg in args if arg.lower().startswith(("-w", "-ex", "-ep"))]
    rest = after_options(args, frozenset(valued))
    return CodeSource(code=joined(rest, " ")) if rest else CodeSource()
