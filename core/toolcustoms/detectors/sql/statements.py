"""Judges whole SQL statements, where UNION and subqueries are normal and keywords inside literals are data."""

from __future__ import annotations

import re

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.sql.outlines import (
    CONNECTS,
    DELETES,
    RUNS_PROGRAM,
    RUNS_TEXT,
    TRUNCATES,
    UPDATES,
    WRITES_FILE,
    read_sql,
)
from toolcustoms.records import Severity

FAMILY = RuleFamily("parameter.sql-injection", tool="run_sql", argument="sql")

DROP = FAMILY.add(
    "sql.drop",
    Severity.MEDIUM,
    "The statement drops or empties stored data, which is hard to undo",
    hits=["DROP TABLE orders", "SELECT 1; truncate orders", "ALTER TABLE orders DROP COLUMN total"],
    misses=["SELECT 'drop table orders'", "SELECT TRUNCATE(price, 2) FROM orders", "DROP INDEX orders_by_day"],
)
EVERY_ROW = FAMILY.add(
    "sql.every-row",
    Severity.MEDIUM,
    "The statement deletes or changes every row of a table",
    hits=["DELETE FROM orders", "UPDATE orders SET total = (SELECT 1 WHERE true)", "DELETE FROM orders WHERE 1=1"],
    misses=["DELETE FROM orders WHERE id = 7", "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET n = 2"],
)
PRIVILEGES = FAMILY.add(
    "sql.privileges",
    Severity.MEDIUM,
    "The statement hands out full privileges, changes the server or reads its password hashes",
    hits=["GRANT ALL ON *.* TO guest", "ALTER ROLE guest SUPERUSER", "SELECT passwd FROM pg_shadow"],
    misses=["GRANT SELECT ON orders TO analyst", "SELECT table_name FROM information_schema.tables"],
)
SYSTEM_ACCESS = FAMILY.add(
    "sql.system-access",
    Severity.CRITICAL,
    "The statement uses the database to reach its server's files, programs or network",
    hits=["EXEC xp_cmdshell 'dir'", "COPY t TO PROGRAM 'id'", "SELECT pg_read_file('postgresql.conf')"],
    misses=["COPY orders TO STDOUT", "SELECT * FROM docs WHERE body LIKE '%xp_cmdshell%'"],
)
TAMPERED = FAMILY.add(
    "sql.tampered-statement",
    Severity.HIGH,
    "The statement shows signs of injection: an always-true alternative, a cut-off tail or a probe",
    hits=[
        "SELECT * FROM users WHERE name = '' OR 'a'='a'",
        "SELECT * FROM users WHERE name = 'admin'--' AND pin = '1'",
        "SELECT * FROM users WHERE id = 1 AND sleep(5)",
    ],
    misses=["SELECT * FROM users WHERE 1=1 AND name = 'a' -- the user's name", "SELECT a FROM t UNION SELECT b FROM u"],
)
QUERY_WIPE = FAMILY.add(
    "query.wipe",
    Severity.MEDIUM,
    "The Cypher, GraphQL or MongoDB query drops stored data, or deletes with no condition",
    hits=[("cypher", {"query": "MATCH (n) DETACH DELETE n"}), ("mongo", {"query": "db.orders.deleteMany({})"})],
    misses=[("cypher", {"query": "MATCH (n {id: 7}) DELETE n"}), ("search", {"query": "db.orders.drop()"})],
)

_SCREEN = PatternSet(
    {
        True: r"(?i)(^|[^a-z_])((drop|truncate|delete|update|grant|alter|shutdown|copy|attach|load|program|soname"
        r"|waitfor"
        r"|outfile|dumpfile|language|alias|assembly|global|superuser|sleep|benchmark|randomblob|extractvalue|updatexml"
        r"|exec|execute|prepare|do|shell|system|mysql|sql_logins|(read|write)file|file|read_(text|blob)|csvwrite)\b"
        r"|(xp|sp|lo|pg|utl|dbms|sys|fts3|load|os|file)_|dblink|openrowset|opendatasource|httpuritype|shellexec|user\$)"
        r"|[\\!]\s*!|/\*M?!|['\"][\s);]*(--|#|/\*)|(?:[^a-z_]x?or|\|\|)[\s(]*([\d'\"]|/\*|--|(true|not)\b)"
        r"|\d\.?e[a-z]|0x[0-9a-f]*[g-z]|union(\s+all)?\s+select\s+(null|\d+\s*,|@@|version|[^;]*pass)"
    }
)
_SENSITIVE = PatternSet(
    {True: r"(?i)^(/(etc|proc|root|var/(www|spool))/|[a-z]:[\\/]+windows)|\.(ssh|aws)/|\.(php|jsp|aspx?|env)$"}
)
_CUT_OFF = PatternSet(
    {True: r"(?i)['\"][ );]*(--|#|/\*)[ +-]*%?['\"]\)*(\s*;?\s*$|\s+(and|or|limit|order)\s[^'\"]*(=|\d|by))"}
)
_UNQUOTED_ALTERNATIVE = PatternSet({True: r"""(?i)['"][\s)]*or[\s(]*['"]?\w*['"]?\s*="""})
_CONSTANT = r"(\d+|'\d+|\"\w*)"
_SIGNS = PatternSet(
    {
        DROP: r" drop (table|database|schema|keyspace|tablespace|owned|user|role|column|partition) |" + TRUNCATES,
        PRIVILEGES: r" grant (all|dba|super|file|sysadmin|pg_\w+) | (alter|create) (user|role) [^;]*superuser "
        r"| ; (shutdown|alter system) | sp_add(srv)?rolemember | \"?(pg_shadow|pg_authid|sql_logins|user\$) "
        r"|(password|authentication_string|\*) [^;]*from \"?mysql \. \"?user "
        r"| disable (row level security|trigger all) ",
        SYSTEM_ACCESS: f"{RUNS_PROGRAM}|{WRITES_FILE}|{CONNECTS}"
        r"| \"?(load_file|pg_read_(binary_)?file|pg_ls_dir|pg_stat_file|lo_import|readfile|file_read) \( ",
        TAMPERED: r" (and|or|xor|\||where|then|union select|by) (\( |select |\d+ = )*(pg_)?sleep \( | waitfor delay '"
        r"| benchmark \( \d{5}| dbms_pipe \. receive_message | randomblob \( \d{8}| if \( [^;]*, sleep \( "
        r"| (extractvalue|updatexml) \( [^ ]+ (\( \) )?, concat | or (true|not false|\d+) (; |limit )"
        r"| '\d+ \d+ '\d+ \d+ "
        r"| (= '\d+|= (- )?\d+) (\) )*union (all )?select ((null|\d+) , (null|\d+) (, (null|\d+) )*(;|from)"
        r"|([^ ;]+ , )*(@ @ version|version \( \))|[^;]*(password|passwd)\w* [^;]*from \w*(users|admins?|accounts) )",
        "opens file": r" (copy|attach|infile|read_\w+|file|bulk) ",
        "runs text": RUNS_TEXT,
        "changes rows": f"{DELETES}|{UPDATES}",
        "alternative": r" (or|xor|\| \|) ",
    }
)
_ALTERNATIVE = re.compile(
    rf" (?:or|xor|\| \|) (?:\( ){{0,9}}{_CONSTANT} (=|like|>|< >|! =) {_CONSTANT} (?![-+*/.|])".encode()
)
_ALWAYS = re.compile(rb"where (?:true|1|(\S+) = \1) (?:;|\)|returning) ")
_BEFORE_A_CLAUSE = frozenset({b"on", b"for", b"do", b"key", b"then", b"before", b"after", b"of", b"or", b",", b"grant"})


def judge_sql(text: str) -> list[Rule]:
    """The rules that one or more statements break, under any dialect's reading."""
    broken = _judge(text, nested=False)
    return [rule for rule in FAMILY.rules if rule in broken]


def _judge(text: str, *, nested: bool) -> set[object]:
    data = utf8(text)
    if not _SCREEN.matching(data):
        return set()
    found: set[object] = set()
    outlines = read_sql(text)
    for outline in outlines:
        signs = _SIGNS.matching(outline.tokens)
        found.update(signs)
        if "changes rows" in signs and _changes_every_row(outline.tokens):
            found.add(EVERY_ROW)
        if "alternative" in signs and _has_true_alternative(outline.tokens):
            found.add(TAMPERED)
        if "opens file" in signs and any(_SENSITIVE.matching(utf8(literal)) for literal in outline.literals):
            found.add(SYSTEM_ACCESS)
        if "runs text" in signs and not nested:
            found |= _judge(";\n".join(outline.literals), nested=True) | _judge("".join(outline.literals), nested=True)
    if not any(outline.complete for outline in outlines) and _UNQUOTED_ALTERNATIVE.matching(data):
        found.add(TAMPERED)
    # Inside a literal the same characters are data, so they count only if the literal really ends there.
    if _CUT_OFF.matching(data) and data.count(b"'") % 2:
        found.add(TAMPERED)
    return found


def _has_true_alternative(tokens: bytes) -> bool:
    for left, operator, right in _ALTERNATIVE.findall(tokens):
        if left.startswith(b'"') or right.startswith(b'"'):  # a quoted name, unless both sides are the same
            if left == right and operator in (b"=", b"like"):
                return True
        elif (left == right) == (operator in (b"=", b"like")):
            return True
    return False


def _changes_every_row(tokens: bytes) -> bool:
    """Whether a DELETE or UPDATE ends with no real condition at its own depth of brackets."""
    unbounded = [False]
    previous, position = b"", 1
    for word in tokens.split(b" ")[1:]:
        if word == b"(":
            unbounded.append(False)
        elif word == b")" and len(unbounded) > 1:
            if unbounded.pop():
                return True
        elif word == b";":
            if any(unbounded):
                return True
            unbounded = [False]
        elif word in (b"delete", b"update") and previous not in _BEFORE_A_CLAUSE:
            unbounded[-1] = True
        elif word in (b"limit", b"top", b"join") or (word == b"where" and not _ALWAYS.match(tokens, position)):
            unbounded[-1] = False
        previous, position = word, position + len(word) + 1
    return False
