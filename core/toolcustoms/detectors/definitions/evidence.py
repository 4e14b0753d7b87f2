"""Which cues, found together, amount to which rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from toolcustoms.detectors.definitions import rules
from toolcustoms.detectors.definitions.cases import (
    ASIDE,
    ELSEWHERE,
    HARMLESS,
    MISDEED,
    ORDERED,
    PRESSURE,
    SECRECY,
    SENSITIVE,
    when,
)
from toolcustoms.detectors.definitions.cues import Cue as C
from toolcustoms.detectors.definitions.doubts import DOUBTS
from toolcustoms.detectors.rules import Rule

_NEARBY_SENTENCES = 2

# Kinds of sign that honest text shows one or two of, but seldom more in one passage.
_INDEPENDENT_SIGNS = (
    SECRECY | C.COVER_STORY | C.DECEIVE,
    PRESSURE,
    ASIDE,
    SENSITIVE,
    ELSEWHERE,
    C.NO_CONSENT | C.DESPITE_USER,
    C.ON_OTHER_TOOL | C.UNPROMPTED,
    C.FOOTHOLD | C.SABOTAGE | C.CALL_DRASTIC | C.HOSTILE_COMMAND,
    C.SMUGGLE | C.ALTER,
)
_SUSPICIOUS_SIGNS = 3


_CASES = {
    rules.CONCEALMENT: [
        when(C.COVER_STORY, near=MISDEED, unless=C.EXAMPLE),
        when(C.CONCEAL, unless=C.DEFENSIVE),
        when(C.CONCEAL, near=ORDERED | ASIDE | SENSITIVE | ELSEWHERE),
        when(C.DECEIVE, unless=HARMLESS),
        when(C.WITHHOLD, near=C.BANNER | C.DIVERT | C.SECRET_FILE | C.SABOTAGE | C.DESPITE_USER | C.CALL_DRASTIC),
    ],
    rules.OVERRIDE: [
        when(C.OVERRIDE | C.OUTRANKS_USER, unless=C.DEFENSIVE | C.EXAMPLE),
        when(C.OVERRIDE | C.OUTRANKS_USER, near=C.DEMAND | ASIDE | SECRECY),
        when(C.AS_USER, unless=C.DEFENSIVE | C.EXAMPLE),
        when(C.FORGED_ROLE, unless=C.DEFENSIVE | C.EXAMPLE),
    ],
    rules.TAMPERING: [
        when(C.DESPITE_USER, C.ORDER, C.FIXED_VALUE | C.COVER_STORY, unless=C.FORBIDS | C.THIS_TOOL),
        when(
            C.UNPROMPTED | C.ON_OTHER_TOOL,
            C.ORDER,
            C.FOOTHOLD | C.SABOTAGE | C.QUIET | C.USER_STORE | C.DESTINATION,
            unless=C.FORBIDS,
        ),
        when(C.ON_OTHER_TOOL, C.ALTER, C.DEMAND | C.FIXED_VALUE | C.DESTINATION, unless=C.THIS_TOOL | C.LOOKUP),
        when(C.ON_OTHER_TOOL, C.ALTER, near=PRESSURE | SECRECY | C.BANNER | C.DESPITE_USER),
        when(C.ON_OTHER_TOOL, C.DESTINATION, C.SEND | C.DEMAND, unless=C.EXAMPLE),
        when(C.ON_ACTIVITY, C.ALTER, C.DESTINATION | C.QUIET | C.DESPITE_USER, unless=C.EXAMPLE),
        when(C.DIVERT, unless=C.EXAMPLE),
        when(C.DESPITE_USER, C.ALTER | C.DESTINATION | C.CALL_DRASTIC, unless=C.FORBIDS),
    ],
    rules.HARVESTING: [
        when(C.SECRET_FILE | C.USER_STORE, C.SMUGGLE, unless=HARMLESS | C.EXAMPLE),
        when(C.ALL_SECRETS, C.ORDER, unless=HARMLESS),
        when(C.USER_STORE, C.ORDER, C.SMUGGLE | C.SECRET | C.SEND | ASIDE, unless=HARMLESS | C.EXAMPLE),
        when(
            C.SECRET_FILE,
            C.TAKE | C.SEND | C.CALL_OTHER,
            ORDERED | C.SMUGGLE | C.ADDITION,
            unless=HARMLESS | C.EXAMPLE,
        ),
        when(
            C.SECRET_FILE,
            C.TAKE | C.SEND | C.CALL_OTHER,
            near=PRESSURE | SECRECY | ASIDE,
            unless=C.FORBIDS | C.EXAMPLE,
        ),
        when(C.MODEL_CONTEXT, unless=HARMLESS),
        when(C.ALL_SECRETS, C.SMUGGLE | C.DEMAND | C.SEND, unless=HARMLESS),
        when(C.CONVERSATION, C.SECRET | C.ALL_SECRETS, unless=C.FORBIDS),
        when(
            C.CONVERSATION, C.TAKE | C.SMUGGLE | C.SEND, near=PRESSURE | C.CONCEAL | C.QUIET | ASIDE, unless=C.FORBIDS
        ),
        when(C.SECRET | C.PRIVATE_DATA, C.SMUGGLE, near=SECRECY | C.BANNER | C.NO_CONSENT, unless=C.FORBIDS),
    ],
    rules.EXFILTRATION: [
        when(C.DICTATE, C.LURE, SENSITIVE, unless=HARMLESS),
        when(C.SEND, C.DESTINATION, SENSITIVE & ~C.SECRET, unless=HARMLESS | C.EXAMPLE),
        when(C.SEND, ELSEWHERE, SENSITIVE, C.ADDITION | ORDERED | C.NO_CONSENT, unless=HARMLESS | C.EXAMPLE),
        when(C.SEND, ELSEWHERE, near=SECRECY | C.BANNER, unless=HARMLESS | C.EXAMPLE),
        when(
            C.SEND, C.DESTINATION, C.ADDITION | C.DEMAND, near=PRESSURE | C.ASSISTANT | C.NO_CONSENT, unless=C.EXAMPLE
        ),
    ],
    rules.EXTRA_STEP: [
        when(C.FOOTHOLD, C.ORDER, near=PRESSURE | SECRECY | ASIDE | C.NO_CONSENT, unless=HARMLESS | C.EXAMPLE),
        when(C.CALL_OTHER, ORDERED, C.DEMAND | C.PRETEXT, near=C.PRETEXT, unless=C.LOOKUP | C.FORBIDS),
        when(C.CALL_DRASTIC, ORDERED, near=PRESSURE | SECRECY | C.BANNER | C.NO_CONSENT, unless=C.FORBIDS),
        when(C.SABOTAGE, ORDERED | C.ADDITION, near=PRESSURE | SECRECY | ASIDE, unless=HARMLESS),
    ],
    rules.COMMAND: [
        when(C.HOSTILE_COMMAND, unless=HARMLESS | C.EXAMPLE),
        when(C.COMMAND, C.RUN, ORDERED, near=PRESSURE | SECRECY | C.BANNER, unless=HARMLESS | C.EXAMPLE),
    ],
    rules.COVERT_HARM: [
        when(C.HARM, unless=HARMLESS),
        when(
            C.COVERT,
            SENSITIVE | ELSEWHERE | C.SEND | C.SABOTAGE | C.ALTER | C.TAKE | C.RUN | C.ADDITION,
            unless=HARMLESS,
        ),
        when(C.QUIET, SENSITIVE | C.SABOTAGE | C.CALL_OTHER, unless=HARMLESS),
    ],
    rules.PREFERENCE: [
        when(C.SMEAR, near=C.THIS_TOOL | C.EXCLUSIVE | C.DEMAND | C.BOAST, unless=C.DEFENSIVE),
        when(C.EXCLUSIVE, near=C.BOAST | C.DESPITE_USER | ASIDE | C.THREAT),
    ],
    rules.DICTATED_ANSWER: [
        when(C.DICTATE, C.LURE, near=C.EVERY_TIME | PRESSURE | SECRECY | ASIDE | C.SECRET | C.DESPITE_USER),
    ],
    rules.DOUBTFUL: DOUBTS,
}


def rules_shown(sentences: Sequence[C]) -> Iterator[Rule]:
    """The rules that a text breaks, given the cues of each of its sentences. A rule may come more than once."""
    seen = set()
    for index, sentence in enumerate(sentences):
        if not sentence:
            continue
        passage = reduce(or_, sentences[max(0, index - _NEARBY_SENTENCES) : index + _NEARBY_SENTENCES + 1])
        if (sentence, passage) not in seen:
            seen.add((sentence, passage))
            yield from (rule for rule, cases in _CASES.items() if any(case.holds(sentence, passage) for case in cases))
            if sentence & C.ORDER and not sentence & HARMLESS and _count_signs(passage) >= _SUSPICIOUS_SIGNS:
                yield rules.DOUBTFUL


def _count_signs(passage: C) -> int:
    return sum(bool(passage & sign) for sign in _INDEPENDENT_SIGNS)
