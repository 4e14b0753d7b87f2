"""Judges shell commands, and code for an interpreter together with the commands that it would run."""

from collections.abc import Callable
from functools import cache

from toolcustoms.detectors import code
from toolcustoms.detectors.interface import Rule
from toolcustoms.detectors.shell import rules
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.roles import COMMAND_ROLES
from toolcustoms.reading.shell import Script, read_scripts, script_in
from toolcustoms.reading.shell.embedded import embedded_commands
from toolcustoms.reading.value import Value
from toolcustoms.records import Finding, Role

FAMILIES = [rules.FAMILY, *code.FAMILIES]


def check(call: ToolCall) -> list[Finding]:
    findings = []
    for value in call.values:
        if not COMMAND_ROLES.isdisjoint(value.roles):
            for rule in _judge(value):
                findings.append(rule.at(value))
    return findings


@cache
def script_judge() -> Callable[[Script], list[Rule]]:
    # Imported on first use, because many agents have no shell.
    from toolcustoms.detectors.shell.judge import judge_script

    return judge_script


def _judge(value: Value) -> list[Rule]:
    broken: list[Rule] = []
    if Role.SHELL in value.roles:
        broken += script_judge()(script_in(value))
    if Role.CODE in value.roles:
        broken += code.judge_code(value.text)
        if commands := value.read(embedded_commands):
            broken += script_judge()(read_scripts(commands))
    if not broken:
        return broken
    # A text that may not be shell at all is expected to have commands that cannot be determined.
    doubtful = value.decoded or Role.CODE in value.roles or Role.SQL in value.roles
    return [rule for rule in dict.fromkeys(broken) if not (doubtful and rule is rules.UNDETERMINED)]
