"""What every command shares: exit codes, usage errors and output."""

from __future__ import annotations

import argparse
import errno
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import IO, Any, NoReturn, TypeAlias

from toolcustoms.reading.masking import label, printable
from toolcustoms.records import Decision
from toolcustoms.stores.private_files import new_private_file


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    """A block, a mismatch or damage."""
    ASK = 2
    USAGE = 64
    INTERNAL = 70


DECISION_EXITS = {Decision.ALLOW: Exit.OK, Decision.BLOCK: Exit.FAILED, Decision.ASK: Exit.ASK}


class BadInput(Exception):
    """Something that the user can put right. The message says where and how."""


@contextmanager
def as_bad_input(prefix: str = "") -> Iterator[None]:
    """For a library call that raises `ValueError` about what the user gave."""
    try:
        yield
    except ValueError as error:
        raise BadInput(f"{prefix}{error}") from None


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse's own exit code, 2, would read as "ask".
        self.print_usage(sys.stderr)
        complain(message)
        self.exit(Exit.USAGE)


Commands: TypeAlias = "argparse._SubParsersAction[Parser]"


def add_format_option(parser: Parser) -> None:
    parser.add_argument("--format", choices=("text", "json"), help="default: text on a terminal, JSON when piped")


def add_output_option(parser: Parser) -> None:
    parser.add_argument("-o", "--output", default="-", metavar="FILE", help="a new file; default: standard output")


def wants_json(options: argparse.Namespace) -> bool:
    return options.format == "json" if options.format else not sys.stdout.isatty()


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def say_json(value: Any) -> None:
    print(json.dumps(value))


def write_new_file(name: str, text: str) -> None:
    """Writes to standard output for `-`. An existing file is never overwritten."""
    if name == "-":
        sys.stdout.write(text)
        return
    try:
        with Path(name).open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None
    print(f"wrote {printable(name)}", file=sys.stderr)


@contextmanager
def output_file(name: str, *, replace: bool = False) -> Iterator[IO[str]]:
    """A file that only its owner can read and that appears whole or not at all, or standard output for `-`."""
    if name == "-":
        yield sys.stdout
        return
    try:
        if not replace and Path(name).exists():  # said before the work, and checked again after it
            raise FileExistsError(errno.EEXIST, "it exists already; choose another name")
        with new_private_file(Path(name), replace=replace) as file:
            yield file
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None


def complain(message: str) -> None:
    for line in message.split("\n"):
        print(f"toolcustoms: {label(line, 200_000)}", file=sys.stderr)
