"""Reads a call, runs the detectors, applies the policy and records the verdict."""

from toolcustoms.engine.engine import Context, Engine, Inspection, Origin
from toolcustoms.engine.stats import Stats

__all__ = ["Context", "Engine", "Inspection", "Origin", "Stats"]
