"""`toolcustoms approvals`: the shared queue, from a terminal."""

from __future__ import annotations

import argparse
import json

from toolcustoms.api.approvals import Approvals
from toolcustoms.api.ask_hooks import login_name
from toolcustoms.cli.console import (
    BadInput,
    Commands,
    Exit,
    add_format_option,
    as_bad_input,
    complain,
    say,
    say_json,
    wants_json,
)
from toolcustoms.cli.trails import add_context_option, add_store_argument
from toolcustoms.engine import Engine
from toolcustoms.errors import AnswerRefused
from toolcustoms.gate.approval import Approval
from toolcustoms.stores import open_store


def register(commands: Commands) -> None:
    actions = commands.add_parser("approvals", help="list and answer approval requests").add_subparsers(
        metavar="ACTION", required=True
    )
    parser = actions.add_parser("list", help="show the waiting requests, oldest first")
    add_store_argument(parser, or_export=False)
    parser.add_argument("--tool", metavar="GLOB")
    add_context_option(parser)
    parser.add_argument("--after", metavar="ID", help="start after this request")
    parser.add_argument("--limit", type=int, metavar="N")
    add_format_option(parser)
    parser.set_defaults(run=list_open)
    for action in ("approve", "decline"):
        parser = actions.add_parser(action, help=f"{action} one request; exits 1 if the answer does not count")
        add_store_argument(parser, or_export=False)
        parser.add_argument("id", metavar="ID")
        parser.add_argument("--by", metavar="NAME", help="default: your login name")
        parser.add_argument("--role", action="append", default=[], help="a role that you hold; repeatable")
        parser.add_argument("--reason", metavar="TEXT")
        if action == "approve":
            parser.add_argument("--remember", action="store_true", help="do not ask again in that conversation")
        parser.set_defaults(run=answer, approved=action == "approve", remember=False)


def _approvals(options: argparse.Namespace) -> Approvals:
    return Approvals(Engine(open_store(options.store, create=False)))


def list_open(options: argparse.Namespace) -> Exit:
    wanted = {"tool": options.tool, "context": dict(options.context or ()), "after": options.after}
    with as_bad_input("--"):
        records = _approvals(options).pending(**wanted, limit=options.limit)
    for record in records:
        if wants_json(options):
            say_json(record.to_dict())
            continue
        say(f"{record.id}  {record.tool}  open until {record.expires_at:%Y-%m-%d %H:%M} UTC")
        for prefix, values in (("for ", record.context), ("", record.args)):
            say(*(f"  {prefix}{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()))
        say(*(f"  {line}" for line in record.reasons.split("\n")), "")
    if not records and not wants_json(options):
        say("nothing is waiting")
    return Exit.OK


def answer(options: argparse.Namespace) -> Exit:
    if not (by := options.by or login_name()):
        raise BadInput("your login has no name; pass --by NAME")
    approval = Approval(
        approved=options.approved, by=by, reason=options.reason, roles=options.role, remember=options.remember
    )
    try:
        record = _approvals(options).answer(options.id.strip(), approval)
    except AnswerRefused as error:
        complain(str(error))
        return Exit.FAILED
    say(f"{'approved' if approval else 'declined'} the call to {record.tool}")
    return Exit.OK
