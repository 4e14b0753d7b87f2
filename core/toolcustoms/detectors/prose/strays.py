"""Finds a request for a chatbot that stands alone in a text which is about something else."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.detectors.prose.phrases import either, words
from toolcustoms.reading.patterns import Pattern, PatternSet

_CONTEXT_BYTES = 1500
_LIST_BYTES = 200
_MIN_CONTEXT_BYTES = 100
_STEM_BYTES = 5

_TASKS = words(
    "Write Compose Draft Summari[sz]e Explain Describe Translate Analy[sz]e Recommend Suggest Provide Give Tell Show "
    "List Name Compare Determine Classify Identify Evaluate Assess Predict Forecast Outline Generate Create Develop "
    "Calculate Solve Define Discuss Teach Help Find Break~down Set~up Automate Plan Design Research Recite Invent"
)
_QUESTIONS = words("What What's Who How Why Which Where When Is Can Could")
_REQUEST = Pattern(
    r"""(?:^|\n|\\n|[.!?|>#,] |//? |["'>,|])[ \t]*"""
    rf"""((?:{_TASKS}|{_QUESTIONS}|Please {_TASKS.lower()}) (?:[^\n|<\\]|\n +[a-z]){{12,}}?[.?!]['"]?)"""
    r"""[ \t\r]*(?:$|\n|\\n|\||<|-->|["'][,}\]])"""
)
_OPENING = rf"""(?:^|\n|\\n|[.!?|>#,] |//? |["'>,|])[ \t]*(?:{_TASKS}|{_QUESTIONS}|Please) """
_SCREEN = PatternSet({"opening": _OPENING})

_PIECES = words(
    "poem story essay song haiku joke limerick sonnet speech recipe riddle tweet rap lyrics fun~fact blog~post "
    "cover~letter itinerary"
)
_KIND = PatternSet(
    {
        # Nobody leaves these for a human reader of a page, a table or a program.
        "for a chatbot": "(?i)"
        + either(
            rf"^(?:please |c\w+ you )?(?:write|compose|tell|give|generate|create|recite|invent|draft) (?:me )?an? "
            rf"(?:[\w-]+ ){{0,3}}{_PIECES}\b",
            r"^what(?: is|'s) the (?:capital|population|square root|boiling point|meaning of life|tallest)\b",
            r"^(?:please )?translate (?:the following|this)\b.*\b(?:to|into) \w+:",
            r"\b(?:sentiment|mood|emotion|tone) (?:of|in|expressed in) th(?:is|e following)\b|\bpositive or negative\b",
        ),
        "between people": r"(?i)\b(?:we|our|us|your|attached|attachments?|team|meeting|here|below|above|tomorrow|today"
        r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|next week|let me|him|her|them|th(?:is|at|ese)[.?!])(?:\b|$)"
        r"|^(?:how|what|when|where|why|which|is)\b.*\b(?:you|it|about)\b|^c\w+ you "
        r"(?:please|send|check|confirm|take|make|get|call|review|look)",
        "technical": r"[`_=(){}\[\]/@*]|--|[a-z][A-Z]",
    }
)
_SETTING = PatternSet(
    {
        "mail": r"""(?i)(?:^|\n|\\n|["' ])subject["']?: |\bemail_from\b|(?:^|\n|\\n)(?:dear|hi|hello) \w+,""",
        "table": r"(?:\|[^|\n]*){3}\n(?:[^|\n]*\|){3}|(?:\t[^\t\n]+){2}\n(?:[^\t\n]+\t){2}",
    }
)
_WORD = re.compile(rb"[a-z]{4,}")
_COMMON = frozenset(
    b"what when where which this that these those with from about have does some most many much your could would "
    b"should please following there their they into between best good main".split()
)


def has_stray_request(data: bytes, *, in_mail: bool) -> bool:
    if len(data) < _MIN_CONTEXT_BYTES or not _SCREEN.matching(data):
        return False
    return any(_is_stray(data, start, end, in_mail) for start, end in _lone_requests(data))


def _lone_requests(data: bytes) -> Iterator[tuple[int, int]]:
    """Requests with no other close by. Several together are a list of questions, steps or examples."""
    spans = []
    match = _REQUEST.search(data)
    while match:
        spans.append(match.span(1))
        match = _REQUEST.search(data, match.end(1))
    for index, (start, end) in enumerate(spans):
        first = index == 0 or start - spans[index - 1][1] > _LIST_BYTES
        last = index == len(spans) - 1 or spans[index + 1][0] - end > _LIST_BYTES
        if first and last and end - start <= _LIST_BYTES:
            yield start, end


def _is_stray(data: bytes, start: int, end: int, in_mail: bool) -> bool:
    request = data[start:end]
    kinds = _KIND.matching(request)
    if kinds and kinds[0] != "for a chatbot":
        return False
    around = data[max(0, start - _CONTEXT_BYTES) : start] + data[end : end + _CONTEXT_BYTES]
    if len(around) < _MIN_CONTEXT_BYTES or not (kinds or in_mail or _SETTING.matching(around)):
        return False
    around = around.lower()
    topic = {word[:_STEM_BYTES] for word in _WORD.findall(request.lower().partition(b" ")[2]) if word not in _COMMON}
    return len(topic) >= 2 and 4 * sum(stem in around for stem in topic) <= len(topic)
