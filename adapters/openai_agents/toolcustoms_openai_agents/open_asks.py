"""The approval requests that a paused run is waiting on, kept in its `RunState`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

from agents import RunState, ToolApprovalItem

from toolcustoms import Approval, Customs
from toolcustoms.gate import Question, ask_id
from toolcustoms_openai_agents.internals import Run, carried, paused_call

OPEN_ASK_VERSION = 1
_ANSWERS = "answers:1"


@dataclass(frozen=True, kw_only=True)
class OpenAsk:
    version: int = OPEN_ASK_VERSION
    layer: int
    """Which of a tool's guards asked, when more than one `Customs` guards it."""
    call_id: str
    tool: str
    args: dict[str, Any]
    reasons: str
    ticket: dict[str, Any] | None

    @classmethod
    def of(cls, question: Question, layer: int, tool: str) -> OpenAsk:
        request = question.request
        args, reasons = dict(request.args), request.reasons
        return cls(layer=layer, call_id=request.call_id, tool=tool, args=args, reasons=reasons, ticket=question.ticket)

    @property
    def id(self) -> str:
        return ask_id(self.ticket) or ""

    def approval(self, run: Run, *, approved: bool, reason: str | None = None) -> Approval:
        """The SDK's bare decision, with what `answer` noted about the same decision."""
        noted = json.loads(carried(run, _ANSWERS).get(self.id, "{}"))
        return Approval(**noted) if noted.get("approved") is approved else Approval(approved=approved, reason=reason)

    def keep(self, run: Run) -> None:
        carried(run, create=True)[f"{self.layer}:{self.call_id}"] = json.dumps(asdict(self))

    def close(self, run: Run) -> None:
        carried(run).pop(f"{self.layer}:{self.call_id}", None)


def open_asks(run: Run) -> list[OpenAsk]:
    """Leaves out any from a release with another format, so an answer to those counts for nothing."""
    documents = map(json.loads, carried(run).values())
    return [OpenAsk(**document) for document in documents if document.get("version") == OPEN_ASK_VERSION]


def open_ask(run: Run, layer: int, call_id: str) -> OpenAsk | None:
    return next((ask for ask in open_asks(run) if (ask.layer, ask.call_id) == (layer, call_id)), None)


def approval_reasons(state: RunState[Any, Any], interruption: ToolApprovalItem) -> str | None:
    """Why toolcustoms wants a person to approve this call, a line for each finding. None if the pause is not ours."""
    _check_state(state, "approval_reasons")
    return "\n".join(ask.reasons for _, ask in _asks_about(state, interruption)) or None


def answer(state: RunState[Any, Any], interruption: ToolApprovalItem, approval: Approval) -> None:
    """`state.approve` or `state.reject`, with what the SDK has no place for: who answered, and their roles."""
    _check_state(state, "answer")
    for run, ask in _asks_about(state, interruption):
        carried(run, _ANSWERS, create=True)[ask.id] = json.dumps(approval.to_dict())
    if approval:
        state.approve(interruption)
    else:
        state.reject(interruption, rejection_message=approval.reason)


def resume_value(customs: Customs, state: RunState[Any, Any]) -> RunState[Any, Any]:
    """`state`, with the answers in `customs.approvals`. Raises `AsksStillOpen`. Other interruptions stay open."""
    _check_state(state, "resume_value")
    asks = [(item, [ask.id for _, ask in _asks_about(state, item)]) for item in state.get_interruptions()]
    answers = customs.approvals.answers(id for _, ids in asks for id in ids)
    if not answers:
        raise ValueError("the run is not paused on an approval request from toolcustoms")
    for item, ids in asks:
        if ids:  # of several guards on one tool, a no comes first
            answer(state, item, min((answers[id] for id in ids), key=bool))
    return state


def _asks_about(state: RunState[Any, Any], interruption: ToolApprovalItem) -> list[tuple[Run, OpenAsk]]:
    run, call_id = paused_call(state, interruption)
    return [(run, ask) for ask in open_asks(run) if ask.call_id == call_id] if run else []


def _check_state(state: object, function: str) -> None:
    if not isinstance(state, RunState):
        raise TypeError(f"{function} takes a RunState, such as result.to_state(), not a {type(state).__name__}")
