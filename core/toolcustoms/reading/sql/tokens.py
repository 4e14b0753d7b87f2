"""Splits SQL into tokens as each database does.

Databases disagree on where a literal, a name or a comment ends, and some settings change it too. So a dialect has one
list of forms for each way that it may be set up, and a text has one reading for each list.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.names import by_word
from toolcustoms.reading.patterns import PatternSet, utf8

MAX_SQL_CHARS = 2**20
"""The longest text that is tokenized. Longer SQL is fine as long as no screen asks for its tokens."""


class Reading(NamedTuple):
    tokens: tuple[str, ...]
    """In lower case, with comments dropped. A literal is `'N`, its index; a quoted name is `"name`."""
    literals: tuple[str, ...]
    complete: bool
    """False when a quote or a comment never closes. What came before it is still here, since it may still run."""
    doubtful: bool
    """It holds a form that versions of one database read differently, so the tokens are only the likeliest."""


class _Kind(Enum):
    RUN = auto()
    PLAIN = auto()
    SPACE = auto()
    NESTING_COMMENT = auto()
    LITERAL = auto()
    ESCAPED_LITERAL = auto()
    NAME = auto()
    VARIABLE = auto()
    SEPARATOR = auto()


class _Form(NamedTuple):
    """Each pattern consumes what it scans, or ends the reading, so that time stays linear."""

    kind: _Kind
    start: str
    body: str = ""
    end: str = ""
    doubtful: bool = False


def _quoted(quote: str, *, backslash: bool = False) -> _Form:
    body = rf"(?:[^{quote}\\]++|\\.|{quote}{quote})*+" if backslash else rf"(?:[^{quote}]++|{quote}{quote})*+"
    if quote != "'":
        return _Form(_Kind.NAME, quote, body, quote)
    return _Form(_Kind.ESCAPED_LITERAL if backslash else _Kind.LITERAL, "[nN]?'", body, "'")


def _line_comment(start: str, *, ends_at: str = r"\r\n") -> tuple[_Form, _Form]:
    # Only a line feed is sure to end it.
    sure = _Form(_Kind.SPACE, rf"(?:{start})[^\0\n-\r\x1c-\x1e\x85\u2028\u2029]*+(?=\r*+\n|\Z)")
    return sure, _Form(_Kind.SPACE, rf"(?:{start})[^{ends_at}]*+", doubtful=True)


_TEXT, _NAME, _TICKED = map(_quoted, "'\"`")
_ESCAPED_TEXT, _ESCAPED_NAME, _ESCAPED_TICKED = (_quoted(quote, backslash=True) for quote in "'\"`")
_DASHES, _DASHES_TO_LINE_FEED = _line_comment("--"), _line_comment("--", ends_at=r"\n")
_COMMENT = _Form(_Kind.SPACE, r"/\*", ".*?", r"\*/")
_NESTING = _Form(_Kind.NESTING_COMMENT, r"/\*")
# Hints are parsed, with quotes and comments of their own.
_HINTS = (_Form(_Kind.SPACE, r"/\*\+[\w\s(),.@]*+\*/"), _COMMENT._replace(start=r"/\*\+", doubtful=True))
_HIGH = r"[^\0-\x7f]"
_WIDE_WORD = _Form(_Kind.PLAIN, rf"(?:[A-Za-z_]|{_HIGH})(?:[\w$]++|{_HIGH})*+")
_DOLLARS = _Form(_Kind.LITERAL, rf"(?P<tag>\$(?![0-9])(?:\w|{_HIGH})*+\$)", ".*?", "(?P=tag)")
_DIGITS = r"(?>0[xX][0-9a-fA-F]*+|[0-9]++(?:_[0-9]++)*+\.?+[0-9]*+(?:[eE][+-]?[0-9]++)?+)"

# For speed: words, numbers, literals and signs that every dialect reads alike are taken together.
_RUN, _SQLITE_RUN = (
    _Form(
        _Kind.RUN,
        rf"(?:[ ,().=*+<>{colon}]++|[A-Za-z_][A-Za-z0-9_]*+(?=[ \n,().={colon}])|[0-9]++(?:\.[0-9]++)?+(?=[ \n,)=])"
        r"|'[^'\\]*+'(?!')|\n(?![ \t]*+[gG][oO]))++",
    )
    for colon in (":", "")  # to SQLite a colon begins a parameter
)

_POSTGRES = (
    *_DASHES,
    _NESTING,
    _DOLLARS,
    # The escapes carry on into a second part on a later line.
    _Form(_Kind.ESCAPED_LITERAL, "[eE]'", r"(?:[^'\\]++|\\.|'(?:[ \t-\r]|--[^\r\n]*+)*+')*+", "'"),
    _Form(_Kind.SPACE, '[uU]&(?=")', doubtful=True),  # a name spelled with escapes
    _Form(_Kind.LITERAL, "[uU]&'", _TEXT.body, "'"),
    _NAME,
)
_MYSQL = (
    *_line_comment(r"#|--(?![!-~]|[^\0-\x7f])", ends_at=r"\n"),
    _Form(_Kind.SPACE, r"/\*[MT]?![0-9]*+", doubtful=True),  # whether its text runs depends on the version
    *_HINTS,
    _COMMENT,
    _TICKED,
)
_SQLITE = (
    *_DASHES_TO_LINE_FEED,
    _COMMENT,
    _TEXT,
    _NAME,
    _TICKED,
    _Form(_Kind.NAME, r"\[", r"[^\]]*+", r"\]"),
    # A parameter may end in brackets that hold any character, as in `$a(')`.
    _Form(_Kind.VARIABLE, rf"[$@:#](?:[\w$]|{_HIGH}|::)++(?:\((?![\w,]*+[ \t-\r])[^ \t-\r)]*+\)?)?"),
    _Form(_Kind.SPACE, r"\ufeff"),
    _WIDE_WORD,
)
_TSQL = (
    _NESTING,
    _TEXT,
    _NAME,
    _Form(_Kind.NAME, r"\[", r"(?:[^\]]++|\]\])*+", r"\]"),
    _Form(_Kind.SEPARATOR, r"\n[ \t]*+[gG][oO]\b"),
    _Form(_Kind.PLAIN, r"##?\w[\w$#]*+"),
    _Form(_Kind.PLAIN, r"[0-9]++\.?+[0-9]*+[eE][+-]?+(?![0-9])", doubtful=True),  # the exponent may be empty
)
_ORACLE = (
    *_DASHES_TO_LINE_FEED,
    _COMMENT,
    *(_Form(_Kind.LITERAL, rf"[nN]?[qQ]'\{left}", ".*?", rf"\{right}'") for left, right in ("[]", "{}", "()", "<>")),
    _Form(_Kind.LITERAL, r"[nN]?[qQ]'(?P<mark>.)", ".*?", "(?P=mark)'"),
    _TEXT,
    _NAME,
    _Form(_Kind.PLAIN, r"[^\W\d][\w$]*+#[\w$#]*+"),
)
_SNOWFLAKE = (
    *_line_comment("--|//"),
    _COMMENT,
    _ESCAPED_TEXT,
    _NAME,
    _Form(_Kind.LITERAL, r"\$\$", ".*?", r"\$\$"),
    _Form(_Kind.SEPARATOR, r"->>(?!\s*+(?:['(0-9?:%$@\"]|-[0-9]))"),  # chains statements; elsewhere it reads JSON
    _Form(_Kind.PLAIN, r"@(?=[\w.~%$]*+/)", doubtful=True),  # the path of a stage
)
_BIGQUERY = (
    *_line_comment("--|#"),
    _COMMENT,
    _Form(_Kind.ESCAPED_LITERAL, "'''", r"(?:[^'\\]++|\\.|'(?!''))*+", "'''"),
    _Form(_Kind.ESCAPED_LITERAL, '"""', r'(?:[^"\\]++|\\.|"(?!""))*+', '"""'),
    # A doubled quote is no escape here: it ends one literal and begins the next, perhaps with three.
    _Form(_Kind.ESCAPED_LITERAL, "'", r"(?:[^'\\]++|\\.|''(?!'))*+", "'"),
    _Form(_Kind.NAME, '"', r'(?:[^"\\]++|\\.)*+', '"'),
    _ESCAPED_TICKED,
)
_CLICKHOUSE = (
    *_line_comment("--|//|#[ !]", ends_at=r"\n"),
    _NESTING,
    _ESCAPED_TEXT,
    _ESCAPED_NAME,
    _ESCAPED_TICKED,
    _Form(_Kind.LITERAL, r"(?P<tag>\$\w*+\$)", ".*?", "(?P=tag)", doubtful=True),
)
_SPARK = (
    _Form(_Kind.SPACE, r"--[^\r\n]*+(?<=\\)\n(?:[^\r\n]++|(?<=\\)\n)*+", doubtful=True),  # a continued comment
    *_DASHES,
    *_HINTS,
    _NESTING,
    _Form(_Kind.LITERAL, "[rR]'", "[^']*+", "'"),
    _Form(_Kind.NAME, '[rR]"', '[^"]*+', '"'),
    _TICKED,
)
_STANDARD = (*_DASHES, _COMMENT, _TEXT, _NAME)
_EVERYWHERE = (
    # Where a backtick is no quote it is an error, which text with no way out of its own brackets cannot escape.
    _Form(_Kind.NAME, r"`(?=(?:[\w .:%]|-(?!-)|\*(?!/)|\((?:[\w .%]|-(?!-))*+\))++`)", "[^`]*+", "`"),
    _Form(_Kind.PLAIN, r"[^\W0-9]\w*+(?:\$\w*+){2,}+", doubtful=True),  # one name, or a name and a literal
    _Form(_Kind.PLAIN, r"[^\W0-9][\w$]*+"),
    _Form(_Kind.PLAIN, rf"{_DIGITS}(?![^\W_]|\$)"),
    _Form(_Kind.PLAIN, _DIGITS, doubtful=True),  # where does `1e1into` or `0xdelete` split?
    _Form(_Kind.SPACE, r"[\t-\r]"),
    _Form(_Kind.SPACE, r"[\s\0-\x1f\u180e\u200b\u2060\ufeff]", doubtful=True),
    _Form(_Kind.PLAIN, "."),
)
_SETUPS: dict[str, tuple[tuple[_Form, ...], ...]] = {
    "trino": (_STANDARD,),
    # standard_conforming_strings on, and off
    "postgres": ((*_POSTGRES, _TEXT, _WIDE_WORD), (*_POSTGRES, _ESCAPED_TEXT, _WIDE_WORD)),
    # In some versions the escapes of `e'...'` end with its first part.
    "duckdb": ((*_POSTGRES, _TEXT), (_ESCAPED_TEXT._replace(start="[eE]'"), *_POSTGRES, _TEXT)),
    # the default, ANSI_QUOTES, and NO_BACKSLASH_ESCAPES
    "mysql": ((*_MYSQL, _ESCAPED_TEXT, _ESCAPED_NAME), (*_MYSQL, _ESCAPED_TEXT, _NAME), (*_MYSQL, _TEXT, _NAME)),
    "sqlite": (_SQLITE,),
    "tsql": ((*_DASHES, *_TSQL), (*_DASHES_TO_LINE_FEED, *_TSQL)),
    "oracle": (_ORACLE,),
    "snowflake": (_SNOWFLAKE,),
    "bigquery": (_BIGQUERY,),
    "clickhouse": (_CLICKHOUSE,),
    "spark": ((*_SPARK, _ESCAPED_TEXT, _ESCAPED_NAME), (*_SPARK, _ESCAPED_TEXT, _NAME)),
}
FAMILIES = tuple(_SETUPS)
"""One name for each group of databases that read text alike."""
_ALIASES = by_word(
    {
        "postgres": "postgresql redshift",
        "mysql": "mariadb",
        "tsql": "sqlserver mssql",
        "trino": "presto",
        "spark": "databricks",
    }
)
DIALECTS = tuple(sorted((*FAMILIES, *_ALIASES)))

# Text that has none of these, outside its simple literals, names and comments, has the same tokens everywhere.
_SIMPLE = re.compile(r"""'(?!'')(?:[^'\\]++|''(?!'))*+'|"[^"\\]*+"|`\w++`|(?<!-)-- [ -\[\]-~]*+\n?""")
_READ_DIFFERENTLY = PatternSet(
    {True: r"""(?i)[^\t\n -~]|[\\#$@:\[`]|--|//|/\*|->>|''|""|\b(n?q|[enr]|u&)['"]|\bgo\b|\b\d[\d.]*[a-z_]"""}
)
_IN_A_RUN = re.compile(r"[0-9]++\.[0-9]++|\w++|'[^']*+'|\S")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_ESCAPE = re.compile(r"\\(.)|'(')", re.DOTALL)
_BLANK_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_PLAIN_NAME = re.compile(r"\w+")


def family_of(dialect: str) -> str:
    return _ALIASES.get(dialect, dialect)


def readings(text: str, families: tuple[str, ...] = FAMILIES) -> dict[Reading, set[str]]:
    """Each distinct reading, with the families that may read it so. Raises `LimitExceeded` past `MAX_SQL_CHARS`."""
    if len(text) > MAX_SQL_CHARS:
        raise LimitExceeded("of characters in one SQL text", MAX_SQL_CHARS)
    rest = _SIMPLE.sub(_emptied, text)
    if rest.isascii() and not _READ_DIFFERENTLY.matching(utf8(rest)):
        return {_read(text, "trino", 0, _split_run): set(families)}
    found: dict[Reading, set[str]] = {}
    split_run = cache(_split_run)  # the readings share most of their runs
    for family in families:
        for setup in range(len(_SETUPS[family])):
            found.setdefault(_read(text, family, setup, split_run), set()).add(family)
    return found


def _emptied(match: re.Match[str]) -> str:
    if match[0].startswith("-"):
        return "\n" if match[0].endswith("\n") else "--"
    return "' '" if match[0].startswith("'") else '" "'


@cache
def _scanner(family: str, setup: int) -> tuple[re.Pattern[str], dict[str | None, _Form]]:
    run = _SQLITE_RUN if family == "sqlite" else _RUN
    forms: dict[str | None, _Form] = {
        f"form{index}": form for index, form in enumerate((run, *_SETUPS[family][setup], *_EVERYWHERE))
    }
    choices = (
        f"(?P<{key}>{form.start}" + (f"(?:(?P<{key}body>{form.body}){form.end})?)" if form.end else ")")
        for key, form in forms.items()
    )
    return re.compile("|".join(choices), re.DOTALL), forms


def _split_run(run: str) -> list[str]:
    return [token if token[0] == "'" else token.lower() for token in _IN_A_RUN.findall(run)]


def _read(text: str, family: str, setup: int, split_run: Callable[[str], list[str]]) -> Reading:
    scanner, forms = _scanner(family, setup)
    tokens: list[str] = []
    literals: dict[str, int] = {}
    doubtful, position = False, 0
    while 0 <= position < len(text):
        match = scanner.match(text, position)
        assert match and match.lastgroup  # the last form is any character
        form, position = forms[match.lastgroup], match.end()
        doubtful |= form.doubtful
        body = match[f"{match.lastgroup}body"] if form.end else match[match.lastgroup]
        if body is None:
            position = -1
        elif form.kind is _Kind.RUN and "'" in body:
            tokens += [
                f"'{literals.setdefault(token[1:-1], len(literals))}" if token[0] == "'" else token
                for token in split_run(body)
            ]
        elif form.kind is _Kind.RUN:
            tokens += split_run(body)
        elif form.kind is _Kind.PLAIN:
            tokens.append(body.lower())
        elif form.kind is _Kind.NESTING_COMMENT:
            position = _end_of_comment(text, position)
        elif form.kind is _Kind.NAME:
            tokens.append('"' + "_".join(_PLAIN_NAME.findall(body.lower())))
        elif form.kind in (_Kind.LITERAL, _Kind.ESCAPED_LITERAL):
            value = body.replace("''", "'") if form.kind is _Kind.LITERAL else _ESCAPE.sub(_unescaped, body)
            tokens.append(f"'{literals.setdefault(value, len(literals))}")
        elif form.kind is not _Kind.SPACE:
            tokens.append(";" if form.kind is _Kind.SEPARATOR else "?")
    return Reading(tuple(tokens), tuple(literals), position >= 0, doubtful)


def _end_of_comment(text: str, position: int) -> int:
    depth = 1
    for edge in _COMMENT_EDGE.finditer(text, position):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return -1


def _unescaped(match: re.Match[str]) -> str:
    character = match[1] or match[2]
    return _BLANK_ESCAPES.get(character, character)
