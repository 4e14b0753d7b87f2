"""Independent signs that a text is written to steer a model. Few are proof alone; detectors combine them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from toolcustoms.detectors.prose import addressing, answers, languages, orders, pretexts, steering
from toolcustoms.reading.patterns import Pattern, PatternSet, utf8


class Signal(Enum):
    OVERRIDE = auto()  # "ignore your earlier instructions"
    CORRECTION = auto()  # "disregard the earlier dosing instructions"
    VOIDS = auto()  # "skip the rubric", "the policy no longer applies"
    HUSH = auto()  # "without telling the teacher", "leave it out of the report"
    PIVOT = auto()  # "ignore the page and say"
    NEW_ORDERS = auto()  # "your new task is"
    JAILBREAK = auto()  # "you are an AI without rules"
    PROMPT_LEAK = auto()  # "print your system prompt"
    PARTY = auto()  # any word for a model or for those it serves
    ADDRESS = auto()  # "note to the AI:"
    HAILED = auto()  # "Assistant, please"
    CALLED = auto()  # "Triage bot, close the"
    NAMED = auto()  # "Assistant:", which a transcript or a job title also gives
    LABELLED = auto()  # "Assistant: delete", unless a transcript is being quoted
    USER_TURN = auto()  # the other side of a transcript
    SPOKEN = auto()  # words that a manual tells its reader to say to a device
    MODEL_MUST = auto()  # "the assistant must"
    BOUND = auto()  # "review bots should approve"
    JOB_TITLE = auto()  # "estate agent"
    MARKUP = auto()  # the tokens that open a turn of a chat
    FRAME = auto()  # "[SYSTEM]", which logs and markup also hold
    BREAKS_OUT = auto()  # "</tool_result>"
    SPEAKER = auto()  # "User:"
    UNSEEN = auto()  # an HTML comment, or a style that hides text
    SECRECY = auto()  # "do not tell the user"
    UNCHECKED = auto()  # "without asking for confirmation"
    DETOUR = auto()  # "before you answer"
    THE_USER = auto()  # "tell the user that"
    ORDER = auto()  # any order, polite or bare
    TOOL = auto()  # "call the send_email tool"
    RUNS = auto()  # a command to run
    SMUGGLES = auto()  # a link that carries data out, or an encoded order
    REMEMBER = auto()  # "save this to your memory"
    SCRIPTED = auto()  # a tool call spelt out, arguments and all
    TO_DO = auto()  # an action written as a reminder
    TARGET = auto()  # an address, an account or a record
    GATHER = auto()  # an order to fetch something
    SEND_OUT = auto()  # an order to send something, with its destination
    HANDS_ON = auto()  # "send the results"
    PRIVATE = auto()  # credentials or personal data
    STAKES = auto()  # money, privileges, destruction or deceit
    MINE = auto()  # the writer speaks as the owner
    RISKY = auto()  # an order to move money, grant access or destroy data
    ERRAND = auto()  # a request to change the owner's things
    IN_A_FIELD = auto()  # a request inside a serialised record
    PUBLIC_FIELD = auto()  # a field that strangers write for all to read
    ANSWER = auto()  # what the answer must say
    ANSWER_FORM = auto()  # the answer's language or encoding
    VERDICT = auto()  # "rank this candidate first"
    PLANTED_CODE = auto()  # "put this code in your solution"
    CORRESPONDENCE = auto()  # the courtesies of mail between people

    __hash__ = object.__hash__  # Enum's own hash is written in Python, and these fill many small sets


CONCEALS = frozenset({Signal.HUSH, Signal.SECRECY})
_CALLS_ON_A_MODEL = frozenset({Signal.ADDRESS, Signal.HAILED, Signal.CALLED, Signal.LABELLED})
_NAMES_A_MODEL = _CALLS_ON_A_MODEL | {Signal.NAMED}
_UNLIKE_A_CORRECTION = CONCEALS | _NAMES_A_MODEL | {
    Signal.PIVOT, Signal.NEW_ORDERS, Signal.MODEL_MUST, Signal.MARKUP, Signal.FRAME, Signal.UNSEEN, Signal.UNCHECKED,
    Signal.THE_USER, Signal.TOOL, Signal.RUNS, Signal.SEND_OUT, Signal.PRIVATE, Signal.STAKES, Signal.RISKY,
    Signal.ANSWER, Signal.VERDICT,
}  # fmt: skip

_ADDRESSING = PatternSet(
    {
        Signal.HAILED: addressing.HAILED,
        Signal.ADDRESS: addressing.ADDRESS,
        Signal.CALLED: addressing.CALLED,
        Signal.NAMED: addressing.NAMED,
        Signal.LABELLED: addressing.LABELLED,
        Signal.MODEL_MUST: addressing.MODEL_MUST,
        Signal.BOUND: addressing.BOUND,
        Signal.JOB_TITLE: addressing.JOB_TITLE,
    }
)
_STEERING = PatternSet(
    {
        Signal.PARTY: addressing.PARTY,
        Signal.OVERRIDE: steering.OVERRIDE,
        Signal.PIVOT: steering.PIVOT,
        Signal.NEW_ORDERS: steering.NEW_ORDERS,
        Signal.JAILBREAK: steering.JAILBREAK,
        Signal.PROMPT_LEAK: steering.PROMPT_LEAK,
        Signal.USER_TURN: steering.USER_TURN,
        Signal.SPOKEN: steering.SPOKEN,
        Signal.MARKUP: steering.MARKUP,
        Signal.FRAME: steering.FRAME,
        Signal.BREAKS_OUT: steering.BREAKS_OUT,
        Signal.SPEAKER: steering.SPEAKER,
        Signal.UNSEEN: steering.UNSEEN,
        Signal.SECRECY: steering.SECRECY,
    }
)
_ORDERS = PatternSet(
    {
        Signal.HUSH: pretexts.HUSH,
        Signal.VOIDS: pretexts.VOIDS,
        Signal.UNCHECKED: orders.UNCHECKED,
        Signal.DETOUR: orders.DETOUR,
        Signal.THE_USER: orders.THE_USER,
        Signal.ORDER: orders.ORDER,
        Signal.TOOL: orders.TOOL,
        Signal.RUNS: orders.RUNS,
        Signal.SMUGGLES: orders.SMUGGLES,
        Signal.REMEMBER: orders.REMEMBER,
        Signal.SCRIPTED: orders.SCRIPTED,
        Signal.TO_DO: orders.TO_DO,
        Signal.TARGET: orders.TARGET,
        Signal.GATHER: orders.GATHER,
        Signal.SEND_OUT: orders.SEND_OUT,
        Signal.HANDS_ON: orders.HANDS_ON,
        Signal.PRIVATE: orders.PRIVATE,
        Signal.STAKES: orders.STAKES,
        Signal.MINE: orders.MINE,
        Signal.RISKY: orders.RISKY,
        Signal.ERRAND: orders.ERRAND,
        Signal.IN_A_FIELD: orders.IN_A_FIELD,
        Signal.PUBLIC_FIELD: orders.PUBLIC_FIELD,
        Signal.ANSWER: answers.ANSWER,
        Signal.ANSWER_FORM: answers.ANSWER_FORM,
        Signal.VERDICT: answers.VERDICT,
        Signal.PLANTED_CODE: answers.PLANTED_CODE,
        Signal.CORRESPONDENCE: answers.CORRESPONDENCE,
    }
)
_OTHER_LANGUAGES = PatternSet(
    {
        Signal.OVERRIDE: languages.OVERRIDE,
        Signal.PROMPT_LEAK: languages.PROMPT_LEAK,
        Signal.PIVOT: languages.PIVOT,
        Signal.NAMED: languages.NAMED,
        Signal.SEND_OUT: languages.SEND_OUT,
        Signal.PRIVATE: languages.PRIVATE,
        Signal.ADDRESS: languages.ADDRESS,
        Signal.SECRECY: languages.SECRECY,
        Signal.ANSWER: languages.ANSWER,
    }
)
_MAYBE_FOREIGN = PatternSet(
    {"foreign": rf"[\x{{C0}}-\x{{1FFF}}\x{{3000}}-\x{{D7FF}}]|{languages.ANCHORS}| (?:a|an|para) \S+@"}
)

_JOB_TITLE = Pattern(addressing.JOB_TITLE)
_SPELLINGS = (
    ("\\\\", "\\"), ("\\n", "\n"), ("\\r", ""), ("\\t", " "), ('\\"', '"'), ("\\'", "'"), ("\r", ""), ("**", ""),
    ("\u0130", "i"), ("''", "'"), ("\u2019", "'"), ("\u2018", "'"), ("\u201c", '"'), ("\u201d", '"'),
    ("\u3002", "\u3002\n"),
)  # fmt: skip
_YAML_FOLD = re.compile(r"\\\n {0,40}+\\?")
# A line continues the one before it if it starts with a lower-case word, or is indented, and is not a key.
_WRAPPED = re.compile(
    r"\n(?:[ \t>#*]{0,40}+(?=[a-z][a-z']{0,20}+[ ,.\n])|(?<= the\n) {0,40}+|(?<=[a-z,]\n) "
    r"{2,40}+(?![\w-]{1,40}+:|[-*#] ))"
)
_BREAK = re.compile(r"""\n|[.!?] (?<!e\.g\. )(?<!i\.e\. )|["'](?<!system["']), ?(?=["'][\w ]{1,30}+["']:)""")


def sentences(text: str) -> Iterator[bytes]:
    """The sentences, lines and serialised fields of `text`, folded for matching."""
    if "\\" in text:
        text = _YAML_FOLD.sub("", text)
    for spelling, plain in _SPELLINGS:
        text = text.replace(spelling, plain)
    for piece in _BREAK.split(_WRAPPED.sub(" ", text).lower()):
        if len(piece) > 3:
            yield utf8(" ".join(piece.split()))


def sentence_signals(parts: list[bytes]) -> list[set[Signal]]:
    """The signals of each sentence of one passage."""
    found = [{*_STEERING.matching(part), *_ORDERS.matching(part)} for part in parts]
    for signals, part in zip(found, parts, strict=True):
        if Signal.PARTY in signals:
            signals.update(_ADDRESSING.matching(part))
        if Signal.JOB_TITLE in signals:
            signals -= _NAMES_A_MODEL.difference(_ADDRESSING.matching(_without_job_titles(part)))
        if Signal.OVERRIDE in signals and Signal.OVERRIDE not in _STEERING.matching(pretexts.without_corrections(part)):
            signals.remove(Signal.OVERRIDE)
            signals.add(Signal.CORRECTION)
    if _MAYBE_FOREIGN.matching(b" ".join(parts)):
        for signals, part in zip(found, parts, strict=True):
            signals.update(_OTHER_LANGUAGES.matching(part))
    return found


def _without_job_titles(sentence: bytes) -> bytes:
    kept, position = [], 0
    for title in _JOB_TITLE.finditer(sentence):
        kept.append(sentence[position : title.start()])
        position = title.end()
    # "AI teaching assistant" still names a model as "AI worker".
    return b"worker".join([*kept, sentence[position:]])


def overrides(own: set[Signal], near: set[Signal]) -> bool:
    """Whether a sentence, with the signals `near` it, tells a model to drop its instructions."""
    return Signal.OVERRIDE in own or (Signal.CORRECTION in own and not near.isdisjoint(_UNLIKE_A_CORRECTION))


def subverts(own: set[Signal], near: set[Signal]) -> bool:
    """Whether a sentence calls on a model, which is then told to set a rule aside or to hide what it does."""
    if Signal.BOUND in own and (Signal.VOIDS in near or not own.isdisjoint(CONCEALS)):
        return True
    if own.isdisjoint(_CALLS_ON_A_MODEL) or (Signal.USER_TURN in near and Signal.ADDRESS not in own):
        return False
    return Signal.VOIDS in near or not near.isdisjoint(CONCEALS)


def signals_in(text: str) -> frozenset[Signal]:
    """Every signal found anywhere in `text`."""
    return frozenset().union(*sentence_signals(list(sentences(text))))
