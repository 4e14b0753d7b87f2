"""Passes messages both ways. Calls and what the server says meet the inspector; the rest goes through unchanged."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from functools import partial

from mcp.types import INVALID_PARAMS

from toolcustoms import ToolSpec
from toolcustoms_mcp import wire
from toolcustoms_mcp.inspector import Inspector
from toolcustoms_mcp.proxy import framing
from toolcustoms_mcp.proxy.admission import Admission, Answered
from toolcustoms_mcp.proxy.ends import EXIT_GRACE_SECONDS, End
from toolcustoms_mcp.proxy.peer import Id, Peer
from toolcustoms_mcp.screening import Source
from toolcustoms_mcp.wire import Json

_POLICY_POLL_SECONDS = 0.2
# The client may be waiting for a person, for as long as an ask stays open.
_CLIENT_TIMEOUT_SECONDS = 24 * 3600
_REQUESTS_WITHOUT_TEXT = ("ping", "roots/list")
_TASK_NOTIFICATIONS = ("notifications/tasks", "notifications/tasks/status")
_OUTSIDE_A_CALL = Source(ToolSpec(name="server_request"))


class Relay:
    def __init__(
        self,
        inspector: Inspector,
        client: End,
        server: End,
        conversation_id: str,
        *,
        timeout_seconds: float,
        queues: bool = False,
    ) -> None:
        """With `queues`, asks wait in `customs.approvals` and the client is not asked."""
        self._inspector = inspector
        self._client = Peer("client", client, _CLIENT_TIMEOUT_SECONDS)
        self._server = Peer("server", server, timeout_seconds)
        self._admission = Admission(inspector, self._client, self._server, conversation_id, queues=queues)
        self._running: dict[Id, Source] = {}
        self._announces = False

    async def run(self) -> bool:
        """Until either side leaves. False if the server left first."""
        client, server = self._client, self._server
        from_client, from_server = asyncio.create_task(self._read_client()), asyncio.create_task(self._read_server())
        tasks = [from_client, from_server, client.writer, server.writer]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if client_left := from_client.done() or client.writer.done():
                await _briefly(self._finish_serving())
                if server.end.hang_up:
                    await _briefly(server.end.hang_up())
            await asyncio.wait([from_server], timeout=EXIT_GRACE_SECONDS / 2)
            server.note_left()
            await _briefly(client.flush() if client_left else self._finish_serving())
            for task in tasks:
                if task.done() and not task.cancelled() and not isinstance(task.exception(), ConnectionError | None):
                    task.result()
            return client_left
        finally:
            for task in (*tasks, *client.serving.values(), *server.serving.values()):
                task.cancel()

    async def announce_new_policies(self) -> None:
        """Tells the client to list the tools again, since a new policy may hide or show some."""
        policy, self._announces = self._inspector.customs.policy, True
        while True:
            await asyncio.sleep(_POLICY_POLL_SECONDS)
            if policy is not (policy := self._inspector.customs.policy) and self._admission.capabilities is not None:
                self._client.send(framing.notification("notifications/tools/list_changed"))

    async def _finish_serving(self) -> None:
        if self._client.serving:
            await asyncio.wait(self._client.serving.values())
        await self._client.flush()
        if not self._server.writer.done():
            await self._server.flush()

    async def _read_client(self) -> None:
        async for message in self._client.messages():
            if "id" not in message:
                self._server.send(message)
            else:
                await self._client.serve(message, self._call if message["method"] == "tools/call" else self._other)

    async def _read_server(self) -> None:
        async for message in self._server.messages():
            if "id" in message:
                await self._server.serve(message, self._ask_client)
                continue
            if message["method"] == "notifications/tools/list_changed":
                self._inspector.list_changed()
            elif message["method"] in _TASK_NOTIFICATIONS:
                message["params"] = await self._inspector.output.task(dict(wire.mapping(message.get("params"))))
            self._client.send(message)
            await self._client.flush()  # a server may not talk faster than its client reads

    async def _ask_client(self, request: Json) -> Json:
        """A request of the server's own, such as for sampling or elicitation."""
        if request["method"] in _REQUESTS_WITHOUT_TEXT:
            return await self._client.exchange(request)
        output, params = self._inspector.output, request.get("params")
        # Nothing says which call it belongs to, so it meets the policy of every tool that it might.
        task = output.source_of_task(wire.related_task(params))
        sources = [*{each.tool.name: each for each in [*self._running.values(), *filter(None, [task])]}.values()]
        sources = sources or [_OUTSIDE_A_CALL]
        if params is not None:
            named = params if isinstance(params, dict) else {"params": params}
            for source in sources:
                named = await output.request(source, named)
            request = request | {"params": named if isinstance(params, dict) else named["params"]}
        response = await self._client.exchange(request)
        member = "result" if "result" in response else "error"
        return response | {member: await output.reply(sources, response[member])}

    async def _other(self, request: Json) -> Json:
        method, params = request["method"], request.get("params")
        if method == "initialize":
            self._admission.capabilities = wire.mapping(params).get("capabilities")
        sent = await self._inspector.outgoing_other(method, params)
        response = await self._server.exchange(request if sent is params else request | {"params": sent})
        if "result" not in response:
            return response | {"error": await self._inspector.screen_error(method, response["error"], params)}
        tools = wire.mapping(response["result"].get("capabilities")).get("tools")
        if self._announces and method == "initialize" and isinstance(tools, dict):
            tools["listChanged"] = True
        return response | {"result": await self._inspector.screen(method, response["result"], params)}

    async def _call(self, request: Json) -> Json:
        id, output = request["id"], self._inspector.output
        try:
            await self._admission.learn_tools(request["params"])
            try:
                call = self._inspector.read_call(request["params"])
            except ValueError as error:
                return framing.error(id, INVALID_PARAMS, str(error))
            call, cleared, sent = await self._admission.admit(call)
        except Answered as answered:
            return framing.response(id, answered.result)
        source = self._running[id] = call.source()
        try:
            sent = await output.with_redacted_replies(source, sent)
            response = await self._server.exchange(request | {"params": sent}, partial(self._admission.confirm, call))
        except Answered as answered:
            await cleared.afinish(answered)
            return framing.response(id, answered.result)
        finally:
            del self._running[id]
        if "result" in response:
            return response | {"result": await self._inspector.incoming(call, cleared, sent, response["result"])}
        await cleared.afinish(RuntimeError)
        return response | {"error": await output.error(source, response["error"])}


async def _briefly(work: Awaitable[None]) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(work, EXIT_GRACE_SECONDS)
