"""One inspection, on its way from the detectors to the audit trail."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from toolcustoms.audit.trail import Caller
from toolcustoms.conversation.tracker import TrackedConversation
from toolcustoms.engine.findings import presentable, risk_score
from toolcustoms.engine.outages import is_outage
from toolcustoms.errors import CallBlocked, CheckUnavailable
from toolcustoms.policy import Policy
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Decision, Finding, Severity, Subject, Verdict


class Inspection(NamedTuple):
    verdict: Verdict
    call: ToolCall | None
    """What was read, or None when it could not be."""
    caller: Caller
    """With the context as it was read."""
    policy: Policy
    subject: Subject = Subject.CALL
    conversation: TrackedConversation | None = None
    guards: tuple[object, ...] = ()
    """The guards that the call has passed, ending with this one. Only the first counts it in its budgets."""
    counted: Inspection | None = None
    """This call as an outer guard counted it, with other arguments. Only what they have added counts now."""

    @property
    def outcome(self) -> Decision:
        """What happens to the call. That differs from its verdict where the policy only monitors."""
        return self.verdict.decision if self.verdict.enforced else Decision.ALLOW

    def raise_if_blocked(self) -> None:
        if self.outcome is Decision.BLOCK:
            raise CheckUnavailable(self.verdict) if is_outage(self.verdict) else CallBlocked(self.verdict)

    def with_findings(self, added: Sequence[Finding]) -> Inspection:
        """For the findings of a control, which ask if they are medium and otherwise block."""
        if not added:
            return self
        worst = {True: self.outcome, False: self.verdict.decision}  # by whether it is enforced
        for finding in added:
            decision = Decision.ASK if finding.severity is Severity.MEDIUM else Decision.BLOCK
            worst[finding.enforced] = max(worst[finding.enforced], decision)
        enforced, findings = worst[True] is not Decision.ALLOW, presentable([*added, *self.verdict.findings])
        changes = {"decision": worst[enforced], "enforced": enforced, "risk_score": risk_score(findings)}
        return self._replace(verdict=replace(self.verdict, findings=findings, **changes))  # type: ignore[arg-type]
