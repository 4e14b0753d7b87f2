"""Gathers the detectors' findings. Not checked is never clean: every failure becomes a critical finding."""

from __future__ import annotations

import traceback
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from toolcustoms.detectors.catalogue import CATALOGUE, CONVERSATION, ENGINE, POLICY, TRUST
from toolcustoms.detectors.interface import AFTER_DECODING, BuiltinDetector, Detector
from toolcustoms.engine.excerpts import with_excerpt
from toolcustoms.limits import LimitExceeded, Unreadable
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.masking import label
from toolcustoms.records import Finding, Severity, Span

CHECK_FAILED = "engine.check-failed"

_MAX_PER_RULE = 20
_MAX_CHARS = {"message": 2000, "where": 200, "remedy": 2000}
_OUR_OWN_WORDS = frozenset({"", *(rule.message for rule in CATALOGUE)})
_RISK_BANDS = {
    Severity.INFO: (0, 9),
    Severity.LOW: (20, 39),
    Severity.MEDIUM: (50, 69),
    Severity.HIGH: (75, 89),
    Severity.CRITICAL: (95, 100),
}


def not_checked(error: Exception, step: str) -> Finding:
    if isinstance(error, RecursionError):
        rule, message = "engine.limit", "it is nested more deeply than Python can follow"
    elif isinstance(error, Unreadable):
        rule, message = "engine.limit" if isinstance(error, LimitExceeded) else "engine.unreadable", str(error)
    else:
        # Not the error's own text, which may quote an argument.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        rule, message = (
            CHECK_FAILED,
            f"{step} raised {type(error).__name__} at {PurePath(frame.filename).name}:{frame.lineno}",
        )
    return Finding(detector=ENGINE, rule=rule, severity=Severity.CRITICAL, message=f"not checked: {message}")


def can_remember(finding: Finding) -> bool:
    """Whether `Approval(remember=True)` can lift it for later calls.

    What the policy demands is never lifted. The conversation check keeps its own record of approved values.
    """
    demanded = finding.detector.startswith(POLICY) or finding.detector in (CONVERSATION, ENGINE, TRUST)
    return bool(finding.remedy) and not demanded


def lifted_if_among(remembered: Sequence[Finding], finding: Finding) -> Finding:
    if not any(replace(each, enforced=finding.enforced, remedy=finding.remedy) == finding for each in remembered):
        return finding
    return replace(finding, severity=Severity.INFO, message=f"approved earlier in this conversation: {finding.message}")


def detector_name(detector: Detector) -> str:
    return str(getattr(detector, "id", None) or getattr(detector, "__name__", type(detector).__name__))


def detect(detectors: Sequence[Detector], call: ToolCall) -> list[Finding]:
    findings: list[Finding] = []
    for detector in detectors:
        try:
            for check in detector.checks if type(detector) is BuiltinDetector else (detector,):
                for finding in check(call):
                    if not isinstance(finding, Finding):
                        raise TypeError(f"expected a Finding, got {type(finding).__name__}")
                    findings.append(with_excerpt(finding, call) if finding.spans or finding.excerpt else finding)
        except Exception as error:
            findings.append(not_checked(error, f"the detector {detector_name(detector)}"))
    return findings


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """The findings without repeats. What shows both as given and after decoding is reported as given."""
    unique: dict[tuple[str, ...], Finding] = {}
    spans: dict[tuple[str, ...], list[Span]] = defaultdict(list)
    for finding in findings:
        key = (finding.rule, finding.severity, finding.where, finding.message.removesuffix(AFTER_DECODING))
        if key not in unique or not finding.message.endswith(AFTER_DECODING):
            unique[key] = finding
        spans[key] += finding.spans
    return [
        kept if len(kept.spans) == len(spans[key]) else replace(kept, spans=tuple(spans[key]))
        for key, kept in unique.items()
    ]


def presentable(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Worst first, a bounded number for each rule, and safe to print."""
    seen: Counter[str] = Counter()
    shown = []
    for finding in sorted(findings, key=lambda finding: _RISK_BANDS[finding.severity], reverse=True):
        seen[finding.rule] += 1
        if seen[finding.rule] <= _MAX_PER_RULE:
            given = {name: text for name in _MAX_CHARS if (text := getattr(finding, name)) not in _OUR_OWN_WORDS}
            texts = {name: label(text, _MAX_CHARS[name]) for name, text in given.items()}
            safe = all(getattr(finding, name) == text for name, text in texts.items())
            shown.append(finding if safe else replace(finding, **texts))  # type: ignore[arg-type]
    return tuple(shown)


def risk_score(worst_first: Sequence[Finding]) -> int:
    """The worst finding sets the band, and each further finding adds a little within it."""
    if not worst_first:
        return 0
    start, top = _RISK_BANDS[worst_first[0].severity]
    return min(top, start + 2 * (len(worst_first) - 1))
