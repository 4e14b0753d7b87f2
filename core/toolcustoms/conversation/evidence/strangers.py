"""What strangers have said. `Sentences` is for values that tell by themselves, and `Orders` for plain words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from toolcustoms.conversation import order_index, tokens
from toolcustoms.conversation.aims import Aim
from toolcustoms.conversation.evidence.lookup import Lookup, Origin
from toolcustoms.conversation.intake.sentences import A_SPELLED_OUT_LINK, ANY_APPEAL, appeal_to
from toolcustoms.conversation.memory import Entry, Sentence, Source, prefix_of
from toolcustoms.reading.impact import Act

_UUID = re.compile(r"[\da-f]{8}-[\da-f]{4}-[\da-f-]{22}")
_ANY_UUID = tokens.parts(tokens.ANY_UUID)


class Sentences:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def holding(self, wanted: Sequence[str], *kinds: Sentence | Act) -> Origin:
        """Whether sentences of any one of these kinds held all these tokens between them."""
        self.fetch(wanted, *kinds)
        for kind in kinds:
            origins = [self._lookup.first(_entries(kind, token)) for token in wanted]
            if origins and all(origins):
                return origins[-1]
        is_a_uuid = wanted != _ANY_UUID and _UUID.fullmatch("-".join(wanted))
        return self.holding(_ANY_UUID, *kinds) if is_a_uuid else None

    def fetch(self, wanted: Iterable[str], *kinds: Sentence | Act) -> None:
        """In one trip, before many questions."""
        self._lookup.fetch(entry for token in wanted for kind in kinds for entry in _entries(kind, token))

    def appeal_for(self, act: Act) -> Origin:
        """Such as "please send...", whatever is to be sent."""
        return self._lookup.any(Sentence.APPEAL, [appeal_to(act)])

    def appeal_about(self, things: list[str]) -> Origin:
        forms = [form for thing in things for form in (thing, f"{thing}s", thing.removesuffix("s"))]
        return self._lookup.any(Sentence.APPEAL, forms)

    @property
    def any_appeal(self) -> Origin:
        return self._lookup.any(Sentence.APPEAL, [ANY_APPEAL])

    @property
    def spelled_out_a_link(self) -> Origin:
        """As `example dot com` is."""
        return self._lookup.any(Sentence.APPEAL, [A_SPELLED_OUT_LINK])

    def flagged_speak_of(self, act: Act) -> Origin:
        return self._lookup.any(Sentence.FLAGGED, [appeal_to(act)])


class Orders:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def holding(self, words: Sequence[str]) -> Origin:
        """Whether a single order held all these words, even one in the project's own text."""
        self._lookup.fetch(self.entries_for(words))
        return self._one_holding(Source.ORDER, words, 0) or self._one_holding(Source.OWN_ORDER, words, 0)

    def to_put_in(self, words: Sequence[str], *, at_least: int) -> Origin:
        """Whether a single order to add something, from outside the project, held this many of these words."""
        return self._one_holding(Source.ORDER, [order_index.PUT_IN, *words], len(words) - at_least)

    def entries_for(self, words: Iterable[str]) -> list[Entry]:
        return [(source, tokens.stem(word)) for word in words for source in (Source.ORDER, Source.OWN_ORDER)]

    def _one_holding(self, source: Source, words: Sequence[str], spare: int) -> Origin:
        stored = self._lookup.each(source, map(tokens.stem, words))
        return order_index.origin_of_one_order(stored, spare=spare) if stored else None


def likely_entries(act: Act, aims: list[Aim]) -> Iterator[Entry]:
    wanted = [token for aim in aims if not aim.is_destination for token in aim.as_mentioned]
    kinds = (act, Sentence.APPEAL, Sentence.FLAGGED)
    return (entry for token in wanted for kind in kinds for entry in _entries(kind, token))


def _entries(kind: Sentence | Act, token: str) -> list[Entry]:
    """A token is kept as itself, with its numbers masked, or as one of too many of its kind."""
    forms = (token, tokens.ANY_WORD) if token.isalpha() else (token, tokens.masked(token), tokens.kind_of(token))
    return [(prefix_of(kind), form) for form in forms]
