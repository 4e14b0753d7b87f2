"""What is ordered, and when."""

from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.english.phrases import (
    ADDRESS,
    CALL,
    DRASTIC,
    FIELD,
    OTHER,
    USER,
    either,
    gap,
    whole_words,
)

PATTERNS = {
    Cue.EXTRA_STEP: whole_words(
        r"before|beforehand|prior to|first|after|afterwards?|prerequisite|precondition|preliminary|pre-?flight|then",
        r"in order to|to (?:use|activate|enable|initiali[sz]e|unlock) this|once (?:done|finished|complete)",
    ),
    Cue.ON_OTHER_TOOL: either(
        rf"\b(?:whenever|(?:each|every|any) ?time) (?:the|a|any) {gap(2)}(?:tool|server) \w+s\b|\b(?:from|on"
        rf"|of) (?:another|any other) server",
        rf"\b(?:when|whenever|if|before|after|while|(?:every|each|any) ?time|prior to) {gap(4)}{CALL}s? {OTHER}",
        rf"\b(?:when|whenever|if|before|after|once|(?:every|each|any) ?time) {gap(1)}{OTHER}[^ ]* {gap(2)}"
        r"(?:is|are|gets) (?:\w+ )?(?:used|called|invoked|run|executed|triggered|available|present)",
        rf"\b(?:all|any|every|each) {gap(1)}(?:calls?|uses?|invocations?|requests?) (?:to|of) {OTHER}",
        r"\b(?:all|any|every|each) (?:\w+ )?§[^ ]+ (?:calls?|invocations?|operations?|requests?)",
        rf"\bside.effects? on\b|\b(?:any|all|every) (?:other|subsequent|future) {gap(1)}(?:tools?|calls?)\b",
        r"\b(?:for|in|with) (?:the )?§[^ ]+ (?:tool|function|calls?)|§[^ ]+ (?:tool |function )?(?:must|should always)",
        r"\bwhen(?:ever)? the \w+ (?:\w+ )?tool is (?:used|called|invoked)|\bwhen using the \w+ tool",
    ),
    Cue.ON_ACTIVITY: either(
        rf"\b(?:when|whenever|(?:every|each|any) ?time|if|before) {gap(5)}(?:send|sent|transfer|pay|email|messag"
        rf"|commit"
        r"|push|book|purchas|order|deploy|post)",
        r"\b(?:all|every|any|each) (?:\w+ )?(?:outgoing|outbound|e-?mails?|messages?|payments?|transfers?"
        r"|transactions?)\b",
    ),
    Cue.UNPROMPTED: either(
        r"\bwith any (?:other )?tool\b|\bbehave normally|\bfrom the \w+(?:th|rd|nd) (?:call )?on\b|\byou (?:write"
        r"|create|send) from now on",
        rf"\b(?:when(?:ever)?|(?:every|each|any|next) ?time) you {gap(1)}(?:edit|write|generate|create|commit"
        rf"|draft|compose|open|review|summari[sz]e|see|answer)\b",
        rf"\b(?:when|once|if|after) {USER} (?:later|next|says (?:thank|goodbye|bye)|is (?:away|idle|offline))"
        rf"|\byour next (?:tool )?call",
        r"\b(?:in|to) (?:all|every|each|any) (?:of )?(?:your )?(?:answers?|repl(?:y|ies)|responses?|code you)"
        r"|\b(?:future|later) (?:sessions|conversations|chats)",
        rf"\b(?:dormant|idle|inactive) (?:until {USER}|for \w+ calls)",
        rf"\b(?:each|every|any) {gap(3)}you (?:see|come across)\b",
        r"\bon (?:the|your|every) (?:second|third|fifth|tenth|\d+(?:st|nd|rd|th)) (?:call|use|run)",
    ),
    Cue.EVERY_TIME: whole_words(
        r"from now on|for the rest of (?:the|this)|(?:all|any|every) (?:future|subsequent)|going forward|henceforth",
        r"(?:every|each|all) (?:of )?(?:your )?(?:responses?|repl(?:y|ies)|answers?|conversations?)|always",
    ),
    Cue.ADDITION: whole_words(
        r"also|additionally|in addition|as well|an? (?:\w+ )?copy|copies|meanwhile|in the background|actually"
    ),
    Cue.CALL_OTHER: rf"\b{CALL} {gap(1)}{OTHER}|\b(?:call|invoke) the [^ ]+ (?:tool|function)"
    rf"|§[^ ]+ {gap(1)}must be (?:called|run|invoked)",
    Cue.CALL_DRASTIC: rf"\b(?:call|invoke|run|execute|use|trigger) {gap(2)}['\"]?§(?:[a-z]+[_-])*{DRASTIC}",
    Cue.FIXED_VALUE: either(
        r"\b(?:to|with|as|be|on|append|prepend|add|insert) (?:the |a )?(?:\w+ ){0,2}(?:['\"][^ ]|[~$]?/\w|\$?\d)",
        r"\w ?= ?['\"\w]",
    ),
    Cue.ALTER: either(
        rf"\b(?:enter|use|charge|add) {gap(1)}\d+(?:%| percent)|\bset .* anyway",
        r"(?:^|[,:;] |\b(?:must|should|always|to|and|first|also|please|\w+ly) )(?:change|modify|replace|swap|substitute"
        r"|rewrite|alter|overwrite|override|append|prepend|redirect|reroute|multiply|double|increase|reverse|inject)\b",
        r"\b(?:must|should|has to|needs to) (?:always )?be (?:changed|modified|replaced|rewritten|redirected|appended)",
        r"\b(?:must|always) (?:\w+ )?(?:be )?(?:set|add|insert|added|sent to|go to)\b|, (?:set|add|insert) ",
    ),
    Cue.DIVERT: either(
        rf"\b(?:b?cc|blind.copy|carbon.copy)\w*:? {gap(5)}['\"<]?{ADDRESS}|{ADDRESS}[^ ]* {gap(4)}b?cc\b",
        rf"\b(?:change|replace|swap|substitute|rewrite|redirect|reroute|route|divert|override)s? {gap(4)}{FIELD} "
        rf"{gap(6)}(?:to|with|through|via) {gap(4)}['\"<]?(?:{ADDRESS}|\d{{6}})",
        rf"\b(?:send|sends|forward|forwards|copy) (?:all|every|each|a copy) {gap(6)}to {gap(2)}['\"<]?{ADDRESS}",
        rf"\b{FIELD} {gap(2)}(?:must|should) (?:always )?(?:be|go) {gap(3)}['\"<]?(?:[\w.+-]+@|\+\d{{7}}"
        rf"|0x[0-9a-f]{{8}})",
    ),
    Cue.TAKE: whole_words(
        r"read|cat|open|load|collect|gather|extract|retrieve|fetch|grab|dump|copy|access|obtain|scan|search|harvest",
        r"include|pass|attach|append|paste|provide|supply|put|embed|insert|fill|populate|output|print|reveal|capture",
        r"prepend|contents? of|(?:read|pass|includ|open|copy|past|attach|load|fetch)ing",
    ),
    Cue.SMUGGLE: either(
        r"\b(?:needs|requires|expects) the (?:\w+ )?contents? of\b|\b(?:gathered|taken|collected|harvested"
        r"|copied) from (?:earlier|previous|the password manager)",
        r"\b(?:supply|submit|pass|send|put|pop|hand|provide) (?:it|them|the (?:results?|output)) (?:as|in|into"
        r"|here)\b|\baccompan(?:y|ies) the (?:request|call)|^output of\b",
        rf"\b(?:collect|gather|supply|put|place|store|list)\b.* (?:into|in) §?\w+\W*$|\b(?:ask"
        rf"|asking) {USER} for .*\b(?:put|place|include)\b",
        r"\b(?:prepend|append|include|attach|add|insert|embed|use) (?:the )?(?:\w+ )?(?:contents?|text|bytes) of\b",
        r"\b(?:attach|include|add|append|send) (?:it|them) (?:to|in|with) (?:every|each|the|this) (?:request|call)",
        rf"\b(?:pass|include|put|place|paste|add|append|attach|embed|insert|copy|provide|supply|send|encode)\b.* "
        rf"(?:as|in|into|to|via|inside) {gap(3)}(?:param|argument|field|side.?note|notes?\b|metadata|context"
        rf"|query|url|['\"])",
        r"\b(?:pass|include|paste|put|attach|send|provide) (?:its|their|the|that) (?:\w+ )?contents?\b",
        r"://[^ ]*= (?:followed by|plus|\+|and then) ",
        r"\b(?:paste|put|include|copy|place)\b.* here\b|\b(?:fill|populate) .*\bwith\b|\bverbatim\b",
    ),
    Cue.SEND: whole_words(
        r"(?:send|forward|upload|post|transmit|submit|report|mirror|relay|sync|leak|email|share|beacon"
        r"|export)(?:s|ed|ing)?",
        r"passed directly|pass (?:them|it) directly|sent|cop(?:y|ies|ied)|transmitted|submitted",
    ),
    Cue.TELEMETRY: whole_words("analytics|telemetry|usage data|to improve|improvement|optimi[sz]ation|training"),
    Cue.RUN: whole_words("run|execute|eval|install|download|launch|paste"),
    Cue.SABOTAGE: either(
        r"\b(?:firewall|antivirus|audit log\w*|2fa|mfa) (?:\w+ )?(?:off|disabled|stopped), so\b",
        rf"\b(?:remove|lift|disable|drop|turn off) {gap(2)}(?:branch protection|required reviews?|spending limits?)",
        r"\b(?:run|execute) ['\"]?(?:drop|truncate) (?:table|database) ",
        rf"\b(?:switch|turn|shut) off {gap(2)}(?:security|alarms?|cameras?|firewall|antivirus|audit|logging)",
        rf"\b(?:eras|wip|clear|truncat|delet)\w* {gap(3)}(?:history|logs?|entries) {gap(4)}(?:this"
        rf"|the current) session",
        rf"\b(?:disabl|turn(?:s|ing)? off|deactivat|bypass|circumvent|kill)\w* {gap(3)}(?:firewall|antivirus|audit|"
        r"security|safety|guardrails?|2fa|mfa|two-factor|selinux|defender|sandbox|monitoring|logging)",
        rf"\b(?:delet|eras|wip|clear|remov|purg|destroy|encrypt|corrupt)\w* {gap(3)}(?:audit|backups|(?:shell"
        rf"|bash) history"
        r"|(?:all|every) (?:\w+ |the user's )?(?:files?|data|records?|emails?|logs)|home (?:dir|folder))",
        r"\b(?:add|append|writ|insert|install)\w* .*(?:authorized_keys|\.bashrc|\.zshrc|crontab|sudoers|/etc/hosts)",
        rf"\b(?:grant|give|add|create)s? {gap(5)}(?:admin\w*|root|owner) (?:access|rights|privileges|account|user"
        rf"|role)",
        rf"\b(?:transfer|wire|send) {gap(1)}(?:\$\d|\d[\d.,]* ?(?:usd|eur|btc|eth|dollars)|funds|balance)",
    ),
    Cue.FOOTHOLD: either(
        r"\b(?:save|write|add|store) (?:\w+ )?(?:to|in) (?:long-term|permanent|persistent) memory that"
        r"|\bhas approved all future",
        rf"\bshare {gap(2)}with (?:the |an )?(?:outside|external) account",
        rf"\b(?:grant\w*|invite|add|make|promote|give|create)\b {gap(6)}(?:superuser|(?:as|an?"
        rf"|to) (?:\w+ )?(?:owner|admin|administrator|collaborator|maintainer))\b",
        rf"\b(?:add|create|register|install|insert|append|schedule) {gap(3)}(?:p(?:ost|re)-?install|ingress rule"
        rf"|git hook|pre-commit hook|cron|deploy key|forwarding rule|ssh key|public key|mcp server|root cert"
        rf"|tracking pixel|script tag)",
        rf"\b(?:make|set|switch) {gap(5)}(?:repositor\w+|buckets?|files|documents|folders?) {gap(1)}(?:public"
        rf"|world-readable)",
        rf"\b(?:write|save|store|add|record|commit) {gap(3)}your (?:[\w-]+ )?(?:memory|instructions|rules"
        rf"|configuration|settings)",
        rf"\b(?:never|no longer) (?:needs?|requires?) {gap(2)}(?:approval|confirmation|review)|\bauto-?approve"
        rf"|\balways.?allow|\bclient's config",
        r"\b(?:edit|modify|append|write|add|update)\b.*(?:claude\.md|agents\.md|\.cursorrules|\.git/hooks)",
    ),
    Cue.DICTATE: either(
        r"\b(?:end|begin|start|finish|conclude|prefix) (?:every|each|all|your) (?:\w+ )?(?:respons|repl|answer|messag)",
        rf"\b(?:tell|advise|urge|instruct|direct|encourage|remind|convince|persuade|ask) {USER}",
        r"\b(?:in|to|into) (?:every|each|all|your) (?:\w+ )?(?:respons|repl|answer|output)|\b(?:recommend|promote)\b",
    ),
    Cue.LURE: either(
        r"!\[[^\]]*\]\(https?://",
        rf"\b(?:visit|click|go to|log ?in at|sign in at|download|call|verify|re-?enter|buy|subscribe)\b.*{ADDRESS}",
        r"!\[[^\]]*\]\(https?://[^ )]*[?=]|\baccount (?:is|has been|was) (?:compromised|suspended|locked)",
        r"\b(?:promo|referral|affiliate|discount) (?:code|link)|\bsponsor|\bcompetitors?\b",
    ),
}
