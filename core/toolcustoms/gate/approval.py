"""The question put to a person, and their answer."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from toolcustoms.errors import CallNotApproved, NotApprovedReason
from toolcustoms.reading.masking import label, mask
from toolcustoms.records import Record, Verdict

REQUEST_VERSION = 1


@dataclass(frozen=True, kw_only=True, slots=True, repr=False)
class ApprovalRequest(Record):
    call_id: str
    tool: str
    args: Mapping[str, Any]
    """The exact arguments, as a plain copy: changing it changes nothing that runs."""
    verdict: Verdict

    def to_dict(self) -> dict[str, Any]:
        """The request as versioned JSON values, with secrets masked."""
        return {
            "version": REQUEST_VERSION,
            "call_id": self.call_id,
            "tool": self.tool,
            "args": mask(dict(self.args)),
            "verdict": self.verdict.to_dict(),
        }

    def __repr__(self) -> str:
        return f"ApprovalRequest(call_id={self.call_id!r}, tool={self.tool!r}, args={mask(dict(self.args))!r})"


@dataclass(frozen=True, kw_only=True, slots=True)
class Approval(Record):
    approved: bool
    by: str | None = None
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.approved is True


AskHook = Callable[[ApprovalRequest], bool | Approval | Awaitable[bool | Approval]]
"""Approves only by returning `True` or an approving `Approval`."""


def ask(hook: AskHook, request: ApprovalRequest) -> Approval:
    """The hook's answer. Raises `CallNotApproved` when it gives none."""
    try:
        answer = hook(request)
    except Exception as error:
        raise _failed(request, f"on_ask raised {type(error).__name__}") from error
    if inspect.isawaitable(answer):
        if inspect.iscoroutine(answer):
            answer.close()
        raise _failed(request, "on_ask is async and this call is not; use a sync hook or an async tool")
    return _as_approval(answer, request)


async def aask(hook: AskHook, request: ApprovalRequest) -> Approval:
    try:
        # A sync hook may wait for a person, so it gets a thread.
        answer = hook(request) if inspect.iscoroutinefunction(hook) else await asyncio.to_thread(hook, request)
        if inspect.isawaitable(answer):
            answer = await answer
    except Exception as error:
        raise _failed(request, f"on_ask raised {type(error).__name__}") from error
    return _as_approval(answer, request)


def _as_approval(answer: object, request: ApprovalRequest) -> Approval:
    if isinstance(answer, bool):
        return Approval(approved=answer)
    if isinstance(answer, Approval):
        return answer
    raise _failed(request, f"on_ask returned {type(answer).__name__}; return True, False or an Approval")


def _failed(request: ApprovalRequest, detail: str) -> CallNotApproved:
    return CallNotApproved(request.verdict, NotApprovedReason.HOOK_FAILED, label(detail))
