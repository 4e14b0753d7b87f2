"""The `toolcustoms-web` command."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from toolcustoms import __version__
from toolcustoms.cli import Parser, run_command
from toolcustoms_web.cli import people, serve


def build_parser() -> Parser:
    parser = Parser(prog="toolcustoms-web", description="The page where people answer approval requests.")
    parser.add_argument("--version", action="version", version=f"toolcustoms-web {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    serve.register(commands)
    people.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="toolcustoms: %(message)s")
    return run_command(build_parser().parse_args(argv))
