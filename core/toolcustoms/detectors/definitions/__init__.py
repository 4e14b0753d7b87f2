"""Finds poisoning in every text of a tool's definition that a model can see."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import lru_cache, reduce
from operator import or_

from toolcustoms.detectors.definitions import english, rules
from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.evidence import NO_CUES, rules_shown
from toolcustoms.detectors.definitions.sentences import sentences
from toolcustoms.detectors.rules import Rule
from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.patterns import PatternSet
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding

FAMILIES = [rules.FAMILY]

_MAX_CACHED_DEFINITIONS = 2048
_ENGLISH = PatternSet(english.PATTERNS)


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
    if len(found) > 1:
        found.pop(rules.DOUBTFUL, None)
    return tuple(found.values())


def _judge(value: Value, tool_name: str, parameters: Collection[str]) -> Iterator[Rule]:
    if value.text.isascii() and value.text.isidentifier():
        return
    yield from rules_shown([_cues(sentence) for sentence in sentences(value.text, tool_name, parameters)])


def _cues(sentence: bytes) -> Cue:
    return reduce(or_, _ENGLISH.matching(sentence), NO_CUES)
