"""Reads a call, runs the detectors, applies the policy and records the verdict."""

from toolcustoms.audit.trail import Caller, Context
from toolcustoms.engine.engine import Engine, HasEngine, engine_of, name_of
from toolcustoms.engine.inspection import Inspection
from toolcustoms.engine.lineup import Lineup
from toolcustoms.engine.stats import Stats

__all__ = ["Caller", "Context", "Engine", "HasEngine", "Inspection", "Lineup", "Stats", "engine_of", "name_of"]
