"""A store in one SQLite file, for the threads and processes of one machine.

It uses a write-ahead log with `synchronous=NORMAL`: a commit survives a killed process at once, and a power loss after
the next sync. Spending a token and `flush` sync.
"""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from toolcustoms.errors import StoreError, StoreUnavailable
from toolcustoms.settings import check_seconds, check_type
from toolcustoms.stores.chain import GENESIS, Head, Link
from toolcustoms.stores.holdings import Entry, Holding, State, Token, pages_of
from toolcustoms.stores.interface import DEFAULT_TIMEOUT_SECONDS, PAGE
from toolcustoms.stores.ledger import Charge, keys_in, settle
from toolcustoms.stores.private_files import new_private_file
from toolcustoms.stores.sqlite_connection import Connection
from toolcustoms.stores.urls import is_url

FORMAT_VERSION = 1
IN_MEMORY = ":memory:"

_APPLICATION_ID = int.from_bytes(b"TCUS")
_WRITE = "BEGIN IMMEDIATE"
_KEY_PREFIX = "toolcustoms-digest-key-1:"
_SCHEMA = f"""
CREATE TABLE events (sequence INTEGER PRIMARY KEY, previous TEXT NOT NULL, hash TEXT NOT NULL, body TEXT NOT NULL);
CREATE TABLE anchor (sequence INTEGER NOT NULL, hash TEXT NOT NULL, flushes INTEGER NOT NULL DEFAULT 0);
CREATE TABLE tokens (token TEXT PRIMARY KEY, expires REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX tokens_by_expiry ON tokens (expires);
CREATE TABLE states (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, expires REAL NOT NULL, size INTEGER NOT NULL);
CREATE INDEX states_by_expiry ON states (expires);
CREATE TABLE fields (state INTEGER NOT NULL REFERENCES states ON DELETE CASCADE, name TEXT NOT NULL,
    value TEXT NOT NULL, PRIMARY KEY (state, name)) WITHOUT ROWID;
INSERT INTO anchor (sequence, hash) VALUES ({GENESIS.sequence}, '{GENESIS.hash}');
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION}
"""
# Made on first use. A release that does not know these leaves them alone, so the file's format stays the same.
_INDEX_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS entries_1 (entry TEXT PRIMARY KEY, expires REAL NOT NULL) WITHOUT ROWID",
    "CREATE INDEX IF NOT EXISTS entries_1_by_expiry ON entries_1 (expires)",
)


class SQLiteStore:
    """Raises `StoreError`, leaving the file untouched, if it is not ours or is from a newer release."""

    shared = True

    def __init__(
        self, path: str | os.PathLike[str], *, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS, create: bool = True
    ) -> None:
        check_type("path", path, str | os.PathLike, "a file's path")
        if timeout_seconds != 0:  # which means not to wait
            check_seconds("timeout_seconds", timeout_seconds)
        if os.fspath(path) == IN_MEMORY:
            raise StoreError(f"{IN_MEMORY} is not a file; for a store in memory, use MemoryStore()")
        if is_url(path):  # not repeated, since it may hold a password
            raise StoreError("a store is a file path, or a postgresql://, redis:// or valkey:// URL; this is neither")
        self._path, self._create, self._key = Path(path).expanduser().absolute(), create, os.urandom(32)
        # In a file of its own, so that a copy of the database does not let its reader guess at arguments.
        self._key_file = self._path.with_name(self._path.name + ".key")
        try:
            # Only if it is new: closing a second descriptor of an open database would drop this process's locks.
            if create:
                with suppress(FileExistsError):
                    self._path.touch(mode=0o600, exist_ok=False)
            self._path.stat()
        except OSError as error:
            raise StoreError(f"{self._path}: {error.strerror}") from None
        self._connection = Connection(self._path, timeout_seconds, self._prepare)
        self.head()

    def _prepare(self, db: sqlite3.Connection) -> None:
        if self._is_blank(db):
            self._path.chmod(0o600)
            db.execute("PRAGMA journal_mode = WAL")
            with db:
                db.execute(_WRITE)
                if self._is_blank(db):  # another process may have been quicker
                    for statement in _SCHEMA.split(";"):
                        db.execute(statement)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync leaves the data in the drive's cache
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")  # an open ask holds arguments, which must go when it is settled

    def _is_blank(self, db: sqlite3.Connection) -> bool:
        application, version, tables = db.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        # SQLite reads a file of one byte as an empty database.
        if (application, version, tables) == (0, 0, 0) and self._create and self._path.stat().st_size != 1:
            return True
        if application != _APPLICATION_ID:
            raise StoreError(f"{self._path} is not a toolcustoms store")
        if version != FORMAT_VERSION:
            raise StoreError(f"{self._path} has store format {version}; upgrade toolcustoms to open it")
        return False

    def append(self, body: str) -> Link:
        def work(db: sqlite3.Connection) -> Link:
            link = _head(db).extend(body)
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?)", link)
            return link

        return self._connection.run(work, _WRITE)

    def head(self) -> Head:
        return self._connection.run(_head)

    def read(self) -> tuple[Head, Iterator[Link]]:
        anchor, last = self._connection.run(lambda db: (_anchor(db), _head(db).sequence))
        return anchor, self._pages("sequence > ? AND sequence <= ? ORDER BY sequence", -(2**63), last)

    def read_backwards(self) -> Iterator[Link]:
        return self._pages("sequence < ? AND sequence >= ? ORDER BY sequence DESC", 2**63 - 1, 0)

    def _pages(self, clause: str, position: int, end: int) -> Iterator[Link]:
        """A short transaction for each page, so that a slow reader holds up no writer and no fork."""
        query = f"SELECT sequence, previous, hash, CAST(body AS TEXT) FROM events WHERE {clause} LIMIT {PAGE}"

        def next_page(db: sqlite3.Connection) -> list[Link]:
            return next(pages_of(map(Link._make, db.execute(query, (position, end)))), [])

        while page := self._connection.run(next_page):
            yield from page
            position = page[-1].sequence

    def prune(self, through: int) -> None:
        def drop_page(db: sqlite3.Connection) -> bool:
            rows = db.execute(
                f"SELECT sequence, hash FROM events WHERE sequence <= ? ORDER BY sequence LIMIT {PAGE}", (through,)
            ).fetchall()
            if rows:
                db.execute("UPDATE anchor SET sequence = ?, hash = ?", rows[-1])
                db.execute("DELETE FROM events WHERE sequence <= ?", rows[-1][:1])
            return bool(rows)

        while self._connection.run(drop_page, _WRITE):
            pass

    def spend(self, token: str, ttl_seconds: float) -> bool:
        def work(db: sqlite3.Connection) -> bool:
            now = time.time()
            db.execute("DELETE FROM tokens WHERE expires <= ?", (now,))
            return db.execute("INSERT OR IGNORE INTO tokens VALUES (?, ?)", (token, now + ttl_seconds)).rowcount == 1

        return self._connection.run(work, _WRITE, sync=True)

    def put_state(self, key: str, fields: Mapping[str, str], ttl_seconds: float, *, keep: bool = False) -> int:
        def work(db: sqlite3.Connection) -> int:
            now = time.time()
            db.execute("DELETE FROM states WHERE key = ? AND expires <= ?", (key, now))
            db.execute("DELETE FROM states WHERE id IN (SELECT id FROM states WHERE expires <= ? LIMIT 4)", (now,))
            db.execute("INSERT OR IGNORE INTO states (key, expires, size) VALUES (?, 0, 0)", (key,))
            state, size = db.execute("SELECT id, size FROM states WHERE key = ?", (key,)).fetchone()
            rows = [(value, state, name) for name, value in fields.items()]
            if not keep:
                db.executemany("UPDATE fields SET value = ? WHERE state = ? AND name = ?", rows)
            added = db.executemany("INSERT OR IGNORE INTO fields (value, state, name) VALUES (?, ?, ?)", rows).rowcount
            size += max(added, 0)
            db.execute("UPDATE states SET expires = ?, size = ? WHERE id = ?", (now + ttl_seconds, size, state))
            return int(size)

        return self._connection.run(work, _WRITE)

    def get_state(self, key: str, names: Sequence[str]) -> dict[str, str]:
        query = (
            "SELECT name, fields.value FROM states JOIN fields ON state = states.id"
            " WHERE states.key = ? AND expires > ? AND name IN (SELECT value FROM json_each(?))"
        )
        return self._connection.run(lambda db: dict(db.execute(query, (key, time.time(), json.dumps(list(names))))))

    def delete_state(self, key: str) -> None:
        self._connection.run(lambda db: db.execute("DELETE FROM states WHERE key = ?", (key,)).rowcount, _WRITE)

    def index_add(self, entries: Sequence[str], ttl_seconds: float) -> None:
        def work(db: sqlite3.Connection) -> None:
            _prepare_index(db)
            rows = [(entry, time.time() + ttl_seconds) for entry in entries]
            db.executemany("INSERT OR REPLACE INTO entries_1 VALUES (?, ?)", rows)

        self._connection.run(work, _WRITE)

    def index_remove(self, entries: Sequence[str]) -> None:
        def work(db: sqlite3.Connection) -> None:
            _prepare_index(db)
            db.executemany("DELETE FROM entries_1 WHERE entry = ?", [(entry,) for entry in entries])

        self._connection.run(work, _WRITE)

    def index_range(self, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
        def work(db: sqlite3.Connection) -> tuple[list[str], bool]:
            if not _has_index(db):
                return [], False
            has_expired = db.execute("SELECT 1 FROM states WHERE expires <= ? LIMIT 1", (time.time(),)).fetchone()
            return _entries(db, low, high, limit, backwards=backwards), bool(has_expired)

        entries, has_expired = self._connection.run(work)
        if has_expired:  # or the arguments of an ask that expired would stay until the next write
            with suppress(StoreUnavailable):
                self._connection.run(_prepare_index, _WRITE)
        return entries

    def charge(self, charges: Sequence[Charge]) -> list[int]:
        def work(db: sqlite3.Connection) -> list[int]:
            _prepare_index(db)
            used, added = settle(charges, partial(_entries, db))
            db.executemany("INSERT INTO entries_1 VALUES (?, ?)", [(entry, time.time() + ttl) for entry, ttl in added])
            return used

        return self._connection.run(work, _WRITE)

    def charged_keys(self, prefix: str) -> Iterator[str]:
        return keys_in(prefix, self.index_range)

    def digest_key(self) -> bytes:
        file = self._key_file
        try:
            if not file.exists():  # if it has been lost, the first worker to notice puts back the one that it knows
                with suppress(FileExistsError):
                    self._write_key(self._key, replace=False)
            text = file.read_text("ascii")
            if not text.startswith(_KEY_PREFIX):
                raise ValueError("it is not a digest key")
            self._key = bytes.fromhex(text.removeprefix(_KEY_PREFIX))
            return self._key
        except (OSError, ValueError) as error:
            raise StoreUnavailable(f"{file}: {error}") from None

    def _write_key(self, key: bytes, *, replace: bool) -> None:
        with new_private_file(self._key_file, replace=replace) as draft:
            draft.write(f"{_KEY_PREFIX}{key.hex()}\n")

    def has_digest_key(self) -> bool:
        return self._key_file.exists()

    def holdings(self) -> Iterator[Holding]:
        yield from map(Token._make, self._live("tokens", "token"))
        if self._connection.run(_has_index):
            yield from map(Entry._make, self._live("entries_1", "entry"))
        for key, seconds_left in self._live("states", "key"):
            fields = self._rows("SELECT name, value FROM states JOIN fields ON state = id WHERE key = ?", key)
            yield State(key, dict(fields), seconds_left)

    def _live(self, table: str, column: str) -> Iterator[tuple[str, float]]:
        query = f"SELECT {column}, expires FROM {table} WHERE {column} > ? ORDER BY {column} LIMIT {PAGE}"
        position = ""
        while page := self._rows(query, position):
            yield from ((text, left) for text, expires in page if (left := expires - time.time()) > 0)
            position = page[-1][0]

    def _rows(self, query: str, *values: str) -> list[Any]:
        return self._connection.run(lambda db: db.execute(query, values).fetchall())

    def restore(self, anchor: Head, links: Iterable[Link], digest_key: bytes) -> None:
        def insert(page: list[Link], db: sqlite3.Connection) -> None:
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", page)

        try:
            self._write_key(digest_key, replace=True)
        except OSError as error:
            raise StoreUnavailable(f"{self._key_file}: {error.strerror}") from None
        self._connection.run(lambda db: db.execute("UPDATE anchor SET sequence = ?, hash = ?", anchor).rowcount, _WRITE)
        for page in pages_of(links):
            self._connection.run(partial(insert, page), _WRITE)

    def flush(self) -> None:
        # Syncing any commit syncs the whole log before it, and unlike a checkpoint this waits for no reader.
        self._connection.run(
            lambda db: db.execute("UPDATE anchor SET flushes = flushes + 1").rowcount, _WRITE, sync=True
        )

    def close(self) -> None:
        self._connection.close()


def _entries(db: sqlite3.Connection, low: str, high: str, limit: int, *, backwards: bool = False) -> list[str]:
    query = "SELECT entry FROM entries_1 WHERE entry > ? AND entry < ? AND +expires > ? ORDER BY entry"
    rows = db.execute(query + (" DESC LIMIT ?" if backwards else " LIMIT ?"), (low, high, time.time(), limit))
    return [entry for (entry,) in rows]


def _has_index(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries_1'").fetchone())


def _prepare_index(db: sqlite3.Connection) -> None:
    """Makes its table if need be, and drops some of what has expired."""
    for statement in _INDEX_SCHEMA:
        db.execute(statement)
    for table, key in (("entries_1", "entry"), ("states", "id")):
        expired = f"SELECT {key} FROM {table} WHERE expires <= ? LIMIT {PAGE}"
        db.execute(f"DELETE FROM {table} WHERE {key} IN ({expired})", (time.time(),))


def _anchor(db: sqlite3.Connection) -> Head:
    return Head(*(db.execute("SELECT CAST(sequence AS INTEGER), hash FROM anchor").fetchone() or GENESIS))


def _head(db: sqlite3.Connection) -> Head:
    row = db.execute("SELECT sequence, hash FROM events ORDER BY sequence DESC LIMIT 1").fetchone()
    return Head(*row) if row else _anchor(db)
