"""Turns findings into a decision, and holds calls to the least privilege that a user has written down."""

from toolcustoms.policy.folders import confine
from toolcustoms.policy.policy import DEFAULT_POLICY, STRICT_POLICY, Policy

__all__ = ["DEFAULT_POLICY", "STRICT_POLICY", "Policy", "confine"]
