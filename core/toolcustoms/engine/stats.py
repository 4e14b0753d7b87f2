"""Running totals for one `Customs`."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from toolcustoms.records import Decision, Finding, Record


@dataclass(frozen=True, kw_only=True, slots=True)
class Stats(Record):
    inspections: int
    decisions: Mapping[Decision, int]
    detectors: Mapping[str, int]
    """The number of findings from each detector."""
    audit_events: int
    """All the events that the chain has had, whoever wrote them and whether or not they are still kept."""


class Tally:
    def __init__(self, detector_ids: Iterable[str]) -> None:
        self._decisions = dict.fromkeys(Decision, 0)
        self._detectors = Counter(dict.fromkeys(detector_ids, 0))
        self._lock = threading.Lock()

    def count(self, decision: Decision, findings: Sequence[Finding]) -> None:
        with self._lock:
            self._decisions[decision] += 1
            for finding in findings:
                self._detectors[finding.detector] += 1

    def stats(self, audit_events: int) -> Stats:
        with self._lock:
            return Stats(
                inspections=sum(self._decisions.values()),
                decisions=dict(self._decisions),
                detectors=dict(self._detectors),
                audit_events=audit_events,
            )
