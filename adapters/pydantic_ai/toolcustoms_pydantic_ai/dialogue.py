"""Sorts a run's messages by whose word they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.messages import (
    BaseToolCallPart,
    BaseToolReturnPart,
    CapabilityPart,
    CompactionPart,
    InstructionCapabilityPart,
    InstructionDeltaPart,
    ModelMessage,
    ModelRequest,
    SpeechPart,
    SystemPromptPart,
    TextContent,
    TextPart,
    ToolReturnPart,
    UserPromptPart,
    UserSource,
)

from toolcustoms.gate import Dialogue, PastResult, without_notice
from toolcustoms_pydantic_ai import history
from toolcustoms_pydantic_ai.authors import Authors
from toolcustoms_pydantic_ai.tool_returns import readable

Exchange = tuple[BaseToolCallPart | None, BaseToolReturnPart]

_NEWEST_MESSAGES = 64
_KEPT_BY_PROVIDER = ("previous_response_id", "previous_message_id", "conversation_id")


def read_dialogue(ctx: RunContext[Any]) -> Dialogue:
    key, is_delegated = history.conversation_key(ctx), history.has_model_prompt(ctx)
    messages = list(ctx.messages)

    def read(start: int) -> Dialogue:
        reader = _Reader(ctx, messages[start:], is_delegated=is_delegated)
        return Dialogue(
            id=key,
            system=list(dict.fromkeys(reader.system)),
            user=reader.user,
            untrusted=reader.untrusted,
            results=_Results(reader.exchanges),
            is_whole=reader.is_whole,
            everything=partial(read, 0) if start else None,
        )

    # Whose word a message is can be told from any response of the model's onwards.
    earlier = range(len(messages) - _NEWEST_MESSAGES, 0, -1)
    return read(next((at for at in earlier if not isinstance(messages[at], ModelRequest)), 0))


class _Reader:
    def __init__(self, ctx: RunContext[Any], messages: list[ModelMessage], *, is_delegated: bool) -> None:
        self.system: list[str] = []
        self.untrusted: list[str] = []
        self.user = self.untrusted if is_delegated else []
        self.exchanges: list[Exchange] = []
        self._ctx, self._calls = ctx, dict[str, BaseToolCallPart]()
        self._output_tools = ctx.output_tools
        self._is_processed = any(isinstance(each, ProcessHistory) for each in ctx.capabilities.values())
        self.is_whole = not self._is_processed and not any(
            name.endswith(_KEPT_BY_PROVIDER) for name in ctx.model_settings or ()
        )
        self._authors = Authors(ctx)
        self.untrusted += self._authors.foreign_texts
        self.user += _texts(ctx.prompt)
        runs: set[str | None] = set()
        for message in messages:
            # What a history processor adds, such as a summary, does not carry this conversation's id.
            is_added = self._is_processed and message.conversation_id != ctx.conversation_id
            if isinstance(message, ModelRequest):
                self._read_request(message, is_added, opens_run=message.run_id is None or message.run_id not in runs)
            else:
                self.is_whole &= bool(runs)
                for part in message.parts:
                    self._read_part(part)
                    if is_added and isinstance(part, TextPart):
                        self.untrusted.append(part.content)
            runs.add(message.run_id)
        if self.user is self.untrusted:
            self.user = []

    def _read_request(self, request: ModelRequest, is_added: bool, *, opens_run: bool) -> None:
        ctx = self._ctx
        # In a run that has a prompt, no other user message is the user's; nor is one that comes with tool results.
        is_users = opens_run and not is_added and (ctx.prompt is None or request.run_id != ctx.run_id)
        system = self.untrusted if is_added else self.system
        self.system += _texts(self._authors.own_instructions(request))
        for part in request.parts:
            match part:
                case UserPromptPart():
                    if part.content != ctx.prompt:
                        (self.user if is_users else self.untrusted).extend(_texts(part.content))
                case SystemPromptPart():
                    system.append(part.content)
                case ToolReturnPart():
                    if part.tool_name not in self._output_tools:
                        is_users = False
                        self._read_part(part)
                case SpeechPart(speaker="user"):
                    self.user += _texts(part.transcript)
                case CapabilityPart(source=UserSource()):
                    self.user += _texts(getattr(part, "content", None))
                case InstructionDeltaPart() if self._authors.is_foreign(part):
                    self.untrusted += _texts(part.content)
                case InstructionCapabilityPart() | InstructionDeltaPart() if part.source.authority == "operator":
                    system += _texts(part.content)
                case CapabilityPart() | InstructionDeltaPart():
                    self.untrusted += _texts(getattr(part, "content", None))
                case _:
                    self._read_part(part)

    def _read_part(self, part: object) -> None:
        if isinstance(part, BaseToolCallPart):
            self._calls[part.tool_call_id] = part
        elif isinstance(part, BaseToolReturnPart) and _is_from_tool(part):
            self.exchanges.append((self._calls.get(part.tool_call_id), part))
        elif isinstance(part, CompactionPart):
            self.is_whole = False
            self.untrusted.append(part.content or "(a summary that only the provider can read)")


class _Results(Sequence[PastResult]):
    """Converted on demand, since the gate seldom looks past the newest."""

    def __init__(self, exchanges: list[Exchange]) -> None:
        self._exchanges = exchanges

    def __len__(self) -> int:
        return len(self._exchanges)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Results(self._exchanges[index])
        call, part = self._exchanges[index]
        return PastResult(
            part.tool_call_id, part.tool_name, call.args_as_dict() if call else None, readable(part.content)
        )


def _is_from_tool(part: BaseToolReturnPart) -> bool:
    if part.outcome == "retried":  # a list holds validation errors, which repeat the model's own arguments
        return isinstance(part.content, str)
    is_notice = isinstance(part.content, str) and part.content and not without_notice(part.content)
    return part.outcome in ("success", "failed") and not is_notice


def _texts(content: object) -> Iterator[str]:
    for item in content if isinstance(content, list | tuple) else [content]:
        text = item.content if isinstance(item, TextContent) else item
        if isinstance(text, str) and text:
            yield text
