"""`toolcustoms-hooks install` and `uninstall`."""

from __future__ import annotations

import argparse
import difflib
import sys
from pathlib import Path

from toolcustoms.cli import BadInput, Commands, Exit, say
from toolcustoms_hooks import entries
from toolcustoms_hooks.checks.policies import load_policy
from toolcustoms_hooks.cli import run
from toolcustoms_hooks.hosts import HOSTS
from toolcustoms_hooks.places import is_url, locate, own_command
from toolcustoms_hooks.settings_file import SettingsFile


def register(commands: Commands) -> None:
    adding = commands.add_parser("install", help="add the hooks to a host's settings")
    run.add_arguments(adding)
    removing = commands.add_parser("uninstall", help="take them out again")
    removing.add_argument("host", choices=HOSTS, metavar="HOST", help=", ".join(HOSTS))
    for parser, action in ((adding, install), (removing, uninstall)):
        parser.add_argument("--user", action="store_true", help="your own settings; default: this folder's")
        parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
        parser.set_defaults(run=action)


def hook_command(options: argparse.Namespace) -> str:
    places = locate(options.policy, options.store)
    return own_command(
        "run",
        options.host,
        *(["--policy", places.policy] if options.policy is not None else []),
        *(["--store", places.store] if options.store is not None else []),
        *(["--no-resident"] if options.no_resident else []),
    )


def install(options: argparse.Namespace) -> Exit:
    if sys.platform == "win32":
        raise BadInput("install writes commands for a POSIX shell; on Windows, use it inside WSL")
    # Either mistake would deny every call.
    places = locate(options.policy, options.store)
    if options.policy is not None:
        load_policy(Path(places.policy), Path.cwd(), str(Path.cwd()))
    store = Path(places.store)
    if options.store is not None and not is_url(places.store) and (store.is_dir() or not store.parent.is_dir()):
        raise BadInput("--store must be a file in a folder that exists, or a PostgreSQL or Redis URL")
    host = HOSTS[options.host]
    settings = entries.settings_of(host, user=options.user)
    entries.add(settings, host, hook_command(options))
    if settings.text == settings.saved:
        say(f"the hooks are already in {settings.path}")
    elif _save(settings, options, is_private=_has_password(places.store)):
        say(f"added the hooks to {settings.path}", host.next_step)
        if not options.user:
            say("The hooks name this machine's paths, so do not commit them.")
    return Exit.OK


def uninstall(options: argparse.Namespace) -> Exit:
    host = HOSTS[options.host]
    settings = entries.settings_of(host, user=options.user)
    before = settings.text
    entries.remove(settings, host)
    if settings.text == before:
        say(f"the hooks are not in {settings.path}")
    elif _save(settings, options):
        say(f"took the hooks out of {settings.path}")
    return Exit.OK


def _has_password(store: str) -> bool:
    return is_url(store) and ("@" in store or "password=" in store)


def _save(settings: SettingsFile, options: argparse.Namespace, *, is_private: bool = False) -> bool:
    if options.dry_run:
        old, new, name = settings.saved.splitlines(), settings.text.splitlines(), str(settings.path)
        # No lines of context: settings can hold keys.
        say(*(line.expandtabs() for line in difflib.unified_diff(old, new, name, name, n=0, lineterm="")))
        return False
    settings.save(is_private=is_private)
    return True
