"""What every host's translation provides, and the parts that several share."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from toolcustoms_hooks.events import Event, Kind, Reply

Json = dict[str, Any]

DEADLINE_SECONDS = 20
TIMEOUT_SECONDS = 60
"""How long the host waits. Most hosts then run the tool, so we must answer by our own, earlier deadline."""

_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{60,}+\r?\n)*+[A-Za-z0-9+/]*+={0,2}\s*+")


class Host(NamedTuple):
    name: str
    events: Mapping[str, Kind]
    read: Callable[[Json], Event]
    write: Callable[[Reply, Kind, Json], Json]
    """From the reply, the kind of event and its payload."""
    entry: Callable[[Kind, str], Json]
    """What the settings list under an event, for a command."""
    project_file: str
    user_file: Callable[[], Path]
    next_step: str
    """What the person must do before the host runs a new hook."""
    needs_version: bool = False
    reads_comments: bool = False


class BadPayload(ValueError):
    """The message never quotes the payload."""


def kind_of(payload: Json, events: Mapping[str, Kind]) -> Kind:
    if (name := text(payload, "hook_event_name")) not in events:
        raise BadPayload(f"its event is not one of {', '.join(events)}")
    return events[name]


def text(payload: Json, name: str) -> str:
    found = field(payload, name)
    if not isinstance(found, str):
        raise BadPayload(f"its {name} is not text")
    return found


def field(payload: Json, name: str) -> Any:
    if name not in payload:
        raise BadPayload(f"it has no {name}")
    return payload[name]


def common_event(host: str, kind: Kind, payload: Json) -> Event:
    """From the fields that most hosts took over from Claude Code. The result is left to the host."""
    event = Event(kind, host, text(payload, "session_id"), text(payload, "cwd"))
    if not event.session or not Path(event.cwd).is_absolute():
        raise BadPayload("it needs a session_id and an absolute cwd")
    if kind == "session":
        return event._replace(is_resumed=payload.get("source") in ("resume", "fork"))
    if kind == "prompt":  # a subagent's was written by a model
        return event._replace(content=text(payload, "prompt"), is_from_user=not payload.get("agent_id"))
    if not isinstance(args := field(payload, "tool_input"), dict | str) or not text(payload, "tool_name"):
        raise BadPayload("it needs a tool_name, and an object or text as its tool_input")
    call_id = str(payload.get("tool_use_id") or "") or None
    return event._replace(tool=payload["tool_name"], args=args, call_id=call_id, has_run=kind == "result")


def without_media(result: Any) -> Any:
    """The bytes of a picture are no text to a model. A lone block of text is that text."""
    if isinstance(result, list):
        parts = list(map(without_media, result))
        return parts[0] if len(parts) == 1 and isinstance(result[0], dict) and isinstance(parts[0], str) else parts
    if not isinstance(result, dict):
        return result
    if _is_text_block(result):
        return result["text"]
    return {name: without_media(part) for name, part in result.items() if not _holds_media(result, name)}


def with_media(result: Any, shown: Any) -> Any:
    """Undoes `without_media(result)`, after a redaction has turned that into `shown`."""
    if isinstance(result, list):
        return list(map(with_media, result, shown if isinstance(shown, list) else [shown]))
    if not isinstance(result, dict):
        return shown
    if not isinstance(shown, dict):
        return {"type": "text", "text": shown} if "type" in result else {"text": shown}
    media = {name: part for name, part in result.items() if _holds_media(result, name)}
    return media | {name: with_media(result.get(name), part) for name, part in shown.items()}


def _is_text_block(block: Json) -> bool:
    """Gemini CLI's have no type."""
    return isinstance(text := block.get("text"), str) and block in ({"type": "text", "text": text}, {"text": text})


def _holds_media(block: Json, name: str) -> bool:
    return (
        name in ("data", "blob")
        and str(block.get("mimeType") or block.get("media_type")).startswith(("image/", "audio/", "video/"))
        and isinstance(block[name], str)
        and bool(_BASE64.fullmatch(block[name]))
    )


def nested_decision(reply: Reply) -> Json:
    decision = {"permissionDecision": reply.action, "permissionDecisionReason": reply.text}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def system_message(reply: Reply) -> Json:
    return {"systemMessage": reply.for_person} if reply.for_person else {}


def nested_entry(kind: Kind, command: str) -> Json:
    closed = {"onFailure": "block"} if kind in ("call", "result") else {}
    return {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS, **closed}]}


def settings_folder(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home)
