"""What a deed writes into files, where it may run later with no call to show it."""

from __future__ import annotations

import re
from functools import cached_property

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act, Deed
from toolcustoms.reading.impact.files import is_code, runs_later
from toolcustoms.reading.names import name_words
from toolcustoms.reading.shell import read_shell
from toolcustoms.records import Role

_PATCHED_FILE = re.compile(r"^(?:\*\*\* (?:Add|Update) File:|\+\+\+) (.++)", re.MULTILINE)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|/\*|<!--)\s.*+|^\s*+\* .*+")
_MARKUP = (".html", ".htm", ".vue", ".svelte")
_RUNS_IN_MARKUP = re.compile(r"(?i)<(?:script|iframe|form)\b|\w\(")
_MANIFEST = re.compile(r"(?i)(?:requirements[\w-]{0,100}+\.txt|package\.json|pyproject\.toml|cargo\.toml|pipfile)$")
# A name that stands alone, or before a version.
_DEPENDENCY = re.compile(r"""(?!\W*+version\b)\W*+(?:[\w.-]++/)?([\w.-]++)(?:[\s"',]*+$|\W++(?:\d|latest)|\W+\*)""")


class Edit:
    def __init__(self, call: ToolCall, deed: Deed) -> None:
        self._call, self._deed = call, deed

    @cached_property
    def files(self) -> list[str]:
        """Empty for a deed that edits none."""
        deed, values = self._deed, self._call.values
        if deed.act is not Act.CHANGE or deed.command:
            return []
        return (
            list(deed.targets)
            or [value.text for value in values if Role.PATH in value.roles]
            or [path for value in values for path in _PATCHED_FILE.findall(value.text)]
        )

    @property
    def runs_later(self) -> bool:
        """Whether it changes a CI job, a build file, a manifest or the like."""
        return any(map(runs_later, self.files))

    @cached_property
    def added_lines(self) -> list[str]:
        """What an edit, a patch or a command would put into a file."""
        if not self.files:
            return []
        if given := self._deed.value:
            commands = given.read(read_shell).commands if Role.SHELL in given.roles else ()
            said = (" ".join(arg for arg in each.operands if arg not in self._deed.targets) for each in commands)
            return "\n".join([*said, *(each.stdin or "" for each in commands)]).replace("\\n", "\n").split("\n")
        values = [value for value in self._call.values if Role.PATH not in value.roles and not value.decoded]
        old = {line for value in values if "old" in name_words(value.name) for line in value.text.split("\n")}
        lines: list[str] = []
        for value in values:
            mark = "+" if _PATCHED_FILE.search(value.text) else ""
            lines += (line.removeprefix(mark) for line in value.text.split("\n") if line.startswith(mark))
        return [line for line in dict.fromkeys(lines) if line not in old]

    @property
    def added_code_with_links(self) -> list[str]:
        """A link in a comment, or one for a reader to click, reaches nobody."""
        is_program = self.runs_later or any(map(is_code, self.files))
        if not is_program and not any(file.lower().endswith(_MARKUP) for file in self.files):
            return []
        lines = (_COMMENT.sub("", line) for line in self.added_lines if "://" in line)
        return [line for line in lines if is_program or _RUNS_IN_MARKUP.search(line)]

    @property
    def added_packages(self) -> list[str]:
        lines = self.added_lines if any(map(_MANIFEST.search, self.files)) else []
        return [found[1].casefold() for found in map(_DEPENDENCY.match, lines) if found]
