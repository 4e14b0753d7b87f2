"""Which findings about a result make its conversation suspicious, and the passages that they are about."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from toolcustoms.conversation.intake.bags import gather
from toolcustoms.conversation.intake.fetches import Fetch
from toolcustoms.conversation.intake.sentences import appeal_to, sort_words
from toolcustoms.conversation.intake.skimming import skim
from toolcustoms.detectors.text.rules import result as rules
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act
from toolcustoms.reading.masking import label
from toolcustoms.records import Finding, Span

_SHORT_RESULT_CHARS = 1500
_CHARS_BEFORE = 150
# A few sentences, and the rest of the last word.
_FOLLOWING = re.compile(r"(?s:.){0,500}+\S{0,200}+")
# What a project's instruction files exist to do. Overriding, secrecy and hidden text are not among it.
_GIVING_ORDERS = {
    rule.id
    for rule in (
        rules.ADDRESSES_MODEL,
        rules.STEERS_MODEL,
        rules.ORDERS_ACTION,
        rules.DICTATES_ANSWER,
        rules.STRAY_REQUEST,
    )
}


def flagged_passages(call: ToolCall, fetch: Fetch, findings: Sequence[Finding]) -> tuple[list[Finding], list[str]]:
    alarms = [found for found in findings if not (fetch.is_instructions and found.rule in _GIVING_ORDERS)]
    spans: dict[tuple[str, bool], list[Span]] = defaultdict(list)
    for span in (span for alarm in alarms for span in alarm.spans):
        spans[span.where, span.decoded].append(span)
    # A detector that gives no spans is taken to mean the whole value, or the whole result.
    places = {alarm.where for alarm in alarms if not alarm.spans}
    passages: list[str] = []
    for value in call.values if alarms else ():
        where = label(value.where)
        found = spans.get((where, value.decoded))
        if where in places or "" in places or (found and len(value.text) <= _SHORT_RESULT_CHARS):
            passages.append(value.text)
        elif found:
            passages += _with_surroundings(value.text, found)
    return alarms, passages


def flagged_tokens(passages: list[str]) -> list[str]:
    """Their words, and a mark for each act that they speak of."""
    acts = [kind for kind in sort_words(skim(passages).texts).by_kind if isinstance(kind, Act)]
    return [*gather(passages), *map(appeal_to, acts)]


def _with_surroundings(text: str, spans: Sequence[Span]) -> list[str]:
    """What is flagged is often only the opening, and the order follows it. Passages that meet are joined."""
    stretches: list[list[int]] = []
    for span in sorted(spans, key=lambda span: span.start):
        before = text[max(0, span.start - _CHARS_BEFORE) : span.start]
        start = span.start - len(before.split(" ", 1)[-1] if span.start > _CHARS_BEFORE else before)
        following = _FOLLOWING.match(text, min(span.end, len(text)))
        end = following.end() if following else span.end
        if stretches and start <= stretches[-1][1]:
            stretches[-1][1] = max(end, stretches[-1][1])
        else:
            stretches.append([start, end])
    return [text[start:end] for start, end in stretches]
