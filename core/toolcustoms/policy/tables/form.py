"""Reduces SQL to its names and signs, so that a parser cannot end a quote or a comment where the database would not."""

from __future__ import annotations

import re
from functools import cache

from toolcustoms.reading.names import vocabulary

BLANK = "$"
"""What is left in each literal."""

_NAME_QUOTES = {
    "sqlite": ('""', "``", "[]"),
    "tsql": ('""', "[]"),
    "mysql": ("``", '""'),
    "bigquery": ("``", '""'),
    "spark": ("``", '""'),
    "clickhouse": ("``", '""'),
}
_NO_ESCAPES = ("sqlite", "tsql", "oracle", "trino")
_INTO = re.compile(r"(?i)\s++into\s")
_AT_PARAMETERS = ("sqlite", "mysql", "tsql", "bigquery")
# Known to only read, but what they read is the catalog, a setting or the size of any table.
_READS_THE_CATALOG = vocabulary(
    "col_description col_length col_name current_setting format_type get_ddl has_column_privilege "
    "has_database_privilege has_schema_privilege has_table_privilege obj_description object_definition object_id "
    "object_name object_schema_name schema_id schema_name serverproperty to_regclass type_name"
)
# PostgreSQL shows the name of any object for a number of one of these types.
_NAMES_AN_OBJECT = vocabulary(
    "regclass regcollation regdatabase regnamespace regoper regoperator regproc regprocedure regrole regtype"
)


@cache
def _scanner(family: str) -> re.Pattern[str]:
    # A backslash that touches no quote leaves the end of a literal where it is, whether or not it escapes.
    character = "[^']" if family in _NO_ESCAPES else r"[^'\\]|\\(?!')"
    opening = "'(?!'')" if family == "bigquery" else "'"  # three quotes begin another kind of literal
    doubled = "''(?!')" if family == "bigquery" else "''"
    names = "|".join(
        rf"\{left}[^\0-\x1f'\"`\[\]\\]++\{right}(?![\"`\]])"
        for left, right in map(tuple, _NAME_QUOTES.get(family, ('""',)))
    )
    signs = {"postgres": r"|\#>|@>|<@|@@|[\[\]]", "sqlite": "", "tsql": ""}.get(family, r"|[\[\]]")
    numbered = r"| \?[0-9]++(?![\w.])" if family == "sqlite" else ""
    return re.compile(
        rf"""(?P<space>[ \t\r\n]++
            | --{"(?=[ ])" if family == "mysql" else ""}[^\0\n-\r\x1c-\x1e\x85\u2028\u2029]*+(?<!\\)(?=\r?\n|\Z)
            | /\*(?![MT]?!|\+)(?:[^*/\0]|\*(?!/)|/(?!\*))*+\*/)
        | (?P<literal>(?<![\w&$])[nNeErRxXbB]?{opening}(?:{character}|{doubled})*+'(?!'))
        | (?P<name>(?<![&$])(?:{names})|[^\W\d]\w*+(?![\w'"`$]))
        | (?:\$|(?<!:):{"|(?<![a-zA-Z0-9_])@" if family in _AT_PARAMETERS else ""})\w++(?![($:]|[^\0-\x7f])
        | \$[0-9]++(?=::) | [0-9]++(?:[eE][+-]?[0-9]++)?+(?!\w) {numbered}
        | -(?!-) | /(?![*/]) | \.(?!\s*+\.) | [(),;+*%<>=!|&^~?]{"" if family == "sqlite" else "|::?"}{signs}
        """,
        re.VERBOSE,
    )


def _reads_the_catalog(before: str, word: str) -> bool:
    if before == ".":  # PostgreSQL reads `x.f` as `f(x)`
        return word in ("current_setting", "obj_description", "to_regclass")
    return word == "(" and (before in _READS_THE_CATALOG or before.startswith(("pg_", "pragma_")))


def bare_sql(text: str, family: str) -> str:
    """Without comments, and with `BLANK` in each literal. Raises `ValueError` for a form that is not recognised.

    `?1` and `REPLACE INTO`, which sqlglot cannot parse, become `?` and `INSERT INTO`.
    """
    scanner, kept, position = _scanner(family), [], 0
    previous = ""
    while position < len(text):
        if not (token := scanner.match(text, position)):
            raise ValueError("it holds a quote, a comment or a sign that is not recognised")
        position = token.end()
        if token["space"]:
            kept.append(" ")
            continue
        word = token[0].lower()
        if word == "table" and previous != ".":  # `(TABLE t)` is a query, and sqlglot takes it for a column
            raise ValueError("it holds the word TABLE")
        if _reads_the_catalog(previous.strip('"`'), word.strip('"`')):
            raise ValueError("it calls a function that can read about other tables")
        if family == "postgres" and word.strip('"') in _NAMES_AN_OBJECT:
            raise ValueError("it holds a type that reads the catalog")
        if word == "replace" and previous in ("", ";", ")") and _INTO.match(text, position):
            kept.append("INSERT")
        else:
            kept.append(f" '{BLANK}'" if token["literal"] else "?" if word[0] == "?" else token[0])
        previous = word
    return "".join(kept)
