import json
import os
import subprocess

import pytest

from tests.adapters.hooks.agents import SHELLS
from toolcustoms_hooks.cli import main

FILES = {
    "claude-code": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot": (".github/hooks/toolcustoms.json", ".copilot/hooks/toolcustoms.json"),
}
THEIRS = {"type": "command", "command": "./lint.sh"}


@pytest.fixture
def settings(project):
    (project / ".gemini").mkdir()
    return project / ".gemini/settings.json"


@pytest.mark.parametrize("host", FILES)
@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_installing_twice_adds_one_hook_and_uninstalling_leaves_nothing(host, scope, home, project):
    file = home / FILES[host][1] if scope else project / FILES[host][0]
    assert main(["install", host, *scope]) == 0
    once = file.read_bytes()
    assert main(["install", host, *scope]) == 0
    assert file.read_bytes() == once
    assert {len(entries) for entries in json.loads(once)["hooks"].values()} == {1}
    assert main(["uninstall", host, *scope]) == 0
    assert not file.exists()


@pytest.mark.parametrize(
    ("host", "option"),
    [("claude-code", '"onFailure": "block"'), ("codex", '"onFailure": "block"'), ("cursor", "failClosed")],
)
def test_the_hosts_own_option_to_fail_closed_is_set(host, option, project):
    main(["install", host])
    [before] = [
        each
        for name, each in json.loads((project / FILES[host][0]).read_text())["hooks"].items()
        if name.lower() == "pretooluse"
    ]
    assert option in json.dumps(before)


@pytest.mark.parametrize(
    ("host", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/toolcustoms.json"),
    ],
)
def test_a_host_whose_folder_was_moved_is_followed(host, variable, file, home):
    os.environ[variable] = str(home / "moved")
    main(["install", host, "--user"])
    assert (home / "moved" / file).exists()


@pytest.mark.parametrize(
    "saved",
    [
        '{\n    "theme": "sépia",\n    "big": 1e400,\n    "list": [1,2]\n}\n',
        '{\r\n\t"theme": "dark"\r\n}\r\n',
        '// mine\n{\n  // the look\n  "theme": "http://a/*b*/" /* "hooks": 1 */\n} // end',
        '{"a":{"hooks":1}}',
    ],
    ids=["spacing", "crlf", "comments", "one line"],
)
def test_every_other_character_of_the_file_is_kept(saved, settings):
    settings.write_bytes(saved.encode())
    assert main(["install", "gemini"]) == 0
    installed = settings.read_bytes()
    assert b"BeforeTool" in installed and installed.count(b"\r\n") in (0, installed.count(b"\n"))
    assert main(["uninstall", "gemini"]) == 0
    assert settings.read_bytes() == saved.encode()


@pytest.mark.parametrize(("saved", "kept"), [(b"", {}), (b" \r\n", {}), (b'\xef\xbb\xbf{"a": 1}', {"a": 1})])
def test_an_empty_file_and_a_byte_order_mark_are_read(saved, kept, settings):
    settings.write_bytes(saved)
    assert main(["install", "gemini"]) == 0
    values = json.loads(settings.read_text())
    assert values.pop("hooks")["BeforeTool"] and values == kept


def test_other_hooks_stay_even_inside_our_group(settings):
    settings.write_text(
        json.dumps({"a": 1, "hooks": {"BeforeTool": [{"matcher": "x", "hooks": [THEIRS]}], "Stop": []}})
    )
    main(["install", "gemini"])
    main(["install", "gemini", "--no-resident"])
    values = json.loads(settings.read_text())
    [_, ours] = values["hooks"]["BeforeTool"]
    assert "--no-resident" in ours["hooks"][0]["command"]
    ours["hooks"].append(THEIRS)
    settings.write_text(json.dumps(values))
    main(["uninstall", "gemini"])
    left = [{"matcher": "x", "hooks": [THEIRS]}, {"hooks": [THEIRS]}]
    assert json.loads(settings.read_text()) == {"a": 1, "hooks": {"BeforeTool": left, "Stop": []}}


def test_hooks_that_were_moved_to_the_end_are_taken_out_with_their_comma(settings):
    main(["install", "gemini"])
    settings.write_text(f'{{"a": 1, // one\n "hooks": {json.dumps(json.loads(settings.read_text())["hooks"])}\n}}')
    main(["uninstall", "gemini"])
    assert settings.read_text() == '{"a": 1 // one\n}'


@pytest.mark.parametrize(
    ("host", "saved", "problem"),
    [
        ("gemini", b'{"a": 1,}', "line 1"),
        ("gemini", b"[]", "one JSON object"),
        ("gemini", b'{"hooks": {}, "hooks": {}}', "same key twice"),
        ("gemini", b'{"hooks": []}', "must be an object"),
        ("gemini", b'{"hooks": {"BeforeTool": {}}}', "must be a list"),
        ("gemini", b'{"hooks": { /* later */ }}', "would be lost"),
        ("gemini", '{"a": 1}'.encode("utf-16"), "UTF-8"),
        ("claude-code", b'// mine\n{"a": 1}', "has comments"),
    ],
)
def test_a_file_that_cannot_be_changed_safely_is_left_alone(host, saved, problem, project, capsys):
    file = project / FILES[host][0]
    file.parent.mkdir()
    file.write_bytes(saved)
    assert main(["install", host]) == 64
    assert problem in capsys.readouterr().err and file.read_bytes() == saved


def test_a_link_stays_a_link_and_the_mode_is_kept(settings, home):
    real = home / "dotfiles.json"
    real.write_text("{}")
    real.chmod(0o600)
    settings.symlink_to(real)
    main(["install", "gemini"])
    assert settings.is_symlink() and "BeforeTool" in real.read_text() and real.stat().st_mode & 0o777 == 0o600
    real.chmod(0o400)
    assert main(["uninstall", "gemini"]) == 64


def test_a_dry_run_shows_the_change_and_makes_none(project, capsys):
    assert main(["install", "codex", "--dry-run"]) == 0
    assert '+    "PreToolUse": [' in capsys.readouterr().out and not (project / ".codex").exists()


@pytest.mark.parametrize("option", [["--policy", "missing.yaml"], ["--store", "missing/a.db"], ["--store", "."]])
def test_options_that_would_deny_every_call_are_refused(option, project):
    assert main(["install", "codex", *option]) == 64
    assert not (project / ".codex").exists()


@pytest.mark.slow
def test_a_files_name_stays_text_in_the_command(settings, project):
    name = "it's $(touch marker); `touch marker` $GEMINI_CWD.yaml"
    (project / name).write_text("version: 1\n")
    main(["install", "gemini", "--policy", name])
    assert "$GEMINI_CWD" not in settings.read_text()
    assert main(["doctor", "gemini"]) == 0
    assert not (project / "marker").exists()


def test_gemini_denies_when_the_program_is_gone(settings):
    main(["install", "gemini"])
    command = json.loads(settings.read_text())["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    done = subprocess.run(["/bin/sh", "-c", f"./missing run {command.partition(' run ')[2]}"], capture_output=True)
    assert done.returncode == 2 and done.stderr


@pytest.mark.slow
def test_the_doctor_proves_a_denial_in_every_host(capsys):
    for host in SHELLS:
        main(["install", host])
    assert main(["doctor"]) == 0
    assert capsys.readouterr().out.count("a test call was denied") == len(SHELLS)


def test_the_doctor_names_the_repositorys_policy(project, capsys):
    main(["install", "claude-code", "--no-resident"])
    (project / "customs.yaml").write_text("version: 1\n")
    assert main(["doctor"]) == 0
    assert f"also applies: {project / 'customs.yaml'}" in capsys.readouterr().out


def test_the_doctor_fails_when_nothing_is_installed(capsys):
    assert main(["doctor"]) == 1
    assert "Nothing is guarded" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "problem"), [("mode: monitor", "monitor mode"), ("presett: a", "unknown key")])
def test_the_doctor_names_a_policy_that_stops_nothing_or_everything(policy, problem, user_policy, capsys):
    main(["install", "copilot"])
    user_policy.write_text(f"version: 1\n{policy}\n")
    assert main(["doctor"]) == 1
    assert problem in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (" run gemini", " run gemini; touch marker", "not installed"),
        ('"AfterTool"', '"Later"', "were changed"),
        ('"hooks": {', '"hooksConfig": {"enabled": false}, "hooks": {', "switch hooks off"),
    ],
)
def test_the_doctor_runs_only_what_it_would_install(old, new, problem, settings, project, capsys):
    main(["install", "gemini"])
    settings.write_text(settings.read_text().replace(old, new))
    assert main(["doctor"]) == 1
    assert problem in capsys.readouterr().out and not (project / "marker").exists()


@pytest.mark.parametrize(
    ("saved", "left"),
    [
        ('{\n  // mine\n  "hooks": {}, "a": 1\n}', '{\n  // mine\n   "a": 1\n}'),
        ('{\n  "a": 1, // mine\n  "hooks": {} }', '{\n  "a": 1 // mine\n   }'),
    ],
)
def test_a_comment_keeps_its_line_end(saved, left, settings):
    settings.write_text(saved)
    assert [main(["install", "gemini"]), main(["uninstall", "gemini"])] == [0, 0]
    assert settings.read_text() == left


@pytest.mark.parametrize(
    "command", ["~/audit.sh && {}", "{} | tee log", "{};./audit.sh", "./audit.sh {}", "{} $(./options.sh)"]
)
def test_a_command_that_does_more_than_run_us_is_the_users_own(command, settings):
    hook = {"type": "command", "command": command.format("/opt/bin/toolcustoms-hooks run gemini")}
    saved = {"hooks": {"BeforeTool": [{"hooks": [hook]}]}}
    settings.write_text(json.dumps(saved))
    assert [main(["install", "gemini"]), main(["uninstall", "gemini"])] == [0, 0]
    assert json.loads(settings.read_text()) == saved


@pytest.mark.parametrize(
    "program", ["toolcustoms-hooks", "'/my apps/toolcustoms-hooks'", "python -P -m toolcustoms_hooks"]
)
def test_the_hooks_of_another_installation_are_ours(program, settings):
    settings.write_text(json.dumps({"hooks": {"BeforeTool": [{"hooks": [{"command": f"{program} run gemini"}]}]}}))
    assert main(["uninstall", "gemini"]) == 0 and not settings.exists()


@pytest.mark.parametrize("exists", [False, True])
def test_settings_that_hold_a_password_are_private(exists, settings):
    if exists:
        settings.write_text("{}")
        settings.chmod(0o644)
    assert main(["install", "gemini", "--store", "redis://:word@store.invalid/0"]) == 0
    assert settings.stat().st_mode & 0o777 == 0o600
