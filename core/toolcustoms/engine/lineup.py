"""The detectors that one engine runs: the user's choice, and those that the other settings add."""

from __future__ import annotations

from collections.abc import Iterable

from toolcustoms.detectors.interface import BuiltinDetector, Detector, subjects_of
from toolcustoms.detectors.reputation import Reputation, StaticReputation, reputation_detector
from toolcustoms.engine.findings import detector_name
from toolcustoms.records import Subject
from toolcustoms.settings import check_type
from toolcustoms.trust.detector import trust_detector
from toolcustoms.trust.manifests import TrustedPublishers, as_publishers
from toolcustoms.trust.pins import Pins


class Lineup:
    def __init__(
        self,
        detectors: Iterable[Detector] = (),
        reputation: Reputation | None = None,
        publishers: TrustedPublishers | None = None,
        pins: Pins | None = None,
    ) -> None:
        check_type("detectors", detectors, Iterable, "a list of callables")
        chosen = list(detectors)
        if not all(map(callable, chosen)):
            raise TypeError("each of detectors must be a callable from a ToolCall to findings")
        if reputation is not None and not callable(getattr(reputation, "standing", None)):
            raise TypeError("reputation must have a standing(tool) method; use static_reputation(flagged=[...])")

        are_ours = all(isinstance(detector, BuiltinDetector) for detector in chosen)
        self.runs_user_code = not (are_ours and isinstance(reputation, StaticReputation | None))
        if reputation is not None:
            chosen.append(reputation_detector(reputation))
        if publishers is not None or pins is not None:
            chosen.append(trust_detector(None if publishers is None else as_publishers(publishers), pins))

        self.pins, self.names = pins, list(map(detector_name, chosen))
        self.by_subject = {subject: [each for each in chosen if subject in subjects_of(each)] for subject in Subject}
