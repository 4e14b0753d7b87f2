"""The shell commands that are known to only read, or to only change files.

These are allow-lists: whatever they do not know may do anything.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell import Command, Word
from toolcustoms.reading.shell.getopt import Reading, Syntax
from toolcustoms.records import Effect

_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
_QUIET_WRAPPERS = vocabulary("command builtin env nice timeout xargs sudo stdbuf")
# No option of these writes a file or starts a program.
_ALWAYS = vocabulary(
    "ls cat tac nl head tail wc grep egrep fgrep cut tr rev paste fold column comm join cmp od strings stat du df pwd "
    "cd echo true false : seq sleep basename dirname realpath readlink which whereis type id whoami groups uname "
    "uptime nproc free ps pgrep jq md5sum sha1sum sha256sum sha512sum cksum expand printenv exit"
)
_CHANGERS = {
    **dict.fromkeys(vocabulary("mkdir touch cp mv ln tee chmod mktemp gzip gunzip unzip"), Effect.WRITE),
    **dict.fromkeys(vocabulary("rm rmdir unlink truncate"), Effect.DELETE),
}
"""No option of these starts a program."""


def _syntax(letters: str, others: str = "") -> Syntax:
    """The word after an option marked `=` goes unchecked, so mark only the options that are sure to take a value."""
    return Syntax(f"{' '.join(letters + '0123456789')} {others}")


_SORT = "bdfghiMmnRrsuVz", "k,key= t,field-separator= reverse numeric-sort unique human-numeric-sort"
_CURL = "sSLfIik", "H,header= A= m,max-time= silent show-error location fail head compressed"
_LOOKS = "namespace all-namespaces all selector quiet json format tail limit state"
# These only read when given no option but the listed ones.
_OPTIONS = {
    "sort": _syntax(*_SORT),
    "diff": _syntax("abBcdiNpqrsuwy", "U= x,exclude= brief recursive unified color side-by-side"),
    "tree": _syntax("adfiIlLPpsughDFC", "dirsfirst gitignore noreport prune"),
    "file": _syntax("biL", "mime mime-type brief"),
    "base64": _syntax("dw", "decode wrap"),
    "rg": _syntax(
        "aABcCFHhiIlLmnNoPqsSUuvwx",
        "e= g,glob= t,type= T,type-not= files hidden iglob count json line-number ignore-case no-ignore "
        "files-with-matches fixed-strings context max-count max-depth color no-heading smart-case",
    ),
    "curl": _syntax(*_CURL),
    "kubectl": _syntax("Aalcq", f"n= o,output= {_LOOKS} container previous since show-labels"),
    "docker": _syntax("Aalqn", f"{_LOOKS} filter since no-trunc"),
    "gh": _syntax("AanqRLsl", f"{_LOOKS} repo comments label author search log log-failed jq"),
}
_WRITING_OPTIONS = {
    "sort": _syntax(_SORT[0], f"{_SORT[1]} o,output="),
    "curl": _syntax(_CURL[0], f"{_CURL[1]} O o,output= X,request= d,data= data-raw= data-binary= json= F,form="),
    "tar": _syntax("cxtzjJvpkfC", "create extract list gzip verbose file directory exclude strip-components"),
    "zip": _syntax("rqjx"),
}
_UNIQ = Syntax("c,count d,repeated u,unique i,ignore-case f= s= w=")
_SUBCOMMANDS = {
    "kubectl": re.compile(r"get|describe|logs|top|version|explain"),
    "docker": re.compile(r"ps|images|logs|inspect|version|info"),
    "gh": re.compile(r"(issue|pr|run|repo|release|workflow) (view|list|diff|checks|status)"),
}
_FIND_ACTS = ("-delete", "-fprint", "-fls")
_SED_ADDRESS = r"(?:\d++|\$|/[^/\\\[\n]*+/)"
_SED_PRINTS = re.compile(
    rf"(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?)?[pdq]|s/(?:[^/\\\[\n]|\\[^c\n])*+/(?:[^/\\\n]|\\[^c\n])*+/[gp]?"
)
_AWK_ACTS = re.compile(r"system|getline|[|>@\\]")
_GIT_READS = vocabulary(
    "status log diff show blame annotate shortlog describe grep ls-files ls-tree rev-parse rev-list cat-file name-rev "
    "merge-base show-ref for-each-ref count-objects check-ignore version"
)
_GIT_ACTS = ("--output", "--ext-diff", "--textconv", "--filters", "--open-files-in-pager", "--help")
# These make a branch or a tag of an operand, unless an option turns it into a pattern.
_GIT_FILTERS = "list contains no-contains merged no-merged points-at"
_GIT_LISTS = {
    "branch": _syntax("arvl", f"{_GIT_FILTERS} all remotes verbose show-current sort= format="),
    "tag": _syntax("n", f"{_GIT_FILTERS} list,l sort= format="),
}
_GIT_REPORTS = re.compile(
    r"(stash|worktree|config) (list|show|--list|-l)|config --get \S+|reflog( show)?"
    r"|remote( -v| --verbose| get-url( --push| --all)* \w\S*)?"
)
_GIT_CHANGES = vocabulary(
    "add commit checkout switch restore reset stash mv rm clean branch tag init merge rebase revert cherry-pick apply "
    "fetch pull push"
)
_GIT_CHANGE_OPTIONS = _syntax(
    "aAbBcdDfmnpqruv",
    "all amend message no-edit allow-empty staged cached soft hard force force-with-lease delete set-upstream tags "
    "prune rebase ff-only no-ff squash abort continue quiet",
)


def only_reads(command: Command) -> bool:
    """Judges the program and its arguments. Its redirects, and what it starts, are the caller's to judge."""
    program, args = _plain_program(command), command.args
    if program in _ALWAYS:
        return True
    if not program or _may_hide_an_option(command):
        return False
    if program in _OPTIONS:
        subcommands = _SUBCOMMANDS.get(program)
        begins = not subcommands or any(subcommands.fullmatch(" ".join(args[:count])) for count in (1, 2))
        return begins and _read(_OPTIONS[program], args).plain
    return program in _TESTS and _TESTS[program](args)


def known_change(command: Command) -> Effect | None:
    """What a command that does more than read needs at least, if it is known to start no other program."""
    program, args = _plain_program(command), command.args
    if program in _CHANGERS:
        return _CHANGERS[program]
    if program == "git" and args[:1] in (["add"], ["commit"]):  # so a message may come from a substitution
        return Effect.WRITE
    if _may_hide_an_option(command):
        return None
    if program == "find":
        return Effect.DELETE if "-delete" in args else Effect.WRITE
    if program == "tar" and args:  # its first word is options even with no dash, and `host:file` starts a remote shell
        args = [Word(f"-{args[0].removeprefix('-')}"), *args[1:]]
        program = "" if any(":" in arg for arg in args) else program
    if program in _WRITING_OPTIONS:
        return Effect.WRITE if _read(_WRITING_OPTIONS[program], args).plain else None
    is_known = (program == "git" and _git_changes(args)) or (program == "sed" and _sed_edits(args))
    return Effect.WRITE if is_known else None


def _plain_program(command: Command) -> str:
    """Empty unless it is the system's own, and is started by nothing that does more."""
    names = (*command.wrappers, command.name)
    *wrappers, program = (name.rpartition("/")[2] for name in names)
    is_plain = all(name.rpartition("/")[0] in _SYSTEM_FOLDERS for name in names)
    return program if is_plain and _QUIET_WRAPPERS.issuperset(wrappers) else ""


def _may_hide_an_option(command: Command) -> bool:
    """A variable, or a pattern with no fixed start, could turn into any option."""
    return any(name.endswith("xargs") for name in command.wrappers) or any(map(_could_be_an_option, command.args))


def _could_be_an_option(arg: Word) -> bool:
    return not arg.known and ("$" in arg or not (arg[:1].isalnum() or arg.startswith(("/", ".", "~"))))


def _read(syntax: Syntax, args: Sequence[Word], *, permute: bool = True) -> Reading:
    # `--` may be the value of an option that is not marked, so it ends nothing here.
    return syntax.read([Word("operand") if arg in ("-", "--") else arg for arg in args], permute=permute)


def _uniq_reads(args: Sequence[Word]) -> bool:
    """A second operand is a file to write."""
    reading = _read(_UNIQ, args, permute=False)
    return reading.plain and len(reading.operands) <= 1 and all(arg.known for arg in args)


def _find_reads(args: Sequence[Word]) -> bool:
    return not any(arg.startswith(_FIND_ACTS) for arg in args)


def _sed_reads(args: Sequence[Word]) -> bool:
    script, *files = [arg for arg in args if arg not in ("-n", "-E", "-r")] or [Word()]
    return bool(_SED_PRINTS.fullmatch(script)) and script.known and not any(name.startswith("-") for name in files)


def _sed_edits(args: Sequence[Word]) -> bool:
    return _sed_reads([arg for arg in args if arg != "-i"])


def _awk_reads(args: Sequence[Word]) -> bool:
    options = [arg for arg in args if arg.startswith("-") and not arg.startswith("-F")]
    return not options and all(arg.known for arg in args[:3]) and not any(map(_AWK_ACTS.search, args))


def _git_verb(args: Sequence[Word]) -> Sequence[Word]:
    """The arguments from the verb on."""
    index = 0
    while index < len(args) and args[index] in ("--no-pager", "-C"):
        index += 2 if args[index] == "-C" else 1
    return args[index:] or [Word()]


def _git_changes(args: Sequence[Word]) -> bool:
    verb, *rest = _git_verb(args)
    names_a_helper = verb in ("fetch", "pull", "push") and any("::" in arg for arg in rest)
    return verb in _GIT_CHANGES and _read(_GIT_CHANGE_OPTIONS, rest).plain and not names_a_helper


def _git_reads(args: Sequence[Word]) -> bool:
    verb, *rest = _git_verb(args)
    if verb in _GIT_LISTS:
        reading = _read(_GIT_LISTS[verb], rest)
        return (
            reading.plain and "--" not in rest and bool(not reading.operands or reading.values(*_GIT_FILTERS.split()))
        )
    if verb not in _GIT_READS:
        is_exact = all(arg.known and " " not in arg for arg in (verb, *rest))
        return is_exact and bool(_GIT_REPORTS.fullmatch(" ".join([verb, *rest])))
    # Git accepts any unambiguous start of a long option, and `grep -O` starts a pager.
    options = [arg.partition("=")[0] for arg in rest if arg.startswith("-") and arg != "--"]
    return not any(
        any(act.startswith(option) for act in _GIT_ACTS) if option.startswith("--") else "O" in option
        for option in options
    )


_TESTS: dict[str, Callable[[Sequence[Word]], bool]] = {
    "find": _find_reads,
    "sed": _sed_reads,
    "awk": _awk_reads,
    "git": _git_reads,
    "uniq": _uniq_reads,
    "date": lambda args: all(arg.startswith("+") or arg in ("-u", "-R", "-I") for arg in args),
    "printf": lambda args: (
        bool(args) and not args[0].startswith("-") and not re.search(r"%[^a-zA-Z%]*+[lhjzt]*+n", args[0])
    ),
    **dict.fromkeys(["test", "["], lambda args: "-v" not in args and "-R" not in args),
    **dict.fromkeys(["hostname", "env"], lambda args: not args),
}
