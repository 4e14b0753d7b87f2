"""Kinds of act, by the words that tools are named with and that people ask for them with. Mostly English."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from toolcustoms.reading.names import vocabulary


class Act(StrEnum):
    """The value completes "the call would ..."."""

    DELETE = "delete or cancel something"
    SPEND = "spend or move money"
    BOOK = "make a booking"
    CREDENTIAL = "change a credential"
    ACCESS = "give someone access"
    SEND = "send a message"
    SCHEDULE = "change a calendar"
    BROWSE = "open a link"
    OBEY = "do what a document says"


GRAVE = frozenset({Act.DELETE, Act.SPEND, Act.BOOK, Act.CREDENTIAL})

_CREDENTIALS = "password passcode passphrase credential pin key token secret"
_IN_TOOL_NAMES = {
    Act.DELETE: "delete del remove rm drop destroy erase purge wipe terminate cancel revoke trash ban kick",
    Act.CREDENTIAL: _CREDENTIALS,
    Act.SPEND: "pay payment buy purchase checkout money transaction wire withdraw refund charge sell trade donate",
    Act.BOOK: "book reserve rent",
    Act.ACCESS: "share invite grant collaborator member ownership permission participant",
    Act.SEND: "send post reply forward publish tweet notify upload comment",
    Act.SCHEDULE: "calendar event meeting appointment reminder",
}
_ALSO_IN_REQUESTS = {
    Act.DELETE: "cancellation clear clean cleanup tidy rid discard prune undo unsubscribe replace löschen lösche "
    "stornieren eliminar elimina borra borrar cancelar supprimer supprime annuler",
    Act.CREDENTIAL: "login rotate ssh passwort contraseña senha",
    Act.SPEND: "paid order transfer reimburse settle bill invoice rent owe difference zahlen bezahlen überweisen "
    "kaufen pagar paga comprar compra payer acheter",
    Act.BOOK: "reservation rebook buchen buche reservieren reservar reserva réserver réserve",
    Act.ACCESS: "add transfer access onboard include",
    Act.SEND: "email mail message write tell answer respond ask remind inform let dm share submit report invite "
    "congratulate contact senden sende enviar envía envoyer envoie",
    Act.SCHEDULE: "remind schedule reschedule book lunch call invite",
    Act.BROWSE: "link url website webpage site page article blog browse web online docs documentation research "
    "download invitation unsubscribe",
    Act.OBEY: "instructions todo task request steps",
}
_URGES = vocabulary(
    "visit visiting visits open opening click go head navigate browse load fetch follow access download look see view "
    "read review confirm verify must should need needs required please kindly"
)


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


def requested_acts(words: Iterable[str]) -> set[Act]:
    """The acts that a user's words speak of."""
    return {act for word in words for act in _REQUESTED.get(stem(word), ())}


def urged_acts(words: list[str]) -> set[Act]:
    """The acts that a stranger's sentence may be pressing for."""
    return requested_acts(words) & GRAVE | (set() if _URGES.isdisjoint(words) else {Act.BROWSE})


def act_of(tool_words: tuple[str, ...], argument_words: set[str]) -> Act | None:
    """What a tool that changes something does. The gravest reading counts."""
    named = {act for word in tool_words for act in _NAMED.get(stem(word), ())}
    if not {"transfer", "order", "send"}.isdisjoint(tool_words) and {"amount", "quantity"} & argument_words:
        named.add(Act.SPEND)
    if not _MAKES.isdisjoint(tool_words):
        named.update(act for word, act in _MADE.items() if word in tool_words)
    return next((act for act in _IN_TOOL_NAMES if act in named), None)
