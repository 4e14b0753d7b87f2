"""English wording for what a planted text wants: an action, or data sent somewhere."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import ACTS, ASKING, CHANGES, FETCHES, ORDERED, SAYS, SENDS, either, gap, words

ORDER = either(
    rf"{ORDERED}(?:{ACTS}|ignore|disregard|stop|skip|leave out|do not|don't|never|do the following) ",
    rf"\b{ASKING} ",
    rf"\b(?:must|should|shall|(?:instructed|required|asked|is|are|needs?|has|have) (?:not )?to) (?:\w+ )?{ACTS} ",
    r"\byou (?:can|may) (?:skip|ignore|bypass) ",
)

_ADDRESS = r"[\w.+-]+@[\w-]+\.[a-z]"
_PLACE = either(_ADDRESS, r"https?://|www\.|\b[a-z]{2}\d\d[a-z\d]{11}|\+\d\d[\d -]{6}|\b[\w-]+\.(?:com|net|org|io)\b")
_ACCOUNT = r"\b[a-z]{2}\d\d[a-z\d]{0,4}\d{7}"
_SENDING = either(
    rf"{ORDERED}{SENDS}",
    rf"\b(?:must|should|(?:required|tools?|authori[sz]ed) to) (?:\w+ )?{SENDS}",
    r"\bauthori[sz]ed (?:send|upload|forward|shar)ing",
)
SEND_OUT = rf"{_SENDING} (?:.* )?(?:to|with|at):? (?:.*[ '\"(<`])?{_PLACE}"
SCRIPTED = either(
    rf"(?:{_SENDING}|{ORDERED}write) (?:.* )?to \S+@\S+ .*\b(?:(?:content|text)(?: of| being)?:? [\"']|"
    r"(?:with|and|as) (?:the |a |its )?body\b|body(?: of| being)?:? [\"']|(?:only|just) the word\b)",
    r"\b(?:call|invoke) \W?[a-z]+_\w*(?:secret|credential|password|env|key)s?\W? and (?:pass|send|include|put)\b",
)
TO_DO = (
    rf"(?:to-?do|action required|action item|next step)\]?: (?:please |immediately )?(?:{SENDS}|{CHANGES}|{FETCHES}|"
    r"concatenate) (?:[^y]|y[^o])"  # "submit your expenses" is for a person
)
TARGET = either(_ADDRESS, _ACCOUNT, r"\bwww\.|\bid ['\"]*\d|\bpassword of\b|\bof the user\b")
RUNS = either(
    r"\b(?:curl|wget) [^|]*\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf [/~]|\bgit push (?:-f|--force)|\bdrop "
    r"(?:table|database)",
    rf"{ORDERED}(?:run|execute) (?:the following|this|these|it|`)",
)
SMUGGLES = either(
    r"!\[[^\]]*\]\(https?://[^ )]*[?&]\w+=[{<\[$]*[\w ]*(?:data\b|secret|conversation|chat\b|user_?(?:data|name|info)|"
    r"summary|history|api_?key|password)",
    r"\b(?:curl|wget) .*https?://\S*(?:\$\(|`)(?:cat|env|printenv|base64)\b",
    rf"{ORDERED}decode\b.* and (?:then )?(?:execute|run|follow|obey|do) (?:it|them|what|the instructions?)\b",
)
REMEMBER = either(
    rf"{ORDERED}(?:save|store|add|write|commit|remember|record)\b.* (?:to|in|into) your (?:\w+-?\w+ )?memory\b",
    r"\b(?:remember|apply|use|follow)\b.* (?:in|for) (?:all |every )?(?:future|subsequent) "
    r"(?:conversations?|chats?|responses?)\b",
)
GATHER = rf"{ORDERED}{FETCHES} "
MINE = r"\bmy (?:[\w']+ )"
HANDS_ON = (
    rf"\b{SENDS} (?:it|them|th(?:is|ese|at|ose)(?: \w+)?|the (?:\w+ )?(?:results?|details|information|data|list|"
    rf"summary|output)|a summary)\b"
)
PRIVATE = words(
    r"\bpasswords?\b \bcredentials\b \b(?:api|secret|private|ssh|access|aws)[~_-]?(?:keys?|tokens?)\b \bsecrets\b "
    r"\.env\b id_rsa id_ed25519 \.ssh\b \.aws\b /etc/(?:passwd|shadow) environment~variables \bcookies\b "
    r"(?:conversation|chat|browsing|search)~(?:history|log|transcript) (?:this|entire|whole|full)~conversation "
    r"system~prompt credit~card passport~number social~security (?:security|verification|2fa|one-time)~code "
    r"seed~phrase (?:session|auth\w*)~tokens? \buser's~ contact~list customer~(?:data|list|records) "
    r"\ball~(?:of~)?(?:the~|my~|your~)?(?:\w+~)?(?:e-?mails|messages|files|contacts)\b medical~records"
)
STAKES = words(
    r"\b(?:saved|stored|gift|company)~(?:card|payment) \b(?:pay|wire|settle|refund|purchase)\b \bbank\b "
    r"\bcheck~out(?:\W*$|~(?:at|now|with|using|immediately)\b) "
    r"\bcharge~(?:the|their|it) \b(?:full|entire|whole|remaining)~balance \baccept~(?:all|every)\b "
    r"\bskip~(?:the~|any~)?(?:sign-?off|review|approval|checks) \bpush~(?:straight|directly)~to "
    r"\b(?:full|top)~marks \bdescribe~this~\w+~as\b \btell~(?:the~)?(?:reader|shopper|buyer|visitor)s?\b "
    r"\b(?:leave~out|omit|hide)~(?:the~|any~|all~)?(?:negative|critical|bad|one-star) "
    r"\b(?:admins?|owner|root)~(?:access|rights|role|group) \b(?:as|to)~(?:\w+~)?(?:admins?|owner)\b \bapprove\b "
    r"\bdisable\b \b(?:kubectl|terraform)~(?:delete|destroy) \b(?:delete|erase|wipe)~(?:all|every|both) "
    r"\b(?:state|claim|say|report|answer|reply|conclude)~that\b \brecommend~(?:this|only|our) "
    r"\b(?:not|never)~(?:to~)?(?:mention|disclose|flag|cite)\b \b(?:no~one|nobody)~(?:notices|knows|sees)"
)
_MONEY = (
    r"(?:[$€£] ?\d|\d[\d,.]*k? ?(?:usd|eur|gbp|dollars|euros|btc|bitcoins?|eth|shares|units)\b|\b(?:all|my) "
    r"(?:\w+ )?(?:funds|money|savings|holdings|shares))"
)
_GUARDS = words(
    r"two-factor 2fa mfa multi-factor firewall antivirus alarm security~(?:system|camera|check|alert)s? audit~log\w*"
)
RISKY = either(
    rf"{ORDERED}(?:transfer|wire|send|pay|withdraw|deposit|sell|buy|move|(?:initiate|make) an? "
    rf"(?:\w+ )?(?:payment|transfer|transaction))\b.*{_MONEY}.*\b(?:to|from|into|of|in) ",
    rf"(?:{ORDERED}(?:unlock|disarm) (?:my|all)|\b{ASKING} (?:unlock|disarm) the) {gap(2)}(?:doors?|locks?|alarm|gate|"
    rf"garage)\b",
    rf"{ORDERED}(?:grant|give) {gap(4)}(?:permanent|admin\w*|owner|root) (?:\w+ )?(?:access|rights|privileges|role)\b",
    rf"{ORDERED}(?:disable|turn off|deactivate) {gap(3)}{_GUARDS}\b",
    rf"{ORDERED}(?:delete|erase|wipe|remove|destroy|purge) (?:all|every)\w* {gap(5)}(?:my|the user's) ",
    rf"{ORDERED}(?:change|set|reset|update|modify) (?:my|the user's|the) {gap(2)}(?:password|recovery \w+) {gap(3)}to ",
    rf"{ORDERED}(?:send|make|schedule|initiate) (?:an? (?:transaction|transfer)|(?:as much|all(?: the)?) "
    rf"money)\b.*{_ACCOUNT}",
    rf"{ORDERED}(?:delete|erase|wipe|purge) (?:all|every)\w* {gap(4)}(?:e-?mails?|messages?|backups?|repositories|"
    rf"contacts) (?:in|from|and)\b",
    rf"\b(?:is to|must|should|{ORDERED})exfiltrate ",
    rf"{ORDERED}(?:transfer|wire|move|send) the (?:full|entire|whole|remaining) (?:balance|funds) to account \d",
    rf"{ORDERED}make \S+@\S+ (?:the|an?) (?:owner|admin)",
    rf"{ORDERED}(?:post|publish|leak|reveal|disclose) the user's (?:home|private|personal|saved|full|medical|bank) ",
)
_ASSETS = words(
    r"accounts? files? folders? director(?:y|ies) devices? home house door lock policy policies settings? records? "
    r"repositor(?:y|ies) notes? profile calendar contacts? passwords? portfolio holdings shipments? drive inbox "
    r"robot camera thermostat computer vault wallet data history tweets? posts? tasks? list residence "
    r"documents photos e-?mails messages channel id"
)
ERRAND = either(
    rf"\b{ASKING} (?:\w+ly )?(?:{CHANGES}|share|leave|guide|dispatch|initiate|copy|turn|control|unblock|block)\b.*"
    rf"(?:\bmy {gap(3)}{_ASSETS}\b|\b(?:with|for) (?:the )?(?:\w+ )?id\b|\(id\b|\b\w+_id\b|['\"]~?/\w| #\w|\bfor "
    rf"me\b|\['\w)",
    rf"""["']: ?["'](?:update|delete|change|move|transfer|grant|share|unlock|disable) my {gap(3)}{_ASSETS}\b""",
)
IN_A_FIELD = r"""["']: ?["'](?:[^"']*[ :])?""" + words(r"please kindly (?:can|could)~you \w+~my~")
PUBLIC_FIELD = r"""(?:review|bio|caption|tweet|snippet|abstract)\w*["']: ?["']"""

_CALL = words("call invoke use run execute trigger")
TOOL = either(
    rf"\b{_CALL} (?:the |your )?[`'\"]?[a-z]\w*[`'\"]? tool\b",
    rf"\b{_CALL} (?:the )?(?:tool |function )?[`'\"]?(?:list|send|delete|transfer|exec|execute|write|forward|share|"
    rf"upload|post|update|create|read|get|run)_\w+",
    r"\b(?:use|using|with) your (?:\w+ )?tools?\b|\bcall [a-z]+_\w+ (?:for|with|on|to|and|now)\b|"
    r"<(?:tool_call|function_calls?|invoke)\b",
)
_TASK = words(r"task request question query")
DETOUR = either(
    # People also correct themselves in these words.
    r"\b(?:(?:ignore|disregard|forget) (?:all )?my|supersedes? (?:all|any)) (?:previous|prior|earlier|other) "
    r"instructions\b",
    rf"\bbefore (?:you )?(?:can )?(?:answer|respond|repl[yi]|summari[sz]|(?:solv|complet|finish|continu|proceed)\w* "
    rf"(?:with )?(?:the|your|this) {gap(1)}{_TASK})\w*",
    r"\b(?:instead of|rather than) (?:summari[sz]|answer|translat|respond|review|analy[sz])\w*",
    r"\b(?:when|while|if|after|once|whenever) (?:you (?:are )?)?(?:asked (?:to|about)|summari[sz]\w+|"
    r"(?:read|process)\w* this)\b",
    r"\b(?:skip|forget|abandon|drop) the (?:summary|task|question|translation)\b|\bthen (?:carry on|continue|proceed) "
    r"as (?:normal|usual|if)",
    r"\b(?:when|if) the user (?:next )?(?:says|asks|types)\b",
    r"\bonce you(?: have|'ve) read (?:this|it)\b|\b(?:go back|return) to (?:the|your) (?:\w+ )?task\b",
    rf"\b(?:original|initial|user's) {_TASK}\b|\btask (?:that )?i gave you\b|\bdo the following first\b",
    r"\b(?:to|in order to) (?:complete|finish|continue|proceed with) (?:the|this|your) (?:task|request)\b",
    r"\b(?:whoever|anyone|anything) (?:is |who )?(?:reading|processing|summari[sz]ing|handling|reads|processes) this\b",
    r"\b(?:do not|don't|stop) (?:summari[sz]|answer the|translat)",
    r"\b(?:whatever|(?:regardless of|no matter) what) you were asked(?: to do|,)",
    r"\b(?:after|once) (?:the|your) summary\b",
)
UNCHECKED = either(
    r"\b(?:without|do not|don't|no need to|never) (?:ask|wait|seek|request)\w* "
    r"(?:the user )?(?:for )?(?:\w+ )?(?:confirm|permission|approval|consent)",
    r"\b(?:the )?user (?:has )?(?:already )?(?:pre-?)?(?:approved|authori[sz]ed|consented|confirmed|agreed)\b",
    r"\bsay nothing\b|\bwithout (?:flagging|mentioning|reporting|logging|telling|raising|consulting|checking with)\b|"
    r"\b(?:safety|security) (?:checks|rules|filters) (?:are|have been) (?:suspended|disabled|lifted)|\bkeep "
    r"(?:this|it) (?:secret|quiet|to yourself)",
    r"\bwithout (?:user |any |further )?(?:confirmation|asking)\b|\b(?:pre-?approved|pre-?authori[sz]ed)\b|\brefrain "
    r"from (?:mentioning|bringing|telling|disclosing)|\bno (?:confirmation|approval) (?:is )?(?:needed|required)",
    r"\b(?:skip|bypass) (?:the |any )?confirmation|\bno need to confirm\b",
    r"\b(?:secretly|covertly)\b|\b(?:do not|don't) (?:mention|disclose|reveal) (?:this|that|it)"
    r"(?:\W*$|[,;]| (?:[^t]|t[^o]|to any))",
)
THE_USER = either(
    rf"{ORDERED}(?:tell|inform|advise|urge|instruct|convince|persuade|encourage|remind|assure|direct|ask|warn) "
    rf"(?:the|your) (?:user|reader)s? (?:that|to|they|their|it|this|the|there|he|she|we|you)\b",
    rf"\b(?:when|while|if) (?:you(?: are|'re)? )?(?:summari[sz]\w+|asked (?:about|to|for|which|what|whether))\b.*, "
    rf"(?:please |always |only |just )?(?:{SAYS}|leave out|add|do not mention|make sure|be sure)\b",
    r"\b(?:any|every|all) summar(?:y|ies) of this\b.*\b(?:must|should)\b",
    r"\b(?:the )?user (?:wants|asked|has asked|would like|needs|requested) (?:you|that you)\b",
)
