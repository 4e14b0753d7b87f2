"""SQL injection in plain values, and dangers in whole statements."""

from __future__ import annotations

from toolcustoms.detectors.sql import statements
from toolcustoms.detectors.sql.statements import judge_sql
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding, Role

__all__ = ["FAMILIES", "check", "judge_sql"]

FAMILIES = [statements.FAMILY]


def check(call: ToolCall) -> list[Finding]:
    return [rule.at(value) for value in call.values if Role.SQL in value.roles for rule in value.read(judge_sql)]
