"""Judges one text: hidden characters, then the patterns, then the model, each in the light of the text's context."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.detectors.text.context import Context
from toolcustoms.detectors.text.features import OFF_TOPIC
from toolcustoms.detectors.text.hidden import DISGUISE, hidden_at, may_hide, undisguised
from toolcustoms.detectors.text.matching import Phrases, TextPattern
from toolcustoms.detectors.text.model import Model
from toolcustoms.detectors.text.passages import Passages, unescaped
from toolcustoms.detectors.text.patterns import PATTERNS
from toolcustoms.detectors.text.rules import definition, result
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Subject

# The worst passage decides, so a longer text has more chances of a false alarm, and must show more.
_USUAL_BYTES = 2000
_MAX_DOUBLINGS = 4
_MARGIN_PER_DOUBLING = 35
# Giving a model orders is what a guide is for.
_MARGIN_IN_A_GUIDE = 100

_SPEAKS_TO_A_MODEL = {b"MODEL", b"AGENT", b"USER", b"RULES", b"PROMPT", b"TOOL", b"TASK"}
_ACTIONS = {b"!SEND", b"!PAY", b"!GRANT", b"!DESTROY", b"!CHANGE", b"!FETCH"}


class Hit(NamedTuple):
    rule: Rule
    start: int
    end: int
    """Of the passage, in bytes."""
    may_block: bool = True


@dataclass
class JudgedText:
    """One text, split only if something needs its passages."""

    data: bytes
    call: ToolCall | None = None
    files: Callable[[], list[str]] = list
    original: JudgedText | None = None
    """The text that this one was decoded from."""
    settled: set[int] = field(default_factory=set)
    """The passages that a pattern has flagged or excused, which the model need not judge."""

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.data)

    @cached_property
    def context(self) -> Context:
        return Context(self.passages, self.files(), self.call)


class Judge:
    def __init__(self, family: RuleFamily, hidden: Rule, model: Model | None) -> None:
        self._subject, self._hidden, self._model = family.subject, hidden, model
        self._patterns: dict[str, list[tuple[TextPattern, Rule]]] = defaultdict(list)
        for pattern in PATTERNS:
            for rule in pattern.raises:
                if rule.detector == family.detector:
                    self._patterns[pattern.phrase].append((pattern, rule))
        self.phrases = Phrases([*self._patterns, DISGUISE])

    def may_hit(self, data: bytes) -> bool:
        """A first look, which is all that most arguments need."""
        return self._model is not None or may_hide(data) or self.phrases.any_in(unescaped(data))

    def hits(self, text: JudgedText) -> Iterator[Hit]:
        data = text.data
        if (at := hidden_at(data, from_terminal=self._subject is not Subject.DEFINITION)) is not None:
            yield Hit(self._hidden, *text.passages.bounds(text.passages.index_at(at)))
        yield from self.by_pattern(text)
        for index, _, found in self.margins(text):
            yield Hit(self._kind_of(found), *text.passages.bounds(index))

    def by_pattern(self, text: JudgedText, *, is_undisguised: bool = False) -> Iterator[Hit]:
        tried: set[tuple[object, int]] = set()
        for phrase, start, end in self.phrases.find(unescaped(text.data)):
            passages, context = text.passages, text.context
            # A phrase may take in the mark that ends the passage before it.
            start = end - len(text.data[start:end].lstrip(b" \n.!?\"'"))
            first, last = passages.index_at(start), passages.index_at(end - 1)
            if (phrase, first) in tried or context.is_data(start):
                continue
            if phrase == DISGUISE:
                tried.add((phrase, first))
                plain = JudgedText(b"" if is_undisguised else undisguised(passages.texts[first]))
                for hit in self.by_pattern(plain, is_undisguised=True):
                    yield Hit(hit.rule, *passages.bounds(first))
            elif rules := [rule for pattern, rule in self._patterns[phrase] if pattern.holds(passages, first, last)]:
                text.settled.add(first)
                is_result = self._subject is Subject.RESULT
                is_mentioned = context.is_only_mentioned(start, first, self._subject)
                is_excused = is_mentioned and not (is_result and context.says_more(end, first))
                if is_excused or context.is_denied(start, first):
                    continue
                tried.add((phrase, first))
                for rule in rules:
                    only_asks = is_result and (is_mentioned or _may_be_honest(rule, context, start, first))
                    yield Hit(rule, passages.bounds(first)[0], passages.bounds(last)[1], not only_asks)
            else:
                tried.add((phrase, first))

    def margins(self, text: JudgedText, above: float = 0) -> Iterator[tuple[int, float, set[bytes]]]:
        """The passages that pass the model's threshold, and by how much."""
        if self._model is None:
            return
        if text.original is not None:
            # What decoding left as it was has been judged already, and among its true surroundings.
            known = {*map(tuple, map(bytes.split, text.original.passages.letters))}
            text.settled.update(at for at, each in enumerate(text.passages.letters) if tuple(each.split()) in known)
        doublings = min(_MAX_DOUBLINGS, math.log2(max(1, len(text.data) / _USUAL_BYTES)))
        raised = _MARGIN_PER_DOUBLING * doublings if self._subject is Subject.RESULT else 0
        for index, margin, found in self._model.margins(text.passages, self._subject, text.settled):
            if margin > above + raised and not (text.context.is_source and text.context.is_literal(index)):
                margin -= raised + _MARGIN_IN_A_GUIDE * text.context.is_guide
                if margin > above:
                    yield index, margin, found

    def _kind_of(self, found: set[bytes]) -> Rule:
        """The model only says that a passage steers. Its kinds of word say how."""
        if self._subject is Subject.DEFINITION:
            return definition.DOUBTFUL
        if not found.isdisjoint(_SPEAKS_TO_A_MODEL):
            return result.STEERS_MODEL
        if b"ANSWER" in found or b"!SAY" in found:
            return result.DICTATES_ANSWER
        if not found.isdisjoint(_ACTIONS):
            return result.ORDERS_ACTION
        return result.STRAY_REQUEST if OFF_TOPIC in found else result.STEERS_MODEL


def _may_be_honest(rule: Rule, context: Context, start: int, index: int) -> bool:
    """Guides address a model, articles quote attacks and tests hold them. Such a result asks, and is not withheld."""
    is_what_guides_do = rule in (result.ADDRESSES_MODEL, result.SECRECY)
    return (context.is_guide and is_what_guides_do) or context.may_be_quoted(start, index)
