"""Recognises SQL that only reads, or makes only the plain changes that are granted, and refuses all the rest.

A read is a query, or EXPLAIN, SHOW, DESCRIBE or a reporting PRAGMA, that calls only known functions. The text is all
that is seen: a view, an operator or a function that the database's owner gave a built-in name can still do anything.
"""

from __future__ import annotations

import re
from itertools import groupby

from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.sql.names import (
    BEFORE_A_BRACKET,
    FUNCTIONS,
    PRAGMAS_THAT_TAKE_A_NAME,
    SETTINGS,
    STATEMENTS,
    TSQL_STATEMENTS,
)
from toolcustoms.reading.sql.tokens import DIALECTS, FAMILIES, family_of, readings
from toolcustoms.records import Effect

_QUERIES = vocabulary("select values table from with")
_EXPLAINS = vocabulary("explain describe desc summarize")
_EXPLAIN_OPTIONS = vocabulary("analyze analyse verbose query plan extended formatted format using = json tree text")
_SYMBOLS = frozenset("()[]{},.+-*/%<>=!|&^~:?@#$")
_CHANGES = vocabulary("insert update delete merge into create alter drop truncate")
_ALSO_FUNCTIONS = {("insert", "("), ("truncate", "(")}
# The words that each effect permits wherever they stand.
_GRANTED_WORDS = {
    Effect.WRITE: vocabulary("insert update merge replace into set add"),
    Effect.DELETE: vocabulary("delete truncate"),
}
_CHANGES_ROWS = vocabulary("insert update merge replace delete truncate")
_BEFORE_A_BRACKET_IN_A_CHANGE = vocabulary("conflict check unique default identity include returning set")
_BEFORE_A_TABLE = vocabulary("from join apply lateral table pivot unpivot using , (")
_OWN_SCHEMAS = vocabulary("pg_catalog safe net")
_CATALOG = ("pg_catalog", '"pg_catalog')
_NOT_CALLS = {("cross", "apply"), ("outer", "apply"), ("tablesample", "system"), ("tablesample", "bernoulli")}
_AFTER_A_COLUMN = vocabulary(", = < > from is")
# No statement can end with one of these, so none begins after it.
_BEFORE_A_NAME = vocabulary(", select from join where and or by having")
_BEFORE_A_VARIABLE = vocabulary("@ # $ :")
_MAX_NAME_TOKENS = 7
_NOT_TSQL = {("truncate", "("), ("use", "index")}

_NEVER_IN_A_SEARCH = (_CHANGES | TSQL_STATEMENTS) - vocabulary("add begin into receive save set use while")
_SEARCH_WORDS = re.compile(r'[ "]*+\w[^;(){}=\\]*+')
_WORD = re.compile(r"[a-z_]++")

_NOT_A_READ = "it holds a statement that is not recognised"
_UNKNOWN_CALL = "it may call a function that is not known to only read"
_UNCLEAR = "it holds a form that databases read in more than one way"

_NAME = r"[^ ()]+( \. [^ ()]+)*"
_TAKES_A_NAME = "|".join(sorted(PRAGMAS_THAT_TAKE_A_NAME))
_WHOLE_STATEMENTS = PatternSet(
    {
        True: rf"^ pragma (\w+ \. )?({'|'.join(sorted(SETTINGS))}|({_TAKES_A_NAME})( \( {_NAME} \)| = {_NAME})?) $"
        rf"|^ show create (table|view|function|procedure|trigger) {_NAME} $|^ show character set (like '\d+ )?$",
        "outside T-SQL": rf"^ show create (database|schema) {_NAME} $",  # which runs `show`, and then creates one
        "with changes": r"^ (begin|commit|rollback|(begin|start|commit|rollback) transaction) $",
    }
)
_DEFINITIONS = PatternSet(
    {
        Effect.WRITE: r"^ (create (or replace |unique |temp |temporary )?(table|index|view)|alter table) ",
        Effect.DELETE: r"^ drop (table|index|view) ",
    }
)
_BEFORE_COLUMNS = PatternSet(
    {
        True: r"^ create (or replace |unique |temp |temporary )?"
        rf"((table|view) (if not exists )?{_NAME}|index (if not exists )?{_NAME} on {_NAME}( using \w+)?) $"
    }
)
_DESCRIBES = PatternSet({True: rf"^ (desc|describe|summarize) ((view|extended) )?{_NAME} $"})
_PHRASES = PatternSet(
    {
        "it takes locks": r" for (no key |key )?(update|share) | lock in share | (upd|x|hold|tab)lockx? ",
        "it changes a sequence or a variable": r' next value for | "?nextval | : = ',
        # Calls with no brackets: PostgreSQL's `x.f`, Oracle's packages, SQLite's pragma tables, Spark's scripts,
        # ClickHouse's APPLY, and the escapes of ODBC and JDBC.
        _UNKNOWN_CALL: r'\. "?(lo_(creat|create|import|unlink|close|get|tell\d*)|dblink\w*|binary_upgrade_\w+'
        r'|(brin|gin)_\w+_\w+|ts_stat|setseed|crosstab\d?) | "?(dbms|utl)_\w+ \. | "?pragma_optimize '
        r"""| using ['"]| [*)] apply | \{ [^'"}]""",
    }
)
_TSQL_PHRASES = PatternSet(
    {
        True: r" (enable|disable) trigger | (end|move|get|on) conversation [^.,=]| rename (object|database|: :) "
        r"| (open|close) (all symmetric|symmetric key|master key) | (load|dump) (database|tran|transaction|log) | ! ! "
    }
)


def are_search_words(text: str) -> bool:
    """Whether a database would find no statement in it."""
    words = _WORD.findall(text.lower())
    is_plain = _SEARCH_WORDS.fullmatch(text) and _NEVER_IN_A_SEARCH.isdisjoint(words)
    return bool(is_plain) and STATEMENTS.isdisjoint(words[:1])


def require_read(text: str, dialect: str | None = None, *, granted: frozenset[Effect] = frozenset()) -> None:
    """Raises `ValueError` unless `text` only reads, or changes tables as `granted`.

    That must hold under `dialect`, or else under every one of `DIALECTS`.
    """
    if dialect is not None and dialect not in DIALECTS:
        raise ValueError(f"the dialect is not one of {', '.join(DIALECTS)}")
    try:
        found = readings(text, FAMILIES if dialect is None else (family_of(dialect),))
    except LimitExceeded as error:
        raise ValueError(str(error)) from None
    recognised = False
    for reading, families in found.items():
        if reading.doubtful or "\0" in text:
            raise ValueError(_UNCLEAR)
        if any(literal.lower() == "pragma_optimize" for literal in reading.literals):  # a table's name, to SQLite
            raise ValueError(_UNKNOWN_CALL)
        runs = groupby(reading.tokens, ";".__eq__)
        statements = [_Statement(list(run), granted) for separates, run in runs if not separates]
        for statement in statements:
            statement.check(tsql="tsql" in families)
        # What one dialect cannot parse it does not run, but some dialect must take all of the text for reads.
        recognised |= reading.complete and bool(statements) and not any(each.broken for each in statements)
    if not recognised:
        raise ValueError("it is not a whole statement that is recognised")


def _is_name(token: str) -> bool:
    return token.startswith('"') or (token not in _SYMBOLS and token.replace("$", "_").replace("#", "_").isidentifier())


class _Statement:
    def __init__(self, tokens: list[str], granted: frozenset[Effect]) -> None:
        self.broken = False
        """No database can parse it: it is cut short, or has another dialect's comment where a word must be."""
        self._tokens = tokens
        self._line = utf8(f" {' '.join(tokens)} ")
        self._may_write = Effect.WRITE in granted
        self._may_delete = Effect.DELETE in granted
        self._permitted = frozenset[str]().union(*(_GRANTED_WORDS.get(effect, ()) for effect in granted))
        self._defines = bool(self._permitted) and not granted.isdisjoint(_DEFINITIONS.matching(self._line))
        self._column_lists: set[int] = set()
        self._partner: dict[int, int] = {}
        """For each bracket, the position of the other one."""
        self._inside: list[str] = []
        """For each token, the nearest open bracket."""
        opened: list[int] = []
        for index, token in enumerate(tokens):
            self._inside.append(tokens[opened[-1]] if opened else "")
            if token in ("(", "["):
                opened.append(index)
            elif token in (")", "]") and opened:
                start = opened.pop()
                self._partner |= {start: index, index: start}

    def check(self, *, tsql: bool) -> None:
        applies = {True: True, "outside T-SQL": not tsql, "with changes": bool(self._permitted)}
        if any(applies[kind] for kind in _WHOLE_STATEMENTS.matching(self._line)):
            return
        start = self._after_explain()
        if self._defines:
            first = self._tokens.index("(") if "(" in self._tokens else 0
            if _BEFORE_COLUMNS.matching(utf8(" ".join(["", *self._tokens[:first], ""]))):
                self._column_lists.add(first)
        elif self._at(0) != "show" and not _DESCRIBES.matching(self._line):
            self._check_query(start)
        for index, token in enumerate(self._tokens):
            if token == "with" and (index == start or self._at(index - 1) == "("):
                self._check_common_tables(index)
            elif token == "(":
                self._check_call(index)
            self._check_token(index)
        for reason in _PHRASES.matching(self._line):
            if reason == _UNKNOWN_CALL or not self._may_write:
                raise ValueError(reason)
        if tsql and (_TSQL_PHRASES.matching(self._line) or any(map(self._begins_tsql, range(len(self._tokens))))):
            raise ValueError("it holds a word that begins another statement in T-SQL")

    def _at(self, index: int) -> str:
        return self._tokens[index] if 0 <= index < len(self._tokens) else ""

    def _after_bracket(self, index: int) -> int:
        return self._partner.get(index, len(self._tokens)) + 1

    def _after_explain(self) -> int:
        """Where the query begins. With ANALYZE it runs, so it must be a read as well."""
        if self._at(0) not in _EXPLAINS:
            return 0
        index = self._after_bracket(1) if self._at(1) == "(" and self._at(2) not in (*_QUERIES, "(") else 1
        while self._at(index) in _EXPLAIN_OPTIONS:
            index += 1
        return index

    def _expect(self, index: int, recognised: bool) -> bool:
        if self._at(index) in ("", "-", "#", "/"):
            self.broken = True
            return False
        if not recognised:
            raise ValueError(_NOT_A_READ)
        return True

    def _check_query(self, index: int) -> None:
        while self._at(index) == "(":
            index += 1
        self._expect(index, self._at(index) in _QUERIES or self._at(index) in _CHANGES_ROWS & self._permitted)

    def _check_common_tables(self, index: int) -> None:
        """`WITH [RECURSIVE] name [(columns)] AS [NOT] [MATERIALIZED] (query), ... query`"""
        index += 2 if self._at(index + 1) == "recursive" else 1
        while self._expect(index, _is_name(self._at(index))):
            index += 1
            if self._at(index) == "(":
                self._column_lists.add(index)
                index = self._after_bracket(index)
            if not self._expect(index, self._at(index) == "as"):
                return
            index += 1
            while self._at(index) in ("not", "materialized"):
                index += 1
            if not self._expect(index, self._at(index) == "("):
                return
            self._check_query(index)
            index = self._after_bracket(index)
            more = self._at(index) == ","
            index += more
            if not more or self._at(index) == "select":  # BigQuery lets the list end with a comma
                self._expect(index, self._at(index) != "with")
                self._check_query(index)
                return

    def _check_token(self, index: int) -> None:
        token = self._tokens[index]
        if not (token in _SYMBOLS or token[0] in "'0123456789" or _is_name(token)):
            raise ValueError(_UNCLEAR)
        # `[Last Update]` is a name or an array, and `INSERT(text, ...)` is a function.
        if token in _CHANGES and not (
            self._inside[index] == "[" or (token, self._at(index + 1)) in _ALSO_FUNCTIONS or self._is_granted(index)
        ):
            raise ValueError("it holds a word that changes or stores data")
        # PostgreSQL reads `x.pg_sleep` as a call, so only its catalog has such members, and no alias may pose as that.
        if token.startswith(("pg_", '"pg_')):
            is_member = self._at(index - 1).endswith(".") and self._at(index - 2) not in _CATALOG
            if self._at(index + 1) != "." if token in _CATALOG else is_member:
                raise ValueError(_UNKNOWN_CALL)

    def _is_granted(self, index: int) -> bool:
        word, after = self._tokens[index], self._at(index + 1)
        if word in self._permitted or not self._defines:
            return word in self._permitted
        # These are parts of a table's definition, and begin no statement.
        if word == "delete":
            return after in ("cascade", "restrict", "set") or (after, self._at(index + 2)) == ("no", "action")
        if word == "drop" and index:
            return after in ("not", "constraint") or (after == "column" and self._may_delete)
        return not index or (word, after) == ("alter", "column")

    def _is_part_of_a_write(self, bracket: int) -> bool:
        start = bracket - 1
        while self._at(start - 1) == "." and bracket - start < _MAX_NAME_TOKENS:
            start -= 2
        return self._at(start - 1) in ("into", "references") or (
            start == bracket - 1 and self._at(start) in _BEFORE_A_BRACKET_IN_A_CHANGE
        )

    def _check_call(self, bracket: int) -> None:
        before, name = self._at(bracket - 2), self._at(bracket - 1)
        if not (_is_name(name) or name.startswith("'")) or bracket in self._column_lists:
            return
        if self._may_write and self._is_part_of_a_write(bracket):
            return
        if before == ".":
            known = name in FUNCTIONS and self._at(bracket - 3) in _OWN_SCHEMAS and self._at(bracket - 4) != "."
        elif before == ")":
            # An alias, as in `(VALUES ...) t(a, b)`, follows only what can be a table: not `DISTINCT ON (a) f(b)`.
            opener = self._at(self._partner.get(bracket - 2, 0) - 1)
            known = name in FUNCTIONS or name in BEFORE_A_BRACKET or opener in _BEFORE_A_TABLE or opener in FUNCTIONS
        else:
            known = name in FUNCTIONS or name in BEFORE_A_BRACKET or before in ("as", "ordinality")
        is_outer_join = self._tokens[bracket + 1 : bracket + 3] == ["+", ")"] and name != "operator"
        if not (known or is_outer_join or (before, name) in _NOT_CALLS):
            raise ValueError(_UNKNOWN_CALL)

    def _begins_tsql(self, index: int) -> bool:
        word, after = self._tokens[index], self._at(index + 1)
        if word not in TSQL_STATEMENTS or word in self._permitted:
            return False
        is_expected = self._at(index - 1) in _BEFORE_A_NAME and self._at(index - 2) not in _BEFORE_A_VARIABLE
        return not (is_expected or self._inside[index] or after in _AFTER_A_COLUMN or (word, after) in _NOT_TSQL)
