"""Reads a run's input: the new message, and the earlier turns that a session or the application put before it."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from agents.handoffs import get_conversation_history_wrappers

from toolcustoms.gate import PastResult, without_notice
from toolcustoms_openai_agents.function_calls import MALFORMED_NOTICE, json_object

Item = Mapping[str, Any]

_CALLS = ("function_call", "custom_tool_call", "shell_call", "local_shell_call", "apply_patch_call")
_OUTPUTS = tuple(f"{kind}_output" for kind in _CALLS)
_READABLE = frozenset({"message", "reasoning", *_CALLS, *_OUTPUTS})


def messages(items: Sequence[Item]) -> Iterator[tuple[str, str]]:
    """Each text as "system", "user" or "untrusted". Of the model's own, only a handoff's summary is given."""
    summary_marker, _ = get_conversation_history_wrappers()
    for item in items:
        role = item.get("role")
        for text in _texts(item.get("content")) if role else ():
            if summary_marker and summary_marker in text:
                yield "untrusted", text
            elif role != "assistant":
                yield "user" if role == "user" else "system", text


def results(items: Sequence[Item], known: Container[str]) -> Iterator[PastResult]:
    made = calls(items)
    for item in items:
        if str(item.get("call_id")) not in known and (past := result(item, made)):
            yield past


def calls(items: Sequence[Item]) -> dict[object, Item]:
    return {item.get("call_id"): item for item in items if item.get("type") in _CALLS}


def result(item: Item, made: Mapping[object, Item]) -> PastResult | None:
    if item.get("type") not in _OUTPUTS or not (output := _output(item.get("output"))):
        return None
    call_id = str(item.get("call_id"))
    call = made.get(call_id, {})
    name = call.get("name") or item["type"].removesuffix("_call_output")
    tool = ".".join(filter(None, [call.get("namespace"), name]))
    return PastResult(call_id, tool, json_object(call.get("arguments", "")), output)


def hides_text(items: Sequence[Item]) -> bool:
    """Whether the model reads something here that we cannot, such as a compaction or a web search."""
    return any((item.get("type") or "message") not in _READABLE for item in items)


def _output(output: Any) -> object:
    if isinstance(output, str):
        return without_notice(output).removeprefix(MALFORMED_NOTICE)
    texts = _texts(output)
    return _output(texts[0]) if len(texts) == 1 else texts


def _texts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    parts = [part for part in content if isinstance(part, Mapping)] if isinstance(content, list | tuple) else []
    return [part[key] for part in parts for key in ("text", "stdout", "stderr") if part.get(key)]
