"""`toolcustoms policy`: writing and checking a policy file."""

from __future__ import annotations

import argparse
import json
from importlib import resources

from toolcustoms.cli import rehearse
from toolcustoms.cli.console import Commands, Exit, complain, say, write_new_file
from toolcustoms.errors import PolicyError
from toolcustoms.policy import Policy


def register(commands: Commands) -> None:
    actions = commands.add_parser("policy", help="write and check policy files").add_subparsers(
        metavar="ACTION", required=True
    )
    parser = actions.add_parser("init", help="write a commented starter")
    parser.add_argument(
        "file", nargs="?", default="customs.yaml", metavar="FILE", help="default: customs.yaml; - prints"
    )
    parser.set_defaults(run=init)
    parser = actions.add_parser("check", help="validate a policy; exits 1 if it is broken")
    parser.add_argument("file", metavar="FILE")
    parser.set_defaults(run=check)
    actions.add_parser("schema", help="print the JSON Schema, for editors").set_defaults(run=schema)
    rehearse.register(actions)


def init(options: argparse.Namespace) -> Exit:
    write_new_file(options.file, resources.files("toolcustoms.policy").joinpath("starter.yaml").read_text("utf-8"))
    return Exit.OK


def check(options: argparse.Namespace) -> Exit:
    try:
        policy = Policy.load(options.file)
    except PolicyError as error:
        complain(str(error))
        return Exit.FAILED
    monitoring = "; some or all of it is only monitored" if policy.monitors else ""
    say(f"{options.file}: valid (tool entries: {len(policy.tools)}, rules: {len(policy.rules)}){monitoring}")
    return Exit.OK


def schema(options: argparse.Namespace) -> Exit:
    from toolcustoms.policy.schema import PolicyDocument

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | PolicyDocument.model_json_schema(), indent=2))
    return Exit.OK
