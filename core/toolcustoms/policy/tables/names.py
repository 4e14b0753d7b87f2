"""The names in a `tables` constraint, and when a database takes two spellings for one table."""

from __future__ import annotations

import re
import string

TableName = tuple[str, ...]

_PART = r'\w[\w$-]*+|"[^"\0-\x1f]++"'
_NAME = re.compile(rf"(?:{_PART})(?:\.(?:{_PART})){{0,2}}")
# Beyond ASCII, databases fold by their own locale.
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_FOLDS_BARE_NAMES = {"postgres": _LOWER, "oracle": _UPPER, "snowflake": _UPPER}
_IGNORES_CASE = ("sqlite", "duckdb", "trino", "spark")


def check_table_name(text: str) -> None:
    if not _NAME.fullmatch(text):
        raise ValueError('expected a table such as orders, shop.items or "Order Items"; globs are not read')


def table_name(text: str, family: str) -> TableName:
    """A name as a policy writes it."""
    return tuple(folded(part.strip('"'), family, is_quoted=part[0] == '"') for part in re.findall(_PART, text))


def folded(part: str, family: str, *, is_quoted: bool) -> str:
    """Where case depends on how the server is set up, as in MySQL and T-SQL, it counts."""
    if family in _IGNORES_CASE:
        return part.translate(_LOWER)
    return part if is_quoted else part.translate(_FOLDS_BARE_NAMES.get(family, {}))


def written(name: TableName, family: str) -> str:
    """As a policy would write it."""
    return ".".join(
        part if part.isidentifier() and folded(part, family, is_quoted=False) == part else f'"{part}"' for part in name
    )
