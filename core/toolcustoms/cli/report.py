"""`toolcustoms audit report`: a trail as one HTML page."""

from __future__ import annotations

import argparse
import os
from datetime import UTC, datetime
from pathlib import Path

from toolcustoms.audit.report import render, summarise
from toolcustoms.cli import trails
from toolcustoms.cli.console import BadInput, Exit, Parser, complain, output_file
from toolcustoms.stores import is_url

_STORE_SUFFIXES = ("", "-wal", "-shm", ".key")


def add_options(parser: Parser) -> None:
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="replaced if it exists; default: standard output"
    )
    trails.add_checkpoint_options(parser)
    trails.add_filter_options(parser)


def report(options: argparse.Namespace) -> Exit:
    checkpoints = trails.read_checkpoints(options)
    # SQLite keeps its log beside the file that a link points to, and the key lies beside the name that was given.
    names = () if is_url(options.store) else (options.store, os.path.realpath(options.store))
    evidence = [*options.checkpoint, *(name + suffix for name in names for suffix in _STORE_SUFFIXES)]
    with output_file(options.output, replace=True) as file:
        if options.output != "-":
            _check_replaceable(Path(options.output), evidence)
        anchor, links = trails.read_trail(options.store)
        summary = summarise(anchor, links, trails.event_filter(options), checkpoints, options.trusted)
        # A URL can hold a password.
        source = "a store on a server" if is_url(options.store) else Path(options.store).name
        page = render(summary, source=source, now=datetime.now(UTC))
        file.write(page.encode("ascii", "xmlcharrefreplace").decode())  # whatever a pipe's encoding is
    for problem in summary.problems:
        complain(problem)
    return Exit.FAILED if summary.problems else Exit.OK


def _check_replaceable(output: Path, evidence: list[str]) -> None:
    if any(_same_file(output, Path(name)) for name in evidence):
        raise BadInput(f"{output} is part of the trail being read; choose another name")
    if output.exists() and not output.is_file():
        raise BadInput(f"{output} is not a regular file; give a file's name, or - for standard output")


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
