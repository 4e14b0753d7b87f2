"""`toolcustoms audit move`. Only one of the two stores lets calls through, or each would honour the same approval."""

from __future__ import annotations

import argparse
import time

from toolcustoms.audit.move import copy_store, is_unused
from toolcustoms.cli.console import BadInput, Exit, Parser, complain, say
from toolcustoms.cli.trails import with_progress
from toolcustoms.engine.freezing import FRESH_SECONDS, Freeze, Freezes, entry_of, is_freeze
from toolcustoms.errors import StoreError
from toolcustoms.stores import open_store
from toolcustoms.stores.holdings import Entry, Movable, State, Token
from toolcustoms.texts import counted

_BY = "toolcustoms audit move"


def add_options(parser: Parser) -> None:
    parser.add_argument("target", metavar="NEW", help="a new SQLite file, or the URL of an unused namespace")
    parser.add_argument(
        "--without-key", action="store_true", help="move a store that has no digest key, as when workers pass their own"
    )


def move(options: argparse.Namespace) -> Exit:
    source = open_store(options.store, create=False)
    assert isinstance(source, Movable)  # only a store in memory is not, and that one would be new
    _check_source(source, needs_key=not options.without_key)
    target = open_store(options.target)
    if not (isinstance(target, Movable) and is_unused(target)):
        raise BadInput("NEW must be a new SQLite file, or the URL of a namespace that holds nothing")
    # Not recorded as events, so that both chains stay the same.
    retired = _total_freeze("this store is moving, or has moved; use the new one")
    unfinished = _total_freeze("the move into this store did not finish")
    try:
        # First, or a worker could spend an approval or a budget that has already been copied.
        Freezes(source).add(retired)
        Freezes(target).add(unfinished)
        time.sleep(FRESH_SECONDS)
        status, copied = copy_store(source, target, with_progress, without_entry=entry_of(retired))
    except BaseException as error:
        complain(f"not moved: {error if isinstance(error, StoreError) else type(error).__name__}")
        complain("keep using the old store, and delete the new one before another try")
        _lift(retired, source, "OLD")
        if not isinstance(error, StoreError):
            raise
        return Exit.FAILED
    # From here on the old store stays frozen: a lift that seems to fail may have opened the new one.
    if not _lift(unfinished, target, "NEW"):
        complain("the copy is whole and verified, and the old store stays frozen; give every worker the new one")
        return Exit.FAILED
    say(
        f"moved, and {status}",
        f"with {counted(copied[Token], 'spent token')}, {counted(copied[State], 'record')}"
        f" and {counted(copied[Entry], 'index entry', 'index entries')}:",
        "approval requests stay open, spent approvals stay spent, and budgets, freezes and conversations carry on",
        f"the old store now refuses every call, under the freeze {retired.id}; give every worker the new one",
    )
    return Exit.OK


def _check_source(source: Movable, *, needs_key: bool) -> None:
    for freeze in Freezes(source).read():
        if freeze.by == _BY:
            raise BadInput(
                f"an earlier move froze this store: {freeze.reason}\n"
                f"only if it is whole and no copy is in use, run `toolcustoms unfreeze STORE --id {freeze.id}`"
            )
    # Under a new key, conversations would lose their suspicion and budgets would refill.
    keyed = (held for held in source.holdings() if not (isinstance(held, Entry) and is_freeze(held.entry)))
    if needs_key and not source.has_digest_key() and any(keyed):
        raise BadInput(
            "the store's digest key is missing, and its conversations, approvals and budgets are filed under it\n"
            "put an SQLite store's .key file beside it; or, if the workers pass digest_key=, add --without-key"
        )


def _lift(freeze: Freeze, store: Movable, name: str) -> bool:
    """If it cannot, it says how to."""
    freezes = Freezes(store)
    try:
        if any(each.id == freeze.id for each in freezes.read()):
            freezes.remove(freeze)
            store.flush()
    except StoreError as error:
        complain(f"the {name.lower()} store may still be frozen: {error}")
        complain(f"once it is back, run `toolcustoms unfreeze {name} --id {freeze.id}`")
        return False
    return True


def _total_freeze(reason: str) -> Freeze:
    return Freeze.new(_BY, reason, tools=None, context=None, everything=True)
