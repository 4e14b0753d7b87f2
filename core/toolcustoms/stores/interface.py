"""What every store does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

from toolcustoms.errors import StoreError
from toolcustoms.stores.chain import Head, Link
from toolcustoms.stores.ledger import Charge

DEFAULT_TIMEOUT_SECONDS = 5.0
PAGE = 500
"""How many links a store reads or prunes at a time."""
PAGE_CHARS = 4 * 2**20
"""A page ends early with the link that takes its bodies past this."""


@runtime_checkable
class Store(Protocol):
    """What every store must do. Further abilities are optional, so that a store of your own keeps working.

    Each method is atomic, safe to call from any thread, and raises `StoreUnavailable` within a bounded time when it
    cannot do its job.
    """

    shared: bool
    """Whether other processes see the same data. Such a store does I/O, so async callers use it from a thread."""

    def append(self, body: str) -> Link:
        """Adds `head().extend(body)` to the chain."""

    def head(self) -> Head: ...

    def read(self) -> tuple[Head, Iterator[Link]]:
        """The links that are kept, oldest first, and the place in the chain that the first of them follows."""

    def read_backwards(self) -> Iterator[Link]: ...

    def prune(self, through: int) -> None:
        """Drops the links up to and including this sequence number, and remembers the last one's hash."""

    def spend(self, token: str, ttl_seconds: float) -> bool:
        """True the first time, and False from then until the token expires. A live token is never evicted."""

    def put_state(self, key: str, fields: Mapping[str, str], ttl_seconds: float, *, keep: bool = False) -> int:
        """Sets fields under `key`, or with `keep` only the new ones. Renews the key, and returns its field count."""

    def get_state(self, key: str, names: Sequence[str]) -> dict[str, str]:
        """Those of the fields that exist. A key may expire or be evicted, but only as a whole."""

    def delete_state(self, key: str) -> None: ...

    def digest_key(self) -> bytes:
        """A random key that is the same for everyone who shares the store, kept apart from the events.

        It is asked for often, so that workers agree again after the key has been lost.
        """

    def flush(self) -> None:
        """Returns once all that was written would survive a power loss, as far as the store can promise it."""

    def close(self) -> None: ...


@runtime_checkable
class Index(Protocol):
    """Optional for a store: a sorted set of ASCII entries, each of which expires. Listing asks and freezing need it."""

    def index_add(self, entries: Sequence[str], ttl_seconds: float) -> None: ...

    def index_remove(self, entries: Sequence[str]) -> None: ...

    def index_range(self, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
        """The first, or the last, of the live entries that sort between these two. Neither end is included."""


@runtime_checkable
class Ledger(Protocol):
    """Optional for a store: sums over sliding windows. Budgets need it."""

    def charge(self, charges: Sequence[Charge]) -> list[int]:
        """What each key had used in its window. In the same atomic step, adds every amount if all keep their limits."""

    def charged_keys(self, prefix: str) -> Iterator[str]:
        """Those with anything in their window, in order."""


def index_of(store: Store, purpose: str) -> Index:
    if not isinstance(store, Index):
        raise StoreError(f"{type(store).__name__} cannot {purpose}: it needs the methods of toolcustoms.Index")
    return store


def ledger_of(store: Store) -> Ledger:
    if not isinstance(store, Ledger):
        raise StoreError(f"{type(store).__name__} cannot keep budgets: it needs the methods of toolcustoms.Ledger")
    return store
