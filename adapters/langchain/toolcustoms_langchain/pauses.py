"""An approval request as a LangGraph interrupt, in the `per_call` format of LangChain's human-in-the-loop middleware.

LangGraph hands out answers in the order that calls ask for them, which is a race between parallel calls. Here an answer
belongs to the call named in the saved interrupt that it answers. It is stamped with that call and its ticket, and the
stamp is saved with the task, so it holds however often the node runs again.

LangGraph also offers a resume value that names no interrupt again, whenever the same step is continued. So each
interrupt notes the one that was left over when it was raised, and never takes that as its answer.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, Self

from langchain_core.messages import ToolMessage
from pydantic import BaseModel, ValidationError, model_validator

from toolcustoms import Customs
from toolcustoms.gate import Answer, Approval, Edit, Question, ask_id
from toolcustoms_langchain.internals import GraphTask

if TYPE_CHECKING:
    from langgraph.types import Command, Interrupt

STAMP = "toolcustoms"
STAMP_VERSION = 1

_NAME_THE_CALL = "\n\nAnswer by interrupt id, or put this tool_call_id in the decision."
_stamping = threading.Lock()


class EditedAction(BaseModel):
    name: str
    args: dict[str, Any]


class HumanDecision(BaseModel, title="Answer"):
    """A person's decision on one tool call."""

    type: Literal["approve", "edit", "reject", "respond"]
    edited_action: EditedAction | None = None
    message: str | None = None
    by: str | None = None
    roles: list[str] = []
    remember: bool = False
    tool_call_id: str | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.type == "edit") != (self.edited_action is not None):
            raise ValueError("edited_action goes with the type 'edit'")
        if self.type == "respond" and self.message is None:
            raise ValueError("the type 'respond' needs a message")
        return self


class Pause:
    """What one call has been asked and told, in a run that can pause."""

    def __init__(self, task: GraphTask, call_id: str, tool: str, last_interrupt: Any) -> None:
        self._task, self._tool, self._call_id = task, tool, call_id
        with _stamping:
            _stamp_answer_to(last_interrupt, task)
        self._stamps = [stamp for stamp in map(_stamp_of, task.answers) if stamp and stamp["call_id"] == call_id]
        self._latest = self._stamps[-1] if self._stamps else {}
        self.ticket: dict[str, Any] | None = self._latest.get("ticket")
        self.restart = " ".join(stamp["restart"] for stamp in self._stamps if "restart" in stamp)
        """Every guard's tokens. An outer guard's is on an earlier stamp than the answer to an inner guard."""
        self.result: ToolMessage | None = self._latest.get("result")
        """What the call gave before a parallel one paused the node."""
        self.decision, self._problem = _as_decision(self._latest.get("answer")), ""
        if self._latest and self.decision is None:
            self._problem = "The last answer was not a valid decision, such as {'type': 'approve'}.\n\n"
        elif self.decision and self.decision.edited_action and self.decision.edited_action.name != tool:
            self.decision, self._problem = None, "An edit can change the arguments, but not the tool.\n\n"

    def answer(self, validate: Edit) -> Answer | None:
        if (said := self.decision) is None:
            return None
        try:
            edited_args = validate(said.edited_action.args) if said.edited_action else None
        except Exception:
            self.consume_answers()
            raise
        approved = said.type in ("approve", "edit")
        approval = Approval(
            approved=approved, by=said.by, reason=said.message, roles=said.roles, remember=said.remember
        )
        return Answer(approval, edited_args, said.tool_call_id)

    def keep(self, result: object) -> None:
        if self._latest and isinstance(result, ToolMessage):
            self._latest["result"] = result
            self._task.save_answers()

    def keep_restart(self, token: str | None) -> None:
        if self._latest and token:
            self._latest["restart"] = f"{self._latest.get('restart', '')} {token}".strip()
            self._task.save_answers()

    def consume_answers(self) -> HumanDecision | None:
        """Keeps a later `interrupt()` in this task from taking an answer that was ours."""
        for _ in self._stamps:
            self._task.skip_answer()
        return self.decision

    def interrupt(self, question: Question) -> Exception:
        leftover, problem = _as_decision(self._task.unaddressed_answer), "" if question.is_new else self._problem
        if question.problem:
            problem = f"The last answer does not count: {question.problem}.\n\n"
        value = {
            "type": "tool_approval",
            "tool_call_id": self._call_id,
            "ask_id": question.request.id,
            "name": self._tool,
            "args": dict(question.request.args),
            "description": problem + question.request.reasons + (_NAME_THE_CALL if leftover else ""),
            STAMP: {
                "version": STAMP_VERSION,
                "call_id": self._call_id,
                "ticket": question.ticket,
                "position": len(self._task.answers),
                "leftover": leftover and leftover.model_dump(mode="json"),
            },
        }
        return self._task.pause(value, HumanDecision.model_json_schema())


def resume_value(customs: Customs, interrupts: Iterable[Interrupt]) -> Command[Any]:
    """Resumes a paused graph with the answers in `customs.approvals`. Raises `AsksStillOpen` if any is missing.

    Interrupts that are not ours stay open.
    """
    from langgraph.types import Command, Interrupt

    interrupts = list(interrupts)
    if not all(isinstance(each, Interrupt) for each in interrupts):
        raise TypeError('resume_value takes interrupts: result["__interrupt__"], or graph.get_state(config).interrupts')
    stamps = {each.id: _stamp_of(each.value) for each in interrupts}
    asks = {key: id for key, stamp in stamps.items() if stamp and (id := ask_id(stamp["ticket"]))}
    if not asks:
        raise ValueError("the graph is not paused on an approval request from toolcustoms")
    answers = customs.approvals.answers(asks.values())
    return Command(resume={key: _decision(answers[id]) for key, id in asks.items()})


def _decision(approval: Approval) -> dict[str, Any]:
    """The gate takes an edit, and what else the approver said, from the store."""
    kind = "approve" if approval else "reject"
    return {"type": kind, "by": approval.by, "roles": list(approval.roles), "message": approval.reason}


def _as_decision(value: object) -> HumanDecision | None:
    try:
        return HumanDecision.model_validate(value)
    except ValidationError:
        return None


def _stamp_of(value: object) -> dict[str, Any] | None:
    stamp = value.get(STAMP) if isinstance(value, dict) else None
    return stamp if isinstance(stamp, dict) and stamp.get("version") == STAMP_VERSION else None


def _stamp_answer_to(interrupt: object, task: GraphTask) -> None:
    asked = _stamp_of(interrupt)
    if asked is None:
        return
    answers, position = task.answers, asked["position"]
    is_leftover = asked["leftover"] and _as_decision(asked["leftover"]) == _as_decision(task.unaddressed_answer)
    if position == len(answers) and not is_leftover and (answer := task.take_unaddressed_answer()) is not None:
        answers.append(answer)
    if position < len(answers) and "answer" not in (_stamp_of(answers[position]) or ()):
        answers[position] = {STAMP: asked | {"answer": answers[position]}}
