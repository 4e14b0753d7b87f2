"""What an adapter can see of a run's conversation, and how the gate catches up with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from toolcustoms.conversation.memory import Flag, Source
from toolcustoms.engine import Engine, Origin
from toolcustoms.records import Subject, ToolSpec

# Older results were taken in when they were the newest, unless the state has been lost since.
_RECENT_RESULTS = 64


@runtime_checkable
class HasId(Protocol):
    @property
    def id(self) -> str: ...


class PastResult(NamedTuple):
    call_id: str
    tool: str | ToolSpec
    args: Mapping[str, Any] | None
    result: object


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class Dialogue:
    """A run's history, as far as the adapter sees it. Pass it all each time: the gate takes in only what is new."""

    id: str | None = None
    """The framework's own key for the conversation. Never the same for two users. `conversation=` wins."""
    system: Sequence[str] = ()
    user: Sequence[str] = ()
    untrusted: Sequence[str] = ()
    """Text in the user's place that is not the user's word: summaries, and prompts that a model wrote."""
    results: Sequence[PastResult] = ()
    """Oldest first, including those of tools that are not guarded. Leave out refusals."""
    is_whole: bool = False
    """Whether this is everything that the model has read, so that lost state can be rebuilt from it."""


def catch_up(customs: Engine, conversation_id: str, dialogue: Dialogue) -> None:
    """Raises `StoreError`."""
    policy = customs.policy
    memory = customs.tracker.memory(conversation_id, policy)
    recent = [f"result {past.call_id}" for past in dialogue.results[-_RECENT_RESULTS:]]
    known, flags = memory.recall(
        (Source.MESSAGE, text) for text in (*dialogue.system, *dialogue.user, *dialogue.untrusted, *recent)
    )
    rebuilding = Flag.WHOLE not in flags and dialogue.is_whole
    # Results first, so that one replayed as a user message is known for what it is.
    unseen = [
        past
        for past in dialogue.results[0 if rebuilding else -_RECENT_RESULTS :]
        if (Source.MESSAGE, f"result {past.call_id}") not in known
    ]
    for call_id, tool, args, result in unseen:
        origin = Origin(None, call_id, conversation_id, in_history=True)
        inspection = customs.examine(Subject.RESULT, tool, args, origin, result=result, record=False)
        customs.learn(inspection, Subject.RESULT)
    if unseen:
        known, _ = memory.recall(
            (Source.MESSAGE, text) for text in (*dialogue.system, *dialogue.user, *dialogue.untrusted)
        )
    for texts, trusted in (
        (dialogue.untrusted, False),
        (dialogue.system, True),
        (dialogue.user, policy.tracking.trusts_user),
    ):
        for text in texts:
            if (Source.MESSAGE, text) not in known:
                customs.hear(conversation_id, text, trusted=trusted)
                known[Source.MESSAGE, text] = ""
    if rebuilding:
        memory.set({Flag.WHOLE: "1"})
    elif Flag.WHOLE not in flags and not dialogue.results:
        customs.tracker.start(conversation_id, policy)
