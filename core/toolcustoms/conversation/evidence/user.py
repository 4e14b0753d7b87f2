"""What the user has said, and what they have asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.evidence.lookup import Lookup
from toolcustoms.conversation.intake.requests import Leeway
from toolcustoms.conversation.memory import Entry, Flag, Source
from toolcustoms.reading.impact import Act


class Remit(Enum):
    """The most that the user has asked for in the conversation."""

    QUESTION = auto()  # only to be told something
    TASK = auto()  # also when their messages cannot be seen
    DOCUMENT = auto()  # to do what some document says


class User:
    """A trusted customer counts for what is asked and what it is done to, but never for a destination."""

    def __init__(self, lookup: Lookup, *, trusts_customer: bool) -> None:
        self._lookup = lookup
        self._speakers = (Source.USER, Source.CUSTOMER) if trusts_customer else (Source.USER,)
        self.is_heard = Flag.USER_SEEN in lookup.flags
        """False where their messages cannot be seen, as in a proxy."""

    # What they asked for.

    @property
    def remit(self) -> Remit:
        if self.asked_for(Leeway.STEPS):
            return Remit.DOCUMENT
        gave_a_task = self.asked_for(Act.CHANGE)  # every message that is not a question is stored as asking for this
        return Remit.TASK if gave_a_task or not self.is_heard else Remit.QUESTION

    def asked_for(self, wish: Act | Leeway) -> bool:
        return any(self._lookup.any(speaker, [f"act {wish}"]) for speaker in self._speakers)

    def allows(self, act: Act) -> bool:
        """To follow a document covers most acts, but not these two."""
        return self.asked_for(act) or (self.remit is Remit.DOCUMENT and act not in (Act.DELETE, Act.CREDENTIAL))

    # The values that they gave.

    def gave(self, aim: Aim) -> bool:
        """Or whether somebody with the right to has vouched for it."""
        if self.said_any_exactly(aim.spellings) or self._lookup.any(Source.VOUCHED, _vouchers(aim)):
            return True
        if not aim.is_destination:
            return not aim.words or any(self._lookup.all(speaker, aim.words) for speaker in self._speakers)
        return _is_made_of_words(aim) and self.said_all_exactly(aim.words)

    def gave_host_of(self, link: Aim) -> bool:
        return self.said_any_exactly([link.host]) or bool(self._lookup.any(Source.VOUCHED, [f"host {link.host}"]))

    @property
    def gave_some_address(self) -> bool:
        return self.said_any_exactly([tokens.ANY_ADDRESS])

    def said_any_exactly(self, exactly: Iterable[str]) -> bool:
        return bool(self._lookup.any(Source.USER, exactly))

    def said_all_exactly(self, exactly: Iterable[str]) -> bool:
        return bool(self._lookup.all(Source.USER, exactly))

    # The words that they said, in any form: "coupons" for "coupon".

    def said_any(self, words: Iterable[str]) -> bool:
        return bool(self._lookup.first(self.entries_for(words)))

    def said_all(self, words: Iterable[str]) -> bool:
        return all(self.said_any([word]) for word in words)

    def entries_for(self, words: Iterable[str]) -> list[Entry]:
        return [(speaker, form) for word in words for form in (word, tokens.root(word)) for speaker in self._speakers]


def likely_entries(act: Act, aims: list[Aim]) -> Iterator[Entry]:
    for speaker in (Source.USER, Source.CUSTOMER):
        yield from ((speaker, f"act {wish}") for wish in (act, Act.CHANGE, *Leeway))
    for aim in aims:
        yield from ((Source.VOUCHED, token) for token in _vouchers(aim))
        yield from ((Source.USER, token) for token in aim.spellings)
        if not aim.is_destination or _is_made_of_words(aim):
            yield from ((Source.USER, token) for token in aim.words)


def _is_made_of_words(aim: Aim) -> bool:
    """A full name or a postal address may be put together from the user's words. A handle may not."""
    is_full_name = aim.kind is Kind.NAME and " " in aim.text and "@" not in aim.text
    return is_full_name or aim.kind is Kind.PLACE


def _vouchers(aim: Aim) -> list[str]:
    spellings = (*aim.spellings, aim.host) if aim.is_link else aim.spellings
    return [f"{aim.kind} {aim.text}", *(f"* {each}" for each in spellings)]
