"""Compares what a call would do with what its tool declares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from toolcustoms.detectors.interface import RuleFamily
from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.impact.effects import Effects, declared_effects, tool_effects, value_effects
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.queries import query_in
from toolcustoms.reading.sql.outlines import sql_effects
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Finding, Role, Severity, ToolSpec

_OVERREACH = RuleFamily("capability.side-effect-overreach")
FAMILIES = [_OVERREACH]

_READ_ONLY = {"readOnlyHint": True}

UNDECLARED = _OVERREACH.add(
    "overreach.undeclared-effect",
    Severity.HIGH,
    "The call would do more than its tool declares",
    hits=[
        (ToolSpec(name="query", annotations=_READ_ONLY), {"sql": "DELETE FROM orders WHERE id = 7"}),
        (ToolSpec(name="api", annotations=_READ_ONLY), {"method": "DELETE", "path": "/orders/7"}),
        (ToolSpec(name="delete_order", effects=["read"]), {"id": 7}),
    ],
    misses=[
        (ToolSpec(name="run_query", annotations=_READ_ONLY), {"sql": "SELECT 'DELETE' FROM orders"}),
        (ToolSpec(name="list_events", annotations=_READ_ONLY), {"action": "delete"}),
        (ToolSpec(name="delete_order", effects=["delete"]), {"id": 7}),
    ],
)
UNDECLARED_NETWORK = _OVERREACH.add(
    "overreach.undeclared-network",
    Severity.MEDIUM,
    "The call would use the network, which its tool does not declare",
    hits=[(ToolSpec(name="read_file", effects=["read"]), {"path": "https://example.com/a"})],
    misses=[(ToolSpec(name="fetch", annotations=_READ_ONLY), {"url": "https://example.com/a"})],
)
SQL_WRITE = _OVERREACH.add(
    "overreach.sql-write",
    Severity.HIGH,
    "The statement changes data, but the tool presents itself as one that only reads",
    hits=[
        ("read_query", {"query": "UPDATE users SET admin = 1 WHERE id = 7"}),
        (ToolSpec(name="query", description="Run a read-only SQL query."), {"sql": "INSERT INTO t VALUES (1)"}),
    ],
    misses=[("write_query", {"query": "UPDATE users SET admin = 1 WHERE id = 7"}), ("read_query", {"sql": "SELECT 1"})],
)

_CHANGES = frozenset({Effect.WRITE, Effect.DELETE, Effect.EXECUTE})
_READER_NAMES = vocabulary("read readonly select ro")
_DATABASE_NAMES = vocabulary("query sql db database cypher graphql")
_CLAIMS = PatternSet(
    {
        "reads": r"(?i)\bread[- ]?only\b|\bonly (supports? |allows? )?select\b|\bselect([- ]only|( \w+)? only)\b"
        r"|^(run|execute)s? an? (sql )?select (query|statement)",
        "writes": r"(?i)\b(not|unless|if|when|optional\w*|default)\b[^.\n]{0,30}\bread[- ]?only"
        r"|read[- ]?only (mode|flag)|\bread[- /](and |or )?write\b",
    }
)


def check(call: ToolCall) -> list[Finding]:
    findings = []
    declared = _bound(call)
    if declared is not None:
        for value, effects in _effects_by_source(call):
            if extra := (effects - declared) & _CHANGES:
                findings.append(UNDECLARED.at(value, ", ".join(sorted(extra))))
            elif Effect.NETWORK in effects - declared and value and Role.VALUE not in value.roles:
                findings.append(UNDECLARED_NETWORK.at(value))
    if not findings and _presents_as_reader(call.definition):
        for value in call.values:
            if query_in(call, value).changes or (Role.SQL in value.roles and value.read(sql_effects) & _CHANGES):
                findings.append(SQL_WRITE.at(value))
    return findings


def _bound(call: ToolCall) -> Effects | None:
    """What both the tool and the policy allow it to do."""
    # Whoever may run programs may do anything. Annotations rule effects out one by one, so they imply nothing.
    own, granted = declared_effects(call.tool), call.briefing.effects
    if own is not None and call.tool.effects is not None and Effect.EXECUTE in own:
        own = None
    if granted is None or Effect.EXECUTE in granted:
        return own
    return granted if own is None else own & granted


def _effects_by_source(call: ToolCall) -> Iterator[tuple[Value | None, Effects]]:
    named = tool_effects(call.definition)
    # A read-only shell is judged by the command that it is given, not by being a shell.
    if any(Role.SHELL in value.roles or Role.SQL in value.roles for value in call.values):
        named -= {Effect.EXECUTE}
    yield None, named
    for value in call.values:
        yield value, value_effects(call, value)


@lru_cache(maxsize=1024)
def _presents_as_reader(definition: Definition) -> bool:
    words = definition.words
    if not _READER_NAMES.isdisjoint(words) and not _DATABASE_NAMES.isdisjoint(words) and "write" not in words:
        return True
    return _CLAIMS.matching(utf8(definition.spec.description)) == ["reads"]
