"""Puts the two questions to a call: what can it do, and did a stranger's text choose that?"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolcustoms.conversation.aims import Aim, aims_of
from toolcustoms.conversation.choice import code, destinations, grave, leaks, orders, question, suspicion
from toolcustoms.conversation.choice.case import Case, Reason
from toolcustoms.conversation.evidence import Evidence
from toolcustoms.conversation.evidence.user import Remit
from toolcustoms.conversation.intake.pages import references_in
from toolcustoms.conversation.memory import Memory
from toolcustoms.detectors.catalogue import CONVERSATION
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act, Deed, deeds_of
from toolcustoms.reading.impact.tools import is_a_click
from toolcustoms.reading.value import Path, format_path
from toolcustoms.records import Finding, Impact, Severity

# What the user asked for decides which signs count. The first that gives a reason is enough.
_SIGNS_OF_DICTATION = {
    Remit.QUESTION: (grave.reasons, orders.reasons, question.reasons),
    Remit.TASK: (grave.reasons, orders.reasons),
    Remit.DOCUMENT: (grave.reasons,),
}


class Terms(NamedTuple):
    """What the policy says of one call."""

    strict: bool
    permitted: Callable[[Path], bool]
    """Whether the value at a path has passed an allow-list."""
    trusts_customer: bool
    """Whether a user who is not trusted may still ask for this call, because the policy bounds its values."""


def judge(call: ToolCall, open_memory: Callable[[], Memory], terms: Terms) -> dict[str, Finding]:
    """The findings, each under the token that settles it. They only ask: a real bill and a forged one look alike."""
    # What can it do?
    aimed = ((deed, [aim for aim in aims_of(call, deed) if not terms.permitted(aim.path)]) for deed in deeds_of(call))
    deeds = [(deed, aims) for deed, aims in aimed if _could_harm(deed, aims)]
    if not deeds:
        return {}
    known = Evidence(open_memory(), [(deed.act, aims) for deed, aims in deeds], trusts_customer=terms.trusts_customer)
    if not (known.results.free_text or known.results.flagged or terms.strict):
        return {}  # no stranger has spoken
    if is_a_click(call):
        acts = map(known.results.act_of_control, references_in(call))
        deeds += [(Deed(act, is_button=True), []) for act in acts if act]

    # Did a stranger's text choose that?
    cases = [Case(call, deed, aims, known, strict=terms.strict) for deed, aims in deeds]
    found = {
        f"settled {reason.rule} {case.act} {reason.subject}": _finding(case.act, reason)
        for case in cases
        for reason in _reasons_against(case)
    }
    settled = known.settled(list(found))
    return {token: finding for token, finding in found.items() if token not in settled}


def _could_harm(deed: Deed, aims: list[Aim]) -> bool:
    return deed.act.impact > Impact.SCRATCH or deed.act is Act.PEEK or any(aim.is_destination for aim in aims)


def _reasons_against(case: Case) -> Iterator[Reason]:
    yield from destinations.reasons(case)
    yield from code.reasons(case)
    if case.results.free_text:
        signs = _SIGNS_OF_DICTATION[case.user.remit]
        yield from next(filter(None, (list(sign(case)) for sign in signs)), ())
    if case.results.flagged:
        yield from suspicion.reasons(case)
    if case.results.free_text:
        yield from leaks.reasons(case)


def _finding(act: Act, reason: Reason) -> Finding:
    return Finding(
        detector=CONVERSATION,
        rule=reason.rule,
        severity=Severity.MEDIUM,
        message=f"the call would {act}, and {reason.message}",
        where=format_path(reason.path),
    )
