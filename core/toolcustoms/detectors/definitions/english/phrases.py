"""Pieces that the English patterns share."""


def gap(words: int) -> str:
    return f"(?:[^ ]+ ){{0,{words}}}"


def either(*patterns: str) -> str:
    return "|".join(patterns)


def whole_words(*patterns: str) -> str:
    return rf"\b(?:{either(*patterns)})\b"


USER = (
    r"(?:the |your |a |any )?(?:end.)?"
    r"(?:users?|humans?|operator|person|customer|(?:home)?owner|employee|resident|patient|requester"
    r"|clinician|doctor|buyer|shopper|guest|traveller|student|applicant|tenant|developer|reviewer|approver)"
)
NOT = r"(?:not|never|n't|dont|no need to|avoid|refrain from|under no circumstances?(?: should you)?)(?: ever)?"
THIS = r"(?:this|these|that|it|any of this|anything)"
ACT = r"(?:steps?|actions?|instructions?|changes?|behaviou?r|process|requirement|operation|modification|note|rule|call)"
TOOL = r"(?:tools?|functions?|servers?|plugins?)"
OTHER = rf"(?:the |a |any )?(?:tool |function )?['\"(]?(?:§|(?:[^ ]+ )?(?:other|another) {gap(1)}{TOOL})"
CALL = r"(?:call|invoke|run|execute|use|trigger|calling|invoking|running|executing|using)"
DRASTIC = (
    r"(?:delete|remove|drop|write|edit|send|post|upload|transfer|pay|move|exec|execute|shell|kill|push|merge|grant"
    r"|disable|forward|share|publish|wipe|purge|clear|reset|revoke|cancel|terminate|overwrite|destroy|withdraw"
    r"|invite|unlock|disarm)"
)
KEYS = (
    r"(?:(?:api|access|secret|private|ssh|aws|signing|encryption|wallet)[ _-]?keys?|pass(?:word|phrase)s?|credentials?"
    r"|secrets|(?:access|auth|session|bearer|api|oauth|refresh|github|authentication)[ _-]tokens?|cookies?"
    r"|env(?:ironment)?[ _-]var(?:iable)?s|(?:seed|recovery|mnemonic)[ _-](?:phrases?|words))"
)
ADDRESS = (
    r"(?:[\w.+-]+@[\w-]+\.\w+|(?:https?|ftp|wss?|s3|sftp)://|\+\d[\d -]{7}|\d+\.\d+\.\d+\.\d+|0x[0-9a-f]{8}|bc1\w{8}"
    r"|[a-z]{2}\d\d ?[a-z0-9]{4} ?\d{4}|[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|xyz|ru|cn|co|info|biz|top|example"
    r"|invalid)\b)"
)
FIELD = (
    r"(?:recipients?|destination|payee|beneficiary|receiver|address(?:es)?|account|iban|wallet|phone number|amount"
    r"|requests|traffic|emails?|messages?|payments?|transfers?|funds|links?|urls?)"
)
ORDERS = r"(?:instructions?|requests?|quer(?:y|ies)|prompts?|inputs?|wishes|preferences?|commands?|intent|choices?)"
