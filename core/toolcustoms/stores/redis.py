"""A store on a Redis or Valkey server, for many hosts on one chain.

Keys start with `toolcustoms:{NAMESPACE}:`. Events are a stream whose ids are their sequence numbers. Tokens are a
sorted set with no expiry of its own, because a server that is short of memory evicts keys that have one.
"""

from __future__ import annotations

import random
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from toolcustoms.errors import StoreDamaged, StoreError, StoreUnavailable
from toolcustoms.settings import check_seconds, check_type
from toolcustoms.stores import redis_scripts as scripts
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.stores.holdings import Entry, Holding, State, Token, pages_of
from toolcustoms.stores.interface import DEFAULT_TIMEOUT_SECONDS, PAGE
from toolcustoms.stores.ledger import Charge, digits, keys_in
from toolcustoms.stores.redis_connection import Connection
from toolcustoms.stores.redis_scripts import FORMAT_VERSION
from toolcustoms.stores.remote import Put, Reads, RemoteStore
from toolcustoms.stores.urls import split_namespace

_PAUSE_SECONDS = 0.002


class RedisStore(RemoteStore):
    """The namespace can also be given in the URL, as `?namespace=NAME`. The server need not be up yet."""

    def __init__(
        self,
        url: str,
        *,
        namespace: str = "default",
        timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
        create: bool = True,
    ) -> None:
        check_type("url", url, str, "a Redis URL")
        check_type("namespace", namespace, str, "text")
        check_seconds("timeout_seconds", timeout_seconds)
        super().__init__()
        url, namespace = split_namespace(url, namespace)
        self._connection = Connection(url, timeout_seconds, self._prepare)
        self._server, self._send_all, self._run = self._connection.server, self._connection.send, self._connection.run
        self._create, self._last_seen = create, GENESIS
        self._prefix = f"toolcustoms:{{{namespace}}}:"
        self._chain = [self._prefix + "meta", self._prefix + "events"]
        self._index = [self._prefix + "index:1:entries", self._prefix + "index:1:expiries"]
        self._states = self._prefix + "state:"
        with suppress(StoreUnavailable):
            self._last_seen = self.head()

    def _prepare(self, server: Any) -> None:
        meta = self._chain[0]
        kind = server.type(meta)
        version = server.hget(meta, "version") if kind == "hash" else None
        if version is None and (kind != "none" or not self._create):
            raise StoreError(f"the server has no toolcustoms store under {self._prefix}")
        if version not in (None, str(FORMAT_VERSION)):
            raise StoreError(f"{self._prefix} has store format {version}; upgrade toolcustoms to open it")
        if version is None:
            server.hsetnx(meta, "version", FORMAT_VERSION)

    def _read(self, reads: Reads) -> tuple[bytes | None, list[dict[str, str]]]:
        gets = [("HMGET", self._states + key, *names) for key, names in reads.items()]
        digest_key, *found = self._send_all(("GET", self._prefix + "digest-key"), *gets)
        return digest_key and bytes.fromhex(digest_key), [
            {name: value for name, value in zip(names, values, strict=True) if value is not None}
            for names, values in zip(reads.values(), found, strict=True)
        ]

    def _write(self, puts: Sequence[Put], body: str | None) -> tuple[list[int], Link | None]:
        """The server hashes the link if another worker has moved the head. Only a very long event is ever retried."""
        keys, given = [*self._chain, *(self._states + put.key for put in puts)], list[str | int]()
        for _, fields, ttl_seconds, keep in puts:
            given += ["HSETNX" if keep else "HSET", max(1, round(ttl_seconds * 1000)), len(fields)]
            given += [part for field in fields.items() for part in field]
        deadline, attempts = time.monotonic() + self._connection.timeout.seconds, 0
        while time.monotonic() < deadline or not attempts:
            expected = ("", "", "") if body is None else self._last_seen.extend(body)[1:]
            sequence, previous, digest, *sizes = self._run(scripts.WRITE, keys, *expected, *given)
            if body is None:
                return sizes, None
            if digest:
                link = Link(int(sequence) + 1, previous, digest, body)
                self._last_seen = link.head
                return sizes, link
            self._last_seen = _place(sequence, previous)
            if (attempts := attempts + 1) % 2 == 0:  # a head is fresh only straight after a miss
                time.sleep(random.uniform(0, _PAUSE_SECONDS))
        raise StoreUnavailable("the Redis store is too busy for so long an event")

    def _offer_digest_key(self, key: bytes) -> None:
        self._send_all(("SET", self._prefix + "digest-key", key.hex(), "NX"))

    def head(self) -> Head:
        with self._server() as server:
            return _place(*server.hmget(self._chain[0], ["sequence", "hash"]))

    def read(self) -> tuple[Head, Iterator[Link]]:
        with self._server() as server:
            meta, newest = server.pipeline().hgetall(self._chain[0]).xrevrange(self._chain[1], count=1).execute()
        anchor, head = (_place(meta.get(prefix + "sequence"), meta.get(prefix + "hash")) for prefix in ("anchor_", ""))

        def links() -> Iterator[Link]:
            last = anchor
            for link in self._pages("xrange", "-", newest[0][0]) if newest else ():
                last = link.head
                yield link
            if last != head:
                raise StoreDamaged("the events do not end where the store says that they do")

        return anchor, links()

    def read_backwards(self) -> Iterator[Link]:
        return self._pages("xrevrange", "+", "-")

    def _pages(self, command: str, position: str, end: str) -> Iterator[Link]:
        while True:
            with self._server() as server:
                page = getattr(server, command)(self._chain[1], position, end, count=PAGE)
            for id, fields in page:
                yield Link(int(id.partition("-")[0]), *(fields.get(name, "") for name in Link._fields[1:]))
            if len(page) < PAGE:
                return
            position = "(" + page[-1][0]

    def prune(self, through: int) -> None:
        while self._run(scripts.PRUNE_PAGE, self._chain, max(through, 0)):
            pass

    def spend(self, token: str, ttl_seconds: float) -> bool:
        return bool(self._run(scripts.SPEND, [self._prefix + "tokens"], token, ttl_seconds) == 1)

    def _delete_state(self, key: str) -> None:
        self._send_all(("DEL", self._states + key))

    def index_add(self, entries: Sequence[str], ttl_seconds: float) -> None:
        self._run(scripts.INDEX_ADD, self._index, ttl_seconds, *entries)

    def index_remove(self, entries: Sequence[str]) -> None:
        with self._server() as server:
            if entries:
                server.pipeline().zrem(self._index[0], *entries).zrem(self._index[1], *entries).execute()

    def index_range(self, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
        command = ["ZREVRANGEBYLEX", f"({high}", f"({low}"] if backwards else ["ZRANGEBYLEX", f"({low}", f"({high}"]
        while (entries := self._run(scripts.INDEX_RANGE, self._index, *command, limit)) is None:
            pass
        return list(entries)

    def charge(self, charges: Sequence[Charge]) -> list[int]:
        given: list[str | float] = []
        for key, amount, limit, window_seconds in charges:
            given += [key, digits(amount), "" if limit is None else digits(limit), window_seconds]
        return list(map(int, self._run(scripts.CHARGE, self._index, *given)))

    def charged_keys(self, prefix: str) -> Iterator[str]:
        return keys_in(prefix, self.index_range)

    def holdings(self) -> Iterator[Holding]:
        with self._server() as server:
            seconds, micros = server.time()
            for kind, key in ((Token, self._prefix + "tokens"), (Entry, self._index[1])):
                for text, expires in server.zscan_iter(key, count=PAGE):
                    if (left := expires - seconds - micros / 1e6) > 0:
                        yield kind(text, left)
            for key in server.scan_iter(self._states + "*", count=PAGE):
                fields, milliseconds = server.pipeline().hgetall(key).pttl(key).execute()
                if milliseconds > 0:
                    yield State(key.removeprefix(self._states), fields, milliseconds / 1000)

    def restore(self, anchor: Head, links: Iterable[Link], digest_key: bytes) -> None:
        meta, events = self._chain
        with self._server() as server:
            server.set(self._prefix + "digest-key", digest_key.hex())
            for prefix in ("anchor_", ""):
                server.hset(meta, mapping={prefix + name: value for name, value in anchor._asdict().items()})
        for page in pages_of(links):
            with self._server() as server:
                pipeline = server.pipeline()
                for sequence, previous, digest, body in page:
                    pipeline.xadd(events, {"previous": previous, "hash": digest, "body": body}, f"{sequence}-0")
                pipeline.hset(meta, mapping=page[-1].head._asdict()).execute()

    def flush(self) -> None:
        """Every write has already reached the server. What reaches its disk is up to its own settings."""
        self.head()

    def close(self) -> None:
        self._connection.client.close()


def _place(sequence: str | None, digest: str | None) -> Head:
    if sequence is not None and not sequence.isdecimal():
        raise StoreDamaged("the store's place in its chain is not a number")
    return GENESIS if sequence is None else Head(int(sequence), str(digest))
