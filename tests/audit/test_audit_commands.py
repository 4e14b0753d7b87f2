import json
import stat
from contextlib import suppress
from pathlib import Path

import pytest

from toolcustoms import CallBlocked, Customs, Policy, ToolSpec
from toolcustoms.cli import main, trails


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*argv, status=0):
        assert main(argv) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def trail(place):
    with Customs(store=place) as customs:
        for tenant, command in enumerate(["ls", "git push --force", "rm -rf /", "pwd"]):
            customs.inspect("bash", {"command": command}, context={"tenant": tenant})
    return place


@pytest.mark.parametrize(
    ("options", "sequences"),
    [
        ([], [1, 2, 3, 4]),
        (["--decision", "ALLOW", "--limit", "1"], [4]),
        (["--tool", "b*", "--rule", "parameter.command-injection"], [2, 3]),
        (["--context", "tenant=2", "--since", "1h"], [3]),
        (["--until", "2020-01-01"], []),
    ],
)
def test_list_filters(run, trail, options, sequences):
    lines = run("audit", "list", trail, *options).out.splitlines()
    assert [json.loads(line)["sequence"] for line in lines] == sequences


def test_a_terminal_gets_text_and_progress(run, trail, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setattr(trails, "_PROGRESS_EVERY", 2)
    shown = run("audit", "list", trail)
    assert "inspect.block     bash" in shown.out
    assert "4 events read" in shown.err


def test_an_export_verifies_until_any_line_is_touched(run, trail):
    key = run("keygen").out.strip()
    run("audit", "checkpoint", trail, "--key", "toolcustoms.key", "-o", "checkpoint.json")
    run("audit", "export", trail, "-o", "export.jsonl")
    verify = ("audit", "verify", "export.jsonl", "--checkpoint", "checkpoint.json", "--trusted", key)
    assert json.loads(run(*verify).out)["events"] == 4
    header, *lines = Path("export.jsonl").read_text().splitlines()
    for position in range(4):
        for replacement in ([], [lines[position].replace("bash", "fish")], ["not json"]):
            Path("export.jsonl").write_text(
                "\r\n".join([header, *lines[:position], *replacement, *lines[position + 1 :]])
            )
            assert json.loads(run(*verify, status=1).out)["first_bad"] == position + 1


def test_pruning_keeps_verification_whole(run, trail):
    key = run("keygen").out.strip()
    run("audit", "checkpoint", trail, "--key", "toolcustoms.key", "-o", "checkpoint.json")
    run("audit", "prune", trail, "--keep", "0", "--archive", "", status=64)
    assert "pruned 3" in run("audit", "prune", trail, "--keep", "1", "--archive", "a.jsonl").out
    assert "exists" in run("audit", "prune", trail, "--keep", "0", "--archive", "a.jsonl", status=64).err
    assert "pruned 2" in run("audit", "prune", trail, "--before", "0s", "--archive", "b.jsonl").out
    assert json.loads(run("audit", "verify", trail).out)["dropped"] == 5
    against = ("audit", "verify", trail, "--checkpoint", "checkpoint.json", "--trusted", key)
    run(*against, status=1)
    run(*against, "--archive", "a.jsonl", "--archive", "b.jsonl", "--archive", "a.jsonl")
    run("audit", "verify", trail, "--archive", "a.jsonl", status=1)


def test_keygen_makes_a_private_file_and_never_overwrites(run):
    run("keygen", "mine.key")
    before = Path("mine.key").read_text()
    run("keygen", "mine.key", status=64)
    assert (Path("mine.key").read_text(), stat.S_IMODE(Path("mine.key").stat().st_mode)) == (before, 0o600)


def test_a_misspelt_store_is_not_created(run, redis_server):
    for place in ("absent.db", f"{redis_server.url}?namespace=absent"):
        run("audit", "verify", place, status=64)
        run("audit", "prune", place, "--keep", "0", "--discard", status=64)
    assert not Path("absent.db").exists()
    assert redis_server.client.keys() == []


PAY = ToolSpec(name="pay", input_schema={"properties": {"amount": {}, "fee": {"default": 1}}})
ORDINARY = [
    ("read_file", {"path": "/data/public/reports/2026/a.csv"}),
    ("read_file", {"path": "docs/guide.md"}),
    ("fetch", {"url": "https://api.example.com/v1?x=1", "headers": {"Authorization": "Bearer abc.def.123"}}),
    ("bash", {"command": "git log | head -5"}),
    ("send_email", {"to": ["desk@example.com"], "body": "Hello"}),
    (PAY, {"amount": 120}),
    (PAY, {"amount": 40.5, "fee": 2}),
    ('odd": {}\n"*', {}),
]
UNSEEN = [
    ("read_file", {"path": "/data/private/a.csv"}),
    ("fetch", {"url": "https://other.example.net/"}),
    ("bash", {"command": "make"}),
    ("send_email", {"to": ["stranger@example.net"]}),
    (PAY, {"amount": 121}),
    ("deploy", {}),
]


def test_monitor_learn_replay_enforce(run, place):
    with Customs(store=place, policy=Policy(mode="monitor"), record_args=True) as customs:
        for tool, args in [*ORDINARY, ("fetch", {"url": "http://169.254.169.254/"})]:
            customs.enforce(tool, args)
        customs.set_policy(Policy(tools={"publish": {"decision": "ask"}}))
        for host, answer in (("approved.example.com", True), ("declined.example.com", False)):
            with suppress(CallBlocked):
                customs.enforce("publish", {"url": f"https://{host}/"}, on_ask=lambda request, answer=answer: answer)

    report = run("policy", "learn", place, "--base", "/srv/app", "-o", "learned.yaml").err
    assert "learned from 9 calls" in report and "could not use 2 calls" in report
    learned = Path("learned.yaml").read_text()
    assert "approved.example.com" in learned and "declined" not in learned and "169.254" not in learned

    replay = run("policy", "replay", place, "--policy", "learned.yaml")
    [change] = map(json.loads, replay.out.splitlines())
    assert (change["was"], change["verdict"]["decision"], change["verdict"]["tool"]) == ("ask", "allow", "publish")
    assert "could not use 1 call: a secret is masked" in replay.err

    enforcing = Customs(policy="learned.yaml")
    assert {enforcing.inspect(*call).decision for call in ORDINARY} == {"allow"}
    assert {enforcing.inspect(*call).decision for call in UNSEEN} == {"ask"}


def test_learn_and_replay_say_when_arguments_were_not_recorded(run, trail):
    run("policy", "init")
    for command in (("learn", trail), ("replay", trail, "--policy", "customs.yaml")):
        complaint = run("policy", *command, status=64).err
        assert "could not use 4 calls" in complaint and "record_args=True" in complaint
