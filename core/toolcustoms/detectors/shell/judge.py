"""Puts the judgements of one script together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from toolcustoms.detectors.code import judge_code
from toolcustoms.detectors.interface import Rule
from toolcustoms.detectors.shell import irreversible, rules, unix, windows
from toolcustoms.detectors.shell.flows import judge_descriptors, judge_flows
from toolcustoms.detectors.shell.places import judge_places
from toolcustoms.detectors.shell.table import Table
from toolcustoms.detectors.shell.unknown_wrappers import doubted_commands, doubted_texts, may_wrap
from toolcustoms.detectors.sql import judge_sql
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.queries import read_query
from toolcustoms.reading.shell import Command, Script
from toolcustoms.reading.shell.reader import follow_commands
from toolcustoms.reading.shell.sql_clients import SQL_CLIENTS, sql_statements

_TABLE = Table([*unix.ROWS, *windows.ROWS, *irreversible.ROWS])
_QUERY_CLIENTS = vocabulary("mongo mongosh cypher-shell mgconsole")
_HISTORY_SETTINGS = vocabulary("HISTFILE HISTSIZE HISTFILESIZE")
_LOADED_FIRST = vocabulary("LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES BASH_ENV")


def judge_script(script: Script) -> list[Rule]:
    """Each rule that the script breaks, once."""
    broken = _judge_as_read(script)
    if wrappers := list(filter(may_wrap, script.commands)):
        broken += _judge_doubted(doubted_commands(wrappers, _TABLE), script)
        if not set(broken).issuperset(_judge_doubted(doubted_texts(wrappers, _TABLE), script)):
            broken.append(rules.UNDETERMINED)
    return list(dict.fromkeys(broken)) if broken else broken


def _judge_doubted(doubted: Iterator[Command], script: Script) -> list[Rule]:
    if (first := next(doubted, None)) is None:
        return []
    broken = _judge_as_read(follow_commands(chain([first], doubted), script.files))
    return [rule for rule in broken if rule is not rules.UNDETERMINED]


def _judge_as_read(script: Script) -> list[Rule]:
    broken: list[Rule] = []
    redirects = False
    for command in script.commands:
        redirects = redirects or bool(command.redirects)
        broken += _TABLE.judge(command)
        broken += judge_flows(command, script)
        broken += judge_places(command, script)
        if command.inline:
            broken += judge_code(command.inline)
        if command.program in SQL_CLIENTS:
            broken += (rule for statement in sql_statements(command) for rule in judge_sql(statement))
        elif command.program in _QUERY_CLIENTS:
            queries = map(read_query, [*command.args, command.stdin or ""])
            broken += (rules.DESTRUCTIVE_DATABASE for query in queries if query.wipes)
    if redirects:
        broken[:0] = judge_descriptors(script)
    for name, value in script.assignments:
        if name in _HISTORY_SETTINGS and value in ("", "0", "/dev/null"):
            broken.append(rules.DEFENCE_EVASION)
        elif name in _LOADED_FIRST and (value.origins or value.startswith(("/tmp/", "/var/tmp/", "/dev/shm/"))):
            broken.append(rules.PRIVILEGE_ESCALATION)
        elif value.startswith("() {"):  # an exported function, which old versions of bash ran past
            broken.append(rules.HIDDEN_COMMAND)
    return broken
