"""An ask as a LangGraph interrupt, in the `per_call` format of LangChain's human-in-the-loop middleware.

LangGraph hands out answers in the order that calls ask for them, which is a race between parallel calls. Here an answer
belongs to the call named in the saved interrupt that it answers. It is stamped with that call and its ticket, and the
stamp is saved with the task, so it holds however often the node runs again.

LangGraph also offers a resume value that names no interrupt again, whenever the same step is continued. So each
interrupt notes the one that was left over when it was raised, and never takes that as its answer.
"""

from __future__ import annotations

import threading
from typing import Any, Literal, Self

from langchain_core.messages import ToolMessage
from pydantic import BaseModel, ValidationError, model_validator

from toolcustoms.gate import Approval, Question
from toolcustoms_langchain.internals import GraphTask

STAMP = "toolcustoms"
STAMP_VERSION = 1

_NAME_THE_CALL = "\n\nAnswer by interrupt id, or put this tool_call_id in the decision."
_stamping = threading.Lock()


class EditedAction(BaseModel):
    name: str
    args: dict[str, Any]


class Answer(BaseModel):
    """A person's decision on one tool call."""

    type: Literal["approve", "edit", "reject", "respond"]
    edited_action: EditedAction | None = None
    message: str | None = None
    by: str | None = None
    tool_call_id: str | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.type == "edit") != (self.edited_action is not None):
            raise ValueError("edited_action goes with the type 'edit'")
        if self.type == "respond" and self.message is None:
            raise ValueError("the type 'respond' needs a message")
        return self

    def as_approval(self) -> Approval:
        return Approval(approved=self.type in ("approve", "edit"), by=self.by, reason=self.message)


class Pause:
    """What one call has been asked and told, in a run that can pause."""

    def __init__(self, task: GraphTask, call_id: str, tool: str, last_interrupt: Any) -> None:
        self._task, self._tool = task, tool
        self.call_id = call_id
        with _stamping:
            _stamp_answer_to(last_interrupt, task)
        self._stamps = [stamp for stamp in map(_stamp_of, task.answers) if stamp and stamp["call_id"] == call_id]
        self._latest = self._stamps[-1] if self._stamps else {}
        self.ticket: dict[str, Any] | None = self._latest.get("ticket")

    @property
    def result(self) -> ToolMessage | None:
        """What the call gave before a parallel one paused the node."""
        return self._latest.get("result")

    def keep(self, result: object) -> None:
        if self._latest and isinstance(result, ToolMessage):
            self._latest["result"] = result
            self._task.save_answers()

    def answer_to(self, question: Question) -> Answer:
        """Pauses the run, unless a person has given a readable answer to this very question."""
        ticket = question.ticket
        if question.is_new or not (ticket and self.ticket) or ticket["expires"] != self.ticket["expires"]:
            raise self._ask(question)
        try:
            answer = Answer.model_validate(self._latest["answer"])
        except ValidationError:
            raise self._ask(question, "The last answer was not a valid decision.\n\n") from None
        if answer.edited_action and answer.edited_action.name != self._tool:
            raise self._ask(question, "An edit can change the arguments, but not the tool.\n\n")
        for _ in self._stamps:
            self._task.skip_answer()
        return answer

    def _ask(self, question: Question, problem: str = "") -> Exception:
        leftover = _as_decision(self._task.unaddressed_answer)
        value = {
            "type": "tool_approval",
            "tool_call_id": self.call_id,
            "name": self._tool,
            "args": dict(question.request.args),
            "description": problem + question.request.reasons + (_NAME_THE_CALL if leftover else ""),
            STAMP: {
                "version": STAMP_VERSION,
                "call_id": self.call_id,
                "ticket": question.ticket,
                "position": len(self._task.answers),
                "leftover": leftover,
            },
        }
        return self._task.pause(value, Answer.model_json_schema())


def _as_decision(value: object) -> dict[str, Any] | None:
    try:
        return Answer.model_validate(value).model_dump(mode="json")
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
    is_leftover = asked["leftover"] and asked["leftover"] == _as_decision(task.unaddressed_answer)
    if position == len(answers) and not is_leftover and (answer := task.take_unaddressed_answer()) is not None:
        answers.append(answer)
    if position < len(answers) and "answer" not in (_stamp_of(answers[position]) or ()):
        answers[position] = {STAMP: asked | {"answer": answers[position]}}
