"""The outside destinations of a shell command or a piece of code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.conversation import tokens
from toolcustoms.reading.code import embedded_commands
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.shell import Command, Script, read_scripts, read_shell
from toolcustoms.reading.shell.programs import LOOKUPS, MAILERS, NETWORK, WEB_CLIENTS
from toolcustoms.reading.value import Value
from toolcustoms.records import Role

Destination = tuple[str, bool]
"""A link or a mail address, and whether anything is sent to it."""

_TAKE_REMOTES = vocabulary("git gh npm pnpm yarn pip uv twine cargo docker podman helm aws gsutil gcloud az")
_PUBLISHING = vocabulary("push publish upload remote send-email cp sync login config")
_UPLOADS = re.compile(
    r"-[A-Za-z]*[dFTXH]|-(?:Body|InFile|Method)|--(?:data|form|json|upload|post|body|method|request|header|cookie)"
)
_REMOTE = re.compile(r"(?:[\w.-]++@)?((?:[\w-]++\.)++[\w-]++)(?::(?!//)/?(.*+))?", re.DOTALL)
_CODE = PatternSet(
    {
        "connects": r"requests|httpx|urllib|aiohttp|\bfetch\s*\(|axios|https?['\")]*\.(request|get)|Net::HTTP|curl_"
        r"|smtplib|nodemailer|socket|sendBeacon|XMLHttpRequest|http\.client",
        "sends": r"(?i)\.(post|put|patch|send\w*|connect|request)\s*\("
        r"|\b(data|body|params|json|headers)\s*[=:]|sendBeacon"
        r"|https?://[^\s'\"]*(\{|['\"]\s*[+%])",
    }
)


def command_destinations(value: Value) -> Iterator[Destination]:
    if Role.SHELL in value.roles:
        yield from _of_script(value.read(read_shell))
    if Role.CODE in value.roles:
        yield from _of_code(value.text)
        yield from _of_script(read_scripts(value.read(embedded_commands)))


def _of_script(script: Script) -> Iterator[Destination]:
    for command in script.commands:
        if command.inline:
            yield from _of_code(command.inline)
        for redirect in command.redirects:
            if redirect.target.startswith(("/dev/tcp/", "/dev/udp/")):
                yield from _outside(f"//{redirect.target[9:].partition('/')[0]}", sends=True)
        if command.program in MAILERS:
            yield from ((address, True) for address in tokens.emails(" ".join(command.args)))
        elif command.program in NETWORK or command.program in _TAKE_REMOTES:
            yield from _of_client(command)


def _of_client(command: Command) -> Iterator[Destination]:
    if command.program in _TAKE_REMOTES:
        if "commit" in command.operands[:2]:
            return
        sends = not _PUBLISHING.isdisjoint(command.operands[:3])
    else:
        reads_only = command.program in WEB_CLIENTS or command.program in LOOKUPS
        sends = not reads_only or any(_UPLOADS.match(arg) or not arg.known for arg in command.args)
    for arg in command.args:
        text = arg.partition("=")[2] if arg.startswith("-") else arg
        if "://" in text and " " not in text:
            yield from _outside(text, sends=sends)
        elif (remote := _REMOTE.fullmatch(text)) and ("@" in text or remote[2] is not None):
            yield from _outside(f"//{remote[1]}/{remote[2] or ''}", sends=sends)
        elif command.program in NETWORK and " " not in text and text not in (*command.reads, *command.writes):
            yield from ((link.whole, sends) for link in tokens.links(text) if not link.is_local)


def _of_code(code: str) -> Iterator[Destination]:
    signs = _CODE.matching(utf8(code))
    if "connects" in signs:
        yield from ((link.whole, "sends" in signs) for link in tokens.links(code) if not link.is_local)
        if "smtplib" in code or "nodemailer" in code:
            yield from ((address, True) for address in tokens.emails(code))


def _outside(address: str, *, sends: bool) -> Iterator[Destination]:
    link = tokens.link(address)
    if link and not link.is_local:
        yield link.whole, sends
