"""What the relay needs of either end, and the client's end, on our standard streams."""

from __future__ import annotations

import asyncio
import os
import select
import stat
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

from toolcustoms_mcp.proxy.framing import encode, split_lines
from toolcustoms_mcp.wire import Json

# A few of these stay under the two seconds for which clients wait on us, so we are never killed while our child lives.
EXIT_GRACE_SECONDS = 0.6

_CHUNK_BYTES = 2**16


class End(NamedTuple):
    lines: AsyncIterator[bytes]
    send: Callable[[Json], Awaitable[None]]
    """Raises `OSError` once the other side has gone, and `ValueError` for a message that it cannot carry."""
    hang_up: Callable[[], Awaitable[None]] | None = None
    renew: Callable[[str | int], Awaitable[bool]] | None = None
    """For the id of a request that failed. True if its session had expired, and a new one has now begun."""


async def client_end() -> End:
    """Takes over standard output: whatever else is printed goes to standard error."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    output, unwritten = os.dup(1), SimpleQueue[tuple[bytes, Future[None]]]()
    os.dup2(2, 1)
    if os.name == "posix" and stat.S_ISFIFO(os.fstat(0).st_mode):
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
    else:  # a file, a console, or a socket that may also be our output and must stay blocking
        threading.Thread(target=_feed, args=(loop, reader), daemon=True).start()
    # A client that has stopped reading blocks a write for ever. Only a daemon thread can be left behind in one.
    threading.Thread(target=_write, args=(output, unwritten), daemon=True).start()

    async def chunks() -> AsyncIterator[bytes]:
        while chunk := await reader.read(_CHUNK_BYTES):
            yield chunk

    async def send(message: Json) -> None:
        line = encode(message)
        # This much cannot block, so most messages are spared the trip to the thread.
        if os.name == "posix" and len(line) <= select.PIPE_BUF and select.select([], [output], [], 0)[1]:
            line = line[os.write(output, line) :]
        if line:
            unwritten.put((line, written := Future[None]()))
            await asyncio.wrap_future(written)

    return End(split_lines(chunks()), send)


def _feed(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    with suppress(OSError, RuntimeError):
        while chunk := os.read(0, _CHUNK_BYTES):
            loop.call_soon_threadsafe(reader.feed_data, chunk)
    with suppress(RuntimeError):  # the loop has closed
        loop.call_soon_threadsafe(reader.feed_eof)


def _write(output: int, unwritten: SimpleQueue[tuple[bytes, Future[None]]]) -> None:
    while True:
        line, written = unwritten.get()
        if not written.set_running_or_notify_cancel():
            continue
        try:
            data = memoryview(line)
            while data:
                data = data[os.write(output, data) :]
        except OSError as error:
            written.set_exception(error)
        else:
            written.set_result(None)
