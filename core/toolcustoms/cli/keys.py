"""`toolcustoms keygen`, and how other commands are given keys."""

from __future__ import annotations

import argparse
import os

from toolcustoms.cli.console import BadInput, Commands, Exit, Parser, output_file, say
from toolcustoms.trust.keys import KeyPair, generate_key_pair

KEY_VARIABLE = "TOOLCUSTOMS_PRIVATE_KEY"


def register(commands: Commands) -> None:
    parser = commands.add_parser("keygen", help="write a new private key, and print its public key")
    parser.add_argument("file", nargs="?", default="toolcustoms.key", metavar="FILE", help="default: toolcustoms.key")
    parser.set_defaults(run=keygen)


def keygen(options: argparse.Namespace) -> Exit:
    key = generate_key_pair()
    with output_file(options.file) as file:
        print(key.private_key, file=file)
    say(key.public_key)
    return Exit.OK


def add_key_option(parser: Parser) -> None:
    parser.add_argument("--key", metavar="FILE", help=f"the private key; default: the text of ${KEY_VARIABLE}")


def private_key(options: argparse.Namespace) -> KeyPair:
    if options.key is not None:
        return KeyPair.load(options.key)
    if text := os.environ.get(KEY_VARIABLE):
        return KeyPair.from_text(text)
    raise BadInput(f"give --key FILE or set {KEY_VARIABLE}; `toolcustoms keygen` makes a key")
