"""The asks that a paused run is waiting on, kept in its `RunState`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any

from agents import RunState, ToolApprovalItem

from toolcustoms.gate import Question
from toolcustoms_openai_agents.internals import Run, carried, paused_call

OPEN_ASK_VERSION = 1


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

    def keep(self, run: Run) -> None:
        carried(run, create=True)[f"{self.layer}:{self.call_id}"] = json.dumps(asdict(self))

    def close(self, run: Run) -> None:
        carried(run).pop(f"{self.layer}:{self.call_id}", None)


def open_asks(run: Run) -> list[OpenAsk]:
    """Leaves out any from a release with another format, so an answer to those counts for nothing."""
    documents = map(json.loads, carried(run).values())
    return [OpenAsk(**document) for document in documents if document.get("version") == OPEN_ASK_VERSION]


def open_ask(run: Run, layer: int, call_id: str) -> OpenAsk | None:
    text = carried(run).get(f"{layer}:{call_id}")
    document = json.loads(text) if text else {}
    return OpenAsk(**document) if document.get("version") == OPEN_ASK_VERSION else None


def approval_reasons(state: RunState[Any, Any], interruption: ToolApprovalItem) -> str | None:
    """Why toolcustoms wants a person to approve this call, a line for each finding. None if the pause is not ours."""
    if not isinstance(state, RunState):
        raise TypeError(f"approval_reasons takes a RunState, such as result.to_state(), not a {type(state).__name__}")
    run, call_id = paused_call(state, interruption)
    asks = open_asks(run) if run else []
    return "\n".join(ask.reasons for ask in asks if ask.call_id == call_id) or None
