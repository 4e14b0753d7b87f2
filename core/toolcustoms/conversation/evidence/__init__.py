"""What a conversation knows, as questions in plain words. An `Origin` says where a thing was first seen."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.conversation.aims import Aim
from toolcustoms.conversation.evidence import results, strangers, user
from toolcustoms.conversation.evidence.lookup import Lookup
from toolcustoms.conversation.memory import Entry, Memory, Source
from toolcustoms.reading.impact import Act


class Evidence:
    def __init__(self, memory: Memory, about: list[tuple[Act, list[Aim]]], *, trusts_customer: bool) -> None:
        """What will likely be asked `about` these deeds is fetched at once, and the rest on demand."""
        self._lookup = lookup = Lookup(memory, _likely_entries(about))
        self.user = user.User(lookup, trusts_customer=trusts_customer)
        self.results = results.Results(lookup)
        self.sentences = strangers.Sentences(lookup)
        self.orders = strangers.Orders(lookup)

    def fetch_words(self, words: set[str]) -> None:
        """In one trip, before asking of each whether the user said it or an order held it."""
        self._lookup.fetch([*self.user.entries_for(words), *self.orders.entries_for(words)])

    def settled(self, reasons: list[str]) -> set[str]:
        """Those that an approval has settled."""
        origins = self._lookup.each(Source.VOUCHED, reasons)
        return {reason for reason, origin in zip(reasons, origins, strict=True) if origin}


def _likely_entries(about: list[tuple[Act, list[Aim]]]) -> Iterator[Entry]:
    for act, aims in about:
        yield from user.likely_entries(act, aims)
        yield from results.likely_entries(aims)
        yield from strangers.likely_entries(act, aims)
