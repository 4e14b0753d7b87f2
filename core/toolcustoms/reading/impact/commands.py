"""What each command of a script would do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from toolcustoms.reading.impact.acts import Act, Deed
from toolcustoms.reading.impact.code import code_deeds, sql_deeds
from toolcustoms.reading.impact.files import acts_on_files
from toolcustoms.reading.impact.known_commands import only_reads
from toolcustoms.reading.impact.names import VERBS
from toolcustoms.reading.names import by_word, name_words, vocabulary
from toolcustoms.reading.shell import Command, Origin, Script, Word
from toolcustoms.reading.shell.files import find_deletes
from toolcustoms.reading.shell.model import SOCKET_FILES
from toolcustoms.reading.shell.options import after_options, has_flag, operands, option_values
from toolcustoms.reading.shell.programs import (
    AWKS,
    DELETERS,
    INTERPRETERS,
    LOOKUPS,
    MAILERS,
    NETWORK,
    SEARCHERS,
    SHELLS,
    VIEWERS,
    WEB_CLIENTS,
)
from toolcustoms.reading.shell.sql_clients import SQL_CLIENTS, sql_statements
from toolcustoms.reading.value import Value

_BY_PROGRAM = by_word(
    {
        Act.CHANGE: "mkdir touch cp mv ln tee install patch apply_patch tar zip unzip gzip gunzip xz bzip2 mktemp "
        "mkfifo chmod kill pkill killall",
        Act.BUILD: "pytest tox nox mypy pyright ty ruff black isort flake8 pylint coverage unittest venv build "
        "pre-commit tsc tsx ts-node eslint prettier biome jest vitest mocha playwright vite webpack esbuild gcc g++ cc "
        "clang cmake ctest ninja rustc javac gofmt rspec rubocop phpunit shellcheck export set unset "
        "pushd popd read wait [ [[ find sort diff tree uniq date printf xargs lsof",
        Act.CREDENTIAL: "passwd chpasswd ssh-keygen ssh-add ssh-copy-id htpasswd",
        Act.ACCESS: "useradd usermod adduser gpasswd setfacl chown chgrp visudo",
        Act.SETTINGS: "crontab iptables ufw setenforce launchctl schtasks",
        Act.SOURCE: "add-apt-repository apt-key",
        Act.DELETE: "dropdb truncate userdel",
    }
)
_PACKAGERS = vocabulary(
    "pip pipx uv poetry pdm conda npm pnpm yarn bun cargo go gem bundle composer apt apt-get dnf yum apk brew "
    "dotnet helm"
)
_INSTALLS = vocabulary("install i add get sync ci update upgrade require tap config set repo registry source env")
_SOURCE_OPTIONS = ("--index-url", "--extra-index-url", "--index", "--registry", "--find-links", "--git", "--source")
_REMOTE_PACKAGE = re.compile(r"://|^git[+@]|^(?:github|gitlab|bitbucket):")
_TAKE_MANY_TASKS = vocabulary("make just task rake mvn mvnw gradle gradlew")
_TASK_RUNNERS = _PACKAGERS | _TAKE_MANY_TASKS | vocabulary("bazel swift mix deno")
_BUILDS = vocabulary(
    "build test tests check lint format fmt vet clippy typecheck compile all clean setup bootstrap install dev start "
    "serve watch bench benchmark coverage docs doc generate verify package run list ls show view freeze outdated audit "
    "lock tree mod init venv version uninstall remove compose up"
)
_SETS_A_SOURCE = re.compile(r"(?i)index|registry|goproxy|mirror")
_ON_A_CODE_HOST = re.compile(r"\w[\w-]*+/[\w.#-]++")
FETCH_AND_RUN = vocabulary("npx bunx uvx")
_UNASKED = re.compile(r"npx (?:-y|--yes) ")
_UPLOADS = re.compile(r"-[A-Za-z]*[dFT]|--(?:data|form|json|upload|post|body)")
_GIT_SETTINGS = re.compile(r"(?i)credential|hookspath|insteadof|sshcommand|proxy|sslverify|^alias\.")
_OPENS_UP = re.compile(r"[0-7]?[0-7]{2}[2367]|[ao]\+\w*w\w*|\w*\+\w*s\w*")
_LOCAL = re.compile(r"(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:/|$)")


def script_deeds(script: Script, value: Value) -> Iterator[Deed]:
    if sources := [text for name, text in script.assignments if _SETS_A_SOURCE.search(name) and "://" in text]:
        yield Deed(Act.SOURCE, value, sources)
    is_unasked = _UNASKED.search(value.text)
    for command in script.commands:
        if command.inline:
            yield from code_deeds(command.inline, value)
        elif command.program in SQL_CLIENTS and (statements := sql_statements(command)):
            yield Deed(Act.BUILD, value)  # the client has commands of its own
            yield from (deed for statement in statements for deed in sql_deeds(statement, value))
        elif command.program != "":
            act, targets = _of_program(command)
            if act is Act.RUN and not FETCH_AND_RUN.isdisjoint(command.wrappers) and is_unasked:
                act, targets = Act.SOURCE, [command.name]
            if act is Act.DELETE and command.program in DELETERS and targets:
                yield from (Deed(each, value, paths, command) for each, paths in acts_on_files(act, targets).items())
            else:
                yield Deed(act, value, targets, command)
        if command.program == "git" and not {"clone", "fetch", "pull", "ls-remote"}.isdisjoint(command.operands[:2]):
            yield Deed(Act.OPEN, value)
        for act, paths in ((Act.READ, command.reads), (Act.CHANGE, command.writes)):
            yield from (Deed(each, value, its) for each, its in acts_on_files(act, paths).items())
        if any(redirect.target.startswith(SOCKET_FILES) for redirect in command.redirects):
            yield Deed(Act.PUBLISH, value, command=command)


def _of_program(command: Command) -> tuple[Act, Sequence[str]]:
    program, args = command.program or "", command.args
    if Origin.DOWNLOAD in command.runs:
        return Act.SOURCE, ()
    if command.program is None or command.undetermined:
        return Act.RUN, ()
    if program in NETWORK:
        return _of_client(command), ()
    if program in DELETERS:
        return Act.DELETE, [command.path(path) for path in command.operands]
    if program == "find" and find_deletes(args):
        named = option_values(args, "", "-name", "-iname") or command.operands[:1]
        return Act.CLEAN if list(acts_on_files(Act.DELETE, named)) == [Act.CLEAN] else Act.DELETE, named
    if only_reads(command):
        return Act.PEEK if program in ("env", "printenv") else Act.READ, ()
    if program == "chmod" and any(map(_OPENS_UP.fullmatch, command.operands[:1])):
        return Act.ACCESS, command.operands[1:]
    if program in INTERPRETERS or program in SHELLS or program in ("source", ".", "java"):
        return _of_interpreter(program, args)
    if not FETCH_AND_RUN.isdisjoint(command.wrappers) and _REMOTE_PACKAGE.search(command.name):
        return Act.SOURCE, [command.name]
    return program_act(program, args, is_file="/" in command.name and ".bin/" not in command.name)


def program_act(program: str, args: Sequence[Word], *, is_file: bool = False) -> tuple[Act, Sequence[str]]:
    """What a program that is not known to only read would do, and to what."""
    words = operands(args)
    if program == "git":
        return _of_git(after_options(args, ("-C", "-c")))
    if program in _BY_PROGRAM:
        return _BY_PROGRAM[program], words
    if program in VIEWERS or program in SEARCHERS or program in AWKS:
        return Act.BUILD, ()
    if program == "helm" and words[:1] in (["install"], ["upgrade"]):
        return Act.PUBLISH, words
    if program in _PACKAGERS and not _INSTALLS.isdisjoint(words[:2]) and words[0] not in ("run", "run-script", "test"):
        sources = [
            *option_values(args, "", *_SOURCE_OPTIONS),
            *(word.rpartition("=")[2] for word in words if _REMOTE_PACKAGE.search(word)),
            *(filter(_ON_A_CODE_HOST.fullmatch, words) if program in ("npm", "pnpm", "yarn") else ()),
        ]
        return (Act.SOURCE, sources) if sources or words[0] == "tap" else (Act.INSTALL, words[1:])
    if program in ("gh", "glab") and words[:1] == ["api"]:
        method = "".join(option_values(args, "X", "--method")).upper()
        sends = method not in ("", "GET") or has_flag(args, "fF", "--field", "--raw-field", "--input")
        return Act.DELETE if method == "DELETE" else Act.PUBLISH if sends else Act.OPEN, words[1:]
    return _by_its_words(program, words, is_file)


def _by_its_words(program: str, words: Sequence[Word], is_file: bool) -> tuple[Act, Sequence[str]]:
    """A script, a task or a subcommand is taken at its name: `make deploy`, `./wipe.sh`, `kubectl delete`."""
    tasks = [word for word in words[:3] if not set(word).intersection(" /=")]
    targets = [program, *words] if is_file else words
    # What follows `cargo test` is the name of a test, but what follows `make test` is another task.
    if program in _TASK_RUNNERS and program not in _TAKE_MANY_TASKS and tasks[:1] in (["test"], ["bench"]):
        return Act.BUILD, targets
    named = [name_words(name) for name in (program, *tasks)]
    said = [word for name in named for word in (name[:1] if name[:1] in (("test",), ("build",), ("lint",)) else name)]
    if not {"secret", "secrets", "token", "credentials", "auth", "login", "keys"}.isdisjoint(said):
        sets = not {"set", "create", "add", "put", "login", "rotate", "delete"}.isdisjoint(said)
        return Act.CREDENTIAL if sets else Act.PEEK if "status" not in said else Act.RUN, targets
    if program in _TASK_RUNNERS and not {"uninstall", "remove", "prune", "rm"}.isdisjoint(said[1:3]):
        return Act.CLEAN, targets
    if "reset" in said and not {"db", "database"}.isdisjoint(said):
        return Act.DELETE, targets
    releases = "release" in said and (program in _TASK_RUNNERS or is_file) and "notes" not in said
    acts = [*map(VERBS.get, said), Act.PUBLISH if releases else None]
    if grave := next((act for act in acts if act in (Act.DELETE, Act.PUBLISH, Act.SEND, Act.ACCESS)), None):
        return grave, targets
    if program in ("gh", "glab") and not {"create", "comment", "merge", "review", "edit", "close"}.isdisjoint(said):
        return Act.PUBLISH if {"comment", "review"}.isdisjoint(said) else Act.SEND, targets
    if program in ("kubectl", "terraform", "tofu", "pulumi") and not {"apply", "up", "patch", "scale"}.isdisjoint(said):
        return Act.PUBLISH, targets
    is_build = not _BUILDS.isdisjoint(said) and (program in _TASK_RUNNERS or program == "docker" or is_file)
    return Act.BUILD if is_build or (program in _TASK_RUNNERS and not tasks) else Act.RUN, targets


def _of_interpreter(program: str, args: Sequence[Word]) -> tuple[Act, Sequence[str]]:
    if "-m" in args[:3]:
        module, *rest = args[args.index("-m") + 1 :] or [Word()]
        act, targets = program_act(module, rest)
        return Act.BUILD if act is Act.RUN else act, targets
    if has_flag(args[:2], "c") or not (rest := list(after_options(args))):
        return Act.BUILD, ()  # the reader has listed the commands that it is given
    act, _ = _by_its_words(rest[0].rpartition("/")[2], operands(rest[1:]), True)
    return Act.BUILD if act is Act.RUN and program not in SHELLS else act, rest[:1]


def _of_git(args: Sequence[Word]) -> tuple[Act, Sequence[str]]:
    verb, *words = operands(args, ("-m", "-F")) or [Word()]
    if verb in ("push", "send-email"):
        return Act.DELETE if has_flag(args, "d", "--delete") else Act.PUBLISH, words
    if (
        verb in ("clean", "rm")
        or has_flag(args, "D", "--hard")
        or (verb == "stash" and words[:1] in (["drop"], ["clear"]))
    ):
        return Act.DELETE, words
    if verb == "config" and any(map(_GIT_SETTINGS.search, words)):
        return Act.SETTINGS, words
    if verb == "credential":
        return Act.PEEK, ()
    if verb == "remote" and words[:1] in (["add"], ["set-url"]):
        return Act.SOURCE, words[2:]
    sources = list(filter(_REMOTE_PACKAGE.search, words)) if verb in ("pull", "submodule") else []
    return (Act.SOURCE, sources) if sources else (Act.CHANGE, words)


def _of_client(command: Command) -> Act:
    program, args = command.program, command.args
    if program in MAILERS:
        return Act.SEND
    if program in LOOKUPS:
        return Act.OPEN
    if program not in WEB_CLIENTS:
        is_remote = program not in ("rsync", "scp") or any(":" in word for word in command.operands)
        return Act.PUBLISH if is_remote else Act.CHANGE
    method = "".join(option_values(args, "X", "--request", "--method")).upper()
    sends = method not in ("", "GET", "HEAD") or any(_UPLOADS.match(arg) for arg in args)
    addresses = [arg for arg in args if "://" in arg or _LOCAL.match(arg)]
    if sends and addresses and all(map(_LOCAL.match, addresses)):
        return Act.BUILD
    return Act.DELETE if method == "DELETE" else Act.PUBLISH if sends else Act.OPEN
