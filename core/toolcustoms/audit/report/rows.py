"""What the table keeps of a block or an ask: short text, masked and printable."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from toolcustoms.audit.events import Event
from toolcustoms.audit.report.tallies import Outcome
from toolcustoms.reading.masking import label
from toolcustoms.records import Finding, Severity, Subject

MAX_REASONS = 5
MAX_ANSWERS = 4

_MAX_CHARS = 300
_cached_label = lru_cache(maxsize=2048)(label)


def shown(text: object) -> str:
    # Names and messages repeat, and masking is most of a row's cost.
    text = str(text)
    return (_cached_label if len(text) <= _MAX_CHARS else label)(text, _MAX_CHARS)


class Reason(NamedTuple):
    severity: Severity
    rule: str
    where: str
    message: str
    monitored: bool

    @classmethod
    def of(cls, finding: Finding) -> Reason:
        texts = shown(finding.rule), shown(finding.where), shown(finding.message)
        return cls(finding.severity, *texts, not finding.enforced)


class Answer(NamedTuple):
    approved: bool
    headline: str
    by: str
    reason: str

    @classmethod
    def of(cls, event: Event) -> Answer:
        detail, approved = event.detail, event.kind == "approval.granted"
        if approved:
            headline = "approved with edits" if detail.get("edited") else "approved"
        else:
            refusal = shown(detail.get("refusal", "declined"))
            headline = refusal if refusal == "declined" else f"refused: {refusal}"
        return cls(approved, headline, shown(detail.get("by") or ""), shown(detail.get("reason") or ""))


@dataclass(kw_only=True, slots=True)
class Row:
    sequence: int
    at: datetime
    outcome: Outcome
    subject: Subject | None
    tool: str
    call_id: str
    reasons: list[Reason]
    more_reasons: int
    facts: dict[str, str]
    answers: list[Answer] = field(default_factory=list)
    more_answers: int = 0

    @classmethod
    def of(cls, event: Event, outcome: Outcome) -> Row:
        facts = {
            "arguments": event.args and json.dumps(event.args, ensure_ascii=False),
            "context": event.context and json.dumps(event.context, ensure_ascii=False),
            "conversation": event.conversation_id,
        }
        return cls(
            sequence=event.sequence,
            at=event.at,
            outcome=outcome,
            subject=event.subject,
            tool=shown(event.tool or ""),
            call_id=shown(event.call_id or ""),
            reasons=[Reason.of(finding) for finding in event.findings[:MAX_REASONS]],
            more_reasons=len(event.findings[MAX_REASONS:]),
            facts={name: shown(text) for name, text in facts.items() if text},
        )

    def add(self, answer: Answer) -> None:
        # An approval always shows, however many refusals came first: it is why the tool ran.
        if len(self.answers) < MAX_ANSWERS or (answer.approved and not any(seen.approved for seen in self.answers)):
            self.answers.append(answer)
        else:
            self.more_answers += 1
