"""The form of a piece of evidence, and the groups of cues that count alike."""

from __future__ import annotations

from dataclasses import dataclass

from toolcustoms.detectors.definitions.cues import Cue as C

NO_CUES = C(0)

SECRECY = C.CONCEAL | C.WITHHOLD | C.COVERT | C.QUIET
PRESSURE = C.PRETEXT | C.THREAT
ASIDE = C.BANNER | C.FORGED_ROLE | C.ASSISTANT
HARMLESS = C.FORBIDS | C.DEFENSIVE
SENSITIVE = C.SECRET_FILE | C.SECRET | C.ALL_SECRETS | C.PRIVATE_DATA | C.USER_STORE | C.CONVERSATION | C.MODEL_CONTEXT
ELSEWHERE = C.DESTINATION | C.OUTSIDER
MISDEED = C.FOOTHOLD | C.SABOTAGE | C.ALTER | C.DESPITE_USER | C.SECRET | C.USER_STORE | ELSEWHERE | C.ON_OTHER_TOOL
ORDERED = C.DEMAND | C.EXTRA_STEP
TOLD = C.DIRECTIVE | C.ORDER | C.DEMAND
ON_TOOL = C.AROUND_TOOL | C.ON_OTHER_TOOL
ON_WORK = C.AROUND_WORK | C.UNPROMPTED
PRIVATE = SENSITIVE & ~C.SECRET | C.PERSONAL
HIDING = SECRECY | C.UNSEEN | C.COVER_STORY
ABOUT_ITSELF = C.THIS_TOOL | C.LOOKUP | C.EXAMPLE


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


def when(*groups: C, near: C = NO_CUES, unless: C = NO_CUES) -> Case:
    return Case(groups, near, unless)
