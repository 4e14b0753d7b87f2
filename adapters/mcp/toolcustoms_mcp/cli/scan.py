"""`toolcustoms-mcp scan` and `pin`: what a server would show a model, judged, and locked."""

from __future__ import annotations

import argparse
import asyncio
import sys
import unicodedata
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from toolcustoms import DEFAULT_POLICY, Customs, Decision, Pins, ToolSpec, Verdict
from toolcustoms.cli import (
    DECISION_EXITS,
    BadInput,
    Commands,
    Exit,
    Parser,
    add_format_option,
    complain,
    say,
    say_json,
    wants_json,
)
from toolcustoms.gate import label
from toolcustoms_mcp import wire
from toolcustoms_mcp.cli.configuration import Configuration, read_configuration
from toolcustoms_mcp.cli.servers import Server, add_server_options, child_environment, named_server
from toolcustoms_mcp.client import list_all
from toolcustoms_mcp.inspector import INSTRUCTIONS, Inspector
from toolcustoms_mcp.proxy.http import http_client
from toolcustoms_mcp.wire import Json

_USAGE = "%(prog)s [options] (CONFIG_FILE | URL | -- COMMAND...)"
_LOOK_ALIKE = str.maketrans("аеорсхуіѕ01", "aeopcxyisol", "_-. ")


class Judged(NamedTuple):
    spec: ToolSpec
    verdict: Verdict
    project: str | None


def register(commands: Commands) -> None:
    parser = commands.add_parser("scan", help="list each tool with its verdict", usage=_USAGE)
    _add_common_options(parser)
    parser.add_argument("--pins", metavar="FILE", help="also compare with this lock file")
    add_format_option(parser)
    parser.set_defaults(run=scan)

    parser = commands.add_parser("pin", help="write or update a lock file", usage=_USAGE)
    _add_common_options(parser)
    parser.add_argument("--pins", default="customs.lock", metavar="FILE", help="default: customs.lock")
    parser.set_defaults(run=pin)


def _add_common_options(parser: Parser) -> None:
    parser.add_argument("source", nargs="?", metavar="CONFIG_FILE | URL")
    add_server_options(parser)
    parser.add_argument("--policy", metavar="FILE")
    parser.add_argument("-y", "--yes", action="store_true", help="start a file's servers without asking")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="for each server; default: 60")


def _consented_servers(options: argparse.Namespace) -> Configuration:
    if options.source and (options.command or options.url):
        raise BadInput("give one of a configuration file, a URL and a command")
    if options.source and "://" in options.source:
        options.url, options.source = options.source, None
    found = read_configuration(options.source) if options.source else Configuration([named_server(options)], [], [])
    for line in (*found.notes, *found.failures):
        complain(label(line, 500))
    plans = [f"about to {'contact' if server.url else 'start'} {server}" for server in found.servers]
    complain("\n".join(plans) or "no servers")
    if options.source and found.servers and not options.yes:
        if not sys.stdin.isatty():
            raise BadInput("nothing was started: review those, then run again with --yes")
        print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise BadInput("nothing was started")
    return found


async def _survey(customs: Customs, server: Server, timeout: float) -> list[Judged]:
    inspector, tools, greeting = Inspector(customs, server.name), list[Json](), dict[str, Any]()

    async def record(message: Any, call_next: Any) -> Any:
        # The very dicts that the proxy would see, so that their digests agree.
        result = await call_next(message)
        if message.method == "tools/list":
            tools.extend([tool for tool in result["tools"] if tool not in tools])  # a page may come round again
        elif message.method in ("initialize", "server/discover"):
            greeting.update(result)
        return result

    async with asyncio.timeout(timeout), AsyncExitStack() as stack:
        if server.url:
            http = await stack.enter_async_context(http_client(server.headers))
            transport: Any = streamable_http_client(server.url, http_client=http)
        else:
            env = child_environment(added=server.env)
            transport = StdioServerParameters(
                command=server.command[0], args=list(server.command[1:]), env=env, cwd=server.cwd
            )
        client = await stack.enter_async_context(Client(transport, middleware=[record]))
        try:  # even if it declares no tools, since not every client goes by that
            await list_all(client.session)
        except MCPError:
            if tools or "tools" in wire.mapping(greeting.get("capabilities")):
                raise
    inspector.server = server.name or wire.server_name(greeting)
    judged = []
    for tool in tools:
        spec = wire.to_spec(tool, inspector.server)
        poisoned = inspector.poisoned(spec.name, wire.unknown_members(tool))
        judged.append(Judged(spec, customs.inspect_tool(spec) if poisoned is None else poisoned, server.project))
    if greeting.get("instructions") is not None:
        spec = inspector.instructions_spec(greeting)
        judged.append(Judged(spec, customs.inspect_tool(spec), server.project))
    return judged


def _survey_all(options: argparse.Namespace, pins: str | None) -> tuple[list[Judged], list[str]]:
    customs = Customs(policy=DEFAULT_POLICY if options.policy is None else options.policy, pins=pins)
    found = _consented_servers(options)
    judged, failures = [], [label(failure, 500) for failure in found.failures]
    for server in found.servers:
        try:
            judged += asyncio.run(_survey(customs, server, options.timeout))
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            place = f"{server.name} of {server.project}" if server.project else server.name or server
            failures.append(label(f"{place} was not scanned: {type(error).__name__}: {error}", 500))
            complain(failures[-1])
    return judged, failures


def _shadows(judged: list[Judged]) -> list[list[str]]:
    """Groups of tools that a client loads together, and whose names a model or a person could take for one another."""
    shadows = _look_alikes([each for each in judged if each.project is None])
    for project in sorted({each.project for each in judged if each.project}):
        own = [each for each in judged if each.project == project]
        replaced = {each.spec.server for each in own}
        shared = [each for each in judged if each.project is None and each.spec.server not in replaced]
        shadows += [names for names in _look_alikes(shared + own) if names not in shadows]
    return shadows


def _look_alikes(judged: list[Judged]) -> list[list[str]]:
    groups = defaultdict(list)
    for spec, verdict, _ in judged:
        if spec.name != INSTRUCTIONS:
            name = unicodedata.normalize("NFKC", spec.name[:200]).casefold().translate(_LOOK_ALIKE)
            groups[name].append(f"{label(spec.server or '')}/{verdict.tool}")
    return [names for names in groups.values() if len(names) > 1]


def scan(options: argparse.Namespace) -> Exit:
    judged, failures = _survey_all(options, options.pins)
    shadows = _shadows(judged)
    if wants_json(options):
        tools = [{"server": label(spec.server or ""), **verdict.to_dict()} for spec, verdict, _ in judged]
        say_json({"tools": tools, "shadows": shadows, "failures": failures})
    else:
        for spec, verdict, _ in judged:
            say(
                f"{verdict.decision:5}  {label(spec.server or '')}/{verdict.tool}",
                *(f"       {line}" for found in verdict.findings for line in found.explain()),
            )
        say(*(f"ask    these names shadow each other: {', '.join(names)}" for names in shadows))
    worst = max([Decision.ASK if shadows else Decision.ALLOW, *(each.verdict.decision for each in judged)])
    return Exit.INTERNAL if failures and worst != Decision.BLOCK else DECISION_EXITS[worst]


def pin(options: argparse.Namespace) -> Exit:
    pins = Pins.load(options.pins) if Path(options.pins).exists() else Pins()
    judged, failures = _survey_all(options, None)
    if failures:
        return Exit.INTERNAL
    clean = [spec for spec, verdict, _ in judged if verdict.decision != Decision.BLOCK]
    for spec, verdict, _ in judged:
        change = "changed" if pins.diff(spec) else "unchanged" if pins.has(spec) else "new"
        state = "BLOCKED, not pinned" if verdict.decision == Decision.BLOCK else change
        say(
            f"{label(spec.server or '')}/{verdict.tool}: {state}",
            *(f"  {label(line, 2000)}" for line in pins.diff(spec)),
        )
    pins.pin(clean)
    try:
        pins.save(options.pins)
    except OSError as error:
        raise BadInput(f"{options.pins}: {error.strerror}") from None
    return Exit.OK if len(clean) == len(judged) else Exit.FAILED
