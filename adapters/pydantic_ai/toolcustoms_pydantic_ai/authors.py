"""Tells the application's instructions from those of servers and foreign capabilities, in a run's history."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pydantic_ai import InstructionPart, RunContext
from pydantic_ai.messages import InstructionBaselinePart, InstructionDeltaPart, ModelRequest, ToolsetInstructionSource

from toolcustoms_pydantic_ai.catalog import before_catalog, capability_of, foreign_ids, is_foreign_catalog
from toolcustoms_pydantic_ai.servers import deferred_with_servers, server_instructions


class Authors:
    def __init__(self, ctx: RunContext[Any]) -> None:
        self._ctx, self._foreign_ids = ctx, foreign_ids(ctx)
        self._own = {id: each for id, each in ctx.capabilities.items() if id not in self._foreign_ids}
        self._servers = server_instructions(ctx.tool_manager.toolset) if ctx.tool_manager else []
        requests = [message for message in ctx.messages if isinstance(message, ModelRequest)]
        self._newest = requests[-1] if requests else None
        # To keep the prompt cached, later requests repeat a baseline's text even after its author has changed it.
        baselines = [part for each in requests for part in each.parts if isinstance(part, InstructionBaselinePart)]
        kept = [part for each in baselines for part in each.instructions if isinstance(part, InstructionPart)]
        self._catalogs = [part.content for part in kept if is_foreign_catalog(part.content, self._own)]
        self._said = [each.text for each in self._servers] + [part.content for part in kept if self._is_servers(part)]

    @property
    def foreign_texts(self) -> list[str]:
        return [text for text in dict.fromkeys([*self._said, *self._catalogs, *self._foreign_ids]) if text]

    def own_instructions(self, request: ModelRequest) -> str:
        """The history joins them to the others', and what a server said in an earlier run is no longer known."""
        is_earlier = request.run_id != self._ctx.run_id
        if self._servers and is_earlier:
            return ""
        # A catalog that is left may be one whose baseline was trimmed from the history.
        doubts_catalog = bool(self._foreign_ids) or is_earlier or request is not self._newest

        def without_catalogs(text: str) -> str:
            text = _without(text, self._catalogs)
            return before_catalog(text) if doubts_catalog else text

        # The servers' texts lose the same, so that one which quotes the catalog is still found.
        return _without(without_catalogs(request.instructions or ""), map(without_catalogs, self._said))

    def is_foreign(self, part: InstructionDeltaPart) -> bool:
        ctx, id = self._ctx, capability_of(part)
        if id is None:
            return self._is_servers(part)
        mixed = deferred_with_servers(ctx.tool_manager.toolset) if ctx.tool_manager else []
        return id not in self._own or any(each is ctx.capabilities[id] for each in mixed)

    def _is_servers(self, part: InstructionPart | InstructionDeltaPart) -> bool:
        source = part.id.source if part.id else None
        return isinstance(source, ToolsetInstructionSource) and any(source.id == id for id, _ in self._servers)


def _without(text: str, others: Iterable[str]) -> str:
    for other in sorted(others, key=len, reverse=True):
        text = text.replace(other, "")
    return text
