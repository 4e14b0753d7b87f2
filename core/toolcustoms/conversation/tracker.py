"""Joins the conversation's memory to the policy. The engine's one way in."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any

from toolcustoms.conversation import learning, tokens
from toolcustoms.conversation.judge import judge
from toolcustoms.conversation.memory import Flag, Memory, Source
from toolcustoms.conversation.steering import Kind, read_call
from toolcustoms.policy import Policy
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding
from toolcustoms.stores import Store

_MAX_REMEMBERED_IDS = 100_000
_ID_LIFETIMES = 10


class Tracker:
    """Every method raises `StoreError` when the store fails."""

    def __init__(self, store: Store, digest_key: Callable[[], bytes]) -> None:
        self._store, self._digest_key = store, digest_key
        self._started: OrderedDict[str, None] = OrderedDict()
        self._lock = threading.Lock()

    def memory(self, conversation_id: str, policy: Policy) -> Memory:
        return Memory(self._store, self._digest_key(), conversation_id, policy.tracking.ttl_seconds)

    def start(self, conversation_id: str, policy: Policy) -> None:
        """Marks a conversation as known from its beginning, unless this id has been used before."""
        memory = self.memory(conversation_id, policy)
        with self._lock:
            seen_here = memory.key in self._started
            self._started[memory.key] = None
            self._started.move_to_end(memory.key)
            if len(self._started) > _MAX_REMEMBERED_IDS:
                self._started.popitem(last=False)
            if not seen_here and (
                not self._store.shared or self._store.spend(memory.key, _ID_LIFETIMES * policy.tracking.ttl_seconds)
            ):
                memory.set({Flag.WHOLE: "1"})

    def judge(self, conversation_id: str, policy: Policy, call: ToolCall, context: Mapping[str, Any]) -> list[Finding]:
        reading = read_call(call)
        if not (reading.changes or reading.steers):
            return []
        memory, permitted = self.memory(conversation_id, policy), policy.permitted(call, context)
        return judge(call, reading, memory, strict=policy.preset == "strict", permitted=permitted)

    def allowed(self, conversation_id: str, policy: Policy, call: ToolCall, context: Mapping[str, Any]) -> None:
        """Values that passed one of the policy's allow-lists are trusted from here on."""
        if policy.has_allow_lists(call.tool.name):
            permitted = policy.permitted(call, context)
            steers = [steer for steer in read_call(call).steers if permitted(steer.path)]
            learning.vouch(self.memory(conversation_id, policy), steers, "policy")

    def approved(self, conversation_id: str, policy: Policy, call: ToolCall) -> None:
        # Not its targets: approving one act on a thing does not approve another.
        steers = [steer for steer in read_call(call).steers if steer.kind not in (Kind.TARGET, Kind.WORDING)]
        learning.vouch(self.memory(conversation_id, policy), steers, "approver")

    def vouch(self, conversation_id: str, policy: Policy, value: str) -> None:
        text = value.strip().casefold()
        spellings = {*tokens.spellings(text), *(link.whole for link in tokens.links(text) if " " not in text)}
        self.memory(conversation_id, policy).remember(
            ((Source.VOUCHED, f"* {each}") for each in spellings), "application"
        )
