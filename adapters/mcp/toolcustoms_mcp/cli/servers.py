"""How a command is told which server to reach."""

from __future__ import annotations

import argparse
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from toolcustoms.cli import BadInput
from toolcustoms.gate import label, parse_json

STORE_VARIABLE = "TOOLCUSTOMS_STORE"
TOKEN_VARIABLE = "TOOLCUSTOMS_MCP_TOKEN"

_OUR_VARIABLES = ("TOOLCUSTOMS_", "VOUCH_PRIVATE_KEY")
_OUR_PROGRAM = re.compile(r"toolcustoms[-_]mcp\b")
_OUR_SECRETS = (STORE_VARIABLE, TOKEN_VARIABLE, "TOOLCUSTOMS_PRIVATE_KEY", "VOUCH_PRIVATE_KEY")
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


def add_server_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help=f"a remote server, in place of a command; ${TOKEN_VARIABLE} is its bearer token")
    parser.add_argument("--header-env", action="append", default=[], metavar="HEADER=VARIABLE", help="repeatable")
    parser.add_argument("--name", help="the server's name in pins; default: the name that it gives itself")


def named_server(options: argparse.Namespace) -> Server:
    if bool(options.command) == bool(options.url):
        raise BadInput("give either --url URL, or the server's command after --")
    if options.command:
        if options.header_env:
            raise BadInput("--header-env is for a server at a --url")
        return Server(name=options.name, command=options.command)
    return Server(name=options.name, url=_checked_url(options.url), headers=_headers(options.header_env, os.environ))


def _headers(pairs: Sequence[str], env: Mapping[str, str]) -> dict[str, str]:
    headers = {"Authorization": f"Bearer {token}"} if (token := env.get(TOKEN_VARIABLE, "").strip()) else {}
    for pair in pairs:
        header, _, variable = pair.partition("=")
        if not env.get(variable):
            raise BadInput("--header-env takes HEADER=VARIABLE, with the name of a variable that is set")
        headers[header] = env[variable].strip()
    return _checked_headers(headers)


def _checked_headers(headers: dict[str, str]) -> dict[str, str]:
    # The HTTP library's own error would quote the value.
    for header, value in headers.items():
        if not (value.isascii() and value.isprintable()) or value != value.strip():
            raise BadInput(f"the value of the header {header} must be one line of ASCII, with no space at either end")
    return headers


def _checked_url(url: str) -> str:
    try:
        if urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname:
            return url
    except ValueError:
        pass
    raise BadInput("a server's URL starts with https:// or http://")


def child_environment(*secrets: str | None, added: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, less our own keys, tokens and store, under whatever name they stand."""
    whole = {**os.environ, **(added or {})}
    hidden = {*secrets, *(env.get(name) for env in (os.environ, whole) for name in _OUR_SECRETS)} - {""}
    return {name: value for name, value in whole.items() if not name.startswith(_OUR_VARIABLES) and value not in hidden}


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
    servers = []
    for name, entry in entries.items():
        try:
            if entry.get("disabled") is not True:
                servers.append(_configured(name, entry))
        except (AttributeError, KeyError, TypeError):
            raise BadInput(f'{file}, {name}: a server needs a "command" with a list of "args", or a "url"') from None
        except (BadInput, argparse.ArgumentError) as error:
            raise BadInput(f"{file}, {name}: {error}") from None
    return servers


def _configured(name: str, entry: dict[str, Any]) -> Server:
    def expanded(text: Any) -> str:
        return _VARIABLE.sub(lambda match: os.environ.get(match[1], match[0]), str(text))

    if url := entry.get("url") or entry.get("serverUrl") or entry.get("httpUrl"):
        headers = {header: expanded(value) for header, value in entry.get("headers", {}).items()}
        return Server(name=name, url=_checked_url(expanded(url)), headers=_checked_headers(headers))
    command = [expanded(word) for word in [entry["command"]] + entry.get("args", [])]  # noqa: RUF005  # a string must fail
    env = {variable: expanded(value) for variable, value in entry.get("env", {}).items()}
    return _behind_our_proxy(Server(name=name, command=command, env=env, cwd=entry.get("cwd")))


def _behind_our_proxy(server: Server) -> Server:
    """The server itself is what is judged and pinned: the proxy would hide the very tools that a scan looks for."""
    for at, (program, word) in enumerate(pairwise(server.command)):
        if word == "proxy" and _OUR_PROGRAM.match(Path(program).name):
            words = list(server.command[at + 2 :])
            break
    else:
        return server
    cut = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    add_server_options(parser)
    options, _ = parser.parse_known_args(words[:cut])
    name = options.name or server.name
    if options.url:
        headers = _headers(options.header_env, {**os.environ, **server.env})
        return Server(name=name, url=_checked_url(options.url), headers=headers)
    if not words[cut + 1 :]:
        raise BadInput("the proxy needs either --url URL, or the server's command after --")
    return replace(server, name=name, command=words[cut + 1 :])
