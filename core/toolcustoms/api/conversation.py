"""`Conversation`: inspections that know what was said and read before."""

from __future__ import annotations

from typing import Any

from toolcustoms.conversation.tracker import TrackedConversation
from toolcustoms.engine import Caller, Context, HasEngine, engine_of
from toolcustoms.gate import AskHook, Gate
from toolcustoms.records import Subject, ToolSpec, Verdict


class Conversation:
    """Made by `customs.conversation()`. Its state is in the store, so any holder of `id` can continue it."""

    def __init__(self, customs: HasEngine, id: str, context: Context | None) -> None:
        self.id = id
        self._customs, self._engine = customs, engine_of(customs)
        self._caller = Caller(context, None, id)

    def user(self, text: str, *, trusted: bool = True) -> None:
        """What the user said. Pass `trusted=False` for a stranger, a summary, or a prompt that a model wrote."""
        if tracked := self._engine.tracker.follow(self.id, self._engine.policy):
            tracked.hear(text, "user" if trusted else "untrusted")

    def system(self, text: str) -> None:
        """The system prompt. It counts as the user's word, even where the policy does not trust the user."""
        if tracked := self._engine.tracker.follow(self.id, self._engine.policy):
            tracked.hear(text, "system")

    def inspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return self._engine.inspect(Subject.CALL, tool, args, self._caller_with(context))

    def preview(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return self._engine.preview(tool, args, self._caller_with(context))

    def inspect_result(self, tool: str | ToolSpec, result: object, *, args: object = None) -> Verdict:
        """Also takes note of the values in the result. Pass it in its native structure if it has one."""
        return self._engine.inspect(Subject.RESULT, tool, args, self._caller, result=result)

    def enforce(
        self,
        tool: str | ToolSpec,
        args: Any = None,
        *,
        on_ask: AskHook | None = None,
        context: Context | None = None,
    ) -> Verdict:
        """Returns only if the call may run. A destination that a person approves is trusted from then on."""
        return self._gate(on_ask, context).clear(tool, args).confirm(args).verdict

    async def ainspect(self, tool: str | ToolSpec, args: object = None, *, context: Context | None = None) -> Verdict:
        return await self._engine.dispatch(args, self.inspect, tool, args, context=context)

    async def ainspect_result(self, tool: str | ToolSpec, result: object, *, args: object = None) -> Verdict:
        return await self._engine.dispatch((args, result), self.inspect_result, tool, result, args=args)

    async def aenforce(
        self,
        tool: str | ToolSpec,
        args: Any = None,
        *,
        on_ask: AskHook | None = None,
        context: Context | None = None,
    ) -> Verdict:
        return (await self._gate(on_ask, context).aclear(tool, args)).confirm(args).verdict

    async def auser(self, text: str, *, trusted: bool = True) -> None:
        await self._engine.dispatch(text, self.user, text, trusted=trusted)

    def vouch(self, value: str, *, by: str | None = None, reason: str | None = None) -> None:
        """Trusts an address, account, name, link or host for the rest of the conversation, on the record."""
        digest = self._engine.trail.digest(value)
        self._engine.note("conversation.vouched", self._caller, by=by, reason=reason, value_digest=digest)
        self._tracked().vouch(value)

    def clear_suspicion(self, *, by: str, reason: str | None = None) -> None:
        """Sets aside the results that were flagged, on the record. Values from untrusted text stay untrusted."""
        self._engine.note("conversation.cleared", self._caller, by=by, reason=reason)
        self._tracked().clear_suspicion()

    def delete(self) -> None:
        """Removes its state from the store. If it goes on, it counts as having read untrusted text."""
        self._tracked().forget()

    def _tracked(self) -> TrackedConversation:
        return self._engine.tracker.open(self.id, self._engine.policy)

    def _caller_with(self, context: Context | None) -> Caller:
        """A call's own context adds to the conversation's."""
        if context is None:
            return self._caller
        return self._caller._replace(context={**(self._caller.context or {}), **context})

    def _gate(self, on_ask: AskHook | None, context: Context | None) -> Gate:
        return Gate(self._customs, on_ask=on_ask, context=self._caller_with(context).context, conversation=self)
