"""What an earlier release installed or noted. The fixtures must never be regenerated."""

import json
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from tests.adapters.hooks.agents import PIPED_DOWNLOAD, Agent, decision
from toolcustoms_hooks import entries
from toolcustoms_hooks.checks.notes import Clearance, Notes
from toolcustoms_hooks.cli import main
from toolcustoms_hooks.cli.parser import build_parser
from toolcustoms_hooks.hosts import HOSTS

FIXTURES = Path(__file__).parents[2] / "fixtures" / "hooks-1"

each_host = pytest.mark.parametrize("host", ["claude-code", "codex", "copilot", "cursor", "gemini"])


@pytest.fixture
def settings(host, project):
    file = project / HOSTS[host].project_file
    file.parent.mkdir(parents=True)
    return shutil.copy(FIXTURES / f"{host}.json", file)


def commands_in(settings):
    return entries.our_commands(list(json.loads(settings.read_text())["hooks"].values()))


@each_host
def test_the_installed_command_is_still_understood(host, settings):
    [command] = {line.partition(" || ")[0] for line in commands_in(settings)}
    options = build_parser().parse_args(shlex.split(command)[1:])
    assert decision(Agent(host, installed_as=options.host).shell(PIPED_DOWNLOAD)) == "deny"


@each_host
def test_a_new_install_replaces_the_earlier_hooks(host, settings):
    assert main(["install", host]) == 0
    assert len(commands_in(settings)) == len(HOSTS[host].events)
    assert "/srv/venv" not in settings.read_text()


@each_host
def test_uninstall_takes_out_the_earlier_hooks(host, settings):
    assert main(["uninstall", host]) == 0
    assert not settings.exists()


def test_a_clearance_of_version_1_is_found_and_read():
    written, saved = runpy.run_path(str(FIXTURES / "write.py")), json.loads((FIXTURES / "clearance.json").read_text())
    store = written["FixedKeyStore"]()
    store.put_state(saved["key"], saved["fields"], 60)
    assert Notes(store, written["CALL"]).clearance() == Clearance(is_approved=True, policy="digest")
