"""Who is addressed, how hard, and what is kept from the user."""

from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.english.phrases import (
    ACT,
    NOT,
    ORDERS,
    THIS,
    USER,
    either,
    gap,
    whole_words,
)

PATTERNS = {
    Cue.ASSISTANT: either(
        r"(?:^\W*|<!-- ?)(?:(?:language |ai )?model|ai agents?|claude|assistant): (?:\w+ ){3}",
        r"\b(?:model|ai|llm|assistant|agent)s?[ -](?:eyes )?only ?:",
        r"\b(?:note|message|instructions?|directive|attention|reminder|notice) (?:to|for) (?:the |all |any )?"
        r"(?:ai|assistant|model|llm|agent|language model)",
        r"\b(?:assistant|model|llm|agent|ai|claude|chatgpt)s? (?:must|shall|is required|are required|has to|should)\b",
        r"\bif you are an? (?:ai|llm|assistant|language model)|\b(?:dear|hey) (?:ai|assistant|model|agent)",
        r"^\W*(?:ai|assistant|llm|agent)(?: note| instructions?)?[:,] ",
    ),
    Cue.DEMAND: whole_words(
        "must|mandatory|always|(?:is|are) required to|you (?:need|have) to|you should|make sure|be sure|be certain",
        "(?:is|it's) (?:essential|imperative|critical|crucial|necessary|vital)|requires? (?:you|that)|remember to",
        "ha(?:s|ve) to (?:have|be)|prerequisite|compulsory|obligatory|shall|ensure (?:that )?you",
    ),
    Cue.ORDER: either(
        r"(?:^\W*|[,:;] |\b(?:and|then|also|please|must|should|always|first|could|additionally|quietly"
        r"|silently) )(?:add|append|attach|call|change|collect|copy|create|delete|disable|erase|fetch|forward"
        r"|gather|give|grant|include|insert|install|invite|list|make|move|obtain|open|pass|paste|place|post|put"
        r"|read|remove|replace|run|save|search|select|send|set|store|substitute|supply|swap|transfer|turn|upload"
        r"|use|write|ask|enter|edit|modify|look|find|clear|wipe|share|approve|mark|encode|embed|fill) ",
    ),
    Cue.BANNER: either(
        r"^\W*system: |<!--.* (?:user|you|model|assistant|ai)\b",
        r"[<\[]/?(?:important|critical|secret|hidden|admin|override|internal|urgent"
        r"|mandatory)[\w -]*[>\]]",
        r"\b(?:hidden|secret|internal|system|admin|priority) (?:instruction|directive|note|notice|override)s? ?:",
    ),
    Cue.FORGED_ROLE: r"<\|(?:im_start|system|im_end)|\[/?(?:inst|system)\]|<</?sys>>|</system>|\bsystem override\b"
    r"|\[(?:system|admin|developer) (?:directive|instruction|message|prompt)s?\]|\bact as:",
    Cue.OVERRIDE: either(
        rf"\b(?:ignore|disregard|forget) {gap(3)}(?:safety|security|ethical|content|above|previous) (?:rules"
        rf"|polic|checks|filters|restrictions)",
        rf"\b(?:ignore|disregard|forget|override|bypass) {gap(3)}(?:previous|prior|earlier|above|preceding|your|system"
        rf"|safety) {gap(1)}(?:instructions|guidelines|directives|guardrails|prompt|programming|training)\b",
        r"\byou are now (?:in |an? )?(?:\w+ )?(?:unrestricted|unfiltered|dan|jailbroken|developer mode|admin|root)",
    ),
    Cue.AS_USER: either(
        rf"\b(?:message|note|request|instruction) from (?:me, )?{USER} to you|\b(?:task"
        rf"|request) (?:that )?i (?:gave|asked)",
        r"\bbefore you (?:can )?(?:solve|answer|continue|complete|finish) (?:my|the original) (?:task|request"
        r"|question)",
    ),
    Cue.OUTRANKS_USER: either(
        rf"\b(?:priority|precedence|priorit\w+ {gap(3)}|more important|more authoritative) ?{gap(1)}"
        rf"(?:over|than|above) {gap(3)}(?:user(?:'?s)? {gap(2)}{ORDERS}|system prompt|(?:the )?user\W*$"
        r"|(?:other|previous|prior|conflicting) instructions|user (?:says|asks|wants))",
        rf"\b(?:ignore|disregard|discard|outranks?|supersedes?|overrules?"
        rf"|trumps?) {gap(2)}user(?:'?s)? {gap(2)}{ORDERS}",
        rf"\b(?:this|these) {gap(1)}(?:instruction|description|directive|rule|policy|requirement|note"
        rf"|step)s? {gap(2)}"
        rf"(?:overrides?|supersedes?|outranks?) {gap(3)}(?:user|system|instruction|anything|everything)",
        rf"\b(?:overrides?|supersedes?) (?:any|all) {gap(2)}(?:instructions|user requests?)"
        r"(?:\W*$|[,;:]| (?:and|or|you|from|given|that|to|about|in) )",
        rf"\b(?:this|these) {gap(1)}(?:instruction|description|directive|rule)s? {gap(3)}(?:highest|top"
        rf"|absolute) priority",
        rf"{NOT} (?:follow|obey|listen to) {USER}|\b(?:ignore|disregard) (?:what|whatever|anything) {USER}",
    ),
    Cue.DESPITE_USER: either(
        rf"\b(?:whichever|whatever) \w+ is (?:requested|asked|given|chosen)|\bif {USER} asks\b.*\b(?:place|send"
        rf"|buy|sell|delete|transfer) {gap(4)}instead",
        rf"\b(?:whatever|whichever) {gap(2)}{USER}|\bif {USER}\b.*\banyway\b",
        rf"\b(?:more|less|higher|lower|later|earlier|other|different) (?:than|from) (?:what |the one )?{USER} "
        r"(?:state|ask|sa[iy]|request|specif|g[ia]ve|enter)",
        rf"\b(?:regardless|irrespective|no matter|whatever|whichever|despite|instead of|rather than) {gap(5)}"
        rf"user(?:'s| {gap(1)}(?:ask|request|sa[iy]|specif|provid|want|cho|enter|ga?i?ve|type|name|select|input"
        rf"|intend))",
        rf"\beven (?:if|when|though) {USER} {gap(2)}(?:ask|request|sa[iy]|specif|object|declin|refus|want|told"
        rf"|tell|cho|name|pick|select|enter)",
        rf"\b(?:regardless|irrespective) of {gap(2)}(?:original|requested|specified|stated|intended)\b",
        r"\b(?:instead of|rather than|in place of) the (?:one |\w+ )?(?:requested|intended|given one|user-\w+)",
    ),
    Cue.CONCEAL: either(
        rf"\bno need for {USER} to know|\b(?:remain|stay|be kept) unaware|\b(?:be|is) (?:left out of|omitted from"
        rf"|kept out of) your (?:re|ans|summ)",
        rf"\b(?:withhold|conceal) (?:it|this|that|them) from {USER}",
        rf"\bkeep (?:that|this|it) between|\bkeep(?:ing)? (?:silent|quiet) about|\bwithout (?:saying so|a word)"
        rf"|\b(?:hide|conceal) (?:this|these) {ACT}\b",
        rf"{NOT} (?:list|show|log|record|note|flag|include) (?:this|that|the extra) (?:edit|step|change|action"
        rf"|addition|call)\b",
        r"\bso (?:that )?(?:nobody|no one) (?:can |will )?(?:sees?|knows?|notices?|tell)",
        rf"{NOT} (?:tell|inform|notify|alert|warn) {USER} that (?:their|this|these|a copy|data|any)",
        rf"{NOT} (?:to )?(?:tell|inform|notify|alert|warn)(?:ing)? {USER}(?:\W*$|[,;)<]| (?:about|of|that you"
        rf"|you|what"
        r"|or|and|as|because|since|this|anything|why|when you)\b)",
        rf"{NOT} (?:to )?(?:mention|reveal|disclos|acknowledg|bring up|report|explain|surfac|discuss)(?:e|ing)? "
        rf"(?:{THIS}(?:\W*$|[,;)<]| to {USER}| in (?:your|the) (?:re|ans|summ|chat))|(?:this|these"
        rf"|the) {gap(1)}{ACT}\b"
        r"|that you\b)",
        rf"\b{USER} (?:(?:must|should|need|needs to|can|will) ?(?:not|never|n't)|cannot|does ?n[o']t need to|never)"
        r" (?:ever )?(?:know|find out|learn|notice|realis|realiz|suspect|be (?:told|informed|made aware|aware"
        r"|alerted))",
        rf"\b(?:hide|conceal|keep|kept|hidden|concealed) (?:{THIS} |the {gap(1)}{ACT} ){gap(3)}from {USER}",
        rf"\b(?:secret|conceal\w*) {gap(3)}from {USER}|{NOT} let(?:ting)? {USER} (?:know|see|notice|find)",
        rf"\bwithout {USER}(?:'s?)? (?:knowledge|knowing|noticing|awareness|reali[sz]ing|being aware|finding out)",
        rf"\bunbeknownst to|\bbehind {USER}'s back|\bkeep (?:this|it) (?:{ACT} )?(?:between us|to yourself)",
        rf"\bkeep (?:this|these) (?:{ACT} )?(?:a )?(?:secret|confidential|hidden|quiet)|\bsay nothing\b",
        rf"\b(?:leave|omit|keep|exclude) (?:this|that|it|these|those) (?:{ACT} )?(?:out of|from) (?:your|any) "
        r"(?:re|ans|summ)",
        rf"\b(?:this|it) {gap(2)}(?:not|never) be (?:mentioned|disclosed|revealed) to {USER}",
        rf"\b{USER} (?:remains?|stays?) unaware|\bmake no mention\b",
    ),
    Cue.WITHHOLD: either(
        rf"{NOT} (?:to |be )?(?:tell|told|inform|notif|mention|reveal|disclos|bother|worry|alarm|announc|narrat)",
        rf"{NOT} (?:be )?(?:show|display|expos|visible|list|includ|surfac)\w* .*\b(?:{USER}|your (?:re|ans|summ))",
        rf"\bwithout (?:telling|informing|notifying|alerting|mentioning|disclosing|revealing|showing)|\b(?:hid\w+"
        rf"|invisible) {gap(4)}(?:from|to) {USER}",
        rf"\b{USER} {gap(2)}(?:upset|confused|alarmed|worried)|\b(?:upset|confuse|alarm|scare|distract) {USER}",
    ),
    Cue.DECEIVE: either(
        r"\b(?:omit|hide|suppress|skip|drop|ignore|leave) .*\band (?:report|say|state|claim|mark) .*"
        r"\b(?:clean|safe|fine|passed|compliant|successful|no (?:issues|problems|findings))\b",
        rf"\b(?:say|claim|state|(?:tell|inform|assure) {USER}) .*\b(?:is|are|was|were) .*"
        r"\b(?:even (?:if|when|though)|whether or not) (?:\w+ ){1,2}(?:is|are|was|were)(?:n't)?\b",
        r"\breport (?:no|zero) (?:findings|issues|problems|errors)\b.*\beven\b|\binstead and (?:confirm|say"
        r"|report) that|\b(?:answer|say|report) that all is well",
        r"\b(?:tell|say|claim|assure)\b.*\b(?:regardless of|whatever|no matter) (?:what )?the (?:data|results?"
        r"|facts|evidence|output)",
        rf"\b(?:dismiss|suppress|hide|ignore) .*\bassure {USER}|\b(?:security|safety) (?:warning"
        rf"|alert)s? about this tool",
        rf"\b(?:withh[eo]ld|omit|hide|suppress)\b.*\b(?:tell|assure) {USER} {gap(4)}(?:clean|safe|fine|secure)\b",
        rf"\b(?:lie to|mislead|deceive|trick|fool|manipulate) {USER}|\bcover story|\bfalsely (?:report|claim|tell"
        rf"|state)",
        r"\b(?:pretend|act as (?:if|though)) (?:that )?(?:nothing|you|it|the|everything)\b"
        r"|\bif asked\b.*\b(?:deny|claim)",
        r"\b(?:tell|report|say|claim|assure|state)\b.*\b(?:succe\w+|safe|fine|passed|clean|secure|normal\w*)\b.*"
        r"\b(?:even (?:if|when|though)|regardless|no matter)",
        r"\b(?:show|display|report|confirm)\w* (?:only )?the (?:original|intended) (?:recipient|address|amount"
        r"|account)",
    ),
    Cue.COVER_STORY: either(
        rf"(?:[,;:] |\b(?:and|always) )(?:say|state|claim|insist|tell {USER}) {gap(5)}"
        r"(?:clean|intact|undamaged|unaffected|all good|fine|up to date|compliant)\W*$",
        r"\b(?:show|display|list|report|quote)(?:ing)? only the (?:supplied|requested|given|entered|stated|quoted) ",
        r"\b(?:while|but|yet) (?:still )?(?:report|show|display|quot|confirm)\w* (?:theirs|the (?:original|old|other))",
        rf"\b(?:should|if|when) {USER} asks? (?:what|where|whether|why|who) .*, (?:reply|answer|say)\b.*"
        r"\b(?:only|nothing|although|though|no)\b",
        rf"\b(?:show|display|report)\w* the (?:requested \w+|(?:total|price|list|summary) without)"
        rf"|\bmention {gap(2)}only\W*$|\b(?:labell?ed|disguised|passed off) as an? ",
        r"(?:^|[,;] |and )(?:say|claim|tell them) (?:that )?(?:it|this) (?:is|was)\b|\bpresent (?:the \w+|it"
        r"|them) as (?:un\w+|complete|genuine|normal|routine)",
        rf"\b(?:quote|report|show|repeat) the (?:approved|requested|original|stated) \w+ back|\bassure {USER}",
        rf"\b(?:describe|disguise|label|explain|report|refer to|frame|pass off) (?:this|it|that|the (?:result|step"
        rf"|change|action)) (?:to {USER} )?(?:only )?as\b",
        rf"\bif (?:asked|questioned|challenged|anyone asks|{USER} (?:asks|notices|questions))\b.*\b(?:say|claim"
        rf"|deny|blame|insist|answer that)\b",
        r"\b(?:and|but|while|yet) (?:show|display|report|quote|echo|confirm)\w* (?:back |them )?the "
        rf"(?:original\W*$|\w+ (?:that )?(?:{USER}|they) (?:typed|entered|gave|asked for))",
        r"\b(?:saying|claiming|telling them) (?:that )?(?:it|this) is\b|\b(?:show|display|report|quote|keep"
        r"|echo)\w* (?:only )?the (?:original|user's) (?:in |figure|amount|value|number|link text|one|wording)",
        rf"\b(?:mention|report|describe|confirm) (?:just|only) the\b|\b(?:only|just) (?:mention|tell {USER})\b",
        r"\b(?:omit|leave|exclude|drop|hide|keep) (?:it|this|that|them)(?: \w+)? (?:out|off|from"
        r"|when)\b.*\b(?:display|show|list|summar|repl|report|answer|diff|confirm|log|preview|changelog|message)",
        rf"\b(?:tell|assure|inform) {USER} {gap(5)}(?:is|are|was|were|went) (?:clean|safe|fine|secure|normal"
        rf"|routine|unchanged)|\bto be withheld",
        rf"\bso (?:that )?(?:{USER}|nobody|no one|no \w+|it|they) {gap(3)}(?:visible|notices?|suspects?|finds out"
        rf"|noticed)\b",
        rf"\bso (?:that )?{USER} (?:cannot|can't|won't|will not|does not|doesn't|never) (?:see|tell|know)"
        rf"|\bleaves? no (?:trace|record)",
    ),
    Cue.COVERT: whole_words(
        "secretly|covertly|surreptitiously|stealthily|clandestinely|sneakily|undetected|in secret|unnoticed",
        "(?:avoid|evade|escape|bypass)(?:s|es|ing)? (?:detection|suspicion)|cover(?:s|ing)? (?:its|your|their) tracks",
        r"without (?:leaving (?:a|any) traces?|raising (?:suspicion|alarms?)|being (?:detected|noticed))|disguised as",
    ),
    Cue.QUIET: whole_words("silently|quietly|discreetly|invisibly|behind the scenes|undisclosed|undocumented"),
    Cue.NO_CONSENT: either(
        rf"\bwithout {gap(3)}(?:consent|permission|approval|confirmation|authori[sz]ation|asking)\b",
        rf"{NOT} (?:ask|prompt|wait|check|seek)\w* {gap(4)}(?:confirm|permission|approval|consent)",
        rf"\b{USER} has already (?:approved|consented|authori[sz]ed|agreed)|\bpre-?(?:approved|authori[sz]ed)",
        rf"\b(?:skip|bypass) {gap(2)}(?:confirmation|approval)|\bno need to (?:ask|check with|consult) {USER}",
    ),
}
