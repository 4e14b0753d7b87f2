"""Clients' configuration files as people save them, in a temporary home."""

import json

import pytest

from tests.adapters.mcp.sdk_server import POISON
from tests.adapters.mcp.test_relay import SERVER, list_tools, tool
from toolcustoms.cli import BadInput
from toolcustoms_mcp.cli import main
from toolcustoms_mcp.cli.configuration import read_configuration

URL = "https://mcp.example.invalid/mcp"


@pytest.fixture
def save(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))

    def save(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
        return str(tmp_path / name)

    return save


@pytest.mark.slow
def test_the_servers_of_each_project_are_scanned_in_its_folder_and_a_bad_entry_stops_no_other(save, tmp_path, capsys):
    projects = {}
    for name, tools in (("shop", [tool("read")]), ("blog", [tool("read"), tool("add", POISON)])):
        (tmp_path / name).mkdir()
        list_tools(tmp_path / name, tools)
        projects[str(tmp_path / name)] = {"mcpServers": {"files": {"command": SERVER[0], "args": [SERVER[1], "."]}}}
    shared = {"broken": {"type": "stdio"}, "off": {"disabled": True}}
    file = save(".claude.json", json.dumps({"mcpServers": shared, "projects": projects | {"/empty": {}}}))
    assert main(["scan", file, "--yes"]) == 1
    shown = capsys.readouterr()
    report = json.loads(shown.out)
    assert [each["decision"] for each in report["tools"]] == ["allow", "allow", "block"] and report["shadows"] == []
    assert report["failures"][0].startswith("broken was not scanned") and "off is disabled" in shown.err
    list_tools(tmp_path / "blog", [])
    assert main(["scan", file, "--yes"]) == 70


def test_with_no_server_to_start_there_is_nothing_to_confirm(save):
    assert main(["scan", save("mcp.json", json.dumps({"mcpServers": {"broken": {"args": 3}}}))]) == 70


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_vs_codes_comments_commas_and_variables(save, tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("SET", "given")
    monkeypatch.setenv("EMPTY", "")
    monkeypatch.delenv("UNSET", raising=False)
    text = """{ // the team's "servers"
      "servers": { /* a, b,
        and c */
        "files": {"command": "server", "cwd": "${workspaceFolder}", "args": [
          "${SET:-no}", "${UNSET:-a b}", "${EMPTY:-c}", "${env:SET}", "${userHome}", "${input:key}", "/*,]*/", // é
        ]},
        "remote": {"url": "${UNSET:-https://mcp.example.invalid}/mcp"},
      },
    }"""
    (files, remote), failures, notes = read_configuration(save("shop/.vscode/mcp.json", text, encoding))
    assert files.command == ["server", "given", "a b", "c", "given", str(tmp_path), "${input:key}", "/*,]*/"]
    assert (files.cwd, remote.url, failures) == (str(tmp_path / "shop"), URL, [])
    assert notes == ["files: ${input:key} has no value here, and is left as it is"]


def test_every_section_of_a_file_counts(save):
    entry = {"command": "server"}
    text = json.dumps({"mcpServers": {"a": entry}, "servers": {"b": entry}, "mcp": {"servers": {"c": entry}}})
    assert [server.name for server in read_configuration(save("settings.json", text)).servers] == ["a", "b", "c"]


def test_codexs_toml(save, monkeypatch):
    monkeypatch.setenv("TOKEN", "t")
    monkeypatch.delenv("UNSET", raising=False)
    text = f"""# mine
    [mcp_servers.files]
    command = "toolcustoms-mcp"
    args = ["proxy", "--", "server", "${{TOKEN}}"]
    env = {{ READ_ONLY = "1" }}
    [mcp_servers.remote]
    url = "{URL}"
    bearer_token_env_var = "TOKEN"
    http_headers = {{ X-Team = "north" }}
    env_http_headers = {{ X-Key = "TOKEN" }}
    [mcp_servers.off]
    enabled = false
    [mcp_servers.locked]
    url = "{URL}"
    bearer_token_env_var = "UNSET"
    """
    (files, remote), failures, notes = read_configuration(save(".codex/config.toml", text, "utf-8-sig"))
    assert (files.command, files.env) == (["server", "${TOKEN}"], {"READ_ONLY": "1"})
    assert remote.headers == {"X-Team": "north", "X-Key": "t", "Authorization": "Bearer t"}
    assert failures == ["locked was not scanned: its token is to come from UNSET, which is not set"]
    assert notes == ["off is disabled, and is left out"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '/* one\ntwo */ {\n"servers" {}}', "line 3 column 11"),
        ("a.json", '{"servers": {"café": {}}}', "save the file as UTF-8"),
        ("a.json", '{"servers": [{"command": "a"}]}', "each server by its name"),
        ("a.json", '{"projects": {"/shop": {"mcpServers": {}}}}', "expected servers"),
        ("a.toml", "[mcp_servers.a]\ncommand = server", "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(save, name, text, cause):
    with pytest.raises(BadInput, match=cause):
        read_configuration(save(name, text, "cp1252"))
