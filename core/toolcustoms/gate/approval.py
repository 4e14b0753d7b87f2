"""The question put to a person, and their answer."""

from __future__ import annotations

import math
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from toolcustoms.policy.approvers import Approvers, why_not
from toolcustoms.reading.masking import mask
from toolcustoms.records import Impact, Record, Verdict
from toolcustoms.settings import check_type

REQUEST_VERSION = 1


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class ApprovalRequest(Record):
    call_id: str
    tool: str
    args: Mapping[str, Any]
    """The exact arguments, as a plain copy: changing it changes nothing that runs."""
    verdict: Verdict
    expires_at: datetime | None = None
    """An answer after this time does not count."""
    id: str = ""
    """Its id in `customs.approvals`."""
    context: Mapping[str, Any] = field(default_factory=dict)

    @property
    def reasons(self) -> str:
        """Why it needs approval, as text for a person: each finding, with its excerpt. Keep it from the model."""
        lines = [line for found in self.verdict.findings if found.severity != "info" for line in found.explain()]
        return "\n".join(lines) or "It needed approval when it was first made."

    def to_dict(self) -> dict[str, Any]:
        """The request as versioned JSON values, with secrets masked."""
        return {
            "version": REQUEST_VERSION,
            "call_id": self.call_id,
            "tool": self.tool,
            "args": mask(dict(self.args), keeps_syntax=True),
            "verdict": self.verdict.to_dict(),
            "expires_at": self.expires_at and self.expires_at.isoformat(),
            "id": self.id,
            "context": mask(dict(self.context)),
        }

    def __repr__(self) -> str:
        return f"ApprovalRequest(call_id={self.call_id!r}, tool={self.tool!r}, args={mask(dict(self.args))!r})"


@dataclass(frozen=True, kw_only=True, slots=True)
class Approval(Record):
    approved: bool
    by: str | None = None
    reason: str | None = None
    roles: Collection[str] = ()
    """Those that `by` holds. They must come from your own sign-in, never from the approver's word."""
    remember: bool = False
    """Whether to stop asking, in this conversation, about this tool for the same reasons."""

    def __post_init__(self) -> None:
        roles = (self.roles,) if isinstance(self.roles, str) else tuple(self.roles or ())
        if not all(isinstance(role, str) for role in roles):
            raise TypeError("roles must be a list of names")
        object.__setattr__(self, "roles", roles)

    def __bool__(self) -> bool:
        return self.approved is True


class YesWithEdit(Approval):
    """An approval, from the queue, of edited arguments. If the store has lost the edit, the call must not run."""

    __slots__ = ()


class AskState(StrEnum):
    PENDING = "pending"
    ANSWERED = "answered"
    SPENT = "spent"
    EXPIRED = "expired"


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class ApprovalRecord(ApprovalRequest):
    """An approval request as the store has it. Secrets in `args` and `context` are masked."""

    state: AskState
    has_args: bool
    """False once it is settled or has expired, and where arguments are not kept. Then `args` is empty."""
    asked_at: datetime
    settled_at: datetime | None
    conversation_id: str | None
    impact: Impact
    editable: bool
    can_remember: bool
    """Whether `Approval(remember=True)` would have any effect."""
    approvers: Sequence[Approvers]
    approval: Approval | None
    """The answer that counted."""
    edited: bool
    outcome: str | None
    """Once it is spent: "approved", "blocked", or the `NotApprovedReason`."""

    def why_not(self, approval: Approval) -> str | None:
        """Why this person may not approve it, or None if they may."""
        return why_not(self.approvers, approval.by, approval.roles)

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in Record.to_dict(self).items() if name != "approvers"}
        return fields | ApprovalRequest.to_dict(self)


@dataclass(frozen=True, slots=True, repr=False)
class Answer:
    """What a framework has saved of a person's decision on a paused call. The gate decides whether it counts."""

    approval: Approval
    edited_args: Mapping[str, Any] | None = None
    """Only if the approver wrote them."""
    call_id: str | None = None
    """The call that the person says it is for, if they can say."""

    def __post_init__(self) -> None:
        check_type("approval", self.approval, Approval, "an Approval, such as Approval(approved=True)")


def seconds_left(request: ApprovalRequest) -> float:
    """Zero once it has expired, and infinite if it never does."""
    return math.inf if request.expires_at is None else max(0.0, request.expires_at.timestamp() - time.time())
