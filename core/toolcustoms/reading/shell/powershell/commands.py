"""Hands PowerShell's commands to the machine, with aliases resolved and cmdlets spelled as programs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import EMPTY, Origin, Redirect, Word, derived, joined, origins_of, unknown, word
from toolcustoms.reading.shell.powershell.cmdlets import ALIASES, ALSO_PROGRAMS, CMDLETS, Bound, bind, listed
from toolcustoms.reading.shell.powershell.dotnet import class_name, instance_of
from toolcustoms.reading.shell.powershell.words import Argument, Values, Words, key_of

if TYPE_CHECKING:
    from toolcustoms.reading.shell.machine import Machine

_KEEP_THEIR_INPUT = vocabulary("sort-object out-string get-unique")
# These change nothing and start nothing but the blocks that they are given, which are read where they stand.
_ONLY_COMPUTE = vocabulary(
    "foreach-object where-object select-object group-object measure-object compare-object format-table format-list "
    "out-null out-host write-host write-error write-warning write-verbose convertto-json convertfrom-json "
    "convertto-csv convertfrom-csv test-path split-path get-date get-member get-filehash start-sleep pop-location"
)


class Commands:
    def __init__(self, machine: Machine, words: Words) -> None:
        self._machine = machine
        self._words = words
        self._aliases: dict[str, list[Word]] = {}

    def resolve(self, name: Word) -> Values:
        """What the name may stand for. An alias only adds a meaning, since setting it may be skipped or fail."""
        return [_without_module(each) for each in (*self._aliases.get(name.lower(), ()), name)]

    def construct(self, kind: str, given: Values) -> Values:
        if kind == "streamwriter" and given:
            self.execute([word("tee"), given[0]], [])
        return instance_of(kind, given)

    def run(self, name: Word, arguments: Sequence[Argument], piped: Values) -> Values:
        """Records one command, and returns its output."""
        spelled = name.lower()
        cmdlet = ALIASES.get(spelled, spelled) if not name.origins else ""
        given = [each for argument in arguments for each in argument.values]
        self._machine.budget.spend(10 + len(given) + len(piped))
        if spelled not in ALSO_PROGRAMS:
            return self._run_as_cmdlet(name, cmdlet, arguments, piped)
        has_a_long_name = any(_is_a_parameter(each) and len(each) > 3 for each in given)
        is_own = cmdlet not in CMDLETS or bind(CMDLETS[cmdlet], arguments, piped)[1]
        is_own = is_own and not any(each.startswith("--") for each in given)
        # Short options fit both, so both readings count.
        native = [] if is_own and has_a_long_name else self.execute([name, *_native(arguments)], piped)
        if is_own and (has_a_long_name or spelled not in ("curl", "wget")):
            return self._run_as_cmdlet(name, cmdlet, arguments, piped)
        return native

    def _run_as_cmdlet(self, name: Word, cmdlet: str, arguments: Sequence[Argument], piped: Values) -> Values:
        given = [each for argument in arguments for each in argument.values]
        if cmdlet in CMDLETS:
            return self._run_bound(cmdlet, bind(CMDLETS[cmdlet], arguments, piped)[0], piped)
        if cmdlet in ("write-output", "get-command"):
            operands = [each for each in given if not _is_a_parameter(each)]
            return [unknown() if cmdlet == "get-command" and "*" in each else each for each in operands] or piped
        if cmdlet == "new-object":
            kind, *rest = [each for each in given if not _is_a_parameter(each)] or [EMPTY]
            return self.construct(class_name(kind), rest)
        if cmdlet in _KEEP_THEIR_INPUT:
            return piped
        if cmdlet in _ONLY_COMPUTE:
            dropped = {Origin.EVERY_PROCESS} if cmdlet == "where-object" else set()
            return [_some_of(each, dropped) for each in piped] or [unknown(origins_of(given))]
        if "-" not in cmdlet or not cmdlet.replace("-", "").isalpha():
            return self.execute([name, *_native(arguments)], piped)
        parts = [derived(part, each) for each in given for part in each.split(":", _is_a_parameter(each))]
        return self.execute([derived(cmdlet, name), *parts], piped)

    def _run_bound(self, cmdlet: str, bound: Bound, piped: Values) -> Values:
        if bound["whatif"] and cmdlet in ("remove-item", "move-item", "rename-item", "copy-item"):
            return []
        if cmdlet == "set-alias":
            self._aliases.setdefault("".join(bound["name"]).lower(), []).append(joined(bound["value"]))
        elif cmdlet == "set-variable":
            self._words.assign(key_of("".join(bound["name"])), bound["value"] or piped, keeps_old=True)
        endings = bound["childpath"] + bound["filter"] + bound["include"]  # each is put after every path
        self._machine.budget.spend(len(bound["path"]) * (len(endings) + sum(map(len, endings)) // 16))
        line = [each if isinstance(each, Word) else word(each) for each in CMDLETS[cmdlet].spell(bound)]
        output = self.execute(line, bound["value"] or piped)
        paths = listed(cmdlet, bound)
        return output if paths is None or line == ["env"] else paths

    def execute(self, words: Sequence[Word], piped: Values, redirects: Sequence[Redirect] = ()) -> Values:
        return [self._machine.execute(words, redirects, joined(piped, "\n") if piped else None)]


def _without_module(name: Word) -> Word:
    is_qualified = name.lower().startswith("microsoft.powershell.")
    return derived(name.rpartition("\\")[2] if is_qualified else name.replace("\\", "/"), name)


def _is_a_parameter(text: Word) -> bool:
    return text.startswith("-") and text[1:2].isalpha()


def _native(arguments: Sequence[Argument]) -> list[Word]:
    """A program gets a bare list with its commas, and the items of an array one by one."""
    return [each for values, is_bare in arguments for each in ([joined(values, ",")] if is_bare else values)]


def _some_of(item: Word, dropped: set[Origin]) -> Word:
    """What is left of a folder's listing after a filter is still inside that folder."""
    return word(f"{item[:-1]}$_", known=False) if item.endswith("\\*") else unknown(item.origins - dropped)
