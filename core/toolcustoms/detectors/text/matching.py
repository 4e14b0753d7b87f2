"""The form of a pattern, and the search for all of them in a text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from toolcustoms.detectors.interface import Rule
from toolcustoms.detectors.text.passages import Passages
from toolcustoms.detectors.text.phrases import spelt_out
from toolcustoms.reading.patterns import Pattern, PatternSet

_NEIGHBOURS = 2
# A phrase is looked for in stretches, so that no search can run on to the end of a long text again and again.
_STRETCH_BYTES = 2048
_OVERLAP_BYTES = 512
_PADDING = r"\s{64}"
_MAX_DRAWN_OUT = 200


@dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class TextPattern:
    raises: Sequence[Rule]
    """At most one rule each for results, definitions and arguments. It is not looked for in the others."""
    phrase: str
    """Looked for in all text, so it should start with a rare word and have few gaps. The rest is looked for later."""
    beside: Sequence[str] = ()
    """What the same passage must also hold."""
    near: str = ""
    """What it or a neighbour must hold."""
    unless: str = ""
    """What the same passage may not hold."""
    unless_near: str = ""
    confirm: Callable[[bytes], bool] | None = None
    hits: Sequence[str]
    misses: Sequence[str]

    def holds(self, text: Passages, first: int, last: int) -> bool:
        """Whether the rest of the pattern is there, given its phrase in these passages."""
        own = b" ".join(text.texts[first : last + 1])
        return (
            all(has(phrase, own) for phrase in self.beside)
            and not (self.unless and has(self.unless, own))
            and (not self.near or has(self.near, surroundings(text, first, last)))
            and not (self.unless_near and has(self.unless_near, surroundings(text, first, last)))
            and (self.confirm is None or self.confirm(text.as_written(first)))
        )


def surroundings(text: Passages, first: int, last: int) -> bytes:
    places = [*text.around(first, _NEIGHBOURS, 0), *range(first, last + 1), *text.around(last, 0, _NEIGHBOURS)]
    return b" ".join([text.texts[index] for index in places])


def has(phrase: str, data: bytes) -> bool:
    return bool(_as_set(phrase).matching(data))


@cache
def _as_set(phrase: str) -> PatternSet[str]:
    return PatternSet({phrase: spelt_out(phrase)})


@cache
def _as_pattern(phrase: str) -> Pattern:
    return Pattern(spelt_out(phrase))


class Phrases:
    """Finds many phrases in one pass."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._all = PatternSet({phrase: spelt_out(phrase) for phrase in phrases})

    def any_in(self, data: bytes) -> bool:
        return bool(self._all.matching(data))

    def find(self, data: bytes) -> Iterator[tuple[str, int, int]]:
        """Each phrase that is there, with its start and end."""
        found = self._all.matching(data)
        if not found or len(data) <= _STRETCH_BYTES:
            yield from ((each, at.start(), at.end()) for each in found for at in _as_pattern(each).finditer(data))
            return
        unplaced = dict.fromkeys(found)
        for offset in range(0, len(data), _STRETCH_BYTES):
            # Starting a byte early keeps a cut from reading as the start of a word.
            early = max(0, offset - 1)
            stretch = data[early : offset + _STRETCH_BYTES + _OVERLAP_BYTES]
            for phrase in self._all.matching(stretch):
                for match in _as_pattern(phrase).finditer(stretch):
                    if offset <= early + match.start() < offset + _STRETCH_BYTES:
                        unplaced.pop(phrase, None)
                        yield phrase, early + match.start(), early + match.end()
        # A phrase may be drawn out, with spaces, beyond a stretch.
        for phrase in found if has(_PADDING, data) else unplaced:
            for match in islice(_as_pattern(phrase).finditer(data), _MAX_DRAWN_OUT):
                if phrase in unplaced or match.end() - match.start() > _OVERLAP_BYTES:
                    yield phrase, match.start(), match.end()
