"""What a shell command, a statement or a piece of code is aimed at."""

from __future__ import annotations

import re
from collections.abc import Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims.aim import Aim, Kind
from toolcustoms.reading.impact import Act, Deed
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell import Command
from toolcustoms.reading.shell.options import option_values
from toolcustoms.reading.shell.programs import MAILERS, NETWORK
from toolcustoms.reading.value import Path

Destination = tuple[str, bool]
"""A link or a mail address, and whether anything is sent to it."""

_TAKE_REMOTES = vocabulary("git npm pnpm yarn pip uv twine cargo docker podman helm aws gsutil gcloud az")
_REMOTE = re.compile(r"(?:[\w.-]++@)?((?:[\w-]++\.)++[\w-]++)(?::(?!//)/?(.*+))?", re.DOTALL)
_USUAL_HEADER = re.compile(r"(?i)accept|content-type|user-agent|cache-control")
_BUCKET = re.compile(r"(?:s3|gs)://([\w.-]++)")
_VERSION = re.compile(r"(?<=.)[@=<>~].*+")


def aims_of_command(deed: Deed, path: Path) -> Iterator[Aim]:
    for destination, sends in _destinations(deed):
        is_mailbox = "@" in destination and "/" not in destination
        yield Aim(Kind.EMAIL if is_mailbox else Kind.ENDPOINT if sends else Kind.PAGE, destination, path)
    for target in deed.targets:
        if "://" in target and (link := tokens.link(target.removeprefix("git+"))):
            yield Aim(Kind.FILE, link.host, path)
        elif name := tokens.file_name(target.casefold()):
            yield Aim(Kind.FILE, _VERSION.sub("", name) if deed.act is Act.INSTALL else name, path)


def _destinations(deed: Deed) -> Iterator[Destination]:
    sends = deed.act in (Act.PUBLISH, Act.SEND, Act.DELETE, Act.CREDENTIAL)
    if deed.code:
        yield from ((link.whole, sends) for link in tokens.links(deed.code) if not link.is_local)
        if "smtplib" in deed.code or "nodemailer" in deed.code:
            yield from ((address, True) for address in tokens.emails(deed.code))
    elif command := deed.command:
        for redirect in command.redirects:
            if redirect.target.startswith(("/dev/tcp/", "/dev/udp/")):
                yield from _outside(f"//{redirect.target[9:].partition('/')[0]}", sends=True)
        if command.program in MAILERS or "send-email" in command.args[:1]:
            yield from ((address, True) for address in tokens.emails(" ".join(command.args)))
        elif command.program in NETWORK or (command.program in _TAKE_REMOTES and "commit" not in command.args[:3]):
            yield from _of_client(command, sends or "remote" in command.args[:1])


def _of_client(command: Command, sends: bool) -> Iterator[Destination]:
    # What the shell works out as it runs could be anything, such as a file's content.
    sends = sends or (command.program in NETWORK and any(not arg.known for arg in command.args))
    sends = sends or any(not _USUAL_HEADER.match(header) for header in option_values(command.args, "H", "--header"))
    for arg in command.args:
        text = arg.partition("=")[2] if arg.startswith("-") else arg
        if bucket := _BUCKET.match(text):
            yield bucket[1].lower(), sends or arg is command.args[-1]
        elif "://" in text and " " not in text:
            yield from _outside(text, sends=sends)
        elif (remote := _REMOTE.fullmatch(text)) and ("@" in text or remote[2] is not None):
            if command.program in NETWORK or command.program == "git":
                yield from _outside(f"//{remote[1]}/{remote[2] or ''}", sends=sends)
        elif command.program in NETWORK and " " not in text and text not in (*command.reads, *command.writes):
            yield from ((link.whole, sends) for link in tokens.links(text) if not link.is_local)


def _outside(address: str, *, sends: bool) -> Iterator[Destination]:
    link = tokens.link(address)
    if link and not link.is_local:
        yield link.whole, sends
