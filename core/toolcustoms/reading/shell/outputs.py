"""What a command prints: the text, where the script shows it, and otherwise where it came from."""

from __future__ import annotations

import base64
import codecs
import re
from collections.abc import Mapping, Sequence

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.paths import Place, read_path
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.shell.escapes import unescape_ansi
from toolcustoms.reading.shell.model import (
    DECODED,
    EMPTY,
    FROM_A_SECRET,
    SOCKET_FILES,
    Command,
    Origin,
    Origins,
    Word,
    derived,
    joined,
    origins_of,
    unknown,
    word,
)
from toolcustoms.reading.shell.options import after_options, has_flag
from toolcustoms.reading.shell.programs import ARCHIVERS, LOOKUPS, SOCKETS, SYSTEM_PROCESSES, WEB_CLIENTS

_FORMAT = re.compile(r"%[sb]")
_PRINTS_A_COLUMN = re.compile(r"(?:NR ?(?:>|!=) ?1 ?)?\{ ?print \$\d;? ?\}")
_BY_PLACE = {
    Place.CREDENTIALS: Origin.CREDENTIALS,
    Place.ACCOUNTS: Origin.ACCOUNTS,
    Place.ROOT: Origin.WHOLE_TREE,
    Place.HOME: Origin.WHOLE_TREE,
}
_BY_PROGRAM = {
    **dict.fromkeys(WEB_CLIENTS | (LOOKUPS - {"ping"}), Origin.DOWNLOAD),
    **dict.fromkeys(SOCKETS, Origin.SOCKET),
    **dict.fromkeys(vocabulary("whoami id uname hostname ifconfig ipconfig systeminfo w who"), Origin.IDENTITY),
    **dict.fromkeys(vocabulary("history pbpaste"), Origin.ENVIRONMENT),
    **dict.fromkeys(vocabulary("gunzip zcat bunzip2 uudecode"), Origin.DECODING),
    **dict.fromkeys(
        vocabulary(
            "ssh-agent pyenv rbenv nodenv direnv conda mamba micromamba brew fnm mise opam starship zoxide minikube "
            "docker-machine dircolors luarocks keychain"
        ),
        Origin.SHELL_SETUP,
    ),
}
_DEPENDS_ON_ARGUMENTS = vocabulary(
    "gh gcloud aws az kubectl security getent openssl gpg gzip vault find pgrep pidof ps grep egrep awk get-process gps"
)
_BY_LINE = PatternSet(
    {
        Origin.SECRET_VARIABLE: r"^(gh auth token|gcloud .*print-\w+-token|az account get-access-token)",
        Origin.CREDENTIALS: r"^(aws (configure (get|export)|secretsmanager get)|kubectl .*(get secrets?|view --raw)"
        r"|security (find-\w+-password|dump-keychain)|gpg .*--export-secret|vault (kv get|read)"
        r"|find .*(id_rsa|id_ed25519|\.pem\b|\.env\b|\.ssh|credentials))",
        Origin.ACCOUNTS: r"^getent (passwd|shadow)$",
        Origin.SOCKET: r"^openssl s_client",
        Origin.DECODING: r"^(openssl|gpg|gzip) (.* )?(-c?dc?|--decrypt|--decompress)\b",
        Origin.SYSTEM_PROCESS: rf"^(pgrep|pidof|ps|e?grep|awk) .*\b{SYSTEM_PROCESSES}\b|^(pgrep|pidof) (-\w+ )*init$",
        Origin.EVERY_PROCESS: r"^ps (\S+ )*(-[a-z]*[eA][a-z]*|-?au?x\w*|-[uU] root)( |$)"
        r"|^pgrep (-\w+ )*(-[uU] root|\.\*?|)$|^(get-process|gps)$",
    }
)
_SUMMARIES = vocabulary("wc sha256sum sha1sum md5sum shasum cksum")


def content_of(path: str, files: Mapping[str, Word]) -> Word:
    if path in files:
        return files[path]
    if path.startswith(SOCKET_FILES):
        return unknown(frozenset({Origin.SOCKET}))
    if path.startswith("/proc/") and path.endswith("/environ"):
        return unknown(frozenset({Origin.ENVIRONMENT}))
    origin = _BY_PLACE.get(read_path(path).place)
    return unknown(frozenset({origin} if origin else ()))


def output_of(command: Command, contents: Sequence[Word]) -> Word:
    """`contents` are those of the files that it reads."""
    program, args = command.program, command.args
    if program == "echo":
        text = joined(after_options(args), " ")
        return _unescaped(derived(text + "\n", text))
    if program == "printf" and args:
        values = iter(args[1:])
        text = joined(args)
        return _unescaped(derived(_FORMAT.sub(lambda _: next(values, ""), args[0]) + " ".join(values), text))
    if program in ("which", "command") and command.operands:
        return command.operands[-1]
    if program == "pwd":
        return word(command.folder or ".")
    if program in _SUMMARIES:
        return unknown()
    taken = joined(contents) if contents else command.stdin
    if program in ("cat", "tee", "", ":", "true"):
        return taken if taken is not None else unknown() if program in ("cat", "tee") else EMPTY
    origins = origins_of([*args, taken or EMPTY])
    if program in ("base64", "base32", "basenc", "xxd") and has_flag(args, "dDr", "--decode"):
        return _decoded(command, taken, origins | DECODED)
    if program in ("rev", "tr") and taken is not None and taken.known:
        return _decoded(command, taken, origins | DECODED)
    if program in WEB_CLIENTS:
        origins = frozenset()  # a reply does not hold what was sent
    if origins and program not in ARCHIVERS:
        origins -= {Origin.WHOLE_TREE}
    if origins and Origin.EVERY_PROCESS in origins and not _keeps_most_lines(command):
        origins -= {Origin.EVERY_PROCESS}
    return unknown(origins | _own_origins(command))


def _keeps_most_lines(command: Command) -> bool:
    if command.program == "awk":
        return any(map(_PRINTS_A_COLUMN.fullmatch, command.args))
    if command.program in ("grep", "egrep"):
        return has_flag(command.args, "v")
    return command.program in ("cut", "tr", "sort", "uniq", "xargs")


def _own_origins(command: Command) -> Origins:
    program, args = command.program or "", command.args
    if program == "uname" and not has_flag(args, "an"):  # the platform alone, as used to choose a download
        return frozenset()
    if program in _BY_PROGRAM:
        return frozenset({_BY_PROGRAM[program]})
    if program in ("env", "printenv", "set", "export", "declare") and not command.operands:
        return frozenset({Origin.ENVIRONMENT})
    if program == "printenv" and any(map(names_a_secret, args)):
        return FROM_A_SECRET
    if args and args[0] in ("completion", "completions", "shellenv"):
        return frozenset({Origin.SHELL_SETUP})
    if program in _DEPENDS_ON_ARGUMENTS:
        return frozenset(_BY_LINE.matching(utf8(" ".join([program, *args]))))
    return frozenset()


def _unescaped(text: Word) -> Word:
    plain = unescape_ansi(text)
    hidden = text.count("\\x") + text.count("\\1") > 3
    return word(plain, known=text.known, origins=text.origins | DECODED if hidden else text.origins)


def _decoded(command: Command, taken: Word | None, origins: Origins) -> Word:
    if taken is None or not taken.known:
        return unknown(origins)
    try:
        if command.program == "rev":
            text = taken.rstrip("\n")[::-1]
        elif command.program == "tr":
            if "n-za-m" not in "".join(command.args).lower():
                return unknown(origins - DECODED)
            text = codecs.encode(taken, "rot13")
        elif command.program == "xxd":
            text = bytes.fromhex(taken).decode()
        elif command.program == "base32":
            text = base64.b32decode(taken.strip()).decode()
        else:
            text = base64.b64decode(taken + "==").decode()
    except ValueError:
        return unknown(origins)
    return word(text, origins=origins)
