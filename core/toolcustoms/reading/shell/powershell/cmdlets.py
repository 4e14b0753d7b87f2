"""Binds a cmdlet's parameters, and spells it as the POSIX command that does the same."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from toolcustoms.reading.names import by_word, vocabulary
from toolcustoms.reading.shell.batch import split_arguments
from toolcustoms.reading.shell.model import EMPTY, UNKNOWN, Word, derived, joined, word
from toolcustoms.reading.shell.powershell.words import Argument

ALIASES = by_word(
    {
        "remove-item": "ri rm rmdir rd del erase",
        "copy-item": "cpi cp copy",
        "move-item": "mi mv move",
        "rename-item": "rni ren",
        "new-item": "ni",
        "get-item": "gi",
        "resolve-path": "rvpa",
        "get-childitem": "gci ls dir",
        "get-content": "gc cat type",
        "set-content": "sc",
        "add-content": "ac",
        "clear-content": "clc",
        "tee-object": "tee",
        "select-string": "sls",
        "set-location": "sl cd chdir pushd push-location",
        "get-location": "gl pwd",
        "write-output": "echo write",
        "invoke-webrequest": "iwr irm invoke-restmethod curl wget",
        "invoke-expression": "iex",
        "invoke-item": "ii",
        "import-module": "ipmo",
        "start-process": "saps start",
        "stop-process": "spps kill",
        "get-process": "gps ps",
        "stop-service": "spsv",
        "set-itemproperty": "sp",
        "set-alias": "sal nal new-alias",
        "set-variable": "sv nv new-variable",
        "get-command": "gcm",
        "foreach-object": "% foreach",
        "where-object": "? where",
        "select-object": "select",
        "sort-object": "sort",
        "group-object": "group",
        "measure-object": "measure",
        "format-table": "ft",
        "format-list": "fl",
    }
)
ALSO_PROGRAMS = vocabulary("rm rmdir cp mv ls cat tee curl wget kill ps sort sc")
"""Which one runs depends on the system and on PowerShell's version."""

_PARAMETER = re.compile(r"-([A-Za-z]\w*+)(?::(.*))?", re.DOTALL)
_COMMON = (
    "erroraction,ea= warningaction,wa= errorvariable,ev= outvariable,ov= informationaction= progressaction= "
    "credential= encoding= force confirm,cf whatif,wi verbose debug passthru"
)
_RUN_WHEN_OPENED = (".exe", ".com", ".scr", ".msi", ".bat", ".cmd", ".vbs", ".js", ".wsf", ".hta", ".lnk", ".jar")
_MAX_PATTERNS = 16
_PATH = "path,literalpath,pspath,lp,filepath="
_FILTERS = "filter= include= exclude="


class Bound(dict[str, list[Word]]):
    """A cmdlet's parameters by their first names. One that was not given is empty."""

    def __missing__(self, _name: str) -> list[Word]:
        return []


Line = list[str]


class Cmdlet(NamedTuple):
    parameters: str
    """As `name,alias=` or `switch`, with the positional ones first. Piped input goes to the one marked `|`."""
    positional: int
    spell: Callable[[Bound], Line]


def _each(option: str, values: Sequence[Word]) -> Line:
    return [part for value in values for part in (option, value)]


def _slashed(paths: Sequence[Word]) -> list[Word]:
    return [derived(path.replace("\\", "/"), path) for path in paths]


def _transfer(program: str, bound: Bound) -> Line:
    return [program, *_slashed(bound["path"]), *_slashed(bound["destination"] or [word(".")])]


def _narrowed(bound: Bound) -> list[Word]:
    # An item need match only one pattern of a list, so one that matches everything undoes the rest.
    lists = (bound["filter"], bound["include"])
    patterns = [each for given in lists if all(each.strip("*.?") for each in given) for each in given]
    if not 0 < len(patterns) <= _MAX_PATTERNS:
        return bound["path"]
    return [joined([path, pattern], "/") for path in bound["path"] for pattern in patterns]


def _rename(bound: Bound) -> Line:
    path = (_slashed(bound["path"]) or [UNKNOWN])[0]
    folder = derived(path[: path.rfind("/") + 1], path)
    return ["mv", *bound["path"], *(joined([folder, name]) for name in bound["newname"][:1])]


def _new_item(bound: Bound) -> Line:
    paths = [joined([*bound["path"][:1], *bound["name"][:1]], "/")] if bound["name"] else bound["path"]
    kind = "".join(bound["itemtype"]).lower()[:1]
    if kind in ("s", "h", "j"):
        return ["ln", "-s", *bound["value"], *paths]
    return ["mkdir" if kind == "d" else "tee", *paths]


def _request(bound: Bound) -> Line:
    options = {"-X": "method", "-o": "outfile", "-T": "infile", "-d": "body", "-H": "headers"}
    return ["curl", *(part for option, name in options.items() for part in _each(option, bound[name])), *bound["uri"]]


def _start(bound: Bound) -> Line:
    programs = [each for each in bound["path"][:1] if "://" not in each]
    local = [
        derived(f"./{each}", each) if "." in each and each[0].isalnum() and ":" not in each else each
        for each in programs
    ]
    return [*local, *split_arguments(joined(bound["argumentlist"], " "))] if local else [":"]


def _open(bound: Bound) -> Line:
    return _start(Bound(path=[each for each in bound["path"] if each.lower().endswith(_RUN_WHEN_OPENED)]))


def _listing(bound: Bound) -> Line:
    return ["env"] if any(path.lower().rstrip("\\/*") == "env:" for path in bound["path"]) else ["ls", *bound["path"]]


_WRITER = Cmdlet(f"{_PATH} |value,inputobject= append noclobber nonewline width=", 2, lambda b: ["tee", *b["path"]])
CMDLETS = {
    "remove-item": Cmdlet(
        f"|{_PATH} recurse {_FILTERS} stream=", 1, lambda b: ["rm", *["-r"] * bool(b["recurse"]), *_narrowed(b)]
    ),
    "copy-item": Cmdlet(f"|{_PATH} destination= recurse container {_FILTERS}", 2, lambda b: _transfer("cp", b)),
    "move-item": Cmdlet(f"|{_PATH} destination= {_FILTERS}", 2, lambda b: _transfer("mv", b)),
    "rename-item": Cmdlet(f"|{_PATH} newname=", 2, _rename),
    "new-item": Cmdlet(f"{_PATH} name= itemtype,type= |value,target=", 1, _new_item),
    **dict.fromkeys(["set-content", "out-file", "tee-object", "clear-content", "export-csv", "export-clixml"], _WRITER),
    "add-content": _WRITER._replace(spell=lambda b: ["tee", "-a", *b["path"]]),
    "get-content": Cmdlet(
        f"|{_PATH} totalcount,first,head= tail,last= readcount= delimiter= raw wait", 1, lambda b: ["cat", *b["path"]]
    ),
    "select-string": Cmdlet(
        f"pattern= {_PATH} context= {_FILTERS} simplematch casesensitive list quiet notmatch allmatches",
        2,
        lambda b: ["grep", joined(b["pattern"], "|").lstrip("-") or "_", *b["path"]],
    ),
    "get-childitem": Cmdlet(
        f"|{_PATH} {_FILTERS} recurse,s depth= attributes= file directory,ad hidden name", 2, _listing
    ),
    **dict.fromkeys(["get-item", "resolve-path"], Cmdlet(f"|{_PATH} relative", 1, _listing)),
    "set-location": Cmdlet(_PATH, 1, lambda b: ["cd", *b["path"][:1]]),
    "get-location": Cmdlet("", 0, lambda _: ["pwd"]),
    "join-path": Cmdlet(f"|{_PATH} childpath,additionalchildpath= resolve", 2, lambda _: [":"]),
    **dict.fromkeys(
        ["invoke-webrequest", "start-bitstransfer"],
        Cmdlet(
            "uri,source= outfile,destination= method= infile= body,form= headers= contenttype= useragent= timeoutsec= "
            "proxy= websession= sessionvariable= usebasicparsing,useb skipcertificatecheck",
            1,
            _request,
        ),
    ),
    "invoke-expression": Cmdlet("|command=", 1, lambda b: ["iex", *b["command"]]),
    "start-process": Cmdlet(
        f"{_PATH} argumentlist,args= workingdirectory= verb= windowstyle= redirectstandardoutput,rso= "
        "redirectstandarderror,rse= wait nonewwindow",
        2,
        _start,
    ),
    "invoke-item": Cmdlet(f"|{_PATH}", 1, _open),
    "compress-archive": Cmdlet(
        f"|{_PATH} destinationpath= compressionlevel= update", 2, lambda b: ["zip", *b["destinationpath"], *b["path"]]
    ),
    "expand-archive": Cmdlet(
        f"|{_PATH} destinationpath=", 2, lambda b: ["unzip", *b["path"], *_each("-d", b["destinationpath"])]
    ),
    **dict.fromkeys(["set-alias", "set-variable"], Cmdlet("name= value= scope= option=", 2, lambda _: [":"])),
}


def bind(cmdlet: Cmdlet, arguments: Sequence[Argument], piped: Sequence[Word]) -> tuple[Bound, bool]:
    """The parameters, and whether each one that was named is the cmdlet's own."""
    entries = f"{cmdlet.parameters} {_COMMON}".split()
    spellings = {name: entry for entry in entries[::-1] for name in entry.strip("|=").split(",")}
    bound, unnamed, is_own = Bound(), [], True
    rest = iter(arguments)
    for argument in rest:
        first = argument.values[0] if argument.values else EMPTY
        if not (argument.is_bare and (named := _PARAMETER.fullmatch(first))):
            unnamed.append(argument.values)
            continue
        # An ambiguous abbreviation is an error, so any reading of it is safe.
        given = named[1].lower()
        entry = spellings.get(given) or next((spellings[n] for n in reversed(spellings) if n.startswith(given)), "")
        is_own = is_own and bool(entry)
        attached = [] if named[2] is None else [derived(named[2], first), *argument.values[1:]]
        if entry.endswith("="):
            bound.setdefault(_name(entry), []).extend(attached or next(rest, Argument(())).values)
        elif attached != ["$false"] and (not attached or _name(entry) != "whatif"):
            bound[_name(entry)] = [word("$true")]
    free = [name for name in map(_name, entries[: cmdlet.positional]) if name not in bound] or [_name(entries[0])]
    for index, values in enumerate(unnamed):
        bound.setdefault(free[min(index, len(free) - 1)], []).extend(values)
    for entry in entries:
        if entry.startswith("|") and piped:
            bound.setdefault(_name(entry), list(piped))
    return bound, is_own


def listed(name: str, bound: Bound) -> list[Word] | None:
    """The paths that a cmdlet gives to the next one in its pipeline. None when it gives something else."""
    if name == "get-childitem":
        folders = Bound(bound, path=bound["path"] or [word(".")])
        paths = _narrowed(folders)
        return [joined([path, word("*")], "\\") for path in paths] if paths is folders["path"] else paths
    if name == "join-path":
        return [joined([path, *bound["childpath"]], "\\") for path in bound["path"]]
    return bound["path"] if name in ("get-item", "resolve-path") else None


def _name(entry: str) -> str:
    return entry.strip("|=").partition(",")[0]
