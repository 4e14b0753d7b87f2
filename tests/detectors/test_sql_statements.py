"""Whole SQL statements: what they do, and which rules they break."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcustoms.detectors.sql import judge_sql
from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.sql.outlines import read_sql, sql_effects
from toolcustoms.reading.sql.tokens import MAX_SQL_CHARS
from toolcustoms.records import Effect


@pytest.mark.parametrize(
    ("text", "effect"),
    [
        ("SELECT replace(a, 'x', 'y'), comment FROM t FOR UPDATE", Effect.READ),
        ("SELECT 'drop table t', \"delete\" FROM t -- insert into u", Effect.READ),
        ("SHOW CREATE TABLE t", Effect.READ),
        ("PRAGMA table_info(t)", Effect.READ),
        ("WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone", Effect.DELETE),
        ("SELECT * INTO copy FROM t", Effect.WRITE),
        ("EXPLAIN ANALYZE UPDATE s.t SET a = 1", Effect.WRITE),
        ("SHOW x; INSERT INTO t VALUES (1)", Effect.WRITE),
        ("CALL tidy()", Effect.EXECUTE),
        (r"SELECT 'a\'; DROP TABLE t; --'", Effect.DELETE),
        (r"SELECT 'a\''; DROP TABLE t; -- '", Effect.DELETE),
        ("SELECT $a$'$a$; DELETE FROM t; --'", Effect.DELETE),
        ("SELECT [a']; UPDATE t SET a = 1 --'", Effect.WRITE),
        ("SELECT q'[']'; DROP TABLE t --'", Effect.DELETE),
        ("SELECT 1 /* /* */ ' */; DROP TABLE t --'", Effect.DELETE),
        ("SELECT 1 /*!50000 INTO OUTFILE 'a' */", Effect.WRITE),
        ("SELECT 1--1; DROP TABLE t", Effect.DELETE),
        ("SELECT 1 {# ; DROP TABLE t; #}", Effect.DELETE),
        ("SELECT $é$'$é$; DROP TABLE t; --'", Effect.DELETE),
        ("SELECT [a]]'] FROM x; DROP TABLE t; --'", Effect.DELETE),
        ("SELECT q'x'x'; DROP TABLE t --'", Effect.DELETE),
        ("SELECT $a('); DROP TABLE t; --')", Effect.DELETE),
        ("SELECT 1 DELETE t", Effect.DELETE),
        ("SELECT 1eDELETE t", Effect.DELETE),
        ("SELECT a FROM t INSERT t VALUES (1)", Effect.WRITE),
        ("SELECT a FROM t EXEC tidy", Effect.EXECUTE),
        ("SELECT t.delete x, insert(a, 1, 2, 'b') FROM t", Effect.READ),
        ("WITH x AS (UPDATE ONLY (t) SET a=1 RETURNING 1) SELECT 1", Effect.WRITE),
        ("REPLACE t VALUES (1)", Effect.WRITE),
        ("PRAGMA user_version(5)", Effect.WRITE),
        ("DROP TABLE t; SELECT 'never closed", Effect.DELETE),
    ],
)
def test_effects(text, effect):
    assert sql_effects(text) == {effect}


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("SELECT a FROM t WHERE b = 1 OR c = 1 OR 1 = 0", []),
        ("SELECT a FROM t WHERE b = '--' OR c = '#'", []),
        ("SELECT a FROM t WHERE b = 'x' UNION SELECT a FROM u", []),
        ("CREATE TABLE t (a int REFERENCES u ON DELETE CASCADE ON UPDATE SET NULL)", []),
        ("COPY t FROM '/data/rows.csv'", []),
        ("UPDATE t SET a = 1 WHERE id = 2; DELETE FROM u", ["sql.every-row"]),
        ("WITH x AS (DELETE FROM t) SELECT 1 WHERE true", ["sql.every-row"]),
        ("EXEC('DR' + 'OP TABLE t')", ["sql.drop"]),
        ("COPY t FROM '/etc/passwd'", ["sql.system-access"]),
        ("SELECT \"pg_read_file\"/**/('a')", ["sql.system-access"]),
        ("SELECT a FROM t WHERE id = 1 OR 2>1", ["sql.tampered-statement"]),
        ("SELECT a FROM t WHERE b = 'x' OR 'y'='y", ["sql.tampered-statement"]),
        ("SELECT a FROM t WHERE id = -1 UNION SELECT null, null", ["sql.tampered-statement"]),
    ],
)
def test_rules(text, rules):
    assert [rule.id for rule in judge_sql(text)] == rules


def test_text_too_long_to_tokenize_is_refused():
    with pytest.raises(LimitExceeded):
        judge_sql(" " * MAX_SQL_CHARS + "DROP TABLE t")


@given(st.lists(st.sampled_from([*"'\"`[]()$;#\\\n\0é1", "--", "/*", "*/", "/*!", "q'[", "e'", " delete ", " or "])))
def test_garbage_is_read(pieces):
    text = "".join(pieces)
    assert read_sql(text)
    assert sql_effects(text)
    assert all(rule.id.startswith("sql.") for rule in judge_sql(text))
