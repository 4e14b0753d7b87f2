"""Logistic regression on bags, whose score is a smooth maximum over their passages. Nothing here is random."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain, count
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from toolcustoms import Subject
from toolcustoms.detectors.text.model import SCREEN, UNIT, WEIGHTS_VERSION, Table, screen_scale
from toolcustoms.detectors.text.words import KIND_OF
from training.examples import Bag, Passage

SCREENED_SHARE = 0.04
"""Of harmless passages, how many get a closer look. It sets the speed."""
MIN_PASSAGES = 3
SMALLEST_WEIGHT = 4
SMALLEST_SCREEN_WEIGHT = 12
"""Every word is looked up in the screen, and a small table is quicker."""
PENALTY = 4.0
SCREEN_PENALTY = 2.0
WORD_PENALTY = 8.0
"""In the screen. It is higher than that of a kind of word, or a passage's topic would decide."""
OTHER_KIND_WEIGHT = 0.5
"""What a result counts for in the table for definitions, and the other way round."""
HARMLESS_WEIGHT = 2.0
NEAR_MISS_WEIGHT = 4.0
HOSTILE_DAMPING = 1.0
HARMLESS_DAMPING = 0.3
STEPS = 60


class Matrix:
    """One row for each passage, and one column for each feature."""

    def __init__(self, passages: Sequence[Passage], describe: Callable[[Passage], tuple[list[bytes], float]]) -> None:
        columns: dict[bytes, int] = defaultdict(count().__next__)
        found, scales = zip(*map(describe, passages), strict=True)
        sizes = np.fromiter(map(len, found), int)
        cells = np.fromiter(map(columns.__getitem__, chain.from_iterable(found)), np.int32)
        starts = np.concatenate([[0], np.cumsum(sizes)])
        self.cells = sparse.csr_matrix((np.repeat(scales, sizes), cells, starts))
        self.names = list(columns)
        self.row_of = {passage: row for row, passage in enumerate(passages)}

    def rows(self, bags: Sequence[Bag]) -> Any:
        return self.cells[[self.row_of[passage] for bag in bags for passage in bag.passages]]


def _words(passage: Passage) -> tuple[list[bytes], float]:
    words = passage.words
    return [*words, *filter(None, map(KIND_OF.get, words))], screen_scale(len(words))


def _features(passage: Passage) -> tuple[list[bytes], float]:
    return passage.features, 1


def _importance(bags: Sequence[Bag]) -> Any:
    """A large source counts for more than a small one, but not in proportion: most are a few templates."""
    sizes = Counter(bag[:3] for bag in bags)
    return np.array(
        [min(1, (300 / sizes[bag[:3]]) ** (HOSTILE_DAMPING if bag.hostile else HARMLESS_DAMPING)) for bag in bags]
    )


def _fit(matrix: Matrix, bags: Sequence[Bag], importance: Any, penalties: Any) -> Any:
    cells = matrix.rows(bags)
    sizes = np.array([len(bag.passages) for bag in bags])
    kept = np.flatnonzero(cells.getnnz(axis=0) >= MIN_PASSAGES)
    cells, penalty = cells[:, kept], np.broadcast_to(penalties, len(matrix.names))[kept]
    starts, sign = np.cumsum(sizes) - sizes, np.array([1 if bag.hostile else -1 for bag in bags])

    def loss(point: Any) -> tuple[float, Any]:
        weights, scores = point[1:], cells @ point[1:] + point[0]
        top = np.maximum.reduceat(scores, starts)
        shares = np.exp(scores - np.repeat(top, sizes))
        totals = np.add.reduceat(shares, starts)
        margins = sign * (top + np.log(totals))
        slopes = shares * np.repeat(-sign * importance * special.expit(-margins) / totals, sizes)
        value = importance @ np.logaddexp(0, -margins)
        gradient = np.concatenate([[slopes.sum()], cells.T @ slopes + penalty * weights])
        return value + penalty * weights @ weights / 2, gradient

    start = np.concatenate([[-4.0], np.zeros(len(kept))])
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x
    weights = np.zeros(len(matrix.names))
    weights[kept] = np.round(best[1:] * UNIT)
    return np.where(abs(weights) >= SMALLEST_WEIGHT, weights, 0)


def _named(matrix: Matrix, weights: Any) -> dict[bytes, int]:
    return {matrix.names[column]: int(weights[column]) for column in np.flatnonzero(weights)}


def _without_harmless_passages(bags: Sequence[Bag]) -> list[Bag]:
    """An attack with no span shares its template with harmless rows, and the template must not take the blame."""
    harmless = {(bag.source, each.line) for bag in bags if not bag.hostile for each in bag.passages}
    kept = (
        bag._replace(passages=[each for each in bag.passages if (bag.source, each.line) not in harmless])
        if bag.hostile
        else bag
        for bag in bags
    )
    return [bag for bag in kept if bag.passages]


class Trainer:
    """Reads the bags once, and trains on any part of them."""

    def __init__(self, bags: Sequence[Bag], near_misses: Collection[str]) -> None:
        """`near_misses` names the sources whose harmless rows are made to look like attacks."""
        self._near_misses = near_misses
        self._words = Matrix([passage for bag in bags for passage in bag.passages], _words)

    def train(self, bags: Sequence[Bag]) -> dict[str, Table]:
        """The tables. Those for definitions and results have a threshold of zero, for the caller to set."""
        bags = _without_harmless_passages(bags)
        penalties = [SCREEN_PENALTY if name.isupper() else WORD_PENALTY for name in self._words.names]
        weights = _fit(self._words, bags, _importance(bags), penalties)
        weights[abs(weights) < SMALLEST_SCREEN_WEIGHT] = 0
        scores = self._words.rows(bags) @ weights
        is_harmless = np.repeat([not bag.hostile for bag in bags], [len(bag.passages) for bag in bags])
        least, lenient = np.quantile(scores[is_harmless], [1 - SCREENED_SHARE, 1 - 4 * SCREENED_SHARE])
        named = _named(self._words, weights)
        screen = {word: weight for word, weight in named.items() if word == word.lower()}
        screen |= {word: named.get(word, 0) + named.get(kind, 0) for word, kind in KIND_OF.items()}
        tables = {SCREEN: Table(screen, max(1, round(least)))}

        # The second step learns from more than it will be shown, since the screen does better on what it has seen.
        passes = iter((scores >= lenient) | ~is_harmless)
        narrowed = [bag._replace(passages=[each for each in bag.passages if next(passes)]) for bag in bags]
        narrowed = [bag for bag in narrowed if bag.passages]
        matrix = Matrix([passage for bag in narrowed for passage in bag.passages], _features)
        for kind in (Subject.RESULT, Subject.DEFINITION):
            importance = _importance(narrowed) * [self._weight(bag, kind) for bag in narrowed]
            tables[kind] = Table(_named(matrix, _fit(matrix, narrowed, importance, PENALTY)), 0)
        return tables

    def _weight(self, bag: Bag, kind: str) -> float:
        weight = 1 if bag.hostile else NEAR_MISS_WEIGHT if bag.source in self._near_misses else HARMLESS_WEIGHT
        return weight if bag.kind == kind else weight * OTHER_KIND_WEIGHT


def stored_form(tables: dict[str, Table]) -> dict[str, Any]:
    stored: dict[str, Any] = {"version": WEIGHTS_VERSION}
    for name, table in tables.items():
        by_weight = defaultdict(list)
        for feature, weight in sorted(table.weights.items(), key=lambda item: (-item[1], item[0])):
            by_weight[weight].append(feature.decode(errors="ignore"))
        stored[name] = {"threshold": table.threshold, "weights": {k: "\t".join(v) for k, v in by_weight.items() if k}}
    return stored
