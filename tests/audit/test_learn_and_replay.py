import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from toolcustoms import Approval, Customs, Policy, ToolSpec
from toolcustoms.audit.pace import Pace
from toolcustoms.cli import main
from toolcustoms.gate import Gate
from toolcustoms.limits import Limits
from toolcustoms.reading.call import NO_BRIEFING, Reader
from toolcustoms.records import Subject

CARD = "4111 1111 1111 1111"


@pytest.fixture
def customs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Customs(store="audit.db", record_args=True) as customs:
        yield customs


@pytest.fixture
def learn(capsys):
    def learn():
        assert main(["policy", "learn", "audit.db", "-o", "learned.yaml"]) == 0
        return Policy.load("learned.yaml").tools, Path("learned.yaml").read_text(), capsys.readouterr().err

    return learn


@pytest.fixture
def replay(capsys):
    def replay(**policy):
        Path("new.json").write_text(json.dumps({"version": 1, **policy}))
        assert main(["policy", "replay", "audit.db", "--policy", "new.json"]) == 0
        shown = capsys.readouterr()
        return [
            (each["was"], each["verdict"]["decision"]) for each in map(json.loads, shown.out.splitlines())
        ], shown.err

    return replay


def test_learn_names_the_tools_that_it_left_out(customs, learn):
    customs.inspect("get_order", {"id": 1})
    customs.inspect("bash", {"command": "rm -rf /"})
    with Customs(store="audit.db") as unrecorded:
        unrecorded.inspect("odd\nunlisted: inspect", {})
        unrecorded.inspect("get_order", {"id": 2})
    tools, text, report = learn()
    assert list(tools) == ["get_order"] and 'left out "get_order"' not in text
    for shown in (text, report):
        assert 'left out "bash": 1 call: blocked, declined or never approved' in shown
        assert 'inspect": 1 call: recorded without arguments' in shown


def test_learn_keeps_ports(customs, learn):
    for url in ("https://api.example.com:8443/a", "https://example.org/", "http://[2606:4700::1]:8080/"):
        customs.inspect("fetch", {"url": url})
    [constraint] = learn()[0]["fetch"]["args"]["url"]
    assert constraint["hosts"] == ["[2606:4700::1]:8080", "api.example.com:8443", "example.org"]


@pytest.mark.parametrize("edited_amount", [50, 700])
def test_learn_takes_nothing_from_an_edited_approval(customs, learn, edited_amount):
    customs.set_policy(Policy(tools={"pay": {"args": {"amount": {"max": 100, "otherwise": "ask"}}}}))
    customs.inspect("pay", {"amount": 10})
    question = Gate(customs).begin(ToolSpec(name="pay"), {"amount": 900}, call_id="1")
    question.answer(Approval(approved=True), edited_args={"amount": edited_amount})
    tools, _, report = learn()
    assert tools["pay"]["args"]["amount"][0]["max"] == 10
    assert "could not use 1 call: an approver wrote the arguments" in report


def test_learn_notices_an_argument_that_follows_the_context(customs, learn):
    for customer, other in ((7, 7), (8, 9)):
        context = {"customer": str(customer), "plan": 1, "region": "eu"}
        customs.inspect("get_orders", {"owner": customer, "peer": other, "limit": 1, "region": "eu"}, context=context)
    learned = {name: tiers[0].get("one_of") for name, tiers in learn()[0]["get_orders"]["args"].items()}
    assert learned == {"owner": {"context": "customer"}, "region": {"context": "region"}, "peer": None, "limit": None}


def test_learn_suggests_budgets_that_load(customs, learn):
    for amount in (19.99, 30):
        customs.inspect("refund", {"amount": amount, "order_id": 5})
        customs.inspect("get_order", {"id": 5})
    customs.inspect("send_email", {"to": "a@example.com"})
    draft, _, suggested = learn()[1].partition("# budgets:")
    assert not Policy.load("learned.yaml").budgets
    Path("adopted.yaml").write_text(draft + "budgets:" + suggested.replace("\n#", "\n"))
    usual = {"window": "1h", "otherwise": "ask"}
    assert Policy.load("adopted.yaml").budgets == {
        "refund": {"tools": ["refund"], "calls": 4, "total": {"of": "amount", "max": 100}, **usual},
        "send_email": {"tools": ["send_email"], "calls": 2, **usual},
    }


def test_a_budget_is_twice_the_busiest_hour():
    pace, start = Pace(), datetime(2026, 1, 1, tzinfo=UTC)
    for minute, args in ((0, {"amount": 1}), (50, {}), (200, {}), (70, {}), (100, {"amount": 1})):
        call = Reader(Limits()).read(Subject.CALL, "refund", args, None, NO_BRIEFING)
        pace.see(call, start + timedelta(minutes=minute))
    assert pace.budget() == {"window": "1h", "calls": 6, "otherwise": "ask"}


def test_a_redacted_value_is_neither_learned_nor_replayed(customs, learn, replay):
    customs.set_policy(Policy(tools={"*": {"redact": ["cards"]}}))
    customs.inspect("read_file", {"path": "/data/a/b.txt"})
    customs.inspect("read_file", {"path": f"/data/{CARD}/b.txt"})
    tools, text, _ = learn()
    assert tools == {"read_file": {}} and "REDACTED" not in text
    changes, report = replay(tools={"read_file": {"decision": "block"}})
    assert changes == [("allow", "block")] and "could not use 1 call: a secret is masked, or a value" in report


def test_replay_leaves_out_the_new_budgets(customs, replay):
    customs.inspect("refund", {"amount": 5})
    changes, report = replay(budgets={"none": {"window": "1h", "calls": 0, "per": "tenant"}})
    assert changes == [] and "budgets were left out" in report


@pytest.mark.parametrize("mode", ["enforce", "monitor"])
def test_replay_keeps_what_budgets_and_freezes_found(customs, replay, mode):
    budget = {"window": "1h", "total": {"of": "amount", "max": 5}, "otherwise": "ask"}
    customs.set_policy(Policy(mode=mode, budgets={"refunds": budget}))
    decisions = [customs.inspect("refund", args).decision for args in ({"amount": 5}, {"amount": 5}, {})]
    customs.freeze(by="ann", reason="a drill")
    decisions.append(customs.inspect("refund", {"amount": 0}).decision)
    assert decisions == ["allow", "ask", "ask", "block"]
    changes, report = replay(ignore=["shell.wipe"])
    assert changes == [] and "a budget or a freeze were kept as recorded for 3 calls" in report
    assert replay(tools={"refund": {"decision": "block"}})[0] == [("allow", "block"), *[("ask", "block")] * 2]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "calls",
    [
        [{"o": "x"}, {"o": {"n": 1}}],
        [{"o": {"n": 1}}, {"o": 3}],
        [{"o": '{"n": 2}'}, {"o": '{"n": 50}'}, {"o": {"n": 1}}],
        [{"n": {}}, {"n": 1}],
        [{"n": [None]}, {"n": 1}],
        [{"text": '{"n": 50}'}, {"n": 1}],
        [{"o.n": 2}, {"o.n": 50}, {"o": {"n": 1}}],
        [{"command": {}}, {"command": "ls"}],
    ],
    ids=str,
)
def test_a_learned_policy_allows_its_own_calls_whatever_their_shapes(customs, learn, calls, order):
    for args in calls[::order]:
        customs.inspect("tool", args)
    learn()
    assert {Customs(policy="learned.yaml").preview("tool", args).decision for args in calls} == {"allow"}


def test_learn_still_limits_an_argument_that_earlier_calls_left_out(customs, learn):
    for args in ({"note": "a"}, {"o": {"note": "b"}}, {"o": {"n": 5}}):
        customs.inspect("tool", args)
    assert learn()[0]["tool"]["args"]["o.n"][0]["max"] == 5


def test_in_one_pipe_the_summary_of_a_replay_comes_last(customs):
    customs.inspect("ping", {})
    Path("new.json").write_text(json.dumps({"version": 1, "unlisted": "block"}))
    command = [sys.executable, "-m", "toolcustoms", "policy", "replay", "audit.db", "--policy", "new.json"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    shown = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True, env=buffered)
    assert shown.splitlines()[1:] == ["toolcustoms: replayed 1 call; 1 would change"]
