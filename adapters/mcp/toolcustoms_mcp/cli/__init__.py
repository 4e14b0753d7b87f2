"""The `toolcustoms-mcp` command."""

from __future__ import annotations

import logging
import sys
from collections.abc import Sequence

from toolcustoms import __version__
from toolcustoms.cli import Parser, run_command
from toolcustoms_mcp.cli import proxy, scan


def build_parser() -> Parser:
    parser = Parser(prog="toolcustoms-mcp", description="Guards any MCP server from outside.")
    parser.add_argument("--version", action="version", version=f"toolcustoms-mcp {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    proxy.register(commands)
    scan.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # All that follows -- is the server's, whatever it looks like.
    cut = words.index("--") if "--" in words else len(words)
    options = build_parser().parse_args(words[:cut])
    options.command = words[cut + 1 :]
    logging.basicConfig(format="toolcustoms: %(message)s")
    return run_command(options)
