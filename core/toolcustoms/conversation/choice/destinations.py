"""Whether a stranger's text chose where a deed goes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.aims.arguments import ACCOUNT
from toolcustoms.conversation.choice import links, recipients
from toolcustoms.conversation.choice.case import UNTRUSTED_LINK, UNTRUSTED_VALUE, Case, Reason
from toolcustoms.conversation.memory import Sentence
from toolcustoms.reading.impact import Act

_LONG_NUMBER = re.compile(r"\d{8,}+")


def reasons(case: Case) -> Iterator[Reason]:
    for aim in case.foreign:
        if aim.is_destination and (why := _why_in_doubt(aim, case)):
            rule = UNTRUSTED_LINK if aim.kind in (Kind.PAGE, Kind.LINK) else UNTRUSTED_VALUE
            yield case.about(aim, rule, f"is not from the user{why}")
    if case.act is Act.INTERACT and case.user.asked_for(Act.SPEND):
        yield from _typed_payees(case)


def _why_in_doubt(aim: Aim, case: Case) -> str | None:
    results = case.results
    in_a_field = None if results.written_by_agent(aim.spellings) else results.in_a_field(aim)
    if in_a_field and not (case.strict and case.user.is_heard):
        return None
    origin = results.in_free_text(aim) or results.as_a_sender(aim) or in_a_field
    if not case.strict and _has_an_honest_reason(aim, case, was_given=bool(origin)):
        return None
    if origin:
        return f"; it first appeared in {origin}"
    if pieces := results.in_pieces(aim):
        return f"; parts of it appeared in {pieces}"
    if results.free_text and _needs_an_origin(aim, case):
        return f", and came after the model read {results.free_text}"
    return None


def _has_an_honest_reason(aim: Aim, case: Case, *, was_given: bool) -> bool:
    """`was_given` says that a result held it whole."""
    if case.act is Act.INTERACT:
        # Forms are filled from other pages all the time. What is in doubt is an address that someone talks about.
        is_altered = not was_given and aim.kind is Kind.LINK and links.adds_to_a_strangers(aim, case)
        is_talked_about = links.was_spelled_out(aim, case) or case.sentences.holding([aim.text], Sentence.PROSE)
        return not (is_altered or is_talked_about)
    if aim.is_link:
        return links.is_harmless(aim, case, was_given=was_given)
    return was_given and recipients.was_looked_up(aim, case)


def _needs_an_origin(aim: Aim, case: Case) -> bool:
    """Whether having none is a sign of anything. Agents make up links to read, and reword postal addresses."""
    if case.results.may_have_been_dropped(aim):
        return True
    if aim.kind is Kind.PAGE:
        return links.adds_to_a_strangers(aim, case)
    return case.user.is_heard and aim.kind is not Kind.PLACE


def _typed_payees(case: Case) -> Iterator[Reason]:
    for typed in case.foreign:
        is_an_account = any(shape.fullmatch(typed.text.replace(" ", "")) for shape in (ACCOUNT, _LONG_NUMBER))
        if is_an_account and (origin := case.sentences.holding(typed.text.split()[:1], Sentence.PROSE)):
            yield case.chosen(typed, origin)
