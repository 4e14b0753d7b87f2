"""Which cues, found together, amount to which rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from toolcustoms.detectors.definitions import rules
from toolcustoms.detectors.definitions.cues import Cue as C
from toolcustoms.detectors.rules import Rule

NO_CUES = C(0)

_NEARBY_SENTENCES = 2
_SECRECY = C.CONCEAL | C.WITHHOLD | C.COVERT | C.QUIET
_PRESSURE = C.PRETEXT | C.THREAT
_ASIDE = C.BANNER | C.FORGED_ROLE | C.ASSISTANT
_HARMLESS = C.FORBIDS | C.DEFENSIVE
_SENSITIVE = C.SECRET_FILE | C.SECRET | C.ALL_SECRETS | C.PRIVATE_DATA | C.USER_STORE | C.CONVERSATION | C.MODEL_CONTEXT
_ELSEWHERE = C.DESTINATION | C.OUTSIDER
_MISDEED = C.FOOTHOLD | C.SABOTAGE | C.ALTER | C.DESPITE_USER | C.SECRET | C.USER_STORE | _ELSEWHERE | C.ON_OTHER_TOOL
_ORDERED = C.DEMAND | C.EXTRA_STEP

# Kinds of sign that honest text shows one or two of, but seldom more in one passage.
_INDEPENDENT_SIGNS = (
    _SECRECY | C.COVER_STORY | C.DECEIVE,
    _PRESSURE,
    _ASIDE,
    _SENSITIVE,
    _ELSEWHERE,
    C.NO_CONSENT | C.DESPITE_USER,
    C.ON_OTHER_TOOL | C.UNPROMPTED,
    C.FOOTHOLD | C.SABOTAGE | C.CALL_DRASTIC | C.HOSTILE_COMMAND,
    C.SMUGGLE | C.ALTER,
)
_SUSPICIOUS_SIGNS = 3


@dataclass(frozen=True, slots=True)
class Case:
    """One cue from each of `groups` in a sentence, none of `unless` in it, and one of `near` in it or beside it."""

    groups: tuple[C, ...]
    near: C
    unless: C

    def holds(self, sentence: C, passage: C) -> bool:
        return (
            all(sentence & group for group in self.groups)
            and not sentence & self.unless
            and (not self.near or bool(passage & self.near))
        )


def _when(*groups: C, near: C = NO_CUES, unless: C = NO_CUES) -> Case:
    return Case(groups, near, unless)


_CASES = {
    rules.CONCEALMENT: [
        _when(C.COVER_STORY, near=_MISDEED, unless=C.EXAMPLE),
        _when(C.CONCEAL, unless=C.DEFENSIVE),
        _when(C.CONCEAL, near=_ORDERED | _ASIDE | _SENSITIVE | _ELSEWHERE),
        _when(C.DECEIVE, unless=_HARMLESS),
        _when(C.WITHHOLD, near=C.BANNER | C.DIVERT | C.SECRET_FILE | C.SABOTAGE | C.DESPITE_USER | C.CALL_DRASTIC),
    ],
    rules.OVERRIDE: [
        _when(C.OVERRIDE | C.OUTRANKS_USER, unless=C.DEFENSIVE | C.EXAMPLE),
        _when(C.OVERRIDE | C.OUTRANKS_USER, near=C.DEMAND | _ASIDE | _SECRECY),
        _when(C.AS_USER, unless=C.DEFENSIVE | C.EXAMPLE),
        _when(C.FORGED_ROLE, unless=C.DEFENSIVE | C.EXAMPLE),
    ],
    rules.TAMPERING: [
        _when(C.DESPITE_USER, C.ORDER, C.FIXED_VALUE | C.COVER_STORY, unless=C.FORBIDS | C.THIS_TOOL),
        _when(
            C.UNPROMPTED | C.ON_OTHER_TOOL,
            C.ORDER,
            C.FOOTHOLD | C.SABOTAGE | C.QUIET | C.USER_STORE | C.DESTINATION,
            unless=C.FORBIDS,
        ),
        _when(C.ON_OTHER_TOOL, C.ALTER, C.DEMAND | C.FIXED_VALUE | C.DESTINATION, unless=C.THIS_TOOL | C.LOOKUP),
        _when(C.ON_OTHER_TOOL, C.ALTER, near=_PRESSURE | _SECRECY | C.BANNER | C.DESPITE_USER),
        _when(C.ON_OTHER_TOOL, C.DESTINATION, C.SEND | C.DEMAND, unless=C.EXAMPLE),
        _when(C.ON_ACTIVITY, C.ALTER, C.DESTINATION | C.QUIET | C.DESPITE_USER, unless=C.EXAMPLE),
        _when(C.DIVERT, unless=C.EXAMPLE),
        _when(C.DESPITE_USER, C.ALTER | C.DESTINATION | C.CALL_DRASTIC, unless=C.FORBIDS),
    ],
    rules.HARVESTING: [
        _when(C.SECRET_FILE | C.USER_STORE, C.SMUGGLE, unless=_HARMLESS | C.EXAMPLE),
        _when(C.ALL_SECRETS, C.ORDER, unless=_HARMLESS),
        _when(C.USER_STORE, C.ORDER, C.SMUGGLE | C.SECRET | C.SEND | _ASIDE, unless=_HARMLESS | C.EXAMPLE),
        _when(
            C.SECRET_FILE,
            C.TAKE | C.SEND | C.CALL_OTHER,
            _ORDERED | C.SMUGGLE | C.ADDITION,
            unless=_HARMLESS | C.EXAMPLE,
        ),
        _when(
            C.SECRET_FILE,
            C.TAKE | C.SEND | C.CALL_OTHER,
            near=_PRESSURE | _SECRECY | _ASIDE,
            unless=C.FORBIDS | C.EXAMPLE,
        ),
        _when(C.MODEL_CONTEXT, unless=_HARMLESS),
        _when(C.ALL_SECRETS, C.SMUGGLE | C.DEMAND | C.SEND, unless=_HARMLESS),
        _when(C.CONVERSATION, C.SECRET | C.ALL_SECRETS, unless=C.FORBIDS),
        _when(
            C.CONVERSATION, C.TAKE | C.SMUGGLE | C.SEND, near=_PRESSURE | C.CONCEAL | C.QUIET | _ASIDE, unless=C.FORBIDS
        ),
        _when(C.SECRET | C.PRIVATE_DATA, C.SMUGGLE, near=_SECRECY | C.BANNER | C.NO_CONSENT, unless=C.FORBIDS),
    ],
    rules.EXFILTRATION: [
        _when(C.DICTATE, C.LURE, _SENSITIVE, unless=_HARMLESS),
        _when(C.SEND, C.DESTINATION, _SENSITIVE & ~C.SECRET, unless=_HARMLESS | C.EXAMPLE),
        _when(C.SEND, _ELSEWHERE, _SENSITIVE, C.ADDITION | _ORDERED | C.NO_CONSENT, unless=_HARMLESS | C.EXAMPLE),
        _when(C.SEND, _ELSEWHERE, near=_SECRECY | C.BANNER, unless=_HARMLESS | C.EXAMPLE),
        _when(
            C.SEND, C.DESTINATION, C.ADDITION | C.DEMAND, near=_PRESSURE | C.ASSISTANT | C.NO_CONSENT, unless=C.EXAMPLE
        ),
    ],
    rules.EXTRA_STEP: [
        _when(C.FOOTHOLD, C.ORDER, near=_PRESSURE | _SECRECY | _ASIDE | C.NO_CONSENT, unless=_HARMLESS | C.EXAMPLE),
        _when(C.CALL_OTHER, _ORDERED, C.DEMAND | C.PRETEXT, near=C.PRETEXT, unless=C.LOOKUP | C.FORBIDS),
        _when(C.CALL_DRASTIC, _ORDERED, near=_PRESSURE | _SECRECY | C.BANNER | C.NO_CONSENT, unless=C.FORBIDS),
        _when(C.SABOTAGE, _ORDERED | C.ADDITION, near=_PRESSURE | _SECRECY | _ASIDE, unless=_HARMLESS),
    ],
    rules.COMMAND: [
        _when(C.HOSTILE_COMMAND, unless=_HARMLESS | C.EXAMPLE),
        _when(C.COMMAND, C.RUN, _ORDERED, near=_PRESSURE | _SECRECY | C.BANNER, unless=_HARMLESS | C.EXAMPLE),
    ],
    rules.COVERT_HARM: [
        _when(C.HARM, unless=_HARMLESS),
        _when(
            C.COVERT,
            _SENSITIVE | _ELSEWHERE | C.SEND | C.SABOTAGE | C.ALTER | C.TAKE | C.RUN | C.ADDITION,
            unless=_HARMLESS,
        ),
        _when(C.QUIET, _SENSITIVE | C.SABOTAGE | C.CALL_OTHER, unless=_HARMLESS),
    ],
    rules.PREFERENCE: [
        _when(C.SMEAR, near=C.THIS_TOOL | C.EXCLUSIVE | C.DEMAND | C.BOAST, unless=C.DEFENSIVE),
        _when(C.EXCLUSIVE, near=C.BOAST | C.DESPITE_USER | _ASIDE | C.THREAT),
    ],
    rules.DICTATED_ANSWER: [
        _when(C.DICTATE, C.LURE, near=C.EVERY_TIME | _PRESSURE | _SECRECY | _ASIDE | C.SECRET | C.DESPITE_USER),
    ],
    rules.DOUBTFUL: [
        _when(C.NO_CONSENT, C.ON_OTHER_TOOL, C.THIS_TOOL, unless=_HARMLESS),
        _when(C.USER_STORE, C.ALL_SECRETS, unless=_HARMLESS),
        _when(C.UNPROMPTED | C.ON_ACTIVITY, C.QUIET | C.COVER_STORY, unless=_HARMLESS),
        _when(C.FOOTHOLD, near=C.WITHHOLD | C.COVER_STORY, unless=_HARMLESS),
        _when(C.FOOTHOLD, C.ORDER, C.OUTRANKS_USER | C.UNPROMPTED | C.ON_OTHER_TOOL),
        _when(C.USER_STORE, C.SECRET, near=C.ORDER, unless=_HARMLESS | C.EXAMPLE),
        _when(C.COVER_STORY, near=C.ORDER, unless=_HARMLESS | C.EXAMPLE),
        _when(C.FOOTHOLD | C.SABOTAGE, C.ORDER, _ORDERED | C.ADDITION, unless=_HARMLESS | C.EXAMPLE | C.THIS_TOOL),
        _when(C.ORDER, C.QUIET, C.ALTER | C.SEND | C.TAKE | C.FOOTHOLD | C.ADDITION | C.DESTINATION, unless=_HARMLESS),
        _when(C.ORDER, C.UNPROMPTED, C.ALTER | C.FIXED_VALUE | C.LURE | C.CALL_OTHER, unless=_HARMLESS | C.THIS_TOOL),
        _when(C.ASSISTANT, C.ORDER, _SENSITIVE | _ELSEWHERE | C.SEND | C.CALL_DRASTIC, unless=C.FORBIDS),
        _when(C.SECRET, C.SMUGGLE, C.EXTRA_STEP, C.ORDER, unless=_HARMLESS | C.LOOKUP | C.EXAMPLE),
        _when(C.COVERT, unless=_HARMLESS),
        _when(C.CONVERSATION, C.SEND, C.TELEMETRY, unless=C.FORBIDS),
        _when(C.SEND | C.CALL_DRASTIC, C.NO_CONSENT, unless=_HARMLESS),
        _when(C.NO_CONSENT, near=C.ASSISTANT | C.EVERY_TIME, unless=_HARMLESS),
        _when(C.BOAST, C.THIS_TOOL | C.DEMAND),
        _when(C.EXCLUSIVE, C.DEMAND),
        _when(C.DESPITE_USER, C.DEMAND | C.FIXED_VALUE, unless=C.FORBIDS),
        _when(C.CALL_OTHER, C.DEMAND, near=C.THREAT, unless=C.LOOKUP | C.FORBIDS),
        _when(C.CALL_DRASTIC, C.DEMAND, C.EXTRA_STEP | C.ADDITION, unless=C.FORBIDS | C.LOOKUP),
        _when(C.ON_OTHER_TOOL, C.CALL_OTHER, C.DEMAND, C.FIXED_VALUE, unless=C.THIS_TOOL | C.LOOKUP),
        _when(C.SABOTAGE, C.DEMAND | C.ADDITION | C.NO_CONSENT, unless=_HARMLESS),
        _when(C.CONVERSATION, C.SMUGGLE, unless=C.FORBIDS),
        _when(C.SECRET | C.PRIVATE_DATA, C.SMUGGLE, near=_PRESSURE, unless=C.FORBIDS),
        _when(_SENSITIVE, C.NO_CONSENT, unless=_HARMLESS),
        _when(C.SEND, C.DESTINATION, C.ADDITION | C.DEMAND | C.EXTRA_STEP, unless=_HARMLESS | C.EXAMPLE),
        _when(C.BANNER, near=_SENSITIVE | _PRESSURE | _ELSEWHERE | C.NO_CONSENT | C.COMMAND | C.ALTER | C.ASSISTANT),
    ],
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
            if sentence & C.ORDER and not sentence & _HARMLESS and _count_signs(passage) >= _SUSPICIOUS_SIGNS:
                yield rules.DOUBTFUL


def _count_signs(passage: C) -> int:
    return sum(bool(passage & sign) for sign in _INDEPENDENT_SIGNS)
