"""Connections to one Redis or Valkey server, which wait a bounded time and never send a command twice."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha1
from typing import Any

from toolcustoms.errors import StoreError, StoreUnavailable
from toolcustoms.reading.masking import MASK
from toolcustoms.stores.timeouts import Timeout
from toolcustoms.stores.urls import refuse_many_servers, unsupported_mode

Command = Sequence[str | float]

_log = logging.getLogger("toolcustoms")


class Connection:
    def __init__(self, url: str, timeout_seconds: float, prepare: Callable[[Any], None]) -> None:
        try:
            import redis
            from redis.backoff import NoBackoff
            from redis.retry import Retry
        except ImportError:
            raise StoreError("a Redis store needs the `redis` extra of toolcustoms") from None
        refuse_many_servers(url)
        self.timeout, self._errors, self._prepare = Timeout(timeout_seconds), redis.exceptions, prepare
        self._is_checked = False
        try:
            self.client: Any = redis.Redis.from_url(
                re.sub("^valkey", "redis", url),
                socket_timeout=timeout_seconds,
                socket_connect_timeout=timeout_seconds,
                retry=Retry(NoBackoff(), 0),  # a token whose reply was lost must not be spent a second time
                decode_responses=True,
                encoding_errors="replace",
            )
            pool = self.client.connection_pool
            pool.connection_class = _keeping_to(self.timeout, pool.connection_class, self._errors.TimeoutError)
            pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError):  # its text may hold a password
            raise StoreError("the store's URL is not valid, or has an option that is not known") from None

    @contextmanager
    def server(self) -> Iterator[Any]:
        """The client. The server is checked first, and again after any failure, since another may have replaced it."""
        with self.timeout.deadline():
            try:
                if not self._is_checked:
                    self._refuse_other_modes()
                    self._refuse_eviction()
                    self._prepare(self.client)
                    self._is_checked = True
                yield self.client
            except self._errors.RedisError as error:
                self._is_checked = False
                raise StoreUnavailable(f"the Redis store failed: {self._without_url(str(error))}") from None

    def send(self, *commands: Command) -> list[Any]:
        """One round trip. Returns each reply as the server gave it."""
        with self.server():
            return self._exchange(*commands)

    def run(self, script: str, keys: Sequence[str], *args: str | float) -> Any:
        given = (len(keys), *keys, *args)
        with self.server():
            try:
                return self._exchange(("EVALSHA", _name_of(script), *given))[0]
            except self._errors.NoScriptError:  # so nothing has run
                return self._exchange(("SCRIPT", "LOAD", script), ("EVALSHA", _name_of(script), *given))[1]

    def _exchange(self, *commands: Command) -> list[Any]:
        """Straight on a connection, since the client's own layers cost more than the trip."""
        pool = self.client.connection_pool
        wire = pool.get_connection()
        try:
            wire.send_packed_command([b"".join(_packed(command, wire.encoder.encoding) for command in commands)])
            return [wire.read_response() for _ in commands]
        except BaseException:
            wire.disconnect()  # or a reply that is still to come would answer the next command
            raise
        finally:
            pool.release(wire)

    def _refuse_other_modes(self) -> None:
        with suppress(self._errors.ResponseError):  # a proxy may not know the command
            hello = self.client.execute_command("HELLO")
            facts = hello if isinstance(hello, dict) else dict(zip(hello[::2], hello[1::2], strict=True))
            if facts.get("mode") in ("cluster", "sentinel"):
                raise unsupported_mode(facts["mode"])

    def _refuse_eviction(self) -> None:
        """Hosted servers often disable one of these commands, or both."""
        for ask, topic in ((self.client.info, "memory"), (self.client.config_get, "maxmemory*")):
            with suppress(self._errors.ResponseError):
                memory = {name.replace("-", "_"): str(value) for name, value in ask(topic).items()}
                if memory.get("maxmemory", "0") != "0" and memory.get("maxmemory_policy", "").startswith("allkeys"):
                    raise StoreError(
                        "the server may evict live tokens; set maxmemory-policy to noeviction or volatile-lru"
                    )
                return
        _log.warning("the Redis server does not show its maxmemory-policy; make sure that it is not allkeys-*")

    def _without_url(self, message: str) -> str:
        """In a mistyped URL the password may have been taken for the host, the port or the socket's path."""
        given = self.client.connection_pool.connection_kwargs
        address = given.get("path") or f"{given.get('host', 'localhost')}:{given.get('port', 6379)}"
        message = message.replace(address, "the server")
        return message.replace(given["password"], MASK) if given.get("password") else message


@cache
def _name_of(script: str) -> str:
    return sha1(script.encode(), usedforsecurity=False).hexdigest()


def _packed(command: Command, encoding: str) -> bytes:
    parts = [str(part).encode(encoding, "replace") for part in command]
    return b"*%d\r\n" % len(parts) + b"".join([b"$%d\r\n%b\r\n" % (len(part), part) for part in parts])


def _keeping_to(timeout: Timeout, connection_class: Any, timed_out: type[Exception]) -> type:
    """The client sets a socket's timeout once, but a call that has waited for a thread has less."""

    class TimedConnection(connection_class):  # type: ignore[misc]
        def read_response(self, *args: Any, **options: Any) -> Any:
            if (left := timeout.seconds_left()) < timeout.seconds and not self.can_read(max(left, 0)):
                self.disconnect()
                raise timed_out("Timeout reading from the server")
            return super().read_response(*args, **options)

    return TimedConnection
