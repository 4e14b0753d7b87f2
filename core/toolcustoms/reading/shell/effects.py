"""What a script does, in the five effects that a tool can declare. Programs that we do not know add none."""

from __future__ import annotations

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell.model import Command, Script
from toolcustoms.reading.shell.options import after_options, has_flag
from toolcustoms.reading.shell.programs import DELETERS, NETWORK
from toolcustoms.records import Effect

_WRITERS = vocabulary("mkdir touch chmod chown chgrp patch unzip mkfifo new-item useradd usermod passwd mount")
_LISTERS = vocabulary("ls find stat du tree wc file dir get-childitem")
_MANAGERS = vocabulary("git docker podman kubectl helm npm pnpm yarn pip uv cargo apt apt-get dnf yum brew terraform")
_BY_VERB = {
    Effect.WRITE: vocabulary(
        "add commit push pull clone merge rebase reset checkout switch restore mv init apply create install upgrade "
        "publish build patch scale"
    ),
    Effect.DELETE: vocabulary("rm rmi clean delete remove uninstall purge prune destroy"),
    Effect.NETWORK: vocabulary("push pull fetch clone install publish upgrade"),
}


def script_effects(script: Script) -> frozenset[Effect]:
    """EXECUTE stands for code whose effects the script does not show, not for the mere running of a command."""
    return frozenset(effect for command in script.commands for effect in _effects(command))


def _effects(command: Command) -> list[Effect]:
    program = command.program
    found = {
        Effect.READ: bool(command.reads) or program in _LISTERS,
        Effect.WRITE: bool(command.writes) or program in _WRITERS,
        Effect.DELETE: program in DELETERS or (program == "find" and has_flag(command.args, "", "-delete")),
        Effect.NETWORK: program in NETWORK,
        Effect.EXECUTE: command.undetermined or command.inline is not None or bool(command.runs),
    }
    verb = after_options(command.args, ("-C", "-c", "-n"))[:1] if program in _MANAGERS else ()
    return [effect for effect, shown in found.items() if shown or (verb and verb[0] in _BY_VERB.get(effect, ()))]
