"""Enforces verdicts. `enforce`, `@guard` and every adapter are built on it, and yours can be too."""

from toolcustoms.gate.approval import Approval, ApprovalRequest, AskHook
from toolcustoms.gate.gate import Cleared, Gate, GateOptions

__all__ = ["Approval", "ApprovalRequest", "AskHook", "Cleared", "Gate", "GateOptions"]
