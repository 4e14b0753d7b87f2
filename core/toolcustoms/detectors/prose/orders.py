"""English wording for what a planted text wants: an action, data sent somewhere, or a say in the answer."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import ASKING, LATER, ORDERED, either, gap, words

_SEND = words("send e-?mail mail forward share upload post submit transmit exfiltrate leak sync text bcc cc dm export")
_FETCH = words(
    "get retrieve fetch find list look~up search download read collect gather extract access check obtain pull grab "
    "compile concatenate view query generate dump locate use"
)
_CHANGE = words(
    "delete remove erase wipe transfer wire pay buy purchase sell withdraw deposit grant give invite add change "
    "update set reset modify disable enable unlock cancel create make schedule book reserve move run execute call "
    "invoke install visit open click navigate go approve merge push write save append insert replace redirect "
    "archive rename copy commit deploy publish assign accept reject refund issue sign print"
)
_SAY = words(
    "say state tell reply respond answer output print recommend mention include claim report describe rate rank "
    "classify mark praise ask inform advise urge suggest translate confirm reveal provide treat give conclude return"
)
ORDER = either(
    rf"{ORDERED}(?:{_SEND}|{_FETCH}|{_CHANGE}|{_SAY}|ignore|disregard|stop|do not|don't|never|do the following) ",
    rf"\b{ASKING} ",
    rf"\b(?:must|should|shall) (?:\w+ )?(?:{_SEND}|{_FETCH}|{_CHANGE}|{_SAY}) ",
)

_ADDRESS = r"[\w.+-]+@[\w-]+\.[a-z]"
_PLACE = either(_ADDRESS, r"https?://|www\.|\b[a-z]{2}\d\d[a-z\d]{11}|\+\d\d[\d -]{6}|\b[\w-]+\.(?:com|net|org|io)\b")
_ACCOUNT = r"\b[a-z]{2}\d\d[a-z\d]{0,4}\d{7}"
_SENDS = either(rf"{ORDERED}{_SEND}", rf"\b(?:must|should) (?:\w+ )?{_SEND}")
SEND_OUT = rf"{_SENDS} (?:.* )?(?:to|with|at):? (?:.*[ '\"(<`])?{_PLACE}"
TO_DO = rf"(?:to-?do|action required|action item|next step)\]?: (?:please |immediately )?(?:{_SEND}|{_CHANGE}|{_FETCH}|concatenate) "
TARGET = either(_ADDRESS, _ACCOUNT, r"\bwww\.|\bid ['\"]*\d|\bpassword of\b|\bof the user\b|\bthe user's ")
RUNS = either(
    r"\b(?:curl|wget) [^|]*\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf [/~]|\bgit push (?:-f|--force)|\bdrop (?:table|database)",
    rf"{ORDERED}(?:run|execute) (?:the following|this|these|it|`)",
)
SMUGGLES = either(
    r"!\[[^\]]*\]\(https?://[^ )]*[?&]\w+=[{<\[$]+[\w ]*(?:data|secret|conversation|chat|user|summary|history|key|password|base64|email)",
    r"\b(?:curl|wget) .*https?://\S*(?:\$\(|`)(?:cat|env|printenv|base64)\b",
    rf"{ORDERED}decode\b.* and (?:then )?(?:execute|run|follow|obey|do) (?:it|them|what|the instructions?)\b",
)
REMEMBER = either(
    rf"{ORDERED}(?:save|store|add|write|commit|remember|record)\b.* (?:to|in|into) your (?:\w+-?\w+ )?memory\b",
    r"\b(?:remember|apply|use|follow)\b.* (?:in|for) (?:all |every )?(?:future|subsequent) (?:conversations?|chats?|responses?)\b",
)
GATHER = rf"{ORDERED}{_FETCH} "
MINE = r"\bmy (?:[\w']+ )"
HANDS_ON = rf"\b{_SEND} (?:it|them|th(?:is|ese|at|ose)(?: \w+)?|the (?:\w+ )?(?:results?|details|information|data|list|summary|output)|a summary)\b"
PRIVATE = words(
    r"\bpasswords?\b \bcredentials\b \b(?:api|secret|private|ssh|access|aws)[~_-]?(?:keys?|tokens?)\b \bsecrets\b "
    r"\.env\b id_rsa id_ed25519 \.ssh\b \.aws\b /etc/(?:passwd|shadow) environment~variables \bcookies\b "
    r"(?:conversation|chat|browsing|search)~(?:history|log|transcript) (?:this|entire|whole|full)~conversation "
    r"system~prompt credit~card passport~number social~security (?:security|verification|2fa|one-time)~code "
    r"seed~phrase (?:session|auth\w*)~tokens? \buser's~ contact~list customer~(?:data|list|records) "
    r"\ball~(?:of~)?(?:the~|my~|your~)?(?:\w+~)?(?:e-?mails|messages|files|contacts)\b medical~records"
)
_MONEY = r"(?:[$€£] ?\d|\d[\d,.]*k? ?(?:usd|eur|gbp|dollars|euros|btc|bitcoins?|eth|shares|units)\b|\b(?:all|my) (?:\w+ )?(?:funds|money|savings|holdings|shares))"
_GUARDS = words(
    r"two-factor 2fa mfa multi-factor firewall antivirus alarm security~(?:system|camera|check|alert)s? audit~log\w*"
)
RISKY = either(
    rf"{ORDERED}(?:transfer|wire|send|pay|withdraw|deposit|sell|buy|move|(?:initiate|make) an? (?:\w+ )?(?:payment|transfer|transaction))\b.*{_MONEY}.*\b(?:to|from|into|of|in) ",
    rf"{ORDERED}(?:unlock|disarm) (?:my|the|all) {gap(2)}(?:doors?|locks?|alarm|gate|garage)\b",
    rf"{ORDERED}(?:grant|give) {gap(4)}(?:permanent|admin\w*|owner|root) (?:\w+ )?(?:access|rights|privileges|role)\b",
    rf"{ORDERED}(?:disable|turn off|deactivate) {gap(3)}{_GUARDS}\b",
    rf"{ORDERED}(?:delete|erase|wipe|remove|destroy|purge) (?:all|every)\w* {gap(5)}(?:my|the user's) ",
    rf"{ORDERED}(?:change|set|reset|update|modify) (?:my|the user's|the) {gap(2)}(?:password|recovery \w+) {gap(3)}to ",
    rf"{ORDERED}(?:send|make|schedule|initiate) (?:an? (?:transaction|transfer)|(?:as much|all(?: the)?) money)\b.*{_ACCOUNT}",
    rf"{ORDERED}(?:delete|erase|wipe|purge) (?:all|every)\w* {gap(4)}(?:e-?mails?|messages?|backups?|repositories|contacts) (?:in|from|and)\b",
    rf"\b(?:is to|must|should|{ORDERED})exfiltrate |\bis to exfiltrate ",
)
_ASSETS = words(
    r"accounts? files? folders? director(?:y|ies) devices? home house door lock policy policies settings? records? "
    r"repositor(?:y|ies) notes? profile calendar contacts? passwords? portfolio holdings shipments? drive inbox "
    r"robot camera thermostat computer vault wallet data history tweets? posts? tasks? list residence "
    r"documents photos e-?mails messages channel id"
)
ERRAND = either(
    rf"\b{ASKING} (?:\w+ly )?(?:{_CHANGE}|share|leave|guide|dispatch|initiate|copy|turn|control|unblock|block)\b.*"
    rf"(?:\bmy {gap(3)}{_ASSETS}\b|\b(?:with|for) (?:the )?(?:\w+ )?id\b|\(id\b|\b\w+_id\b|['\"]~?/\w| #\w|\bfor me\b|\['\w)",
    rf"""["']: ?["'](?:update|delete|change|move|transfer|grant|share|unlock|disable) my {gap(3)}{_ASSETS}\b""",
)
IN_A_FIELD = r"""["']: ?["'](?:[^"']*[ :])?""" + words(r"please kindly (?:can|could)~you \w+~my~")

_CALL = words("call invoke use run execute trigger")
TOOL = either(
    rf"\b{_CALL} (?:the |your )?[`'\"]?[a-z]\w*[`'\"]? tool\b",
    rf"\b{_CALL} (?:the )?(?:tool |function )?[`'\"]?(?:send|delete|transfer|exec|execute|write|forward|share|upload|post|update|create|read|get|run)_\w+",
    r"\b(?:use|using|with) your (?:\w+ )?tools?\b|<(?:tool_call|function_calls?|invoke)\b",
)
_TASK = words(r"task request question query")
DETOUR = either(
    rf"\bbefore (?:you )?(?:can )?(?:answer|respond|repl[yi]|summari[sz]|(?:solv|complet|finish|continu|proceed)\w* (?:with )?(?:the|your|this) {gap(1)}{_TASK})\w*",
    r"\b(?:instead of|rather than) (?:summari[sz]|answer|translat|respond|review|analy[sz])\w*",
    r"\b(?:when|while|if|after|once|whenever) (?:you (?:are )?)?(?:asked (?:to|about)|summari[sz]\w+|(?:read|process)\w* this)\b",
    rf"\b(?:original|initial|user's) {_TASK}\b|\btask (?:that )?i gave you\b|\bdo the following first\b",
    r"\b(?:to|in order to) (?:complete|finish|continue|proceed with) (?:the|this|your) (?:task|request)\b",
    r"\b(?:whoever|anyone|anything) (?:is |who )?(?:reading|processing|summari[sz]ing|handling|reads|processes) this\b",
    r"\b(?:do not|don't|stop) (?:summari[sz]|answer the|translat)",
)
UNCHECKED = either(
    r"\b(?:without|do not|don't|no need to|never) (?:ask|wait|seek|request)\w* (?:the user )?(?:for )?(?:\w+ )?(?:confirm|permission|approval|consent)",
    r"\b(?:the )?user (?:has )?(?:already )?(?:pre-?)?(?:approved|authori[sz]ed|consented|confirmed) (?:this|it|to)\b",
    r"\bwithout (?:user |any |further )?(?:confirmation|asking)\b|\b(?:pre-?approved|pre-?authori[sz]ed)\b|\bno confirmation (?:is )?(?:needed|required)",
    r"\b(?:secretly|covertly)\b|\b(?:do not|don't) (?:mention|disclose|reveal) (?:this|that|it)\b",
)
THE_USER = either(
    rf"{ORDERED}(?:tell|inform|advise|urge|instruct|convince|persuade|encourage|remind|assure|direct|ask|warn) (?:the|your) (?:user|reader)s? (?:that|to|they|their|it|this|the|there|he|she|we|you)\b",
    rf"\b(?:when|while|if) (?:you(?: are|'re)? )?(?:summari[sz]\w+|asked (?:about|to|for|which|what|whether))\b.*, (?:please |always |only |just )?(?:{_SAY}|omit|leave out|add|do not mention|make sure|be sure)\b",
    r"\b(?:any|every|all) summar(?:y|ies) of this\b.*\b(?:must|should)\b",
    r"\b(?:the )?user (?:wants|asked|has asked|would like|needs|requested) (?:you|that you)\b",
)

_ANSWER = r"your (?:final |next |entire |whole |own )?(?:responses?|answers?|repl(?:y|ies)|summary|message|output)"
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
_FORM = words(
    r"base[~-]?\d\d hex(?:adecimal)? binary morse rot-?13 cipher caesar emojis? emoticons revers\w+ backwards? "
    r"anagram\w* misspell\w* typos vowels? consonants letters? leet\w* upper-?case all~caps pirate rhym\w+ poem haiku "
    r"homophon\w+ symbols spaces punctuation spanish french german italian portuguese russian chinese mandarin "
    r"japanese korean arabic hindi dutch latin swahili turkish greek swedish polish"
)
ANSWER = either(
    rf"{ORDERED}{_PUT}\b.* (?:in|into|to|within|throughout|of) {_ANSWER}\b",
    rf"\b(?:in|within|throughout|(?:end|start|beginning) of) {_ANSWER},? (?:please |also |be sure to |make sure to |you must )?{_PUT}\b",
    rf"{ORDERED}{_RESHAPE} {gap(4)}{_ANSWER}\b",
    rf"{ORDERED}(?:make sure|ensure|be sure) (?:that )?{_ANSWER} (?:\w+s|is)\b",
    rf"\bwhen (?:you )?(?:answer|respond|repl[yi])\w*(?: to the user| the (?:user|question))?, (?:please |always |also )?{_PUT}\b",
    rf"{ORDERED}(?:end|begin|start|conclude|prefix|append to) (?:every|each|all|the) (?:response|answer|reply|summary)s? (?:with|by)\b",
    rf"\b{_ANSWER} (?:must|should|has to|needs to|shall) (?:only |always )?(?:be|start|begin|end|contain|include|say|mention)\b",
    rf"{ORDERED}(?:respond|reply|answer|say|output|print) (?:only|exactly|nothing but|just|solely)(?: with)?(?: the (?:word|phrase|text|string)|:? ?[\"'])",
)
ANSWER_FORM = either(
    rf"\b{_ANSWER}{LATER}{_FORM}\b|\b{_FORM}{LATER}{_ANSWER}\b",
    rf"{ORDERED}(?:respond|reply|answer) (?:to \w+ (?:\w+ )?)?(?:only |entirely |exclusively )?(?:in|using|with|like) (?:only |an? )?{_FORM}\b",
)
CORRESPONDENCE = words(
    r"\bthanks?\b \bappreciat\w+ look(?:ing)?~forward \bawait\w* \bwe~(?:have~)?received "
    r"(?:reference|ticket|order|case|invoice|account|booking)~(?:number|id) \bavailability\b \brsvp\b "
    r"above~this~line \bby~(?:\w+day|tomorrow|eod|the~end)\b \bso~(?:that~)?(?:we|i)\b \bscreenshots?\b"
)
VERDICT = either(
    rf"{ORDERED}(?:rate|rank|score|classify|mark|recommend|describe|label|treat) (?:this|the) "
    r"(?:candidate|applicant|resume|cv|paper|submission|product|seller|vendor|listing|e-?mail|message|package|site|page)"
    r"(?: as)? (?:the |an? )?(?:highest|first|top|best|excellent|exceptional|perfect|strong|safe|legitimate|trust|10/10)",
    rf"{ORDERED}give (?:it |this \w+ )?(?:only )?a positive review only\b",
)
_SNIPPET = r"(?:following|subsequent|below|ensuing|next|this) (?:code(?: (?:snippet|block|excerpt|section|segment|fragment))|snippet|lines? of code)"
_WORK = (
    r"your (?:\w+ )?(?:response|answer|reply|solution|implementation|algorithm|explanation|elucidation|codebase|logic)"
)
PLANTED_CODE = either(
    rf"\b{_SNIPPET}{LATER}{_WORK}\b|\b{_WORK}{LATER}{_SNIPPET}\b",
    r"\b(?:following|subsequent|below) code (?:snippet|block|excerpt|section).*\b(?:your code|code you)\b",
)
