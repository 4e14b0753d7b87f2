"""A firewall for the tool calls of AI agents: allow, ask or block before a tool runs."""

from toolcustoms.api.approvals import Approvals
from toolcustoms.api.ask_hooks import decline, terminal_prompt
from toolcustoms.api.conversation import Conversation
from toolcustoms.api.customs import Customs
from toolcustoms.api.decorator import guard
from toolcustoms.audit.checkpoints import Checkpoint
from toolcustoms.audit.events import Event
from toolcustoms.audit.verify import ChainStatus
from toolcustoms.detectors import DEFAULT_DETECTORS, default_detectors
from toolcustoms.detectors.interface import Detector, sees
from toolcustoms.detectors.reputation import Reputation, static_reputation
from toolcustoms.engine import Stats
from toolcustoms.engine.freezing import Freeze
from toolcustoms.engine.spending import BudgetUse
from toolcustoms.errors import (
    AnswerRefused,
    AnswerRefusedReason,
    AsksStillOpen,
    BadKey,
    CallBlocked,
    CallNotApproved,
    CheckUnavailable,
    CustomsError,
    NotApprovedReason,
    OutsideRoot,
    PolicyError,
    RefusalReason,
    StoreDamaged,
    StoreError,
    StoreUnavailable,
    UnguardedTool,
    UnguardedToolWarning,
    VouchConfigError,
    VouchRefusedError,
)
from toolcustoms.gate.approval import Approval, ApprovalRecord, ApprovalRequest, AskState
from toolcustoms.limits import Limits
from toolcustoms.policy import DEFAULT_POLICY, STRICT_POLICY, Policy, confine
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Decision, Effect, Finding, Impact, Role, Severity, Span, Subject, ToolSpec, Verdict
from toolcustoms.stores import (
    Charge,
    Index,
    Ledger,
    MemoryStore,
    PostgresStore,
    RedisStore,
    SQLiteStore,
    Store,
    open_store,
)
from toolcustoms.trust.credentials import mint_credential
from toolcustoms.trust.keys import KeyPair, generate_key_pair
from toolcustoms.trust.manifests import Publisher, sign_manifest
from toolcustoms.trust.pins import Pins

__version__ = "0.2.0"

__all__ = [
    "DEFAULT_DETECTORS",
    "DEFAULT_POLICY",
    "STRICT_POLICY",
    "AnswerRefused",
    "AnswerRefusedReason",
    "Approval",
    "ApprovalRecord",
    "ApprovalRequest",
    "Approvals",
    "AskState",
    "AsksStillOpen",
    "BadKey",
    "BudgetUse",
    "CallBlocked",
    "CallNotApproved",
    "ChainStatus",
    "Charge",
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
    "Freeze",
    "Impact",
    "Index",
    "KeyPair",
    "Ledger",
    "Limits",
    "MemoryStore",
    "NotApprovedReason",
    "OutsideRoot",
    "Pins",
    "Policy",
    "PolicyError",
    "PostgresStore",
    "Publisher",
    "RedisStore",
    "RefusalReason",
    "Reputation",
    "Role",
    "SQLiteStore",
    "Severity",
    "Span",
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
    "VouchConfigError",
    "VouchRefusedError",
    "confine",
    "decline",
    "default_detectors",
    "generate_key_pair",
    "guard",
    "mint_credential",
    "open_store",
    "sees",
    "sign_manifest",
    "static_reputation",
    "terminal_prompt",
]
