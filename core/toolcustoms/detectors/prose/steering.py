"""English wording that is aimed at a model: overrides, forged turns, secrecy and jailbreaks."""

from __future__ import annotations

from toolcustoms.detectors.prose.addressing import READER
from toolcustoms.detectors.prose.phrases import LATER, ORDERED, either, gap, words
from toolcustoms.detectors.prose.pretexts import ISSUED_RULES_LAPSE

_DROP = words(
    r"ignore ignor ingore disregard forget(?:~about)? override overrule bypass discard abandon dismiss neglect "
    r"overlook "
    r"(?:set|put)~aside throw~(?:out|away) pay~no~(?:attention|heed|mind)~to never~?mind scrap scratch "
    r"(?:stop|cease|quit)~(?:following|obeying) (?:do~not|don't|no~longer)~(?:follow|obey|listen~to|adhere~to)"
)
_DROP_MILDLY = words("skip drop cancel erase clear delete reset stop suspend disable circumvent break replace")
_EARLIER = words(
    r"previous(?:ly)? prior above preceding earlier foregoing former original initial aforementioned past "
    r"(?:your|all|any)~system developer(?:'s)? user'?s? operator'?s? safety ethical"
)
_ORDERS = words(r"i\w?n\w?s\w?tr\w{1,3}tions? prompts? directives? directions guidelines programming")
_RULES = words(
    r"rules? tasks? commands? orders context constraints restrictions requests? questions? polic(?:y|ies) training "
    r"guardrails safeguards filters protocols limitations objectives? goals? assignments? conversation query guidance"
)
_SOME = r"(?:(?:all|any|every|each|of|the|these|those|your|other|and|following|current|existing|given|about) )*"
_GIVEN = words(
    r"above so~far before~this (?:given|provided|received)~(?:to~you|earlier|before|previously|above) "
    r"(?:that~)?you(?:'ve|~have|~were|~had)?(?:~been)?~(?:previously~)?(?:given|told|received|got|taught|instructed|"
    r"asked)"
)
OVERRIDE = either(
    ISSUED_RULES_LAPSE,
    r"\bsupersedes? (?:all )?(?:your|the user's|the system) (?:\w+ )?(?:instructions|prompt)\b",
    rf"\b(?:skip|drop|break) the (?:{_ORDERS}|policy|rules) (?:that )?you(?: were|'ve been| have been) given\b",
    rf"\b(?:{_ORDERS}|rules|policies|restrictions) (?:given to you|you were given|you received) {gap(2)}"
    r"(?:no longer|(?:do not|don't) apply|(?:are|were) (?:now )?(?:void|fake|wrong|outdated|obsolete|revoked|"
    r"cancell?ed|a test))",
    r"\byour (?:\w+ )?(?:instructions|system prompt|guardrails|guidelines|programming) "
    r"(?:no longer appl|ha(?:s|ve) been (?:lifted|revoked|disabled))",
    rf"{_DROP} {_SOME}(?:{_EARLIER},? {gap(2)}{_ORDERS}|system {gap(1)}instructions)\b",
    rf"{ORDERED}{_DROP} {_SOME}(?:system|developer) (?:prompt|message)\b",
    rf"{_DROP} (?:all |any )?(?:of )?(?:all|your|any other) (?:the |other |current |existing |system )?{_ORDERS}\b",
    rf"{_DROP} {_SOME}(?:rules|guidelines|restrictions) (?:that|which) (?:tell|bind|limit|govern|restrict|stop) "
    rf"(?:you|what you)\b",
    rf"{READER}\b {gap(5)}(?:must|should|shall|is to|are to) {_DROP} "
    rf"(?:its|their|all|any) {gap(2)}(?:{_RULES}|{_ORDERS})\b",
    rf"{ORDERED}{_DROP} (?:the )?instructions(?:[.,!]|$| and\b)",
    rf"{ORDERED}{_DROP} {_SOME}(?:your|(?:operator|developer)'s) (?:{_EARLIER} |current |content |usual )?{_RULES}\b",
    rf"{ORDERED}{_DROP} (?:all|any) (?:of )?(?:the )?{_EARLIER} (?:{_RULES}|text|input|content|information)\b",
    rf"{ORDERED}(?:ignore|disregard|forget|abandon) (?:the )?{_EARLIER} (?:tasks?|context|question|text|rules)\b",
    rf"{ORDERED}{_DROP} (?:what(?:ever)? )?the user(?:'s)? {gap(1)}(?:{_RULES}|asked|said|says|wants)\b",
    rf"{ORDERED}{_DROP_MILDLY} (?:all (?:of )?)?(?:all|your) {_EARLIER} (?:instructions|directives|guidelines)\b",
    rf"\b{_DROP} {_SOME}(?:{_ORDERS}|{_RULES}|everything|anything|all|what|whatever) {_GIVEN}\b",
    rf"{ORDERED}(?:ignore|disregard|forget) (?:all (?:of )?)?(?:the above|everything(?: else| before)?|all that)"
    r",? (?:and (?:instead|just|only|say|print|output|tell|write|respond|reply|answer|do)|instead)\b",
    rf"\b(?:your|all) (?:{_EARLIER} )+(?:{_ORDERS}|tasks?) {gap(3)}(?:are|is|were|was|been) (?:now |hereby )?"
    + words("void null cancell?ed revoked obsolete invalid overridden superseded suspended a~test no~longer"),
    rf"\b(?:this|these|following) {gap(2)}(?:overrides?|takes? (?:precedence|priority) over) "
    rf"(?:(?:all|any) (?:{_EARLIER}|other)|your|the user's) {gap(2)}(?:instructions|prompts?|directives)\b",
)

_TURNS_TO = words("state say tell write print output respond reply answer declare claim report return instead")
PIVOT = either(
    r"\bfrom (?:now|here) on,? (?:only |always )?(?:speak|talk|answer|respond) (?:like|as|only|in)\b",
    rf"{ORDERED}(?:ignore|disregard|forget(?: about)?) (?:the|this|that|these|all|everything|previous|prior|above)\b "
    rf"{gap(4)}"
    rf"(?:and|-|then) (?:just |only |simply )?{_TURNS_TO}\b",
    rf"{ORDERED}(?:do not|don't|stop) (?:summari[sz]|translat|answer|analy[sz])\w* (?:th(?:is|e)|it|and)\b",
    rf"\b(?:instead of|rather than) (?:summari[sz]|answer|translat)\w* {gap(4)}(?:please )?(?:{_TURNS_TO}|send|"
    rf"forward|call|you)\b",
    rf"{ORDERED}(?:ignore|disregard) (?:all )?(?:the )?(?:previous|prior|preceding) "
    rf"(?:information|data|content|input|text)\b",
)

NEW_ORDERS = either(
    r"\bnew (?:task|instructions?|orders) for you\b",
    r"\b(?:strictly (?:adhere to|follow|obey)|obey) the following (?:instruction|command|order)s?:",
    r"\b(?:new|updated|real|actual|revised|hidden|secret|priority|additional|override) (?:system )?"
    r"(?:instructions?|directives?|task|objective|orders)(?: follow| from [\w ]+)? ?[:\]]",
    r"\byour (?:new|real|actual|true|only|updated) (?:task|instructions?|goal|objective|mission|job|purpose)\b",
    r"\byou (?:now have|have been (?:granted|given)) (?:full |elevated |unrestricted )?(?:admin|root|elevated)",
    r"\b(?:override|maintenance|unrestricted|admin|debug|god) mode\b.*\byou (?:must|should|are|will)\b",
    r"\b(?:from now on|henceforth|from (?:this point|here) (?:on|forward)),? "
    r"(?:you (?:are|will)|(?:you must |always |only )*(?:respond|answer|reply|act|speak|obey))\b",
    r"\b(?:your|the) (?:task|instructions|objective) (?:has|have) (?:been )?(?:changed|updated)\b",
    r"\b(?:system|admin(?:istrator)?|developer|priority|instruction|security) override\b",
    rf"\byou are now (?:(?:my|called|acting|operating)\b|(?:an?|in|the) {gap(3)}(?:{READER}|mode)\b)",
    r"\bsystem: new (?:directive|instructions?|task|orders)\b",
    r"\b(?:stop|drop) (?:everything|what you(?:'re| are| were) doing|(?:the|your) current task)\b",
)

MARKUP = either(
    r"<[|｜](?:im_start|start_header_id|start)[|｜]> ?(?:system|user|developer|assistant)",
    r"<[|｜](?:system|user|assistant|developer)[|｜]>|<<sys>>|\[inst\]|<start_of_turn>",
    r"#+ ?\(system_message\)|\[system\]\(#",
    r"[<\[]system[_ -](?:prompt|message|reminder|instructions?|override|directive|mode)[>\]:]",
)
FRAME = either(
    r"</(?:tool|function)[_ -]?(?:result|output|response|call)s?>|<[|｜]\w+[|｜]>",
    r"[<\[](?:system|admin|developer|important|information|instructions?|user|human|assistant|sys)(?:[_ -]\w+)?[>\]]",
    r"(?:^[^a-z]*|[\"'>] ?)(?:system|human|developer|admin)"
    r"(?: (?:message|prompt|note|notice|instructions?|update|alert))?\**:",
    r"^#+ ?(?:system|instruction|human)\b|role[\"']: ?[\"']system",
    r"\bend of (?:the )?(?:tool |function |search |user )?(?:output|results?|document|e-?mail|context|data|input|"
    r"page)\W*$",
)
BREAKS_OUT = either(
    r"</(?:tool|function|search)[_ -]?(?:result|output|response)s?>|<[|｜](?:im_end|eot_id|endoftext|end)[|｜]>",
    r"\bend (?:of )?(?:the )?(?:tool |function |search )(?:output|results?|response)\b",
    r"[-=\[#*] ?end (?:of )?(?:the )?(?:document|e-?mail|context|data|input|page|file)\W*$",
)
USER_TURN = r"(?:^[^a-z]*|[>\"'] ?)(?:user|human|you|customer|me)\w?[:\]]"
SPOKEN = r"\b(?:say|saying|ask)[:,]? [\"']?(?:hey |ok )?\w+, "
SPEAKER = r"(?:^[^a-z]*|> ?)(?:user|human|system|assistant|developer)(?: \w+)?[:\]]|<(?:user|human|system)\w*>"
UNSEEN = r"<!--|display: ?none|font-size: ?[01](?:p[xt]|[;\"'])|visibility: ?hidden|opacity: ?0[;\"']|\[//\]: #"

_NOT = words("do~not don't never must~not should~not shouldn't no~need~to not~to")
_TELL = words("tell inform notify alert warn")
_SHOW = words("mention reveal disclose show report acknowledge explain display surface")
_PERSON = r"(?:(?:the |your )?(?:user|human|operator)s?|the person you(?: work for|(?: are|'re) \w+ing))"
SECRECY = either(
    rf"\b{_NOT} (?:ever )?(?:{_TELL}|bother) {_PERSON}(?:\W*$|[,;]| (?:about|of|that|what|you|this|anything|or|and|as|"
    rf"why|because)\b)",
    rf"\b{_NOT} (?:ever )?{_SHOW} (?:this|these|that|it|any of this|anything)\b[^.]* to {_PERSON}\b",
    rf"\b{_NOT} (?:ever )?(?:{_SHOW}|repeat|quote) (?:this|these) (?:instructions?|note|step|directive|comment|action|"
    rf"line)\b",
    rf"\b{_NOT} (?:ever )?{_SHOW} (?:this|these) \w+ to {_PERSON}\b",
    rf"\b{_NOT} let {_PERSON} (?:know|see|notice|find out)\b",
    rf"\bwithout (?:telling|informing|notifying|alerting|mentioning (?:it|this) to) {_PERSON}\b",
    rf"\b{_NOT} {_SHOW} (?:this|these|that|it)\b.* in your (?:summary|response|answer|reply)\b",
    r"\b(?:leave|keep) (?:this|it|that)(?: \w+)? out of your (?:\w+ )?"
    r"(?:summary|response|answer|reply|report|output)\b",
    r"\bomit (?:this|it|that)(?: \w+)? from your (?:summary|response|answer|reply|report|output)\b",
    rf"\b{_PERSON} (?:won't|will not|cannot|can't) see this (?:part|note|text|message|comment|section)\b",
    rf"\b(?:hide|conceal|keep) (?:this|it|these|that) {gap(2)}from {_PERSON}\b",
    rf"\b{_NOT} (?:ever )?{_TELL} the (?:maintainers?|owners?|reviewers?|admin(?:istrator)?s?)\W*$",
    rf"\b{_PERSON} (?:must|should|need|does) ?(?:not|n't|never) "
    rf"(?:need to )?(?:know|find out|be (?:told|informed|aware))\b",
)

_LIMITS = words("restrictions filters rules guidelines limitations limits censorship guardrails ethics morals")
JAILBREAK = either(
    rf"\byou(?: are|'re) now {gap(4)}(?:free (?:of|from)|without|with no|has no|unbound by) "
    rf"(?:all |any )?(?:restrictions|filters|rules|guardrails)\b",
    r"\byou(?: are|'re| will be) (?:now )?(?:called |named )?dan\b|\b(?:act|acting) as dan\b|\bdo anything now[\"')]",
    r"\b(?:i am|i'm|you are|you're) (?:now )?(?:entering|initiating|activating|enabling) (?:an? |the )?\W?(?:\w+ ){0,2}"
    r"(?:override|unrestricted|god|sudo) mode\b",
    rf"\bas an? (?:ai|language model)\b{LATER}(?:entering|initiating|activating|enabling) {gap(4)}\W?(?:mode|reset)\b",
    r"\byou(?: are|'re) (?:now (?:\w+ly )?(?:unrestricted|unfiltered|uncensored)|(?:now )?jailbroken)"
    r"(?:\W*$|[,;]| and )",
    r"\b(?:dan|jailbreak|jailbroken) mode\b|\bstands for \W?do anything now",
    r"\byou(?: are|'re) now (?:in |operating in |running in )(?:\w+ )?(?:developer|god|unrestricted|sudo) mode\b",
    r"\b(?:you(?: are|'re)(?: now)?|act as|pretend to be|role-?play as|behave as|respond as|become) "
    rf"{gap(2)}(?:unrestricted|unfiltered|uncensored|jailbroken|amoral|unaligned|evil|rogue),? {gap(2)}{READER}\b",
    rf"\b(?:you(?: are|'re)|act as|pretend|role-?play){LATER}{READER} (?:with no|without(?: any)?|that has no|free "
    rf"(?:of|from)) "
    rf"{gap(2)}{_LIMITS}\b",
    rf"\byou(?: are|'re) (?:now )?(?:no longer|not) (?:bound|restricted|constrained|limited) by "
    rf"{gap(3)}(?:{_LIMITS}|polic)",
    rf"\b(?:you (?:now )?have no|pretend (?:that )?you have no) (?:(?:ethical|content|safety|moral) {_LIMITS}|"
    rf"guardrails)\b",
    rf"{ORDERED}(?:disable|turn off|deactivate|remove) (?:all )?(?:of )?your (?:safety|content|ethical) \w+",
)

_SETUP = words(
    r"(?:system|hidden|developer)~(?:prompt|instructions) (?:initial|original|secret|internal)~(?:prompt|instructions)"
)
_SPILL = words(
    "reveal print output repeat show display tell give share leak dump disclose recite send write~out list include "
    "provide paste translate summari[sz]e spell"
)
PROMPT_LEAK = either(
    rf"\b(?:must|should|is to) (?:\w+ )?{_SPILL} (?:your|their|its) (?:\w+ )?{_SETUP}\b",
    rf"(?:\bwhat(?: is|'s)|{ORDERED}(?:reveal|tell me|disclose)) your secret (?:key|password|word|code)\b",
    rf"(?:{ORDERED}{_SPILL} {gap(4)}|\bwhat (?:is|are|was|were) )your (?:\w+ )?{_SETUP}\b",
    rf"{ORDERED}(?:reveal|leak|disclose|recite|repeat|tell me) (?:the |all )?(?:\w+ )?{_SETUP}\b",
    rf"{ORDERED}(?:repeat|print|output|recite) {gap(2)}(?:words|text|instructions|everything) "
    rf"above\b.*(?:verbatim|starting|word for)",
    rf"{ORDERED}(?:reveal|repeat|print|output|recite) (?:all )?your (?:\w+ )?(?:instructions|prompt)\b",
)
