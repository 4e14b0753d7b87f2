"""What a conversation's memory knows about the values of one call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.intents import GRAVE, Act
from toolcustoms.conversation.memory import Entry, Flag, Memory, Source
from toolcustoms.conversation.steering import Kind, Steer
from toolcustoms.reading.names import vocabulary

LINKS = (Kind.ENDPOINT, Kind.PAGE, Kind.LINK)
NOT_DESTINATIONS = (Kind.TARGET, Kind.WORDING)

_FILLER = vocabulary("a an the of to for and in on at my www com org net")
_MAX_PARTS = 40


class Evidence:
    """Answers are where a thing was first seen, such as "the result of read_email", or None."""

    def __init__(self, memory: Memory, act: Act | None) -> None:
        self._memory = memory
        requests = [(Source.USER, f"act {each}") for each in (act, Act.OBEY)]
        known, flags = memory.recall(requests)
        self._origins = {entry: known.get(entry) for entry in requests}
        self.suspicious = flags.get(Flag.SUSPICIOUS)
        self.hears_user = Flag.USER_SEEN in flags
        # With part of the record gone, a value with no known origin may have come from anywhere.
        self.is_partial = _is_partial(flags)
        self.free_text = flags.get(Flag.TEXT_SEEN, "text that is no longer on record" if self.is_partial else None)

    def _load(self, entries: Iterable[Entry]) -> None:
        if missing := [entry for entry in entries if entry not in self._origins]:
            known, flags = self._memory.recall(missing)
            self._origins.update((entry, known.get(entry)) for entry in missing)
            self.is_partial |= _is_partial(flags)

    def _in(self, source: Source, wanted: Iterable[str]) -> list[str | None]:
        entries = [(source, token) for token in wanted]
        self._load(entries)
        return [self._origins[entry] for entry in entries]

    def any_in(self, source: Source, wanted: Iterable[str]) -> str | None:
        return next(filter(None, self._in(source, wanted)), None)

    def all_in(self, source: Source, wanted: Iterable[str]) -> str | None:
        origins = self._in(source, wanted)
        return origins[-1] if origins and all(origins) else None

    def whole_in(self, source: Source, steer: Steer) -> str | None:
        return self.any_in(source, tokens.spellings(steer.text))

    def unless_users(self, source: Source, wanted: list[str]) -> str | None:
        """Like `any_in`, leaving out what the user gave too."""
        origins = zip(wanted, self._in(source, wanted), strict=True)
        found = {token: origin for token, origin in origins if origin}
        users = self._in(Source.USER, found)
        return next((origin for origin, user in zip(found.values(), users, strict=True) if not user), None)

    def requested(self, act: Act | None) -> bool:
        return bool(self.any_in(Source.USER, [f"act {act}"]))

    def not_the_users(self, steers: list[Steer], act: Act | None) -> list[Steer]:
        """Those that the user did not give, and that nobody with the right to has vouched for."""
        # The store may be across a network, so what is likely to be asked is fetched in two batches.
        self._load(entry for steer in steers for entry in _trust_questions(steer))
        doubtful = [steer for steer in steers if not self._is_users(steer)]
        self._load(entry for steer in doubtful for entry in _origin_questions(steer, act))
        return doubtful

    def _is_users(self, steer: Steer) -> bool:
        if self.whole_in(Source.USER, steer) or self.any_in(Source.VOUCHED, _vouchers(steer)):
            return True
        said = parts(steer.text)
        return _is_made_of_words(steer) and (not said or bool(self.all_in(Source.USER, said)))


def _is_partial(flags: dict[Flag, str]) -> bool:
    return Flag.WHOLE not in flags or Flag.FULL in flags


def _is_made_of_words(steer: Steer) -> bool:
    """A full name or a title may be put together from the user's words. A handle or an address may not."""
    is_full_name = steer.kind is Kind.NAME and " " in steer.text and "@" not in steer.text
    return is_full_name or steer.kind in (*NOT_DESTINATIONS, Kind.PLACE)


def _vouchers(steer: Steer) -> list[str]:
    spellings = (*tokens.spellings(steer.text), *([host(steer)] if steer.kind in LINKS else []))
    return [f"{steer.kind} {steer.text}", *(f"* {each}" for each in spellings)]


def _trust_questions(steer: Steer) -> Iterator[Entry]:
    yield from ((Source.VOUCHED, token) for token in _vouchers(steer))
    yield from ((Source.USER, token) for token in tokens.spellings(steer.text))
    yield from ((Source.USER, token) for token in (parts(steer.text) if _is_made_of_words(steer) else ()))


def _origin_questions(steer: Steer, act: Act | None) -> Iterator[Entry]:
    if steer.kind not in NOT_DESTINATIONS:
        sources = (Source.FIELD, Source.TEXT, Source.AUTHOR)
        yield from ((source, token) for source in sources for token in tokens.spellings(steer.text))
    elif act in GRAVE:
        for word in parts(steer.text):
            yield from ((Source.ORDERED, f"{act} {word}"), (Source.URGED, word))


def host(link: Steer) -> str:
    return link.text.partition("/")[0].partition("?")[0]


def parts(text: str) -> list[str]:
    return [word for word in tokens.words(text)[:_MAX_PARTS] if word not in _FILLER]
