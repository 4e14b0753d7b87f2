"""The only code that keeps state."""

from __future__ import annotations

import os

from toolcustoms.settings import check_type
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.stores.interface import Index, Ledger, Store
from toolcustoms.stores.ledger import Charge
from toolcustoms.stores.memory import MemoryStore
from toolcustoms.stores.postgres import PostgresStore
from toolcustoms.stores.redis import RedisStore
from toolcustoms.stores.sqlite import IN_MEMORY, SQLiteStore
from toolcustoms.stores.urls import POSTGRES_SCHEMES, REDIS_SCHEMES, is_url, refuse_many_servers

__all__ = [
    "GENESIS",
    "Charge",
    "Head",
    "Index",
    "Ledger",
    "Link",
    "MemoryStore",
    "PostgresStore",
    "RedisStore",
    "SQLiteStore",
    "Store",
    "as_store",
    "is_url",
    "open_store",
]


def open_store(place: str | os.PathLike[str], *, create: bool = True) -> Store:
    """The store that `Customs(store=place)` uses: PostgreSQL or Redis for a URL, memory for `:memory:`, or else SQLite.

    With `create=False`, raises `StoreError` rather than make a new one.
    """
    if isinstance(place, str):
        refuse_many_servers(place)
        if place.startswith(REDIS_SCHEMES):
            return RedisStore(place, create=create)
        if place.startswith(POSTGRES_SCHEMES):
            return PostgresStore(place, create=create)
    if create and os.fspath(place) == IN_MEMORY:
        return MemoryStore()
    return SQLiteStore(place, create=create)


def as_store(store: Store | str | os.PathLike[str] | None) -> Store:
    """From the setting `store=`."""
    check_type("store", store, Store | str | os.PathLike | None, "a path, a URL or a Store")
    if isinstance(store, type):
        raise TypeError(f"store must be an instance; write {store.__name__}(...)")
    if isinstance(store, Store):
        return store
    return MemoryStore() if store is None else open_store(store)
