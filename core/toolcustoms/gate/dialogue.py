"""What an adapter can see of a run's conversation, and how the gate catches up with it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from toolcustoms.engine import Caller, Engine
from toolcustoms.records import Subject, ToolSpec

# Older messages were taken in when they were the newest, unless the state has been lost since.
_RECENT = 32
_LISTS = ("system", "user", "untrusted", "results")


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
    everything: Callable[[], Dialogue] | None = None
    """For a long history: pass only its newest part, and this function for when the gate needs it all."""


def catch_up(engine: Engine, conversation_id: str | None, dialogue: Dialogue) -> None:
    """Takes in what is new. Raises `StoreError`."""
    conversation = engine.tracker.follow(conversation_id, engine.policy)
    if conversation is None:
        return
    part, first_names = _newest_part(dialogue)
    known, is_whole = conversation.taken_in(_names(part))
    rebuilding = not is_whole and (dialogue.is_whole or dialogue.everything is not None)
    if first_names is None or (first_names and rebuilding) or not known.issuperset(first_names):
        part = dialogue.everything() if dialogue.everything else dialogue
        known, is_whole = conversation.taken_in(_names(part))
    # Results first, so that one replayed as a user message is known for what it is.
    unseen = [past for past in part.results if _name(past) not in known]
    for call_id, tool, args, result in unseen:
        caller = Caller(None, call_id, conversation_id, in_history=True)
        engine.learn(engine.examine(Subject.RESULT, tool, args, caller, result=result))
    if unseen:
        known, _ = conversation.taken_in(_names(replace(part, results=())))
    for voice in ("untrusted", "system", "user"):
        for text in getattr(part, voice):
            if text not in known:
                conversation.hear(text, voice)
                known.add(text)
    if rebuilding and part.is_whole:
        conversation.mark_whole()
    elif not is_whole and not part.results:
        engine.tracker.start(conversation)


def newest_names(dialogue: Dialogue) -> list[str]:
    """What `catch_up` looks for first."""
    return _names(_newest_part(dialogue)[0])


def _newest_part(dialogue: Dialogue) -> tuple[Dialogue, list[str] | None]:
    """The part, and the names at its start: if those were taken in, so was all before them.

    The names are None if nothing in the part could show that.
    """
    cut = {name: each[-_RECENT:] for name in _LISTS if len(each := getattr(dialogue, name)) > _RECENT}
    part = replace(dialogue, **cut) if cut else dialogue
    oldest = [_name(each[0]) for each in cut.values()]
    if not cut and dialogue.everything is None:
        return part, []
    # A text proves nothing by itself, since "Go on" may have been said before. A call's id does.
    return part, [*oldest, _name(part.results[0])] if part.results else None


def _name(item: str | PastResult) -> str:
    return item if isinstance(item, str) else f"result {item.call_id}"


def _names(dialogue: Dialogue) -> list[str]:
    return [_name(item) for name in _LISTS for item in getattr(dialogue, name)]
