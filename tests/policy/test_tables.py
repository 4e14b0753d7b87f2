import logging
import subprocess
import sys
from contextlib import suppress
from itertools import product

import pytest
from sqlglot import Dialect

from toolcustoms import Customs, Policy, PolicyError
from toolcustoms.policy.tables.touched import MAX_SQL_CHARS, tables_in
from toolcustoms.reading.sql.names import FUNCTIONS
from toolcustoms.reading.sql.tokens import DIALECTS, FAMILIES

PASSES, OUTSIDE, UNCLEAR = None, "policy.tables", "policy.cannot-evaluate"


def findings(sql, dialect="postgres", tables=("orders", "shop.items")):
    policy = Policy(tools={"t": {"args": {"sql": {"tables": tables, "dialect": dialect}}}})
    return Customs(detectors=[], policy=policy).inspect("t", {"sql": sql}).findings


def rule(*args):
    return next((finding.rule for finding in findings(*args)), PASSES)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT 1", PASSES),
        ("SELECT o.id, count(*) FROM orders o JOIN shop.items i ON i.id = o.id GROUP BY 1 ORDER BY 2 DESC;", PASSES),
        ("SELECT 'it''s FROM users' /* FROM users */ FROM orders -- JOIN users", PASSES),
        ("SELECT CASE WHEN a IS NULL THEN 1.5 ELSE CAST(b AS decimal(9, 2)) END FROM orders WHERE c IN (1, 2)", PASSES),
        ("SELECT sum(a) OVER (PARTITION BY b ORDER BY c ROWS 2 PRECEDING) FROM orders WHERE d LIKE 'a%'", PASSES),
        ("WITH users AS (SELECT * FROM orders), b AS (SELECT * FROM users) SELECT * FROM b, users", PASSES),
        ("SELECT * FROM (SELECT * FROM orders) users WHERE EXISTS (SELECT 1 FROM shop.items)", PASSES),
        ("INSERT INTO orders (a, b) VALUES (1, 'c'); UPDATE orders SET a = 2; DELETE FROM orders WHERE a = 2", PASSES),
        ("WITH a AS (SELECT * FROM orders) UPDATE shop.items SET b = a.b FROM a WHERE a.id = c", PASSES),
        ("WITH a AS (SELECT * FROM orders) DELETE FROM shop.items USING a WHERE a.id = c", PASSES),
        ("WITH users AS (SELECT 1) UPDATE users SET a = 1 FROM users b", OUTSIDE),
        ("SELECT * FROM users", OUTSIDE),
        ("SELECT * FROM users orders", OUTSIDE),
        ("SELECT * FROM items", OUTSIDE),
        ("SELECT * FROM other.orders", OUTSIDE),
        ("SELECT * FROM other.shop.items", OUTSIDE),
        ("SELECT * FROM orders; SELECT * FROM users", OUTSIDE),
        ("SELECT a FROM orders UNION ALL SELECT a FROM users", OUTSIDE),
        ("SELECT a FROM orders ORDER BY (SELECT max(a) FROM users)", OUTSIDE),
        ("SELECT * FROM (SELECT * FROM users) orders", OUTSIDE),
        ("WITH orders AS (SELECT * FROM users) SELECT * FROM orders", OUTSIDE),
        ("WITH users AS (SELECT * FROM users) SELECT * FROM users", OUTSIDE),
        ("WITH a AS (SELECT * FROM users), users AS (SELECT 1) SELECT * FROM a", OUTSIDE),
        ("WITH users AS (SELECT 1) SELECT * FROM public.users", OUTSIDE),
        ("SELECT * FROM (WITH users AS (SELECT 1) SELECT * FROM users) a, users", OUTSIDE),
        ("WITH RECURSIVE users AS (SELECT * FROM users UNION ALL SELECT * FROM users) SELECT * FROM users", OUTSIDE),
        ("WITH users AS (SELECT 1) DELETE FROM users", OUTSIDE),
        ("WITH users AS (SELECT 1) INSERT INTO users (a) SELECT 1", OUTSIDE),
        ("UPDATE orders SET a = (SELECT a FROM users)", OUTSIDE),
        ("SELECT * FROM information_schema.tables", OUTSIDE),
        *((sql, UNCLEAR) for sql in ("", ";", 5, "SELECT * FROM", "SELECT 'a", "SHOW TABLES", "DESCRIBE users")),
        *((sql, UNCLEAR) for sql in ("DROP TABLE orders", "SET search_path = a", "SELECT * INTO users FROM orders")),
        *((f"SELECT * FROM {source}", UNCLEAR) for source in ("'a.csv'", "?", "read_csv('a')", "histogram(users, a)")),
        *((f"SELECT * FROM {source}", UNCLEAR) for source in ("shop..items", "orders@far", "TABLE('users')")),
        *((f"SELECT ({inner})", UNCLEAR) for inner in ("TABLE users", "SHOW users", "1 IN users", "1 IN 'users'")),
        *((f"SELECT {call}('users')", UNCLEAR) for call in ("query_to_xml", "get_ddl", "pg_table_size", "ours")),
        ("SELECT * FROM pragma_table_info('users')", UNCLEAR),
        ("SELECT * FROM orders /*!50000 , users */", UNCLEAR),
        ("SELECT 1 /* /* */ FROM users -- */", UNCLEAR),
        ("SELECT 1 -- a\rFROM users", UNCLEAR),
    ],
)
def test_every_dialect(sql, expected, dialect):
    assert rule(sql, dialect) == expected


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", 'SELECT * FROM ORDERS, "orders", Shop.Items', PASSES),
        ("postgres", 'SELECT * FROM "Orders"', OUTSIDE),
        ("postgres", 'SELECT * FROM "shop.items"', OUTSIDE),
        ("postgres", 'WITH "Users" AS (SELECT 1) SELECT * FROM Users', OUTSIDE),
        ("postgres", "WITH RECURSIVE n(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM n) SELECT * FROM n", PASSES),
        ("postgres", "WITH a AS (INSERT INTO orders (b) VALUES (1) RETURNING id) SELECT * FROM a", PASSES),
        (
            "postgres",
            "WITH a AS (DELETE FROM orders USING users RETURNING b), users AS (SELECT 1) SELECT * FROM a",
            OUTSIDE,
        ),
        ("postgres", "INSERT INTO orders WITH users AS (SELECT 1) SELECT 1 RETURNING (SELECT a FROM users)", OUTSIDE),
        ("postgres", "WITH a AS (DELETE FROM users RETURNING *) SELECT 1", OUTSIDE),
        ("postgres", "SELECT a->>'b', c::numeric(9, 2), now() - INTERVAL '1 day' FROM orders WHERE d = $1", PASSES),
        ("postgres", "SELECT extract(year FROM a), count(*) FILTER (WHERE b = ANY (%s)) FROM orders", PASSES),
        ("postgres", "SELECT * FROM orders, jsonb_array_elements(a) b, generate_series(1, 3), unnest(c)", PASSES),
        ("postgres", "SELECT * FROM orders, LATERAL (SELECT * FROM users) a", OUTSIDE),
        ("postgres", "INSERT INTO orders VALUES (1) ON CONFLICT (a) DO UPDATE SET a = excluded.a RETURNING a", PASSES),
        ("postgres", "SELECT 'a\\', 1 FROM users --'", UNCLEAR),
        ("postgres", "SELECT * FROM pg_catalog.pg_class", OUTSIDE),
        ("postgres", "SELECT ('a'::text).current_setting", UNCLEAR),
        ("postgres", "SELECT a::double precision, b::text[], c::timestamp with time zone, DATE '1', d::orders", PASSES),
        ("postgres", "SELECT CAST(a AS character varying(3)), b::INT, c::interval, d::shop.items", PASSES),
        *(("postgres", f"SELECT (NULL::{name}).*", OUTSIDE) for name in ("users", "image", "text.users", '"Text"')),
        ("postgres", "SELECT to_json(CAST(NULL AS users[]))", OUTSIDE),
        ("postgres", "SELECT * FROM jsonb_to_recordset(a) AS b(c users)", OUTSIDE),
        *(("postgres", f"SELECT {cast}", UNCLEAR) for cast in ("a::regclass", 'a::"regtype"[]', "a.regclass")),
        ("postgres", "SELECT users '(a)'", UNCLEAR),
        ("postgres", "INSERT INTO unnest(a) VALUES (1)", UNCLEAR),
        ("postgres", "UPDATE users SET a = 1 FROM orders users", OUTSIDE),
        ("sqlite", "INSERT INTO unnest(a) VALUES (1)", UNCLEAR),
        *(("sqlite", f"SELECT * FROM {name}('a')", UNCLEAR) for name in ("flatten", "unnest", "generate_series")),
        ("sqlite", "REPLACE INTO orders VALUES (?1, ?2); INSERT OR REPLACE INTO orders VALUES (?)", PASSES),
        ("sqlite", "WITH users AS (SELECT 1) REPLACE INTO users VALUES (1)", OUTSIDE),
        ("mysql", "REPLACE INTO orders (a) VALUES (1)", PASSES),
        ("mysql", "DELETE o, i FROM orders o JOIN shop.items i ON i.id = o.id", PASSES),
        ("mysql", "DELETE u FROM orders o JOIN users u ON u.id = o.id", OUTSIDE),
        ("mysql", "DELETE crm.o FROM orders o", OUTSIDE),
        ("tsql", "UPDATE o SET a = 1 FROM orders o JOIN shop.items i ON i.id = o.id; DELETE o FROM orders o", PASSES),
        ("tsql", "UPDATE users SET a = 1 FROM (SELECT * FROM orders users) o", OUTSIDE),
        ("tsql", "SELECT * FROM unnest(NOLOCK)", UNCLEAR),
        ("postgres", 'SELECT * FROM U&"orders"', UNCLEAR),
        (
            "sqlite",
            "SELECT strftime('%Y', a), 'b\\' FROM \"ORDERS\", [orders], `orders`, json_each(c) LIMIT :n",
            PASSES,
        ),
        ("sqlite", "WITH n(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM n) SELECT * FROM n", PASSES),
        ("sqlite", "WITH 'a' AS (SELECT 1) SELECT * FROM 'users'", UNCLEAR),
        ("mysql", "SELECT group_concat(a), date_format(b, '%Y') FROM `orders` LIMIT 5, 10", PASSES),
        ("mysql", "SELECT * FROM Orders", OUTSIDE),
        ("mysql", "SELECT 1 --1 FROM users", UNCLEAR),
        ("snowflake", 'SELECT * FROM "ORDERS", Orders', PASSES),
        ("snowflake", 'SELECT * FROM "orders"', OUTSIDE),
        ("tsql", "SELECT TOP 5 N'a' FROM [shop].[items] WITH (NOLOCK) WHERE a = @b", PASSES),
        ("tsql", "SELECT 1 SELECT * FROM users", UNCLEAR),
        ("bigquery", 'SELECT * FROM `shop.items`, UNNEST(a) WHERE b = "c"', PASSES),
        ("bigquery", "SELECT '''a' /* ''' FROM users -- */", UNCLEAR),
        ("clickhouse", "SELECT * FROM orders WHERE a IN (users)", UNCLEAR),
        ("clickhouse", "WITH (SELECT 1) AS users SELECT * FROM users", UNCLEAR),
        ("duckdb", "SELECT (FROM users)", OUTSIDE),
        ("duckdb", "SELECT * FROM (SUMMARIZE users)", UNCLEAR),
    ],
)
def test_one_dialect(dialect, sql, expected):
    assert rule(sql, dialect) == expected


@pytest.mark.parametrize("dialect", FAMILIES)
def test_no_argument_of_a_function_hides_a_table(dialect):
    names = FUNCTIONS & {name.lower() for name in Dialect.get_or_raise(dialect).parser_class.FUNCTION_PARSERS}
    for name, count in product(sorted(names | {"date", "date_trunc", "numeric", "strftime", "to_char"}), range(5)):
        for place, inner in product(range(count), ("(SELECT a FROM users)", "(1 IN users)")):
            sql = f"SELECT {name}({', '.join(inner if index == place else 'a' for index in range(count))})"
            with suppress(ValueError):
                assert tables_in(sql, dialect), sql


@pytest.mark.parametrize("table", ["users", "crm.users", '"Order Items"', 'crm."Users"'])
def test_the_remedy_lists_the_table_as_a_policy_must(table):
    [finding] = findings(f"SELECT * FROM {table}")
    assert table.replace('"', '\\"') in finding.remedy and table not in finding.message
    assert rule(f"SELECT * FROM {table}", "postgres", [table]) is PASSES


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT 1".ljust(MAX_SQL_CHARS + 1), "longer than 20,000 characters"),
        ("SELECT " + "struct(" * 25 + "1" + ")" * 25, "nested too deeply"),
        ("SELECT 1 FROM orders" + " JOIN orders" * 50, "nested too deeply"),
        ("SELECT " + "(" * 5000 + "1" + ")" * 5000, "cannot be parsed"),
    ],
    ids=["long", "calls", "joins", "brackets"],
)
def test_what_is_past_a_limit_fails(sql, cause):
    [finding] = findings(sql)
    assert finding.rule == UNCLEAR and cause in finding.message


def test_the_sql_stays_out_of_logs_and_findings(caplog):
    with caplog.at_level(logging.DEBUG, "sqlglot"):
        found = [*findings("SHOW hunter2"), *findings("SELECT hunter2 FROM FROM")]
        logging.getLogger("sqlglot").warning("the application's own")
    assert len(found) == 2 and "hunter2" not in repr(found) + caplog.text
    assert "the application's own" in caplog.text


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [({"tables": "a"}, "needs the database's `dialect`"), ({"tables": "shop.*", "dialect": "mysql"}, "globs")],
)
def test_a_mistake_in_the_policy_is_named(constraint, cause):
    with pytest.raises(PolicyError, match=cause):
        Policy(tools={"t": {"args": {"sql": constraint}}})


def test_sqlglot_loads_only_for_tables():
    script = """
import sys
from toolcustoms import Customs, Policy
for more in ({}, {"tables": ["a"]}):
    policy = Policy(tools={"t": {"effects": ["read"], "args": {"sql": {"dialect": "sqlite", **more}}}})
    Customs(policy=policy).inspect("t", {"sql": "SELECT 1"})
    print("sqlglot" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["False", "True"]
