"""What the trail records."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from toolcustoms.records import Decision, Finding, Record, Subject
from toolcustoms.stores.chain import Link

EVENT_VERSION = 1


@dataclass(frozen=True, kw_only=True, slots=True)
class Event(Record):
    version: int
    sequence: int
    at: datetime
    kind: str
    """Such as `inspect.allow`, `inspect.ask` or `inspect.block`."""
    subject: Subject | None = None
    tool: str | None = None
    call_id: str | None = None
    conversation_id: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    decision: Decision | None = None
    enforced: bool = True
    risk_score: int | None = None
    findings: tuple[Finding, ...] = ()
    ruleset: str | None = None
    previous: str
    hash: str

    @classmethod
    def from_link(cls, link: Link) -> Event:
        body = json.loads(link.body)
        body["at"] = datetime.fromisoformat(body["at"])
        body["findings"] = tuple(Finding(**finding) for finding in body.get("findings", ()))
        for name, kind in (("subject", Subject), ("decision", Decision)):
            if name in body:
                body[name] = kind(body[name])
        return cls(sequence=link.sequence, previous=link.previous, hash=link.hash, **body)
