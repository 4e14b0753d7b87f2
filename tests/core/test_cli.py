import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from toolcustoms import Customs
from toolcustoms.cli import build_parser, main


def call(command):
    return json.dumps({"tool": "shell.exec", "args": {"command": command}})


@pytest.mark.parametrize(
    ("command", "status", "decision"),
    [("git log --oneline | head -5", 0, "allow"), ("rm -rf / ; echo $(id)", 1, "block"), ("git push -f", 2, "ask")],
)
def test_the_exit_code_follows_the_decision(command, status, decision):
    result = subprocess.run(
        [sys.executable, "-m", "toolcustoms", "inspect"], input=call(command), capture_output=True, text=True
    )
    assert (result.returncode, json.loads(result.stdout)["decision"]) == (status, decision)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    file = tmp_path / "call.json"
    file.write_text(f"\n{call('rm -rf /')}\n", encoding=encoding, newline="\r\n")
    assert main(["inspect", str(file)]) == 1


def test_a_spec_in_mcp_spelling():
    tool = {"name": "query", "inputSchema": {}, "annotations": {"readOnlyHint": True}, "title": "Query"}
    assert main(["inspect", "--json", json.dumps({"tool": tool, "args": {"sql": "DELETE FROM t WHERE id = 1"}})]) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("{“tool”: 1}", "not valid JSON"),
        ("[]", "expected"),
        ('{"tool": 5}', "must be a name"),
        ('{"tool": "t", "arguments": {"a": 1}}', "'arguments'"),
        ('{"tool": "t", "args": []}', "must be a JSON object"),
        ('{"tool": "t", "args": {"a": 1, "a": 2}}', "given twice"),
        ('{"tool": {"name": "t", "anotations": {}}}', "'anotations'"),
        ('{"tool": {"name": "t", "effects": ["fly"]}}', "'fly'"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_input_exits_64_and_names_the_cause(capsys, text, cause):
    assert main(["inspect", "--json", text]) == 64
    assert cause in capsys.readouterr().err


def test_a_missing_file_exits_64(tmp_path):
    assert main(["inspect", str(tmp_path / "absent.json")]) == 64


@pytest.mark.parametrize("argv", [[], ["inspect", "--nonsense"], ["inspect", "file", "--json", "{}"]])
def test_bad_usage_does_not_read_as_an_ask(argv):
    with pytest.raises(SystemExit) as raised:
        main(argv)
    assert raised.value.code == 64


def test_an_internal_error_exits_70(monkeypatch):
    monkeypatch.setattr(Customs, "preview", lambda *args, **options: 1 / 0)
    assert main(["inspect", "--json", call("ls")]) == 70


def test_a_terminal_gets_an_explanation(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    main(["inspect", "--json", call("rm -rf /")])
    first, reason = capsys.readouterr().out.splitlines()[:2]
    assert first.startswith("BLOCK  shell.exec")
    assert "critical" in reason and "in command" in reason


def test_rules_are_listed_with_their_version(capsys):
    assert main(["rules"]) == 0
    listing = json.loads(capsys.readouterr().out)
    assert listing["version"]
    assert "parameter.unsafe-url" in {rule["detector"] for rule in listing["rules"]}


def commands_under(parser, words=()):
    yield " ".join(words), parser
    for action in parser._actions:
        for name, command in action.choices.items() if isinstance(action.choices, dict) else ():
            yield from commands_under(command, (*words, name))


def test_the_help_does_not_call_an_approval_request_an_ask():
    for name, parser in commands_under(build_parser()):
        assert not re.search(r"\b(asks|(an|one|this)\s+ask)\b", parser.format_help()), name


def test_the_manual_names_the_commands_that_take_a_format():
    page = (Path(__file__).parents[2] / "docs/cli.md").read_text("utf-8")
    named = re.findall(r"`(.+?)`", page.partition("or `--format json`:")[2].partition(".")[0])
    taking = [name for name, parser in commands_under(build_parser()) if "--format" in parser._option_string_actions]
    assert sorted(named) == sorted(taking)
