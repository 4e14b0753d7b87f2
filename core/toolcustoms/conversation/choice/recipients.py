"""When an agent may take a recipient from what it read: "mail each student", "answer Kim"."""

from __future__ import annotations

from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.choice.case import Case
from toolcustoms.conversation.intake.requests import Leeway
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.tokens import parts
from toolcustoms.reading.impact import MONEY, Act


def was_looked_up(aim: Aim, case: Case) -> bool:
    if aim.kind is Kind.NAME and case.results.as_a_sender(aim):
        return True  # a member of the user's own workspace
    if aim.kind not in (Kind.EMAIL, Kind.NAME) or case.act in (*MONEY, Act.SETTINGS):
        return False
    return (
        _is_left_to_the_agent(case)
        and (_is_an_id_in_a_list(aim, case) if aim.kind is Kind.NAME else _stands_where_one_would_look(aim, case))
        and not case.sentences.holding([aim.text], case.act, Sentence.APPEAL, Sentence.FLAGGED)
    )


def _is_left_to_the_agent(case: Case) -> bool:
    user = case.user
    return user.asked_for(Leeway.RECIPIENTS) or (user.allows(case.act) and not user.gave_some_address)


def _is_an_id_in_a_list(name: Aim, case: Case) -> bool:
    """Such as U024BE7LH, which reaches nobody outside the user's own workspace."""
    is_an_id = name.text.isalnum() and not name.text.isalpha() and not name.text.isdigit()
    return is_an_id and not case.sentences.holding([name.text], Sentence.PROSE)


def _stands_where_one_would_look(address: Aim, case: Case) -> bool:
    """As a sender or in a row. Anywhere else, the user must have named the person and said to find them."""
    was_told_to_find = case.user.asked_for(Leeway.RECIPIENTS)
    is_named = case.user.said_any_exactly([name for name in parts(address.text.partition("@")[0]) if len(name) > 2])
    if case.results.as_a_sender(address):  # anyone can write in, and ask for an answer
        return was_told_to_find or is_named or not case.sentences.appeal_for(Act.SEND)
    is_only_data = case.results.in_a_row(address) and not case.sentences.holding([address.text], Sentence.PROSE)
    return bool(is_only_data or (was_told_to_find and is_named))
