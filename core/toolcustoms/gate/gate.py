"""What an adapter calls. It reads the run, then hands the call to `call.py`, in place or in a thread."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple, Protocol, TypedDict

from toolcustoms.engine import Caller, Context, HasEngine, engine_of, name_of
from toolcustoms.engine.outages import store_guard
from toolcustoms.engine.redacting import Redacted, redact, unredacted
from toolcustoms.errors import CallBlocked, CheckUnavailable, UnguardedTool, UnguardedToolWarning
from toolcustoms.gate.approval import Answer, Approval
from toolcustoms.gate.arguments import Args, Edit
from toolcustoms.gate.call import Saved, decide, decline_ticket
from toolcustoms.gate.cleared import Cleared, Failure, finish_by_id
from toolcustoms.gate.definitions import Definitions
from toolcustoms.gate.dialogue import Dialogue, catch_up
from toolcustoms.gate.hooks import AskHook, NoAnswer, acall_hook, call_hook
from toolcustoms.gate.lookahead import looking_ahead
from toolcustoms.gate.notices import RESULT_WITHHELD, refusal_notice
from toolcustoms.gate.question import Question, unless_withdrawn
from toolcustoms.policy import Policy
from toolcustoms.reading.masking import label
from toolcustoms.records import Decision, Subject, ToolSpec, Verdict
from toolcustoms.settings import check_seconds, check_type
from toolcustoms.stores.remote import writing_together


class HasId(Protocol):
    @property
    def id(self) -> str: ...


OnBlock = Literal["raise", "refuse"]
Tool = str | ToolSpec
Named = str | HasId
"""A conversation, or its id."""


class GateOptions(TypedDict, total=False):
    """The keywords that every agent-side entry point takes."""

    on_block: OnBlock
    on_ask: AskHook | None
    context: Context | Callable[[Any], Context | None] | None
    conversation: Named | Callable[[Any], Named | None] | None
    ask_timeout_seconds: float | None
    approval_ttl_seconds: float
    manifests: Iterable[Mapping[str, Any]]


class _Run(NamedTuple):
    """What was read of the framework's run. That must happen on the framework's own thread."""

    caller: Caller
    dialogue: Dialogue | None


class Gate:
    """Stands between a framework and its tools.

    `context` and `conversation` are values, or functions of the `run` object that the adapter passes with each call.
    `read_dialogue` is the adapter's own function of that object.
    """

    def __init__(
        self,
        customs: HasEngine,
        read_dialogue: Callable[[Any], Dialogue | None] | None = None,
        *,
        on_block: OnBlock = "raise",
        on_ask: AskHook | None = None,
        context: Context | Callable[[Any], Context | None] | None = None,
        conversation: Named | Callable[[Any], Named | None] | None = None,
        ask_timeout_seconds: float | None = None,
        approval_ttl_seconds: float = 24 * 3600,
        manifests: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        self._engine = engine_of(customs)
        if on_block not in ("raise", "refuse"):
            raise ValueError(f"on_block must be 'raise' or 'refuse', not {on_block!r}")
        if on_ask is not None and not callable(on_ask):
            raise TypeError("on_ask must be a function that takes an ApprovalRequest")
        check_seconds("approval_ttl_seconds", approval_ttl_seconds)
        if ask_timeout_seconds is not None:
            check_seconds("ask_timeout_seconds", ask_timeout_seconds)
        if not callable(context):
            check_type("context", context, Mapping | None, "a mapping, or a function that returns one")
        check_type("manifests", manifests, Iterable, "a list of manifests")
        self.customs, self._read_dialogue = customs, read_dialogue
        self._on_block, self._on_ask = on_block, on_ask
        self._context, self._conversation = context, conversation
        self._timeout, self._ttl = ask_timeout_seconds, approval_ttl_seconds
        manifests = list(manifests)
        if not all(isinstance(manifest, Mapping) and "tool" in manifest for manifest in manifests):
            raise TypeError("manifests must be a list of manifests, each as parsed from its JSON file")
        self._manifests = {manifest["tool"]: manifest for manifest in manifests}
        self._definitions = Definitions(self._engine, None if callable(context) else context)

    @property
    def pauses(self) -> bool:
        """Whether an ask should use the framework's own pause, because there is no hook."""
        return self._on_ask is None

    @property
    def policy(self) -> Policy:
        """The policy in force. When it is replaced, call `stub` again for each tool."""
        return self._engine.policy

    @property
    def tracks_conversations(self) -> bool:
        return self._engine.tracker.is_on(self._engine.policy)

    def clear(
        self, tool: Tool, args: Args, *, call_id: str | None = None, run: object = None, edit: Edit | None = None
    ) -> Cleared:
        """For a run that cannot pause. Returns only if the call may run; otherwise raises `CallBlocked`.

        Pass `edit` if the tool will run with `Cleared.args`. An approver can then change them.
        """
        while isinstance(step := self._decide(tool, args, self._read(call_id, run), edit), Question):
            with unless_withdrawn():
                return step.answer(self._hook_answer(step))
        return step

    async def aclear(
        self, tool: Tool, args: Args, *, call_id: str | None = None, run: object = None, edit: Edit | None = None
    ) -> Cleared:
        while isinstance(step := await self._adecide(tool, args, self._read(call_id, run), edit), Question):
            with unless_withdrawn():
                step = await step.aanswer(await self._ahook_answer(step))
                break
        return step.confirm(step.args)  # other tasks may have run while a thread did the inspection

    def begin(
        self,
        tool: Tool,
        args: Args,
        *,
        call_id: str,
        run: object = None,
        ticket: Args | None = None,
        answer: Answer | None = None,
        edit: Edit | None = None,
        restart: str | None = None,
    ) -> Cleared | Question:
        """For a run that can pause, both before the pause and after it. On a `Question`, pause. Raises `CallBlocked`.

        After the pause, pass the question's `ticket` from the saved state, and the person's `answer`. A shared store
        can stand in for the ticket of a call's first ask. An ask stays open even if its call would now be allowed.
        `restart` is from `Cleared.suspend`. If several guards have suspended the call, join their tokens with spaces.
        """
        return self._decide(tool, args, self._read(call_id, run), edit, Saved(ticket, answer, restart))

    async def abegin(
        self,
        tool: Tool,
        args: Args,
        *,
        call_id: str,
        run: object = None,
        ticket: Args | None = None,
        answer: Answer | None = None,
        edit: Edit | None = None,
        restart: str | None = None,
    ) -> Cleared | Question:
        seen, saved = self._read(call_id, run), Saved(ticket, answer, restart)
        step = await self._engine.dispatch(
            (args, answer and answer.edited_args), self._decide, tool, args, seen, edit, saved
        )
        return step.confirm(step.args) if isinstance(step, Cleared) else step

    def decline(self, ticket: Args | None, no: Approval, *, call_id: str, run: object = None) -> None:
        """For a no that stopped the call at an outer guard. Settles the ticket's ask, if this gate has it open."""
        decline_ticket(self._engine, ticket, no, self._read(call_id, run).caller)

    async def adecline(self, ticket: Args | None, no: Approval, *, call_id: str, run: object = None) -> None:
        await self._engine.off_loop(decline_ticket, self._engine, ticket, no, self._read(call_id, run).caller)

    def finish(self, tool: str, *, call_id: str, run: object = None, error: Failure = None) -> None:
        """In place of `Cleared.finish`, for a hook that has only the call's id, even in another process."""
        finish_by_id(self._engine, label(tool), self._read(call_id, run).caller, error)

    async def afinish(self, tool: str, *, call_id: str, run: object = None, error: Failure = None) -> None:
        await self._engine.off_loop(finish_by_id, self._engine, label(tool), self._read(call_id, run).caller, error)

    def preview(self, tool: Tool, args: Args, *, run: object = None) -> Verdict:
        """The verdict that this call would get in this run, with nothing recorded."""
        return self._preview(tool, args, self._read(None, run))

    async def apreview(self, tool: Tool, args: Args, *, run: object = None) -> Verdict:
        return await self._engine.dispatch(args, self._preview, tool, args, self._read(None, run))

    def refusal(self, error: CallBlocked) -> str:
        """What to tell the model in place of a result. With `on_block="raise"`, raises the error instead."""
        if self._on_block == "raise":
            raise error
        return refusal_notice(error)

    def stub(self, spec: ToolSpec) -> ToolSpec | None:
        """What the model should see in place of a blocked definition, or None if it may see the real one.

        Keep passing the real definition to `clear`, which then blocks every call to it.
        """
        return self._definitions.stub(self._signed(spec))

    async def astub(self, spec: ToolSpec) -> ToolSpec | None:
        is_known = self._definitions.knows(self._signed(spec))
        return self.stub(spec) if is_known else await self._engine.off_loop(self.stub, spec)

    def redact(self, tool: Tool, result: Redacted, *, call_id: str | None = None, run: object = None) -> Redacted:
        """The result with placeholders for what the policy redacts. `withhold` then stops one that has any left."""
        return self._redact(tool, result, self._read(call_id, run)) if self.redacts(tool) else result

    async def aredact(
        self, tool: Tool, result: Redacted, *, call_id: str | None = None, run: object = None
    ) -> Redacted:
        if not self.redacts(tool):
            return result
        return await self._engine.dispatch(result, self._redact, tool, result, self._read(call_id, run))

    def redacts(self, tool: Tool) -> bool:
        return self._engine.policy.redaction(name_of(tool), self._engine.limits) is not None

    def withhold(
        self, tool: Tool, result: object, *, args: Args | None = None, call_id: str | None = None, run: object = None
    ) -> str | None:
        """The notice that the model should read in place of this result, or None if it may read the result."""
        return self._withhold(tool, result, args, self._read(call_id, run))

    async def awithhold(
        self, tool: Tool, result: object, *, args: Args | None = None, call_id: str | None = None, run: object = None
    ) -> str | None:
        return await self._engine.dispatch((args, result), self._withhold, tool, result, args, self._read(call_id, run))

    async def off_loop(self, work: Callable[[], object]) -> None:
        """Runs an adapter's other work on the store in our own threads, since asyncio's pool also serves DNS."""
        await self._engine.off_loop(work)

    def cannot_guard(self, tool: str, why: str) -> None:
        """Warns about a tool that cannot be intercepted, or raises `UnguardedTool` under the strict preset."""
        message = f"toolcustoms cannot guard the tool {label(tool)!r}: {why}"
        if self._engine.policy.preset == "strict":
            raise UnguardedTool(f"{message}; remove it, or use the default preset")
        warnings.warn(message, UnguardedToolWarning, stacklevel=3)

    def _read(self, call_id: str | None, run: object) -> _Run:
        context = self._context(run) if callable(self._context) else self._context
        named = self._conversation(run) if callable(self._conversation) else self._conversation
        dialogue = self._read_dialogue(run) if self._read_dialogue and run is not None else None
        if named is None:
            id = dialogue.id if dialogue else None
        elif hasattr(named, "id"):
            id = named.id  # a `Conversation` has been started by whoever made it
        else:
            id, dialogue = str(named), dialogue or Dialogue()
        return _Run(Caller(context, call_id, id), dialogue)

    def _decide(
        self, tool: Tool, args: Args, run: _Run, edit: Edit | None, saved: Saved | None = None
    ) -> Cleared | Question:
        ttl_seconds = self._ttl if saved else self._timeout or self._ttl
        with looking_ahead(self._engine, *run, (name_of(tool), args) if saved else None):
            return decide(self, self._signed(tool), args, self._catch_up(tool, run), ttl_seconds, saved, edit)

    async def _adecide(self, tool: Tool, args: Args, run: _Run, edit: Edit | None) -> Cleared | Question:
        """A cancelled call's thread goes on. Whichever of the two ends last withdraws the ask that it opened."""
        opened: list[Question] = []
        is_cancelled = False

        def work() -> Cleared | Question:
            if isinstance(step := self._decide(tool, args, run, edit), Question):
                opened.append(step)
                if is_cancelled:
                    step.withdraw()
            return step

        try:
            return await self._engine.dispatch(args, work)
        except BaseException:
            is_cancelled = True
            for question in opened:
                question.withdraw()
            raise

    def _hook_answer(self, question: Question) -> Approval:
        try:
            return call_hook(self._on_ask, question.request, self._timeout)
        except NoAnswer as failure:
            question.refuse(failure.reason, failure.detail)
        except BaseException:
            question.withdraw()
            raise

    async def _ahook_answer(self, question: Question) -> Approval:
        try:
            return await acall_hook(self._on_ask, question.request, self._timeout)
        except NoAnswer as failure:
            await question.arefuse(failure.reason, failure.detail)
        except BaseException:
            question.withdraw()
            raise

    def _preview(self, tool: Tool, args: Args, run: _Run) -> Verdict:
        return self._engine.preview(self._signed(tool), args, self._catch_up(tool, run))

    def _redact(self, tool: Tool, result: Redacted, run: _Run) -> Redacted:
        with suppress(CheckUnavailable):
            return redact(self._engine, tool, result, run.caller)
        return result

    def _withhold(self, tool: Tool, result: object, args: Args | None, run: _Run) -> str | None:
        try:
            with looking_ahead(self._engine, *run):
                caller = self._catch_up(tool, run)._replace(in_history=self._read_dialogue is not None)
                inspection = self._engine.examine(Subject.RESULT, tool, args, caller, result=result)
                inspection = self._engine.record(inspection.with_findings(unredacted(self._engine, tool, result)))
        except CheckUnavailable:
            return RESULT_WITHHELD
        # In a conversation a doubtful result can pass, because a call that acts on it will ask.
        passes = inspection.verdict.decision <= (Decision.ASK if inspection.conversation else Decision.ALLOW)
        return None if passes or not inspection.verdict.enforced else RESULT_WITHHELD

    def _catch_up(self, tool: Tool, run: _Run) -> Caller:
        if run.dialogue is not None:
            with store_guard(name_of(tool)), writing_together(self._engine.store):
                catch_up(self._engine, run.caller.conversation_id, run.dialogue)
        return run.caller

    def _signed(self, tool: Tool) -> Any:
        """The tool, with its manifest if one was given for it."""
        manifest = self._manifests.get(name_of(tool))
        return replace(ToolSpec(name=tool) if isinstance(tool, str) else tool, manifest=manifest) if manifest else tool
