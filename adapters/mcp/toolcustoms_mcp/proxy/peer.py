"""One side of the relay and the requests that are open with it. Each ends in an answer, an error or a cancellation."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import partial

from mcp.types import INTERNAL_ERROR, INVALID_REQUEST, REQUEST_TIMEOUT

from toolcustoms.gate import label
from toolcustoms_mcp.proxy import framing
from toolcustoms_mcp.proxy.ends import End
from toolcustoms_mcp.screening import Withheld
from toolcustoms_mcp.wire import Json

Id = str | int

_log = logging.getLogger("toolcustoms")
_MAX_IN_FLIGHT = 10_000
_MAX_UNSENT = 100_000
_LOST_ANSWER_SECONDS = 1
_OPEN_UNTIL_CANCELLED = "subscriptions/listen"


class Peer:
    def __init__(self, name: str, end: End, timeout_seconds: float) -> None:
        self.name, self.end, self._timeout_seconds = name, end, timeout_seconds
        self.serving: dict[Id, asyncio.Task[None]] = {}
        """Its own requests, which we have yet to answer."""
        self._waiting: dict[Id, asyncio.Future[Json]] = {}
        self._has_left = False
        # Queued, so that a side which does not read can never keep us from seeing the other one leave.
        self._unsent = asyncio.Queue[Json]()
        self.writer = asyncio.create_task(self._write())
        """Ends when it can take no more."""

    def send(self, message: Json) -> None:
        if self._unsent.qsize() < _MAX_UNSENT:
            self._unsent.put_nowait(message)
        elif self.writer.cancel():
            _log.error("the %s has stopped reading", self.name)

    async def flush(self) -> None:
        await self._unsent.join()

    async def _write(self) -> None:
        while True:
            message = await self._unsent.get()
            try:
                await self.end.send(message)
            except OSError:
                return
            except ValueError:
                _log.warning("dropped a message for the %s: it is not JSON-RPC 2.0", self.name)
                if "method" in message and "id" in message:
                    self._settle(framing.error(message["id"], INVALID_REQUEST, "the request is not JSON-RPC 2.0"))
            finally:
                self._unsent.task_done()

    async def messages(self) -> AsyncIterator[Json]:
        """Its requests and notifications. Its answers go to whoever waits for them."""
        async for line in self.end.lines:
            try:
                message = framing.decode(line)
            except framing.BadMessage as bad:
                self._refuse(bad)
                continue
            if "method" in message:
                if (id := framing.cancelled_id(message)) in self.serving:
                    self.serving[id].cancel()
                yield message
            # An answer that nobody waits for is dropped: a lenient side might match it to a request unchecked.
            elif self._settle(message):
                await asyncio.sleep(0)

    def _refuse(self, bad: framing.BadMessage) -> None:
        _log.warning("refused a message from the %s: %s", self.name, label(str(bad)))
        unreadable = f"the {self.name}'s answer could not be read"
        if bad.is_response and bad.id is not None:
            self._fail([bad.id], unreadable)
            return
        if bad.may_be_an_answer:
            # It may have been the answer to any open request. Those whose answers follow it closely are spared.
            open_now = dict(self._waiting)
            still_open = (id for id, answer in open_now.items() if self._waiting.get(id) is answer)
            asyncio.get_running_loop().call_later(_LOST_ANSWER_SECONDS, self._fail, still_open, unreadable)
        if bad.id is not None or self.name == "client":  # servers print all sorts of things
            self.send(framing.error(bad.id, bad.code, label(str(bad))))

    def _settle(self, response: Json) -> bool:
        answer = self._waiting.get(response.get("id"))  # type: ignore[arg-type]
        if answer is not None and not answer.done():
            answer.set_result(response)
        return answer is not None

    def _fail(self, ids: Iterable[Id], why: str) -> None:
        for id in ids:
            self._settle(framing.error(id, INTERNAL_ERROR, why))

    def note_left(self) -> None:
        self._has_left = True
        self._fail(self._waiting, f"the {self.name} has exited")

    async def exchange(self, request: Json, recheck: Callable[[], Awaitable[None]] | None = None) -> Json:
        """A request that met an expired session has not run. It is sent again, once, unless `recheck` raises."""
        response = await self._exchange(request)
        if "error" in response and self.end.renew and await self.end.renew(request["id"]):
            if recheck:
                await recheck()
            return await self._exchange(request)
        return response

    async def _exchange(self, request: Json) -> Json:
        id = request["id"]
        answer = self._waiting[id] = asyncio.Future[Json]()
        try:
            self.note_left() if self._has_left else self.send(request)
            async with asyncio.timeout(None if request["method"] == _OPEN_UNTIL_CANCELLED else self._timeout_seconds):
                return await answer
        except TimeoutError:
            late = f"the {self.name} did not answer within {self._timeout_seconds:g} seconds"
            _log.warning("%s", late)
            self.send(framing.cancellation(id))
            return framing.error(id, REQUEST_TIMEOUT, late)
        finally:
            del self._waiting[id]

    async def request(self, method: str, params: Json) -> Json:
        """A request of our own."""
        id = framing.new_id()
        try:
            return await self.exchange({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        except asyncio.CancelledError:
            self.send(framing.cancellation(id))  # or a person would go on being asked about a call that is gone
            raise

    async def serve(self, request: Json, answer: Callable[[Json], Awaitable[Json]]) -> None:
        """Starts to answer one of its requests."""
        id = request["id"]
        # With two requests under one id, the answer to a call could pass as that of something unchecked.
        if id in self.serving or len(self.serving) >= _MAX_IN_FLIGHT:
            self.send(framing.error(id, INVALID_REQUEST, "this id is in use, or too many requests are open"))
            return
        self.serving[id] = asyncio.create_task(self._answer(request, answer))
        self.serving[id].add_done_callback(partial(self.serving.pop, id))
        await asyncio.sleep(0)  # so that it is passed on before whatever was sent next

    async def _answer(self, request: Json, answer: Callable[[Json], Awaitable[Json]]) -> None:
        try:
            response = await answer(request)
        except Withheld as withheld:
            response = framing.error(request["id"], INTERNAL_ERROR, str(withheld))
        except Exception as error:  # not checked is never passed on
            _log.error("could not handle a request: %s", type(error).__name__)
            response = framing.error(request["id"], INTERNAL_ERROR, "toolcustoms could not handle this request")
        self.send(response)
