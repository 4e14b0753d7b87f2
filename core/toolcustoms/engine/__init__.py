"""Reads a call, runs the detectors, applies the policy and records the verdict."""

from toolcustoms.audit.trail import Context, Origin
from toolcustoms.engine.engine import Engine, Inspection
from toolcustoms.engine.stats import Stats

__all__ = ["Context", "Engine", "Inspection", "Origin", "Stats"]
