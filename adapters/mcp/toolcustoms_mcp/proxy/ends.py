"""The two ends of the relay: the client on our standard streams, and a server process or URL."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
import stat
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.message import ClientMessageMetadata, SessionMessage
from mcp.types import PROTOCOL_VERSION_META_KEY, jsonrpc_message_adapter

from toolcustoms_mcp import wire
from toolcustoms_mcp.proxy.framing import MAX_MESSAGE_BYTES, TOO_LONG, encode
from toolcustoms_mcp.wire import Json

# Under the two seconds for which clients wait on us, so that we are never killed while our child lives.
EXIT_GRACE_SECONDS = 0.6

_log = logging.getLogger("toolcustoms")


class End(NamedTuple):
    lines: AsyncIterator[bytes]
    send: Callable[[Json], Awaitable[None]]
    hang_up: Callable[[], None] = lambda: None


async def _lines(reader: asyncio.StreamReader) -> AsyncIterator[bytes]:
    skipping = False
    while True:
        try:
            line = await reader.readuntil(b"\n")
        except asyncio.LimitOverrunError as overrun:
            await reader.readexactly(overrun.consumed)
            skipping = True
            continue
        except asyncio.IncompleteReadError as end:
            if end.partial.strip():
                yield TOO_LONG if skipping else end.partial
            return
        if skipping or line.strip():
            yield TOO_LONG if skipping else line
        skipping = False


async def client_end() -> End:
    """Takes over standard output: whatever else is printed goes to standard error."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(MAX_MESSAGE_BYTES)
    output = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    if os.name == "posix" and stat.S_ISFIFO(os.fstat(0).st_mode):
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    else:  # a file, a console, or a socket that may also be our output and must stay blocking
        threading.Thread(target=_feed, args=(loop, reader), daemon=True).start()

    async def send(message: Json) -> None:
        data = memoryview(encode(message))
        while data:
            data = data[output.write(data) :]

    return End(_lines(reader), send)


def _feed(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    with suppress(OSError, RuntimeError):
        while chunk := os.read(0, 2**16):
            loop.call_soon_threadsafe(reader.feed_data, chunk)
    with suppress(RuntimeError):  # the loop has closed
        loop.call_soon_threadsafe(reader.feed_eof)


@asynccontextmanager
async def process_end(command: Sequence[str], env: Mapping[str, str]) -> AsyncIterator[End]:
    pipe = asyncio.subprocess.PIPE
    # A group of its own, so that a launcher such as npx goes together with what it started.
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, env=env, limit=MAX_MESSAGE_BYTES, start_new_session=True
    )
    stdin, stdout = process.stdin, process.stdout
    assert stdin and stdout

    async def send(message: Json) -> None:
        stdin.write(encode(message))
        await stdin.drain()

    def signal_all(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number) if os.name == "posix" else process.kill()

    async def exited() -> None:
        while process.returncode is None:  # `wait` would also wait for a grandchild that holds the pipe
            await asyncio.sleep(0.05)

    watcher = asyncio.create_task(exited())
    watcher.add_done_callback(lambda _: signal_all(signal.SIGTERM))
    try:
        yield End(_lines(stdout), send, stdin.close)
    finally:
        try:
            signal_all(signal.SIGTERM)
            await asyncio.wait([watcher], timeout=EXIT_GRACE_SECONDS)
        finally:
            signal_all(getattr(signal, "SIGKILL", signal.SIGTERM))
            stdin.close()
        await asyncio.wait([asyncio.ensure_future(process.wait())], timeout=EXIT_GRACE_SECONDS)


def http_client(headers: Mapping[str, str]) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        headers=dict(headers), timeout=httpx2.Timeout(30, read=None), event_hooks={"response": [_explain_refusal]}
    )


async def _explain_refusal(response: httpx2.Response) -> None:
    # The SDK reports these without their status.
    if response.status_code in (401, 403):
        _log.warning(
            "the server answered HTTP %d: check TOOLCUSTOMS_MCP_TOKEN and --header-env (OAuth is not supported)",
            response.status_code,
        )


@asynccontextmanager
async def remote_end(url: str, headers: Mapping[str, str], schema_of: Callable[[str], Any]) -> AsyncIterator[End]:
    negotiated: dict[str, str] = {}

    async def lines() -> AsyncIterator[bytes]:
        async for item in incoming:
            if isinstance(item, Exception):
                _log.warning("dropped a message from the server: %s", type(item).__name__)
                continue
            result = wire.mapping(getattr(item.message, "result", None))
            if not negotiated and "serverInfo" in result:
                negotiated[inbound.MCP_PROTOCOL_VERSION_HEADER] = str(result.get("protocolVersion"))
            yield item.message.model_dump_json(by_alias=True, exclude_unset=True).encode()

    async def send(message: Json) -> None:
        try:
            parsed = jsonrpc_message_adapter.validate_python(message)
        except ValueError:
            if "method" in message and "id" in message:
                raise  # the relay answers a request with an error
            _log.warning("dropped a message from the client: it is not JSON-RPC 2.0")
            return
        routing = _routing_headers(message, schema_of) if wire.is_modern(message.get("params")) else negotiated
        await outgoing.send(SessionMessage(parsed, ClientMessageMetadata(headers=dict(routing))))

    async with (
        http_client(headers) as client,
        streamable_http_client(
            url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES, keep_open_on_network_error=True
        ) as (incoming, outgoing),
    ):
        yield End(lines(), send)


def _routing_headers(message: Json, schema_of: Callable[[str], Any]) -> dict[str, str]:
    """What a client on HTTP would have sent with the message, which one on stdio leaves out."""
    method, params = message["method"], message["params"]
    version = str(wire.meta(params)[PROTOCOL_VERSION_META_KEY])
    headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}
    if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(method)), str):
        headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
        if method == "tools/call" and inbound.find_invalid_x_mcp_header(schema := schema_of(name)) is None:
            headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), params.get("arguments") or {})
    return headers
