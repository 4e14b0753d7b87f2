"""The parts of a tool's result that a model reads, and the same result with those parts replaced."""

from __future__ import annotations

import copy
import dataclasses
import operator
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.messages.tool import ToolOutputMixin
from langchain_core.runnables import RunnableConfig
from pydantic import BaseModel

from toolcustoms_langchain.internals import graph_loop, state_lists

Change = Callable[[Any, str | None], Any]
"""Takes a message's content and its call id, if it has one."""

EDITED = "A person changed the arguments of this call before it ran. Do not repeat the original call.\n\n"
NOTICE = {"toolcustoms": {"version": 1, "notice": True}}
"""The `response_metadata` of a message that holds our words in place of a tool's."""

_GENERATED_ID = re.compile(r"lc_[0-9a-f-]{36}")
_OVERWRITE_FIELDS = ("value", "__overwrite__")
"""Where LangGraph's `Overwrite`, as an object or a dict, holds the new messages."""


def is_notice(message: ToolMessage) -> bool:
    return "toolcustoms" in message.response_metadata


def as_returned(content: Any) -> Any:
    """A message's content without LangChain's envelopes or our note of an edit."""
    if not isinstance(content, list):
        return content.removeprefix(EDITED) if isinstance(content, str) else content
    parts = [part for part in map(_unwrapped, content) if part != EDITED]
    return parts[0] if len(parts) == 1 else parts


def _unwrapped(block: Any) -> Any:
    if not (isinstance(block, dict) and block.get("type") == "text" and "text" in block):
        return block
    others = block.keys() - {"type", "text"}
    is_plain = not others or (others == {"id"} and _GENERATED_ID.fullmatch(str(block["id"])))
    return block["text"] if is_plain else block


class ResultReader:
    """Finds what a model reads of one call's result: its message, and any other that a `Command` adds."""

    def __init__(self, call_id: str | None, config: RunnableConfig) -> None:
        self._call_id, self._config = call_id, config

    def readable(self, result: Any) -> Any:
        """Artifacts are not for the model."""
        if not _is_wrapped(result):
            return result
        parts = list(map(as_returned, self.contents(result)))
        return parts[0] if len(parts) == 1 else parts

    def contents(self, result: Any) -> list[Any]:
        """Those parts, as they are. `with_contents` puts them back."""
        found: list[Any] = []
        self._map(result, found.append)
        return found

    def with_contents(self, result: Any, changed: list[Any]) -> Any:
        remaining = iter(changed)
        return self._map(result, lambda _: next(remaining))

    def replaced(self, result: Any, notice: str) -> Any:
        if isinstance(result, ToolMessage):
            return result.model_copy(update={"content": notice, "response_metadata": result.response_metadata | NOTICE})
        return self._map(result, lambda _: notice)

    def _map(self, result: Any, change: Callable[[Any], Any]) -> Any:
        if isinstance(result, ToolMessage):  # a lone message is this call's result, whatever id it has
            return result.model_copy(update={"content": change(result.content)})

        def if_new(content: Any, call_id: str | None) -> Any:
            is_own = call_id is not None and call_id == self._call_id
            return change(content) if is_own or (content and str(content) not in self._history) else content

        return _map_contents(result, if_new) if _is_wrapped(result) else change(result)

    @cached_property
    def _history(self) -> set[str]:
        """A handoff's update repeats it."""
        found: set[str] = set()
        for name, items in state_lists(self._config) if graph_loop(self._config) else ():
            if name == "messages" or isinstance(items[-1], AIMessage):
                _map_contents({"messages": items}, lambda content, _: found.add(str(content)))
        return found


def with_edit_noted(result: Any) -> Any:
    if not isinstance(result, ToolMessage):
        return result
    content = result.content
    noted = EDITED + content if isinstance(content, str) else [{"type": "text", "text": EDITED}, *content]
    return result.model_copy(update={"content": noted})


def _is_wrapped(result: object) -> bool:
    parts = result if isinstance(result, list) else [result]
    return bool(parts) and all(isinstance(part, ToolOutputMixin) for part in parts)


def _map_contents(node: Any, change: Change, *, in_messages: bool = False) -> Any:
    """Changes every message, in any of the forms that LangGraph takes. The rest of the state keeps its objects."""
    match node:
        case BaseMessage():
            content = change(node.content, getattr(node, "tool_call_id", None))
            return node if content == node.content else node.model_copy(update={"content": content})
        case {"content": content} if isinstance(node, dict) and (in_messages or node.keys() & {"tool_call_id", "role"}):
            changed = change(content, node.get("tool_call_id"))
            return node if changed == content else {**node, "content": changed}
        case tuple(["messages", messages]):
            return "messages", _map_contents(messages, change, in_messages=True)
        case str() if in_messages:
            return change(node, None)
        case tuple([str() as role, content]) if in_messages:
            return role, change(content, None)
        case {"lc": 1, "type": "constructor", "kwargs": {"content": _} as kwargs} if isinstance(node, dict):
            changed = _map_contents(kwargs, change, in_messages=True)  # a message from `dumpd`
            return node if changed is kwargs else {**node, "kwargs": changed}
        case list() | tuple():
            items = [
                _map_contents(_pair(item) if in_messages else item, change, in_messages=in_messages) for item in node
            ]
            if all(map(operator.is_, items, node)):
                return node
            return items if isinstance(node, list) else tuple(items)
        case dict():
            return {**node, **fields} if (fields := _changed_fields(node, change, in_messages)) else node
        case BaseModel():
            return _with_fields(node, list(type(node).model_fields), change, in_messages)
    if dataclasses.is_dataclass(node) and not isinstance(node, type):
        return _with_fields(node, [field.name for field in dataclasses.fields(node)], change, in_messages)
    return node


def _pair(message: Any) -> Any:
    """Among messages, LangGraph reads `[role, content]` as it does the tuple."""
    match message:
        case list([str() as role, content]):
            return role, content
    return message


def _changed_fields(fields: dict[Any, Any], change: Change, in_messages: bool) -> dict[Any, Any]:
    holding_messages = ("messages", *_OVERWRITE_FIELDS) if in_messages else ("messages",)
    mapped = {key: _map_contents(value, change, in_messages=key in holding_messages) for key, value in fields.items()}
    return {key: value for key, value in mapped.items() if value is not fields[key]}


def _with_fields(node: Any, names: list[str], change: Change, in_messages: bool) -> Any:
    fields = _changed_fields({name: getattr(node, name) for name in names}, change, in_messages)
    changed = copy.copy(node) if fields else node
    for name, value in fields.items():
        object.__setattr__(changed, name, value)
    return changed
