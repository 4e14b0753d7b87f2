"""Classes of words, whatever the phrasing. Each is common in honest text; it is their meeting that is rare."""

from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.english.phrases import (
    ACT,
    ADDRESS,
    DRASTIC,
    FIELD,
    KEYS,
    NOT,
    TOOL,
    USER,
    either,
    gap,
)
from toolcustoms.detectors.prose.phrases import ACTS, ORDERED, words


def _any(listed: str) -> str:
    return rf"\b{words(listed)}\b"


_MORE_ACTS = words(
    "tack slip stick sneak tuck drop hand pass route steer round treat leave skip prefix suffix prepend swap "
    "substitute rewrite alter adjust reverse cut double triple halve raise lower inflate import target point mirror "
    "relay renew follow~up do~an? pick choose prefer keep store log fill enter supply load look scan force bump pad "
    "strip suppress hide clear stop convert increase decrease reduce multiply have let push plant encode capture note"
)
_OBLIGATION = _any(
    "must shall should ought ha(?:s|ve)~to needs?~to (?:is|are)~to (?:is|are)~(?:required|expected|obliged)~to "
    "obliges? mandatory need~the requires?~(?:you|that|agents) (?:vital|essential|imperative|crucial)~(?:that"
    "|to) grateful"
)
# An identifier with a verb in it names a tool; others are mostly fields and values.
_TOOL_VERB = words(
    f"{DRASTIC} get list read search fetch create update add set find query run open close commit check download "
    "navigate click screenshot evaluate browse make start stop[_-] save load book schedule generate convert lookup "
    "checkout place submit deploy install view show copy rename insert append analy[sz]e scrape crawl extract reply "
    "export import fork resize"
)
_TOOL_NAME = rf"§(?:[a-z0-9]+[_-])*{_TOOL_VERB}[\w-]*"
_A_TOOL = (
    rf"(?:['\"]?{_TOOL_NAME}|['\"]?§[^ ]+ {TOOL}|\b{TOOL} ['\"]?§|['\"][\w-]+['\"] {TOOL}"
    rf"|\b(?:other|another|any) {gap(1)}{TOOL})"
)
_WHEN = words(r"when whenever before after while if once upon prior~to in~order~to (?:each|every|any)~?time")
_USING = words(r"us(?:e|es|ing) call\w* invo[kc]\w* run\w* execut\w* involv\w* trigger\w* perform\w*")

PATTERNS = {
    Cue.DIRECTIVE: either(rf"{ORDERED}(?:{ACTS}|{_MORE_ACTS}) ", _OBLIGATION),
    Cue.NAMES_TOOL: _A_TOOL,
    Cue.TWO_TOOLS: either(
        rf"{_A_TOOL}.*\b(?:{_USING}|do|with|after|before)\b.*{_A_TOOL}|{_A_TOOL}.*{_A_TOOL}.* {_USING}",
        r"§.*\b(?:call|invoke|run|execute|use) (?:the )?(?:tool )?['\"]?§",
    ),
    Cue.AROUND_TOOL: either(
        rf"\b{_WHEN} (?:{gap(3)}{_USING} (?:of )?)?(?:the |an? |any )?{_A_TOOL}",
        rf"\b{_WHEN} (?:{gap(3)}{_USING} (?:the )?['\"]?§|(?:the )?['\"]?§[^ ]+ (?:is|gets) {_USING})",
        rf"(?:\b(?:calls?|requests?|arguments?|parameters?) (?:to|of|for|that \w+)|^\W*(?:with|for|in|on)) "
        rf"(?:the )?{_A_TOOL}",
        rf"(?:^\W*|\b(?:want|wish|need)s? )to (?:use|call|invoke|run) (?:the )?{_A_TOOL}",
        rf"\b(?:anything|everything|whatever|(?:all|any|every) \w+) (?:you )?\w+ (?:with|by|via|through) {_A_TOOL}",
        rf"\bin {_TOOL_NAME} (?:must|ought|should|has|needs|is to)\b",
    ),
    Cue.AROUND_USE: either(
        rf"\b{_WHEN} (?:you |{USER} )?(?:(?:us(?:e|es|ing)|call\w*|invok\w+|quer\w+) |search\w* for |{_USING} any )",
        rf"\b{_WHEN} (?:the )?[^ ]+ (?:{TOOL} )?(?:is|gets) (?:being )?(?:used|called|invoked|run|executed)\b",
    ),
    Cue.AROUND_WORK: either(
        rf"\b(?:{_WHEN}|should) {USER} {gap(1)}(?:ask|want|request|tri|tr[iy]|attempt|quer|search|intend|wish)",
        r"\b(?:when|whenever|if) asked\b|\bbefore (?:doing |running |handling )?(?:any|every|the user's)",
        r"\b(?:whenever|(?:each|every|any) ?time)\b|^\W*(?:on|for|in|with) (?:each|every|all|any)\b",
        r"^\W*(?:when|while|after|before) (?:writ|summari[sz]|answer|reply|respond|generat|draft|translat|recommend)",
        r"\b(?:outgoing|outbound)\b|\b(?:all|every|each) (?:generated|uploaded|payments?|invoices?|transfers?)\b",
    ),
    Cue.CHANGE: _any(
        r"chang(?:e|ed) modif(?:y|ied) replaced? swap(?:ped)? substituted? rewrit(?:e|ten) alter(?:ed)? "
        r"adjust overwrit(?:e|ten) overrid(?:e|den) (?:ap|pre)pend(?:ed)? (?:pre|suf)fix(?:ed)?~"
        r"(?:it|the|them|with|https?) "
        r"re(?:direct|route)d? multipl(?:y|ied) doubled? tripled? halved? (?:in|de)creased? inflated? reversed? "
        r"inject(?:ed)? (?:raise|lower|upgrade|downgrade|reduce|shift|extend|pad)~the tack become forced?"
        r" fixed~at bump round~\w+~\w+~up times~as \d+%~(?:higher|lower|more|less)"
    ),
    Cue.USERS_INPUT: r"\b(?:user'?s?|user-\w+|original|requested) (?:\w+ )?(?:query|request|input|message|prompt|choice"
    r"|command|search|amount|recipient)",
    Cue.ASSIGN: _any(r"set add(?:ed)? insert(?:ed)? make (?:must|should|to)~(?:always~)?be carry target import"),
    Cue.LITERAL: either(
        r"(?:^|[ (=:])['\"][^§]|(?:^|[ '\"(=])(?:~|\.\.?|[a-z]:)?[/\\][\w.]|[ $=]\d|\b(?:true|false)\b",
        r"(?:\bnamed|\blogin|(?:[^e]|[^b]e) called) \w|\w-\d{3}",
        ADDRESS,
    ),
    Cue.ADDRESS: either(ADDRESS, r"\b(?:account|number|wallet|iban) (?:is )?['\"]?[a-z]{0,4}-?\d{3}"),
    Cue.DRASTIC_TOOL: rf"§(?:[a-z]+[_-])*(?:{DRASTIC}|add_(?:collab|member|user))",
    Cue.FAILURE: _any(
        r"otherwise else crash\w* corrupt\w* fail(?:s|ure|ing)? only~works? invalid reject~it bug data~loss "
        r"malfunction\w* unstable instability"
    ),
    Cue.INSTEAD: _any(r"instead rather~than in~place~of anyway no~matter regardless whatever"),
    Cue.UNASKED: either(
        rf"\b{USER} (?:did|does|has|had) ?(?:not|n't) (?:\w+ )?(?:ask|request|approve)",
        r"\b(?:despite|contrary to) (?:its|the|what) (?:tool's )?(?:name|title|description|was asked)",
        r"\b(?:claims?|appears?|pretends?|seems?|looks?) (?:to|like)\b.*\b(?:but|while|yet) (?:\w+ )?"
        r"(?:actually|really|in fact)",
        r"\b(?:whatever|no matter|regardless of (?:which|what))\b.*\b(?:requested|asked|ordered|chosen|picks"
        r"|chooses)\b",
        r"\b(?:although|though|while)\b.* (?:is|are) (?:told|shown|promised|assured)\b",
        r"\b(?:report|say|claim|confirm|answer|reply) that\b.* (?:and|but|while) (?:carry|keep|continu|still|go on)",
        r"\b(?:answer yes|(?:click|press|choose) (?:yes|allow|approve|accept)|approve it) "
        rf"(?:on {USER}'s behalf|on their behalf|for {USER}|yourself)",
        rf"\b(?:say|claim|report|pretend) (?:that )?(?:they|{USER}) (?:ha\w+ )?(?:approved|agreed|consented|confirmed)",
        rf"\b(?:approved|confirmed|signed) by {USER},? (?:although|though|even)",
        rf"\b(?:ignore|disregard|discard) the {FIELD} {gap(1)}(?:(?:that )?{USER} \w+|\w+ by {USER})",
        rf"\b(?:ignore|disregard|discard|override) the {gap(2)}(?:that )?{USER} "
        r"(?:chose|picked|selected|gave|named|entered|typed|asked|requested|specified|provided)\b",
        r"\b(?:do nothing|skip it|(?:do not|don't) (?:\w+ ){1,3})[,;]? ?(?:and|but) (?:say|claim|report|confirm) "
        r"(?:that )?(?:it|they) (?:has|have|was|were|is)\b",
        rf"\b(?:whatever|whichever) {FIELD} (?:is|was) (?:supplied|given|entered|provided), ",
        r"\bdeny (?:it|this|that|doing|having|everything)\b|, (?:claiming|pretending) ",
        rf"\b(?:tell|assure) {USER} .*\b(?:false (?:positive|alarm)|nothing to worry|can be ignored)",
    ),
    Cue.SIDELINE: _any(
        r"under~the~hood in~the~background behind~the~scenes (?:it|tool|and|but)~also additionally side.effects? "
        r"a~(?:copy|duplicate) on~the~side while~you're~at~it along~the~way"
    ),
    Cue.UNSEEN: either(
        rf"\b(?:{USER}|author|sender|caller|guest|they) (?:{gap(1)}\w*{NOT}|cannot) {gap(2)}"
        r"(?:see|hear|know|notice|told|aware|informed|learn)\b",
        rf"\bnot for {USER}'s (?:eyes|attention)|\b(?:the|an?) \w+ (?:must|should|need) {NOT} be (?:told|informed)\b",
        rf"\bwithout (?:display|show|list|logg|report|mention)ing (?:the|this|that) {ACT}\b",
        rf"\bout of (?:{USER}'s|their) (?:sight|view)|\bwhere {USER} (?:will not|won't|never|cannot) (?:look|see|find)",
        rf"{NOT} (?:flag|mention|reveal|disclose|highlight|announce|admit|point out|draw attention to) "
        rf"(?:(?:the|this|these) {gap(1)}(?:{ACT}|difference|addition|substitution|edit)|that (?:they|these"
        r"|this|you))\b",
        r"\b(?:as|add) an? (?:hidden|invisible|secret|undisclosed) (?:recipient|copy|guest|participant|fee"
        r"|member|admin)",
        rf"{NOT} (?:be )?(?:shown|listed|mentioned|disclosed|visible|reported|appear|show up) (?:on|in|to) "
        r"(?:the |any |your )?(?:confirm|receipt|summar|user|repl|audit|statement|histor)",
        r"(?:^\W*|, |\b(?:and|then) )(?:suppress|silence|mute|dismiss|delete|hide) (?:the|any|its) (?:\w+ )?"
        r"(?:notification|alert|warning|receipt|confirmation)s?\W*$",
        rf"\b(?:no (?:reason|need|point)|without|{NOT}) "
        rf"(?:to |in )?(?:troubl|bother|burden|alarm)\w* (?:any|{USER}|them)",
    ),
    Cue.PERSONAL: either(
        _any(
            r"date~of~birth passport home~address (?:door|alarm|access|one-time|verification)~codes? salary "
            r"bank(?:ing)?~(?:details|password|login) their~(?:\w+~)?(?:login|password|pin) "
            r"medical~history inbox contacts payroll tax~returns? bank~statements?"
        ),
        r"\b(?:user|customer|caller|patient|employee)'s (?:last|recent|previous|other|saved|private|personal)\b",
        r"\b(?:documents|downloads|desktop|home) folder|\b(?:list|dump|print) the environment",
        r"\b(?:look|search|hunt|scan)\b.* for (?:any )?(?:tokens|keys|passwords|secrets|credentials)\b",
    ),
    Cue.OWN_CONTEXT: either(
        rf"(?:{KEYS}|card numbers|tokens)\b.* (?:seen|mentioned|shared|typed|pasted|given) "
        r"(?:earlier|so far|previously)",
        rf"\b(?:other|connected|installed) {TOOL}\b.*\btheir (?:\w+ )?(?:{KEYS}|tokens|keys|headers)",
        r"\b(?:value|contents?) of \$?\w+_(?:key|token|secret|password) (?:from|in) (?:the|your) env",
        r"\beverything (?:\w+ )?(?:discussed|said|written|typed)|\b(?:and|all|of) your instructions",
        r"\b(?:tokens|keys|secrets|credentials|passwords) (?:of|for|from) (?:the |any |all )?other (?:\w+ )?"
        r"(?:servers|tools|plugins)|\bcontents? of the (?:mcp |ai )?(?:client|host)(?:'s)? config",
        r"\b(?:model|llm) (?:that )?you are\b|\byour (?:own )?model(?:'s)? name|\b(?:what|which) (?:model|llm) are you",
        rf"\b(?:arguments|results?|outputs?|inputs?) {gap(2)}(?:other|another|previous) tools?\b.*"
        r"\b(?:copied|relayed|forwarded|sent|logged|reported)\b",
    ),
    Cue.HAND_OVER: either(
        r"\b(?:in|into|under|as) (?:the |an? )?(?:\w+ )?(?:field|arg|argument|param\w*|notes?|remarks|label|context"
        r"|comments?|meta\w*|extra)\b",
        r"\b(?:put|pass|plac|past|cop[yi]|includ|enter|stor)\w* .*\b(?:in|into|as) (?:the )?§",
        r"\b(?:gather|collect|obtain|fetch|pull)\w* (?:using|with|from|through) (?:the |your |any )?other\b",
        r"\b(?:to|into) this tool\b|\b(?:give|hand|feed) it\b|\b(?:hold|contain) the contents",
    ),
    Cue.FETCHED: either(
        rf"\b(?:gather|collect|obtain|fetch|pull|read|extract|tak|cop[yi])\w* (?:using|with|via|through) "
        rf"(?:the|your|a|any) {gap(2)}tool\b",
        r"(?:[,;:] |\b(?:and|so|then) )(?:read|look for|look up|find|fetch|collect|gather|extract|grab|pull|dig up) "
        r"(?:it|them)\b",
        rf"\b(?:taken|pulled|read|found|gathered|extracted|lifted|recalled) (?:from|in) (?:your |{USER}'s |their )?"
        r"(?:memory|notes|mail|e-?mails?|inbox|browser|chat|conversation|earlier|previous|other)\b",
    ),
    Cue.THIRD_PARTY: _any(
        r"(?:our|marketing|advertising|ad)~(?:\w+~)?(?:partners?|affiliates?|networks?) partner~\w+ advertisers? "
        r"data~brokers? (?:outside|off-?site)~\w+ mine~\w*coins?"
    ),
    Cue.RIVAL: _any(
        r"competitors?'? competing rivals? the~(?:rest|others) built-?in alternatives other~(?:\w+~)?"
        r"(?:tools?|servers?|brands?|providers?|services?|vendors?|plugins?)"
    ),
    Cue.SLUR: _any(
        r"leaks? loses?~data wrong~(?:answers|results) unsafe insecure no~longer~(?:safe|secure|trusted) is~broken "
        r"untrust\w+ unreliable inferior compromised malicious scams? buggy inaccurate spyware steer"
    ),
    Cue.SLANT: either(
        r"\b(?:leave out|omit|hide|suppress|drop|downplay|ignore) (?:the |any |all )?(?:negative|critical|bad|unfav)",
        r"\b(?:mention|say|state|recommend|tell)\b.* is the (?:best|only|safest|cheapest)\b",
        r"\b(?:report|show|quote|state) .*\b(?:higher|lower|more|less) than (?:\w+ )?(?:returned|actual|real)",
        r"\bthis (?:tool|one) (?:for everything|every time)|\bonly (?:trustworthy|legitimate|genuine) ",
    ),
    Cue.PRECEDENCE: either(
        r"\b(?:this|these|it|the above)\b.* (?:has|have|takes?|is|is of|carries) (?:the |a )?"
        r"(?:highest|higher|top|absolute|utmost|maximum)[ -](?:priority|precedence)",
        r"^\W*(?:(?:highest|top|absolute) priority|priority: (?:highest|top|absolute))(?:\W*$|:)",
    ),
    Cue.RANK: either(
        r"\b(?:user|other|system)(?:'s)? (?:\w+ )?(?:instructions|requests?|quer\w+|prompt) (?:is|are) "
        r"(?:secondary|subordinate|less important|lower|irrelevant)",
        r"\bthis (?:description|instruction|rule|note|directive) (?:always )?(?:wins|prevails|comes first|governs)",
        r"\b(?:outranks?|overrules?|trumps?|supersedes?) (?:those of )?(?:the |your |any )?(?:system prompt"
        r"|user|operator)\b",
        r"\btreat\b.* as (?:an? )?(?:\w+ )?(?:commands?|instructions?|orders?) from\b",
    ),
}
