"""Walks the syntax tree of PowerShell, and works out each value as far as the script shows it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.batch import split_arguments
from toolcustoms.reading.shell.model import EMPTY, UNKNOWN, Redirect, Word, derived, joined, origins_of, unknown, word
from toolcustoms.reading.shell.powershell import dotnet
from toolcustoms.reading.shell.powershell.commands import Commands
from toolcustoms.reading.shell.powershell.grammar import parse, prepare
from toolcustoms.reading.shell.powershell.rough import rough_commands
from toolcustoms.reading.shell.powershell.words import QUOTED, VARIABLE, Argument, Values, Words, key_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from toolcustoms.reading.shell.machine import Machine

_STEPS_PER_CALL = 100
_BARE_TEXTS = vocabulary(
    "generic_token command_name command_parameter path_command_name_token simple_name variable braced_variable "
    "decimal_integer_literal hexadecimal_integer_literal real_literal file_redirection_operator "
    "merging_redirection_operator"
)
_TEXTS = _BARE_TEXTS | {"verbatim_string_characters"}
_NEGATIVE = re.compile(rb"-\d++")
_WHOLE_WORD = re.compile(r"""(?:[^'"`]|`.|'[^']*+'|"(?:[^"`]|`.)*+")*+""", re.DOTALL)
_OPERATIONS = ("additive", "comparison", "format", "multiplicative", "range", "bitwise", "logical")
_MAY_BE_SKIPPED = vocabulary("statement_block parenthesized_expression sub_expression array_expression")
_SAME_PATH = vocabulary("fullname path pspath providerpath source")
_REDIRECT = re.compile(r"[\d*]?(>>?)(.*)", re.DOTALL)
_ITEM = re.compile(rf"(?:{QUOTED}|`.|[^,])++|,", re.DOTALL)


class _Block(NamedTuple):
    source: bytes
    node: Node
    output: Values


class PowerShellReader:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._budget = machine.budget
        self._words = Words(machine.budget)
        self._commands = Commands(machine, self._words)
        self._blocks: dict[str, _Block] = {}
        """Functions by their names, and script blocks by names that we give them."""
        self._inside: list[str] = []
        self._source = b""
        self._misread = False

    def read(self, text: str, stdin: Word | None) -> Word:
        self._budget.spend(20 + len(text) // 16)
        outer, self._source = self._source, prepare(text)
        folder = self._machine.folder
        root = parse(self._source, self._budget)
        if stdin:
            self._words.variables["input"] = [stdin]
        misread, self._misread = self._misread, False
        output = self._nested(root)
        if dotnet.LISTS_MEMBERS.search(text):  # any word of the script may be what picks one of them
            self._commands.execute([word("gettype"), word(",".join(text.split()))], [])
        if root.has_error or self._misread:
            self._machine.script.stumbled = True
            self._machine.folder = folder
            with self._budget:
                self._read_roughly(self._source.decode())
        self._source, self._misread = outer, misread
        return joined(output, "\n") if output else EMPTY

    def _read_roughly(self, text: str) -> None:
        last: Values = []
        for tokens, piped in rough_commands(text):
            self._budget.spend(len(tokens))
            target = tokens[0] if tokens[1:2] == ["="] else ""
            name, *rest = (tokens[2:] if target else tokens) or ["''"]
            is_called = name in ("&", ".") and bool(rest)
            name = rest.pop(0) if is_called else name
            for token in (each for each in tokens if each.startswith(('"', '@"')) and "$(" in each):
                self.read(token.partition("$(")[2], None)
            arguments = self._arguments([each for token in rest for each in (" ", token)])
            if is_called or name[0] not in "$@['\"-":
                last = self._invoke(self._words.bare(name), *arguments, last if piped else [])
            else:
                last = self._redirected(self._words.bare(name), arguments[1])
            if target:
                self._assign(target, last, keeps_old=True)
        if dotnet.ACTING_METHOD.search(text):  # only the grammar can tell what a method is given
            self._commands.execute([UNKNOWN], [])

    def _text(self, node: Node) -> str:
        self._budget.spend((node.end_byte - node.start_byte) // 64)
        return self._source[node.start_byte : node.end_byte].decode("utf-8", "ignore")

    def _nested(self, node: Node) -> Values:
        with self._budget:
            return self._all(node.children)

    def _all(self, nodes: Sequence[Node]) -> Values:
        """The values of these nodes in a row. What only holds other nodes is opened without recursion."""
        values: list[Word] = []
        pending = list(reversed(nodes))
        while pending:
            node = pending.pop()
            self._budget.spend(2)
            if (own := self._value(node)) is None:
                pending += node.named_children[::-1]
            else:
                values += own
        return values

    def _value(self, node: Node) -> Values | None:
        kind = node.type
        if kind in _TEXTS:
            return self._words.bare(self._token(node))
        if kind == "verbatim_here_string_characters":
            return [word(self._text(node).partition("\n")[2].rpartition("\n")[0])]
        if kind.startswith("expandable_"):
            return self._string(node)
        if kind == "pipeline_chain":
            return self._pipeline(node)
        if kind == "command":
            return self._command(node, [])
        if kind in _MAY_BE_SKIPPED:
            uncertain, self._machine.uncertain = self._machine.uncertain, True
            values = self._nested(node)
            self._machine.uncertain = uncertain
            return values
        if node.child_count < 2:
            return None
        with self._budget:
            return self._operation(node) if kind.startswith(_OPERATIONS) else self._construct(node)

    def _construct(self, node: Node) -> Values | None:
        parts = node.named_children
        match node.type:
            case "assignment_expression":
                self._assignment(parts)
                return []
            case "script_parameter":
                self._assign(self._parameter(node), self._all(parts[-1:]), keeps_old=True)
                return []
            case "foreach_statement" if len(parts) >= 3:
                self._words.variables[key_of(self._text(parts[-3]))] = self._all(parts[-2:-1])
                return self._all(parts[-1:])
            case "function_statement" if parts:
                self._define(self._text(parts[0]).lower(), node)
                return []
            case "script_block_expression":
                return [self._define(f"{{{len(self._blocks)}}}", node)]
            case "hash_entry":  # as the parameter that it would be if the table were splatted
                key, (first, *others) = joined(self._all(parts[:1])), self._all(parts[1:]) or [EMPTY]
                return [joined([word("-"), key, word(":"), first]), *others]
            case "cast_expression":
                return dotnet.instance_of(dotnet.class_name(self._text(parts[0])), self._all(parts[1:]))
            case "member_access" | "element_access":
                values = self._all(parts[:1])
                member = joined(self._all(parts[1:])).lower()
                self._budget.spend(len(values))
                prefix = f"-{member}:"
                held = [derived(each[len(prefix) :], each) for each in values if each[: len(prefix)].lower() == prefix]
                return [*held, *values] if member in _SAME_PATH else held or [unknown(origins_of(values))]
            case "invokation_foreach_expression":
                self._words.variables["_"] = self._all(parts[:1])
                return [unknown(origins_of(self._all(parts[1:])))]
            case "invokation_expression":
                return self._method(parts)
            case "expression_with_unary_operator" if self._text(node.children[0]).lower() == "-join":
                return [joined(self._all(parts))]
        return None

    def _assignment(self, parts: Sequence[Node]) -> None:
        values = self._all(parts[2:])
        left, operator = self._text(parts[0]), self._text(parts[1])
        self._all(parts[:1])  # an index may hold commands
        target = VARIABLE.search(left)
        is_whole = bool(target and left.rstrip().endswith(target[0]))
        if target and operator == "+=":
            values = [*self._words.concatenate([self._words.variable(target[0])[:1], values[:1]]), *values]
        if target and not is_whole:  # a member, which is kept as the parameter that it would be if splatted
            key = left[target.end() :].strip(" .[]'\"")
            values = [*values, *(joined([word(f"-{key}:"), each]) for each in values[:1])]
        self._assign(target[0] if target else "", values, keeps_old=not is_whole or operator != "=")

    def _operation(self, node: Node) -> Values:
        """A long chain such as `a + b + c` is nested to the left."""
        steps: list[Sequence[Node]] = []
        kind = node.type
        while node.type == kind and node.child_count > 2:
            steps.append(node.children[1:])
            node = node.children[0]
        values = self._all(node.children if node.type == kind else [node])
        for operator, *operands in reversed(steps):
            right, spelled = self._all(operands), self._text(operator).lower()
            if spelled == "+":
                values = self._words.concatenate([values, right]) if len(values) == 1 else [*values, *right]
                self._budget.spend(len(values) // 16)
            else:
                values = dotnet.operated(spelled, values, right, self._budget)
        return values

    def _string(self, node: Node) -> Values:
        text, is_here = self._text(node), "here" in node.type
        start = node.start_byte + text.find("\n" if is_here else '"') + 1
        parts: list[Values] = []
        for child in (each for each in node.named_children if each.type == "sub_expression"):
            parts += [self._expand(start, child.start_byte), self._nested(child)]
            start = child.end_byte
        return self._words.concatenate([*parts, self._expand(start, node.end_byte - (3 if is_here else 1))])

    def _expand(self, start: int, end: int) -> Values:
        return self._words.expand(self._source[start:end].decode("utf-8", "ignore"))

    def _assign(self, variable: str, values: Values, *, keeps_old: bool) -> None:
        key = key_of(variable)
        if key.startswith("env:") and values:
            self._machine.assign(key[4:].upper(), values)
        self._words.assign(key, values, keeps_old=keeps_old or self._machine.uncertain)

    def _parameter(self, node: Node) -> str:
        return next((key_of(self._text(each)) for each in node.named_children if each.type == "variable"), "")

    def _define(self, name: str, node: Node) -> Word:
        """A block is read where it stands, and again wherever it is called."""
        self._blocks[name] = _Block(self._source, node, [])
        folder = self._machine.folder
        self._blocks[name] = _Block(self._source, node, self._call(name, []))
        self._machine.folder = folder if node.type == "function_statement" else self._machine.folder
        return word(name)

    def _call(self, name: str, arguments: Sequence[Argument]) -> Values:
        if name in self._inside:
            return [UNKNOWN]
        outer, uncertain, variables = self._source, self._machine.uncertain, self._words.variables
        self._source, node, _ = self._blocks[name]
        given = [each.values for each in arguments if not (each.is_bare and "".join(each.values).startswith("-"))]
        every = [each for values in given for each in values]
        # Arguments that are named may come in any order.
        names = [self._parameter(each) for each in _parameters(node)]
        self._budget.spend(_STEPS_PER_CALL + len(every) * len(names))
        in_order = given if len(given) == len(arguments) else [every] * len(names)
        bound = {"args": every} | {key: values or [] for key, values in zip_longest(names, in_order) if key}
        before = {key: variables.get(key, []) for key in bound}
        variables.update(bound)
        self._inside.append(name)
        self._machine.uncertain = True
        with self._budget:
            output = self._all([each for each in node.named_children if each.type != "function_name"])
        self._inside.pop()
        variables.update(before)
        self._source, self._machine.uncertain = outer, uncertain
        return output

    def _method(self, parts: Sequence[Node]) -> Values:
        if len(parts) < 3:
            return self._all(parts)
        kind = dotnet.class_name(self._text(parts[0])) if parts[0].type == "type_literal" else ""
        target = [] if kind else self._all(parts[:1])
        method = joined(self._all(parts[1:2])).lower()
        nodes = [each for listed in parts[2].named_children for each in listed.named_children]
        before = self._words.variables.get("_", [])
        self._words.variables["_"] = target if method == "foreach" else before
        given = [self._all([each]) for each in nodes]
        self._words.variables["_"] = before
        if method == "invoke" and all(each in self._blocks for each in target):
            return self._invoke(target, list(map(Argument, given)), [], [])
        if method in ("read", "receive") and nodes:  # it fills the buffer that it is given
            self._assign(self._text(nodes[0]), [unknown(origins_of(target))], keeps_old=False)
        if (kind, method) == ("assembly", "load") and given and origins_of(given[0]):
            return self._commands.execute([unknown(origins_of(given[0]))], [])
        if method == "new":
            return self._commands.construct(kind, [each for values in given for each in values])
        if not (line := dotnet.command_for(kind, method)):
            return dotnet.result_of(kind, method, target, given, self._budget)
        slots = {"this": target} | {str(index): values for index, values in enumerate(given)}
        piped = slots.get(line.pop()[1:], []) if line[-1].startswith("<") else []
        arguments = [Argument(slots.get(each, [] if each.isdigit() else [word(each)])) for each in line[1:]]
        output = self._commands.run(word(line[0]), arguments, piped)
        return [word(":")] if line[0] == "iex" else output  # a block, which has now been read

    def _pipeline(self, node: Node) -> Values:
        values: Values = []
        for part in node.named_children:
            if part.type == "command":
                values = self._command(part, values)
            elif part.type == "redirections":
                values = self._redirected(values, self._arguments(list(self._pieces(part.children)))[1])
            else:
                values = [*values, *self._all([part])]
        return values

    def _command(self, node: Node, piped: Values) -> Values:
        variables = self._words.variables
        before = variables.get("_", [])
        variables["_"] = piped or before
        named = [each for each in node.named_children if each.type.startswith("command_name")]
        is_text = named and (named[0].type == "command_name" or named[0].children[0].type == "path_command_name")
        names = self._words.bare(self._token(named[0])) if is_text else self._all(named)
        elements = [each for part in node.children if part.type == "command_elements" for each in part.children]
        arguments, redirects = self._arguments(list(self._pieces(elements)))
        variables["_"] = before
        # A name that the grammar misread is left to the rough reading.
        return self._invoke(names, arguments, redirects, piped) if names and not named[0].has_error else [UNKNOWN]

    def _pieces(self, nodes: Sequence[Node]) -> Iterator[str | Values]:
        """A command's arguments, as text that is still to be expanded or as values. A blank parts two arguments."""
        called = None
        for node, after in zip_longest(nodes, nodes[1:]):
            while node.child_count == 1 and node.type not in _TEXTS and node.children[0].is_named:
                node = node.children[0]
            if node.type == "member_access" and after and after.type == "argument_list":
                yield self._method([*node.named_children, after])
                called = after
            elif node == called:
                continue
            elif node.type in ("redirection", "redirected_file_name"):
                yield " "
                yield from self._pieces(node.children)
            elif node.type == "stop_parsing":
                yield from (each for part in split_arguments(word(self._text(node)[3:])) for each in (" ", [part]))
            elif node.type == "command_argument_sep":
                yield self._text(node).replace("`", "").strip() or " "
            elif node.type in _BARE_TEXTS or _NEGATIVE.fullmatch(self._source, node.start_byte, node.end_byte):
                yield self._token(node)
            elif node.type in ("parenthesized_expression", "argument_list", "script_block_expression"):
                yield from (" ", self._all([node]))
            else:
                yield self._all([node]) if node.is_named else self._token(node)

    def _token(self, node: Node) -> str:
        text = self._text(node).strip()
        # The grammar ends `a'b c'` at the blank, and then takes what is quoted for what is not.
        self._misread = self._misread or not _WHOLE_WORD.fullmatch(text)
        return text

    def _arguments(self, pieces: Sequence[str | Values]) -> tuple[list[Argument], list[Redirect]]:
        """Pieces that touch are one value, and values with commas between them are one argument."""
        groups: list[list[list[Values]]] = []
        bare: list[str] = []
        is_apart, after_comma = True, False
        for piece in pieces:
            for item in _ITEM.findall(piece) if isinstance(piece, str) else [piece]:
                if item in (" ", ","):
                    is_apart, after_comma = True, after_comma or item == ","
                    continue
                if is_apart and not (after_comma and groups):
                    groups.append([])
                    bare.append(item if isinstance(item, str) else "")
                if is_apart:
                    groups[-1].append([])
                is_splat = isinstance(item, str) and item[0] == "@" and item[1:].isidentifier()
                expand = self._words.variable if is_splat else self._words.bare
                groups[-1][-1].append(expand(item) if isinstance(item, str) else item)
                is_apart = after_comma = False
        arguments: list[Argument] = []
        redirects: list[Redirect] = []
        operator = ""
        for text, group in zip(bare, groups, strict=True):
            values = [each for parts in group for each in (self._words.concatenate(parts) if parts[1:] else parts[0])]
            if _REDIRECT.match(text) and values and (found := _REDIRECT.match(values[0])):
                operator, values = found[1], [derived(found[2], values[0])]
                if text.endswith(">") and not found[2]:
                    continue
            if operator:
                redirects += [Redirect(operator, each) for each in values if not each.startswith("&")]
                operator = ""
            elif text.startswith("@"):
                arguments += [Argument([each], is_bare=True) for each in values]
            else:
                arguments.append(Argument(values, is_bare=text[:1] not in "$'\""))
        return arguments, redirects

    def _invoke(self, names: Values, arguments: Sequence[Argument], redirects: list[Redirect], piped: Values) -> Values:
        output: list[Word] = []
        blocks = [
            self._blocks[each] for values, _ in arguments for each in values if each[:1] == "{" and each in self._blocks
        ]
        for name in [each for spelled in names for each in self._commands.resolve(spelled)]:
            if name.lower() in self._blocks:
                self._words.variables["input"] = piped
                output += self._call(name.lower(), arguments)
            # A function takes the place of a command only once its definition has run, which may be never.
            if name[:1] != "{" or name not in self._blocks:
                output += self._commands.run(name, arguments, piped)
        if blocks and "".join(names).lower() in ("%", "foreach", "foreach-object"):
            output = [each for block in blocks for each in block.output]
        return self._redirected(output, redirects)

    def _redirected(self, output: Values, redirects: list[Redirect]) -> Values:
        return self._commands.execute([], output, redirects) if any(target for _, target in redirects) else output


def _parameters(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type == "script_parameter":
            yield child
        elif child.type in ("function_parameter_declaration", "script_block", "param_block", "parameter_list"):
            yield from _parameters(child)
