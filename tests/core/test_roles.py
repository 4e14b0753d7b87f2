import pytest

from toolcustoms import Customs, ToolSpec


def read(tool, args):
    calls = []
    Customs(detectors=[lambda call: calls.append(call) or []]).inspect(tool, args)
    return [(value.text, " ".join(sorted(value.roles))) for value in calls[0].values if not value.decoded]


def described(name, argument, text):
    return ToolSpec(name=name, input_schema={"properties": {argument: {"type": "string", "description": text}}})


@pytest.mark.parametrize(
    ("tool", "name", "text", "roles"),
    [
        ("shell.exec", "command", "ls", "shell"),
        ("terminal", "input", "ls | wc -l", "shell"),
        ("bash", "description", "list files", "prose"),
        ("bash", "cwd", "src", "path"),
        ("deploy", "build_command", "make all", "shell"),
        ("str_replace_editor", "command", "view", "value"),
        ("get_status", "command_id", "a b", "value"),
        ("run_python", "code", "x = 1", "code"),
        ("apply_coupon", "coupon_code", "SPRING", "value"),
        ("lookup", "query", "SELECT a FROM t", "sql"),
        ("lookup", "query", "red shoes", "value"),
        ("lookup", "username", "SELECT a FROM t", "value"),
        ("read", "fileName", "a.txt", "path"),
        ("preview", "source", "../a.png", "path value"),
        ("preview", "source", "https://example.com/a.png", "url value"),
        ("write_file", "content", '{"command": "rm -rf /"}', "document"),
        ("edit", "old_str", "rm -rf /", "document"),
        ("git_commit", "message", "stop suggesting rm -rf /", "prose"),
        (described("do", "what", "The shell command to run."), "what", "ls | wc -l", "shell"),
        (described("do", "command", "Document text."), "command", "rm -rf /", "shell"),
        (described("do", "username", "The shell command to run."), "username", "a;b", "shell value"),
        (described("do", "content", "The shell command to run."), "content", "ls", "document shell"),
    ],
)
def test_role(tool, name, text, roles):
    assert read(tool, {name: text}) == [(text, roles)]


@pytest.mark.parametrize(
    ("args", "command"),
    [
        ({"command": ["git", "commit", "-m", "rm -rf /"]}, "git commit -m 'rm -rf /'"),
        ({"command": "sh", "args": ["-c", "a; b"]}, "sh -c 'a; b'"),
        ({"commands": ["pwd", "rm -rf /"]}, "rm -rf /"),
        ({"command": '["rm", "-rf", "/"]'}, "rm -rf /"),
        ({"payload": '{"steps": [{"cmd": "rm -rf \\u002f"}]}'}, "rm -rf /"),
        ({"language": "bash", "code": "rm -rf /"}, "rm -rf /"),
    ],
)
def test_the_forms_that_a_command_arrives_in(args, command):
    assert (command, "shell") in read("run", args)
