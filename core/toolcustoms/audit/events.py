"""What the trail records, and how to pick from it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from toolcustoms.errors import StoreDamaged, StoreError
from toolcustoms.records import Decision, Finding, Record, Subject
from toolcustoms.settings import check_type
from toolcustoms.stores.chain import Link
from toolcustoms.texts import context_text

EVENT_VERSION = 1
_STORED_OF_A_FINDING = ("detector", "rule", "severity", "message", "where", "enforced")


def stored_findings(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """Without their remedies and excerpts, which can quote a value."""
    return [{name: getattr(found, name) for name in _STORED_OF_A_FINDING} for found in findings]


@dataclass(frozen=True, kw_only=True, slots=True)
class Event(Record):
    version: int
    sequence: int
    at: datetime
    kind: str
    """Such as `inspect.block`, `approval.granted` or `policy.changed`."""
    subject: Subject | None = None
    tool: str | None = None
    call_id: str | None = None
    conversation_id: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    decision: Decision | None = None
    """Set on inspections only."""
    enforced: bool = True
    risk_score: int | None = None
    findings: tuple[Finding, ...] = ()
    ruleset: str
    policy: str
    """The digest of the policy in force."""
    args_digest: str | None = None
    args: Mapping[str, Any] | None = None
    """Only with `record_args=True`, and with secrets masked."""
    detail: Mapping[str, Any] = field(default_factory=dict)
    previous: str
    hash: str

    @classmethod
    def from_link(cls, link: Link) -> Event:
        """Raises `StoreError` if the link does not hold an event that this release can read."""
        try:
            body = json.loads(link.body)
            if body["version"] > EVENT_VERSION:
                raise StoreError(f"event {link.sequence} has format {body['version']}; upgrade toolcustoms to read it")
            body["at"] = datetime.fromisoformat(body["at"])
            excerpts = dict(enumerate(body["detail"].pop("excerpts", ()) if "detail" in body else ()))
            findings = enumerate(body.get("findings", ()))
            body["findings"] = tuple(Finding(**finding, excerpt=excerpts.get(at, "")) for at, finding in findings)
            for name, kind in (("subject", Subject), ("decision", Decision)):
                if name in body:
                    body[name] = kind(body[name])
            event = cls(sequence=link.sequence, previous=link.previous, hash=link.hash, **body)
            if not event._is_well_typed():
                raise TypeError
            return event if event.at.tzinfo is UTC else replace(event, at=event.at.astimezone(UTC))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
            raise StoreDamaged(f"event {link.sequence} is damaged; run `toolcustoms audit verify`") from None

    def _is_well_typed(self) -> bool:
        """Whoever can write to the store can put any JSON in any field."""
        texts = [self.kind, *(t for f in self.findings for t in (f.rule, f.detector, f.message, f.where, f.excerpt))]
        return (
            all(isinstance(text, str) for text in texts)
            and isinstance(self.tool, str | None)
            and isinstance(self.enforced, bool)
            and isinstance(self.context, dict)
            and isinstance(self.detail, dict)
            and self.at.tzinfo is not None
        )

    @property
    def is_call(self) -> bool:
        """Whether this is the inspection of a call."""
        return self.subject is Subject.CALL and self.decision is not None


@dataclass(frozen=True, kw_only=True, slots=True)
class EventFilter:
    """Everything given must hold. `kind`, `tool` and `rule` may be globs, and `rule` may be a detector's id."""

    decision: Decision | str | None = None
    kind: str | None = None
    tool: str | None = None
    rule: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    context: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.decision is not None:
            Decision(self.decision)  # a misspelt one would match nothing, and look like good news
        for name in ("since", "until"):
            check_type(name, moment := getattr(self, name), datetime | None, "a datetime")
            if moment is not None and moment.tzinfo is None and not is_comparable(moment):
                raise ValueError(f"{name} is too far off to compare; leave it out for no bound")

    def __call__(self, event: Event) -> bool:
        return (
            self.decision in (None, event.decision)
            and _matches(self.kind, event.kind)
            and _matches(self.tool, event.tool)
            and (self.rule is None or any(_matches(self.rule, f.rule, f.detector) for f in event.findings))
            and (self.since is None or event.at >= _aware(self.since))
            and (self.until is None or event.at < _aware(self.until))
            and all(
                key in event.context and value in (event.context[key], context_text(event.context[key]))
                for key, value in (self.context or {}).items()
            )
        )


def is_comparable(moment: datetime) -> bool:
    """The first and the last days of the calendar may not exist in another time zone."""
    try:
        return moment.astimezone().year > 1
    except (OverflowError, OSError, ValueError):
        return False


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.astimezone()


def _matches(glob: str | None, *names: str | None) -> bool:
    return glob is None or any(name is not None and (name == glob or fnmatchcase(name, glob)) for name in names)
