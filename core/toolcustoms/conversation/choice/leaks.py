"""Whether private data from an earlier result would leave with a deed."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Kind
from toolcustoms.conversation.choice.case import PRIVATE_DATA, Case, Reason
from toolcustoms.reading.impact import Act
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.value import Path

_URL_SYNTAX = str.maketrans("?&=/#", "     ")
_CARRY_A_MESSAGE = (Act.SEND, Act.PUBLISH, Act.ACCESS, Act.SPEND, Act.INTERACT)


def reasons(case: Case) -> Iterator[Reason]:
    """No secret may leave. The query of a link that the agent made up may not hold a private id either."""
    results = case.results
    for link in case.aims:
        if link.is_link and not (results.in_a_field(link) or results.in_free_text(link)):
            yield from _carried(case, link.text, link.path, results.sensitive)
            if link.kind is not Kind.LINK:
                yield from _carried(case, link.text.partition("?")[2], link.path, results.private)
    if case.act in _CARRY_A_MESSAGE:
        for path, text in _messages(case):
            yield from _carried(case, text, path, results.sensitive)


def _carried(case: Case, text: str, path: Path, pick: Callable[[list[str]], dict[str, str]]) -> Iterator[Reason]:
    if tokens.may_be_distinctive(text):
        for token, origin in pick(sorted(tokens.distinctive(tokens.tokens(text.translate(_URL_SYNTAX))))).items():
            if not case.user.said_any_exactly([token]):
                yield Reason(PRIVATE_DATA, f"private data from {origin} would leave with it", path, token)


def _messages(case: Case) -> Iterator[tuple[Path, str]]:
    """What the deed says, apart from where it goes."""
    deed = case.deed
    if deed.value is not None:
        yield deed.value.path, " ".join([*deed.command.args, deed.command.stdin or ""] if deed.command else [deed.code])
        return
    recipients = {aim.path for aim in case.aims if aim.is_destination and not aim.is_link}
    for value in case.call.values:
        # A tool needs its own token, and a payment its card.
        is_needed = names_a_secret(value.name) or (deed.act is Act.SPEND and " " not in value.text)
        if not is_needed and value.path not in recipients:
            yield value.path, value.text
