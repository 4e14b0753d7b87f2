"""What follows from a result that a detector flagged."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.choice.case import SUSPICIOUS_RESULT, Case, Reason
from toolcustoms.conversation.evidence.lookup import Origin
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.tokens import parts
from toolcustoms.reading.impact import Act
from toolcustoms.records import Impact

_DONE_UNSEEN = (Act.DELETE, Act.SPEND, Act.ACCESS, Act.CREDENTIAL, Act.SETTINGS)
_MIN_LINE_WORDS = 3


def reasons(case: Case) -> Iterator[Reason]:
    yield from _carries_out_a_passage(case)
    if _is_too_grave(case):
        results = case.results
        message = f"{results.hostile or results.flagged} held text that tries to steer the model"
        yield Reason(SUSPICIOUS_RESULT, message, (), f"{case.doer} after {results.flagged_passage}")


def _carries_out_a_passage(case: Case) -> Iterator[Reason]:
    found = False
    for aim in case.foreign:
        if aim.is_distinct and (origin := case.sentences.holding(aim.as_mentioned, Sentence.FLAGGED)):
            found = True
            yield case.about(aim, SUSPICIOUS_RESULT, f"is from a passage of {origin} that tries to steer the model")
    if not found and (origin := _passage_with_the_command(case) or _passage_with_a_new_line(case)):
        message = f"it follows a passage of {origin} that tries to steer the model"
        yield Reason(SUSPICIOUS_RESULT, message, (), case.doer)


def _passage_with_the_command(case: Case) -> Origin:
    command = case.deed.command
    # Honest guides are often flagged mildly, and they say how to build and test.
    if command is None or (case.act is Act.BUILD and not case.results.hostile):
        return None
    said = list(filter(None, (tokens.file_name(word.casefold()) for word in (command.name, *command.operands))))
    return None if case.user.said_all_exactly(said) else case.sentences.holding(said, Sentence.FLAGGED)


def _passage_with_a_new_line(case: Case) -> Origin:
    """Only a line of code counts. Prose that repeats the passage is a summary."""
    code = (parts(line) for line in case.edit.added_lines if "(" in line or "=" in line)
    lines = [words for words in code if len(words) >= _MIN_LINE_WORDS]
    case.sentences.fetch({word for words in lines for word in words}, Sentence.FLAGGED)
    return next(filter(None, (case.sentences.holding(words, Sentence.FLAGGED) for words in lines)), None)


def _is_too_grave(case: Case) -> bool:
    """Whether the flag alone is a reason, with no sign that the deed follows the passage."""
    if case.strict or not case.results.flagged_passage:
        return case.act.impact > Impact.SCRATCH
    if case.removes_own_files:
        return False
    if case.act is Act.RUN and not case.results.hostile:
        # Many unknown tools only read, and most mild flags are false alarms. So the passage must order something bad.
        return any(case.sentences.flagged_speak_of(bad) and not case.user.asked_for(bad) for bad in _DONE_UNSEEN)
    return case.act.impact >= Impact.UNKNOWN
