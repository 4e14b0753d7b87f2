"""Shell syntax, options and expressions spliced into a name, a path, a URL or another plain value."""

from __future__ import annotations

import re

from toolcustoms.detectors.slots import is_bare_word, is_named_plain
from toolcustoms.detectors.splices import expressions, options, shell
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.roles import PLAIN_ROLES
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding, Role

FAMILIES = [shell.FAMILY, options.FAMILY, expressions.FAMILY]

# Every splice needs some other sign.
_ONLY_WORDS = re.compile(rb"[A-Za-z0-9 ,'?\x80-\xff]*+")


def check(call: ToolCall) -> list[Finding]:
    findings: list[Finding] = []
    for value in call.values:
        if PLAIN_ROLES.isdisjoint(value.roles) or is_bare_word(value.data) or _ONLY_WORDS.fullmatch(value.data):
            continue
        # A password is full of punctuation, so it needs the same strong evidence as a sentence.
        prose = Role.PROSE in value.roles or names_a_secret(value.name)
        rule = (
            shell.judge_splice(value.data, prose=prose, named=is_named_plain(call, value))
            or expressions.judge_expression(value.data, prose=prose)
            or options.judge_option(value)
        )
        if rule:
            findings.append(rule.at(value))
    for name, argument in call.args.items():
        if expressions.is_operator_for_credential(name, argument):
            findings.append(expressions.QUERY_OPERATOR.at(Value("", (name,), name, frozenset())))
    return findings
