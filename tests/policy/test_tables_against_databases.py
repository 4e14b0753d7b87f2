"""Real SQLite and real PostgreSQL touch no table that `tables_in` leaves out.

The statements are generated, and name only the tables that each test makes for itself.
"""

import random
import re
import sqlite3
from contextlib import closing

import pg8000.native
import pytest

from tests.postgres_server import PostgresServer
from toolcustoms.policy.tables.touched import tables_in

pytestmark = pytest.mark.slow

ROUNDS = 2000
NOISE = [*"'\"`[]\\$#;\n\r é", "--", "/*", "*/", "''", "\\'", "$$"]
# Each query has one column, called a, so that any of them fits anywhere.
GRAMMAR = {
    "statement": [
        *["<query>"] * 6,
        "<with> DELETE FROM <name> WHERE <test>",
        "<with> UPDATE <name> SET a = (<query>)",
        "<with> INSERT INTO <name> (a) <select>",
        "UPDATE <name> SET a = 1 FROM <source> y",
        "<with> UPDATE <name> SET a = y.a FROM <source> y",
        "INSERT INTO orders <with> <select> RETURNING (<query>)",
        "SELECT <noisy>, a FROM <name> <tail>",
        "SELECT <noisy> FROM <name> <tail>",
    ],
    "query": ["<select>", "<select>", "<with> <select>", "<with> <select> UNION <select>"],
    "with": [
        "WITH <name> AS (<query>)",
        "WITH <name>(a) AS (VALUES (1)), <name> AS (<select>)",
        "WITH <name> AS (<select>), <name> AS (SELECT 1 AS a)",
        "WITH RECURSIVE <name> AS (<select> UNION <select>)",
    ],
    "select": [
        "SELECT 1 AS a",
        "SELECT a FROM <name>",
        "SELECT x.a FROM <source> x WHERE <test>",
        "SELECT x.a FROM <source> x JOIN <source> y ON <test>",
        "SELECT x.a FROM (<source> x CROSS JOIN <source> y)",
        "SELECT (<query>) AS a",
    ],
    "source": ["<name>", "<name>", "(<query>)"],
    "test": ["1 = 1", "1 IN (<query>)", "EXISTS (<query>)"],
    "name": ["orders", "orders", "users", "USERS", '"users"', '"Users"'],
    "noisy": ["'<noise>'", '1 AS "b<noise>"', "1 /*<noise>*/", "1 --<noise>\n"],
    "noise": ["", *NOISE, "<noise><noise>", "<noise><noise>"],
    "tail": ["", "", "--'", '--"', "--*/", "--]", "--$$"],
}


def statements(**more):
    chance = random.Random(1)

    def expand(symbol, depth):
        choices = GRAMMAR[symbol] + more.get(symbol, [])
        choice = chance.choice(choices if depth < 6 else choices[:2])
        return re.sub(r"<(\w+)>", lambda inner: expand(inner[1], depth + 1), choice)

    return [expand("statement", 0) for _ in range(ROUNDS)]


def compare(generated, family, touched_by):
    """`touched_by(text)` is the tables that the database used, or None for a text that it cannot run."""
    ran = kept = shadowed = strayed = 0
    for text in generated:
        if (touched := touched_by(text)) is None:
            continue
        ran += 1
        try:
            listed = {name[-1] for name in tables_in(text, family)}
        except ValueError:
            continue
        assert touched <= listed, text
        kept += listed <= {"orders"}
        shadowed += listed <= {"orders"} and "users" in text.lower()
        strayed += "users" in touched
    assert min(kept, strayed) > ran / 10 and shadowed > ran / 50 and ran > ROUNDS / 3


def test_sqlite():
    touched = set()

    def authorize(action, table, column, *where):
        # With no column, SQLite reports a name as it was written, even that of a common table expression.
        is_read = action == sqlite3.SQLITE_READ and column
        if is_read or action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE):
            touched.add(table)
        return sqlite3.SQLITE_OK

    def touched_by(text):
        touched.clear()
        try:
            database.execute(f"EXPLAIN {text}")
        except sqlite3.Error:
            return None
        return set(touched)

    with closing(sqlite3.connect(":memory:", cached_statements=0)) as database:
        database.executescript("CREATE TABLE orders (a int); CREATE TABLE users (a int)")
        database.set_authorizer(authorize)
        generated = statements(
            name=["[users]", "`Users`", "'users'"],
            source=["main.users", "(users)"],
            test=["1 IN <name>", "strftime('%Y', 1, (<query>))", "trim(1 IN <name>)", "date(1, 2, 3, (<query>))"],
            statement=["<with> REPLACE INTO <name> <select>"],
            noisy=["1 AS [b<noise>]", "1 AS `b<noise>`"],
        )
        compare(generated, "sqlite", touched_by)


@pytest.fixture(scope="module")
def postgres():
    with PostgresServer() as server, server.connect() as connection:
        connection.run('CREATE TABLE orders (a int); CREATE TABLE users (a int); CREATE TABLE "Users" (a int)')
        yield connection


@pytest.mark.parametrize("standard_strings", ["on", "off"])
def test_postgres(postgres, standard_strings):
    def touched_by(text):
        postgres.run(f"BEGIN; SET LOCAL standard_conforming_strings = {standard_strings}")
        try:
            postgres.run(f"EXPLAIN {text}")
            # Every table that a statement names is locked, even one that its plan drops.
            locked = postgres.run(
                "SELECT relname FROM pg_locks JOIN pg_class ON oid = relation "
                "WHERE pid = pg_backend_pid() AND relnamespace = 'public'::regnamespace"
            )
        except pg8000.native.DatabaseError:
            return None
        finally:
            postgres.run("ROLLBACK")
        return {name for (name,) in locked}

    generated = statements(
        query=["TABLE <name>", "(<query>) UNION (<query>)", "<with> (<select>) ORDER BY 1"],
        source=["public.users", "ONLY <name>", "LATERAL (<query>)", "unnest(ARRAY(<query>)) z(a), <name>"],
        test=["1 = ANY (<query>)", "date_part((<query>)::text, now()) = 1", "substring('a' FROM (<query>)) = 'a'"],
        noisy=["E'<noise>'", "$$<noise>$$", "1 /*/*<noise>*/*/"],
        statement=[
            "WITH <name> AS (DELETE FROM <name> RETURNING a) <select>",
            "WITH <name> AS (UPDATE orders SET a = 1 FROM <source> y RETURNING y.a), <name> AS (<select>) <select>",
            "WITH <name> AS (<select>), <name> AS (INSERT INTO <name> <select> RETURNING a) <select>",
            "DELETE FROM orders USING <source> y",
            "<with> DELETE FROM <name> USING <source> y",
        ],
    )
    compare(generated, "postgres", touched_by)
