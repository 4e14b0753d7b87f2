"""Puts an ask to an `on_ask` hook, and holds the hook to its time."""

from __future__ import annotations

import contextvars
import inspect
import threading
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from toolcustoms.errors import NotApprovedReason
from toolcustoms.gate.approval import Approval, ApprovalRequest, seconds_left

if TYPE_CHECKING:
    from concurrent.futures import Future

AskHook = Callable[[ApprovalRequest], bool | Approval | Awaitable[bool | Approval]]
"""Approves only by returning `True` or an approving `Approval`."""


class WaitingHook(ABC):
    """A hook with a form for async calls, which holds no thread while it waits."""

    @abstractmethod
    def __call__(self, request: ApprovalRequest) -> Approval: ...

    @abstractmethod
    async def in_async(self, request: ApprovalRequest) -> Approval: ...


class NoAnswer(Exception):
    def __init__(self, reason: NotApprovedReason, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


def call_hook(hook: AskHook | None, request: ApprovalRequest, timeout: float | None) -> Approval:
    """The hook's answer. Raises `NoAnswer` when it gives none."""
    if hook is None:
        raise _no_approver()
    try:
        answer = _call(hook, request) if timeout is None else _in_thread(hook, request).result(timeout)
    except TimeoutError:
        raise NoAnswer(NotApprovedReason.TIMED_OUT) from None
    if inspect.isawaitable(answer):
        if inspect.iscoroutine(answer):
            answer.close()
        raise _failed("on_ask is async and this call is not; use a sync hook or an async tool")
    return _as_approval(answer, request)


async def acall_hook(hook: AskHook | None, request: ApprovalRequest, timeout: float | None) -> Approval:
    import asyncio

    if hook is None:
        raise _no_approver()
    if isinstance(hook, WaitingHook):
        hook = hook.in_async
    try:
        async with asyncio.timeout(timeout):
            # A sync hook may wait for a person, so it gets a thread.
            is_async = inspect.iscoroutinefunction(hook)
            answer = hook(request) if is_async else await asyncio.wrap_future(_in_thread(hook, request))
            return _as_approval(await answer if inspect.isawaitable(answer) else answer, request)
    except TimeoutError:
        raise NoAnswer(NotApprovedReason.TIMED_OUT) from None
    except NoAnswer:
        raise
    except Exception as error:
        raise _failed(f"on_ask raised {type(error).__name__}") from error


def _call(hook: AskHook, request: ApprovalRequest) -> object:
    try:
        return hook(request)
    except Exception as error:
        raise _failed(f"on_ask raised {type(error).__name__}") from error


def _in_thread(hook: AskHook, request: ApprovalRequest) -> Future[object]:
    """A daemon thread of its own: a hook that never returns must hold up neither a pool nor the program's exit."""
    from concurrent.futures import Future

    future: Future[object] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(_call(hook, request))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def _as_approval(answer: object, request: ApprovalRequest) -> Approval:
    approval = Approval(approved=answer) if isinstance(answer, bool) else answer
    if not isinstance(approval, Approval):
        raise _failed(f"on_ask returned {type(answer).__name__}; return True, False or an Approval")
    # A hook that watches the deadline itself gives up a moment before we do, and nobody has said no.
    if not approval and seconds_left(request) == 0:
        raise NoAnswer(NotApprovedReason.TIMED_OUT)
    return approval


def _failed(detail: str) -> NoAnswer:
    return NoAnswer(NotApprovedReason.HOOK_FAILED, detail)


def _no_approver() -> NoAnswer:
    return NoAnswer(NotApprovedReason.NO_APPROVER, "this run cannot pause; pass on_ask= to put it to a person")
