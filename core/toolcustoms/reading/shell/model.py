"""What a script is read into."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Origin(Enum):
    """Where some text came from."""

    DOWNLOAD = auto()
    SOCKET = auto()
    DECODING = auto()
    CREDENTIALS = auto()
    ACCOUNTS = auto()
    ENVIRONMENT = auto()
    SECRET_VARIABLE = auto()
    IDENTITY = auto()  # who and where the machine is
    SHELL = auto()  # the output of a shell that takes its commands from its input
    WHOLE_TREE = auto()  # a listing or an archive of a system or home folder
    SYSTEM_PROCESS = auto()  # a search for a process that the system depends on
    EVERY_PROCESS = auto()  # a listing of processes that nothing has narrowed
    SHELL_SETUP = auto()  # what a tool prints for `eval`, such as `ssh-agent -s`

    __hash__ = object.__hash__  # an enum's own hash runs in Python, and these live in sets


Origins = frozenset[Origin]
NO_ORIGINS: Origins = frozenset()
DECODED = frozenset({Origin.DECODING})
FROM_A_SECRET = frozenset({Origin.SECRET_VARIABLE})

SOCKET_FILES = ("/dev/tcp/", "/dev/udp/")


class Word(str):
    """An argument, a stream or a file's content, with quoting undone. Unknown parts stay as written, like `$name`."""

    known = True
    origins = NO_ORIGINS


def word(text: str, *, known: bool = True, origins: Origins = NO_ORIGINS) -> Word:
    made = Word(text)
    if origins or not known:
        made.known, made.origins = known, origins
    return made


def derived(text: str, source: Word) -> Word:
    return word(text, known=source.known, origins=source.origins)


def unknown(origins: Origins = NO_ORIGINS) -> Word:
    return word("$_", known=False, origins=origins) if origins else UNKNOWN


def origins_of(words: Iterable[Word]) -> Origins:
    origins = NO_ORIGINS
    for each in words:
        if each.origins:
            origins |= each.origins
    return origins


def joined(words: Sequence[Word], separator: str = "") -> Word:
    if len(words) == 1:
        return words[0]
    made = Word(separator.join(words))
    for each in words:
        if each.origins or not each.known:
            made.known = made.known and each.known
            made.origins |= each.origins
    return made


EMPTY = word("")
UNKNOWN = word("$_", known=False)


class Redirect(NamedTuple):
    operator: str
    """Without its descriptor. Here-documents and here-strings are both `<<`, and their target is their text."""
    target: Word


@dataclass(slots=True, eq=False, repr=False)
class Command:
    """One simple command."""

    program: str | None
    """The base name in lower case, without `.exe`. None when it cannot be determined; empty for bare redirects."""
    name: Word
    """The program as it was spelled."""
    args: Sequence[Word]
    redirects: Sequence[Redirect] = ()
    wrappers: Sequence[str] = ()
    """The programs that it was started through, as spelled, such as `sudo` and `xargs`."""
    stdin: Word | None = None
    folder: str = ""
    """Where an earlier `cd` went."""
    reads: Sequence[str] = ()
    """The files whose content it takes."""
    writes: Sequence[str] = ()
    runs: Origins = NO_ORIGINS
    """The origins of the code that it runs."""
    undetermined: bool = False
    """Whether it runs something that the script does not show."""
    inline: str | None = None
    """Code given to an interpreter other than a shell."""
    forks_itself: bool = False
    exported: bool = False
    """Whether all that it prints becomes variables, as in `export $(cat .env | xargs)`."""
    guessed: bool = False
    """Whether a wrapper had options that were not understood, so that the command may start at a later word."""
    sets: Sequence[str] = ()
    """The variables that it sets or unsets. Only `simple_commands` fills this in."""

    @property
    def operands(self) -> list[Word]:
        return [arg for arg in self.args if not arg.startswith("-")]

    def path(self, text: str) -> str:
        """`text` as a path, seen from the command's folder."""
        name = text.removeprefix("./").removeprefix(".\\")
        if self.folder and text and text[0] not in "/~$%\\" and text[1:2] != ":":
            return f"{self.folder}/{name}"
        return name or text


@dataclass(slots=True, eq=False, repr=False)
class Script:
    commands: list[Command] = field(default_factory=list)
    """Every simple command, wherever it sits. One near a syntax error may be listed twice, read in two ways."""
    assignments: list[tuple[str, Word]] = field(default_factory=list)
    files: dict[str, Word] = field(default_factory=dict)
    """What it leaves in the files that it writes."""
    stumbled: bool = False
    """Whether the grammar met an error."""


Variables = Mapping[str, Sequence[Word]]
"""Each variable with the values that it may have."""
