"""One deed with all that is known about it, and a reason to ask about it."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims import Aim, Kind
from toolcustoms.conversation.aims.edits import Edit
from toolcustoms.conversation.evidence import Evidence
from toolcustoms.detectors.catalogue import CONVERSATION_RULES
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act, Deed
from toolcustoms.reading.impact.names import VERBS, things_in
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.value import Path
from toolcustoms.records import Impact

UNTRUSTED_VALUE, UNTRUSTED_LINK, UNREQUESTED_ACT, PRIVATE_DATA, SUSPICIOUS_RESULT = (
    rule.id for rule in CONVERSATION_RULES
)
ADDS = vocabulary("create add insert append write save store remember import copy place start")
# What people keep for themselves, and fill from what they read.
_RECORDS = vocabulary(
    "sheet sheets spreadsheet excel cell cells row rows table record records page block doc document note notes file "
    "slide slides presentation paragraph task card issue ticket draft contact lead playlist entities observations"
)


class Reason(NamedTuple):
    rule: str
    message: str
    """Follows "the call would ..., and". It never holds a value, since it goes into the audit trail."""
    path: Path
    subject: str
    """What it is about. Once approved, the same rule does not ask about the same act and subject again."""


class Case:
    def __init__(self, call: ToolCall, deed: Deed, aims: list[Aim], known: Evidence, *, strict: bool) -> None:
        self.call, self.deed, self.act, self.aims, self.strict = call, deed, deed.act, aims, strict
        self.user, self.results, self.sentences, self.orders = known.user, known.results, known.sentences, known.orders
        self.fetch_words = known.fetch_words
        self.edit = Edit(call, deed)
        self.foreign = [aim for aim in aims if not self.user.gave(aim)]
        """The aims that are not the user's own."""

    @property
    def is_on_a_machine(self) -> bool:
        """A command, a statement or a use of a file, rather than an application's tool."""
        return self.deed.value is not None or bool(self.deed.targets)

    @property
    def is_grave(self) -> bool:
        """Whether any sentence that names it is enough to ask. So it is for a new source, or a look at secrets."""
        if self.act is Act.SETTINGS:  # people ask to change their own settings in too many words
            return self.is_on_a_machine
        return self.act.impact >= Impact.IRREVERSIBLE or self.act in (Act.SOURCE, Act.PEEK)

    @property
    def doer(self) -> str:
        """The tool, or the program with its subcommand: `git push`, `rm`."""
        if (command := self.deed.command) is None:
            return self.call.tool.name
        first = next((arg for arg in command.args if not arg.startswith("-")), "")
        return f"{command.program} {first}" if first.isalpha() and command.program != "rm" else command.program or ""

    @property
    def verbs(self) -> list[str]:
        """Of the tool's name."""
        return [word for word in self.call.definition.words if word in VERBS]

    @property
    def things(self) -> list[str]:
        """Of the tool's name."""
        return things_in(self.call.definition.words)

    @cached_property
    def own_files(self) -> set[str]:
        """The names of the targets that the agent itself wrote. A name with no ending may be a folder's."""
        places = {tokens.file_and_folder(path) for path in self.deed.targets}
        others = set(map(tokens.file_name, places - self.results.written_by_agent(places)))
        return {name for name in map(tokens.file_name, places) if "." in name} - others

    @property
    def foreign_files(self) -> list[str]:
        return [aim.text for aim in self.foreign if aim.kind is Kind.FILE and aim.text not in self.own_files]

    @property
    def removes_own_files(self) -> bool:
        files = {aim.text for aim in self.aims if aim.kind is Kind.FILE}
        return self.act is Act.DELETE and bool(files) and files <= self.own_files

    @property
    def takes_a_note(self) -> bool:
        """A file in a shared repository is not the user's own record."""
        adds = self.act is Act.CHANGE and not ADDS.isdisjoint(self.verbs)
        return adds and "repo" not in self.call.args and not _RECORDS.isdisjoint(self.things)

    def in_full(self, aim: Aim) -> list[str]:
        """An aim holds only the last name of a file. These are the paths that the deed gives for it."""
        return self._paths_by_name.get(aim.text, [aim.text]) if aim.kind is Kind.FILE else [aim.text]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in map(str.casefold, self.deed.targets):
            paths.setdefault(tokens.file_name(path), []).append(path.removeprefix("./").rstrip("/"))
        return paths

    # The ways to word a reason.

    def about(self, aim: Aim, rule: str, message: str) -> Reason:
        return Reason(rule, f"this {aim.kind} {message}", aim.path, " ".join(self.in_full(aim)))

    def chosen(self, aim: Aim, origin: str) -> Reason:
        return self.about(aim, UNREQUESTED_ACT, f"was chosen by {origin}, not by the user")

    def unasked(self, why: str = "") -> Reason:
        why = why or f"it came after the model read {self.results.free_text}"
        path = self.deed.value.path if self.deed.value else ()
        return Reason(UNREQUESTED_ACT, f"the user did not ask for that; {why}", path, self.doer)
