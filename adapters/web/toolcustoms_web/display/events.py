"""An event of the trail as a row for a person."""

from __future__ import annotations

from typing import Any

from toolcustoms import Event
from toolcustoms.gate import context_text

# Not `inspection`: an event's number would tell one tenant how busy the others are.
_DETAILS = ("by", "refusal", "reason", "outcome", "error", "publisher", "redacted")
_KINDS = {
    "approval.answered": "answered",
    "approval.granted": "went ahead",
    "approval.refused": "not approved",
    "approval.ignored": "answer refused",
    "call.finished": "finished",
    "freeze.started": "frozen",
    "freeze.lifted": "unfrozen",
    "result.redacted": "redacted",
}


def badge(event: Event) -> tuple[str, str]:
    """Its CSS classes and its words."""
    if event.decision is None:
        if event.kind == "approval.answered":
            return ("yes", "approved") if event.detail.get("approved") else ("no", "declined")
        return "lapsed", _KINDS.get(event.kind, event.kind)
    if event.enforced or event.decision == "allow":
        return event.decision, event.decision
    return f"{event.decision} monitored", f"would {event.decision}"


def details(event: Event) -> dict[str, Any]:
    return {name: event.detail[name] for name in _DETAILS if event.detail.get(name)}


def searchable_text(event: Event) -> str:
    """Only stored text, so that a search can skip an event without parsing it."""
    findings = (text for each in event.findings for text in (each.rule, each.message, each.where))
    values = (event.kind, event.subject, event.tool, event.call_id, event.conversation_id, *findings)
    return " ".join(_leaves([values, event.context, event.args, list(details(event).values())])).lower()


def _leaves(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}={' '.join(_leaves(item))}" for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [text for item in value for text in _leaves(item)]
    return [] if value is None else [context_text(value)]
