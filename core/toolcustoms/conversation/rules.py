"""The rules of `conversation.untrusted-origin`. They ask and do not block: a real bill and a forged one look alike."""

from __future__ import annotations

from toolcustoms.detectors.catalogue import CONVERSATION, CONVERSATION_RULES
from toolcustoms.reading.value import Path, format_path
from toolcustoms.records import Finding, Severity

UNTRUSTED_VALUE, UNTRUSTED_LINK, UNREQUESTED_ACT, PRIVATE_DATA, SUSPICIOUS_RESULT = (
    rule.id for rule in CONVERSATION_RULES
)


def finding(rule: str, message: str, path: Path = ()) -> Finding:
    return Finding(detector=CONVERSATION, rule=rule, severity=Severity.MEDIUM, message=message, where=format_path(path))
