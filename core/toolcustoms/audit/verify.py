"""Checks a chain, link by link, in constant memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from toolcustoms.audit.checkpoints import Checkpoint
from toolcustoms.errors import StoreDamaged
from toolcustoms.records import Record
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.texts import counted
from toolcustoms.trust.keys import KeyPair


@dataclass(frozen=True, kw_only=True, slots=True)
class ChainStatus(Record):
    """True when the chain is intact. Otherwise `first_bad` is the sequence number of the first bad event."""

    intact: bool
    events: int
    """How many events were found good."""
    dropped: int
    """How many older events are no longer kept, and so were not checked."""
    head: str
    """The hash of the last good event."""
    first_bad: int | None = None
    problem: str | None = None

    def __bool__(self) -> bool:
        return self.intact

    def __str__(self) -> str:
        if not self.intact:
            return f"damaged at event {self.first_bad}: {self.problem}"
        dropped = f", after {self.dropped:,} that {'was' if self.dropped == 1 else 'were'} dropped"
        return f"intact: {counted(self.events, 'event')}{dropped if self.dropped else ''}"


def verify_chain(
    anchor: Head, links: Iterable[Link], checkpoints: Iterable[Checkpoint] = (), trusted_keys: Iterable[str] = ()
) -> ChainStatus:
    pending = deque(sorted(checkpoints, key=lambda checkpoint: checkpoint.sequence))
    trusted = [trusted_keys] if isinstance(trusted_keys, str) else list(trusted_keys)
    if pending and not trusted:
        raise ValueError("to verify against a checkpoint, say which public keys you trust")
    head = anchor

    def status(first_bad: int | None = None, problem: str | None = None) -> ChainStatus:
        good, dropped = head.sequence - anchor.sequence, anchor.sequence
        return ChainStatus(
            intact=problem is None, events=good, dropped=dropped, head=head.hash, first_bad=first_bad, problem=problem
        )

    # 1. A forged checkpoint would vouch for a forged chain.
    for checkpoint in pending:
        if not checkpoint.is_signed_by(trusted):
            return status(checkpoint.sequence, "its checkpoint is not signed by a trusted key")
    # 2. Claiming to have pruned past a checkpoint must not be a way around it.
    if pending and anchor.sequence and pending[0].sequence <= anchor.sequence:
        return status(pending[0].sequence, "it was dropped, so its checkpoint cannot be checked without the archive")
    if anchor.sequence == GENESIS.sequence and anchor != GENESIS:
        return status(1, "the chain does not start at the beginning")
    links = iter(links)
    while True:
        # 3. A chain that was rewritten whole is consistent, but differs from what was signed.
        while pending and pending[0].sequence == head.sequence:
            if pending.popleft().hash != head.hash:
                return status(head.sequence, "it differs from its checkpoint, so it or an earlier event was rewritten")
        try:
            link = next(links, None)
        except StoreDamaged as error:
            return status(head.sequence + 1, str(error))
        if link is None:
            break
        # 4. Each link must follow from the one before: this finds edits, gaps and reordering.
        expected = head.extend(link.body)
        if link != expected:
            changed = link.sequence == expected.sequence
            return status(expected.sequence, "it was changed" if changed else "it is missing or out of order")
        head = link.head
    # 5. A chain with its tail cut off is consistent too.
    if pending:
        return status(head.sequence + 1, f"it is missing: a checkpoint has the chain at event {pending[-1].sequence}")
    return status()


def joined(parts: Sequence[tuple[Head, Iterator[Link]]]) -> Iterator[Link]:
    """One chain from archives and then the store. Parts overlap if a prune was cut short, and must then agree."""
    reached = parts[0][0]
    for anchor, links in parts:
        head = anchor
        for link in links:
            if head.sequence >= reached.sequence:
                yield link
                reached = link.head
            elif link != head.extend(link.body):
                raise StoreDamaged(f"event {head.sequence + 1} differs between the parts")
            head = link.head
            if head.sequence == reached.sequence and head != reached:
                raise StoreDamaged("the parts are not of one chain")
        if head != reached:
            raise StoreDamaged("the parts do not meet: one is missing, cut short or of another chain")


def sign_if_intact(anchor: Head, links: Iterable[Link], key: KeyPair) -> Checkpoint:
    status = verify_chain(anchor, links)
    if not status:
        raise StoreDamaged(f"not signed: the chain is {status}")
    return Checkpoint.sign(Head(status.dropped + status.events, status.head), key)
