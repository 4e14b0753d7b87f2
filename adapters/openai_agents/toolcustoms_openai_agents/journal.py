"""What a run's model has read, as the gate's `Dialogue`.

The SDK shows a tool the run's input but not the results since, and a handoff can rewrite that input. So each is noted
when it is first seen. The notes travel in `RunState`, from which any process can rebuild the conversation.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import finalize

from agents import RunContextWrapper
from agents.items import InputItem

from toolcustoms import ToolSpec
from toolcustoms.gate import Dialogue, PastResult
from toolcustoms_openai_agents import history, internals
from toolcustoms_openai_agents.internals import Run

JOURNAL_VERSION = 1
_RUN, _SAID, _RETURNED = (f"{part}:{JOURNAL_VERSION}" for part in ("run", "said", "returned"))

# Stands in for text that we cannot read, so that the conversation counts as having read something untrusted.
_UNSEEN = "\N{HORIZONTAL ELLIPSIS}"

_NO_CALLER = Dialogue()

_journals: dict[int, Journal] = {}
_callers: ContextVar[Sequence[Dialogue]] = ContextVar("toolcustoms.callers", default=())


class Journal:
    def __init__(self, run: Run) -> None:
        self._identity = internals.run_identity(run)  # held, so that its id is not reused
        self._run = internals.carried(run, _RUN, create=True)
        self._said = internals.carried(run, _SAID, create=True)
        self._returned = internals.carried(run, _RETURNED, create=True)
        self._key = self._run.setdefault("key", secrets.token_hex(16))
        self._system: dict[str, None] = {}  # not carried: saved state does not otherwise hold the instructions
        self._earlier: dict[str, PastResult] = {}
        self._results = [PastResult(*json.loads(text)) for text in self._returned.values()]
        self._input: list[Any] = []
        self._last_added = ""

    def note_instructions(self, instructions: object) -> None:
        if isinstance(instructions, str):
            self._system[instructions] = None

    def note_input(self, run: Run) -> None:
        items: list[Any] = run.turn_input
        if not items or items == self._input:
            return
        self._input = list(items)
        # Only the application writes a run's first input. A later one is the work of a handoff's filter.
        is_first = "started" not in self._run
        is_trusted = is_first and not _is_sub_agent()
        self._run["started"] = "1"
        self._note_messages(items, is_trusted)
        self._earlier.update((past.call_id, past) for past in history.results(items, self._earlier))
        if is_first and internals.has_unseen_turns():
            self.note_unseen()

    def note_added(self, added: Sequence[InputItem]) -> None:
        """The application writes these, as it does the first input."""
        if not added or added[-1].input_id == self._last_added:
            return
        self._last_added = added[-1].input_id
        items: list[Any] = [each.raw_item for each in added]
        self._note_messages(items, not _is_sub_agent())
        known, calls = {past.call_id for past in self._results}, history.calls(items)
        for each, item in zip(added, items, strict=True):
            # Under the SDK's id, since the application may reuse a call's. And last, where the gate looks for news.
            if each.input_id not in known and (past := history.result(item, calls)):
                self._keep(past._replace(call_id=each.input_id))

    def note_unseen(self) -> None:
        self._said[_UNSEEN] = "untrusted"

    def note_result(self, call_id: str | None, spec: ToolSpec, args: Mapping[str, Any] | None, result: object) -> None:
        self._keep(PastResult(call_id or str(len(self._returned)), spec, args, result))

    def _keep(self, past: PastResult) -> None:
        call_id, tool, args, result = past
        texts = {name: value for name, value in (args or {}).items() if isinstance(value, str)}
        name = tool if isinstance(tool, str) else tool.name
        self._returned[str(len(self._returned))] = json.dumps([call_id, name, texts, result], default=str)
        self._results.append(PastResult(call_id, tool, texts, result))

    def _note_messages(self, items: Sequence[history.Item], is_trusted: bool) -> None:
        for voice, text in history.messages(items):
            self._said.setdefault(text, voice if is_trusted else "untrusted")
        if history.hides_text(items):
            self.note_unseen()

    def dialogue(self, outer: Dialogue) -> Dialogue:
        """A sub-agent starts from what its caller has read, so the real user's words count there too."""
        if outer.id == self._key:  # a second guard on the same call
            outer = _NO_CALLER
        voices = {"system": [*outer.system, *self._system], "user": [*outer.user], "untrusted": [*outer.untrusted]}
        for text, voice in self._said.items():
            if text not in outer.user:
                voices[voice].append(text)
        inherited = [past._replace(call_id=f"outer {past.call_id}") for past in outer.results]
        return Dialogue(
            id=self._key,
            system=voices["system"],
            user=voices["user"],
            untrusted=voices["untrusted"],
            results=[*inherited, *self._earlier.values(), *self._results],
            is_whole=_UNSEEN not in voices["untrusted"],
        )


def _is_sub_agent() -> bool:
    return internals.is_agent_tool_run() or bool(_callers.get())


def journal(run: Run) -> Journal:
    key = id(internals.run_identity(run))
    if key not in _journals:
        _journals[key] = Journal(run)
        finalize(run, _journals.pop, key, None)
    return _journals[key]


def start_turn(run: Run, agent: Any) -> None:
    """Called as the SDK lists an agent's tools, which is before any handoff from it."""
    notes = journal(run)
    notes.note_instructions(agent.instructions)
    notes.note_input(run)
    if added := internals.added_input(run):  # there is no run yet while a saved state is being loaded
        notes.note_added(added)


def read_dialogue(run: Run) -> Dialogue | None:
    """None for a tool that is invoked directly, outside any run."""
    if not is_followed(run):
        return None
    notes = journal(run)
    notes.note_input(run)
    if (added := internals.added_input(run)) is None:
        notes.note_unseen()
    else:
        notes.note_added(added)
    return notes.dialogue(next(iter(_callers.get()), _NO_CALLER))


def is_followed(run: Run) -> bool:
    return isinstance(run, RunContextWrapper) and bool(run.turn_input or internals.carried(run, _RUN))


@contextmanager
def running_tool(run: Run) -> Iterator[None]:
    """A run that starts inside this block is a sub-agent of `run`."""
    caller = [dialogue] if (dialogue := read_dialogue(run)) else []
    token = _callers.set(caller)
    try:
        yield
    finally:
        caller.clear()  # a task that outlives the tool may go on to serve someone else
        _callers.reset(token)
