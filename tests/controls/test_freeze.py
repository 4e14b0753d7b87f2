import json
import time

import pytest

from toolcustoms import Approval, CallBlocked, Customs, Policy, ToolSpec
from toolcustoms.cli import main
from toolcustoms.gate import Answer, Gate

PUSH = {"command": "git push --force origin main"}


def is_frozen(customs, tool="refund", args=None, context=None):
    verdict = customs.inspect(tool, args, context=context)
    return verdict.enforced and any(finding.rule == "engine.frozen" for finding in verdict.findings)


@pytest.mark.parametrize(
    ("tool", "args", "frozen"),
    [
        ("get_order", {"id": 7}, False),
        ("bash", {"command": "git status && ls src"}, False),
        ("query", {"sql": "SELECT * FROM orders"}, False),
        ("order_info", {"id": 7}, False),
        ("refund", {"amount": 5}, True),
        ("bash", {"command": "ls && make"}, True),
        ("query", {"sql": "UPDATE orders SET total = 1 WHERE id = 7"}, True),
        ("get_order", {"method": "DELETE", "url": "https://example.com/7"}, True),
        ("frobnicate", {}, True),
        (ToolSpec(name="frobnicate", annotations={"readOnlyHint": True}), {}, True),
    ],
)
def test_only_what_is_known_to_read_goes_on(tool, args, frozen):
    customs = Customs(policy=Policy(mode="monitor", tools={"order_info": {"effects": ["read"]}}))
    customs.freeze(by="on-call", reason="an incident")
    assert is_frozen(customs, tool, args) == frozen


def test_other_workers_follow_and_it_is_on_the_record(store):
    worker, operator = Customs(store=store), Customs(store=store)
    assert not is_frozen(worker)
    operator.freeze(by="on-call", reason="an incident")
    assert is_frozen(operator)
    time.sleep(0.5)
    with pytest.raises(CallBlocked, match="frozen by on-call: an incident"):
        worker.enforce("refund")
    operator.unfreeze(by="on-call")
    time.sleep(0.5)
    assert not is_frozen(worker)
    assert [event.kind for event in worker.audit_trail() if "freeze" in event.kind] == [
        "freeze.started",
        "freeze.lifted",
    ]


def test_freezes_can_be_narrowed_widened_and_lifted_one_by_one(store):
    customs = Customs(store=store)
    north = customs.freeze(context={"tenant": 7})
    customs.freeze(tools="mail_*", everything=True)
    assert is_frozen(customs, context={"tenant": "7"})
    assert not is_frozen(customs, context={"tenant": "8"})
    assert customs.unfreeze(north.id) == [north]
    assert not is_frozen(customs, context={"tenant": "7"})
    assert is_frozen(customs, "mail_list")


@pytest.mark.parametrize(("value", "typed"), [(7, "7"), (True, "true"), (None, "null"), ({"id": 1}, '{"id": 1}')])
def test_a_context_value_is_typed_as_it_is_for_the_trail_and_the_queue(value, typed):
    customs, wanted = Customs(), {"tenant": typed}
    Gate(customs, context={"tenant": value}).begin("bash", PUSH, call_id="a")
    assert customs.approvals.pending(context=wanted) and customs.audit_trail(context=wanted)
    customs.freeze(context=wanted)
    assert is_frozen(customs, context={"tenant": value})


@pytest.mark.parametrize("options", [{"tools": []}, {"tools": "a,b"}, {"context": {"tenant": None}}])
def test_a_freeze_that_would_stop_nothing_is_refused(options):
    with pytest.raises(ValueError, match=r"tools must|needs a value"):
        Customs().freeze(**options)


def test_an_approval_does_not_get_past_it():
    customs, yes = Customs(), Answer(Approval(approved=True))
    Gate(customs).begin("bash", PUSH, call_id="a")
    with pytest.raises(CallBlocked, match="frozen"):
        customs.enforce("bash", PUSH, on_ask=lambda request: bool(customs.freeze()))
    with pytest.raises(CallBlocked, match="frozen"):
        Gate(customs).begin("bash", PUSH, call_id="a", answer=yes)
    customs.unfreeze()
    assert Gate(customs).begin("bash", PUSH, call_id="a", answer=yes).approved


def test_it_holds_while_the_store_is_down(redis_server):
    customs = Customs(store=redis_server.url, allow_unrecorded=True)
    customs.freeze()
    redis_server.stop()
    time.sleep(0.5)
    assert is_frozen(customs)


def test_from_a_terminal_and_across_a_restart(place, tmp_path, capsys):
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"version": 1, "budgets": {"all": {"per": "tenant", "window": "1h", "calls": 5}}}))
    Customs(policy=policy, store=place).enforce("refund", context={"tenant": "north"})
    assert main(["budgets", place, "--policy", str(policy), "--format", "text"]) == 0
    assert capsys.readouterr().out == "all tenant=north  calls: 1 of 5 in 1h\n"

    assert main(["freeze", place, "--by", "on-call", "--tool", "refund", "--context", "tenant=north"]) == 0
    assert is_frozen(Customs(store=place), context={"tenant": "north"})
    assert main(["unfreeze", place, "--id", "mistyped"]) == 64
    assert main(["unfreeze", place]) == 0
    assert Customs(store=place).freezes() == []
    assert main(["freeze", str(tmp_path / "mistyped.db")]) != 0


@pytest.mark.parametrize(
    ("options", "calls"),
    [
        ([], "every call that is not known to only read"),
        (["--everything", "--tool", "refund", "--tool", "send_*"], "every call to refund or send_*"),
        (["--everything", "--context", "tenant=a", "--context", "tenant=b"], "every call for tenant=a or b"),
    ],
)
def test_the_command_says_what_it_stops(tmp_path, capsys, options, calls):
    with Customs(store=(place := str(tmp_path / "customs.db"))) as customs:
        main(["freeze", place, "--by", "on-call", "--reason", "an incident", *options])
        [freeze] = customs.freezes()
    main(["unfreeze", place])
    story = f"{calls}. It was started by on-call at {freeze.at:%Y-%m-%d %H:%M} UTC: an incident"
    assert capsys.readouterr().out.splitlines() == [
        f"Freeze {freeze.id} stops {story}",
        f"Lifted freeze {freeze.id}, which stopped {story}",
    ]
