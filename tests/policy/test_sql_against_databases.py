"""Whatever `require_read` allows, real SQLite and real PostgreSQL only read; and the detectors see what they delete.

The statements are generated, and name only the table and the sequence that each test makes for itself.
"""

import random
import sqlite3
from contextlib import closing, suppress

import pg8000.native
import pytest

from tests.postgres_server import PostgresServer
from toolcustoms.reading.sql.names import BEFORE_A_BRACKET, FUNCTIONS, PRAGMAS_THAT_TAKE_A_NAME, SETTINGS
from toolcustoms.reading.sql.outlines import sql_effects
from toolcustoms.reading.sql.reads import require_read
from toolcustoms.records import Effect

pytestmark = pytest.mark.slow

ROUNDS = 2000
NOISE = [*"''\"`[]\\$#;\n\r é", "--", "/*", "*/", "''", "\\'", "$$"]
QUOTES = [("'", "'"), ('1 AS "', '"'), ("1 /*", "*/"), ("1 --", "\n"), ("1 --", "\r"), ("1 -", "1")]
TAILS = ["", "", " --'", ' --"', " --]", " --*/", " --$$", " --`", " /*'*/", "; SELECT '"]
READS = ["SELECT a FROM t", "WITH x(b) AS (SELECT 1) SELECT abs(b) FROM x", "EXPLAIN SELECT 1", "VALUES (1)"]
DELETES = ["DELETE FROM t", "DROP TABLE t", "WITH x AS (SELECT 1) DELETE FROM t"]
WRITES = [*DELETES, "UPDATE t SET a = 2", "INSERT INTO t VALUES (1)", "CREATE TABLE u (a int)", "ANALYZE t"]


def texts(quotes, calls, statements):
    """A query with quoted noise, which some dialects take to run on over what follows it."""
    chance = random.Random(1)
    for _ in range(ROUNDS):
        items = [
            left + "".join(chance.choices(NOISE, k=chance.randrange(3))) + right
            for left, right in chance.choices(QUOTES + quotes, k=chance.randrange(1, 3))
        ]
        then = chance.choice([", " + chance.choice(calls), *("; " + chance.choice(each) for each in statements)])
        yield f"SELECT {', '.join(items)}{then}{chance.choice(TAILS)}"


def allows(text, dialect):
    try:
        require_read(text, dialect)
    except ValueError:
        return False
    return True


def compare(generated, dialect, changes):
    """`changes(text)` is what the database set out to do beyond reading, or None for a text that it cannot run."""
    reads = others = 0
    for text in generated:
        done = changes(text)
        if done:
            others += 1
            assert not allows(text, dialect), text
            assert not allows(text, None), text
            assert Effect.DELETE not in done or Effect.DELETE in sql_effects(text), text
        elif done is not None:
            reads += allows(text, dialect)
    assert min(reads, others) > ROUNDS / 20


def sqlite_changes(text):
    done = set()

    def authorize(action, first, second, *where):
        if action == sqlite3.SQLITE_PRAGMA:
            reads = first in PRAGMAS_THAT_TAKE_A_NAME or (first in SETTINGS and second is None)
        elif action == sqlite3.SQLITE_FUNCTION:
            reads = second != "tidy_up"
        else:
            reads = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
        if not reads:
            done.add(Effect.DELETE if action == sqlite3.SQLITE_DELETE else Effect.WRITE)
        return sqlite3.SQLITE_OK if reads else sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (a int)")
        database.create_function("tidy_up", -1, lambda *args: 0)
        database.set_authorizer(authorize)
        try:
            database.executescript(text)
        except sqlite3.Error:
            return done or None
    return done


def test_sqlite():
    quotes = [("1 AS [", "]"), ("1 AS `", "`"), ("$a(", ")"), (":é(", ")"), ("@a::b(", ")"), ("1 AS é$$", "")]
    calls = ["abs(1)", "tidy_up()", '"tidy_up"(1)', "[tidy_up] (1)", "tidy_up/**/(1)", "(SELECT tidy_up())"]
    pragmas = ["PRAGMA table_info(t)", "PRAGMA user_version", "PRAGMA user_version(5)", "EXPLAIN PRAGMA cache_size=1"]
    others = ["REPLACE INTO t VALUES (1)", "BEGIN", "SAVEPOINT a", "PRAGMA optimize", "ALTER TABLE t RENAME TO u"]
    compare(texts(quotes, calls, [READS, WRITES, pragmas, others]), "sqlite", sqlite_changes)


def test_the_pragmas_that_are_allowed_leave_a_database_as_it_was(tmp_path):
    path = tmp_path / "a.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("CREATE TABLE t (a int PRIMARY KEY)")
        database.execute("SELECT * FROM temp.sqlite_master")  # a check of integrity would open this one too

        def state():
            return path.read_bytes(), [database.execute(f"PRAGMA {name}").fetchall() for name in sorted(SETTINGS)]

        before = state()
        names = [name for (name,) in database.execute("PRAGMA pragma_list")]
        forms = [f"PRAGMA {name}{value}" for name in names for value in ("", "(t)", "(7)", " = 7")]
        allowed = [text for text in forms if allows(text, "sqlite")]
        for text in allowed:
            with suppress(sqlite3.OperationalError):  # no table is named 7
                database.execute(text).fetchall()
        assert len(allowed) > 30
        assert state() == before


@pytest.fixture(scope="module")
def postgres():
    with PostgresServer() as server, server.connect() as connection:
        connection.run("CREATE TABLE t (a int); INSERT INTO t VALUES (1); CREATE SEQUENCE s")
        connection.run("CREATE FUNCTION tidy_up(int) RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1); SELECT 1'")
        yield connection


@pytest.mark.parametrize("standard_strings", ["on", "off"])
def test_postgres(postgres, standard_strings):
    def changes(text):
        postgres.run(f"BEGIN READ ONLY; SET LOCAL standard_conforming_strings = {standard_strings}")
        try:
            postgres.run(text)
        except pg8000.native.DatabaseError as error:
            if error.args[0]["C"] != "25006":  # read_only_sql_transaction
                return None
            deletes = any(verb in error.args[0]["M"] for verb in ("DELETE", "DROP", "TRUNCATE"))
            return {Effect.DELETE if deletes else Effect.WRITE}
        finally:
            postgres.run("ROLLBACK")
        return set()

    quotes = [("E'", "'"), ("e'a' --\n'", "'"), ("$$", "$$"), ("$é$", "$é$"), ("$€1$", "$€1$"), ("1 AS a$$", "")]
    quotes += [("1 /*/*", "*/*/"), ("N'", "'"), ("1 AS \u00a0$$", ""), ("ARRAY['", "']")]
    calls = ["abs(1)", "tidy_up(1)", "public.tidy_up(1)", "\"nextval\"('s')", "('s'::regclass).nextval", "1 INTO u"]
    calls += ["a FROM t FOR SHARE", "(SELECT DISTINCT ON (a) tidy_up(a) FROM t)", "* FROM abs(1), tidy_up(1) AS f(b)"]
    others = [
        "TRUNCATE t",
        "WITH x AS (UPDATE ONLY (t) SET a = 1 RETURNING 1) SELECT 1",
        "EXPLAIN (ANALYZE) INSERT INTO t VALUES (1)",
        "COMMENT ON TABLE t IS NULL",
        "GRANT SELECT ON t TO PUBLIC",
        "TABLE t FOR NO KEY UPDATE",
    ]
    compare(texts(quotes, calls, [READS, READS, WRITES, others]), "postgres", changes)


def test_no_function_that_postgres_calls_volatile_is_allowed(postgres):
    """A read-only transaction lets many of them through, such as those that lock, signal or write files."""
    rows = postgres.run(
        "SELECT proname, pronargs - pronargdefaults <= 1 AND pronargs > 0 FROM pg_proc WHERE provolatile = 'v' "
        "AND pronamespace = 'pg_catalog'::regnamespace AND NOT 'internal'::regtype = ANY (proargtypes)"
    )
    vary = {"random", "gen_random_uuid", "clock_timestamp", "pg_is_in_recovery", "pg_blocking_pids"}
    sizes = {f"pg_{name}_size" for name in ("database", "indexes", "relation", "table", "total_relation")}
    assert {name for name, _ in rows} & (FUNCTIONS | BEFORE_A_BRACKET) <= vary | sizes
    # One with a single argument can also be written as a field of it. These few only report, or draw at random.
    fields = {name for name, takes_one in rows if takes_one and allows(f"SELECT (a).{name} FROM t", "postgres")}
    report = {"amvalidate", "currval", "plpgsql_validator", "txid_status"}
    assert fields <= report | {"array_shuffle", "random_normal", "uuidv7"}
