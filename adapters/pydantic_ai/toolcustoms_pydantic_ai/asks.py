"""What is known of each ask besides its ticket. A PydanticAI answer names only a call, and not the ask it is for."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any, Literal

from toolcustoms import Customs
from toolcustoms.gate import store_guard

Ticket = Mapping[str, Any]
Mark = Literal["first", "declined"]
"""`first`: no other approval of this call came before the ask, so any approval of it answers this one."""


class Asks:
    def __init__(self, customs: Customs) -> None:
        self._customs = customs
        self._store = customs.trail.store

    async def mark(self, tool: str, ticket: Ticket, mark: Mark) -> None:
        if (seconds_left := ticket["expires"] - time.time()) > 0:
            with store_guard(tool):
                await self._customs.off_loop(self._store.put_state, _key(ticket), {mark: "1"}, seconds_left + 1)

    async def has(self, tool: str, ticket: Ticket, mark: Mark) -> bool:
        with store_guard(tool):
            return bool(await self._customs.off_loop(self._store.get_state, _key(ticket), [mark]))


def is_same(ticket: Ticket, other: Ticket) -> bool:
    return _key(ticket) == _key(other)


def _key(ticket: Ticket) -> str:
    return f"pydantic-ai-ask:1:{ticket.get('expires')}:{ticket.get('call_id')}"
