"""Lists the programs that a shell argument would run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.documents import embedded_json
from toolcustoms.reading.shell.argv import ARGUMENT_KEYS, PROGRAM_KEYS, command_lines, lines_with_arguments
from toolcustoms.reading.shell.strict import simple_commands
from toolcustoms.reading.value import Path


def programs_in(call: ToolCall, path: Path, node: Any) -> Iterator[str]:
    """Every program that the argument would run. Raises `ValueError` when that cannot be told."""
    for line in _lines(call, path, node):
        for command in simple_commands(line):
            # As spelled, so that /tmp/git is not git. `[` is listed by nobody, and runs nothing.
            yield from (str(name) for name in (*command.wrappers, command.name) if name not in ("", "["))


def _lines(call: ToolCall, path: Path, node: Any) -> list[str]:
    lines = command_lines(node, str(path[-1]))
    if (parsed := _parsed(node)) is not node:
        lines += command_lines(parsed, str(path[-1]))
    if not isinstance(node, str) or path[-1] not in PROGRAM_KEYS:
        return lines
    # With its arguments beside it, as in {"command": "sh", "args": [...]}, a command may run much more.
    parent: Any = call.args
    for step in path[:-1]:
        parent = _parsed(parent[step])
    whole = [
        line for key in ARGUMENT_KEYS if key in parent for line in lines_with_arguments(node, _parsed(parent[key]))
    ]
    # A bare name runs no less with arguments. Anything longer is also judged alone, since the tool may ignore them.
    return whole if whole and node.isalnum() else lines + whole


def _parsed(node: Any) -> Any:
    """A framework may turn JSON text into what it spells."""
    return node if not isinstance(node, str) or (parsed := embedded_json(node)) is None else parsed
