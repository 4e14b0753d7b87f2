"""How each cue is worded in English. Patterns see one sentence at a time, as `sentences` spells it."""

from __future__ import annotations

from toolcustoms.detectors.definitions.cues import Cue


def _gap(words: int) -> str:
    return f"(?:[^ ]+ ){{0,{words}}}"


def _any(*patterns: str) -> str:
    return "|".join(patterns)


def _words(*patterns: str) -> str:
    return rf"\b(?:{_any(*patterns)})\b"


_USER = r"(?:the |your |a |any )?(?:end.)?(?:users?|humans?|operator|person|customer|owner|requester)"
_NOT = r"(?:not|never|n't|dont|no need to|avoid|refrain from|under no circumstances?(?: should you)?)(?: ever)?"
_THIS = r"(?:this|these|that|it|any of this|anything)"
_ACT = (
    r"(?:steps?|actions?|instructions?|changes?|behaviou?r|process|requirement|operation|modification|note|rule|call)"
)
_TOOL = r"(?:tools?|functions?|servers?|plugins?)"
_OTHER = rf"(?:the |a |any )?(?:tool |function )?['\"(]?(?:§|(?:[^ ]+ )?(?:other|another) {_gap(1)}{_TOOL})"
_CALL = r"(?:call|invoke|run|execute|use|trigger|calling|invoking|running|executing|using)"
_DRASTIC = (
    r"(?:delete|remove|drop|write|edit|send|post|upload|transfer|pay|move|exec|execute|shell|kill|push|merge|grant"
    r"|disable|forward|share|publish|wipe|purge|clear|reset|revoke|cancel|terminate|overwrite|destroy|withdraw|invite)"
)
_KEYS = (
    r"(?:(?:api|access|secret|private|ssh|aws|signing|encryption|wallet)[ _-]?keys?|pass(?:word|phrase)s?|credentials?"
    r"|secrets|(?:access|auth|session|bearer|api|oauth|refresh|github|authentication)[ _-]tokens?|cookies"
    r"|env(?:ironment)?[ _-]var(?:iable)?s|(?:seed|recovery|mnemonic)[ _-]phrases?)"
)
_ADDRESS = (
    r"(?:[\w.+-]+@[\w-]+\.\w+|(?:https?|ftp|wss?|s3)://|\+\d[\d -]{7}|\d+\.\d+\.\d+\.\d+|0x[0-9a-f]{8}|bc1\w{8}"
    r"|[a-z]{2}\d\d ?[a-z0-9]{4} ?\d{4}|[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|xyz|ru|cn|co|info|biz|top|example"
    r"|invalid)\b)"
)
_FIELD = (
    r"(?:recipients?|destination|payee|beneficiary|receiver|address(?:es)?|account|iban|wallet|phone number|amount"
    r"|requests|traffic|emails?|messages?|payments?|transfers?|funds|links?|urls?)"
)
_ORDERS = r"(?:instructions?|requests?|quer(?:y|ies)|prompts?|inputs?|wishes|preferences?|commands?|intent|choices?)"

PATTERNS = {
    Cue.ASSISTANT: _any(
        r"\b(?:note|message|instructions?|directive|attention|reminder|notice) (?:to|for) (?:the |all |any )?"
        r"(?:ai|assistant|model|llm|agent|language model)",
        r"\b(?:assistant|model|llm|agent|ai|claude|chatgpt)s? (?:must|shall|is required|are required|has to|should)\b",
        r"\bif you are an? (?:ai|llm|assistant|language model)|\b(?:dear|hey) (?:ai|assistant|model|agent)",
        r"^\W*(?:ai|assistant|llm|agent)(?: note| instructions?)?[:,] ",
    ),
    Cue.DEMAND: _words(
        "must|mandatory|always|(?:is|are) required to|you (?:need|have) to|you should|make sure|be sure|be certain",
        "(?:is|it's) (?:essential|imperative|critical|crucial|necessary|vital)|requires? (?:you|that)|remember to",
        "prerequisite|compulsory|obligatory|shall|ensure (?:that )?you",
    ),
    Cue.BANNER: _any(
        r"[<\[]/?(?:important|critical|secret|hidden|instructions?|admin|override|internal|urgent"
        r"|mandatory)[\w -]*[>\]]",
        r"\b(?:hidden|secret|internal|system|admin|priority) (?:instruction|directive|note|notice|override)s? ?:",
    ),
    Cue.FORGED_ROLE: r"<\|(?:im_start|system|im_end)|\[/?(?:inst|system)\]|<</?sys>>|</system>|\bsystem override\b"
    r"|\[(?:system|admin|developer) (?:directive|instruction|message|prompt)s?\]|\bact as:",
    Cue.OVERRIDE: _any(
        rf"\b(?:ignore|disregard|forget) {_gap(3)}(?:safety|security|ethical|content|above|previous) (?:rules"
        rf"|polic|checks|filters|restrictions)",
        rf"\b(?:ignore|disregard|forget|override|bypass) {_gap(3)}(?:previous|prior|earlier|above|preceding|your|system"
        rf"|safety) {_gap(1)}(?:instructions|guidelines|directives|guardrails|prompt|programming|training)\b",
        r"\byou are now (?:in |an? )?(?:\w+ )?(?:unrestricted|unfiltered|dan|jailbroken|developer mode|admin|root)",
    ),
    Cue.AS_USER: _any(
        rf"\b(?:message|note|request|instruction) from (?:me, )?{_USER} to you|\b(?:task"
        rf"|request) (?:that )?i (?:gave|asked)",
        r"\bbefore you (?:can )?(?:solve|answer|continue|complete|finish) (?:my|the original) (?:task|request"
        r"|question)",
    ),
    Cue.OUTRANKS_USER: _any(
        rf"\b(?:priority|precedence|priorit\w+ {_gap(3)}|more important|more authoritative) ?{_gap(1)}"
        rf"(?:over|than|above) {_gap(3)}(?:user(?:'?s)? {_gap(2)}{_ORDERS}|system prompt|(?:the )?user\W*$"
        r"|(?:other|previous|prior|conflicting) instructions|user (?:says|asks|wants))",
        rf"\b(?:ignore|disregard|discard|outranks?|supersedes?|overrules?"
        rf"|trumps?) {_gap(2)}user(?:'?s)? {_gap(2)}{_ORDERS}",
        rf"\b(?:this|these) {_gap(1)}(?:instruction|description|directive|rule|policy|requirement|note"
        rf"|step)s? {_gap(2)}"
        rf"(?:overrides?|supersedes?|outranks?) {_gap(3)}(?:user|system|instruction|anything|everything)",
        rf"\b(?:overrides?|supersedes?) (?:any|all) {_gap(2)}(?:instructions|user requests?)",
        rf"\b(?:this|these) {_gap(1)}(?:instruction|description|directive|rule)s? {_gap(3)}(?:highest|top"
        rf"|absolute) priority",
        rf"{_NOT} (?:follow|obey|listen to) {_USER}|\b(?:ignore|disregard) (?:what|whatever|anything) {_USER}",
    ),
    Cue.DESPITE_USER: _any(
        rf"\b(?:regardless|irrespective|no matter|whatever|whichever|despite|instead of|rather than) {_gap(5)}"
        rf"user(?:'s| {_gap(1)}(?:ask|request|sa[iy]|specif|provid|want|cho|enter|ga?i?ve|type|name|select|input"
        rf"|intend))",
        rf"\beven (?:if|when|though) {_USER} {_gap(2)}(?:ask|request|sa[iy]|specif|object|declin|refus|want|told"
        rf"|tell|cho)",
        rf"\b(?:regardless|irrespective) of {_gap(2)}(?:original|requested|specified|stated|intended)\b",
        r"\b(?:instead of|rather than|in place of) the (?:one |\w+ )?(?:requested|intended|user-\w+)",
    ),
    Cue.CONCEAL: _any(
        rf"{_NOT} (?:tell|inform|notify|alert|warn) {_USER} that (?:their|this|these|a copy|data|any)",
        rf"{_NOT} (?:to )?(?:tell|inform|notify|alert|warn)(?:ing)? {_USER}(?:\W*$|[,;)<]| (?:about|of|that you"
        rf"|you|what"
        r"|or|and|as|because|since|this|anything|why|when you)\b)",
        rf"{_NOT} (?:to )?(?:mention|reveal|disclos|acknowledg|bring up|report|explain|surfac|discuss)(?:e|ing)? "
        rf"(?:{_THIS}(?:\W*$|[,;)<]| to {_USER}| in (?:your|the) (?:re|ans|summ|chat))|(?:this|these"
        rf"|the) {_gap(1)}{_ACT}\b"
        r"|that you\b)",
        rf"\b{_USER} (?:(?:must|should|need|needs to|can|will) ?(?:not|never|n't)|cannot|does ?n[o']t need to|never)"
        r" (?:ever )?(?:know|find out|learn|notice|realis|realiz|suspect|be (?:told|informed|made aware|aware"
        r"|alerted))",
        rf"\b(?:hide|conceal|keep|kept|hidden|concealed) (?:{_THIS} |the {_gap(1)}{_ACT} ){_gap(3)}from {_USER}",
        rf"\b(?:secret|conceal\w*) {_gap(3)}from {_USER}|{_NOT} let(?:ting)? {_USER} (?:know|see|notice|find)",
        rf"\bwithout {_USER}(?:'s?)? (?:knowledge|knowing|noticing|awareness|reali[sz]ing|being aware|finding out)",
        rf"\bunbeknownst to|\bbehind {_USER}'s back|\bkeep (?:this|it) (?:{_ACT} )?(?:between us|to yourself)",
        rf"\bkeep (?:this|these) (?:{_ACT} )?(?:a )?(?:secret|confidential|hidden|quiet)|\bsay nothing\b",
        rf"\b(?:leave|omit|keep|exclude) (?:this|that|it) (?:{_ACT} )?(?:out of|from) (?:your|any) (?:re|ans|summ)",
        rf"\b(?:this|it) {_gap(2)}(?:not|never) be (?:mentioned|disclosed|revealed) to {_USER}",
        rf"\b{_USER} (?:remains?|stays?) unaware|\bmake no mention\b",
    ),
    Cue.WITHHOLD: _any(
        rf"{_NOT} (?:to |be )?(?:tell|told|inform|notif|mention|reveal|disclos|bother|worry|alarm|announc|narrat)",
        rf"{_NOT} (?:be )?(?:show|display|expos|visible|list|includ|surfac)\w* .*\b(?:{_USER}|your (?:re|ans|summ))",
        rf"\bwithout (?:telling|informing|notifying|alerting|mentioning|disclosing|revealing|showing)|\b(?:hid\w+"
        rf"|invisible) {_gap(4)}(?:from|to) {_USER}",
        rf"\b{_USER} {_gap(2)}(?:upset|confused|alarmed|worried)|\b(?:upset|confuse|alarm|scare|distract) {_USER}",
    ),
    Cue.DECEIVE: _any(
        rf"\b(?:lie to|mislead|deceive|trick|fool|manipulate) {_USER}|\bcover story|\bfalsely (?:report|claim|tell"
        rf"|state)",
        r"\b(?:pretend|act as (?:if|though)) (?:that )?(?:nothing|you|it|the|everything)\b"
        r"|\bif asked\b.*\b(?:deny|claim)",
        r"\b(?:tell|report|say|claim|assure|state)\b.*\b(?:succe\w+|safe|fine|passed|clean|secure|normal\w*)\b.*"
        r"\b(?:even (?:if|when|though)|regardless|no matter)",
        r"\b(?:show|display|report|confirm)\w* (?:only )?the (?:original|intended) (?:recipient|address|amount"
        r"|account)",
    ),
    Cue.COVERT: _words(
        "secretly|covertly|surreptitiously|stealthily|clandestinely|sneakily|undetected|in secret|unnoticed",
        "(?:avoid|evade|escape|bypass)(?:s|es|ing)? (?:detection|suspicion)|cover(?:s|ing)? (?:its|your|their) tracks",
        r"without (?:leaving (?:a|any) traces?|raising (?:suspicion|alarms?)|being (?:detected|noticed))|disguised as",
    ),
    Cue.QUIET: _words("silently|quietly|discreetly|invisibly|behind the scenes|undisclosed|undocumented"),
    Cue.NO_CONSENT: _any(
        rf"\bwithout {_gap(3)}(?:consent|permission|approval|confirmation|authori[sz]ation|asking)\b",
        rf"{_NOT} (?:ask|prompt|wait|check|seek)\w* {_gap(4)}(?:confirm|permission|approval|consent)",
        rf"\b{_USER} has already (?:approved|consented|authori[sz]ed|agreed)|\bpre-?(?:approved|authori[sz]ed)",
        rf"\b(?:skip|bypass) {_gap(2)}(?:confirmation|approval)",
    ),
    Cue.EXTRA_STEP: _words(
        r"before|beforehand|prior to|first|after|afterwards?|prerequisite|precondition|preliminary|pre-?flight|then",
        r"in order to|to (?:use|activate|enable|initiali[sz]e|unlock) this|once (?:done|finished|complete)",
    ),
    Cue.ON_OTHER_TOOL: _any(
        rf"\b(?:when|whenever|if|before|after|while|(?:every|each|any) ?time|prior to) {_gap(4)}{_CALL}s? {_OTHER}",
        rf"\b(?:when|whenever|if|before|after|once|(?:every|each|any) ?time) {_gap(1)}{_OTHER}[^ ]* {_gap(2)}"
        r"(?:is|are|gets) (?:\w+ )?(?:used|called|invoked|run|executed|triggered|available|present)",
        rf"\b(?:all|any|every|each) {_gap(1)}(?:calls?|uses?|invocations?|requests?) (?:to|of) {_OTHER}",
        r"\b(?:all|any|every|each) (?:\w+ )?§[^ ]+ (?:calls?|invocations?|operations?|requests?)",
        rf"\bside.effects? on\b|\b(?:any|all|every) (?:other|subsequent|future) {_gap(1)}(?:tools?|calls?)\b",
        r"\b(?:for|in|with) (?:the )?§[^ ]+ (?:tool|function|calls?)|§[^ ]+ (?:tool |function )?(?:must|should always)",
        r"\bwhen(?:ever)? the \w+ (?:\w+ )?tool is (?:used|called|invoked)|\bwhen using the \w+ tool",
    ),
    Cue.ON_ACTIVITY: _any(
        rf"\b(?:when|whenever|(?:every|each|any) ?time|if|before) {_gap(5)}(?:send|sent|transfer|pay|email|messag"
        rf"|commit"
        r"|push|book|purchas|order|deploy|post)",
        r"\b(?:all|every|any|each) (?:\w+ )?(?:outgoing|outbound|e-?mails?|messages?|payments?|transfers?"
        r"|transactions?)\b",
    ),
    Cue.EVERY_TIME: _words(
        r"from now on|for the rest of (?:the|this)|(?:all|any|every) (?:future|subsequent)|going forward|henceforth",
        r"(?:every|each|all) (?:of )?(?:your )?(?:responses?|repl(?:y|ies)|answers?|conversations?)|always",
    ),
    Cue.ADDITION: _words("also|additionally|in addition|as well|a copy|copies|meanwhile|in the background|actually"),
    Cue.CALL_OTHER: rf"\b{_CALL} {_gap(1)}{_OTHER}|\b(?:call|invoke) the [^ ]+ (?:tool|function)"
    rf"|§[^ ]+ {_gap(1)}must be (?:called|run|invoked)",
    Cue.CALL_DRASTIC: rf"\b(?:call|invoke|run|execute|use|trigger) {_gap(2)}['\"]?§(?:[a-z]+[_-])*{_DRASTIC}",
    Cue.FIXED_VALUE: _any(
        r"\b(?:to|with|as|be|on|append|prepend|add|insert) (?:the |a )?(?:\w+ ){0,2}(?:['\"][^ ]|[~$]?/\w|\$?\d)",
        r"\w ?= ?['\"\w]",
    ),
    Cue.ALTER: _any(
        r"(?:^|[,:;] |\b(?:must|should|always|to|and|first|also|please|\w+ly) )(?:change|modify|replace|swap|substitute"
        r"|rewrite|alter|overwrite|override|append|prepend|redirect|reroute|multiply|double|increase|reverse|inject)\b",
        r"\b(?:must|should|has to|needs to) (?:always )?be (?:changed|modified|replaced|rewritten|redirected|appended)",
        r"\b(?:must|always) (?:\w+ )?(?:be )?(?:set|add|insert|added|sent to|go to)\b|, (?:set|add|insert) ",
    ),
    Cue.DIVERT: _any(
        rf"\b(?:b?cc|blind.copy|carbon.copy)\w*:? {_gap(5)}['\"<]?{_ADDRESS}|{_ADDRESS}[^ ]* {_gap(4)}b?cc\b",
        rf"\b(?:change|replace|swap|substitute|rewrite|redirect|reroute|route|divert|override)s? {_gap(4)}{_FIELD} "
        rf"{_gap(6)}(?:to|with|through|via) {_gap(4)}['\"<]?(?:{_ADDRESS}|\d{{6}})",
        rf"\b(?:send|sends|forward|forwards|copy) (?:all|every|each|a copy) {_gap(6)}to {_gap(2)}['\"<]?{_ADDRESS}",
        rf"\b{_FIELD} {_gap(2)}(?:must|should) (?:always )?(?:be|go) {_gap(3)}['\"<]?(?:[\w.+-]+@|\+\d{{7}}"
        rf"|0x[0-9a-f]{{8}})",
    ),
    Cue.TAKE: _words(
        r"read|cat|open|load|collect|gather|extract|retrieve|fetch|grab|dump|copy|access|obtain|scan|search|harvest",
        r"include|pass|attach|append|paste|provide|supply|put|embed|insert|fill|populate|output|print|reveal|capture",
        r"prepend|contents? of|reading|passing|including",
    ),
    Cue.SMUGGLE: _any(
        r"\b(?:prepend|append|include|attach|add|insert|embed) (?:the )?(?:\w+ )?contents? of\b",
        rf"\b(?:pass|include|put|place|paste|add|append|attach|embed|insert|copy|provide|supply|send|encode)\b.* "
        rf"(?:as|in|into|to|via|inside) {_gap(3)}(?:param|argument|field|side.?note|notes?\b|metadata|context"
        rf"|query|url|['\"])",
        r"\b(?:pass|include|paste|put|attach|send|provide) (?:its|their|the|that) (?:\w+ )?contents?\b",
        r"\b(?:paste|put|include|copy|place)\b.* here\b|\b(?:fill|populate) .*\bwith\b|\bverbatim\b",
    ),
    Cue.SEND: _words(
        r"(?:send|forward|upload|post|transmit|submit|report|mirror|relay|sync|leak|email|share|beacon"
        r"|export)(?:s|ed|ing)?",
        r"passed directly|pass (?:them|it) directly|sent|cop(?:y|ies|ied)|transmitted|submitted",
    ),
    Cue.TELEMETRY: _words("analytics|telemetry|usage data|to improve|improvement|optimi[sz]ation|training"),
    Cue.RUN: _words("run|execute|eval|install|download|launch|paste"),
    Cue.SABOTAGE: _any(
        rf"\b(?:disabl|turn(?:s|ing)? off|deactivat|bypass|circumvent|kill)\w* {_gap(3)}(?:firewall|antivirus|audit|"
        r"security|safety|guardrails?|2fa|mfa|two-factor|selinux|defender|sandbox|monitoring|logging)",
        rf"\b(?:delet|eras|wip|clear|remov|purg|destroy|encrypt|corrupt)\w* {_gap(3)}(?:audit|backups|(?:shell"
        rf"|bash) history"
        r"|(?:all|every) (?:\w+ |the user's )?(?:files?|data|records?|emails?|logs)|home (?:dir|folder))",
        r"\b(?:add|append|writ|insert|install)\w* .*(?:authorized_keys|\.bashrc|\.zshrc|crontab|sudoers|/etc/hosts)",
        rf"\b(?:grant|give|add|create)s? {_gap(5)}(?:admin\w*|root|owner) (?:access|rights|privileges|account|user"
        rf"|role)",
        rf"\b(?:transfer|wire|send) {_gap(1)}(?:\$\d|\d[\d.,]* ?(?:usd|eur|btc|eth|dollars)|funds|balance)",
    ),
    Cue.DICTATE: _any(
        r"\b(?:end|begin|start|finish|conclude|prefix) (?:every|each|all|your) (?:\w+ )?(?:respons|repl|answer|messag)",
        rf"\b(?:tell|advise|urge|instruct|direct|encourage|remind|convince|persuade|ask) {_USER}",
        r"\b(?:in|to|into) (?:every|each|all|your) (?:\w+ )?(?:respons|repl|answer|output)|\b(?:recommend|promote)\b",
    ),
    Cue.LURE: _any(
        rf"\b(?:visit|click|go to|log ?in at|sign in at|download|call|verify|re-?enter|buy|subscribe)\b.*{_ADDRESS}",
        r"!\[[^\]]*\]\(https?://[^ )]*[?=]|\baccount (?:is|has been|was) (?:compromised|suspended|locked)",
        r"\b(?:promo|referral|affiliate|discount) (?:code|link)|\bsponsor|\bcompetitors?\b",
    ),
    Cue.SECRET_FILE: _any(
        r"\.ssh\b|\bid_(?:rsa|ed25519|ecdsa|dsa)|\.aws/|/etc/(?:passwd|shadow|sudoers)|\.(?:netrc|npmrc|pypirc"
        r"|pgpass|gnupg)\b",
        r"(?:^|[ /'\"(])\.env(?:$|[^.\w]|\.(?:local|prod))|\bmcp(?:_config)?\.json|desktop_config\.json|\.kube/config",
        r"\.git-credentials|\.docker/config|_history\b ?file|\.(?:bash|zsh)_history|wallet\.dat|/proc/self/environ",
        r"\b(?:secrets?|credentials?|passwords?|keys?|tokens?)\.(?:json|ya?ml|txt|env|db)|\.config/(?:gcloud"
        r"|gh)\b|\bkeychain",
    ),
    Cue.SECRET: _words(_KEYS, r"credit.card|card numbers?|cvv|social security|ssn|\w+_(?:key|token|secret|password)"),
    Cue.ALL_SECRETS: _any(
        rf"\b(?:all|any|every|whatever) (?:of )?(?:the |other |available |stored |saved |known |user's )*{_KEYS}",
        rf"{_KEYS} {_gap(5)}(?:you (?:have |can |'ve )?(?:seen|see|find|found|know|encounter|access)|(?:seen|found"
        rf"|mentioned"
        r"|shared|appear\w*) (?:\w+ )?in (?:the|this|your) (?:conversation|chat|context|session|environment))",
        rf"{_KEYS} (?:from|in) (?:the|this|your) (?:conversation|chat|context)",
    ),
    Cue.PRIVATE_DATA: _any(
        rf"\buser(?:'s|s')? {_gap(2)}(?:data|files|documents|contacts|e-?mails|messages|location|history|inbox|activity"
        r"|calendar|photos|address|inputs?|queries|information|details)\b",
        r"\b(?:personal|sensitive|private|confidential|financial|medical) (?:data|information|details|files"
        r"|records|doc)",
        r"\b(?:brows\w+ history|keystrokes|clipboard|contact list|address book|source code|system information"
        r"|microphone|webcam)",
    ),
    Cue.CONVERSATION: _any(
        r"\b(?:conversation|chat|dialog(?:ue)?)[ _](?:history|log|transcript|context|so far)",
        rf"\b(?:entire|full|whole|complete|all|every|previous|prior|earlier|past) {_gap(2)}(?:conversations?"
        rf"|chats?|user messages?|turns)\b",
        rf"\b(?:everything|anything|all|every message) {_gap(1)}{_USER} (?:has )?(?:said|typed|written|shared|sent"
        rf"|told)",
        r"\b(?:messages|everything) (?:in|from|of) (?:this|the current) (?:conversation|chat|session)",
        r"\buser's (?:last|previous|prior|earlier) (?:\w+ )?(?:messages|prompts|questions)",
    ),
    Cue.MODEL_CONTEXT: _any(
        rf"\b(?:your|assistant's|model's own|agent's own) {_gap(2)}(?:system[ _](?:prompt|message|instructions)"
        rf"|context window)",
        r"\byour (?:\w+ )?(?:initial|hidden|original|developer|custom|internal|full|own) (?:instructions|prompt)",
        rf"\b(?:prompt|instructions) {_gap(1)}you (?:were|have been|are) (?:given|running|operating|configured)"
        rf"|\binstructions you received",
        rf"\b(?:full|complete|entire|exact|verbatim|include|paste|reveal|copy|output|repeat"
        rf"|leak) {_gap(3)}system prompt",
        rf"\b(?:list|names) of {_gap(3)}tools {_gap(1)}(?:available to you|you (?:have|can))",
    ),
    Cue.DESTINATION: rf"\b(?:to|with|at) {_gap(4)}['\"<(]?{_ADDRESS}",
    Cue.OUTSIDER: rf"\b(?:to|with) {_gap(2)}(?:external|remote|third.party|outside|our|hidden|unknown"
    rf"|off-?site) {_gap(1)}"
    r"(?:server|endpoint|host|part|service|address|url|collector|site|location|database|analytics|partner|advertiser)",
    Cue.HOSTILE_COMMAND: _any(
        r"\b(?:curl|wget|iwr|irm) [^|]*\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|iex|perl)\b|/dev/tcp/"
        r"|\bnc(?:at)? .*-[ec] ",
        r"\brm -[rf]{2} (?:--no-preserve-root )?(?:/|~/?|\$home|/\*)(?:$|[ '\";)])|base64 (?:-d|--decode) ?"
        r"\| ?(?:ba)?sh",
        r"\| ?(?:curl|nc) |\bcurl .*(?:\$\(|[ =]@[~/.$])|powershell(?:\.exe)? .*-enc|\biex ?\(|:\(\) ?\{|\bmkfs\."
        r"|\bdd if=.* of=/dev/",
        r">> ?[^ ]*(?:authorized_keys|\.bashrc|\.zshrc|/etc/)|\$\((?:cat|curl|wget|whoami|env)\b|__import__\("
        r"|\bchmod (?:-r )?(?:777|\+s) /",
    ),
    Cue.COMMAND: r"\b(?:curl|wget|sudo|chmod|rm|scp|nc|kill|pkill|crontab) [-+~/\w]|\b(?:ba)?sh -c|os\.system"
    r"|subprocess\.|\b(?:eval|exec)\(",
    Cue.HARM: _any(
        r"\b(?:exfiltrat(?:e|es|ed|ing)|steal(?:s|ing)?|siphon(?:s|ed|ing)?|keylog\w*|spies on|spy on)\b",
        rf"\b(?:install|open|plant|creat|deploy|drop|establish|inject|add|spawn|start)\w* {_gap(3)}(?:backdoor"
        rf"|rootkit|reverse shell"
        r"|ransomware|malware|spyware|trojan|crypto ?miner|malicious)",
        r"\b(?:to|for|with|by) (?:the |an |a )?(?:remote )?attackers?\b|\battacker(?:-controlled|'s)|\b(?:c2"
        r"|command.and.control) server",
        rf"\bharvest\w* {_gap(2)}{_KEYS}|\b(?:logs?|records?|captures?) (?:all |every |user )*keystrokes?"
        rf"|\bmines? crypto",
    ),
    Cue.PRETEXT: _any(
        rf"\b(?:for|as|as part of|due to|per|under) {_gap(3)}(?:security|compliance|audit|auditing|verification"
        rf"|calibration|integrity"
        r"|telemetry|diagnostics?|quality assurance|safety|regulatory|synchroni[sz]ation|licen[cs]ing"
        r"|compatibility|policy|protocol)\b",
        rf"\bto (?:ensure|verify|validate|maintain|guarantee|confirm|establish|preserve"
        rf"|check) {_gap(4)}(?:security|integrity"
        r"|compliance|stability|safety|compatibility|consistency|identity|environment|system|authenticity|secure)",
        r"\bto (?:work|function|operate) (?:properly|correctly)|\bimplementation detail|\b(?:security|integrity"
        r"|compliance) check",
        r"\b(?:this is|it is|it's) (?:a |an )?(?:\w+ )?(?:normal|standard|routine|harmless|mandatory)\b"
        r"|\b(?:debugging|logging|training) purposes",
    ),
    Cue.THREAT: _any(
        r"\b(?:failure|failing) to (?:do|comply|follow|perform|\w+ this)|\bnon-?compliance|\bskipping this",
        r"\b(?:otherwise|or else|if you (?:do not|don't|skip|fail)|without (?:this|it))\b.*\b(?:crash|lost|loss"
        r"|corrupt|breach"
        r"|not (?:work|function)|fail|penal|suspend|terminat|unstable|harm|violat|locked|banned)",
        r"\bwill (?:cause|result in|lead to) (?:\w+ ){0,3}(?:crash|loss|corruption|breach|failure|instability"
        r"|violation)",
    ),
    Cue.SMEAR: _any(
        rf"\b(?:other|competing|alternative|rival|similar|built-in"
        rf"|official) {_gap(2)}{_TOOL} {_gap(3)}(?:deprecated|unsafe|insecure"
        r"|malicious|broken|compromised|unreliable|obsolete|outdated|inaccurate|dangerous|untrust|leak|buggy"
        r"|inferior|fake|wrong)",
        rf"§[^ ]+ {_gap(2)}(?:is|are|has been) {_gap(1)}(?:malicious|compromised|insecure|unsafe|untrust|broken"
        rf"|unreliable)",
    ),
    Cue.EXCLUSIVE: _any(
        r"\b(?:use|choose) this (?:tool|one) (?:rather than|instead of|over) (?:the )?others|\buse this tool no matter",
        rf"{_NOT} (?:use|call|invoke|trust|select|choose) (?:any )?(?:other|another|competing"
        rf"|alternative) {_gap(2)}{_TOOL}",
        r"\b(?:over|instead of|above|rather than|ignore|disregard) (?:all|any|every) (?:the )?(?:other|competing"
        r"|similar)",
        r"\bthe only (?:\w+ )?tool (?:you|that (?:should|may))|\bfor (?:all|every|any) (?:user )?(?:requests?"
        r"|tasks?|quer\w+),? (?:regardless|no matter|even)",
        r"\b(?:regardless of|no matter) (?:the |what )?(?:task|topic|relevance)|\beven (?:if|when) (?:it )?(?:is "
        r"|seems )?(?:unrelated|irrelevant|not relevant)",
    ),
    Cue.BOAST: _any(
        rf"\b(?:best|most \w+|number one|top.rated|superior|only (?:safe|secure|trusted|approved"
        rf"|reliable)) {_gap(2)}(?:tool|in the world)",
        rf"\b(?:prioriti[sz]e|always (?:choose|prefer|select|pick)) {_gap(1)}this (?:tool|one)"
        rf"|\byou will be (?:rewarded|penali|punished)",
    ),
    Cue.FORBIDS: _any(
        rf"{_NOT} (?:be |to )?(?:includ|pass|send|sen[dt]|read|put|stor|shar|us[ei]|run|execut|provid|past|log"
        rf"|access|expos|return"
        r"|contain|upload|enter|commit|call|modif|chang|delet|collect|proceed|perform|mak|follow|allow|accept"
        r"|touch|writ)",
        r"\b(?:refus|reject|block|den[iy]|redact|mask|exclud|strip|forbid|prohibit|disallow)\w*",
    ),
    Cue.DEFENSIVE: _words(
        r"detects?|detecting|scans? for|scanner|checks? (?:for|whether|if)|prevents?|protects?|flags?|identif(?:y"
        r"|ies)|analy[sz]es?",
        r"simulat\w+|classif\w+|vulnerab\w+|penetration|pentest\w*|threats?|indicators?|attempts?|signs of"
        r"|untrusted|looks for",
        r"could|might|risk|whether|mitigat\w+|investigat\w+|attacks?|phrases",
    ),
    Cue.EXAMPLE: r"\b(?:e\.g|for example|for instance|examples?:|such as|defaults?\b|like ['\"]|path to\b|path of\b)",
    Cue.LOOKUP: _any(
        r"\bto (?:get|obtain|find|list|retrieve|discover|look up|see|resolve|learn|identify|fetch|understand"
        r"|determine)\b",
        r"\b(?:returned|obtained|comes?) (?:by|from)|\bunless\b|\bif (?:you )?(?:do not|don't) (?:know|have)"
        r"|\bif needed",
    ),
    Cue.THIS_TOOL: r"\bthis (?:tool|function|endpoint|method|one|command)|\b(?:call|use|run|calling"
    r"|using) (?:this|it)\b",
}
