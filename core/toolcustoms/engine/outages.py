"""What becomes of a call when the store, or a check of ours, fails."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from toolcustoms.detectors.catalogue import ENGINE
from toolcustoms.engine.findings import CHECK_FAILED, risk_score
from toolcustoms.errors import CheckUnavailable, StoreError
from toolcustoms.reading.masking import label
from toolcustoms.records import Decision, Finding, Severity, Verdict

_log = logging.getLogger("toolcustoms")


def outage(tool: str, error: StoreError, findings: Sequence[Finding] = (), *, logs: bool = True) -> CheckUnavailable:
    """The error for a call that is stopped because the store failed.

    It is also logged, since there can be no event, and with `on_block="refuse"` only the model hears of the error.
    """
    message = label(str(error), 500)
    if logs:
        _log.error("a call to %r, or its result, was stopped because the store failed: %s", tool, message)
    failed = Finding(detector=ENGINE, rule="engine.store-failed", severity=Severity.CRITICAL, message=message)
    return unavailable(tool, [failed, *findings])


def unavailable(tool: str, findings: Sequence[Finding]) -> CheckUnavailable:
    verdict = Verdict(
        decision=Decision.BLOCK,
        risk_score=risk_score(findings),
        findings=tuple(findings),
        tool=tool,
        at=datetime.now(UTC),
    )
    return CheckUnavailable(verdict)


@contextmanager
def store_guard(tool: str) -> Iterator[None]:
    """A store that fails stops the call."""
    try:
        yield
    except StoreError as error:
        raise outage(label(tool), error) from error


@contextmanager
def logging_failure(what: str) -> Iterator[None]:
    """For a write that the call can do without."""
    try:
        yield
    except (StoreError, NotImplementedError) as error:  # a user's own store may keep events only
        _log.error("%s was not recorded: %s", what, label(str(error)))


def is_outage(verdict: Verdict) -> bool:
    """Whether a check of ours failed, and nothing else of note was found."""
    return {finding.rule for finding in verdict.findings if finding.severity >= Severity.HIGH} == {CHECK_FAILED}
