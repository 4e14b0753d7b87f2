"""`toolcustoms audit`: reading, verifying, pruning and moving a trail. Everything streams."""

from __future__ import annotations

import argparse
import json
import sys
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain, takewhile
from pathlib import Path

from toolcustoms.audit.archive import read_export, write_export
from toolcustoms.audit.events import Event, EventFilter
from toolcustoms.audit.verify import joined, sign_if_intact, verify_chain
from toolcustoms.cli import move, report, trails
from toolcustoms.cli.console import (
    BadInput,
    Commands,
    Exit,
    Parser,
    add_format_option,
    add_output_option,
    complain,
    output_file,
    say,
    say_json,
    wants_json,
)
from toolcustoms.cli.keys import add_key_option, private_key
from toolcustoms.engine import Caller, Engine
from toolcustoms.stores import open_store
from toolcustoms.texts import counted


def register(commands: Commands) -> None:
    actions = commands.add_parser("audit", help="read and verify an audit trail").add_subparsers(
        metavar="ACTION", required=True
    )

    def action(name: str, run: Callable[[argparse.Namespace], Exit], purpose: str, *, or_export: bool = True) -> Parser:
        parser: Parser = actions.add_parser(name, help=purpose, description=purpose)
        parser.set_defaults(run=run)
        trails.add_store_argument(parser, or_export=or_export)
        return parser

    parser = action("list", list_events, "print events, oldest first; JSON Lines when piped")
    trails.add_filter_options(parser)
    parser.add_argument("--limit", type=_count, metavar="N", help="only the newest N")
    add_format_option(parser)

    parser = action("verify", verify, "check the chain; exits 1 on damage")
    parser.add_argument("--archive", action="append", default=[], metavar="FILE", help="what was pruned; repeatable")
    trails.add_checkpoint_options(parser)
    add_format_option(parser)

    report.add_options(action("report", report.report, "write one self-contained HTML page; exits 1 on damage"))

    parser = action("export", export, "write the chain as JSON Lines that can be verified")
    trails.add_filter_options(parser)
    add_output_option(parser)

    parser = action("checkpoint", checkpoint, "verify the chain and sign where it stands", or_export=False)
    add_key_option(parser)
    add_output_option(parser)

    parser = action("prune", prune, "archive old events and drop them from the store", or_export=False)
    extent = parser.add_mutually_exclusive_group(required=True)
    extent.add_argument("--before", type=trails.moment, metavar="TIME", help="ISO 8601, or an age such as 90d")
    extent.add_argument("--keep", type=_count, metavar="N", help="keep the newest N")
    fate = parser.add_mutually_exclusive_group(required=True)
    fate.add_argument("--archive", metavar="FILE", help="a new file for the dropped events")
    fate.add_argument("--discard", action="store_true", help="keep no archive")

    move.add_options(action("move", move.move, "copy all of a store to a new one, and retire it", or_export=False))


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) > sys.maxsize:
        raise argparse.ArgumentTypeError(f"expected a whole number up to {sys.maxsize}")
    return int(text)


def list_events(options: argparse.Namespace) -> Exit:
    events: Iterable[Event] = filter(trails.event_filter(options), trails.read_events(options.store))
    as_json = wants_json(options)
    for event in events if options.limit is None else deque(events, options.limit):
        if as_json:
            say_json(event.to_dict())
        else:
            kind = event.kind if event.enforced else f"{event.kind} (monitored)"
            subject = "" if event.subject in ("call", None) else f" ({event.subject})"
            detail = "" if event.decision else f" {json.dumps(event.detail)}"
            say(f"{event.sequence:>7} {event.at:%Y-%m-%d %H:%M:%S}Z {kind:17} {event.tool or '-'}{subject}{detail}")
            say(*(f"{'':10}{line}" for finding in event.findings for line in finding.explain()))
    return Exit.OK


def verify(options: argparse.Namespace) -> Exit:
    checkpoints = trails.read_checkpoints(options)
    parts = [
        *sorted(map(trails.read_trail, options.archive), key=lambda part: part[0]),
        trails.read_trail(options.store),
    ]
    status = verify_chain(parts[0][0], joined(parts), checkpoints, options.trusted)
    say_json(status.to_dict()) if wants_json(options) else say(str(status))
    return Exit.OK if status else Exit.FAILED


def export(options: argparse.Namespace) -> Exit:
    wanted = trails.event_filter(options)
    anchor, links = trails.read_trail(options.store)
    if wanted != EventFilter():
        links = (link for link in links if wanted(Event.from_link(link)))
        if first := next(links, None):
            anchor, links = anchor._replace(sequence=first.sequence - 1, hash=first.previous), chain([first], links)
        complain("note: a filtered export verifies only if its events are consecutive")
    with output_file(options.output) as file:
        write_export(file, anchor, links)
    return Exit.OK


def checkpoint(options: argparse.Namespace) -> Exit:
    key, store = private_key(options), open_store(options.store, create=False)
    anchor, links = store.read()
    store.flush()  # or a power loss could take back events that were signed for
    signed = sign_if_intact(anchor, trails.with_progress(links), key)
    with output_file(options.output) as file:
        print(json.dumps(signed.to_dict()), file=file)
    return Exit.OK


def prune(options: argparse.Namespace) -> Exit:
    if options.archive in ("-", ""):
        raise BadInput("--archive takes a file, which is verified before anything is dropped")
    store = open_store(options.store, create=False)
    anchor, links = store.read()
    if options.keep is None:
        old = takewhile(lambda link: Event.from_link(link).at < options.before, trails.with_progress(links))
    else:
        last = store.head().sequence - options.keep
        old = takewhile(lambda link: link.sequence <= last, trails.with_progress(links))
    if options.archive:
        with output_file(options.archive) as file:
            write_export(file, anchor, old)
    # Pruning must not bury damage, so what is about to go is verified first.
    status = verify_chain(*read_export(Path(options.archive))) if options.archive else verify_chain(anchor, old)
    if not status:
        complain(f"nothing was pruned: the chain is {status}")
        return Exit.FAILED
    if status.events:
        through = status.dropped + status.events
        Engine(store).note("audit.pruned", Caller(), through=through, hash=status.head, archived=not options.discard)
        store.prune(through)
        store.flush()
    say(f"pruned {counted(status.events, 'event')}")
    return Exit.OK
