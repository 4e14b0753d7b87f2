"""A person's answer, in PydanticAI's `DeferredToolResults`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_ai import DeferredToolResults, RunContext, ToolDenied
from pydantic_ai.messages import ModelMessage

from toolcustoms import Approval, Customs
from toolcustoms.gate import ask_id
from toolcustoms_pydantic_ai import history, internals


def resume_value(customs: Customs, messages: Sequence[ModelMessage]) -> DeferredToolResults:
    """The answers in `customs.approvals`, for the run that paused with this history. Raises `AsksStillOpen`.

    Add your own results to it for the deferred calls that are not ours.
    """
    if not isinstance(messages, Sequence) or isinstance(messages, str | bytes):
        raise TypeError("resume_value takes the paused run's messages, such as result.all_messages()")
    asks = {call: id for call, ticket in history.open_tickets(messages).items() if (id := ask_id(ticket))}
    if not asks:
        raise ValueError("the run is not paused on an approval request from toolcustoms")
    answers, results = customs.approvals.answers(asks.values()), DeferredToolResults()
    for call, id in asks.items():
        approval = answers[id]
        results.approvals[call] = True if approval else ToolDenied(approval.reason or ToolDenied.message)
        results.metadata[call] = {history.KEY: {"roles": list(approval.roles)}}
        if approval.by is not None:
            results.answered_by[call] = approval.by
    return results


def approval_of(ctx: RunContext[Any]) -> Approval:
    """The yes that the running call was resumed with."""
    said = ctx.tool_call_metadata.get(history.KEY) if isinstance(ctx.tool_call_metadata, Mapping) else None
    said = said if isinstance(said, Mapping) else {}
    roles, remember = said.get("roles", ()), said.get("remember", False)
    return Approval(approved=True, by=internals.approver(ctx), roles=roles, remember=remember)
