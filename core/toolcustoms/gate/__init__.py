"""Enforces verdicts. `enforce`, `@guard` and every adapter are built on it, and yours can be too."""

from toolcustoms.engine.outages import store_guard
from toolcustoms.gate.approval import Answer, Approval, ApprovalRequest
from toolcustoms.gate.arguments import Edit
from toolcustoms.gate.cleared import Cleared
from toolcustoms.gate.credentials import CredentialGate, CredentialOptions, ServerCall
from toolcustoms.gate.dialogue import Dialogue, PastResult
from toolcustoms.gate.frameworks import UnsupportedFramework, relying_on, verify_framework
from toolcustoms.gate.gate import Gate, GateOptions
from toolcustoms.gate.hooks import AskHook
from toolcustoms.gate.notices import refusal_notice, without_notice
from toolcustoms.gate.question import Question
from toolcustoms.gate.tickets import ask_id
from toolcustoms.reading.documents import parse_json
from toolcustoms.reading.masking import label, printable
from toolcustoms.texts import context_text

__all__ = [
    "Answer",
    "Approval",
    "ApprovalRequest",
    "AskHook",
    "Cleared",
    "CredentialGate",
    "CredentialOptions",
    "Dialogue",
    "Edit",
    "Gate",
    "GateOptions",
    "PastResult",
    "Question",
    "ServerCall",
    "UnsupportedFramework",
    "ask_id",
    "context_text",
    "label",
    "parse_json",
    "printable",
    "refusal_notice",
    "relying_on",
    "store_guard",
    "verify_framework",
    "without_notice",
]
