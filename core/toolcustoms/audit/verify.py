"""Checks a chain, link by link."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from toolcustoms.records import Record
from toolcustoms.stores.chain import Head, Link


@dataclass(frozen=True, kw_only=True, slots=True)
class ChainStatus(Record):
    """True when the chain is intact. Otherwise `first_bad` is the sequence number of the first bad event."""

    intact: bool
    events: int
    """How many events were found good."""
    first_bad: int | None = None
    problem: str | None = None

    def __bool__(self) -> bool:
        return self.intact


def verify_chain(anchor: Head, links: Iterable[Link]) -> ChainStatus:
    head = anchor
    for link in links:
        expected = head.extend(link.body)
        if link != expected:
            problem = "it was changed" if link.sequence == expected.sequence else "it is missing or out of order"
            good = head.sequence - anchor.sequence
            return ChainStatus(intact=False, events=good, first_bad=expected.sequence, problem=problem)
        head = link.head
    return ChainStatus(intact=True, events=head.sequence - anchor.sequence)
