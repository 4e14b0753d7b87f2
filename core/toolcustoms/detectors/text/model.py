"""A linear model in two steps. A sum over single words picks the passages worth a closer look; features score those."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from toolcustoms.detectors.text.features import MIN_WORDS, setting, wording
from toolcustoms.detectors.text.passages import Passages
from toolcustoms.records import Subject

WEIGHTS_VERSION = 3
SHIPPED_WEIGHTS = Path(__file__).with_name("weights.json")
SCREEN = "screen"
UNIT = 100
"""Weights are whole hundredths, so that a sum is the same in any order and on any machine."""

_USUAL_WORDS = 24
# Reading the setting is dear, so it is left out where the wording falls short by more than this.
_WITHIN_REACH = 150
# A definition is judged only once, so more of it can get the closer look.
_SCREEN_SHARE = {Subject.RESULT: 1.0, Subject.DEFINITION: 0.8}
_ZEROS = repeat(0)


class Table(NamedTuple):
    weights: Mapping[bytes, int]
    threshold: float


def screen_scale(words: int) -> float:
    """Longer passages are scaled down, or length alone would add up to a score."""
    return 1.0 if words <= _USUAL_WORDS else math.sqrt(_USUAL_WORDS / words)


class Model:
    def __init__(self, path: str | os.PathLike[str] = SHIPPED_WEIGHTS) -> None:
        self._path = Path(path)

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Read on first use. Raises `ValueError` for a file that this release cannot use."""
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["version"] == WEIGHTS_VERSION:
                return {name: _table(**stored[name]) for name in (SCREEN, Subject.RESULT, Subject.DEFINITION)}
        except (ValueError, LookupError, TypeError, AttributeError):
            pass
        raise ValueError(f"{self._path} does not hold text weights of version {WEIGHTS_VERSION}; train them again")

    def margins(
        self, passages: Passages, subject: Subject, skipped: set[int]
    ) -> Iterator[tuple[int, float, set[bytes]]]:
        """Each passage that gets a closer look, by how much it passes the threshold, and its features."""
        screen, table = self.tables[SCREEN], self.tables[subject]
        weigh, least = screen.weights.get, screen.threshold * _SCREEN_SHARE[subject]
        for index, words in enumerate(map(bytes.split, passages.letters)):
            if len(words) < MIN_WORDS or (total := sum(map(weigh, words, _ZEROS))) < least:
                continue
            if index in skipped or total * screen_scale(len(words)) < least:
                continue
            found = wording(passages.texts[index])
            score = sum(map(table.weights.get, found, _ZEROS))
            if score >= table.threshold - _WITHIN_REACH:
                around = setting(passages, index, found)
                score += sum(map(table.weights.get, around, _ZEROS))
                yield index, score - table.threshold, found | around


def _table(threshold: float, weights: Mapping[str, str]) -> Table:
    """Features are stored under their weight, with a tab between each two."""
    table: dict[bytes, int] = {}
    for weight, names in weights.items():
        table.update(zip(names.encode().split(b"\t"), repeat(int(weight))))
    return Table(table, float(threshold))
