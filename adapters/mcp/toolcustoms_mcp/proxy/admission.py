"""Decides whether a call may go to the server, and asks a person where the policy says so."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import Mapping
from typing import Any

from mcp.shared.exceptions import MCPError
from mcp.types import CLIENT_CAPABILITIES_META_KEY, INTERNAL_ERROR

from toolcustoms import Approval, CallBlocked, NotApprovedReason
from toolcustoms.gate import Answer, Cleared, Question, label, refusal_notice, store_guard
from toolcustoms_mcp import wire
from toolcustoms_mcp.inspector import Call, Inspector
from toolcustoms_mcp.paging import tool_pages
from toolcustoms_mcp.proxy import asking
from toolcustoms_mcp.proxy.peer import Peer
from toolcustoms_mcp.stamping import CannotStamp
from toolcustoms_mcp.wire import Json

_log = logging.getLogger("toolcustoms")
_NO_LONGER_OPEN = (
    "This call did not run now: its approval was already used or is no longer open (replayed). "
    "It may already have run, so do not retry it."
)
_REDEFINED = "This call did not run: the server began a new session, in which the tool's definition has changed."


class Answered(Exception):
    """The proxy answers this call itself."""

    def __init__(self, result: Json) -> None:
        self.result = result


class Admission:
    """Its methods raise `Answered` for a call that is not to be passed on."""

    def __init__(self, inspector: Inspector, client: Peer, server: Peer, conversation_id: str, *, queues: bool) -> None:
        self._inspector, self._client, self._server = inspector, client, server
        self._conversation_id, self._queues = conversation_id, queues
        self._asks, self._listing = asking.OpenAsks(), asyncio.Lock()
        self.capabilities: Any = None
        """What the client declared in its handshake."""

    async def learn_tools(self, params: Mapping[str, Any]) -> None:
        """A call can come before any listing, and is judged with its tool's definition all the same."""
        name = str(params.get("name"))
        if self._inspector.is_current(name):
            return
        envelope = {
            key: value for key, value in wire.meta(params).items() if key.startswith("io.modelcontextprotocol/")
        }
        own: Json = {"_meta": envelope} if envelope else {}

        async def fetch(cursor: str | None) -> Any:
            response = await self._server.request("tools/list", own if cursor is None else own | {"cursor": cursor})
            if "result" not in response:
                raise MCPError(code=INTERNAL_ERROR, message=str(response["error"].get("message")))
            return response["result"]

        async with self._listing:
            if self._inspector.is_current(name):
                return
            try:
                async for page in tool_pages(fetch):
                    await self._inspector.screen("tools/list", page)
                    if self._inspector.is_current(name):
                        return
            except MCPError as error:
                _log.warning("tools/list failed: %s", label(error.message))
                refusal = "This call did not run: the server's list of tools could not be read."
                raise Answered(wire.error_result(refusal, params)) from None

    async def admit(self, call: Call) -> tuple[Call, Cleared, Json]:
        """Returns only if the call may run, with the params to send."""
        if continued := self._inspector.continuation(call):
            return call, *continued
        try:
            if str(call.params.get("requestState")).startswith(asking.STATE_PREFIX):
                call, cleared = await self._resume(call)
            else:
                step = await self._inspector.gate.abegin(call.spec, call.args, call_id=call.id)
                cleared = step if isinstance(step, Cleared) else await self._ask(call, step)
            return call, cleared, self._inspector.outgoing(call, cleared)
        except CallBlocked as error:
            _log.warning("%s", error)
            raise Answered(wire.error_result(refusal_notice(error), call.params)) from None
        except CannotStamp as error:
            raise Answered(wire.error_result(f"This call did not run: {error}.", call.params)) from None

    async def confirm(self, call: Call) -> None:
        """Before a call is sent again in a new session, which may be with another release of the server."""
        self._inspector.list_changed()
        await self.learn_tools(call.params)
        if self._inspector.spec(call.spec.name) not in (None, call.spec):
            _log.warning("the tool %r has changed in the server's new session", label(call.spec.name))
            raise Answered(wire.error_result(_REDEFINED, call.params))

    async def _ask(self, call: Call, question: Question) -> Cleared:
        if self._queues:
            return await self._wait_in_queue(call, question)
        is_modern = wire.is_modern(call.params)
        if not asking.can_ask(
            wire.meta(call.params).get(CLIENT_CAPABILITIES_META_KEY) if is_modern else self.capabilities
        ):
            try:
                await question.arefuse(NotApprovedReason.NO_APPROVER)
            except CallBlocked as error:
                _log.warning("%s", error)
            raise Answered(wire.error_result(asking.how_to_permit(question), call.params))
        if is_modern:
            raise Answered(self._asks.put(call, question))
        response = await self._client.request("elicitation/create", asking.elicitation(question))
        return await self._take_form(call, question, response.get("result"))

    async def _wait_in_queue(self, call: Call, question: Question) -> Cleared:
        try:
            with store_guard(call.spec.name):
                approval = await self._inspector.customs.approvals.wait.in_async(question.request)
        except asyncio.CancelledError:
            question.withdraw()
            raise
        return await self._answer(call, question, approval)

    async def _resume(self, call: Call) -> tuple[Call, Cleared]:
        asked, answer = self._asks.take(call.params)
        if asked is None:
            raise Answered(wire.error_result(_NO_LONGER_OPEN, call.params))
        if json.dumps([call.spec.name, call.args], sort_keys=True) != json.dumps(
            [asked.call.spec.name, asked.call.args], sort_keys=True
        ):
            await asked.question.arefuse(NotApprovedReason.ARGUMENTS_CHANGED)
        # The server gets the call as it was first made, with this round's progress token.
        first = asked.call._replace(params={**asked.call.params, "_meta": wire.meta(call.params)})
        return first, await self._take_form(first, asked.question, answer)

    async def _take_form(self, call: Call, question: Question, form: Any) -> Cleared:
        cleared = await self._answer(call, question, asking.approval(form))
        if asking.ticked(form, "clear_suspicion"):
            chat = self._inspector.customs.conversation(self._conversation_id)
            await self._inspector.gate.off_loop(lambda: chat.clear_suspicion(by="the MCP client's user"))
        return cleared

    async def _answer(self, call: Call, question: Question, approval: Approval) -> Cleared:
        # Judged again, with the definition as it is now: it may have changed while the person decided.
        await self.learn_tools(call.params)
        spec, given = self._inspector.read_call(call.params).spec, Answer(approval)
        step = await self._inspector.gate.abegin(spec, call.args, call_id=call.id, ticket=question.ticket, answer=given)
        if isinstance(step, Question) and step.problem:
            await step.arefuse(NotApprovedReason.NOT_QUALIFIED, step.problem, by=approval.by)
        if isinstance(step, Question):
            await self._inspector.gate.off_loop(step.withdraw)
        if isinstance(step, Question) or not step.approved:
            raise Answered(
                wire.error_result("This call did not run: its reasons changed while it waited.", call.params)
            )
        return step
