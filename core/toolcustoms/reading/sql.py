"""Reads SQL as outlines: its tokens in lower case, with comments dropped and literals set aside.

We do not know which database will run a statement, and databases disagree on where a literal or a comment ends.
So a text is read once for each family of quoting rules that could change its meaning.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from toolcustoms.limits import LimitExceeded
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.records import Effect

MAX_SQL_CHARS = 2**20
"""The longest text that is tokenized. Longer SQL is fine as long as no screen asks for its tokens."""

_NAMES: list[Any] = ['"', "`"]
_QUOTING: dict[str, dict[str, Any]] = {
    "standard": {},
    "sqlite": {"IDENTIFIERS": [*_NAMES, ("[", "]")], "COMMENTS_TERMINATE_AT_NEWLINE_ONLY": True},
    "sqlserver": {"IDENTIFIERS": ['"', ("[", "]")], "NESTED_COMMENTS": True},
    "postgres": {
        "IDENTIFIERS": ['"'],
        "NESTED_COMMENTS": True,
        "BYTE_STRINGS": [("e'", "'"), ("E'", "'")],
        "BYTE_STRING_ESCAPES": ["'", "\\"],
        "HEREDOC_STRINGS": ["$"],
        "HEREDOC_TAG_IS_IDENTIFIER": True,
        "VAR_SINGLE_TOKENS": {"$"},
    },
    "mysql": {
        "QUOTES": ["'", '"'],
        "IDENTIFIERS": ["`"],
        "STRING_ESCAPES": ["'", '"', "\\"],
        "COMMENTS": ["--", "#", ("/*", "*/")],
        "DASH_COMMENT_REQUIRES_BOUNDARY": True,
        "COMMENTS_TERMINATE_AT_NEWLINE_ONLY": True,
    },
    "snowflake": {"STRING_ESCAPES": ["'", "\\"], "RAW_STRINGS": ["$$"], "COMMENTS": ["--", "//", ("/*", "*/")]},
    "bigquery": {
        "QUOTES": ["'", '"', "'''", '"""'],
        "IDENTIFIERS": ["`"],
        "STRING_ESCAPES": ["\\"],
        "COMMENTS": ["--", "#", ("/*", "*/")],
    },
    "oracle": {"RAW_STRINGS": [(f"{q}'{a}", f"{b}'") for q in "qQ" for a, b in ("[]", "{}", "()", "<>", "!!", "##")]},
}
_DIFFERS = PatternSet(
    {
        "sqlite": r"\[[^\]]*(['\"`]|--|/\*)|\r[^\n]",
        "sqlserver": r"(?s)\[[^\]]*(['\"`]|--|/\*)|/\*.*/\*",
        "postgres": r"(?s)\$\w*\$|\\'|/\*.*/\*|`[^`\w]",
        "mysql": r"\\['\"]|#|--\S|/\*M?!",
        "snowflake": r"\\'|\$\$|//",
        "bigquery": "'''|\"\"\"",
        "oracle": r"(?i)q'[\[{(<!#]",
    }
)
_RUNNABLE_COMMENT = re.compile(r"/\*M?!\d*")
_PLAIN_NAME = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Outline:
    """One reading of a text."""

    tokens: bytes
    """Each token between spaces, with `;` at both ends. A literal is `'N`, its index; a quoted name is `"name`."""
    literals: tuple[str, ...]
    complete: bool
    """False when a quote or a comment never closes. What came before it is still here, since it may still run."""


def read_sql(text: str) -> tuple[Outline, ...]:
    """The distinct readings of `text`. Raises `LimitExceeded` past `MAX_SQL_CHARS`."""
    if len(text) > MAX_SQL_CHARS:
        raise LimitExceeded("of characters in one SQL text", MAX_SQL_CHARS)
    text = text.replace("{#", "{ #")  # a comment to sqlglot, but to no database
    dialects = ["standard", *_DIFFERS.matching(utf8(text))]
    return tuple(dict.fromkeys(_outline(text, dialect) for dialect in dialects))


@cache
def _tokenizer(dialect: str) -> Any:
    from sqlglot.tokenizer_core import TokenType
    from sqlglot.tokens import Tokenizer

    # With no keywords or commands, every word is a token of its own and nothing is swallowed as a command's text.
    settings = {"KEYWORDS": {}, "COMMANDS": set(), "IDENTIFIERS": _NAMES, "NESTED_COMMENTS": False}
    if dialect == "postgres":
        settings["SINGLE_TOKENS"] = Tokenizer.SINGLE_TOKENS | {"$": TokenType.HEREDOC_STRING}
    return type(dialect, (Tokenizer,), settings | _QUOTING[dialect])


def _outline(text: str, dialect: str) -> Outline:
    from sqlglot.errors import TokenError

    tokenizer, complete = _tokenizer(dialect)(), True
    try:
        tokenizer.tokenize(_RUNNABLE_COMMENT.sub(" ", text) if dialect == "mysql" else text)
    except TokenError:
        complete = False
    words: list[str] = []
    literals: dict[str, int] = {}
    for token in tokenizer.tokens:
        kind = token.token_type.name
        if kind.endswith("STRING"):
            words.append(f"'{literals.setdefault(token.text, len(literals))}")
        elif kind == "IDENTIFIER":
            words.append('"' + "_".join(_PLAIN_NAME.findall(token.text.lower())))
        else:
            words.append(token.text.lower())
    return Outline(utf8(" ".join([" ;", *words, "; "]).replace(" * / ", " ")), tuple(literals), complete)


# The pieces below are patterns over `Outline.tokens`.
NAME = r"(@ |# )*[^ ;(),]+( (\. )+[^ ;(),]+)*"
OBJECT = (
    r"(table|database|schema|index|view|user|role|login|function|procedure|proc|trigger|extension|sequence|type"
    r"|tablespace|keyspace|event|policy|rule|owned|column|partition|server|system|macro|secret|stage|warehouse)"
)
DROPS = rf" drop ((materialized|temporary|temp|foreign|external|public) )?{OBJECT} "
TRUNCATES = rf" truncate table | (;|begin|then) truncate (only )?{NAME} "
DELETES = r" delete (\w+ ){0,3}from | (;|begin|then|\)) delete [^ ;(,=] ?"
UPDATES = rf" update (\w+ ){{0,2}}{NAME} ((as )?[^ ;(),]+ )?set | ; update [^;]* set "
RUNS_TEXT = r" (exec|execute) (immediate |\( |'|format )| \"?(sp_executesql|dblink\w*|query_to_xml) | ; (do|prepare) "
RUNS_PROGRAM = (
    r" \"?(xp_(cmdshell|reg\w+|servicecontrol)|sp_(oacreate|oamethod|execute_external_script|add_jobstep)"
    r"|dbms_java\w*|dbms_scheduler \. create_job) "
    r"| \"?(sys_(exec|eval)|load_extension|os_command|shellexec|fts3_tokenizer) \( | (to|from) program '| soname '"
    r"| language \"?(plpython\d?u|plperlu|pltclu|plsh|c) (strict|as|;) | ; create (or replace )?(alias|assembly) "
    r"| ; (\\ !|\. (shell|system|load)|! !) | sp_configure '"
)
WRITES_FILE = (
    r" into (out|dump)file | \"?(lo_export|pg_file_(write|unlink|rename)|writefile|file_write|csvwrite) \( "
    r"| \"?(sp_makewebtask|utl_file) | set (global |@ @ global \. )(general|slow_query)_log_file "
)
CONNECTS = (
    r" \"?(utl_(http|inaddr|tcp|smtp)|dbms_ldap|httpuritype|xp_(dirtree|fileexist|subdirs)) "
    r"| \"?(openrowset|opendatasource|dblink(_connect|_exec)?) \( "
)

_CHANGES = (
    r" (insert|replace|merge|upsert) (\w+ ){0,2}(into|overwrite) | ; (insert|merge) "
    rf"|(?:[^w]|[^o]w) (create|alter) (\w+ ){{0,4}}{OBJECT} | into [^@:]| (grant|revoke) [^;]* (to|from) "
    r"| ; (create|alter|rename|comment|vacuum|reindex|cluster|refresh|attach|restore|backup|load|import|optimize"
    r"|reassign|shutdown|kill|flush|install|export) | ; copy [^;(]*(\( [^;()]*\) )?from | ; copy [^;]* to '"
    r"| ; set (global|persist|password) | ; pragma [^;]*= "
    r"| \"?(setval|nextval|set_config|lo_(import|unlink|create|put|from_bytea)|pg_(terminate|cancel)_backend) \( "
)
_EFFECTS = PatternSet(
    {
        Effect.WRITE: f"{_CHANGES}|{UPDATES}|{WRITES_FILE}",
        Effect.DELETE: f"{DROPS}|{TRUNCATES}|{DELETES}| ; drop | then delete ",
        Effect.EXECUTE: f"{RUNS_PROGRAM}|{RUNS_TEXT}| ; (exec|execute|call) ",
        Effect.NETWORK: CONNECTS,
    }
)
# Numbers need no space after them, so a word may start straight after a digit.
_MAY_HAVE_EFFECTS = PatternSet(
    {
        True: r"(?i)(^|[^a-z_])((insert|merge|upsert|into|overwrite|update|delete|drop|truncate|create|alter|grant"
        r"|revoke|rename|comment|vacuum|reindex|cluster|refresh|attach|restore|backup|load|import|optimize|reassign"
        r"|shutdown|kill|flush|install|export|copy|set|pragma|exec|execute|call|do|prepare|program|soname|shell|system"
        r"|setval|nextval|set_config|writefile|file_write|csvwrite|load_extension|os_command|shellexec|query_to_xml)\b"
        r"|(xp|sp|lo|pg|utl|dbms|sys|fts3)_|dblink|openrowset|opendatasource|httpuritype)|[\\!]\s*!"
    }
)
_READS = frozenset({Effect.READ})


def sql_effects(text: str) -> frozenset[Effect]:
    """What `text` could do, under any dialect's reading of its quoting. A text that changes nothing reads."""
    if not _MAY_HAVE_EFFECTS.matching(utf8(text)):
        return _READS
    return frozenset(effect for outline in read_sql(text) for effect in _EFFECTS.matching(outline.tokens)) or _READS
