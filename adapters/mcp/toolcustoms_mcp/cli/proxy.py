"""`toolcustoms-mcp proxy`."""

from __future__ import annotations

import argparse
import asyncio
import math
import os
import signal
import uuid
from contextlib import suppress

from toolcustoms import DEFAULT_POLICY, Customs, KeyPair
from toolcustoms.cli import BadInput, Commands, Exit, add_context_option, complain
from toolcustoms_mcp.cli.servers import STORE_VARIABLE, Server, add_server_options, child_environment, named_server
from toolcustoms_mcp.inspector import Inspector
from toolcustoms_mcp.proxy.ends import client_end
from toolcustoms_mcp.proxy.process import process_end
from toolcustoms_mcp.proxy.relay import Relay
from toolcustoms_mcp.proxy.remote import remote_end
from toolcustoms_mcp.stamping import Stamper


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "proxy",
        help="serve a guarded copy of a server on stdio",
        usage="%(prog)s [options] (--url URL | -- COMMAND...)",
    )
    add_server_options(parser)
    parser.add_argument("--policy", metavar="FILE")
    parser.add_argument("--watch", action="store_true", help="adopt the policy file again whenever it changes")
    parser.add_argument("--store", help=f"an SQLite file or a store URL; default: ${STORE_VARIABLE}, or memory")
    parser.add_argument("--record-args", action="store_true", help="keep masked arguments in the audit trail")
    parser.add_argument("--pins", metavar="FILE", help="a lock file from `toolcustoms-mcp pin`")
    parser.add_argument(
        "--queue", action="store_true", help="hold approval requests in the store's queue, and do not ask the client"
    )
    parser.add_argument("--conversation", metavar="NAME", help="share it with other proxies that use the same store")
    parser.add_argument(
        "--timeout", type=float, default=3600, metavar="SECONDS", help="for each request; default: 3600"
    )
    add_context_option(parser)
    stamping = parser.add_argument_group("stamping")
    stamping.add_argument("--sign-with", metavar="KEY", help="a key file; gives each cleared call a credential")
    stamping.add_argument("--target", help="default: the server's name")
    stamping.add_argument("--issuer", metavar="DID", help="a did:web; default: the key's own did:key")
    stamping.add_argument("--resource", action="append", default=[], metavar="TOOL=ARGUMENT", help="repeatable")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> Exit:
    server, store = named_server(options), options.store or os.environ.get(STORE_VARIABLE) or None
    if not all("=" in pair for pair in options.resource):
        raise BadInput("--resource takes TOOL=ARGUMENT")
    if options.sign_with is None and (options.target or options.issuer or options.resource):
        raise BadInput("--target, --issuer and --resource need --sign-with KEY")
    if options.queue and store is None:
        raise BadInput("--queue needs --store, or nobody could see what is waiting")
    if options.conversation is not None and not (options.conversation and store):
        raise BadInput("--conversation needs a name and --store, or no other proxy could share it")
    if not 0 < options.timeout < math.inf:
        raise BadInput("--timeout takes a number of seconds above 0")
    if options.watch and options.policy is None:
        raise BadInput("--watch needs --policy FILE")
    key = None if options.sign_with is None else KeyPair.load(options.sign_with)
    policy = DEFAULT_POLICY if options.policy is None else options.policy
    with Customs(
        policy=policy, store=store, pins=options.pins, record_args=options.record_args, watch_policy=options.watch
    ) as customs:
        resources = dict(pair.split("=", 1) for pair in options.resource)
        stamper = Stamper(customs, key, options.target, options.issuer, resources, server.name) if key else None
        conversation_id = options.conversation or uuid.uuid4().hex
        context = dict(options.context) if options.context else None
        inspector = Inspector(
            customs, server.name, stamper, conversation=conversation_id, context=context, on_block="refuse"
        )
        env = child_environment(store, options.sign_with, key.private_key if key else None)
        try:
            client_left = asyncio.run(_relay(inspector, server, env, conversation_id, options))
        except OSError as error:
            raise BadInput(f"cannot start {server}: {error.strerror}") from None
        except ExceptionGroup as group:
            complain(f"the connection to {server} failed: {type(group.exceptions[0]).__name__}")
            return Exit.FAILED
    if not client_left:
        complain("the server has exited")
    return Exit.OK if client_left else Exit.FAILED


async def _relay(
    inspector: Inspector, server: Server, env: dict[str, str], conversation_id: str, options: argparse.Namespace
) -> bool:
    def schema_of(name: str) -> object:
        spec = inspector.spec(name)
        return spec.input_schema if spec else {}

    client = await client_end()
    upstream = remote_end(server.url, server.headers, schema_of) if server.url else process_end(server.command, env)
    async with upstream as end:
        relaying = Relay(inspector, client, end, conversation_id, timeout_seconds=options.timeout, queues=options.queue)
        relay = asyncio.create_task(relaying.run())
        if options.watch:
            announcer = asyncio.create_task(relaying.announce_new_policies())
            relay.add_done_callback(lambda _: announcer.cancel())
        with suppress(NotImplementedError, AttributeError):  # Windows
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, relay.cancel)
        await asyncio.wait([relay])
        return relay.cancelled() or relay.result()
