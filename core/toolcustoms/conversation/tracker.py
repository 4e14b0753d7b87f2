"""The one way into the conversation check. It joins a conversation's memory to the policy."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Kind, aims_of
from toolcustoms.conversation.intake import learning
from toolcustoms.conversation.judge import Terms, judge
from toolcustoms.conversation.memory import Flag, Memory, Source
from toolcustoms.policy import Policy
from toolcustoms.policy.constraints import Context
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import deeds_of
from toolcustoms.reading.value import Path
from toolcustoms.records import Finding
from toolcustoms.stores import Store
from toolcustoms.stores.remote import read_anew

_MAX_REMEMBERED_IDS = 100_000
_ID_LIFETIMES = 10


class Tracker:
    def __init__(self, store: Store, digest_key: Callable[[], bytes]) -> None:
        self._store, self._digest_key = store, digest_key
        self._started: OrderedDict[str, threading.Lock] = OrderedDict()
        self._lock = threading.Lock()

    @staticmethod
    def is_on(policy: Policy) -> bool:
        return policy.tracking.enabled

    def follow(self, conversation_id: str | None, policy: Policy) -> TrackedConversation | None:
        """None outside a conversation, and where the policy has switched the check off."""
        return self.open(conversation_id, policy) if conversation_id is not None and self.is_on(policy) else None

    def open(self, conversation_id: str, policy: Policy) -> TrackedConversation:
        """For what the application does to a conversation by hand, which holds even while the check is off."""
        return TrackedConversation(conversation_id, policy, self._store, self._digest_key)

    def start(self, conversation: TrackedConversation) -> None:
        """Marks a conversation as known from its beginning, unless its id has been used before."""
        key, ttl_seconds = conversation.memory.key, _ID_LIFETIMES * conversation.policy.tracking.ttl_seconds
        mine = threading.Lock()  # one for each conversation, so that a slow store holds up no other
        with mine:
            with self._lock:
                first = self._started.setdefault(conversation.id, mine)
                self._started.move_to_end(conversation.id)
                if len(self._started) > _MAX_REMEMBERED_IDS:
                    self._started.popitem(last=False)
            if first is mine and (not self._store.shared or self._store.spend(key, ttl_seconds)):
                conversation.mark_whole()
        with first:  # waits for the thread that is marking it
            read_anew(self._store, key)


class TrackedConversation:
    """One conversation under one policy. Every method raises `StoreError` when the store fails."""

    def __init__(self, id: str, policy: Policy, store: Store, digest_key: Callable[[], bytes]) -> None:
        self.id, self.policy, self._store, self._digest_key = id, policy, store, digest_key

    @property
    def memory(self) -> Memory:
        return Memory(self._store, self._digest_key(), self.id, self.policy.tracking.ttl_seconds)

    def judge(self, call: ToolCall, context: Context) -> dict[str, Finding]:
        """The findings, each under the token that settles it."""
        terms = Terms(
            strict=self.policy.preset == "strict",
            permitted=self.policy.permitted(call, context),
            trusts_customer=not self.policy.tracking.trusts_user and self.policy.bounds(call, context),
        )
        return judge(call, lambda: self.memory, terms)

    def hear(self, text: str, voice: Literal["system", "user", "untrusted"]) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a message must be text, not {type(text).__name__}")
        trusts_user = self.policy.tracking.trusts_user
        is_trusted = voice == "system" or (voice == "user" and trusts_user)
        speaker = Source.USER if is_trusted else Source.TEXT if trusts_user else Source.CUSTOMER
        learning.learn_message(self.memory, text, speaker=speaker)

    def read(self, result: ToolCall | None, findings: Iterable[Finding], call_id: str | None) -> None:
        """`result` is None if it could not be read. `call_id` marks it as taken in."""
        if result is None:
            return self.memory.set({Flag.FULL: "1"})
        alarms, trust = list(filter(self.policy.stops, findings)), self.policy.trust_in_results(result.tool.name)
        return learning.learn_result(self.memory, result, alarms, trust=trust, call_id=call_id)

    def taken_in(self, names: Iterable[str]) -> tuple[set[str], bool]:
        """Which of these messages and results are known, and whether the conversation is known from its beginning."""
        known, flags = self.memory.recall((Source.MESSAGE, name) for name in names)
        return {name for _, name in known}, Flag.WHOLE in flags

    def allowed(self, call: ToolCall, context: Context) -> None:
        """Values that passed one of the policy's allow-lists are trusted from here on."""
        if self.policy.has_allow_lists(call.tool.name):
            self.memory.remember({Source.VOUCHED: _vouchers(call, self.policy.permitted(call, context))}, "policy")

    def approved(self, call: ToolCall, context: Context, shown: Sequence[Finding]) -> None:
        """Trusts the call's destinations, and settles the reasons that the approver was shown."""
        seen = {(finding.rule, finding.message) for finding in shown}
        settled = [token for token, found in self.judge(call, context).items() if (found.rule, found.message) in seen]
        self.memory.remember({Source.VOUCHED: [*settled, *_vouchers(call, lambda path: True)]}, "approver")

    def remember(self, call: ToolCall, reasons: Sequence[Finding]) -> None:
        """An approver does not want to be asked again about this tool for these reasons."""
        self.memory.remember({Source.VOUCHED: [_reason(call, finding) for finding in reasons]}, "approver")

    def remembered(self, call: ToolCall, reasons: Sequence[Finding]) -> list[Finding]:
        known, _ = (
            self.memory.recall((Source.VOUCHED, _reason(call, each)) for each in reasons) if reasons else ({}, {})
        )
        return [finding for finding in reasons if (Source.VOUCHED, _reason(call, finding)) in known]

    def vouch(self, value: str) -> None:
        text = value.strip().casefold()
        spellings = {*tokens.spellings(text), *(link.whole for link in tokens.links(text) if " " not in text)}
        self.memory.remember({Source.VOUCHED: [f"* {each}" for each in spellings]}, "application")

    def mark_whole(self) -> None:
        self.memory.mark_whole()

    def clear_suspicion(self) -> None:
        self.memory.set({Flag.SUSPICIOUS: "", Flag.HOSTILE: ""})

    def forget(self) -> None:
        self.memory.forget()


def _reason(call: ToolCall, finding: Finding) -> str:
    return f"remembered {[call.tool.server, call.tool.name, finding.rule, finding.where, finding.message]!a}"


def _vouchers(call: ToolCall, counts: Callable[[Path], bool]) -> list[str]:
    # Only destinations: trusting one act on a thing does not trust another.
    aims = [aim for deed in deeds_of(call) for aim in aims_of(call, deed) if aim.is_destination and counts(aim.path)]
    return [
        *(f"{aim.kind} {aim.text}" for aim in aims),
        *(f"host {aim.host}" for aim in aims if aim.kind is Kind.ENDPOINT),
    ]
