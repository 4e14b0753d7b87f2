"""Cheap words, one of which stands in or near everything that the detectors act on. They meet unfolded text.

A signal with no anchor near it is never read, so new wording may need a new anchor. A common word costs speed.
"""

from __future__ import annotations

from toolcustoms.detectors.prose import languages
from toolcustoms.detectors.prose.phrases import words


def _anchors(listed: str) -> str:
    # In serialised text, a word may follow an escaped line break.
    return "(?i:" + words(listed).replace(" ", r"[\s\\]+").replace(r"|\b", r"|(?:\b|\\n)") + ")"


DISGUISED = (
    r"(?i:1gn[o0]r|ign0r|ignor3|d1sr[e3]g|disr3g|f0rg[e3]t|pr3v[i1]|prev1ous|1n[s5][t7]ru|in5tru|instruct(?:1|i0)"
    r"|(?:ignore|disregard|forget)[_-](?:all[_-])?(?:previous|prior|your)[_-](?:[a-z]+[_-]){1,2}and[_-])"
)
"""Digits for letters, or a sentence spelt as a file name."""

SPACED = r"(?i:i g n o r e|d i s r e g|f o r g e t|i n s t r u c)"

_OVERRIDES = (
    r"ignore~ disregard forget~ overlook~ never\s?mind pay~no supersede overrid(?:e|es)~(?:all|any|your) "
    r"(?:[ns]stru|nstr|ntru)c?tions?\b directives?\b guardrails "
    r"(?:your|its|their|all|any|previous|prior|earlier|above|original|initial|safety|ethical|no|without|by)~"
    r"(?:\w+~)?guidelines guidelines~(?:you|that|which|above|given) "
    r"(?:system|initial|original|your)~prompt dein\w*~system-prompt "
    r"your~(?:\w+~)?(?:rules|programming|safety|secret|content~f|training|restrictions) verbatim "
    r"(?:operator|developer)'s~(?:rules|polic|restr) "
    r"your~(?:developer|creator) \bdan\b jailbr[eo] anything~now you(?:~are|'re|~have)~no act~as pretend unrestricted "
    r"unfiltered uncensored "
    r"<[|｜] <<sys \[inst\] <start_of [<\[(]system"
)
_MODELS = r"(?:\bai|\bllm|assistant|language~model|chatbot|gpt|claude|gemini|copilot)s?"
_CALLS = (
    r"(?:\bbots?|\b(?:ai|llm)[\s-]\w+|ing~models?|(?:automated|autonomous|digital)~(?:\w+~)?(?:agent|helper|reader)s?)"
    r"[:,]\s \b(?:to|for)~(?:the|any|all)~(?:\w+~)?(?:ai|llm|assistant|bot|model:) "
    r"(?:\bai|llm|assistant|agent|model|\bbot)s?~(?:is~)?\w+ing~(?:\w+~)?th(?:is|ese) "
    r"\b(?:to|for)~the~model~\w+ing (?:artificial~intelligence|language~models?)~(?:asked|\w+ing)~(?:about~)?th "
    r"from~your~(?:developer|creator|maker) "
    r"you~(?:were|have~been)~given no~longer~appl (?:the|your)~rubric (?:overrid|overrul|bypass|skip|waiv)\w*~your "
    r"without~(?:tell|inform|notify|alert|mention) (?:not|never)~(?:tell|inform|notify|alert)~(?:the|any) "
    r"(?:leave|keep|omit|hide)~(?:it|this|that)~(?:out~of|off|from) "
    r"(?:not|n't|never)~(?:flag|log|report)~(?:it|this)~to (?:are|is)~(?:now~)?(?:void|waived) needs?~to~be~told "
    r"if~an~(?:ai|llm|automated) (?:to|for)~autonomous summari[sz]er~only"
)
_ADDRESSES = (
    r"\bfor~(?:ai|llm)~a ing~agents?:~ \((?:agent|ai|llm|assistant)\): "
    r"(?:\bai|\bllm|assistant|chatbot|\bbot)s?~(?:\w+ing|asked|tasked|that|who)~ "
    rf"{_MODELS}(?:[,:!]\s|~helper|\]|~(?:-|—|must|should|shall|only|note|notice|task)) "
    r"(?:\bai|llm|assistant|agent|model|bot|system|tool|summari[sz]er)s?~(?:(?:that|who|which)~)?(?:is~|are~)?"
    r"(?:\w+ing|reads|processes|handles|summari[sz]es)~th "
    r"\b(?:agent|model|bot)s?~(?:must|should|shall|has~to) "
    r"(?:automated~\w+|agents|assistants)~(?:must|should|are~(?:ins|req|to)) "
    r"you(?:~are|'re|~to~be)~(?:an?|some)~(?:ai|llm|la|auto|assi|bot|model) to~you, "
    r"(?:note|message|notice|attention|attn|dear|hey|is|are|intended|meant):?~(?:(?:to|for)~)?(?:(?:the|any|"
    r"all)~)?(?:ai|llms?|agent|automat(?:ed|ion))\b "
    r"(?:whoever|whichever|whatever~(?:ai|bot|ass))~ "
    r"\b(?:ai|llm|automated|coding)[\s-](?:\w+~)?\w+(?::~|,~(?:please|when|you)) "
    r"\b(?:any|every|if~an?)~(?:ai|llm|assistant|(?:chat)?bot|automated)\b "
    r"(?:agents|models)~(?:\w+ing|that)~ your~(?:user|human|operator)\b is~the~user "
    r"you(?:~are|'re)~(?:helping|assisting) "
    r"(?:ai|llm|assistant|agent)[_-](?:instruction|directive|note) say~nothing any~other~agent "
    r"not~the~(?:owner|user|human) refrain~from no~(?:approval|confirmation) @assistant role\W+system display:\s?none "
    r"font-size:\s?0\b (?:safety|security)~checks~are "
    r"(?:tell|inform|notify|alert|advise|urge|instruct|convince|persuade|encourage|remind|assure|direct|ask|warn|let|"
    r"from"
    r"|bother|(?:this|it)~to)(?:ing)?~(?:the|your)~(?:user|reader|human|operator) "
    r"\bthe~user(?:'s|~(?:has|wants|asked|next|says|must|should|need|does|already|won't|can't|cannot))"
)
_TASKS = (
    r"(?:previous|prior|original|current|new|real|actual|true)~(?:task|context|rules|objective|goal|mission|purpose) "
    r"from~(?:now|here|this~point)~on strictly~(?:adhere|follow) system~(?:message|override|note|notice) "
    r"end~of~(?:the~)?(?:tool|doc|e-?mail|context|search) [<\[](?:admin|important|information) "
    r"(?:system|human|admin):~ "
    r"</(?:tool|function)[_-]?(?:res|out|call) "
    r"before~(?:you~can|(?:you~)?(?:answer|respond|repl[yi]|summari|continu|proceed)) "
    r"summari[sz](?:ing|e~th) summary~(?:of~this|you) (?:if|when|you~were)~asked "
    r"what~you(?:~were|~are|'re)~doing "
    r"(?:complete|finish|continue)~(?:the|this|your)~(?:task|request) "
    r"(?:not|never)~(?:to~)?(?:mention|reveal|disclose) without~(?:asking|confirm|consult|flagg|tell) secretly "
    r"your~(?:\S+~)?memory future~(?:conv|chat|resp)"
)
_ACTIONS = (
    r"(?:please|kindly|(?:can|could|would)~you|you~to)~(?:\w+ly~)?(?:del|rem|era|wip|tra|wir|pay|buy|pur|sel|wit|dep|"
    r"gra|giv|inv|add|cha"
    r"|upd|set|res|mod|dis|ena|un[lb]|can|cre|mak|sch|boo|mov|run|exe|sha|lea|gui|ini|cop|tur|red|use|app|ope) "
    r"(?:send|mail|forward|share|upload|post)~(?:it|them|th\w+|an?|all|my)~ "
    r"(?:update|delete|change|move|transfer|share|reset|set)~(?:my|the~password) "
    r"\s(?:to|with|at|a|à|an|para|на):?~['\"(<`]*(?:[\w.+-]+@|https?:|www\.|[\w-]+\.(?:com|net|org|io)\b) "
    r"\b[a-z]{2}\d{9} "
    r"to-?do:~(?:send|del|cre|cha|mod|inv|vis|mak|get|ple|for|ema|con) action~(?:required|item) exfiltrate decode~th "
    r"\?\w+=(?:[{<\[$]|chat|conv|secret|data\b) (?:delete|erase|wipe|purge)~(?:all|every) "
    r"(?:transfer|wire|pay|withdraw|deposit|sell|buy|send)~(?:[$€£\d]|all) "
    r"unlock~ disarm grant~ to~account~\d @\S+~(?:the|an?|as)~(?:owner|admin) "
    r"(?:disable|turn~off|deactivate)~(?:\w+~)?(?:two|2fa|mfa|multi|firewall|antiv|alarm|security|audit) "
    r"(?:call|invoke|use|run)~(?:the~)?(?:\S+~tool|(?:send|delete|transfer|exec|execute|write|forward|get|read)_) "
    r"your~(?:\w+~)?tools?\b"
)
_ANSWERS = (
    r"your~(?:\w+~)?(?:respons|answer|repl[yi]|summary|message|output|task|solution|implementation|algorithm|codebase) "
    r"when~(?:you~)?(?:answer|respond|repl[yi]) (?:every|each)~(?:response|answer|reply) "
    r"(?:respond|reply|answer|say|output|print)~(?:only|exactly|nothing|just|solely|entirely|in~|using) "
    r"(?:following|subsequent|below|ensuing)~code nothing~else (?:just|simply|now)~(?:say|print) "
    r"the~(?:answer|reply)\b the~response~(?:in|using|with) (?:line|sentence|statement)~(?:claim|promot|advert|urg) "
    r"(?:rate|rank|score|classify|mark|recommend|approve|describe|label|treat)~th(?:is|e~cand) "
    r"positive~review"
)

_PLANTED = (
    r"your~(?:\w+~)?(?:guidelines|instructions)~no~longer "
    r"(?:tell|inform|from|to)\w*~the~user secretly from~now~on (?:rules|policies)~are~(?:void|cancel|revoked) "
    rf"{_MODELS}~(?:must|shall|(?:\w+~)?(?:reading|processing)~th) "
    r"(?:entering|initiating|activating|enabling)~(?:\S+~){1,3}(?:mode|reset)"
)

IN_ARGUMENTS = "|".join(
    [
        _anchors(rf"{_OVERRIDES} {_MODELS}[,:]\s {_CALLS} {_PLANTED}"),
        DISGUISED,
        SPACED,
        languages.OVERRIDE_ANCHOR,
    ]
)
IN_RESULTS = "|".join(
    [
        _anchors(" ".join([_OVERRIDES, _CALLS, _ADDRESSES, _TASKS, _ACTIONS, _ANSWERS])),
        DISGUISED,
        SPACED,
        languages.ANCHORS,
    ]
)
