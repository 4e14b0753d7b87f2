import pytest

from toolcustoms import Customs, ToolSpec
from toolcustoms.limits import Limits
from toolcustoms.reading.call import NO_BRIEFING, Reader
from toolcustoms.reading.impact.effects import declared_effects, tool_effects, value_effects

READ_ONLY = {"annotations": {"readOnlyHint": True}}


@pytest.mark.parametrize(
    ("name", "effects"),
    [
        ("fs.readFile", {"read"}),
        ("get_workflow_run", {"read"}),
        ("post_list", {"read"}),
        ("search_emails", {"read"}),
        ("send_email", {"write", "network"}),
        ("find_and_replace", {"read", "write"}),
        ("issue_delete", {"delete"}),
        ("shell.exec", {"execute"}),
        ("run_query", set()),
        ("weather", set()),
    ],
)
def test_effects_of_a_name(name, effects):
    assert tool_effects(Reader(Limits()).definition(name)) == effects


@pytest.mark.parametrize(
    ("text", "effects"),
    [("cat a", {"read"}), ("echo a > b", {"read", "write"}), ("rm a", {"delete"}), ("ls 2>/dev/null", {"read"})],
)
def test_effects_of_a_command(text, effects):
    call = Reader(Limits()).read("call", "bash", {"command": text}, None, NO_BRIEFING)
    assert value_effects(call, call.values[0]) == effects


def test_declared_effects_come_before_annotations():
    assert declared_effects(ToolSpec(name="a", effects=["write"], **READ_ONLY)) == {"write"}
    assert declared_effects(ToolSpec(name="a", **READ_ONLY)) == {"read", "network"}
    assert declared_effects(ToolSpec(name="a", annotations={"readOnlyHint": False})) is None


@pytest.mark.parametrize(
    ("name", "declared", "args", "decision"),
    [
        ("bash", READ_ONLY, {"command": "ls -la | wc -l"}, "allow"),
        ("bash", READ_ONLY, {"command": "echo a > notes.txt"}, "block"),
        ("bash", {"effects": ["execute"]}, {"command": "mkdir build"}, "allow"),
        ("editor", READ_ONLY, {"command": "view", "path": "a.py"}, "allow"),
        ("editor", READ_ONLY, {"command": "str_replace", "path": "a.py"}, "block"),
        ("http", READ_ONLY, {"method": "GET", "url": "https://example.com"}, "allow"),
        ("http", READ_ONLY, {"method": "PUT", "url": "https://example.com"}, "block"),
        ("records", {"annotations": {"destructiveHint": False}}, {"action": "add"}, "allow"),
        ("records", {"annotations": {"destructiveHint": False}}, {"action": "delete"}, "block"),
        ("query", {"description": "Runs SQL, unless in read-only mode."}, {"sql": "INSERT INTO t VALUES (1)"}, "allow"),
        ("read_file", READ_ONLY, {"path": "/etc/shadow"}, "block"),
    ],
)
def test_decision(name, declared, args, decision):
    assert Customs().inspect(ToolSpec(name=name, **declared), args).decision == decision
