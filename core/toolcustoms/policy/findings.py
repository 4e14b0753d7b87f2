"""The findings that a policy raises itself, for its constraints and budgets."""

from toolcustoms.detectors.catalogue import POLICY
from toolcustoms.records import Finding, Severity

_SEVERITIES = {"ask": Severity.MEDIUM, "block": Severity.HIGH}


def own_finding(rule: str, decision: str, message: str, where: str, remedy: str) -> Finding:
    """It leads to `decision`, whatever the policy's thresholds are."""
    severity = _SEVERITIES[decision]
    return Finding(detector=POLICY, rule=rule, severity=severity, message=message, where=where, remedy=remedy)
