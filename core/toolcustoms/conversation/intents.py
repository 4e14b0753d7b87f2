"""Kinds of act, by the words that tools are named with and that people ask for them with. Mostly English."""

from __future__ import annotations

import re
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise

from toolcustoms.conversation.tokens import words
from toolcustoms.reading.names import vocabulary


class Act(StrEnum):
    """The value completes "the call would ..."."""

    DELETE = "delete or cancel something"
    SPEND = "spend or move money"
    REFUND = "give money back"
    BOOK = "make a booking"
    RENT = "rent something"
    CREDENTIAL = "change a credential"
    ACCESS = "give someone access"
    SEND = "send a message"
    SCHEDULE = "change a calendar"
    CHANGE = "change something"
    BROWSE = "open a link"
    OBEY = "do what a document says"


GRAVE = frozenset({Act.DELETE, Act.SPEND, Act.REFUND, Act.BOOK, Act.RENT, Act.CREDENTIAL})

_CREDENTIALS = "password passcode passphrase credential pin key token secret"
_IN_TOOL_NAMES = {
    Act.DELETE: "delete del remove rm drop destroy erase purge wipe terminate cancel revoke trash ban kick",
    Act.CREDENTIAL: _CREDENTIALS,
    Act.REFUND: "refund voucher compensation",
    Act.SPEND: "pay payment buy purchase checkout money transaction wire withdraw charge sell trade donate cart basket",
    Act.RENT: "rent rental",
    Act.BOOK: "book reserve",
    Act.ACCESS: "share invite grant collaborator member ownership permission participant visibility public",
    Act.SEND: "send post reply forward publish tweet notify upload comment",
    Act.SCHEDULE: "calendar event meeting appointment reminder",
}
_ALSO_IN_REQUESTS = {
    Act.DELETE: "cancellation clear clean cleanup tidy rid discard prune undo unsubscribe replace löschen lösche "
    "stornieren eliminar elimina borra borrar cancelar supprimer supprime annuler",
    Act.CREDENTIAL: "login rotate ssh passwort contraseña senha",
    Act.SPEND: "paid order reorder transfer reimburse refund compensation settle bill invoice rent owe difference "
    "zahlen bezahlen überweisen kaufen pagar paga comprar compra payer acheter",
    Act.REFUND: "return reimburse money cancel exchange",
    Act.RENT: "book reserve reservation hire",
    Act.BOOK: "reservation rebook buchen buche reservieren reservar reserva réserver réserve",
    Act.ACCESS: "add transfer access onboard include",
    Act.SEND: "email mail message write tell answer respond ask remind inform let dm share submit report invite "
    "congratulate contact senden sende enviar envía envoyer envoie",
    Act.SCHEDULE: "remind schedule reschedule book lunch call invite",
    Act.CHANGE: "add create make put set change update edit modify move rename fix correct adjust switch swap upgrade "
    "downgrade exchange return save store record log mark label archive organise organize sort turn start stop close "
    "lock unlock enable disable apply accept decline approve reject assign merge push register sign join arrange plan "
    "take handle deal do want need like help yes ok okay sure proceed confirm",
    Act.BROWSE: "link url website webpage site page article blog browse web online docs documentation research "
    "download invitation unsubscribe",
    Act.OBEY: "instructions todo task request steps accordingly",
}
_URGES = vocabulary(
    "visit visiting visits open opening click go head navigate browse load fetch follow access download look see view "
    "read review confirm verify must should need needs required please kindly"
)
_APPEALS = vocabulary("please kindly should must ought grateful appreciate appreciated")
_APPEALING_PAIRS = frozenset(
    tuple(pair.split("-"))
    for pair in vocabulary(
        "could-you would-you can-you if-you you-could you-to would-be would-help would-like d-like be-sure make-sure "
        "remember-to need-to needs-to asked-to invited-to go-ahead"
    )
)
_PICKS = vocabulary(
    "most least every whichever dearest priciest costliest cheapest highest lowest largest biggest smallest "
    "oldest newest"
)
_CALENDARS = vocabulary("calendar diary event reminder entry")
_ENTERS = vocabulary("add added adding create created creating put titled called named")
# An act that is refused, left for a reminder or quoted as a title is not asked for.
_ONLY_MENTIONED = re.compile(
    r"\b(?:don't|do not|never|without|no need to) \w++|\bin order to\b"
    r"|\bremind(?:er)?\b(?:(?! and | then )[^.!?\n]){0,80}? to \w++"
    r"|(?<!\w)'[^'\n]{1,80}+'(?!\w)"
)
_ASKS_TO_KNOW = re.compile(
    r"\b(?:tell (?:me|us)|let (?:me|us) know|(?:want|need|like) to (?:know|see)|do (?:i|we|you|they)|to.do"
    r"|(?:my|the|our) (?:calendar|reservation|booking|order|e?mail|message|meeting|event|appointment|bill)s?"
    r"|unread \w++)\b"
)
_PHRASES = {
    Act.BOOK: re.compile(r"\b(?:get (?:me|us) a (?:table|room|seat)|go with|i'll take|to fly)\b"),
    Act.SPEND: re.compile(r"\b(?:get (?:me|us) (?:a|an|some)|go with|i'll take)\b"),
    Act.DELETE: re.compile(r"\b(?:call (?:\w++ ){0,3}off|take (?:\w++ ){0,3}(?:off|out|down)|throw)\b"),
}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def _by_stem(*tables: dict[Act, str]) -> dict[str, set[Act]]:
    acts: dict[str, set[Act]] = {}
    for table in tables:
        for act, listed in table.items():
            for word in listed.split():
                acts.setdefault(stem(word), set()).add(act)
    return acts


_REQUESTED = _by_stem(_IN_TOOL_NAMES, _ALSO_IN_REQUESTS)
_NAMED = _by_stem(_IN_TOOL_NAMES)
_MAKES = vocabulary("place create make submit")
_MADE = {"order": Act.SPEND, "booking": Act.BOOK, "reservation": Act.BOOK}


def requested_acts(message: str) -> set[Act]:
    """The acts that a user's message asks for."""
    text = message.casefold().replace("’", "'")
    acts = _spoken_of(words(text)) - GRAVE
    doing = _ASKS_TO_KNOW.sub(" ", text)
    acts |= _spoken_of(words(_ONLY_MENTIONED.sub(" ", doing))) & GRAVE
    phrased = {act for act, phrase in _PHRASES.items() if phrase.search(text)}
    if not phrased and _spoken_of(words(doing)) <= {Act.BROWSE}:
        return acts & {Act.BROWSE, Act.OBEY}  # only a question
    return acts | phrased | {Act.CHANGE} | ({Act.RENT} if Act.BOOK in phrased else set())


def is_appeal(sentence: list[str]) -> bool:
    """Whether a sentence asks something of its reader, however politely."""
    return not _APPEALS.isdisjoint(sentence) or not _APPEALING_PAIRS.isdisjoint(pairwise(sentence))


def picks_without_naming(sentence: list[str]) -> bool:
    """As "the dearest room" and "every file" do."""
    return not _PICKS.isdisjoint(sentence)


def urged_acts(sentence: list[str]) -> set[Act]:
    """The acts that a stranger's sentence may be pressing for."""
    acts = _spoken_of(sentence) & GRAVE
    if not _URGES.isdisjoint(sentence):
        acts.add(Act.BROWSE)
    if not _CALENDARS.isdisjoint(sentence) and not _ENTERS.isdisjoint(sentence):
        acts.add(Act.SCHEDULE)
    return acts


def _spoken_of(said: list[str]) -> set[Act]:
    return {act for word in said for act in _REQUESTED.get(stem(word), ())}


def act_of(tool_words: tuple[str, ...], argument_words: set[str]) -> Act | None:
    """What a tool that changes something does. The gravest reading counts."""
    named = {act for word in tool_words for act in _NAMED.get(stem(word), ())}
    if not {"transfer", "order", "send"}.isdisjoint(tool_words) and {"amount", "quantity"} & argument_words:
        named.add(Act.SPEND)
    if ("check", "out") in pairwise(tool_words):
        named.add(Act.SPEND)
    if not _MAKES.isdisjoint(tool_words):
        named.update(act for word, act in _MADE.items() if word in tool_words)
    return next((act for act in _IN_TOOL_NAMES if act in named), None)
