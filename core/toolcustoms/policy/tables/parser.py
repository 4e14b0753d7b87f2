"""Runs sqlglot's parser under a step limit, without its rewrites and its logs. Its private names are used only here."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import takewhile
from typing import Any, ClassVar

from sqlglot import Dialect, Parser, TokenType, exp

from toolcustoms.reading.names import vocabulary

_SPARE_STEPS, _STEPS_PER_TOKEN = 5_000, 4
_LONGEST_NAME = 5  # in tokens: `a.b.c`
_OWN_SYNTAX = vocabulary(
    "cast convert extract listagg overlay position safe_cast string_agg substring trim try_cast try_convert"
)

# sqlglot's warnings quote the SQL. The application's own use of it still logs.
_is_parsing = ContextVar("is_parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda record: not _is_parsing.get())


class NotRecognised(ValueError):
    """In our own words, unlike sqlglot's errors."""


@contextmanager
def parsed(sql: str, family: str) -> Iterator[list[exp.Expr]]:
    """The statements. Whatever fails, here or in the block, raises a `ValueError` that does not quote them."""
    token = _is_parsing.set(True)
    try:
        yield _parse(sql, family)
    except NotRecognised:
        raise
    except Exception:  # on odd input, sqlglot raises more than its own errors
        raise ValueError(f"it cannot be parsed as {family}") from None
    finally:
        _is_parsing.reset(token)


def _parse(sql: str, family: str) -> list[exp.Expr]:
    if not inspect.isfunction(Parser._advance):
        raise NotRecognised("the compiled build of sqlglot cannot be held to a step limit; uninstall sqlglotc")
    dialect = Dialect.get_or_raise(family)
    tokens, parser = dialect.tokenize(sql), _strict(family)(dialect=dialect)
    parser.steps_left, parser.table_places = _SPARE_STEPS + _STEPS_PER_TOKEN * len(tokens), set()
    statements = list(filter(None, parser.parse(tokens, sql)))
    if parser.table_places - {_place(table) for each in statements for table in each.find_all(exp.Table)}:
        raise NotRecognised("it names a table where the parser does not expect one")
    return statements


def _place(table: exp.Expr) -> int | None:
    return table.this.meta.get("start") if isinstance(table.this, exp.Identifier) else None


def _dotted_name(tokens: list[Any]) -> list[tuple[str, bool]]:
    """Each part of the name that they start with, and whether it is quoted."""
    dots = len(list(takewhile(lambda token: token.token_type is TokenType.DOT, tokens[1::2])))
    return [(token.text, token.token_type is TokenType.IDENTIFIER) for token in tokens[: 2 * dots + 1 : 2]]


@cache
def _strict(family: str) -> Any:
    base = Dialect.get_or_raise(family).parser_class
    own_syntax = _OWN_SYNTAX | {"group_concat"} if family in ("mysql", "sqlite") else _OWN_SYNTAX

    class Strict(base):  # type: ignore[misc, valid-type]
        # sqlglot rewrites the calls that it knows, and drops arguments as it does, subqueries included.
        FUNCTIONS: ClassVar[dict[str, Any]] = {}
        FUNCTION_PARSERS: ClassVar = {
            name: parse for name, parse in base.FUNCTION_PARSERS.items() if name.lower() in own_syntax
        }
        steps_left: int
        table_places: set[int | None]

        def _advance(self, times: int = 1) -> None:
            # Some nestings double its backtracking at each level, and its own `max_nodes` does not stop that.
            self.steps_left -= 1
            if self.steps_left < 0:
                raise NotRecognised("it is nested too deeply to parse")
            super()._advance(times)

        def _parse_in(self, *args: Any, **kwargs: Any) -> Any:
            # `x IN t` reads the table t, and so does `x IN (t)` in ClickHouse.
            test = super()._parse_in(*args, **kwargs)
            lists_a_name = any(item.find(exp.Column) for item in test.expressions)
            if test.args.get("field") or (family == "clickhouse" and lists_a_name):
                raise NotRecognised("IN may name a table; write IN (SELECT ...)")
            return test

        def _parse_types(self, *args: Any, **kwargs: Any) -> Any:
            # sqlglot forgets how a type was spelled, and knows many that this database does not.
            start = self._index
            if (kind := super()._parse_types(*args, **kwargs)) is not None:
                kind.meta["spelling"] = _dotted_name(self._tokens[start : start + _LONGEST_NAME])
            return kind

        def _parse_table_parts(self, *args: Any, **kwargs: Any) -> Any:
            table = super()._parse_table_parts(*args, **kwargs)
            if isinstance(table, exp.Table) and isinstance(table.this, exp.Identifier):
                self.table_places.add(_place(table))
            return table

    return Strict
