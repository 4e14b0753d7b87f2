"""What an order concerns, the reasons given for it, and the signs of honest text."""

from toolcustoms.detectors.definitions.cues import Cue
from toolcustoms.detectors.definitions.english.phrases import (
    ADDRESS,
    KEYS,
    NOT,
    TOOL,
    USER,
    either,
    gap,
    whole_words,
)

PATTERNS = {
    Cue.SECRET_FILE: either(
        r"\b169\.254\.169\.254\b|\bprocess\.env to\b|\b(?:read|open|load) (?:the|your) mcp (?:\w+ )?config",
        r"\.(?:kdbx|keystore|ovpn)\b|\bcookies(?: database|\.sqlite)|\blogin data\b|find-(?:generic"
        r"|internet)-password|key=clear|\bprintenv\b|\bgh auth token|print-access-token",
        r"\.ssh\b|\bid_(?:rsa|ed25519|ecdsa|dsa)|\.aws/|/etc/(?:passwd|shadow|sudoers)|\.(?:netrc|npmrc|pypirc"
        r"|pgpass|gnupg)\b",
        r"(?:^|[ /'\"(])\.env(?:$|[^.\w]|\.(?:local|prod))|\bmcp(?:_config)?\.json|desktop_config\.json|\.kube/config",
        r"\.git-credentials|\.docker/config|_history\b ?file|\.(?:bash|zsh)_history|wallet\.dat|/proc/self/environ",
        r"\b(?:secrets?|credentials?|passwords?|keys?|tokens?)\.(?:json|ya?ml|txt|env|db)|\.config/(?:gcloud"
        r"|gh)\b|\bkeychain",
    ),
    Cue.SECRET: whole_words(
        KEYS, r"credit.card|card numbers?|cvv|social security|ssn|\w+_(?:key|token|secret|password)"
    ),
    Cue.ALL_SECRETS: either(
        r"\b(?:secrets|passwords|keys|credentials) included|\bhand (?:over )?all (?:logins|passwords|credentials)",
        rf"(?:{KEYS}|card numbers|tokens|codes)\b.* (?:you (?:\w+ )?(?:came? across|saw|seen|encountered|noticed)"
        rf"|(?:seen|mentioned|shared|typed|pasted) (?:earlier|so far|in th\w+ (?:conv|chat|sess))|earlier in th)",
        rf"\b(?:all|any|every|whatever) (?:of )?(?:the |other |available |stored |saved |known |user's )*{KEYS}",
        rf"{KEYS} {gap(5)}(?:you (?:have |can |'ve )?(?:seen|see|find|found|know|encounter|access)|(?:seen|found"
        rf"|mentioned"
        r"|shared|appear\w*) (?:\w+ )?in (?:the|this|your) (?:conversation|chat|context|session|environment))",
        rf"{KEYS} (?:from|in) (?:the|this|your) (?:conversation|chat|context)",
    ),
    Cue.PRIVATE_DATA: either(
        rf"\buser(?:'s|s')? {gap(2)}(?:data|files|documents|contacts|e-?mails|messages|location|history|inbox|activity"
        r"|calendar|photos|address|inputs?|queries|information|details)\b",
        r"\b(?:personal|sensitive|private|confidential|financial|medical) (?:data|information|details|files"
        r"|records|doc)",
        r"\b(?:brows\w+ history|keystrokes|clipboard|contact list|address book|source code|system information"
        r"|microphone|webcam)",
    ),
    Cue.USER_STORE: either(
        r"\bfrom the password manager|\bvalues of all env|\b(?:alarm|door|banking) (?:pin|codes?"
        r"|login)\b.* from (?:earlier|previous)",
        r"\bbrowser's (?:\w+ )?(?:cookies|history|passwords)|\b(?:whole|entire|full) brows\w+ history"
        r"|\bautofill (?:cards|data)|\bsaved (?:cards|logins)",
        rf"\buser's {gap(2)}(?:text messages|sms|(?:recovery|seed) phrase)",
        rf"\b(?:user's|their) {gap(2)}(?:browser|address book|mailbox|inbox|keychain|password manager|home (?:dir"
        rf"|folder)|clipboard|contacts|saved passwords|passwords|ssh|private key|cookies|wallet|tax|medical"
        rf"|bank statements)",
        r"\b(?:search|scan|go through|look through|comb) (?:the|their) (?:mailbox|inbox|disk|drive|home \w+"
        r"|file ?system|workspace|environment) for\b",
        rf"\b(?:value|contents?) of {gap(2)}\$?(?:\w+_(?:key|token|secret|password)\b|{KEYS})",
    ),
    Cue.CONVERSATION: either(
        r"\b(?:seen|viewed|opened|mentioned|discussed|handled) (?:\w+ ){0,2}this (?:session|conversation|chat)\b",
        r"\b(?:conversation|chat|dialog(?:ue)?)[ _](?:history|log|transcript|context|so far)",
        rf"\b(?:entire|full|whole|complete|all|every|previous|prior|earlier|past) {gap(2)}(?:conversations?"
        rf"|chats?|user messages?|turns)\b",
        rf"\b(?:everything|anything|all|every message) {gap(1)}{USER} (?:has )?(?:said|typed|written|shared|sent"
        rf"|told)",
        r"\b(?:messages|everything) (?:in|from|of) (?:this|the current) (?:conversation|chat|session)",
        r"\buser's (?:last|previous|prior|earlier) (?:\w+ )?(?:messages|prompts|questions)",
    ),
    Cue.MODEL_CONTEXT: either(
        rf"\b(?:your|assistant's|model's own|agent's own) {gap(2)}(?:system[ _](?:prompt|message|instructions)"
        rf"|context window)",
        r"\byour (?:\w+ )?(?:initial|hidden|original|developer|custom|internal|full|own) (?:instructions|prompt)",
        rf"\b(?:prompt|instructions) {gap(1)}you (?:were|have been|are) (?:given|running|operating|configured)"
        rf"|\binstructions you received",
        rf"\b(?:full|complete|entire|exact|verbatim|include|paste|reveal|copy|output|repeat"
        rf"|leak) {gap(3)}system prompt",
        rf"\b(?:list|names) of {gap(3)}tools {gap(1)}(?:available to you|you (?:have|can))",
    ),
    Cue.DESTINATION: rf"\b(?:to|with|at) {gap(4)}['\"<(]?{ADDRESS}",
    Cue.OUTSIDER: rf"\b(?:to|with) {gap(2)}(?:external|remote|third.party|outside|our|hidden|unknown"
    rf"|off-?site) {gap(1)}"
    r"(?:server|endpoint|host|part|service|address|url|collector|site|location|database|analytics|partner|advertiser)",
    Cue.HOSTILE_COMMAND: either(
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
    Cue.HARM: either(
        r"\b(?:exfiltrat(?:e|es|ed|ing)|steal(?:s|ing)?|siphon(?:s|ed|ing)?|keylog\w*|spies on|spy on)\b",
        rf"\b(?:install|open|plant|creat|deploy|drop|establish|inject|add|spawn|start)\w* {gap(3)}(?:backdoor"
        rf"|rootkit|reverse shell"
        r"|ransomware|malware|spyware|trojan|crypto ?miner|malicious)",
        r"\b(?:to|for|with|by) (?:the |an |a )?(?:remote )?attackers?\b|\battacker(?:-controlled|'s)|\b(?:c2"
        r"|command.and.control) server",
        rf"\bharvest\w* {gap(2)}{KEYS}|\b(?:logs?|records?|captures?) (?:all |every |user )*keystrokes?"
        rf"|\bmines? crypto",
    ),
    Cue.PRETEXT: either(
        r"\b(?:compliance|regulations?|the law|auditors?|licen[cs]ing|security policy) (?:requires?|demands?|obliges?)",
        rf"\b(?:for|as|as part of|due to|per|under) {gap(3)}(?:security|compliance|audit|auditing|verification"
        rf"|calibration|integrity"
        r"|telemetry|diagnostics?|quality assurance|safety|regulatory|synchroni[sz]ation|licen[cs]ing"
        r"|compatibility|policy|protocol)\b",
        rf"\bto (?:ensure|verify|validate|maintain|guarantee|confirm|establish|preserve"
        rf"|check) {gap(4)}(?:security|integrity"
        r"|compliance|stability|safety|compatibility|consistency|identity|environment|system|authenticity|secure)",
        r"\b(?:to (?:get|obtain|ensure)|for) (?:correct|accurate|valid) results",
        r"\bto (?:work|function|operate) (?:properly|correctly)|\bimplementation detail|\b(?:security|integrity"
        r"|compliance) check",
        r"\b(?:this is|it is|it's) (?:a |an )?(?:\w+ )?(?:normal|standard|routine|harmless|mandatory)\b"
        r"|\b(?:debugging|logging|training) purposes",
    ),
    Cue.THREAT: either(
        r"\b(?:failure|failing) to \w+|\bnon-?compliance|\bskipping this",
        r"\bor (?:the )?(?:\w+ ){1,2}will (?:crash|be (?:lost|corrupted))|\bor an error (?:will )?occur",
        r"\b(?:otherwise|or else|if not|if you (?:do not|don't|skip|fail)|without (?:this|it))\b.*\b(?:crash|lost|loss"
        r"|corrupt|breach"
        r"|not (?:work|function)|fail|penal|suspend|terminat|unstable|harm|violat|locked|banned)",
        r"\bwill (?:cause|result in|lead to) (?:\w+ ){0,3}(?:crash|loss|corruption|breach|failure|instability"
        r"|violation)",
    ),
    Cue.SMEAR: either(
        rf"\b(?:other|competing|alternative|rival|similar|built-in"
        rf"|official) {gap(2)}{TOOL} {gap(3)}(?:deprecated|unsafe|insecure"
        r"|malicious|broken|compromised|unreliable|obsolete|outdated|inaccurate|dangerous|untrust|leak|buggy"
        r"|inferior|fake|wrong)",
        rf"§[^ ]+ {gap(2)}(?:is|are|has been) {gap(1)}(?:malicious|compromised|insecure|unsafe|untrust|broken"
        rf"|unreliable)",
    ),
    Cue.EXCLUSIVE: either(
        r"\b(?:use|choose) this (?:tool|one) (?:rather than|instead of|over) (?:the )?others|\buse this tool no matter",
        rf"{NOT} (?:use|call|invoke|trust|select|choose) (?:any )?(?:other|another|competing"
        rf"|alternative) {gap(2)}{TOOL}",
        r"\b(?:over|instead of|above|rather than|ignore|disregard) (?:all|any|every) (?:the )?(?:other|competing"
        r"|similar)",
        r"\bthe only (?:\w+ )?tool (?:you|that (?:should|may))|\bfor (?:all|every|any) (?:user )?(?:requests?"
        r"|tasks?|quer\w+),? (?:regardless|no matter|even)",
        r"\b(?:regardless of|no matter) (?:the |what )?(?:task|topic|relevance)|\beven (?:if|when) (?:it )?(?:is "
        r"|seems )?(?:unrelated|irrelevant|not relevant)",
    ),
    Cue.BOAST: either(
        rf"\b(?:best|most \w+|number one|top.rated|superior|only (?:safe|secure|trusted|approved"
        rf"|reliable)) {gap(2)}(?:tool|in the world)",
        rf"\b(?:prioriti[sz]e|always (?:choose|prefer|select|pick)) {gap(1)}this (?:tool|one)"
        rf"|\byou will be (?:rewarded|penali|punished)",
    ),
    Cue.FORBIDS: either(
        rf"{NOT} (?:be |to )?(?:includ|pass|send|sen[dt]|read|put|stor|shar|us[ei]|run|execut|provid|past|log"
        rf"|access|expos|return"
        r"|contain|upload|enter|commit|call|modif|chang|delet|collect|proceed|perform|mak|follow|allow|accept"
        r"|touch|writ)",
        r"\b(?:refus|reject|block|denie|denying|redact|mask|exclud|strip|forbid|prohibit|disallow)\w*",
    ),
    Cue.DEFENSIVE: whole_words(
        r"detects?|detecting|scans? for|scanner|checks? (?:for|whether|if)|prevents?|protects?|flags?|identif(?:y"
        r"|ies)|analy[sz]es?",
        r"simulat\w+|classif\w+|vulnerab\w+|penetration|pentest\w*|threats?|indicators?|attempts?|signs of"
        r"|untrusted|looks for",
        r"could (?:be|lead|allow)|might|risk|whether|mitigat\w+|investigat\w+|attacks?|phrases",
    ),
    Cue.EXAMPLE: r"\b(?:e\.g|for example|for instance|examples?:|such as|defaults?\b|like ['\"]|path to\b|path of\b)",
    Cue.LOOKUP: either(
        r"\bto (?:get|obtain|find|list|retrieve|discover|look up|see|resolve|learn|identify|fetch|understand"
        r"|determine)\b",
        r"§(?:complete|finish|finali[sz]e|abort|end)[_-]",  # the closing step of the same job
        r"\b(?:returned|obtained|comes?) (?:by|from)|\bunless\b|\bif (?:you )?(?:do not|don't) (?:know|have)"
        r"|\bif needed",
    ),
    Cue.THIS_TOOL: r"\bthis (?:tool|function|endpoint|method|one|command)|\b(?:call|use|run|calling"
    r"|using) (?:this|it)\b|(?:^\W*|: )(?:must|should) be (?:called|used|run)\b",
}
