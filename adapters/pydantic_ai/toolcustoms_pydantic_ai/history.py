"""Notes on paused calls. They travel in the `metadata` of the model's response, which is saved but never sent."""

from __future__ import annotations

from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturnPart

KEY = "toolcustoms"
NOTES_VERSION = 1


def read_note(ctx: RunContext[Any], call_id: str | None) -> dict[str, Any]:
    """Empty if there is none, or if this release cannot read it."""
    response = _last_response(ctx)
    note = _notes(response).get(call_id or "") if response else None
    return note if isinstance(note, dict) else {}


def write_note(ctx: RunContext[Any], tool: str, **note: Any) -> None:
    if response := _last_response(ctx):
        calls = _notes(response) | {ctx.tool_call_id: {"tool": tool, **note}}
        # A new dict, because the old one is shared with the history that the application passed in.
        response.metadata = {**(response.metadata or {}), KEY: {"version": NOTES_VERSION, "calls": calls}}


def model_call(ctx: RunContext[Any], call_id: str | None) -> ToolCallPart | None:
    """The call as the model made it."""
    response = _last_response(ctx)
    return next((call for call in response.tool_calls if call.tool_call_id == call_id), None) if response else None


def unread_results(ctx: RunContext[Any]) -> list[ToolReturnPart]:
    results: list[ToolReturnPart] = []
    for message in reversed(ctx.messages):
        if isinstance(message, ModelResponse):
            break
        results += [part for part in message.parts if isinstance(part, ToolReturnPart)]
    return results


def _last_response(ctx: RunContext[Any]) -> ModelResponse | None:
    return next((message for message in reversed(ctx.messages) if isinstance(message, ModelResponse)), None)


def _notes(response: ModelResponse) -> dict[Any, Any]:
    match (response.metadata or {}).get(KEY):
        case {"version": version, "calls": dict(calls)} if version == NOTES_VERSION:
            return calls
    return {}
