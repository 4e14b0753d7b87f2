"""Reads command-line options."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from toolcustoms.reading.shell.model import Word, derived


def after_options(args: Sequence[Word], valued: Collection[str] = ()) -> Sequence[Word]:
    """The arguments from the first that is not an option. `valued` are the options that take the next argument."""
    index = 0
    while index < len(args) and args[index].startswith("-"):
        if args[index] == "--":
            return args[index + 1 :]
        index += 2 if args[index] in valued else 1
    return args[index:]


def operands(args: Sequence[Word], valued: Collection[str] = ()) -> list[Word]:
    if not valued:
        return [arg for arg in args if not arg.startswith("-")]
    return [
        arg for index, arg in enumerate(args) if not arg.startswith("-") and not (index and args[index - 1] in valued)
    ]


def option_values(args: Sequence[Word], letters: str, *names: str) -> list[Word]:
    """The values of an option, given as `-o x`, `-so x`, `-o/x`, `--name x` or `--name=x`."""
    found: list[Word] = []
    for index, arg in enumerate(args):
        if len(arg) < 2 or arg[0] != "-":
            continue
        name, equals, value = arg.partition("=")
        if name.lower() in names:
            found += [derived(value, arg)] if equals else args[index + 1 : index + 2]
        elif arg[1:].isalnum() and arg[-1] in letters:
            found += args[index + 1 : index + 2]
        elif arg[1] in letters and not arg[1:].isalpha():
            found.append(derived(arg[2:], arg))
    return found


def has_flag(args: Sequence[Word], letters: str, *names: str) -> bool:
    """Whether one of the letters is given, alone or in a cluster, or one of the names in any case."""
    for arg in args:
        if arg.lower() in names or (arg[:1] == "-" and arg[1:].isalnum() and not set(letters).isdisjoint(arg)):
            return True
    return False
