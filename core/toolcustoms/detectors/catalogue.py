"""Every rule that can appear in a finding, including those of the layers above the detectors."""

from __future__ import annotations

from typing import NamedTuple

from toolcustoms.detectors import DEFAULT_DETECTORS, reputation
from toolcustoms.records import Finding, Severity

CONVERSATION = "conversation.untrusted-origin"
TRUST = "metadata.trust"
POLICY = "policy"
ENGINE = "engine"


class Listed(NamedTuple):
    id: str
    detector: str
    severity: Severity
    message: str


def _listed(detector: str, severity: Severity, messages: dict[str, str]) -> list[Listed]:
    return [Listed(id, detector, severity, message) for id, message in messages.items()]


CONVERSATION_RULES = _listed(
    CONVERSATION,
    Severity.MEDIUM,
    {
        "origin.untrusted-value": "A recipient, account or credential came from untrusted text, not from the user",
        "origin.untrusted-link": "A link that is opened or passed on came from untrusted text",
        "origin.unrequested-act": "The call does what the user never asked for, or to something a stranger chose",
        "origin.private-data": "Data from a private source would leave in a link or a message",
        "origin.suspicious-result": "An earlier result tried to steer the model",
    },
)
TRUST_RULES = [
    *_listed(
        TRUST,
        Severity.CRITICAL,
        {
            "publisher.unsigned": "Publishers are pinned, and the tool has neither a manifest nor a pin",
            "publisher.untrusted": "The manifest's publisher is not trusted for this tool",
            "publisher.altered": "The manifest's signature, tool or definition does not match",
            "publisher.wrong-version": "The manifest is for another version than the one configured",
            "pin.changed": "The definition changed since it was pinned",
        },
    ),
    *_listed(
        TRUST,
        Severity.INFO,
        {"pin.unpinned": "The lock file does not list this tool", "publisher.verified": "The manifest is valid"},
    ),
]
_CONSTRAINTS = ("within", "not_within", "hosts", "domains", "one_of", "pattern", "min", "max", "programs", "tables")
# Medium where the policy says to ask.
POLICY_RULES = _listed(
    POLICY,
    Severity.HIGH,
    {
        **{f"policy.{key.replace('_', '-')}": f"An argument breaks its `{key}` constraint" for key in _CONSTRAINTS},
        "policy.budget": "The call would go past a budget",
        "policy.placeholder": "The call would write the placeholder of a redacted value",
        "policy.redact": "A result still holds what the policy redacts",
        "policy.cannot-evaluate": "A constraint cannot be checked against this argument",
        "policy.decision": "The policy asks for, or blocks, every call to this tool",
        "policy.unlisted-tool": "The policy does not list this tool",
        "policy.unlisted-argument": "The policy does not list this argument",
    },
)
ENGINE_RULES = _listed(
    ENGINE,
    Severity.CRITICAL,
    {
        "engine.limit": "The input is past a limit, so it was not checked",
        "engine.unreadable": "The input cannot be read without using it up",
        "engine.frozen": "An operator has frozen such calls",
        "engine.check-failed": "A check raised an error",
        "engine.store-failed": "The store could not record the call",
    },
)

CATALOGUE = (
    *(Listed(rule.id, rule.detector, rule.severity, rule.message) for each in DEFAULT_DETECTORS for rule in each.rules),
    *(Listed(found.rule, found.detector, found.severity, found.message) for found in reputation.FINDINGS.values()),
    *TRUST_RULES,
    *CONVERSATION_RULES,
    *POLICY_RULES,
    *ENGINE_RULES,
)

# Rules that were split off from a released one. A policy that names the old id still means both.
_SPLIT_FROM = {"path.guard-settings": "path.project-hook", "shell.guard-settings": "shell.system-change"}


def ids_of(finding: Finding) -> tuple[str, ...]:
    """All that a policy may call it."""
    return finding.rule, finding.detector, _SPLIT_FROM.get(finding.rule, finding.rule)
