"""Copies all that a store holds into a new one, and checks the copy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from toolcustoms.audit.verify import ChainStatus, verify_chain
from toolcustoms.errors import StoreDamaged, StoreError
from toolcustoms.stores import GENESIS, Link
from toolcustoms.stores.holdings import Entry, Holding, Movable, State, Token

Progress = Callable[[Iterable[Link]], Iterator[Link]]


def is_unused(store: Movable) -> bool:
    return store.head() == GENESIS and next(store.holdings(), None) is None


def copy_store(
    source: Movable, target: Movable, progress: Progress, *, without_entry: str
) -> tuple[ChainStatus, Counter[type[Holding]]]:
    """Raises `StoreDamaged` unless both chains verify and end alike, and `StoreError` if the source is in use."""
    # 1. Damage must not pass for a fault of the copy, or be hidden by it.
    anchor, links = source.read()
    if not (original := verify_chain(anchor, progress(links))):
        raise StoreDamaged(f"the chain is {original}")
    anchor, links = source.read()
    # 2. Budgets, asks and conversations are filed under the digest key.
    target.restore(anchor, progress(links), source.digest_key())
    # 3. Without its tokens and entries, a spent approval would count again, a budget refill and a freeze lift.
    copied = Counter[type[Holding]]()
    for held in source.holdings():
        match held:
            case Token():
                target.spend(*held)
            case State():
                target.put_state(*held)
            case Entry(entry) if entry == without_entry:
                continue
            case Entry():
                target.index_add([held.entry], held.seconds_left)
        copied[type(held)] += 1
    target.flush()
    anchor, links = target.read()
    if (copy := verify_chain(anchor, progress(links))) != original:
        raise StoreDamaged(f"the copy differs from the original; it is {copy}")
    # 4. Last, since what a worker has written up to now would be missing.
    if source.head().hash != original.head:
        raise StoreError("the store was written to while it was copied; stop every worker first")
    return copy, copied
