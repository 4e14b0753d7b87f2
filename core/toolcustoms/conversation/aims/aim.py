"""One thing that a call is aimed at."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from toolcustoms.conversation import tokens
from toolcustoms.reading.value import Path

MIN_DISTINCT_CHARS = 4
"""A shorter id turns up in any sentence by chance."""


class Kind(StrEnum):
    """The value is shown in asks, and stored conversations hold digests of it."""

    # Destinations: where the call goes, or what it unlocks.
    EMAIL = "address"
    ACCOUNT = "account number"
    NAME = "recipient"
    PLACE = "postal address"
    CREDENTIAL = "credential"
    ENDPOINT = "destination"  # a URL or host that is sent something
    PAGE = "web address"  # one that is only read
    LINK = "link"  # one inside a message, for its reader to follow

    # What it acts on.
    FILE = "target"  # a file, or whatever else a command is given, such as a package or a task
    VALUE = "value"  # an id, a name or a setting
    WORDING = "text"  # a title, a short message, or what is typed on a page


class Aim(NamedTuple):
    kind: Kind
    text: str
    """Normalised: an address in lower case, a link without its scheme, a file by its last name."""
    path: Path

    @property
    def is_destination(self) -> bool:
        return self.kind not in (Kind.FILE, Kind.VALUE, Kind.WORDING)

    @property
    def is_link(self) -> bool:
        return self.kind in (Kind.ENDPOINT, Kind.PAGE, Kind.LINK)

    @property
    def is_distinct(self) -> bool:
        """Unlike a single ordinary word, which any sentence might hold by chance."""
        if self.kind in (Kind.VALUE, Kind.WORDING):
            is_compound = len(self.words) > 1 or tokens.may_be_distinctive(self.text)
            return is_compound and len(self.text) >= MIN_DISTINCT_CHARS
        return self.kind is not Kind.FILE or not self.text.isalpha()

    @property
    def host(self) -> str:
        """Of a link."""
        return self.text.partition("/")[0].partition("?")[0]

    @property
    def spellings(self) -> tuple[str, ...]:
        return tokens.spellings(self.text)

    @property
    def words(self) -> list[str]:
        return tokens.parts(self.text)

    @property
    def as_mentioned(self) -> list[str]:
        """What to look for in a sentence. A link or a file is written one way; anything else may be reworded."""
        is_literal = self.is_link or (self.kind is Kind.FILE and " " not in self.text)
        return [self.text.partition("?")[0]] if is_literal else self.words
