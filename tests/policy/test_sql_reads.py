"""What `require_read` recognises as a read."""

import random
from functools import cache

import pytest

from toolcustoms.reading.sql import tokens as sql_tokens
from toolcustoms.reading.sql.reads import require_read
from toolcustoms.reading.sql.tokens import DIALECTS

READS = [
    "select 1",
    "SELECT a, count(*) FROM t WHERE b IN (1, 2) AND c = 'it''s; DROP TABLE t' GROUP BY a; SELECT 2;",
    "-- the user's orders\n/* all of them */ (SELECT * FROM orders) UNION (SELECT * FROM archive)",
    "--newest first\r\nSELECT a FROM t ORDER BY a DESC FETCH FIRST 5 ROWS ONLY",
    "# newest first\nSELECT a FROM `my-app-3f2a.events.day_*`",
    "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n), m AS MATERIALIZED (TABLE n) SELECT * FROM m",
    'SELECT "delete", `update`, [Last Update], `Meals (K-12)`, open, close, load, commit, größe, 名前 FROM t',
    "SELECT replace(a, 'x', 'y'), truncate(b, 2), insert(c, 1, 2, 'x'), CAST(d AS decimal(10, 2)) FROM t",
    "SELECT a::numeric(10, 2), b->>'key', c #>> '{a,b}', $1, :name, @name, ?, 1.5e3, 18_49_share FROM t",
    r"SELECT a FROM t WHERE b LIKE 'x\_%' ESCAPE '\'",
    r"SELECT 'it\'s' FROM t",
    "SELECT sum(a) FILTER (WHERE b) OVER (PARTITION BY c) FROM (VALUES (1)) v(a), generate_series(1, 3) AS g(n)",
    "SELECT TOP (5) a FROM #t WITH (NOLOCK) CROSS APPLY (SELECT 1 AS b) x",
    "SELECT /*+ INDEX(t i) */ a FROM t, v$session s WHERE t.a = s.a(+)",
    "SELECT pg_catalog.pg_get_userbyid(relowner) FROM pg_catalog.pg_class",
    "EXPLAIN SELECT * FROM orders",
    "EXPLAIN QUERY PLAN SELECT 1",
    "EXPLAIN (ANALYZE, FORMAT JSON) WITH x(a) AS (SELECT 1) SELECT * FROM x",
    "DESCRIBE shop.orders",
    "SHOW TABLES",
    "SHOW CHARACTER SET",
    "SELECT * FROM backup JOIN restore ON commit IS NULL WHERE checkpoint LIKE 'a'",
    "SELECT * FROM unnest(a) u(b) JOIN (SELECT 1) v(c) ON true",
    "SHOW CREATE TABLE orders",
    "PRAGMA table_info(orders)",
    "PRAGMA main.index_list('orders'); PRAGMA user_version",
]
# Each is refused under the dialect that would do harm, and so under none.
NOT_READS = {
    "postgres": [
        "SELECT $é$'$é$; DROP TABLE t; --'",
        "SELECT E'a'\n'\\''; DROP TABLE t; --'",
        "SELECT 1 /* /* */ ' */; TRUNCATE t --'",
        "WITH x AS (UPDATE ONLY (t) SET a=1 RETURNING 1) SELECT 1",
        "SELECT * INTO copy FROM t",
        "SELECT * FROM t FOR KEY SHARE",
        "EXPLAIN ANALYZE EXECUTE plan",
        "EXPLAIN (ANALYZE) REFRESH MATERIALIZED VIEW v",
        "COMMIT; SELECT 1",
        "SET ROLE admin",
        "SELECT tidy_up()",
        "SELECT mine.count(1)",
        "SELECT \"setval\"('s', 1)",
        "SELECT DISTINCT ON (a) tidy_up(a) FROM t",
        "SELECT 1 OPERATOR(+) tidy_up()",
        "SELECT 1 OPERATOR(+) tidy_up(a) FROM t",
        "SELECT * FROM (SELECT 1 AS nolock) x, tidy_up (NOLOCK)",
        "SELECT * FROM t, tidy_up(a) AS (b int)",
        "SELECT ('s'::regclass).nextval",
        "SELECT pg_catalog.pg_advisory_lock FROM generate_series(1, 2) pg_catalog",
        "SELECT ('s'::regclass).U&\"n\\0065xtval\"",
        "SELECT 1 \\gexec",
    ],
    "duckdb": [
        "SELECT\u00a0$$'$$; CHECKPOINT; --'",
        "FROM checkpoint()",
        "SELECT e'a'\n'\\'; CHECKPOINT --'",
        "SELECT 1_0into t",
    ],
    "tsql": [
        "SELECT 1 DELETE t",
        "SELECT 1eDELETE t",
        "SELECT 0xEXEC p",
        "SELECT @from EXEC p",
        "SELECT * FROM backup BACKUP LOG d TO x",
        "SELECT £1EXEC p",
        "SELECT 1\u200bEXEC p",
        "SELECT a FROM t\x01EXEC p",
        "SELECT [a]]'] FROM x; DROP TABLE t; --'",
        "SELECT 1 character SET ROWCOUNT 1",
        "SELECT 1 a DISABLE TRIGGER ALL ON t",
        "SELECT 1\nGO\ntidy_up",
        "#tidy_up\nSELECT 1",
        "SELECT TOP (1) tidy_up(a) FROM t",
        "SELECT NEXT VALUE FOR s",
        "SELECT * FROM t WITH (UPDLOCK)",
        "SHOW CREATE DATABASE d",
    ],
    "mysql": [
        "REPLACE t VALUES (1)",
        "SELECT 1--1; DO 1",
        "SELECT 1 /*!50000 , tidy_up() */",
        "SELECT 1 /*!99999 ' */; DO 1; -- '",
        "SELECT 1 /*+ QB_NAME(`*/ '`) */; DO 1; -- '",
        "SELECT 'a\\'', \"\\\"; DO 1; -- \"",
        "SELECT tidy_up 1.e(1)",
        "SELECT @a := 1",
        "SELECT * FROM t LOCK IN SHARE MODE",
    ],
    "sqlite": [
        "PRAGMA user_version(5)",
        "PRAGMA user_version = 5",
        "PRAGMA optimize",
        "EXPLAIN PRAGMA foreign_keys = 0",
        "SELECT * FROM 'pragma_optimize'",
        "SELECT $a('); VACUUM; --')",
        "SELECT [a']; REINDEX --'",
    ],
    "oracle": [
        "SELECT q'é'é', tidy_up() FROM t --'",
        "SELECT nQ'x'x', tidy_up() FROM t --'",
        "SELECT a#q'[', tidy_up() FROM t --]'",
        "WITH FUNCTION f RETURN int IS BEGIN RETURN 1; END; SELECT f FROM t",
        "SELECT s.NEXTVAL FROM dual",
        "SELECT dbms_pipe.unique_session_name FROM dual",
        "EXPLAIN PLAN FOR SELECT 1 FROM dual",
    ],
    "snowflake": ["SELECT 1 ->> UNDROP TABLE t", "SELECT 1 // '\n; UNDROP TABLE t --'", "SELECT system$wait(1)"],
    "bigquery": ["SELECT '''a'b'''; CALL p(); --'", "SELECT `a\\`'`; CALL p(); --'"],
    "spark": ["FROM t MAP a USING 'p'", "SELECT r'\\'; REFRESH t --'"],
    "clickhouse": ["SELECT * APPLY tidy_up FROM t"],
    "trino": ["", "-- nothing", "WITH x AS (", "SELECT 'open", "# SELECT 1", "SELECT 1 --\0", "SELECT 1 {call p}"],
}


@pytest.mark.parametrize("text", READS)
def test_reads(text):
    require_read(text)


@pytest.mark.parametrize(("dialect", "text"), [(name, text) for name, texts in NOT_READS.items() for text in texts])
def test_everything_else_fails_without_being_quoted(dialect, text):
    for given in (dialect, None):
        with pytest.raises(ValueError, match=r"^it [\w -]+$") as caught:
            require_read(text, given)
        assert "tidy_up" not in str(caught.value)


@pytest.mark.parametrize(
    ("dialect", "text"),
    [
        ("postgresql", "SELECT $$drop it$$, a ->> b FROM t"),
        ("mariadb", "SELECT 1 # then delete it"),
        ("mysql", "SHOW CREATE DATABASE d"),
        ("sqlserver", "SELECT [Meals (K-12)] FROM t"),
        ("oracle", "SELECT q'[don't; drop it]' FROM dual"),
        ("sqlite", "SELECT t.checkpoint AS step FROM t"),
    ],
)
def test_a_dialect_narrows_the_readings(dialect, text):
    require_read(text, dialect)
    with pytest.raises(ValueError, match=r"^it "):
        require_read(text)


def test_an_unknown_dialect_and_too_long_a_text_fail():
    with pytest.raises(ValueError, match="postgres"):
        require_read("SELECT 1", "postgress")
    with pytest.raises(ValueError, match="limit"):
        require_read("SELECT 1" + " " * sql_tokens.MAX_SQL_CHARS)
    for dialect in DIALECTS:
        require_read("SELECT 1", dialect)


@pytest.mark.slow
def test_runs_change_no_reading(monkeypatch):
    chance = random.Random(1)
    pieces = [*"'' ,().=\n\\$@:#eqn1", "1.5", "a1", "'a'", "'A b'", "''", "/*", "*/", "--", "u&", "0x"]
    texts = ["\r" + "".join(chance.choices(pieces, k=chance.randrange(1, 9))) for _ in range(3000)]
    with_runs = list(map(sql_tokens.readings, texts))
    for name in ("_RUN", "_SQLITE_RUN"):
        monkeypatch.setattr(sql_tokens, name, sql_tokens._RUN._replace(start=r"[ ]++|\n"))
    monkeypatch.setattr(sql_tokens, "_scanner", cache(sql_tokens._scanner.__wrapped__))
    assert list(map(sql_tokens.readings, texts)) == with_runs


@pytest.mark.slow
def test_the_shortcut_for_plain_text_changes_no_reading():
    chance = random.Random(1)
    pieces = [*map(chr, range(32, 127)), *"''\"\"\n\t eqrnuEQ1._", "go", "u&", "->>"]
    pieces += ["'a'", '"a"', "`a`", "-- a\n", "-- ", "'é'", "'\r'", "''", "-"] * 4
    for _ in range(5000):
        text = "".join(chance.choices(pieces, k=chance.randrange(1, 9)))
        # A carriage return is only space, and rules out the shortcut.
        assert sql_tokens.readings(text) == sql_tokens.readings("\r" + text), text
