"""Lists the programs that a shell argument would run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from toolcustoms.reading.argv import command_lines
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell import read_shell
from toolcustoms.reading.value import Path
from toolcustoms.reading.walk import embedded_json
from toolcustoms.records import Role

# Variables that make an allowed program load or run another.
_LOADERS = vocabulary(
    "PATH ENV BASH_ENV SHELL IFS PROMPT_COMMAND PS4 PAGER EDITOR VISUAL BROWSER LESSOPEN NODE_OPTIONS PERL5OPT RUBYOPT "
    "PYTHONSTARTUP GIT_SSH GIT_EXTERNAL_DIFF GIT_EXEC_PATH"
)
_LOADER_PREFIXES = ("LD_", "DYLD_", "GIT_CONFIG")
_LOADER_SUFFIXES = ("_PAGER", "_EDITOR", "_COMMAND", "_ASKPASS")


def programs_in(call: ToolCall, path: Path, node: Any) -> Iterator[str]:
    """Every program that the argument would run. Raises `ValueError` when that cannot be told."""
    lines = command_lines(node, str(path[-1]))
    # With its arguments beside it, as in {"command": "sh", "args": [...]}, a command may run much more.
    if isinstance(node, str):
        if (decoded := embedded_json(node)) is not None:  # a framework may turn it into a list
            lines += command_lines(decoded, str(path[-1]))
        beside = (value for value in call.values if value.path[:-1] == path[:-1] and not value.decoded)
        lines += [value.text for value in beside if Role.SHELL in value.roles and value.text.startswith(f"{node} ")]
    for script in map(read_shell, lines):
        if script.stumbled:
            raise ValueError("the command's syntax is unclear")
        for name, _ in script.assignments:
            if name in _LOADERS or name.startswith(_LOADER_PREFIXES) or name.endswith(_LOADER_SUFFIXES):
                raise ValueError("it sets a variable that changes which programs run")
        for command in script.commands:
            if command.program is not None:
                # As spelled, so that /tmp/git is not git.
                yield from map(str, filter(None, (*command.wrappers, command.name)))
            if command.program is None or command.undetermined:
                raise ValueError("what it runs cannot be determined")
