"""How a command is told which server to reach."""

from __future__ import annotations

import argparse
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from toolcustoms.cli import BadInput, Parser
from toolcustoms.gate import label, parse_json

STORE_VARIABLE = "TOOLCUSTOMS_STORE"
TOKEN_VARIABLE = "TOOLCUSTOMS_MCP_TOKEN"

_OUR_VARIABLES = ("TOOLCUSTOMS_", "VOUCH_PRIVATE_KEY")
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w++)\}")


@dataclass(frozen=True, kw_only=True, repr=False)
class Server:
    name: str | None
    command: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    """What its entry adds to our environment."""
    cwd: str | None = None
    url: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        """All that a person needs to see before it is started, less secrets."""
        if self.url:
            return label(self.url, 2000) + "".join(f" (sending the header {label(name)})" for name in self.headers)
        words = [*(f"{name}={value}" for name, value in self.env.items()), *self.command]
        return label(shlex.join(words) + (f" (in {self.cwd})" if self.cwd else ""), 100_000)


def add_server_options(parser: Parser) -> None:
    parser.add_argument("--url", help=f"a remote server, in place of a command; ${TOKEN_VARIABLE} is its bearer token")
    parser.add_argument("--header-env", action="append", default=[], metavar="HEADER=VARIABLE", help="repeatable")
    parser.add_argument("--name", help="the server's name in pins; default: the name that it gives itself")


def named_server(options: argparse.Namespace) -> Server:
    if bool(options.command) == bool(options.url):
        raise BadInput("give either --url URL, or the server's command after --")
    if options.command:
        return Server(name=options.name, command=options.command)
    headers = {"Authorization": f"Bearer {token}"} if (token := os.environ.get(TOKEN_VARIABLE)) else {}
    for pair in options.header_env:
        header, _, variable = pair.partition("=")
        if not os.environ.get(variable):
            raise BadInput(f"--header-env {header}=...: expected the name of a variable that is set")
        headers[header] = os.environ[variable]
    return Server(name=options.name, url=_checked_url(options.url), headers=headers)


def _checked_url(url: str) -> str:
    try:
        if urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname:
            return url
    except ValueError:
        pass
    raise BadInput("a server's URL starts with https:// or http://")


def child_environment(*secrets: str | None) -> dict[str, str]:
    """Ours, less our own keys, tokens and store, under whatever name they stand."""
    hidden = {*secrets, *(value for name, value in os.environ.items() if name.startswith(_OUR_VARIABLES))} - {""}
    return {
        name: value for name, value in os.environ.items() if not name.startswith(_OUR_VARIABLES) and value not in hidden
    }


def configured_servers(file: str) -> list[Server]:
    """The servers of a client's configuration file."""
    try:
        document = parse_json(Path(file).read_bytes())
    except OSError as error:
        raise BadInput(f"{file}: {error.strerror}; put a server's command after --") from None
    except ValueError as error:
        raise BadInput(f"{file}: {error}") from None
    entries = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(entries, dict) or not entries:
        raise BadInput(f'{file}: expected servers under "mcpServers" or "servers"')
    try:
        return [_configured(name, entry) for name, entry in entries.items() if entry.get("disabled") is not True]
    except (AttributeError, KeyError, TypeError):
        raise BadInput(f'{file}: each server needs a "command" with a list of "args", or a "url"') from None


def _configured(name: str, entry: dict[str, Any]) -> Server:
    def expanded(text: Any) -> str:
        return _VARIABLE.sub(lambda match: os.environ.get(match[1], match[0]), str(text))

    if url := entry.get("url") or entry.get("serverUrl"):
        headers = {header: expanded(value) for header, value in entry.get("headers", {}).items()}
        return Server(name=name, url=_checked_url(expanded(url)), headers=headers)
    command = [expanded(word) for word in [entry["command"]] + entry.get("args", [])]  # noqa: RUF005  # a string must fail
    # Behind our own proxy, what is to be judged and pinned is the server itself.
    if Path(command[0]).stem == "toolcustoms-mcp" and "--" in command[:-1]:
        command = command[command.index("--") + 1 :]
    env = {variable: expanded(value) for variable, value in entry.get("env", {}).items()}
    return Server(name=name, command=command, env=env, cwd=entry.get("cwd"))
