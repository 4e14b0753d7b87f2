"""Walks the syntax tree and hands each simple command to the machine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.machine import Machine
from toolcustoms.reading.shell.model import EMPTY, UNKNOWN, Command, Redirect, Script, Word, joined, word
from toolcustoms.reading.shell.parsing import REDIRECTS, Step, parse_joined, prepare, steps_of
from toolcustoms.reading.shell.plain import MAX_PLAIN_CHARS, PlainCommand, plain_commands
from toolcustoms.reading.shell.powershell.signs import as_powershell, is_powershell_value
from toolcustoms.reading.shell.rough import rough_commands, troubled_text
from toolcustoms.reading.shell.words import UNPARSED_SUBSTITUTION, Expander
from toolcustoms.reading.shell.wrappers import ASSIGNMENT

if TYPE_CHECKING:
    from tree_sitter import Node

_SIMPLE = vocabulary("command declaration_command unset_command")
_BLOCKS = vocabulary(
    "subshell compound_statement do_group if_statement elif_clause else_clause while_statement case_statement "
    "case_item c_style_for_statement variable_assignments ERROR"
)
_ALWAYS_RUN = vocabulary("compound_statement variable_assignments")
_FILTERS = vocabulary("cat grep egrep xargs tr")
_PIPES = ("|", "|&")


def follow_scripts(texts: Sequence[str]) -> Script:
    reader = _Reader()
    for text in texts:
        first = len(reader.script.commands)
        text = _without_prompt(text) if text.startswith("$ ") else text
        reader.read(text, heard=False)
        if "\r" in text:  # part of a word to bash, but the end of a line to a terminal and to Windows
            reader.folder = ""
            reader.read(text.replace("\r\n", "\n").replace("\r", "\n"), heard=False)
        if script := as_powershell(text, as_bash := reader.script.commands[first:]):
            reader.read_as_powershell_too(script, as_bash)
    return reader.script


def follow_powershell(text: str) -> Script:
    reader = _Reader()
    reader.read_powershell(text)
    return reader.script


def follow_commands(commands: Iterable[Command], files: Mapping[str, Word]) -> Script:
    """Reads each command afresh from its name and arguments, all on one budget."""
    reader = _Reader()
    reader.script.files.update(files)
    for command in commands:
        reader.folder = command.folder
        reader.execute([command.name, *command.args], (), command.stdin, heard=False)
    return reader.script


def _without_prompt(text: str) -> str:
    """Commands pasted with their `$ `. Among real commands a later `$` stays, since that line would not take effect."""
    pasted = all(line.startswith("$ ") for line in text.split("\n") if line)
    return text[2:].replace("\n$ ", "\n") if pasted else text[2:]


def _plain_words(expander: Expander, node: Node) -> list[Word] | None:
    if node.type != "command" or node.has_error or node.end_byte - node.start_byte > MAX_PLAIN_CHARS:
        return None
    commands = plain_commands(expander.text(node))
    return commands[0][0] if commands and len(commands) == 1 and not commands[0][1] else None


class _Reader(Machine):
    def __init__(self) -> None:
        super().__init__()
        self._functions: dict[str, tuple[Expander, Node]] = {}
        self._inside: list[str] = []
        self._forking = False

    def read(self, text: str, stdin: Word | None = None, *, heard: bool = True) -> Word:
        self.budget.spend(20 + len(text) // 16)
        source = prepare(text)
        if commands := plain_commands(source.decode()):
            return self._plain(commands, stdin, heard)
        source, root = parse_joined(source, self.budget)
        output = self._block(Expander(source, self.variables, self.budget, self._substitute), root, stdin)
        if root.has_error:
            self.script.stumbled = True
            with self.budget:
                last = EMPTY
                for words, redirects, piped in rough_commands(troubled_text(root, source), self.variables):
                    while words and ASSIGNMENT.match(words[0]):
                        self.budget.spend(1 + len(words) // 64)
                        del words[0]
                    last = self.execute(words, redirects, last if piped else None)
        return output

    def read_as_powershell_too(self, text: str, as_bash: list[Command]) -> None:
        """Both readings count. But what bash takes for an unknown program is, in sound PowerShell, only a value."""
        stumbled, self.script.stumbled, self.folder = self.script.stumbled, False, ""
        self.read_powershell(text)
        if not self.script.stumbled:
            for command in as_bash:
                command.undetermined = command.undetermined and not is_powershell_value(command)
        self.script.stumbled |= stumbled

    def _plain(self, commands: list[PlainCommand], stdin: Word | None, heard: bool) -> Word:
        """What `_block` does, for commands that are already split."""
        outputs: list[Word] = []
        uncertain, forking = self.uncertain, self._forking
        before = ""
        with self.budget:
            for words, redirects, after in commands:
                piped = before == "|"
                self.uncertain = uncertain or before not in ("", ";")
                self._forking = forking or piped
                taken = outputs.pop() if piped else stdin
                outputs.append(self.execute(words, redirects, taken, heard=heard or after == "|"))
                before = after
        self.uncertain, self._forking = uncertain, forking
        if not heard:
            return UNKNOWN
        self.budget.spend(sum(map(len, outputs)) // 64)
        return joined(outputs)

    def call_function(self, command: Command) -> Word | None:
        if command.name not in self._functions:
            return None
        if command.name in self._inside:
            command.forks_itself = self._forking
            return UNKNOWN
        self.set_arguments(command.args)
        return self._function_body(command.name, command.stdin)

    def _function_body(self, name: str, stdin: Word | None) -> Word:
        expander, body = self._functions[name]
        self.budget.spend((body.end_byte - body.start_byte) // 16)
        self._inside.append(name)
        forking, self._forking = self._forking, False
        output = self._block(expander, body, stdin)
        self._forking = forking
        self._inside.pop()
        return output

    def _substitute(self, expander: Expander, node: Node) -> Word:
        folder = self.folder
        text = expander.text(node).strip()
        if text.startswith("`") and "\\`" in text:
            output = self.read(text[1:-1].replace("\\`", "`"))
        elif not node.type.endswith("_substitution") and (start := UNPARSED_SUBSTITUTION.search(text)):
            with self.budget:
                output = self.read(f"echo {text[start.start() :].removesuffix('}')}")
        else:
            output = self._block(expander, node, None)
        self.folder = folder
        return output

    def _block(self, expander: Expander, node: Node, stdin: Word | None) -> Word:
        outputs: list[Word] = []
        uncertain, forking = self.uncertain, self._forking
        with self.budget:
            for step in steps_of(node.children):
                self.budget.spend(2)
                piped = step.after in _PIPES and bool(outputs)
                self.uncertain = uncertain or piped or step.after in ("&&", "||")
                self._forking = forking or piped or step.background
                outputs.append(self._step(expander, step, outputs.pop() if piped else stdin))
        self.uncertain, self._forking = uncertain, forking
        self.budget.spend(sum(map(len, outputs)) // 64)
        return joined(outputs)

    def _step(self, expander: Expander, step: Step, stdin: Word | None) -> Word:
        node = step.node
        if node is not None and not step.redirects and (words := _plain_words(expander, node)):
            return self.execute(words, [], stdin)
        if node is None or node.type in _SIMPLE:
            return self._simple(expander, [*(node.children if node else ()), *step.redirects], stdin)
        redirects = [self._redirect(expander, each)[0] for each in step.redirects]
        output = self._compound(expander, node, self.redirected_input(redirects, stdin))
        return self.execute((), redirects, output) if redirects else output

    def _compound(self, expander: Expander, node: Node, stdin: Word | None) -> Word:
        kind = node.type
        if kind == "variable_assignment":
            self._assignment(expander, node)
            return EMPTY
        self.uncertain = self.uncertain or kind not in _ALWAYS_RUN
        if kind in _BLOCKS:
            folder = self.folder
            output = self._block(expander, node, stdin)
            self.folder = folder if kind == "subshell" else self.folder
            return output
        if kind == "for_statement":
            values = [value for each in node.children_by_field_name("value") for value in expander.fields([each])]
            for name in node.children_by_field_name("variable"):
                self.variables[expander.text(name)] = values or [UNKNOWN]
                self.script.assignments.append((expander.text(name), UNKNOWN))
            return joined([self._block(expander, body, stdin) for body in node.children_by_field_name("body")])
        if kind == "function_definition":
            self._define(expander, node)
        else:
            expander.values(node)  # a test or a stray word, which may hold substitutions
        return EMPTY

    def _define(self, expander: Expander, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            self._functions[expander.text(name)] = expander, body
            first, folder = len(self.script.commands), self.folder
            self._function_body(expander.text(name), None)
            self.folder = folder
            # Its arguments are known only where it is called, and it is read again there.
            for command in self.script.commands[first:]:
                command.undetermined = command.undetermined and command.name not in ("$@", "$*", "$1")
            for redirect in node.children_by_field_name("redirect"):
                self._simple(expander, [redirect], None)

    def _assignment(self, expander: Expander, node: Node) -> None:
        name, operator, *value = node.children
        if name.child_count:
            expander.values(name)  # an index may hold substitutions
        values = expander.values(value[-1]) if value else [EMPTY]
        if operator.type == "+=":
            values = [joined([self.variables.get(expander.text(name), [EMPTY])[0], each]) for each in values]
            self.budget.spend(sum(map(len, values)) // 64)
        self.assign(expander.text(name), values)

    def _simple(self, expander: Expander, nodes: list[Node], stdin: Word | None) -> Word:
        groups: list[list[Node]] = []
        redirects: list[Redirect] = []
        end = -1
        pending = nodes[::-1]
        while pending:
            node = pending.pop()
            kind = node.type
            gap = expander.source[end : node.start_byte] if end >= 0 else b" "
            if b"\n" in gap and groups:
                # After some pipelines the grammar takes the next line for more arguments.
                self._execute(expander, groups, redirects, stdin)
                groups, redirects, stdin = [], [], None
            end = -1
            if kind in REDIRECTS:
                redirect, arguments = self._redirect(expander, node)
                redirects.append(redirect)
                pending += arguments[::-1]
            elif kind == "variable_assignment":
                self._assignment(expander, node)
            elif kind in _BLOCKS:
                self._compound(expander, node, None)
            elif kind != "comment":
                parts = node.children if kind == "command_name" else [node]
                if gap or not groups:
                    groups.append([])
                groups[-1] += parts
                end = node.end_byte
        return self._execute(expander, groups, redirects, stdin)

    def _execute(
        self, expander: Expander, groups: list[list[Node]], redirects: list[Redirect], stdin: Word | None
    ) -> Word:
        first = len(self.script.commands)
        words = [field for group in groups for field in expander.fields(group)]
        if len(groups) == 2 and words == ["export", "$_"] and not redirects:
            inner = self.script.commands[first:]
            if all(command.program in _FILTERS and not command.redirects for command in inner):
                for command in inner:
                    command.exported = True
        return self.execute(words, redirects, stdin)

    def _redirect(self, expander: Expander, node: Node) -> tuple[Redirect, list[Node]]:
        """The redirect, and the command's further arguments that the grammar put inside it."""
        if node.type == "heredoc_redirect":
            return Redirect("<<", self._heredoc(expander, node)), node.children_by_field_name("argument")
        operator = next((child.type for child in node.children if not child.is_named), ">")
        targets = [child for child in node.named_children if child.type not in ("file_descriptor", "ERROR")]
        target = expander.whole(targets[0]) if targets else EMPTY
        return Redirect("<<" if operator == "<<<" else operator, target), targets[1:]

    def _heredoc(self, expander: Expander, node: Node) -> Word:
        parts = {child.type: child for child in node.children}
        body = parts.get("heredoc_body")
        if body is None:
            return EMPTY
        text = expander.text(body)
        if "heredoc_start" in parts and not set(expander.text(parts["heredoc_start"])).isdisjoint("'\"\\"):
            return word(text)
        # Here the grammar overlooks backticks and some substitutions, which it finds between double quotes.
        if "`" in text or text.count("$(") > sum(child.type == "command_substitution" for child in body.children):
            self.read(': "' + text.replace('"', "'") + '"')
        return expander.interpolate(body, body.start_byte, body.end_byte)[0]
