"""Follows simple commands in order, keeping the variables, the folder and the files that they leave. Runs nothing."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.abbreviations import spelled_out
from toolcustoms.reading.shell.batch import read_batch
from toolcustoms.reading.shell.embedded import embedded_commands
from toolcustoms.reading.shell.files import PATCHERS, applies_a_patch, files_patched, files_read, files_written
from toolcustoms.reading.shell.interpreters import CodeSource, code_source
from toolcustoms.reading.shell.launchers import started_commands, started_scripts
from toolcustoms.reading.shell.model import (
    EMPTY,
    UNKNOWN,
    Command,
    Origin,
    Redirect,
    Script,
    Word,
    derived,
    joined,
    origins_of,
    unknown,
    word,
)
from toolcustoms.reading.shell.options import option_values
from toolcustoms.reading.shell.outputs import content_of, output_of
from toolcustoms.reading.shell.parsing import Budget
from toolcustoms.reading.shell.powershell.signs import as_powershell
from toolcustoms.reading.shell.programs import AWKS, INTERPRETERS, POWERSHELLS, program_of
from toolcustoms.reading.shell.wrappers import ASSIGNMENT, unwrap

_STEPS_PER_COMMAND = 10
_DECLARES = vocabulary("export declare local readonly typeset")
_CHANGES_FOLDER = vocabulary("cd pushd chdir")
_RUN_A_FILE = vocabulary("wscript cscript mshta msiexec rundll32 regsvr32 import-module")
_SHELL = frozenset({Origin.SHELL})
_HOLD_COMMANDS = vocabulary(
    "PROMPT_COMMAND GIT_SSH_COMMAND GIT_PAGER PAGER GIT_EXTERNAL_DIFF LESSOPEN "
    "GIT_EDITOR GIT_SEQUENCE_EDITOR MANPAGER RSYNC_RSH"
)


class Machine(ABC):
    """The state of one script. The readers of bash, PowerShell and cmd all hand their commands to `execute`."""

    def __init__(self) -> None:
        self.script = Script()
        self.budget = Budget()
        self.variables: dict[str, Sequence[Word]] = {}
        self.folder = ""
        self.uncertain = False
        """Whether what is being read may be skipped when the script runs."""
        self._powershell: Callable[[str, Word | None], Word] | None = None

    @abstractmethod
    def read(self, text: str, stdin: Word | None = None) -> Word:
        """Follows shell text, and returns what it prints."""

    def read_powershell(self, text: str, stdin: Word | None = None) -> Word:
        if self._powershell is None:
            # Imported on first use, because most agents never write it.
            from toolcustoms.reading.shell.powershell.reader import PowerShellReader

            self._powershell = PowerShellReader(self).read
        return self._powershell(text, stdin)

    @abstractmethod
    def call_function(self, command: Command) -> Word | None:
        """What the command prints, if it names a function of the script."""

    def assign(self, name: str, values: Sequence[Word]) -> None:
        self.script.assignments += [(name, value) for value in values]
        if name in _HOLD_COMMANDS:
            self.read(joined(values, "\n"))
        if self.uncertain:
            values = [*values, *(old for old in self.variables.get(name, ()) if old is not values[0])]
        self.budget.spend(len(values))
        self.variables[name] = values

    def set_arguments(self, args: Sequence[Word]) -> None:
        if args:
            self.variables["@"] = self.variables["*"] = [joined(args, " ")]
            self.variables.update({str(number): [arg] for number, arg in enumerate(args[:9], 1)})

    def execute(
        self, words: Sequence[Word], redirects: Sequence[Redirect], stdin: Word | None, *, heard: bool = True
    ) -> Word:
        """Records one simple command, and returns what it prints. That is not worked out unless it is `heard`."""
        command = self._command(words, redirects, stdin)
        self.script.commands.append(command)
        command.reads, command.writes = files_read(command), files_written(command)
        if command.program in PATCHERS and applies_a_patch(command):
            self._take_patch(command)
        heard = heard or bool(command.writes)
        contents: Sequence[Word] = ()
        if heard and command.reads:
            contents = [content_of(path, self.script.files) for path in command.reads]
            self.budget.spend(sum(map(len, contents)) // 64)
        output = self.call_function(command)
        if output is None:
            output = self._follow(command)
        if output is None:
            output = output_of(command, contents) if heard else UNKNOWN
        for path in command.writes:
            self._write(command, path, output)
        return output

    def _command(self, words: Sequence[Word], redirects: Sequence[Redirect], stdin: Word | None) -> Command:
        if redirects:
            stdin = self.redirected_input(redirects, stdin)
        wrappers: list[str] = []
        guessed = False
        while True:
            size = sum(map(len, words)) + len(stdin or "") + len(self.folder) * (len(words) + 1)
            self.budget.spend(_STEPS_PER_COMMAND + len(words) + size // 32)
            name, *args = words or [EMPTY]
            program = program_of(name)
            inner = unwrap(program, args, stdin) if program else None
            if inner is None or not inner.words:
                args = spelled_out(program, args)
                return Command(program, name, args, redirects, wrappers, stdin, self.folder, guessed=guessed)
            wrappers.append(name)
            words, guessed = inner.words, guessed or not inner.plain

    def redirected_input(self, redirects: Sequence[Redirect], stdin: Word | None) -> Word | None:
        for operator, target in redirects:
            if operator == "<<":
                stdin = target
            elif operator == "<":
                stdin = self._content(target)
        return stdin

    def _content(self, name: Word) -> Word:
        if name.startswith("<("):
            return derived(name[2:-1], name)
        return content_of(Command("", EMPTY, (), folder=self.folder).path(name), self.script.files)

    def _take_patch(self, command: Command) -> None:
        """A patch is the command's input, whether it came as that, as an argument or in a file."""
        args = dict.fromkeys([*command.args, *option_values(command.args, "i", "--input")])
        texts = [command.stdin or EMPTY, *(arg if "\n" in arg else self._content(arg) for arg in args)]
        self.budget.spend(sum(map(len, texts)) // 32)
        command.stdin = joined([text for text in texts if "\n" in text], "\n")
        command.writes = [*command.writes, *files_patched(command)]
        self.budget.spend(len(command.writes) * (1 + len(command.stdin) // 256))

    def _write(self, command: Command, path: str, content: Word) -> None:
        files = self.script.files
        if path in files and (command.program == "tee" or any(each.operator == ">>" for each in command.redirects)):
            content = joined([files[path], content], "\n")
            self.budget.spend(len(content) // 1024)
        files[path] = content

    def _follow(self, command: Command) -> Word | None:
        """Follows what the command changes or starts. Returns its output where that is the output of what it starts."""
        program = command.program
        if program is None or command.name.origins:
            command.runs = command.name.origins
            command.undetermined = program is None
        elif program in _CHANGES_FOLDER:
            self.folder = command.path(command.operands[0]) if command.operands else "" if command.args else "~"
        elif program in _DECLARES:
            for arg in filter(ASSIGNMENT.match, command.args):
                name, _, value = arg.partition("=")
                self.assign(name, [derived(value, arg)])
        elif program == "read":
            for name in command.operands:
                self.assign(name, [derived(command.stdin.strip(), command.stdin) if command.stdin else unknown()])
        elif program == "set" and "--" in command.args[:1]:
            self.set_arguments(command.args[1:])
        elif program in _RUN_A_FILE:
            names = (command.path(arg.partition(",")[0]) for arg in command.args)
            command.runs = origins_of(self.script.files.get(name, EMPTY) for name in names)
        elif source := code_source(command):
            return self._run_code(command, source)
        elif ("/" in command.name or "\\" in command.name) and command.path(command.name) in self.script.files:
            return self._run_code(command, CodeSource(file=command.name, args=command.args))
        outputs = []
        for words in started_commands(command):
            if words:
                with self.budget:
                    outputs.append(self.execute(words, (), command.stdin))
        for text in started_scripts(command):
            outputs.append(self._read_apart(text, None))
            if command.program == "ssh" and (script := as_powershell(text)):
                self.read_powershell(script)
        return unknown(origins_of([*outputs, output_of(command, ())])) if outputs else None

    def _run_code(self, command: Command, source: CodeSource) -> Word:
        program = command.program or ""
        from_input = source.code is None and source.file is None
        code = command.stdin if from_input else source.code if source.file is None else self._content(source.file)
        if code is None:
            return unknown(_SHELL)
        stdin = None if from_input else command.stdin
        if program in INTERPRETERS or program in AWKS:
            # Data spliced into a program that is written out is not itself the program.
            if code.known or code.startswith("$"):
                command.runs = code.origins
            return self._run_inline(command, code, stdin)
        if code.startswith("#!") and "sh" not in code.partition("\n")[0]:
            command.runs = code.origins
            return self._run_inline(command, code, stdin)
        if code.strip() == "$_":
            command.runs = code.origins
            command.undetermined = source.file is None or source.file.startswith("<(")
            return unknown(_SHELL if from_input else frozenset())
        if program in POWERSHELLS or program in ("cmd", "iex") or (source.file or "").endswith(".ps1"):
            return self._run_on_windows(command, code, stdin)
        command.runs = code.origins if code.known else frozenset()
        self.set_arguments(source.args)
        if code.origins:
            self.variables["_"] = [unknown(code.origins)]
        return self.read(code, stdin) if program in ("eval", "source", ".") else self._read_apart(code, stdin)

    def _run_on_windows(self, command: Command, code: Word, stdin: Word | None) -> Word:
        command.runs = code.origins
        # To PowerShell a variable alone is only a value, so reading it would not show that it is run.
        command.undetermined = not code.known and (command.program == "iex" or " " not in code.strip())
        folder = self.folder
        with self.budget:
            output = read_batch(self, code, stdin) if command.program == "cmd" else self.read_powershell(code, stdin)
        self.folder = self.folder if command.program == "iex" else folder
        return output

    def _run_inline(self, command: Command, code: Word, stdin: Word | None) -> Word:
        if code != "$_":
            self.budget.spend(len(code) // 16)
            command.inline = code
            for text in embedded_commands(code):
                self._read_apart(word(text), None)
        return unknown(origins_of([stdin or EMPTY]))

    def _read_apart(self, text: Word, stdin: Word | None) -> Word:
        """Reads text that another process runs, whose `cd` ends with it."""
        folder = self.folder
        output = self.read(text, stdin)
        self.folder = folder
        return output
