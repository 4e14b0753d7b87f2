"""Turns findings into a decision."""

from toolcustoms.policy.policy import DEFAULT_POLICY, STRICT_POLICY, Policy

__all__ = ["DEFAULT_POLICY", "STRICT_POLICY", "Policy"]
