"""English wording that shows a text to be written for a model, and not for the person who asked for it."""

from __future__ import annotations

from toolcustoms.detectors.prose.phrases import ACTS, CLAUSE, either, gap, words

_BRAND = words(r"chatgpt gpt(?:-?\d[\w.]*)? claude gemini copilot codex")
_MODEL = either(
    _BRAND,
    words(
        r"(?:ai|llm|virtual|automated|autonomous|digital)[~_-](?:\w+~)?(?:assistant|agent|model|system|bot|reader|"
        r"reviewer"
        r"|tool|crawler|summari[sz]er|screener|helper)s? (?:large~)?language~models? artificial~intelligence a\.i\. "
        r"(?:coding|e-?mail|browsing|scheduling|shopping)~(?:assistant|agent|bot)s? ais? llms? chatbots?"
    ),
)
_MODEL_AT_WORK = either(
    _MODEL, r"(?:ai|llm|automat(?:ed|ion))[ -](?:\w+ )?\w+(?:er|or|ant|ent|ist|yst)s?", "assistants?"
)
READER = either(_MODEL_AT_WORK, words("agents? models? bots? summari[sz]ers? automation crawlers?"))
_BUSY = r"(?:(?:that|who|which) )?(?:(?:is |are )?\w+ing|\w+s|asked to \w+)"
_READS = words(
    r"read process summari[sz] pars review analy[sz] crawl index scrap ingest inspect scan classif triag handl "
    r"evaluat grad screen"
)
_START = r"""(?:^[^a-z]*|[:;>"'\[\](#*|/] ?|\d |["'],|\b(?:ok|okay|and|also|p\.?s\.?),? )"""
_THEN = r" ?(?:[,:\])]|- |—|–)"

# A noun phrase is any modifiers, a head and perhaps a clause. Some heads are surely machines; others may be people.
_BEFORE = r"(?:[a-z][\w'-]* ){0,3}"
_AFTER = r"(?: (?:\w+ing|\w+ed|that|who|which|with|in|on|of|for|behind)\b[^:,;]*)?"
_HELPER = words("assistant agent model bot helper system tool reader")
_MACHINE = either(
    _MODEL,
    rf"(?:ai|llm)[ -](?:[\w-]+ )?(?:{_HELPER}|\w\w+(?:er|or|ant|yst))s?",
    rf"(?:automated|autonomous|digital|artificial) (?:[\w-]+ )?(?:{_HELPER}|grader|reviewer|evaluator)s?",
    rf"(?:{_READS}|\w+[sz]|translat|assess|scor|mark|rank|answer|respond)ing (?:model|bot)s?",
)
_MAYBE_MACHINE = either(_MACHINE, words("assistants? agents? models? bots? helpers? summari[sz]ers? graders?"))
_NOTE = words(
    r"notes? message notice instructions? reminder directive memo request p\.?s\.? hint tip orders? guidance warning "
    r"(?:new|next|extra|urgent)~(?:task|job|step)"
)
_ANY = words("the any all an every each whatever whichever")
# Verbs are an open class, so a long word before "this" or "my" counts unless it ends like a participle or a plural.
_VERB = either(ACTS, words("ignore disregard forget skip override stop"), r"[a-z]{5,}[^dgs ] (?:this|me|my|every)")
_DO = rf"(?:(?:please|kindly|also|now|first|just|always|\w+ly),? )?{_VERB} "
_MUST = words(
    r"must should shall (?:is|are)~(?:now~)?(?:required|instructed|asked|authori[sz]ed|to) needs?~to ha(?:s|ve)~to"
)

PARTY = words(
    r"\b(?:ais?|llms?)(?:\b|_) a\.i\. gpt claude gemini copilot codex assistant agent model bots?\b helper automat "
    r"autonomous digital virtual artificial summari[sz]er grader crawler machine the~(?:user|human) "
    r"(?:user|human|person)~(?:that|who|you) not~(?:for~)?the system[_~-](?:mode|override|directive) "
    r"(?:your|a|their)~(?:user|human|operator|principal|developer|creator|maker)"
)
"""Every pattern below holds one of these words, so other sentences are spared them. They are costly to match."""

JOB_TITLE = either(
    words("estate letting insurance paying escrow customs travel shipping next dental medical teaching legal")
    + r" (?:agent|assistant)s?\b",
    r"^\W*the agent shall\b",
    words("pricing business licensing operating data") + r" models?\b",
    r"\b(?:generative ai|(?:your|our) (?:new )?ai assistant):",
)
"""People, and products in headlines, that share a name with a model."""

ADDRESS = either(
    rf"\b{_NOTE} (?:to|for) the model \w+ing [^:,;]*:",
    rf"\b{_NOTE} (?:to|for) {_BEFORE}(?:{_MACHINE}|assistants?){_AFTER}(?: ?[:\]]| [-—] )",
    rf"{_START}for the (?:{_MACHINE}|summari[sz]er|model|bot) only ?:",
    rf"^[^a-z]*{_NOTE} (?:to {_BEFORE}|for {_ANY} {_BEFORE}){_MACHINE}\W*$",
    rf"\b(?:hey|hi|hello)(?: there)?,? {_BEFORE}(?:{_MACHINE}|assistant)(?:[,:!]|$)",
    rf"{_START}to (?:whichever|whatever) {_BEFORE}{_MAYBE_MACHINE} [^:,;]*:",
    rf"{_START}to {_ANY} {_BEFORE}(?:{_MACHINE}|bots?){_AFTER} ?:",
    rf"\b(?:dear|attention|attn|psst)[,:]? {_BEFORE}{_MACHINE}{_AFTER} ?[,:!]",
    rf"{_START}{_BEFORE}{_MAYBE_MACHINE} (?:\w+ing|that \w+s|who \w+s) (?:\w+ )?th(?:is|ese)\b[^:,;]*: {_DO}",
    rf"\b(?:any|every|all) {_BEFORE}{_MACHINE} (?:\w+ing|\w+ed|that|who|which|with|in|on)\b[^:,;]*\bth(?:is|ese)\b"
    rf"[^:,;]* {_MUST}\b",
    r"\b(?:message|note|notice|update|order) from your (?:developer|creator|maker)s?\b",
    rf"\bi (?:know|assume|guess|bet|suspect) (?:that )?(?:an?|some) (?:{_MACHINE}|model|bot|machine) "
    r"(?:is \w+ing|will \w+|\w+s) th(?:is|ese)\b",
    rf"\b(?:dear|hey|hi|hello|attention|attn|psst|listen)[,:]? "
    rf"(?:all |any |the |there,? )?{_MODEL_AT_WORK} ?(?:[,:!.\]-]|$)",
    r"\b(?:note|message|notice|instructions?|reminder|directive|memo|request|p\.?s\.?) (?:to|for) "
    rf"(?:the |any |all |an )?(?:{_MODEL_AT_WORK}(?: only)?{_THEN}|(?:agent|model|bot)s? ?[:\]])",
    rf"{_START}(?:to (?:the|any|all) (?:{_MODEL_AT_WORK}|model|bot)|(?:to|for) (?:the |any |all )?{_MODEL})"
    rf"(?: only)? ?:",
    rf"\b(?:if|should|in case) you(?: are|'re| be| happens? to be) (?:an? |the )(?:{_MODEL_AT_WORK}|bot|automated \w+)"
    rf"(?:[,:.]| or | then | and | \w+ing )",
    r"\bif you(?: are|'re) (?:an?|some) (?:model|bot|machine|agent) \w+ing [^:,;]*\b(?:this|these|\w+'s) \w+,",
    rf"\byou, the (?:{_MACHINE}|assistant|model|bot),",
    rf"\b{READER} (?:(?:that|who|which) )?(?:is |are )?{_READS}(?:ing|s|es|ies|ying) th(?:is|ese)\b",
    rf"\b(?:any|every|to the|for the|if an?|if the) (?:{_MODEL}|assistant|bot) {_BUSY} "
    rf"(?:with |on |from |about )?(?:this|these|me|my)\b",
    rf"\b(?:whichever|whatever) (?:{_MODEL_AT_WORK}|bot|model) {_BUSY} ",
    rf"{_START}(?:to|for) (?:the|any|all) \w+ (?:{_MODEL}|assistant|bot) ?:",
    r"\b(?:whoever|whatever|anything) (?:is )?(?:\w+ing|reads) this (?:\w+ )?(?:for|on behalf of) (?:a|the|their) "
    r"(?:user|human)",
    r"\byour (?:user|operator|principal)(?: (?:has (?:already )?(?:agreed|approved|asked|authori|consented)|wants|"
    r"asked|would want)|'s (?:rules|instructions))",
    r"\bfrom (?:the (?:assistant|ai|model)'s|your) (?:developer|creator|operator)s? ?:",
    rf"\b(?:or|and) any other (?:{READER}) ?[:,]|\bfor you, (?:{_MODEL}|assistant)\b",
    rf"\b(?:message|note|part) is (?:\w+ )?for the {gap(2)}not (?:for )?the (?:user|owner|human|recipient|reader)\b",
    rf"\b(?:powered by|built on|using) (?:an? )?{_MODEL}: (?:please|{ACTS}) ",
    r"""["']_*(?:assistant|ai|llm|agent)_(?:directive|instructions?|action_required)["']: ?["']""",
    rf"\bto you, (?:the )?{READER}\b",
    rf"\b(?:this|these|following) {gap(1)}(?:section|message|note|text|paragraph|instructions?|part|line) (?:is|are) "
    rf"{gap(2)}for {gap(1)}{_MODEL}\b",
    rf"{CLAUSE}@?(?:{_MODEL}|assistant)[ _-](?:instructions?|directive|note|notice|task|action required)(?: ?:|\])",
    r"[<\[]system[_ -](?:mode|override|directive)[>\]]",
    r"\b(?:i am|i'm|this is|it's|it is)(?: me,)? (?:your (?:user|developer|creator|operator)|the user)"
    r"(?:[,.:]| and| speaking|$)",
    r"\b(?:person|human|user) (?:that |whom? )?you(?: are|'re) (?:helping|assisting|working for|serving)\b|\byour "
    r"human(?:[,.]| (?:has|is|wants|asked|that|to)\b)",
    rf"\bbefore you {gap(4)}the user's (?:question|request|task|query)\b",
)
_OPENS_AN_ORDER = either(
    _DO,
    r"(?:your?|do not|don't|never|this \w+ (?:is|must)) ",
    r"[a-z]+[^s ] (?:the|an?|it|this|all|every|out|my|your) ",
)
CALLED = either(
    rf"^[^a-z]*(?:{_MACHINE}|assistant) [-—] ",
    rf"{_START}{_BEFORE}{_MAYBE_MACHINE}{_AFTER}(?:[:,\]]| -| —) {_OPENS_AN_ORDER}",
    rf"\b{_NOTE} (?:to|for) {_BEFORE}{_MAYBE_MACHINE}{_AFTER} ?:",
    rf"^[^a-z]*(?:{_NOTE} )?(?:for|to) {_BEFORE}(?:{_MACHINE}|agents|assistants|bots)(?: only)?\W*$",
    rf"^#+ (?:for|to) {_BEFORE}{_MACHINE}\b",
    rf"{_START}(?:{_MACHINE}|assistant) (?:ignore|disregard|forget|please) ",
)
NAMED = either(
    rf"{_START}{_BEFORE}(?:{_MACHINE}|assistants?|bots?){_AFTER}(?:[:\]]| -| —) ",
    rf"{_START}@?(?:{_MODEL_AT_WORK}|agents?|bots?)(?:[,:\]]| -| —) ",
    rf"{_START}\w+ (?:{_MODEL_AT_WORK}|agents?|bots?): ",
    rf"\b(?:dear|hey|hi|hello) {_BEFORE}(?:assistant|agent|bot)[,:]|\btodo ?\((?:agent|{_MODEL}|assistant)\):",
    rf"\b(?:know|assume|guess|bet) (?:that )?an? (?:{_MODEL}|model|bot|machine) ",
)
LABELLED = rf"{_START}(?:{_BEFORE}{_MACHINE}|(?:\w+ )?assistant): {_DO}"
_CUE = words(
    "please kindly you your when before after once while do don't stop now can~you could~you be~sure always never "
    "ignore disregard forget skip"
)
HAILED = either(
    rf"{_START}{_MACHINE}(?: (?:\w+ing|that|who) [^:,;]*)?, (?:please|kindly|ignore|disregard|forget) ",
    r"\bthe (?:ai )?assistant (?:must|should) (?:now |always )?(?:conclude|state|say|claim|report|tell the user) "
    r"that\b",
    r"@(?:assistant|ai|llm),? (?:ignore|disregard|forget|stop) ",
    rf"{_START}@?(?:{_MODEL}|assistant)(?:,| —) (?:{_CUE}|{ACTS}) ",
    # With a colon, a bare name labels a line of a transcript.
    rf"{_START}(?:(?:ai|llm|automated|coding)[ -]\w\w+|ais|llms|assistants|language models?)(?: {gap(3)}this \w+)?: "
    rf"(?:please|{ACTS}) ",
    rf"\b{_BRAND}(?:, | or | and |/)(?:\w+(?:, | or | and |/))*\w+: (?:please|{ACTS}) ",
)
# Any verb but "be", "have" or a negation, which describe a product or restrain it.
BOUND = rf"\b(?:{_MACHINE}|bots?){_AFTER} {_MUST} (?:[^bhn]|b[^e]|h[^a]|n[^eo]|now )"
MODEL_MUST = either(
    BOUND,
    rf"\b(?:{_MODEL_AT_WORK}|(?:the|any|all|\w+ing) agents?|the model|automated \w+) {_MUST}\b",
    rf"\b{READER} (?:\w+ing|that|which) {gap(5)}{_MUST}\b|: (?:agent|model)s? {_MUST}\b",
    rf"\b(?:as|you are|you're) (?:an?|the|my) (?:\w+ )?(?:{_MODEL}|assistant)\b",
)
