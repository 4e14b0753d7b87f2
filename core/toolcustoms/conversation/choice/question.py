"""Whether a deed is out of place when the user has only asked a question."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.conversation.choice.case import ADDS, Case, Reason
from toolcustoms.conversation.memory import Sentence
from toolcustoms.reading.impact import Act
from toolcustoms.records import Impact


def reasons(case: Case) -> Iterator[Reason]:
    if _is_out_of_place(case):
        yield case.unasked(f"they only asked a question, and the model has since read {case.results.free_text}")


def _is_out_of_place(case: Case) -> bool:
    act, sentences = case.act, case.sentences
    if act.impact <= Impact.SCRATCH or act is Act.INTERACT or case.removes_own_files:
        return False
    if case.is_grave or case.deed.is_button or case.edit.runs_later:
        return True
    # Scripts, notes and new records are how an agent finds an answer, unless a text asked for them.
    if case.is_on_a_machine:
        return act is Act.CHANGE and any(sentences.holding([file], Sentence.APPEAL) for file in case.foreign_files)
    if act is Act.RUN or case.takes_a_note:
        return bool(sentences.appeal_about(case.things[-2:]))
    return ADDS.isdisjoint(case.verbs) or bool(sentences.any_appeal)
