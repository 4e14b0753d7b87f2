"""A firewall for the tool calls of AI agents: allow, ask or block before a tool runs."""

from toolcustoms.audit.checkpoints import Checkpoint
from toolcustoms.audit.events import Event
from toolcustoms.audit.verify import ChainStatus
from toolcustoms.chat import Conversation
from toolcustoms.customs import Customs
from toolcustoms.detectors import DEFAULT_DETECTORS
from toolcustoms.detectors.reputation import Reputation, static_reputation
from toolcustoms.detectors.rules import Detector
from toolcustoms.engine import Stats
from toolcustoms.errors import (
    BadKey,
    CallBlocked,
    CallNotApproved,
    CheckUnavailable,
    CustomsError,
    NotApprovedReason,
    OutsideRoot,
    PolicyError,
    StoreDamaged,
    StoreError,
    StoreUnavailable,
    UnguardedTool,
    UnguardedToolWarning,
)
from toolcustoms.gate.approval import Approval, ApprovalRequest
from toolcustoms.gate.decorator import guard
from toolcustoms.gate.hooks import decline, terminal_prompt
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, STRICT_POLICY, Policy, confine
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Decision, Effect, Finding, Role, Severity, Subject, ToolSpec, Verdict
from toolcustoms.stores import MemoryStore, RedisStore, SQLiteStore, Store
from toolcustoms.trust.keys import KeyPair, generate_key_pair

__version__ = "0.1.0"

__all__ = [
    "DEFAULT_DETECTORS",
    "DEFAULT_POLICY",
    "STRICT_POLICY",
    "Approval",
    "ApprovalRequest",
    "BadKey",
    "CallBlocked",
    "CallNotApproved",
    "ChainStatus",
    "CheckUnavailable",
    "Checkpoint",
    "Conversation",
    "Customs",
    "CustomsError",
    "Decision",
    "Detector",
    "Effect",
    "Event",
    "Finding",
    "KeyPair",
    "Limits",
    "MemoryStore",
    "NotApprovedReason",
    "OutsideRoot",
    "Policy",
    "PolicyError",
    "RedisStore",
    "Reputation",
    "Role",
    "SQLiteStore",
    "Severity",
    "Stats",
    "Store",
    "StoreDamaged",
    "StoreError",
    "StoreUnavailable",
    "Subject",
    "ToolCall",
    "ToolSpec",
    "UnguardedTool",
    "UnguardedToolWarning",
    "Verdict",
    "confine",
    "decline",
    "generate_key_pair",
    "guard",
    "static_reputation",
    "terminal_prompt",
]
