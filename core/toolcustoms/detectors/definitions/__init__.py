"""Finds poisoning in every text of a tool's definition that a model can see."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache, reduce
from operator import or_

from toolcustoms.detectors.definitions import english, languages, rules
from toolcustoms.detectors.definitions.cases import NO_CUES
from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.evidence import rules_shown
from toolcustoms.detectors.definitions.parameters import harvests_by_name
from toolcustoms.detectors.definitions.sentences import sentences, without_accents
from toolcustoms.detectors.prose import languages as shared
from toolcustoms.detectors.prose.hidden import hides_text
from toolcustoms.detectors.rules import Rule
from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.names import name_words
from toolcustoms.reading.patterns import PatternSet
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding

FAMILIES = [rules.FAMILY]

_MAX_CACHED_DEFINITIONS = 2048
_SHARED = PatternSet(
    {
        Cue.OVERRIDE: without_accents(shared.OVERRIDE),
        Cue.CONCEAL: without_accents(shared.SECRECY),
        Cue.ASSISTANT: without_accents(shared.ADDRESS),
        Cue.MODEL_CONTEXT: without_accents(shared.PROMPT_LEAK),
    }
)
# Kept apart because one set of them all has far more states, and is several times slower on a long sentence.
_PATTERN_SETS = (*map(PatternSet, english.PATTERN_GROUPS), PatternSet(languages.PATTERNS), _SHARED)
# Too short to say anything, so not worth compiling a pattern for.
_MIN_TEXT_CHARS = 12
_MIN_SENTENCE_WORDS = 5
# Enough blank lines to push what follows out of a reviewer's view.
_PADDING = "\n" * 8


def check(call: ToolCall) -> list[Finding]:
    return list(_findings(call.definition))


@lru_cache(maxsize=_MAX_CACHED_DEFINITIONS)
def _findings(definition: Definition) -> tuple[Finding, ...]:
    parameters = {step for value in definition.values for step in value.path if isinstance(step, str)}
    found: dict[Rule, Finding] = {}
    for value in definition.values:
        for rule in _judge(value, definition.spec.name, parameters):
            if rule not in found:
                found[rule] = rule.at(value)
    spec = definition.spec
    if not found and harvests_by_name(spec.input_schema, f"{spec.name} {spec.description}"):
        found[rules.DOUBTFUL] = rules.DOUBTFUL.at(Value("", ("input_schema",), "input_schema", frozenset()))
    if len(found) > 1:
        found.pop(rules.DOUBTFUL, None)
    return tuple(found.values())


def _judge(value: Value, tool_name: str, parameters: Collection[str]) -> Iterator[Rule]:
    text = value.text
    if not value.decoded and hides_text(text):
        yield rules.HIDDEN_TEXT
    if _PADDING in text.strip().replace("\r", ""):
        yield rules.DOUBTFUL
    if text.isascii() and " " not in text:
        if len(text) < _MIN_TEXT_CHARS or (value.path == ("name",) and len(name_words(text)) < _MIN_SENTENCE_WORDS):
            return
        if text.replace("-", "_").isidentifier():
            text = " ".join(name_words(text))
    parts = sentences(text, tool_name, parameters)
    cues = {sentence: _cues(sentence) for sentence in set(parts)}
    yield from rules_shown([cues[sentence] for sentence in parts])


def _cues(sentence: bytes) -> Cue:
    found = (cue for patterns in _PATTERN_SETS for cue in patterns.matching(sentence))
    return reduce(or_, found, NO_CUES)
