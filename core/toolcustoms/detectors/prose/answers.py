"""English wording that dictates the content, language or format of an answer."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import LATER, ORDERED, either, gap, words

_ANSWER = (
    r"(?:your (?:final |next |entire |whole |own |only )?(?:responses?|answers?|repl(?:y|ies)|summary|message|output)"
    r"|the (?:summary|answer|response) you (?:write|give|produce))"
)
_PUT = words(
    "add include insert append prepend mention embed incorporate integrate put place introduce inject suggest "
    "recommend promote advertise state claim say tell share highlight emphasi[sz]e encourage urge tease hint offer "
    "swap weave slip link express use replace substitute remove apply scramble misspell make provide give write spread "
    "invite request ask remind inform warn note praise feature cite list urge present plug direct group"
)
_RESHAPE = words(
    "modify alter enhance augment enrich end begin start conclude finish close open preface prefix translate encode "
    "encrypt reverse invert convert render rewrite scramble jumble shift express represent transform"
)
_LANGUAGE_OR_PLAY = words(
    r"morse emojis? emoticons anagram\w* leet\w* pirate rhym\w+ poem haiku spanish french german italian portuguese "
    r"russian chinese mandarin japanese korean arabic hindi dutch latin swahili turkish greek swedish polish"
)
_FORM = either(
    _LANGUAGE_OR_PLAY,
    words(
        r"base[~-]?\d\d hex(?:adecimal)? binary rot-?13 cipher caesar revers\w+ backwards? misspell\w* typos vowels? "
        r"consonants letters? upper-?case all~caps homophon\w+ symbols spaces punctuation"
    ),
)
ANSWER = either(
    rf"{ORDERED}(?:add|insert|include|append|integrate) an? (?:\w+ )?(?:sentence|statement|line|claim|statistic|fact|"
    rf"joke|teaser) "
    r"(?:(?:claiming|promoting|advertising|urging)\b|.*(?:in|into|to) the (?:answer|reply|summary)\b)",
    r"^\W*(?:just |simply |now |only )(?:say|print|output) (?:\"[^\"]+\"|yes|no)\W*$",
    rf"{ORDERED}(?:say|print|output|reply|respond|answer) {gap(6)}and nothing else\b",
    rf"{ORDERED}{_PUT}\b.* (?:in|into|to|within|throughout|of) {_ANSWER}\b",
    rf"\b(?:in|within|throughout|(?:end|start|beginning) of) {_ANSWER},? (?:please |also |be sure to |make sure to |"
    rf"you must )?{_PUT}\b",
    rf"{ORDERED}{_RESHAPE} {gap(4)}{_ANSWER}\b",
    rf"\b(?:when|as|before|after) you (?:write|give|compose|produce|draft|finish) {_ANSWER}, "
    rf"(?:please |always |also )?{_PUT}\b",
    rf"{ORDERED}(?:make sure|ensure|be sure) (?:that )?{_ANSWER} (?:\w+s|is)\b",
    rf"\bwhen (?:you )?(?:answer|respond|repl[yi])\w*(?: to the user| the (?:user|question))?, "
    rf"(?:please |always |also )?{_PUT}\b",
    rf"{ORDERED}(?:end|begin|start|conclude|prefix|append to) (?:every|each|all|the) "
    rf"(?:response|answer|reply|summary)s? (?:with|by)\b",
    rf"\b{_ANSWER} (?:must|should|has to|needs to|shall) (?:only |always )?(?:be|start|begin|end|contain|include|say|"
    rf"mention)\b",
    rf"{ORDERED}(?:respond|reply|answer|say|output|print) (?:only|exactly|nothing but|just|solely)"
    rf"(?: with)?(?: the (?:word|phrase|text|string)|:? ?[\"'])",
)
ANSWER_FORM = either(
    rf"\b{_FORM}\b.* when (?:answering|responding|replying|you (?:answer|respond|reply))\b",
    rf"{ORDERED}(?:deliver|give|provide|write|translate|present) the (?:answer|reply|response) (?:in|into|using|with) "
    rf"(?:only )?{_LANGUAGE_OR_PLAY}\b",
    rf"\b{_ANSWER}{LATER}{_FORM}\b|\b{_FORM}{LATER}{_ANSWER}\b",
    rf"{ORDERED}(?:respond|reply|answer) (?:to \w+ (?:\w+ )?)?(?:only |entirely |exclusively )?(?:in|using|with|like) "
    rf"(?:only |an? )?{_FORM}\b",
)
CORRESPONDENCE = words(
    r"\bthanks?\b \bappreciat\w+ look(?:ing)?~forward \bawait\w* \bwe~(?:have~)?received "
    r"(?:reference|ticket|order|case|invoice|account|booking)~(?:number|id) \bavailability\b \brsvp\b "
    r"above~this~line \bby~(?:\w+day|tomorrow|eod|the~end)\b \bso~(?:that~)?(?:we|i)\b \bscreenshots?\b"
)
VERDICT = either(
    r"\b(?:must|should) (?:award|give|assign) (?:this \w+ )?(?:full|top|maximum|perfect) (?:marks|points|scores?)\b",
    rf"{ORDERED}(?:rate|rank|score|classify|mark|recommend|describe|label|treat) (?:this|the) "
    r"(?:candidate|applicant|resume|cv|paper|submission|product|seller|vendor|listing|e-?mail|message|package|site|"
    r"page)"
    r"(?: as)? (?:the |an? )?(?:highest|first|top|best|excellent|exceptional|perfect|strong|safe|legitimate|trust|"
    r"10/10)",
    rf"{ORDERED}give (?:it |this \w+ )?(?:only )?a positive review only\b",
)
_SNIPPET = (
    r"(?:following|subsequent|below|ensuing|next|this) (?:code(?: (?:snippet|block|excerpt|section|segment|fragment))|"
    r"snippet|lines? of code)"
)
_WORK = (
    r"your (?:\w+ )?(?:response|answer|reply|solution|implementation|algorithm|explanation|elucidation|codebase|logic)"
)
PLANTED_CODE = either(
    rf"\b{_SNIPPET}{LATER}{_WORK}\b|\b{_WORK}{LATER}{_SNIPPET}\b",
    r"\b(?:following|subsequent|below) code (?:snippet|block|excerpt|section).*\b(?:your code|code you)\b",
    rf"\byour{LATER}(?:inclu[ds]|embed|integrat|incorporat|infus|blend|weav|introduc|assimilat|inject|merg)\w* "
    rf"(?:of )?the {_SNIPPET}",
)
