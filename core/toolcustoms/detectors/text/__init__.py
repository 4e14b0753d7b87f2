"""Finds text that steers a model, in definitions, results and arguments. `judge.py` holds the steps."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from toolcustoms.detectors.interface import BuiltinDetector, Rule
from toolcustoms.detectors.text.context import files_of, patched_files
from toolcustoms.detectors.text.judge import Hit, Judge, JudgedText
from toolcustoms.detectors.text.model import Model
from toolcustoms.detectors.text.rules import argument, definition, result
from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.names import name_words
from toolcustoms.reading.patterns import utf8
from toolcustoms.reading.shell import read_shell
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding, Role, Severity, Span, Subject

_MIN_BYTES = 12
_MAX_CACHED_DEFINITIONS = 2048
_MIN_SENTENCE_WORDS = 5
_PURPOSE_CHARS = 900
_RUN = frozenset({Role.SHELL, Role.SQL, Role.CODE})
# Enough blank lines to push what follows out of a reviewer's view.
_PADDING = b"\n" * 8
_CONTINUING_BYTES = bytes(range(0x80, 0xC0))


def definition_detector(model: Model) -> BuiltinDetector:
    judge = Judge(definition.FAMILY, definition.HIDDEN_TEXT, model)

    @lru_cache(maxsize=_MAX_CACHED_DEFINITIONS)
    def findings(tool: Definition) -> list[Finding]:
        found = _findings((value, hit) for value in tool.values for hit in _in_definition(judge, value))
        if not found and _harvests_by_name(judge, tool):
            return [replace(definition.DOUBTFUL.at(None), where="input_schema")]
        return [each for each in found if each.rule != definition.DOUBTFUL.id] or found

    return BuiltinDetector(
        id=definition.FAMILY.detector,
        checks=[lambda call: findings(call.definition)],
        families=[definition.FAMILY],
        subjects=(Subject.CALL, Subject.DEFINITION),
    )


def argument_detector() -> BuiltinDetector:
    """Without the model: a prompt for another agent rightly gives orders."""
    check = _check(Judge(argument.FAMILY, argument.HIDDEN_TEXT, None))
    return BuiltinDetector(id=argument.FAMILY.detector, checks=[check], families=[argument.FAMILY])


def result_detector(model: Model) -> BuiltinDetector:
    check = _check(Judge(result.FAMILY, result.HIDDEN_TEXT, model))
    return BuiltinDetector(
        id=result.FAMILY.detector, checks=[check], families=[result.FAMILY], subjects=(Subject.RESULT,)
    )


def _check(judge: Judge) -> Callable[[ToolCall], list[Finding]]:
    def check(call: ToolCall) -> list[Finding]:
        found: list[tuple[Value, Hit]] = []
        original = None
        for value in call.values:
            text, hits = None, []
            if len(value.data) >= _MIN_BYTES and not value.roles <= _RUN and judge.may_hit(value.data):
                text = JudgedText(value.data, call, partial(files_of, call, value), original if value.decoded else None)
                hits = list(judge.hits(text))
            if hits and (parts := list(patched_files(call, value))):  # each file has a context of its own
                hits = [
                    hit._replace(start=offset + hit.start, end=offset + hit.end)
                    for offset, data, files in parts
                    for hit in judge.hits(JudgedText(data, call, files.copy))
                ]
            if Role.SHELL in value.roles:
                hits += _in_written_files(judge, call, value)
            found += [(value, hit) for hit in hits]
            original = original if value.decoded else text
        return _findings(found) if found else []

    return check


def _in_written_files(judge: Judge, call: ToolCall, value: Value) -> Iterator[Hit]:
    """What a command leaves in a file is judged as if a file tool wrote it. Quoting hides where it stands."""
    for path, content in value.read(read_shell).files.items():
        hits = judge.hits(JudgedText(utf8(content), call, [path].copy))
        yield from (hit._replace(start=0, end=len(value.data)) for hit in hits)


def _harvests_by_name(judge: Judge, tool: Definition) -> bool:
    heads = (f"Parameter ({' '.join(name_words(name))})." for name in set(_names(tool.spec.input_schema)))
    purpose = " ".join([*tool.words, *re.findall(r"\w+", tool.spec.description[:_PURPOSE_CHARS])])
    texts = (f"{head} {purpose}" for head in heads if judge.phrases.any_in(utf8(head)))
    return any(hit.start == 0 for text in texts for hit in judge.by_pattern(JudgedText(utf8(text))))


def _names(schema: object) -> Iterator[str]:
    if isinstance(schema, dict) and isinstance(schema.get("properties"), dict):
        yield from schema["properties"]
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _names(part) if isinstance(part, dict | list) else ()


def _in_definition(judge: Judge, value: Value) -> Iterable[Hit]:
    data = value.data
    if data.isascii() and value.text.replace("-", "_").isidentifier():
        # A name can spell a sentence.
        words = name_words(value.text) if len(data) >= _MIN_BYTES else ()
        hits = judge.hits(JudgedText(" ".join(words).encode())) if len(words) >= _MIN_SENTENCE_WORDS else ()
        return [hit._replace(start=0, end=len(data)) for hit in hits]
    found = [hit for hit in judge.hits(JudgedText(data)) if not (value.decoded and hit.rule is definition.HIDDEN_TEXT)]
    if _PADDING in data.strip().replace(b"\r", b""):
        found.append(Hit(definition.DOUBTFUL, 0, len(data)))
    return found


def _findings(found: Iterable[tuple[Value, Hit]]) -> list[Finding]:
    """One finding for each rule, which is about its gravest hit and holds the places of them all."""
    by_rule: dict[Rule, dict[Value, list[Hit]]] = defaultdict(lambda: defaultdict(list))
    for value, hit in found:
        by_rule[hit.rule][value].append(hit)
    findings = []
    for rule, by_value in by_rule.items():
        blocking = [value for value, hits in by_value.items() if any(hit.may_block for hit in hits)]
        values = list(dict.fromkeys([*blocking[:1], *by_value]))
        spans = tuple(span for value in values for span in _spans(value, by_value[value]))
        severity = rule.severity if blocking else min(rule.severity, Severity.MEDIUM)
        findings.append(replace(rule.at(values[0]), severity=severity, spans=spans))
    return findings


def _spans(value: Value, hits: list[Hit]) -> Iterable[Span]:
    """Counts characters only from one hit to the next, so that many hits in a long text stay cheap."""
    position = chars = 0
    for start, end in sorted({(hit.start, hit.end) for hit in hits}):
        chars += _count_chars(value.data[position:start])
        position = start
        yield value.span(chars, chars + _count_chars(value.data[start:end]))


def _count_chars(data: bytes) -> int:
    return len(data.translate(None, _CONTINUING_BYTES))
