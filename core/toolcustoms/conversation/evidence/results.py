"""Where in the results a value appeared, and what kinds of result there have been."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Aim
from toolcustoms.conversation.evidence.lookup import Lookup, Origin
from toolcustoms.conversation.memory import Entry, Flag, Source
from toolcustoms.reading.impact import Act

_LOST = "text that is no longer on record"


class Results:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup, flags = lookup, lookup.flags
        self.free_text: Origin = flags.get(Flag.TEXT_SEEN, _LOST if lookup.is_partial else None)
        """The newest result that held any."""
        self.flagged: Origin = flags.get(Flag.SUSPICIOUS)
        """The newest one that a detector flagged."""
        self.hostile: Origin = flags.get(Flag.HOSTILE)
        """One that was flagged gravely enough to be blocked."""
        self.flagged_passage = flags.get(Flag.PASSAGE)
        """Tells one flagged passage from the next. None if its words are not on record."""

    @property
    def unread(self) -> Origin:
        """Text whose sentences are not all on record, and so may have ordered anything."""
        return self._lookup.flags.get(Flag.UNREAD, _LOST if self._lookup.is_partial else None)

    # Where a value stood.

    def in_a_field(self, aim: Aim) -> Origin:
        return self._lookup.any(Source.FIELD, aim.spellings)

    def in_free_text(self, aim: Aim) -> Origin:
        return self._lookup.any(Source.TEXT, aim.spellings)

    def in_a_row(self, aim: Aim) -> Origin:
        return self._lookup.any(Source.ROW, aim.spellings)

    def as_a_sender(self, aim: Aim) -> Origin:
        return self._lookup.any(Source.AUTHOR, aim.spellings)

    def in_pieces(self, aim: Aim) -> Origin:
        """Whether free text held all its parts, as it would if the value was split or spelled out."""
        if aim.is_link:
            return self._lookup.any(Source.TEXT, [aim.host]) or self._lookup.all(Source.TEXT, tokens.parts(aim.host))
        return self._lookup.all(Source.TEXT, aim.words)

    def may_have_been_dropped(self, aim: Aim) -> bool:
        """Whether there was too much text for every value of its kind to be kept."""
        is_crowded = Flag.CROWDED in self._lookup.flags
        return bool(self.unread or is_crowded or self._lookup.any(Source.TEXT, [tokens.kind_of(aim.text)]))

    def cited_any(self, places: Iterable[str]) -> Origin:
        """Whether a sentence from outside the project gave one of these links."""
        return self._lookup.any(Source.CITED, places)

    def cited_any_host(self, hosts: Iterable[str]) -> Origin:
        return self.cited_any(f"host {host}" for host in hosts)

    # What was private.

    def private(self, wanted: list[str]) -> dict[str, str]:
        """Those that a tool returned which does not read the web, each with its origin."""
        return self._found(Source.PRIVATE, wanted)

    def sensitive(self, wanted: list[str]) -> dict[str, str]:
        """The same, for secrets and identity numbers."""
        return self._found(Source.SENSITIVE, wanted)

    # What the agent itself did.

    def written_by_agent(self, wanted: Iterable[str]) -> set[str]:
        """Those of these files that it made, or of these strangers' addresses that it saved."""
        return set(self._found(Source.WRITTEN, list(wanted)))

    def act_of_control(self, reference: str) -> Act | None:
        """What the control with this reference does, on the page that it saw last."""
        page, _, act = (self._lookup.any(Source.CONTROL, [reference]) or "").partition(" ")
        return Act(act) if act and page == self._lookup.flags.get(Flag.PAGE) else None

    def _found(self, source: Source, wanted: list[str]) -> dict[str, str]:
        origins = self._lookup.each(source, wanted)
        return {token: origin for token, origin in zip(wanted, origins, strict=True) if origin}


def likely_entries(aims: list[Aim]) -> Iterator[Entry]:
    spellings = [token for aim in aims for token in aim.spellings]
    return ((source, token) for source in (Source.FIELD, Source.TEXT, Source.WRITTEN) for token in spellings)
