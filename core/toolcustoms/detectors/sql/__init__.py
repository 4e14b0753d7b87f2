"""SQL injection in plain values, and dangers in whole statements."""

from __future__ import annotations

from toolcustoms.detectors.interface import Rule
from toolcustoms.detectors.slots import is_bare_word, is_named_plain
from toolcustoms.detectors.sql import statements, values
from toolcustoms.detectors.sql.statements import judge_sql
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.queries import query_in
from toolcustoms.reading.roles import PLAIN_ROLES
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding, Role

__all__ = ["FAMILIES", "check", "judge_sql"]

FAMILIES = [values.FAMILY, statements.FAMILY]


def check(call: ToolCall) -> list[Finding]:
    findings: list[Finding] = []
    for value in call.values:
        if Role.SQL in value.roles:
            findings += [rule.at(value) for rule in value.read(judge_sql)]
        if query_in(call, value).wipes:
            findings.append(statements.QUERY_WIPE.at(value))
        if not PLAIN_ROLES.isdisjoint(value.roles) and not is_bare_word(value.data) and values.may_hold_sql(value.data):
            findings += [rule.at(value) for rule in _judge_plain(call, value)]
    return findings


def _judge_plain(call: ToolCall, value: Value) -> list[Rule]:
    is_statement = values.is_statement(value.data)
    if is_statement and not is_named_plain(call, value):
        return value.read(judge_sql)
    if rule := values.judge_value(value.data, prose=Role.PROSE in value.roles):
        return [rule]
    return [values.FRAGMENT] if is_statement else []
