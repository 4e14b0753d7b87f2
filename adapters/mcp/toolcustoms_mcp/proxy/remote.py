"""A server at a URL. The SDK speaks HTTP; this adds what a client on stdio cannot do for itself."""

from __future__ import annotations

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp.client.streamable_http import MCP_SESSION_ID, streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp.types import PROTOCOL_VERSION_META_KEY, jsonrpc_message_adapter

from toolcustoms_mcp import wire
from toolcustoms_mcp.proxy import framing
from toolcustoms_mcp.proxy.ends import EXIT_GRACE_SECONDS, End
from toolcustoms_mcp.proxy.http import http_client
from toolcustoms_mcp.wire import Json

_log = logging.getLogger("toolcustoms")
_HANDSHAKE_SECONDS = 30
_IS_PROBE = "toolcustoms_probe"
_NAMED_BY = {**inbound.NAME_BEARING_METHODS, **dict.fromkeys(("tasks/get", "tasks/update", "tasks/cancel"), "taskId")}


@asynccontextmanager
async def remote_end(url: str, headers: Mapping[str, str], schema_of: Callable[[str], Any]) -> AsyncIterator[End]:
    with anyio.CancelScope() as goodbye:
        async with (
            http_client(headers) as client,
            streamable_http_client(
                url, http_client=client, max_sse_event_size=framing.MAX_MESSAGE_BYTES, keep_open_on_network_error=True
            ) as (incoming, outgoing),
        ):
            session = _Session(client, incoming, outgoing, schema_of)
            try:
                yield End(session.lines(), session.send, renew=session.renew)
            finally:  # the SDK would wait without end for the answer to its DELETE
                goodbye.deadline = anyio.current_time() + EXIT_GRACE_SECONDS


class _Session:
    """A 404 says that the session has expired and the request was not run."""

    def __init__(
        self, client: httpx2.AsyncClient, incoming: Any, outgoing: Any, schema_of: Callable[[str], Any]
    ) -> None:
        self._incoming, self._outgoing, self._schema_of = incoming, outgoing, schema_of
        self._client = client
        self._negotiated: dict[str, str] = {}
        self._initialize: Json | None = None
        self._expired: dict[Any, int] = {}
        """The ids of the requests that met a 404, each with how many sessions had been renewed when it was sent."""
        self._renewals = 0
        self._renewal: asyncio.Task[None] | None = None
        self._handshake_id, self._greeted = framing.new_id(), asyncio.Event()
        client.event_hooks["request"].append(self._prepare)
        client.event_hooks["response"].append(self._note_expiry)

    async def lines(self) -> AsyncIterator[bytes]:
        async for item in self._incoming:
            if isinstance(item, Exception):
                _log.warning("dropped a message from the server: %s", type(item).__name__)
                continue
            result = wire.mapping(getattr(item.message, "result", None))
            answered = None if hasattr(item.message, "method") else item.message.id
            if not self._negotiated and "serverInfo" in result:
                self._negotiated[inbound.MCP_PROTOCOL_VERSION_HEADER] = str(result.get("protocolVersion"))
            if answered == self._handshake_id:
                self._renewals += "serverInfo" in result
                self._greeted.set()
                if "serverInfo" in result:  # it may be another release of the server
                    yield framing.encode(framing.notification("notifications/tools/list_changed"))
            else:
                yield item.message.model_dump_json(by_alias=True, exclude_unset=True).encode()

    async def send(self, message: Json) -> None:
        json.dumps(message, ensure_ascii=False).encode()  # half a surrogate pair fails here, and not the whole session
        if "method" in message and "id" in message:
            self._expired.pop(message["id"], None)
        if message.get("method") == "initialize":
            self._initialize = message
        await self._post(message)

    async def _post(self, message: Json, headers: Mapping[str, str] | None = None) -> None:
        parsed = jsonrpc_message_adapter.validate_python(message)
        if headers is None:
            is_modern = "method" in message and wire.is_modern(message.get("params"))
            headers = _routing_headers(message, self._schema_of) if is_modern else self._negotiated
        try:
            await self._outgoing.send(SessionMessage(parsed, ClientMessageMetadata(headers=dict(headers))))
        except (anyio.BrokenResourceError, anyio.ClosedResourceError):
            raise BrokenPipeError from None

    async def renew(self, id: str | int) -> bool:
        if (renewals := self._expired.pop(id, None)) is None:
            return False
        if self._renewal is None or (self._renewal.done() and renewals == self._renewals):
            self._renewal = asyncio.create_task(self._start_session(renewals))
        await asyncio.shield(self._renewal)  # it serves every request, also if this one is cancelled
        return self._renewals > renewals

    async def _start_session(self, before: int) -> None:
        _log.warning("the server's session has expired; starting a new one")
        self._expired = {id: renewals for id, renewals in self._expired.items() if renewals == before}
        self._greeted.clear()
        with suppress(BrokenPipeError):
            await self._post({**(self._initialize or {}), "id": self._handshake_id}, {MCP_SESSION_ID: ""})
            with anyio.move_on_after(_HANDSHAKE_SECONDS):
                await self._greeted.wait()
            if self._renewals > before:
                await self._post(framing.notification("notifications/initialized"))

    async def _prepare(self, request: httpx2.Request) -> None:
        # The SDK lets a message replace a header, but not leave it out.
        if request.headers.get(MCP_SESSION_ID) == "":
            del request.headers[MCP_SESSION_ID]
        request.extensions["toolcustoms_renewals"] = self._renewals

    async def _note_expiry(self, response: httpx2.Response) -> None:
        request = response.request
        if response.status_code == 404 and request.method == "POST" and MCP_SESSION_ID in request.headers:
            message = json.loads(request.content)
            is_request = "method" in message and "id" in message and _IS_PROBE not in request.extensions
            if is_request and await self._has_expired(response, message["id"]):
                self._expired[message["id"]] = request.extensions["toolcustoms_renewals"]

    async def _has_expired(self, response: httpx2.Response, id: Any) -> bool:
        """Some servers give a tool's own "not found" the status 404, with the request's id. That tool has run.

        Others put the id on the expiry too. Then a ping in the same session gets the same error.
        """
        answer = await _json_of(response)
        if answer.get("id") != id:
            return True
        error = answer.get("error")
        return "session" in str(error).lower() and error == await self._error_of_a_ping(response.request)

    async def _error_of_a_ping(self, failed: httpx2.Request) -> Any:
        headers = {name: failed.headers[name] for name in ("accept", MCP_SESSION_ID)} | self._negotiated
        ping = {"jsonrpc": "2.0", "id": framing.new_id(), "method": "ping"}
        with anyio.move_on_after(_HANDSHAKE_SECONDS), suppress(httpx2.HTTPError):
            sent = self._client.stream("POST", failed.url, headers=headers, json=ping, extensions={_IS_PROBE: True})
            async with sent as response:
                return (await _json_of(response)).get("error") if response.status_code == 404 else None
        return None


async def _json_of(response: httpx2.Response) -> Mapping[str, Any]:
    with suppress(ValueError):
        return wire.mapping(json.loads(await response.aread()))
    return {}


def _routing_headers(message: Json, schema_of: Callable[[str], Any]) -> dict[str, str]:
    """What a client on HTTP would have sent with the message, which one on stdio leaves out."""
    method, params = message["method"], message["params"]
    version = str(wire.meta(params)[PROTOCOL_VERSION_META_KEY])
    headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}
    if isinstance(name := params.get(_NAMED_BY.get(method)), str):
        headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
        if method == "tools/call" and inbound.find_invalid_x_mcp_header(schema := schema_of(name)) is None:
            headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), params.get("arguments") or {})
    return headers
