"""`toolcustoms freeze`, `unfreeze` and `budgets`."""

from __future__ import annotations

import argparse

from toolcustoms.api.ask_hooks import login_name
from toolcustoms.api.customs import Customs
from toolcustoms.cli.console import Commands, Exit, Parser, add_format_option, as_bad_input, say, say_json, wants_json
from toolcustoms.cli.trails import add_context_option, add_store_argument
from toolcustoms.engine.freezing import Freeze
from toolcustoms.policy import DEFAULT_POLICY
from toolcustoms.stores import open_store


def register(commands: Commands) -> None:
    parser = commands.add_parser("freeze", help="stop every call that is not known to only read")
    _add_common(parser)
    parser.add_argument("--tool", action="append", metavar="GLOB", help="only these tools; repeatable")
    add_context_option(parser)
    parser.add_argument("--everything", action="store_true", help="stop reads too")
    parser.add_argument("--list", action="store_true", help="only show the freezes that are in force")
    parser.set_defaults(run=freeze)

    parser = commands.add_parser("unfreeze", help="lift every freeze, or one")
    _add_common(parser)
    parser.add_argument("--id")
    parser.set_defaults(run=unfreeze)

    parser = commands.add_parser("budgets", help="show what is used of each budget")
    add_store_argument(parser, or_export=False)
    parser.add_argument("--policy", metavar="FILE", required=True)
    add_format_option(parser)
    parser.set_defaults(run=budgets)


def _add_common(parser: Parser) -> None:
    add_store_argument(parser, or_export=False)
    parser.add_argument("--by", metavar="NAME", help="default: your login name")
    parser.add_argument("--reason", metavar="TEXT")


def _customs(options: argparse.Namespace) -> Customs:
    # A mistyped path must not get a store of its own, and report a freeze that stops nothing.
    store = open_store(options.store, create=False)
    return Customs(policy=getattr(options, "policy", DEFAULT_POLICY), detectors=(), store=store)


def _who(options: argparse.Namespace) -> dict[str, str | None]:
    return {"by": options.by or login_name(), "reason": options.reason}


def freeze(options: argparse.Namespace) -> Exit:
    customs, context = _customs(options), dict[str, list[str]]()
    for key, value in options.context or ():
        context.setdefault(key, []).append(value)
    if not options.list:
        with as_bad_input():
            customs.freeze(**_who(options), tools=options.tool, context=context, everything=options.everything)
    in_force = [f"Freeze {each.id} stops {_described(each)}" for each in customs.freezes()]
    say(*in_force or ["Nothing is frozen."])
    return Exit.OK


def unfreeze(options: argparse.Namespace) -> Exit:
    with as_bad_input():
        lifted = _customs(options).unfreeze(options.id, **_who(options))
    say(*[f"Lifted freeze {each.id}, which stopped {_described(each)}" for each in lifted] or ["Nothing was frozen."])
    return Exit.OK


def _described(freeze: Freeze) -> str:
    tools = "" if "*" in freeze.tools else f" to {' or '.join(freeze.tools)}"
    scope = " and".join(f" for {key}={' or '.join(values)}" for key, values in freeze.context.items())
    reads = "" if freeze.everything else " that is not known to only read"
    who, why = f" by {freeze.by}" if freeze.by else "", f": {freeze.reason}" if freeze.reason else "."
    return f"every call{tools}{scope}{reads}. It was started{who} at {freeze.at:%Y-%m-%d %H:%M} UTC{why}"


def budgets(options: argparse.Namespace) -> Exit:
    is_empty = True
    for use in _customs(options).budgets():
        is_empty = False
        if wants_json(options):
            say_json(use.to_dict())
        else:
            scope = "".join(f" {key}={value}" for key, value in use.scope.items())
            say(f"{use.budget}{scope}  {use.measure}: {use.used} of {use.limit} in {use.window}")
    if is_empty and not wants_json(options):
        say("nothing is used")
    return Exit.OK
