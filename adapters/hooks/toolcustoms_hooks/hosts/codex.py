"""Codex CLI. It is never sent an ask, which it would treat as a hook that failed."""

from __future__ import annotations

from toolcustoms_hooks.events import Event, Kind, Reply
from toolcustoms_hooks.hosts import host
from toolcustoms_hooks.hosts.host import Host, Json

_EVENTS: dict[str, Kind] = {
    "SessionStart": "session",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "call",
    "PostToolUse": "result",
}


def read(payload: Json) -> Event:
    event = host.common_event(HOST.name, host.kind_of(payload, _EVENTS), payload)
    if event.kind == "result":
        return event._replace(content=host.without_media(host.field(payload, "tool_response")))
    return event


def write(reply: Reply, kind: Kind, payload: Json) -> Json:
    output = host.system_message(reply)
    if reply.action == "pass":
        return output
    return output | (host.nested_decision(reply) if kind == "call" else {"decision": "block", "reason": reply.text})


HOST = Host(
    name="codex",
    events=_EVENTS,
    read=read,
    write=write,
    entry=host.nested_entry,
    project_file=".codex/hooks.json",
    user_file=lambda: host.settings_folder("CODEX_HOME", ".codex") / "hooks.json",
    next_step="Codex skips new hooks until you trust them: start it, and open /hooks.",
)
