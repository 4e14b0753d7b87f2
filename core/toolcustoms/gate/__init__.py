"""Enforces verdicts. `enforce`, `@guard` and every adapter are built on it, and yours can be too."""

from toolcustoms.gate.approval import Approval, ApprovalRequest, AskHook
from toolcustoms.gate.cleared import Cleared
from toolcustoms.gate.dialogue import Dialogue, PastResult
from toolcustoms.gate.gate import Gate, GateOptions
from toolcustoms.gate.notices import refusal_notice
from toolcustoms.gate.question import Question

__all__ = [
    "Approval",
    "ApprovalRequest",
    "AskHook",
    "Cleared",
    "Dialogue",
    "Gate",
    "GateOptions",
    "PastResult",
    "Question",
    "refusal_notice",
]
