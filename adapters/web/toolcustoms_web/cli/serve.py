"""`toolcustoms-web serve`: the page with its own sign-in, and the notices."""

from __future__ import annotations

import argparse
import ipaddress
import os
import socket
import sys
from contextlib import closing, suppress

import uvicorn

from toolcustoms import DEFAULT_POLICY, Customs, open_store
from toolcustoms.cli import BadInput, Commands, Exit, complain, say
from toolcustoms_web.cli.people import add_file_option
from toolcustoms_web.notices import Notices, Slack, Webhook
from toolcustoms_web.notices.receivers import checked_url
from toolcustoms_web.people import People
from toolcustoms_web.sign_in import app_with_sign_in

# In the environment, since anyone on the machine can read a command line.
_WEBHOOK_URL, _WEBHOOK_SECRET = "TOOLCUSTOMS_WEBHOOK_URL", "TOOLCUSTOMS_WEBHOOK_SECRET"
_SLACK_URL = "TOOLCUSTOMS_SLACK_URL"


def register(commands: Commands) -> None:
    epilog = f"For notices, set {_SLACK_URL}, or {_WEBHOOK_URL} and {_WEBHOOK_SECRET}."
    parser = commands.add_parser("serve", help="serve the page, and send notices", epilog=epilog)
    parser.add_argument("--store", required=True, metavar="PLACE", help="your agents' SQLite file or store URL")
    add_file_option(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8420, help="default: %(default)s; 0 takes any that is free")
    parser.add_argument("--url", help="where people open the page, if it is behind a proxy")
    parser.add_argument("--policy", metavar="FILE", help="your agents' policy, to show its budgets")
    parser.add_argument("--freeze-role", metavar="ROLE", help="who gets the freeze switch; default: nobody")
    parser.add_argument("--notice-args", action="store_true", help="put the masked arguments in notices")
    parser.set_defaults(run=serve)


def serve(options: argparse.Namespace) -> Exit:
    people = People(options.people)
    if not people.accounts():
        raise BadInput(f"nobody could sign in: {people.path} has no people; run `toolcustoms-web people add NAME`")
    try:
        receivers, public_url = _receivers(options.notice_args), options.url and checked_url("--url", options.url)
    except ValueError as error:
        raise BadInput(str(error)) from None
    # With a mistyped place, a new store would show an empty queue for ever.
    with closing(open_store(options.store, create=False)) as store, _listen(options.host, options.port) as listener:
        host, port = listener.getsockname()[:2]
        url = public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        if not (url.startswith("https:") or ipaddress.ip_address(host).is_loopback):
            complain("tokens will cross the network unencrypted; put an HTTPS proxy in front, and give it as --url")
        customs = Customs(store=store, policy=options.policy or DEFAULT_POLICY, watch_policy=bool(options.policy))
        app = app_with_sign_in(customs, people, is_https=url.startswith("https:"), freeze_role=options.freeze_role)
        config = uvicorn.Config(app, log_config=None, access_log=False, server_header=False, ws="none")
        with suppress(KeyboardInterrupt), Notices(customs, receivers, page_url=url):
            say(f"Sign in at {url.rstrip('/')}/sign-in")
            sys.stdout.flush()
            uvicorn.Server(config).run([listener])
    return Exit.OK


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        raise BadInput(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit it. asyncio sets it only on sockets of its own making, and a reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _receivers(include_args: bool) -> list[Webhook | Slack]:
    url, secret, slack_url = (os.environ.get(name, "") for name in (_WEBHOOK_URL, _WEBHOOK_SECRET, _SLACK_URL))
    if bool(url) != bool(secret):
        raise BadInput(f"{_WEBHOOK_URL} and {_WEBHOOK_SECRET} go together")
    webhooks = [Webhook(url, secret=secret, include_args=include_args)] if url else []
    slacks = [Slack(slack_url, include_args=include_args)] if slack_url else []
    return [*webhooks, *slacks]
