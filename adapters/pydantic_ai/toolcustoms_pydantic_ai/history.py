"""Notes on paused calls. They travel in the `metadata` of the model's response, which is saved but never sent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pydantic_ai import RunContext
from pydantic_ai.messages import ModelMessage, ModelResponse, ToolCallPart, ToolReturnPart

from toolcustoms_pydantic_ai.delegation import is_delegated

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
        run = {"conversation": conversation_key(ctx), "delegated": has_model_prompt(ctx)}
        response.metadata = {**(response.metadata or {}), KEY: {"version": NOTES_VERSION, "calls": calls, **run}}


def keep_restart(ctx: RunContext[Any], tool: str, token: str) -> None:
    """Beside an inner guard's ticket, and the tokens of any guards in between."""
    note = {"tool": tool} | read_note(ctx, ctx.tool_call_id)
    write_note(ctx, **note | {"restart": f"{note.get('restart') or ''} {token}".strip()})


def check_result_later(ctx: RunContext[Any], tool: str) -> None:
    """For a call whose result will reach the history by another way than the tool's return."""
    write_note(ctx, tool, deferred=True)


def open_tickets(messages: Sequence[ModelMessage]) -> dict[str, Any]:
    """By call id, for the calls of the last response that have no result yet."""
    answered: set[str | None] = set()
    for message in reversed(messages):
        if isinstance(message, ModelResponse):
            return {call: note.get("ticket") for call, note in _notes(message).items() if call not in answered}
        answered.update(getattr(part, "tool_call_id", None) for part in message.parts)
    return {}


def conversation_key(ctx: RunContext[Any]) -> str | None:
    """A paused call stays in the conversation where it was asked about, or a fork could spend its approval again."""
    response = _last_response(ctx)
    if isinstance(noted := _envelope(response).get("conversation"), str):
        return noted
    key = (response and response.conversation_id) or ctx.conversation_id
    return f"{quote(ctx.user_id, safe='')}/{key}" if key and ctx.user_id else key


def has_model_prompt(ctx: RunContext[Any]) -> bool:
    """Whether this is a sub-agent's run, or continues one that paused."""
    return is_delegated(ctx) or any(
        message.metadata and isinstance(message, ModelResponse) and _envelope(message).get("delegated")
        for message in ctx.messages
    )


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
    return dict(_envelope(response).get("calls", {}))


def _envelope(response: ModelResponse | None) -> dict[str, Any]:
    envelope: Any = ((response and response.metadata) or {}).get(KEY)
    match envelope:
        case {"version": version, "calls": dict()} if version == NOTES_VERSION:
            return dict(envelope)
    return {}
