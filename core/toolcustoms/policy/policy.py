"""The thresholds at which findings ask and block."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from toolcustoms.records import Decision, Finding, Record, Severity


@dataclass(frozen=True, kw_only=True, slots=True)
class Policy(Record):
    """The worst finding decides."""

    block_at: Severity | str = Severity.HIGH
    ask_at: Severity | str = Severity.MEDIUM

    def __post_init__(self) -> None:
        object.__setattr__(self, "block_at", Severity(self.block_at))
        object.__setattr__(self, "ask_at", Severity(self.ask_at))

    def decide(self, findings: Sequence[Finding]) -> Decision:
        if not findings:
            return Decision.ALLOW
        worst = max(finding.severity for finding in findings)
        if worst >= self.block_at:
            return Decision.BLOCK
        return Decision.ASK if worst >= self.ask_at else Decision.ALLOW


DEFAULT_POLICY = Policy()
STRICT_POLICY = Policy(block_at=Severity.MEDIUM, ask_at=Severity.LOW)
