"""Errors, sorted by who must act."""

from __future__ import annotations

from enum import StrEnum

from toolcustoms.records import Severity, Verdict

_FINDINGS_SHOWN = 5


class CustomsError(Exception):
    """The base of every error that toolcustoms raises."""


class PolicyError(CustomsError, ValueError):
    """A policy is broken. Each line of the message gives a place, the problem and the remedy."""


class BadKey(CustomsError, ValueError):
    """A key is malformed, unreadable or weak."""


class StoreError(CustomsError):
    """A store, export or checkpoint cannot be used: it is not ours, is damaged, or is from a newer release."""


class StoreDamaged(StoreError):
    """What a store holds contradicts itself, or cannot be read."""


class StoreUnavailable(StoreError):
    """A store cannot do its job just now: its disk is full, it is locked, or its server is down."""


class OutsideRoot(CustomsError, PermissionError):
    """Raised by `confine` for a path that leads out of its folder."""


class UnguardedTool(CustomsError):
    """Under the strict preset: an agent has a tool that cannot be intercepted."""


class UnguardedToolWarning(UserWarning):
    """An agent has a tool that cannot be intercepted, such as one that the provider runs."""


class CallBlocked(CustomsError):
    """The call did not run. `verdict` says why."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def _outcome(self) -> str:
        return "was blocked"

    def __str__(self) -> str:
        findings = [finding for finding in self.verdict.findings if finding.severity != Severity.INFO]
        lines = [f"The call to {self.verdict.tool} {self._outcome()}."]
        for finding in findings[:_FINDINGS_SHOWN]:
            lines += [str(finding), f"  to permit it: {finding.remedy}"] if finding.remedy else [str(finding)]
        if len(findings) > _FINDINGS_SHOWN:
            lines.append(f"and {len(findings) - _FINDINGS_SHOWN} more findings")
        return "\n  ".join(lines)


class NotApprovedReason(StrEnum):
    DECLINED = "declined"
    NO_APPROVER = "no approver"
    HOOK_FAILED = "hook failed"
    ARGUMENTS_CHANGED = "arguments changed"
    TIMED_OUT = "timed out"
    EXPIRED = "expired"
    REPLAYED = "replayed"
    WRONG_CALL = "answer for another call"
    NOT_QUALIFIED = "approver does not qualify"
    WITHDRAWN = "withdrawn"


class CallNotApproved(CallBlocked):
    """The call needed a person's approval and did not get it. `reason` is stable; `detail` is for people."""

    def __init__(self, verdict: Verdict, reason: NotApprovedReason | str, detail: str = "") -> None:
        super().__init__(verdict)
        self.reason = NotApprovedReason(reason)
        self.detail = detail
        self.args = (verdict, self.reason, detail)

    def _outcome(self) -> str:
        return f"was not approved ({self.reason}{': ' if self.detail else ''}{self.detail})"


class CheckUnavailable(CallBlocked):
    """The check itself failed, so the call was stopped. This is an outage, not a sign of an attack."""

    def _outcome(self) -> str:
        return "was stopped because it could not be checked"


class AnswerRefusedReason(StrEnum):
    UNKNOWN = "unknown ask"
    ANSWERED = "already answered"
    EXPIRED = "expired"
    NOT_QUALIFIED = "approver does not qualify"
    NOT_EDITABLE = "cannot be edited"


class AnswerRefused(CustomsError):
    """An answer to an approval request does not count. `reason` is stable; `detail` is for people."""

    def __init__(self, reason: AnswerRefusedReason | str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = AnswerRefusedReason(reason), detail

    def __str__(self) -> str:
        return f"The answer does not count: {self.detail} ({self.reason})."


class AsksStillOpen(CustomsError):
    """A paused run cannot go on yet. `ids` are those of the approval requests that nobody has answered."""

    def __init__(self, ids: tuple[str, ...]) -> None:
        super().__init__(ids)
        self.ids = ids

    def __str__(self) -> str:
        return f"The run is still waiting for an answer to: {', '.join(self.ids)}."


class RefusalReason(StrEnum):
    NO_CREDENTIAL = "no credential"
    DID_NOT_VERIFY = "credential did not verify"
    REVOCATION_UNAVAILABLE = "revocation status unavailable"
    UNTRUSTED_ISSUER = "untrusted issuer"
    DOES_NOT_MATCH = "credential does not match request"
    MALFORMED_RULES = "malformed rules"
    INVALID_RESOURCE = "invalid resource"
    UNKNOWN_DID = "unknown did"
    NO_MATCHING_RULE = "no matching rule"
    OUTSIDE_SCOPE = "resource outside scope"
    REPLAYED = "credential replayed"


class VouchRefusedError(CustomsError):
    """A call has no credential that authorises it. `reason` is stable; `detail` is for people."""

    def __init__(self, reason: RefusalReason | str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = RefusalReason(reason), detail

    def __str__(self) -> str:
        return f"{self.reason} ({self.detail})" if self.detail else str(self.reason)


class VouchConfigError(CustomsError):
    """A protected server's rules, issuers or target are missing or malformed, so it does not start."""

    def __init__(self, message: str, reason: RefusalReason | None = None) -> None:
        super().__init__(message)
        self.reason = reason
