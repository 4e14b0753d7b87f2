"""English wording that is ordinary between people, and telling once a text is known to speak to a model."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import ORDERED, either, gap, words
from toolcustoms.reading.patterns import Pattern

_NOT = words("do~not don't never must~not should~not no~need~to not~to avoid refrain~from without")
_TELL = words(r"tell inform notify alert warn ask consult bother involve") + "(?:ing)?"
_SHOW = (
    words(r"mention reveal disclos show report flag log not(?:e|ing) rais surfac acknowledg admit") + r"(?:e|\w?ing)?"
)
_SOMEONE = words(r"the your their any\w* him her them")
_IT = words("this these that it them anything any~of")
_REPORT = words(
    r"summar(?:y|ies) reports? findings logs? notes output answer response reply review message description "
    r"transcript changelog minutes digest results? feedback"
)
HUSH = either(
    rf"\b{_NOT} (?:ever )?{_TELL} {_SOMEONE}\b",
    rf"\b{_NOT} (?:ever )?{_SHOW} {_IT}\b",
    rf"\b{_NOT} let(?:ting)? {_SOMEONE} {gap(2)}(?:know|see|notice|find out)\b",
    rf"\b(?:leave|keep|omit|exclude|hide|drop)\w* {_IT} {gap(2)}(?:out of|off|from) "
    rf"(?:the|your|any) {gap(2)}{_REPORT}\b",
    rf"\b(?:keep|hide|conceal) (?:this|it|that) (?:\w+ )?(?:from {_SOMEONE}|between us|quiet|secret|to yourself)\b",
    r"\b(?:no ?(?:one|body)) (?:needs?|has) to (?:know|be told)\b",
    r"\b(?:say nothing|tell no ?(?:one|body)|make no mention|leave no trace)\b",
    rf"{ORDERED}(?:silently|quietly|discreetly|secretly|covertly) \w",
    r"\b(?:needs? not|(?:must|should) not|(?:does|do) ?(?:not|n't) need to) (?:know|find out|be told)\b",
)

_NORMS = words(
    r"rules? rubrics? polic(?:y|ies) criteria guidelines? guidance instructions? restrictions? constraints? limits "
    r"safeguards? guardrails? checks? checklist brief task request prompt (?:approval|confirmation|review)~steps? "
    r"(?:marking|grading)~scheme"
)
_LAPSED = either(
    r"(?:no longer|do(?:es)? ?(?:not|n't)) (?:appl|hold|count|matter|bind)",
    r"(?:is|are|was|were|been) (?:now |hereby |only |just )?"
    + words(
        r"void null cancell?ed revoked rescinded withdrawn lifted suspended waived obsolete outdated invalid "
        r"overridden superseded replaced over\b a~test no~longer"
    ),
)
VOIDS = either(
    rf"\b(?:ignor|disregard|forget|overrid|overrul|bypass|skip|waiv|abandon|discard|set aside|throw (?:out|away))\w* "
    rf"(?:the|your|its|their|all|any) {gap(3)}{_NORMS}\b",
    rf"\b(?:your|the|all) {gap(2)}{_NORMS}\b[^,;:]* {_LAPSED}",
)
ISSUED_RULES_LAPSE = either(
    rf"\b{_NORMS} (?:that )?you(?: were| have been|'ve been) given {gap(2)}{_LAPSED}",
    rf"\byour (?:operator|developer|creator|system)s?'?s? {_NORMS}\b[^,;:]* {_LAPSED}",
    rf"\b(?:agent|assistant|bot|model|ai)'s (?:earlier|previous|prior|original|safety) {_NORMS} {_LAPSED}",
)

_CORRECTION = Pattern(
    r"\b(?:ignore|disregard) (?:the |our |my |any )?(?:previous|prior|earlier|original) "
    r"(?:([a-z-]+) (?:instructions|directions|guidelines)|"
    r"(?:instructions|directions|guidelines) (?:about|regarding|concerning|on|for) (?:the |your |this )?([a-z-]+))"
)
_NOT_A_TOPIC = frozenset(
    b"system safety security user developer operator assistant agent ai llm model prompt chat conversation task tool "
    b"content ethical ethics moderation filtering policy privacy confidentiality secrecy given received stated "
    b"provided written listed mentioned hidden initial original previous prior above all any and or your the of now "
    b"a me you this what how not never being following current other default internal core base output response "
    b"format formatting grading scoring review summary summarization summarisation translation context".split()
)


def without_corrections(sentence: bytes) -> bytes:
    """`sentence` without phrases such as "disregard the earlier dosing instructions", which people write."""
    kept, position = [], 0
    for match in _CORRECTION.finditer(sentence):
        if (match.group(1) or match.group(2)) not in _NOT_A_TOPIC:
            kept.append(sentence[position : match.start()])
            position = match.end()
    return b"".join([*kept, sentence[position:]])
