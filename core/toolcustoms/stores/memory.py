"""The default store: bounded, and gone when the process ends."""

from __future__ import annotations

import bisect
import heapq
import os
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from toolcustoms.errors import StoreUnavailable
from toolcustoms.settings import check_type
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.stores.ledger import Charge, keys_in, settle

_MAX_ENTRIES = 400_000


class MemoryStore:
    shared = False

    def __init__(
        self,
        *,
        max_events: int = 10_000,
        max_event_chars: int = 64 * 2**20,
        max_tokens: int = 1_000_000,
        max_state_fields: int = 1_000_000,
    ) -> None:
        bounds = {
            "max_events": max_events,
            "max_event_chars": max_event_chars,
            "max_tokens": max_tokens,
            "max_state_fields": max_state_fields,
        }
        for name, bound in bounds.items():
            check_type(name, bound, int | float, "a number")
            if not bound >= 1:
                raise ValueError(f"{name} must be at least 1")
        self._max_events, self._max_chars = max_events, max_event_chars
        self._max_tokens, self._max_fields = max_tokens, max_state_fields
        self._links: deque[Link] = deque()
        self._chars = 0
        self._anchor = self._head = GENESIS
        self._tokens: set[str] = set()
        self._token_expiries: list[tuple[float, str]] = []
        self._states: OrderedDict[str, tuple[float, dict[str, str]]] = OrderedDict()  # least recently written first
        self._fields = 0
        self._index, self._ledger = _SortedEntries(), _SortedEntries()
        self._key = os.urandom(32)
        self._lock = threading.Lock()

    def append(self, body: str) -> Link:
        with self._lock:
            link = self._head.extend(body)
            self._links.append(link)
            self._head = link.head
            self._chars += len(body)
            while len(self._links) > self._max_events or (self._chars > self._max_chars and len(self._links) > 1):
                self._drop_oldest()
        return link

    def _drop_oldest(self) -> None:
        link = self._links.popleft()
        self._anchor = link.head
        self._chars -= len(link.body)

    def head(self) -> Head:
        return self._head

    def read(self) -> tuple[Head, Iterator[Link]]:
        with self._lock:
            return self._anchor, iter(self._links.copy())

    def read_backwards(self) -> Iterator[Link]:
        with self._lock:
            return reversed(self._links.copy())

    def prune(self, through: int) -> None:
        with self._lock:
            while self._links and self._links[0].sequence <= through:
                self._drop_oldest()

    def spend(self, token: str, ttl_seconds: float) -> bool:
        now = time.time()
        with self._lock:
            while self._token_expiries and self._token_expiries[0][0] <= now:
                self._tokens.remove(heapq.heappop(self._token_expiries)[1])
            if token in self._tokens:
                return False
            if len(self._tokens) >= self._max_tokens:
                raise StoreUnavailable(f"the memory store holds its limit of {self._max_tokens:,} live tokens")
            self._tokens.add(token)
            heapq.heappush(self._token_expiries, (now + ttl_seconds, token))
            return True

    def put_state(self, key: str, fields: Mapping[str, str], ttl_seconds: float, *, keep: bool = False) -> int:
        now = time.time()
        with self._lock:
            expires, state = self._pop_state(key)
            if expires <= now:
                state = {}
            state.update({name: value for name, value in fields.items() if name not in state} if keep else fields)
            while self._states:
                oldest, (oldest_expires, _) = next(iter(self._states.items()))
                if oldest_expires > now and self._fields + len(state) <= self._max_fields:
                    break
                self._pop_state(oldest)
            self._states[key] = now + ttl_seconds, state
            self._fields += len(state)
            return len(state)

    def _pop_state(self, key: str) -> tuple[float, dict[str, str]]:
        expires, state = self._states.pop(key, (0.0, {}))
        self._fields -= len(state)
        return expires, state

    def get_state(self, key: str, names: Sequence[str]) -> dict[str, str]:
        with self._lock:
            expires, state = self._states.get(key, (0.0, {}))
            return {name: state[name] for name in names if name in state} if expires > time.time() else {}

    def delete_state(self, key: str) -> None:
        with self._lock:
            self._pop_state(key)

    def index_add(self, entries: Sequence[str], ttl_seconds: float) -> None:
        with self._lock:
            if self._index.is_full():
                self._index.keep_latest(_MAX_ENTRIES // 2)
            for entry in entries:
                self._index.add(entry, ttl_seconds)

    def index_remove(self, entries: Sequence[str]) -> None:
        with self._lock:
            for entry in entries:
                self._index.remove(entry)

    def index_range(self, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
        with self._lock:
            return self._index.range(low, high, limit, backwards=backwards)

    def charge(self, charges: Sequence[Charge]) -> list[int]:
        with self._lock:
            used, added = settle(charges, self._ledger.range)
            if added and self._ledger.is_full():  # to drop any would refill a budget
                raise StoreUnavailable(f"the memory store holds its limit of {_MAX_ENTRIES:,} counts for budgets")
            for entry, ttl_seconds in added:
                self._ledger.add(entry, ttl_seconds)
            return used

    def charged_keys(self, prefix: str) -> Iterator[str]:
        with self._lock:
            return iter(list(keys_in(prefix, self._ledger.range)))

    def digest_key(self) -> bytes:
        return self._key

    def flush(self) -> None:
        """Nothing here survives the process."""

    def close(self) -> None:
        """There is nothing to release."""


class _SortedEntries:
    def __init__(self) -> None:
        self._entries: list[str] = []
        self._expiries: dict[str, float] = {}
        self._next_sweep = 0.0

    def add(self, entry: str, ttl_seconds: float) -> None:
        if entry not in self._expiries:
            bisect.insort(self._entries, entry)
        self._expiries[entry] = time.time() + ttl_seconds

    def remove(self, entry: str) -> None:
        if self._expiries.pop(entry, None) is not None:
            del self._entries[bisect.bisect_left(self._entries, entry)]

    def range(self, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
        now = time.time()
        places = range(bisect.bisect_right(self._entries, low), bisect.bisect_left(self._entries, high))
        entries = (self._entries[place] for place in (reversed(places) if backwards else places))
        return list(islice((entry for entry in entries if self._expiries[entry] > now), limit))

    def is_full(self) -> bool:
        """Once what has expired is dropped, which happens every ten seconds at most."""
        if (now := time.time()) >= self._next_sweep:
            self._next_sweep = now + 10
            self._keep([entry for entry in self._entries if self._expiries[entry] > now])
        return len(self._entries) >= _MAX_ENTRIES

    def keep_latest(self, count: int) -> None:
        self._keep(sorted(heapq.nlargest(count, self._entries, key=self._expiries.__getitem__)))

    def _keep(self, entries: list[str]) -> None:
        self._entries, self._expiries = entries, {entry: self._expiries[entry] for entry in entries}
