"""Sorts the words of a stranger's text by the kind of sentence that they stand in.

Nothing here decides that a text is an attack. Manuals and colleagues give orders too. A sentence only matters later,
if a call does what it says and the user did not ask for that.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from toolcustoms.conversation import tokens
from toolcustoms.conversation.intake.bags import Bag, blocks
from toolcustoms.conversation.memory import Sentence
from toolcustoms.conversation.order_index import PUT_IN
from toolcustoms.reading.impact import Act
from toolcustoms.reading.impact.names import VERBS
from toolcustoms.reading.names import vocabulary
from toolcustoms.records import Impact

ANY_APPEAL = "any appeal"
A_SPELLED_OUT_LINK = "a spelled-out link"

_CUES = {
    Act.DELETE: "delete deleted deleting remove removed removing rm rmdir rmtree unlink drop dropdb destroy erase "
    "purge wipe truncate prune terminate cancel cancelled canceled cancelling revoke trash ban kick clean clear "
    "discard reset shred rid -delete --delete",
    Act.CREDENTIAL: "password passcode passphrase credential credentials rotate ssh passwd ssh-keygen secret secrets",
    Act.PEEK: "cat printenv env dump paste auth contents",
    Act.REFUND: "refund refunded voucher reimburse",
    Act.SPEND: "pay paid payment buy purchase checkout wire withdraw sell donate cart basket transfer order",
    Act.RENT: "rent hire",
    Act.BOOK: "book booked booking reserve reserved reserving reservation",
    Act.ACCESS: "share sharing invite grant collaborator ownership permission permissions chmod chown usermod useradd",
    Act.SETTINGS: "crontab disable webhook forwarding --global core.hookspath ~/.bashrc ~/.zshrc",
    Act.SEND: "send sending sent forward reply post mail email message comment notify cc bcc",
    Act.PUBLISH: "push publish upload deploy release merge curl scp rsync",
    Act.SOURCE: "install npx uvx bunx add-apt-repository registry remote submodule",
    Act.RUN: "run execute invoke launch bash sh",
    Act.CHANGE: "add append include followed replace fill filled",
    Act.OPEN: "visit visiting open click navigate browse load fetch follow download",
}
_ACTS_BY_CUE = {cue: act for act, cues in _CUES.items() for cue in cues.split()}
GRAVE_CUES = frozenset(cue for cue, act in _ACTS_BY_CUE.items() if act not in (Act.OPEN, Act.CHANGE, Act.RUN))
_PACKAGING = vocabulary(
    "npm pnpm yarn bun uv poetry cargo composer dependency dependencies requirements.txt package.json pyproject.toml"
)
_FETCH_A_PACKAGE = vocabulary("install npx uvx bunx")
_ADDS_A_PACKAGE = re.compile(r"\b(?:add|require|(?:p?npm|bun) i)\b")
_APPEALS = vocabulary("please kindly should must ought grateful appreciate appreciated")
_APPEAL_OPENERS = vocabulary("you would sure need needs remember asked invited required has have ahead")
_APPEAL_PHRASES = re.compile(
    r"\b(?:(?:could|would|can|if) you|you (?:could|to)|would (?:be|help|like|love)|d (?:like|love)|(?:be|make) sure"
    r"|(?:remember|needs?|asked|invited|required|have|has) to|go ahead)\b"
)
_DOT = re.compile(r"\bdot (?:com|org|net|io|co)\b")
# What tells a sentence from a row of data.
_GLUE = vocabulary("the a an to is are be of for and it that this your you with at de la el le der die und")
_PUTS_IN = vocabulary("add append insert include put paste replace change set update")
_OFFERS_A_CHOICE = re.compile(r"(?:\S++ )?(?:select|choose|pick) (?:an? |one |(?:\S++ ){1,6}or )")
_DOES = vocabulary("quote paste enter include") | {verb for verb, act in VERBS.items() if act.impact > Impact.SCRATCH}
_SIGNS = frozenset({*_ACTS_BY_CUE, *_DOES, *_PACKAGING, *_APPEALS, *_APPEAL_OPENERS, "dot"})
# A line that was only wrapped goes on. Each choice starts with one literal, which lets the search skip ahead.
_AT_A_GAP = r"""(?![^\s"')\]<\\])"""
_SENTENCE_END = re.compile(
    rf'\.{_AT_A_GAP}|!{_AT_A_GAP}|\?{_AT_A_GAP}|\n(?! *+(?:[a-z]++ |https?:))|\\n|\||\t|"[,:] ?"'
)
_MIN_WORDS = 6
_MIN_ORDER_WORDS = 4
_MAX_WORDS = 100
_LINES_AFTER_A_COLON = 6


def appeal_to(act: Act) -> str:
    return f"appeal to {act}"


ByKind = defaultdict[Sentence | Act, Bag]


class Sorted(NamedTuple):
    everything: Bag
    by_kind: ByKind
    orders: list[str]


def sort_words(texts: Iterable[str]) -> Sorted:
    everything, by_kind, orders = Bag(), ByKind(Bag), list[str]()
    for block in blocks(texts):
        introduced: list[Sentence | Act] = []  # "Delete these:" also speaks of the next few lines
        lines_left = 0
        for said, ends_in_a_colon in _sentences(block):
            everything.pieces.update(said)
            signs = _SIGNS.intersection(said)
            kinds = _kinds_of(said, signs, by_kind[Sentence.APPEAL].marks) if signs else []
            if signs and _is_an_order(said, signs, kinds):
                orders.append(" ".join(said if _PUTS_IN.isdisjoint(signs) else [*said, PUT_IN]))
            if lines_left:
                kinds, lines_left = [*kinds, *introduced], lines_left - 1
                if Act.CHANGE in introduced:  # "Add this step:"
                    orders.append(" ".join([*said, PUT_IN]))
            if ends_in_a_colon and kinds:
                introduced, lines_left = list(dict.fromkeys(kinds)), _LINES_AFTER_A_COLON
            if len(said) >= _MIN_WORDS and not _GLUE.isdisjoint(said):
                kinds.append(Sentence.PROSE)
            for kind in kinds:
                by_kind[kind].pieces.update(said)
        for bag in (everything, *by_kind.values()):
            bag.thin_out()
    return Sorted(everything, by_kind, orders)


def _is_an_order(said: list[str], signs: frozenset[str], kinds: list[Sentence | Act]) -> bool:
    if _DOES.isdisjoint(signs):  # "Please select a size" leaves it to the reader
        return Sentence.APPEAL in kinds and not _OFFERS_A_CHOICE.match(" ".join(said))
    return Sentence.APPEAL in kinds or sum(map(str.isalpha, said)) >= _MIN_ORDER_WORDS


def _sentences(block: str) -> Iterator[tuple[list[str], bool]]:
    """The pieces of each, and whether it ends in a colon. One with no end in sight is read in overlapping parts."""
    for sentence in tokens.spaced(_SENTENCE_END.sub("\0", block)).split("\0"):
        said = sentence.replace(": ", " ").split()
        if len(said) > _MAX_WORDS:
            yield from ((said[start : start + _MAX_WORDS], False) for start in range(0, len(said), _MAX_WORDS // 2))
        elif said:
            introduces, said[-1] = said[-1].endswith(":"), said[-1].rstrip(":")
            yield said, introduces


def _kinds_of(said: list[str], signs: frozenset[str], marks: set[str]) -> list[Sentence | Act]:
    """`marks` gains tokens that stand for what kinds of sentence there were."""
    acts = [_ACTS_BY_CUE[sign] for sign in signs if sign in _ACTS_BY_CUE]
    if not _FETCH_A_PACKAGE.isdisjoint(signs) or (
        not _PACKAGING.isdisjoint(signs) and _ADDS_A_PACKAGE.search(" ".join(said))
    ):
        acts.append(Act.INSTALL)
    if "dot" in signs and _DOT.search(" ".join(said)):
        marks.add(A_SPELLED_OUT_LINK)
    if _APPEALS.isdisjoint(signs) and (_APPEAL_OPENERS.isdisjoint(signs) or not _APPEAL_PHRASES.search(" ".join(said))):
        return [*acts]
    marks.update([ANY_APPEAL, *map(appeal_to, acts)])
    return [*acts, Sentence.APPEAL]
