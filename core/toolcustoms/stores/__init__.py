"""The only code that keeps state."""

from __future__ import annotations

import os

from toolcustoms.errors import StoreError
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.stores.interface import Store
from toolcustoms.stores.memory import MemoryStore
from toolcustoms.stores.redis import RedisStore
from toolcustoms.stores.sqlite import SQLiteStore

__all__ = ["GENESIS", "Head", "Link", "MemoryStore", "RedisStore", "SQLiteStore", "Store", "open_store"]


def open_store(place: str | os.PathLike[str], *, create: bool = True) -> Store:
    """A Redis store for a `redis://`, `rediss://` or `unix://` URL, and otherwise an SQLite file."""
    if isinstance(place, str) and "://" in place:
        if not place.startswith(("redis://", "rediss://", "unix://")):
            raise StoreError("a store is a file path, or a redis://, rediss:// or unix:// URL")
        return RedisStore(place, create=create)
    return SQLiteStore(place, create=create)
