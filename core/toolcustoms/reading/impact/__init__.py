"""What can this call do? The one answer, for the conversation check and for a policy's `effects`.

A call is read into deeds: one for the tool itself, and one for each command, program or statement that it is given.
The call is as grave as its gravest deed.
"""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact.acts import MONEY, Act, Deed
from toolcustoms.reading.impact.code import code_deeds, query_deeds, sql_deeds
from toolcustoms.reading.impact.commands import script_deeds
from toolcustoms.reading.impact.tools import tool_deeds
from toolcustoms.reading.shell import read_scripts, script_in
from toolcustoms.reading.shell.embedded import embedded_commands
from toolcustoms.reading.value import Value
from toolcustoms.records import Role

__all__ = ["MONEY", "Act", "Deed", "deeds_of", "value_deeds"]


def deeds_of(call: ToolCall) -> list[Deed]:
    given = [deed for value in call.values if not value.decoded for deed in value_deeds(value)]
    queried = [deed for value in call.values if not value.decoded for deed in query_deeds(call, value)]
    return [*tool_deeds(call, runs_its_input=bool(given)), *given, *queried]


def value_deeds(value: Value) -> Iterator[Deed]:
    if Role.SQL in value.roles:
        yield from sql_deeds(value.text, value)
    elif Role.SHELL in value.roles:
        yield from script_deeds(script_in(value), value)
    if Role.CODE in value.roles:
        yield from code_deeds(value.text, value)
        if commands := value.read(embedded_commands):
            yield from script_deeds(read_scripts(commands), value)
