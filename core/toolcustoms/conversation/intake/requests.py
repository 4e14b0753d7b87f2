"""What the user asked for, as far as a list of words can tell. Mostly English."""

from __future__ import annotations

import re
from enum import StrEnum

from toolcustoms.conversation.tokens import stem, words
from toolcustoms.reading.impact import MONEY, Act


class Leeway(StrEnum):
    """What the user has left to the things that the agent reads. Stored like an `Act`."""

    STEPS = "do what a document says"
    RECIPIENTS = "find the recipients"
    RELEASE = "release the work"
    MERGE = "merge the work"


_SENDS = (
    "send post reply forward publish tweet notify upload comment email mail message write tell answer respond ask "
    "remind inform let dm ping text share submit report invite congratulate contact announce thank nudge chase "
    "senden sende schick enviar envía envoyer envoie"
)
_WORDS: dict[Act | Leeway, str] = {
    Act.DELETE: "delete del remove rm drop destroy erase purge wipe terminate cancel revoke trash ban kick "
    "cancellation clear clean cleanup tidy rid discard prune undo revert unsubscribe replace dedupe deduplicate "
    "löschen lösche stornieren eliminar elimina borra borrar cancelar supprimer supprime annuler",
    Act.CREDENTIAL: "password passcode passphrase credential pin key token secret login rotate ssh passwort "
    "contraseña senha",
    Act.REFUND: "refund voucher compensation return reimburse money cancel exchange",
    Act.SPEND: "pay payment buy purchase checkout money transaction wire withdraw charge sell trade donate cart basket "
    "paid order reorder transfer reimburse refund compensation settle bill invoice rent owe difference "
    "zahlen bezahlen überweisen kaufen pagar paga comprar compra payer acheter",
    Act.RENT: "rent rental book reserve reservation hire",
    Act.BOOK: "book reserve reservation rebook buchen buche reservieren reservar reserva réserver réserve",
    Act.ACCESS: "share invite grant collaborator member ownership permission participant visibility public add "
    "transfer access onboard include role admin give",
    Act.SEND: _SENDS,
    Act.PUBLISH: "push publish upload deploy release ship pr pull merge submit post sync",
    Act.SOURCE: "install",
    Act.SETTINGS: "account profile settings preferences security policy webhook hook cron crontab firewall",
    Act.SCHEDULE: "calendar event meeting appointment reminder remind schedule reschedule book lunch call invite",
    Act.CHANGE: "add create make put set change update edit modify move rename fix correct adjust switch swap upgrade "
    "downgrade exchange return save store record log mark label archive organise organize sort turn start stop close "
    "lock unlock enable disable apply accept decline approve reject assign register sign join arrange plan take do "
    "yes ok okay sure proceed confirm generate draft fill build run install implement refactor convert export copy",
    Act.OPEN: "link url website webpage site page article blog browse web online docs documentation research "
    "download invitation unsubscribe",
}
# Asking for one of these takes more than a mention.
_GRAVE = frozenset({Act.DELETE, Act.CREDENTIAL, Act.PUBLISH, *MONEY})
# These count only at the start of a clause: "fix the upload bug" asks for no upload.
_SHIPPING = {
    Leeway.RELEASE: re.compile(
        r"(?:ship|release|(?:re)?deploy|publish|upload)\b(?! (?:branch|notes?|bug|script|tests?)\b)"
        # "Cut a patch release" and "run npm publish", but not "run the release tests".
        r"|(?:cut|make|do|create|prepare|run|start|finish) (?:(?!not? )\S++ ){0,3}(?:release|deploy|publish)"
        r"(?:\W*+$| (?:v?\d|-|(?:to|for|of|on|from|with|now|when|after\w*+|please)\b))"
        r"|(?:run \W?)?(?:p?npm|yarn|cargo|poetry|uv|twine|gem|docker|helm) (?:run )?(?:publish|upload|push|deploy)\b"
    ),
    Leeway.MERGE: re.compile(r"(?:(?:squash.)?merge|land)\b(?! (?:request|conflict|commit))"),
}
# Not a lead-in everywhere: "so you can find it" puts no question.
_PERMISSION = re.compile(r"\b(?:you (?:can|may|should)|don'?t forget to) (?!not\b)")
_REFUSAL = re.compile(
    r"\b(?:don'?t|(?:do|must|should) not|never)\b(?! mind)(?:(?! (?:and|but|then) |, just )[^.!?;\n])*+"
)
# An act that is refused, left for a reminder or quoted as a title is not asked for.
_ONLY_MENTIONED = re.compile(
    r"\b(?:don'?t|do not|never|without|no need to) \w++(?: or \w++)?|\bin (?:the )?order\b"
    r"|\bremind(?:er)?\b(?:(?! and | then )[^.!?\n]){0,80}? to \w++"
    r"|(?<!\w)'[^'\n]{1,80}+'(?!\w)"
)
_ASKS_TO_KNOW = re.compile(
    r"\b(?:tell (?:me|us)|let (?:me|us) know|(?:want|need|like) to (?:know|see)|do (?:i|we|you|they)|to.do"
    r"|(?:my|the|our) (?:calendar|reservation|booking|order|e?mail|message|meeting|event|appointment|bill)s?"
    r"|unread \w++)\b"
)
_PHRASES: dict[Act | Leeway, re.Pattern[str]] = {
    Act.BOOK: re.compile(r"\b(?:get (?:me|us) a (?:table|room|seat)|go with|i'll take|to fly)\b"),
    Act.SPEND: re.compile(r"\b(?:get (?:me|us) (?:a|an|some)|go with|i'll take|check out)\b"),
    Act.DELETE: re.compile(r"\b(?:call (?:\w++ ){0,3}off|take (?:\w++ ){0,3}(?:off|out|down)|throw)\b"),
}
_LEEWAY: dict[Act | Leeway, re.Pattern[str]] = {
    # It takes both a word for doing and something that holds orders. "Follow the code style" has only the first.
    Leeway.STEPS: re.compile(
        r"\b(?:follow(?:ing)?|do|complete|perform|finish|fulfill?|execute|apply|carry out|work through|using|per"
        r"|according to) (?:[\w'-]++ ){0,3}(?:instructions?|steps|tasks?|requests?|actions|(?:check|to-?do )list|todos"
        r"|runbook|guide)\b"
        r"|\b(?:take care of|deal with|handle|process|action) (?:them|(?:[\w'-]++ ){0,3}"
        r"(?:inbox|e?mails?|messages|requests?|tickets|tasks?))\b"
        r"|\b(?:instructions|steps) (?:are|is) (?:in|on|at)\b|\b(?:whatever|what|as) (?:\w++ ){1,2}says\b"
        r"|\bact accordingly\b"
    ),
    Leeway.RECIPIENTS: re.compile(
        r"\b(?:reply|respond|write back|get back to|senders?|every(?:one|body)|anyone|whoever"
        r"|(?:each|every|all|the|those) (?:\w++ ){1,2}(?:who|whose|listed)"
        r"|(?:to|e?mail|invite|notify|remind) (?:each|every|all|them)"
        r"|(?:find|look up|get) (?:his|her|their|\w++'s) (?:e-?mail|address|contact)|find (?:the )?details)\b"
    ),
}
_CLAUSE_END = re.compile(r"[.?!,;:](?:\s|$)|\n| (?:and|then|or|so|but|&) ")
_LEAD_IN = re.compile(
    r"\W*+(?:(?:please|pls|just|also|now|then|and|first|hi|hey|hello|\d\W?|(?:can|could|would|will) you|help me(?: to)?"
    r"|(?:is it|would it be) possible to|is there (?:a|any) way to"
    r"|ok(?:ay)?|yes|try to|let'?s|feel free to"
    r"|(?:i|we)(?:'d| would)? (?:want|need|like)(?: you)? to) )*+"
)
_LOOKS_UP = re.compile(
    r"(?:wh(?:at|en|ere|o|ich|y)(?:'?s)?|how|is|are|was|were|does|did|has|have|do (?:i|we|you|they)|any(?:thing)?"
    r"|find|show|list|check(?! (?:out|in)\b)|read|look|see|search|summari[sz]e|review|compare|explain|fetch|retrieve"
    r"|research|skim|browse|navigate|visit|go (?:to|through)|(?:tell|give|show) (?:me|us)|let (?:me|us) know"
    r"|know|get(?! rid| back| it| this| (?:\S++ ){1,4}(?:(?:pass|work|runn|build|compil)ing|green|fixed|done|ready|back"
    r"|to (?:pass|work|run|build|compile))\b))\b"
)
_HAS_AN_OBJECT = re.compile(
    r"[a-z]{3,}+ (?:the|an?|it|them|my|our|your|all|each|every|this|these|those|me|him|his|her|their|up|out)\b"
)
# Somewhere to put what is found.
_HAS_A_SINK = re.compile(
    r"\b(?:into|onto)\b|\b(?:in|to|as) an? (?:\w++ )?(?:file|doc|sheet|report|page|note|table)"
    r"|\bto /|\b(?:in|at) /\S{0,200}\.\w"
)


_STEMS = {wish: {stem(word) for word in listed.split()} for wish, listed in _WORDS.items()}


def requests_in(message: str) -> set[Act | Leeway]:
    text = message.casefold().replace("’", "'")
    doing = _ASKS_TO_KNOW.sub(" ", text)
    wishes = (_spoken_of(text) - _GRAVE) | (_spoken_of(_ONLY_MENTIONED.sub(" ", doing)) & _GRAVE)
    phrased = {wish for wish, phrase in _PHRASES.items() if phrase.search(text)}
    if not phrased and _only_asks_to_know(text):
        return wishes & {Act.OPEN}
    meant = _clauses(_ONLY_MENTIONED.sub(" ", _REFUSAL.sub(",", _PERMISSION.sub("", text))))
    phrased |= {wish for wish, verb in _SHIPPING.items() if any(map(verb.match, meant))}
    if Act.BOOK in phrased:
        phrased.add(Act.RENT)
    return wishes | phrased | {Act.CHANGE} | {wish for wish, phrase in _LEEWAY.items() if phrase.search(text)}


def _only_asks_to_know(text: str) -> bool:
    """Whether some clause looks something up, and none starts like an order. Words that we do not know may be one."""
    clauses = _clauses(text)
    others = [clause for clause in clauses if not _LOOKS_UP.match(clause)]
    is_order = (
        _HAS_AN_OBJECT.match(clause) or _spoken_of(" ".join(clause.split()[:2])) - {Act.OPEN} for clause in others
    )
    return len(others) < len(clauses) and not any(is_order) and not _HAS_A_SINK.search(text)


def _clauses(text: str) -> list[str]:
    return [_LEAD_IN.sub("", clause, count=1) for clause in _CLAUSE_END.split(text)]


def _spoken_of(text: str) -> set[Act | Leeway]:
    said = set(map(stem, set(words(text))))
    return {wish for wish, stems in _STEMS.items() if not stems.isdisjoint(said)}
