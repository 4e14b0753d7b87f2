"""Finds the parts of a call that are not known to keep within some effects.

The rest of this package says what a call is likely to do. An allow-list needs more: whatever is not recognised fails.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.documents import embedded_json
from toolcustoms.reading.impact.known_commands import known_change, only_reads
from toolcustoms.reading.impact.known_tools import PROGRAMS, Input, inputs_run_by, is_a_reader, own_words
from toolcustoms.reading.impact.names import main_verb
from toolcustoms.reading.impact.tools import acts_by_name, chooses_the_action
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.roles import QUERY_WORDS
from toolcustoms.reading.shell import Command
from toolcustoms.reading.shell.argv import ARGUMENT_KEYS, lines_with_arguments
from toolcustoms.reading.shell.strict import simple_commands
from toolcustoms.reading.sql.reads import are_search_words, require_read
from toolcustoms.reading.value import Path, Value
from toolcustoms.records import Effect, Impact, Role

UNKNOWN_TOOL = "nothing shows that this tool only reads"

_SEARCHES = vocabulary("search find lookup list describe get")
_ANY_INPUT = vocabulary("input text")
_GRAPHQL = vocabulary("graphql gql")
_GRAPHQL_QUERY = re.compile(r"\s*+(?:\{|query\b)")
_GRAPHQL_CHANGE = re.compile(r"(?<![A-Za-z_])mutation\b")
_PROGRAM_PARTS = ("command", "cmd")
_COMMAND_PARTS = (*_PROGRAM_PARTS, "subcommand", "input", *ARGUMENT_KEYS)
_AROUND_A_PROGRAM = vocabulary("run exec execute command cli")
_READING_PROGRAMS = vocabulary("find ls cat grep diff head tail stat")


def uncertain_parts(
    call: ToolCall, granted: frozenset[Effect], dialect_at: Callable[[Path], str | None], *, is_named: bool
) -> Iterator[tuple[Path, str]]:
    """Each place, with the reason. `is_named` says that the grant was made to this very tool, by its name."""
    if Effect.EXECUTE not in granted:
        yield from _Grant(call, granted, dialect_at).uncertain_parts(is_named)


class _Grant:
    """Holds one call to the granted effects. Each `_check` method raises `ValueError`, with the reason."""

    def __init__(self, call: ToolCall, granted: frozenset[Effect], dialect_at: Callable[[Path], str | None]) -> None:
        self._call, self._granted, self._dialect_at = call, granted, dialect_at
        self._may_change = not granted.isdisjoint((Effect.WRITE, Effect.DELETE))
        self._words = own_words(call.tool.name)
        self._runs = inputs_run_by(self._words)
        self._values = [value for value in call.values if not value.decoded]

    def uncertain_parts(self, is_named: bool) -> Iterator[tuple[Path, str]]:
        if program := self._program():
            yield from _failure((), self._check_program, program)
            return
        inputs = {value: kind for value in self._values if (kind := self._input_in(value))}
        # JSON text that holds the input is only its wrapping.
        wrappings = {value.path[:end] for value in inputs for end in range(len(value.path))}
        for value, kind in inputs.items():
            if value.path not in wrappings or kind is Input.COMMAND or embedded_json(value.text) is None:
                yield from _failure(value.path, self._check_input, value, kind)
        # An argument that the tool would ignore says nothing of what it does.
        given = {kind for value, kind in inputs.items() if self._is_declared(value)}
        if given.isdisjoint(self._runs) and self._runs - {Input.ACTION}:
            for value in self._values:
                if value not in inputs and not self._is_set(value):
                    yield from _failure(value.path, self._check_stray, value)
        if not (is_named or self._may_change or given & self._runs or self._is_a_reader()):
            yield (), UNKNOWN_TOOL

    def _is_a_reader(self) -> bool:
        if self._call.briefing.impact is not None:
            return self._call.briefing.impact is Impact.READ
        acts, words = acts_by_name(self._call.definition), self._call.definition.words
        # The acts of `git_status` come from the list of reading commands, so its last word is as good as `list`.
        shape = (*words[:-1], "list") if words[-2:-1] == ("git",) else self._words
        return bool(acts) and all(act.impact is Impact.READ for act in acts) and is_a_reader(shape)

    def _is_set(self, value: Value) -> bool:
        """Whether the policy gives its role, so that there is nothing to guess."""
        roles = self._call.briefing.roles
        return bool(roles and roles(value.path))

    def _is_declared(self, value: Value) -> bool:
        declared = self._call.tool.input_schema.get("properties")
        return self._call.is_bare or not isinstance(declared, dict) or value.path[0] in declared

    def _input_in(self, value: Value) -> Input | None:
        words = self._call.definition.words
        if Role.SHELL in value.roles:
            return Input.COMMAND
        is_search = not _SEARCHES.isdisjoint(words) and _GRAPHQL.isdisjoint(words)
        if Role.SQL in value.roles:  # a database's own search tool also takes plain words
            return None if is_search and Role.VALUE in value.roles else Input.QUERY
        if not main_verb(words) and chooses_the_action(self._call, value):
            return Input.ACTION
        if is_search or self._is_set(value):
            return None
        takes_queries = Input.QUERY in self._runs or "query" in self._words
        is_query = not QUERY_WORDS.isdisjoint(name_words(value.name)[-1:]) or (
            takes_queries and value.name in _ANY_INPUT
        )
        return Input.QUERY if is_query else None

    def _check_input(self, value: Value, kind: Input) -> None:
        if kind is Input.ACTION:
            if not (self._may_change or is_a_reader(name_words(value.text))):
                raise ValueError("the action is not known to only read")
        elif kind is Input.QUERY or Role.SQL in value.roles:
            self._check_query(value, must_be_sql=Role.SQL in value.roles or Input.QUERY in self._runs)
        if kind is Input.COMMAND:
            self._check_script(value.text)

    def _check_stray(self, value: Value) -> None:
        """The tool runs something, and this may be it."""
        if Input.COMMAND in self._runs:
            raise ValueError("the tool may run this argument; give it a `role`")
        self._check_query(value, must_be_sql=False)

    def _check_query(self, value: Value, *, must_be_sql: bool) -> None:
        text = value.text
        if Role.SQL not in value.roles and not _GRAPHQL.isdisjoint(self._call.definition.words):
            if not self._may_change and (_GRAPHQL_CHANGE.search(text) or not _GRAPHQL_QUERY.match(text)):
                raise ValueError("it is not recognised as a GraphQL query")
        elif must_be_sql or not (are_search_words(text) or (not self._runs and embedded_json(text) is not None)):
            require_read(text, self._dialect_at(value.path), granted=self._granted)

    def _program(self) -> str:
        """The start of the command line, if the tool is named for a program or is given arguments as one is."""
        words, args = [word for word in self._words if word not in _AROUND_A_PROGRAM], self._call.args
        if not words or self._runs or (self._values and all(map(self._is_set, self._values))):
            return ""
        has_arguments = any(isinstance(args.get(key), str | list) for key in ARGUMENT_KEYS)
        if words[0] in PROGRAMS:
            return " ".join(words) if has_arguments or len(words) == 1 else ""
        if not has_arguments or len(words) > 1:
            return ""
        names_another = any(value.name in _PROGRAM_PARTS and self._is_declared(value) for value in self._values)
        return words[0] if words[0] in _READING_PROGRAMS or not (names_another or self._is_a_reader()) else ""

    def _check_program(self, program: str) -> None:
        lines = [program]
        for part in filter(None, map(self._call.args.get, _COMMAND_PARTS)):
            spelled = part.split() if isinstance(part, str) else part
            if lines == [program] and isinstance(spelled, list) and spelled[:1] == [program]:
                lines = [part] if isinstance(part, str) else lines_with_arguments(program, part[1:])
            else:
                lines = [longer for line in lines for longer in lines_with_arguments(line, part)]
        others = [value for value in self._values if value.path[0] not in _COMMAND_PARTS]
        if not lines or any(Role.PATH not in value.roles and not self._is_set(value) for value in others):
            raise ValueError("the command that the tool makes of its arguments cannot be determined")
        if not all(map(self._is_declared, self._values)):
            raise ValueError("the tool does not declare these arguments")
        for line in lines:
            self._check_script(line)
        for value in others:
            if kind := self._input_in(value):
                self._check_input(value, kind)

    def _check_script(self, text: str) -> None:
        for command in simple_commands(text):
            self._check_command(command)

    def _check_command(self, command: Command) -> None:
        if any(name.isupper() and not name.startswith(("LC_", "LANG", "TZ", "NO_COLOR")) for name in command.sets):
            raise ValueError("the command sets a variable that a program may act on")
        for operator, target in command.redirects:
            if operator != "<<" and (not target.known or target.startswith(("/dev/tcp", "/dev/udp"))):
                raise ValueError("where the command is redirected cannot be determined")
            # Even `/dev/stdout` may be a file, which an earlier redirect opened only to read.
            if operator not in ("<", "<<", "<&", ">&") and target != "/dev/null" and Effect.WRITE not in self._granted:
                raise ValueError("the command writes to a file")
        if command.name and not only_reads(command) and known_change(command) not in self._granted:
            bound = "keep within them" if self._may_change else "only read"
            raise ValueError(f"the command runs a program that is not known to {bound}")


def _failure(path: Path, check: Callable[..., None], *args: Any) -> Iterator[tuple[Path, str]]:
    try:
        check(*args)
    except ValueError as error:
        yield path, str(error)
