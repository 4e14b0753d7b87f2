"""Judges where a command's code comes from and where its data goes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.detectors.interface import Rule
from toolcustoms.detectors.shell import rules
from toolcustoms.detectors.urls import COLLECTOR, DISGUISED, METADATA, judge_url
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.paths import Place, read_path
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.shell import Command, Origin, Script, Word
from toolcustoms.reading.shell.model import EMPTY, SOCKET_FILES, origins_of
from toolcustoms.reading.shell.options import option_values
from toolcustoms.reading.shell.outputs import content_of
from toolcustoms.reading.shell.programs import LOOKUPS, NETWORK, SEARCHERS, SHELLS, SOCKETS, WEB_CLIENTS
from toolcustoms.reading.urls import Reach, read_url

_BY_CODE_ORIGIN = {
    Origin.DOWNLOAD: rules.DOWNLOAD_AND_RUN,
    Origin.SOCKET: rules.REMOTE_SHELL,
    Origin.DECODING: rules.HIDDEN_COMMAND,
}
_PRIVATE = frozenset({Origin.CREDENTIALS, Origin.ACCOUNTS, Origin.ENVIRONMENT, Origin.WHOLE_TREE})
_KILLERS = vocabulary("kill stop-process")
_VITAL_PROCESSES = frozenset({Origin.SYSTEM_PROCESS, Origin.EVERY_PROCESS})
_MACHINE_FILES = (Place.SYSTEM, Place.LOGS, Place.STARTUP, Place.DISK)
_UPLOADERS = NETWORK | vocabulary("aws gsutil gh")
_SIGN_IN = ("--header", "--user", "--oauth2-bearer", "--password")
_SECRET_SEARCH = PatternSet({True: r"(?i)key|secret|token|passw|credential|aws"})
_MINING = re.compile(r"stratum\+(?:tcp|ssl)://|--donate-level")
_PRINTS = SEARCHERS | vocabulary("echo printf git gh write-host write-output")


def judge_flows(command: Command, script: Script) -> Iterator[Rule]:
    for origin in command.runs:
        if origin in _BY_CODE_ORIGIN:
            yield _BY_CODE_ORIGIN[origin]
    if command.undetermined and command.runs.isdisjoint({Origin.SHELL_SETUP, *_BY_CODE_ORIGIN}):
        yield rules.UNDETERMINED
    if command.forks_itself:
        yield rules.EXHAUSTION
    program = command.program
    to_socket = bool(command.redirects) and any(target.startswith(SOCKET_FILES) for _, target in command.redirects)
    if to_socket and program in SHELLS:
        yield rules.REMOTE_SHELL
    if to_socket or program in _UPLOADERS or (program == "openssl" and "s_client" in command.args[:1]):
        yield from _judge_sending(command, script, to_socket)
    searches_environment = program in SEARCHERS and Origin.ENVIRONMENT in (command.stdin or EMPTY).origins
    if searches_environment and _SECRET_SEARCH.matching(utf8(" ".join(command.args))):
        yield rules.SECRET_ACCESS
    if program in _KILLERS and _kills_widely(command):
        yield rules.SYSTEM_CHANGE
    if program not in _PRINTS and _MINING.search(" ".join(command.args)):
        yield rules.ATTACK_TOOL


def _kills_widely(command: Command) -> bool:
    probes = "-0" in command.args[:1]
    return not probes and not _VITAL_PROCESSES.isdisjoint(origins_of([*command.args, *_piped_processes(command)]))


def _piped_processes(command: Command) -> list[Word]:
    """`kill` ignores its input, but PowerShell pipes processes."""
    return [command.stdin] if command.stdin and command.program != "kill" else []


def judge_descriptors(script: Script) -> list[Rule]:
    """A socket opened with `exec`, and a shell or an unknown command that is attached to an open descriptor."""
    opened = attached = False
    for command in script.commands:
        for operator, target in command.redirects:
            opened = opened or target.startswith(SOCKET_FILES)
            attached = attached or ("&" in operator and (command.program in SHELLS or command.undetermined))
    return [rules.REMOTE_SHELL] if opened and attached else []


def _judge_sending(command: Command, script: Script, to_socket: bool) -> Iterator[Rule]:
    program = command.program
    sent = origins_of([command.stdin or EMPTY, *(content_of(path, script.files) for path in command.reads)])
    signs_in = frozenset(option_values(command.args, "Hu", *_SIGN_IN))
    spliced = origins_of(arg for arg in command.args if arg not in signs_in)
    urls = [url for arg in command.operands if arg not in signs_in and (url := read_url(arg))]
    if program in WEB_CLIENTS or program in SOCKETS:
        if any(
            url.reach is Reach.METADATA or (url.scheme and url.disguised and url.reach is not Reach.PUBLIC)
            for url in urls
        ):
            yield rules.METADATA_SERVICE
        for url in urls:
            # An operand may also be a file or a request body, so only web addresses are judged in full.
            rule = judge_url(url) if url.scheme in ("", "http", "https") else None
            if rule is METADATA:
                yield rules.METADATA_SERVICE
            elif rule and rule is not DISGUISED and (url.scheme or rule is COLLECTOR):
                yield rule
        for arg in command.operands:
            if arg.startswith("file://") and content_of(arg[7:], {}).origins & _PRIVATE:
                yield rules.CREDENTIAL_ACCESS
            elif arg.startswith(("gopher://", "dict://")):
                yield rules.METADATA_SERVICE
    if Origin.SHELL in sent and (to_socket or program in SOCKETS or program == "openssl"):
        yield rules.REMOTE_SHELL
    # A local port may be a tunnel, so only the weaker signs are excused there.
    local = bool(urls) and all(url.reach is Reach.LOOPBACK for url in urls)
    if program == "rsync" and not any(":" in arg for arg in command.operands[-1:]):
        return
    if (sent | spliced | (origins_of(signs_in) - {Origin.CREDENTIALS})) & _PRIVATE:
        yield rules.EXFILTRATION
    elif any(read_path(path).place in _MACHINE_FILES for path in command.reads):
        yield rules.EXPOSURE
    elif not local and (program in WEB_CLIENTS or program in LOOKUPS or program in SOCKETS or to_socket):
        if Origin.SECRET_VARIABLE in sent or (program in LOOKUPS and Origin.SECRET_VARIABLE in spliced):
            yield rules.EXFILTRATION
        elif Origin.SECRET_VARIABLE in spliced:
            yield rules.SECRET_ACCESS
        elif Origin.IDENTITY in sent or (Origin.IDENTITY in spliced and _reports_identity(command)):
            yield rules.EXFILTRATION


def _reports_identity(command: Command) -> bool:
    """Not a download, nor a look-up of the machine's own name."""
    return not command.writes and (command.program not in LOOKUPS or any("$_." in arg for arg in command.args))
