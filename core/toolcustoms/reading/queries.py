"""Tells a read from a write or a wipe in Cypher, GraphQL and MongoDB. A text's shape says which of them it is."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.patterns import Pattern, PatternSet, utf8
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Role


class Query(NamedTuple):
    changes: frozenset[Effect] = frozenset()
    wipes: bool = False
    """Whether it drops a database or a collection, or deletes with no condition."""


_UNCHANGED = Query()
_WRITES = Query(frozenset({Effect.WRITE}))
_DELETES = Query(frozenset({Effect.DELETE}))
_WIPES = Query(_DELETES.changes, wipes=True)

# A literal need not close. Otherwise the search would run to the end again from each later quote.
_STRING = r"""'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?"""
_SLASH_COMMENT = r"//[^\n\r]*|/\*.*?(?:\*/|$)"
_CYPHER_TEXT = Pattern(rf"(?s)({_SLASH_COMMENT})|{_STRING}|`[^`]*`?")
_GRAPHQL_TEXT = Pattern(r'(?s)(#[^\n\r]*)|"""(?:\\"""|.)*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?')
_SCRIPT_STRING = Pattern(rf"(?s){_STRING}")
_NAME_IN_QUOTES = re.compile(rb"""['"]\$?\w++['"]""")
_MEMBER_IN_BRACKETS = re.compile(rb"""\[\s*+['"`](\w++)['"`]\s*+\]""")
_SHAPES = PatternSet(
    {
        "cypher": rf"(?is)^(\s|{_SLASH_COMMENT})*"
        r"(((cypher|profile|use|with|unwind|load|call|foreach|return|optional|show)\b.*\b)?"
        rf"(match|create|merge|insert)(\s|{_SLASH_COMMENT})*"
        r"(\w+\s*=\s*\w*)?((any|all|shortest)[\w\s]*)?\s*\("
        r"|((use|with|unwind|show)\b.*)?call\s+\w+\.[\w.]+\s*\(|create\s+(or\s+replace\s+)?(constraint|database)\s"
        r"|drop\s+(constraint|database)\s+\S+\s*(;|$|\s(if|on|dump|destroy|cascade|restrict|wait|nowait)\b))",
        "graphql": r"(?s)^([\s,\x{feff}]|#[^\n\r]*)*(\{|(query|mutation|subscription|fragment)\b.*\{)",
        "mongo": r"""(?s)\bdb\s*[.\[]|^\s*[\[{].*\$(out|merge)\b""",
    }
)
# A property, a label, a parameter or a key of a map may be spelled like a clause.
_CLAUSE = r"(?i)(^|[^\w.:$])(%s)(\s+[^\s:=,.)]|\()"
_CYPHER = PatternSet(
    {
        _WRITES: _CLAUSE % "create|merge|insert|set|remove"
        + r"|^\s*(use\s+\S+\s+)?(drop|alter|rename|grant|deny|revoke)\s"
        + r"|\bcall\s+(apoc\.(create|merge|refactor|periodic|atomic|trigger|do|import|export|schema\.assert"
        r"|cypher\.(doit|run(write|many|schema|file)))|[\w.]*\.(create|set|write|drop|kill|clear)\w*\s*\()",
        _DELETES: _CLAUSE % "delete" + r"|\bcall\s+[\w.]*\.delete",
        _WIPES: r"(?i)(^|[\s;])(drop|create\s+or\s+replace)\s+(composite\s+)?(database|graph)\s",
    }
)
# So may a variable, which then stands between a projection and the next clause.
_CYPHER_VARIABLE = Pattern(
    r"(?i)(?:\b(?:as|return|with|distinct|by)\s|,)\s*(?:create|merge|insert|set|remove)"
    r"\s+(?:return|with|where|match|order|skip|limit|as)\s+[\w(*]"
)
_CYPHER_CONDITION = PatternSet(
    {True: r"(?i)\b(where[\s(]+(?:[^t1\s(]|t[^r]|tr[^u])|limit\s)|\{\s*\w+\s*:|\([\w\s:]*\$\w+\s*\)"}
)
_MUTATION = r"(?s)(^|\})[\s,\x{feff}]*mutation\b"
_GRAPHQL = PatternSet(
    {
        _WRITES: _MUTATION + r"[\s,]*\w*[\s,]*[({@]",
        _DELETES: _MUTATION + r".*\b((delete|remove|destroy|purge|drop)\w*|\w+(Delete|Destroy))\s*\(",
        _WIPES: _MUTATION + r".*\bdelete\w*\s*\(\s*(where|filter)\s*:\s*\{\s*\}",
    }
)
_MONGO_COMMAND = r"""|\.(run|admin)Command\s*\(\s*\{?\s*['"]?(%s)\b"""
_MONGO = PatternSet(
    {
        _WRITES: r"""[{,]\s*['"]?\$(out|merge)['"]?\s*:"""
        r"|\.((insert|update|bulkWrite|findAndModify|findOneAnd(Update|Replace))\w*|replaceOne|save"
        r"|(create|rename|drop|grant|revoke)[A-Z]\w*)\s*\("
        r"""|(?s:mapReduce\b.*\bout['"]?\s*:\s*([^\s{]|\{\s*['"]?(replace|merge|reduce|db)\b))"""
        + _MONGO_COMMAND
        % r"(insert|update|create|rename|drop|grant|revoke|set|kill)\w*|findAndModify|collMod|shutdown",
        _DELETES: r"\.(delete(One|Many)|remove|findOneAndDelete)\s*\(" + _MONGO_COMMAND % "delete",
        _WIPES: r"\.drop(Database)?\s*\(|\.(deleteMany|remove)\s*\(\s*(\{\s*\}\s*[,)]|\))"
        + _MONGO_COMMAND % "drop|dropDatabase",
    }
)
_MAX_NAME_CHARS = 40
_MAX_ARGUMENTS = 16
_OUTPUT_STAGES = frozenset({"$out", "$merge"})
_QUERY_NAMES = vocabulary("query queries statement statements cypher graphql gql mutation pipeline operation")
_ANY_INPUT = vocabulary("input text command code script document body q")
_LANGUAGES = vocabulary("cypher neo memgraph graphql gql mongo mongodb mongosh")
_SEARCHES = vocabulary("search grep docs documentation explain validate")


def query_in(call: ToolCall, value: Value) -> Query:
    """What one argument changes, if it is a query or a part of a pipeline."""
    if not _OUTPUT_STAGES.isdisjoint(value.path):
        return _WRITES
    if value.name.startswith("collection") and _deletes_every_document(call):
        return _WIPES
    has_syntax = "(" in value.text or "{" in value.text or value.text.lstrip()[:4].lower() == "drop"
    if not has_syntax and Role.SQL not in value.roles:
        return _UNCHANGED
    takes_a_query = _takes_a_query(call.definition.words, value.name[-_MAX_NAME_CHARS:])
    return value.read(read_query) if takes_a_query else _UNCHANGED


def _deletes_every_document(call: ToolCall) -> bool:
    """A tool such as `delete-many`, given a collection and nothing to choose by."""
    args = call.args
    if "many" not in call.definition.words or "delete" not in call.definition.words:
        return False
    return len(args) <= _MAX_ARGUMENTS and all(
        given in (None, {}, "{}") or name.startswith(("collection", "database", "db", "connection"))
        for name, given in args.items()
    )


@lru_cache(maxsize=4096)
def _takes_a_query(tool: tuple[str, ...], argument: str) -> bool:
    names = _QUERY_NAMES if _LANGUAGES.isdisjoint(tool) else _QUERY_NAMES | _ANY_INPUT
    return _SEARCHES.isdisjoint(tool) and not names.isdisjoint(name_words(argument)[-1:])


def read_query(text: str) -> Query:
    data = utf8(text)
    shapes = _SHAPES.matching(data)
    found = _MONGO.matching(_script_outline(data)) if "mongo" in shapes and "cypher" not in shapes else []
    if "graphql" in shapes:
        found += _GRAPHQL.matching(_without_text(data, _GRAPHQL_TEXT))
    for statement in _without_text(data, _CYPHER_TEXT).split(b";") if "cypher" in shapes else ():
        signs = _CYPHER.matching(statement)
        if _WRITES in signs:
            signs = _CYPHER.matching(_without_text(statement, _CYPHER_VARIABLE))
        found += [*signs, _WIPES] if _DELETES in signs and not _CYPHER_CONDITION.matching(statement) else signs
    return Query(frozenset().union(*(each.changes for each in found)), _WIPES in found)


def _script_outline(data: bytes) -> bytes:
    """JavaScript without its sentences. They stay if they may be run, or if other syntax may hold a quote."""
    outline = _without_text(data, _SCRIPT_STRING, _NAME_IN_QUOTES)
    is_clear = not any(mark in outline for mark in (b"/", b"`", b"eval", b"Function"))
    return _MEMBER_IN_BRACKETS.sub(rb".\1", outline if is_clear else data)


def _without_text(data: bytes, texts: Pattern, kept: re.Pattern[bytes] | None = None) -> bytes:
    """With a blank for each comment, and a name for each literal."""
    pieces, start = [], 0
    for found in texts.finditer(data):
        if not (kept and kept.fullmatch(found.group())):
            pieces += [data[start : found.start()], b" " if found.lastindex else b" x "]
            start = found.end()
    return b"".join([*pieces, data[start:]])
