"""The files that a command reads and writes, as far as its arguments show."""

from __future__ import annotations

from collections.abc import Sequence

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patches import read_patch
from toolcustoms.reading.shell.model import EMPTY, Command, Redirect, Word
from toolcustoms.reading.shell.options import has_flag, operands, option_values
from toolcustoms.reading.shell.programs import ARCHIVERS, COPIERS, DELETERS, MAILERS, SEARCHERS, VIEWERS, WEB_CLIENTS
from toolcustoms.reading.shell.sql_clients import sql_statements
from toolcustoms.reading.sql.outlines import sql_effects
from toolcustoms.records import Effect

_UPLOAD_OPTIONS = ("--upload-file", "--post-file", "--body-file")
_SEARCH_VALUED = vocabulary("-A -B -C -m -g -t -F -v --include --exclude --exclude-dir --glob")
_GREP_VALUED = _SEARCH_VALUED - {"-v", "-F"}
_COPY_VALUED = vocabulary("-i -e -o -F -P -m --exclude --include")
_WRITERS = vocabulary("tee sponge truncate")
_COPIES = COPIERS | {"scp", "rsync"}
_MOVERS = vocabulary("mv move ren rename")
_GIT_ALTERS = vocabulary("rm mv restore checkout clone stash")
_INTO_FOLDER = {
    **dict.fromkeys(["cp", "install"], ("t", "--target-directory")),
    "tar": ("C", "--directory"),
    "unzip": ("d",),
}
_IN_PLACE = vocabulary("yq awk gawk ruby")
_MAY_ALTER = (
    DELETERS
    | _MOVERS
    | _IN_PLACE
    | _INTO_FOLDER.keys()
    | vocabulary("git find sqlite3 chmod chown chattr ln ed ex vi vim nvim nano sd gzip xz bzip2")
)
_ONLY_LOOKS = ("--check", "--stat", "--numstat", "--summary")
PATCHERS = vocabulary("patch git apply_patch applypatch")
_NOWHERE = ("/dev/null", "/dev/stdout", "/dev/stderr", "-", "")


def files_read(command: Command) -> list[str]:
    names = _arguments_read(command)
    if command.redirects:
        names = [*(target for operator, target in command.redirects if operator == "<"), *names]
    return list(map(command.path, names)) if names else []


def _arguments_read(command: Command) -> Sequence[str]:
    program, args = command.program, command.args
    if program in VIEWERS:
        return operands(args, ("-n", "-c", "-w") if program in ("head", "tail", "base64") else ())
    if program in SEARCHERS:
        return operands(args, _GREP_VALUED if program in ("grep", "rg") else _SEARCH_VALUED)[1:]
    if program in _COPIES:
        return operands(args, _COPY_VALUED if program in ("scp", "rsync", "install") else ())[:-1]
    if program in ARCHIVERS:
        names = operands(args, ("--exclude", "-x") if program == "zip" else ("--exclude", "-C"))
        return [] if _extracts(command) else [name for name in names if name not in _archive(command)]
    if program in WEB_CLIENTS:
        attached = [
            arg.partition("@")[2].partition(";")[0]
            for arg in args
            if arg.startswith(("@", "-d@")) or ("=@" in arg and "://" not in arg)
        ]
        return attached + option_values(args, "T" if program == "curl" else "", *_UPLOAD_OPTIONS)
    if program == "dd":
        return [arg[3:] for arg in args if arg.startswith("if=")]
    if program in MAILERS:
        return option_values(args, "aA", "--attach", "-attachments")
    if program == "openssl" and args and args[0] in ("enc", "base64"):
        return option_values(args, "", "-in")
    if program in ("aws", "gsutil", "rclone") and not {"cp", "sync", "copy", "rsync"}.isdisjoint(args[:2]):
        return command.operands[1:-1]
    return command.operands[2:] if program == "gh" and list(args[:2]) == ["gist", "create"] else ()


def files_written(command: Command) -> list[str]:
    names = _arguments_written(command)
    if command.redirects:
        names = [*(redirect.target for redirect in command.redirects if _writes_a_file(redirect)), *names]
    return [command.path(name) for name in names if name not in _NOWHERE] if names else []


def _writes_a_file(redirect: Redirect) -> bool:
    is_descriptor = redirect.operator == ">&" and redirect.target.isdigit()
    return ">" in redirect.operator and not is_descriptor


def _arguments_written(command: Command) -> Sequence[str]:
    program, args = command.program, command.args
    if program in _WRITERS:
        return operands(args, ("-s",))
    if program in _COPIES:
        *sources, target = command.operands or [EMPTY]
        inside = [f"{target.rstrip('/')}/{_base_name(source)}" for source in sources]
        is_folder = target.endswith("/") or target in ("~", ".")
        return inside if is_folder or not sources else [target]
    if program in WEB_CLIENTS:
        named = option_values(args, "O" if program == "wget" else "o", "--output", "--output-document")
        if named or not (program == "wget" or has_flag(args, "O", "--remote-name")):
            return named
        if any(arg.startswith("-") and arg.endswith("O-") for arg in args):
            return ()
        folder = "".join(f"{name.rstrip('/')}/" for name in option_values(args, "P", "--output-dir")[:1])
        return [folder + _base_name(url.partition("?")[0]) for url in command.operands if "/" in url]
    if program == "dd":
        return [arg[3:] for arg in args if arg.startswith("of=")]
    if program in ("sed", "perl") and any(arg.startswith(("-i", "-pi", "--in-place")) for arg in args):
        return [name for name in command.operands if name][1:]
    if program in ARCHIVERS and not _extracts(command):
        return _archive(command)
    if program == "sort":
        return option_values(args, "o", "--output")
    if program in ("openssl", "gpg", "base64"):
        return option_values(args, "o", "-out", "--output")
    return ()


def files_altered(command: Command) -> list[str]:
    """The files and folders that it removes, moves away or changes in place, beyond those that it plainly writes."""
    program, args = command.program, command.args
    if program not in _MAY_ALTER or (program == "git" and _GIT_ALTERS.isdisjoint(args)):
        return []
    names: Sequence[str] = command.operands
    if program in _MOVERS:
        names = names if has_flag(args, "t", "--target-directory") else names[:-1]
    elif program == "git":
        valued = ("-C", "-c", "--message", "-m") if "stash" in args else ("-C", "-c", "--message")
        verb, *names = operands(args, valued) or [EMPTY]
        only_the_index = has_flag(args, "", "--cached", "--staged") and not has_flag(args, "W", "--worktree")
        names = names if verb in _GIT_ALTERS and not only_the_index else ()
    elif program == "find":
        deletes = find_deletes(args)
        names = [*names[:1], *option_values(args, "", "-name", "-iname")] if deletes and "-not" not in args else ()
    elif program in _INTO_FOLDER:
        names = option_values(args, *_INTO_FOLDER[program]) if program != "tar" or _extracts(command) else ()
    elif program in _IN_PLACE:
        names = names if has_flag(args, "i", "--inplace", "--in-place") else ()
    elif program == "sqlite3":
        names = names[:1] if any(sql_effects(each) != {Effect.READ} for each in sql_statements(command)) else ()
    return list(map(command.path, names))


def find_deletes(args: Sequence[Word]) -> bool:
    return "-delete" in args or not DELETERS.isdisjoint(args)


def applies_a_patch(command: Command) -> bool:
    args = command.args
    if command.program != "git":
        return "--dry-run" not in args
    if "apply" not in args and "am" not in args:
        return False
    only_looks = has_flag(args, "", *_ONLY_LOOKS) and "--apply" not in args
    return operands(args, ("-C", "-c"))[:1] in (["apply"], ["am"]) and not only_looks


def files_patched(command: Command) -> list[str]:
    """What the patch on its input changes."""
    names = [change.path for change in read_patch(command.stdin or "")]
    if command.program == "patch":  # a file that is named overrides the headers
        names += operands(command.args, ("-i", "-p", "-d", "-F", "--input"))[:1]
    folder = "".join(f"{name}/" for name in option_values(command.args, "dC", "--directory"))
    return [command.path(name if name.startswith("/") else folder + name) for name in dict.fromkeys(names)]


def _base_name(path: str) -> str:
    return path.rpartition("/")[2]


def _extracts(command: Command) -> bool:
    mode = command.args[0] if command.args else ""
    return command.program == "tar" and not (mode == "--create" or (not mode.startswith("--") and "c" in mode))


def _archive(command: Command) -> Sequence[str]:
    args = command.args[:8]
    if command.program == "tar":
        return args[1:2] if args and args[0].isalpha() else option_values(args, "f", "--file")
    if command.program in ("7z", "7za"):  # its first operand is a verb
        return operands(args)[1:2]
    return operands(args)[:1] if command.program == "zip" else ()
