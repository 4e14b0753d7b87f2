"""Turns facts into findings. Every detector is a pure function of the call."""

from toolcustoms.detectors.rules import BuiltinDetector

RULESET_VERSION = "1"
"""Recorded with every event. It goes up with any release in which a rule change can flip a decision."""

DEFAULT_DETECTORS: tuple[BuiltinDetector, ...] = ()
