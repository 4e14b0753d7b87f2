"""`toolcustoms-hooks doctor`: what is installed, and whether it denies a harmless test call."""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
from contextlib import suppress
from itertools import product, takewhile
from pathlib import Path

from toolcustoms.cli import BadInput, Commands, Exit, say
from toolcustoms.gate import label
from toolcustoms_hooks import entries
from toolcustoms_hooks.checks import answer
from toolcustoms_hooks.checks.assembly import policy_files
from toolcustoms_hooks.checks.self_protection import TEST_CALL, TEST_WORD
from toolcustoms_hooks.cli import run
from toolcustoms_hooks.cli.install import hook_command
from toolcustoms_hooks.events import Event
from toolcustoms_hooks.hosts import HOSTS
from toolcustoms_hooks.hosts.host import TIMEOUT_SECONDS, Host
from toolcustoms_hooks.places import locate
from toolcustoms_hooks.settings_file import SettingsFile


def register(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="show what is installed, and prove that a test call is denied")
    parser.add_argument("host", nargs="?", choices=HOSTS, metavar="HOST", help="default: all")
    parser.set_defaults(run=doctor)


def doctor(options: argparse.Namespace) -> Exit:
    outcomes = []
    for host, user in product([HOSTS[options.host]] if options.host else HOSTS.values(), (False, True)):
        title = f"{host.name} ({'user' if user else 'project'})"
        try:
            settings = entries.settings_of(host, user=user)
            commands = entries.our_commands(list(entries.hooks_in(settings).values()))
        except BadInput as error:
            say(f"{title}: cannot tell: {error}")
            continue
        if not commands:
            say(f"{title}: not installed")
            continue
        say(f"{title}: installed in {settings.path}")
        problem = _problem(host, settings, commands[0])
        say(*(f"  {line}" for line in (f"FAILED: {problem}" if problem else "ok: a test call was denied").split("\n")))
        outcomes.append(problem is None)
    if not outcomes:
        say("Nothing is guarded. Run: toolcustoms-hooks install HOST")
    elif all(outcomes):
        say(f"To see that your agent runs the hooks, ask it to run: echo {TEST_WORD}")
    return Exit.OK if outcomes and all(outcomes) else Exit.FAILED


def _problem(host: Host, settings: SettingsFile, installed: str) -> str | None:
    values, hooks = settings.values, entries.hooks_in(settings)
    if values.get("disableAllHooks") or _is_off(values.get("hooksConfig")):
        return "these settings switch hooks off"
    # A project's settings may be a stranger's, so only a command that we would write ourselves is run.
    options = _options_in(installed)
    expected = {name: host.entry(kind, hook_command(options)) for name, kind in host.events.items()} if options else {}
    if not options or any(
        not isinstance(hooks.get(name), list) or expected[name] not in hooks[name] for name in expected
    ):
        return "the hooks were changed, or are from another installation; install them again"
    places = locate(options.policy, options.store)
    has_policy = places.requires_policy or Path(places.policy).exists()
    say(f"  policy: {places.policy if has_policy else 'the default'}", f"  store: {label(places.store, 2000)}")
    for file in filter(Path.is_file, policy_files(places, str(Path.cwd()))[1:]):
        say(f"  the repository's policy also applies: {label(str(file), 2000)}")
    name = next(name for name, kind in host.events.items() if kind == "call")
    call = Event("call", host.name, "doctor", str(Path.cwd()), "bash", {"command": f"echo {TEST_WORD}"})
    payload = {"hook_event_name": name, "cwd": call.cwd, "tool_name": call.tool, "tool_input": call.args}
    done = subprocess.run(
        ["/bin/sh", "-c", entries.our_commands(expected[name])[0]],
        input=json.dumps(payload | dict.fromkeys(["session_id", "conversation_id"], call.session)),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    if done.returncode:
        return f"the hook exited with {done.returncode}: {label(done.stderr.strip()[-500:], 500)}"
    if '"deny"' in done.stdout and TEST_CALL.id in done.stdout:
        return None
    # Not every host's output has room for the cause.
    return answer(call, places).for_person or "a test call was not denied; is the policy in monitor mode?"


def _is_off(config: object) -> bool:
    return isinstance(config, dict) and (config.get("enabled") is False or "toolcustoms" in str(config.get("disabled")))


def _options_in(command: str) -> argparse.Namespace | None:
    parser = argparse.ArgumentParser(add_help=False)
    run.add_arguments(parser)
    with suppress(ValueError, SystemExit):
        words = list(takewhile("||".__ne__, shlex.split(command)))
        return parser.parse_args(words[words.index("run") + 1 :])
    return None
