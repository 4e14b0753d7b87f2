import pickle

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from toolcustoms import CallBlocked, Customs, Finding, Policy, ToolSpec, guard
from toolcustoms.gate import Gate

WIPE = {"command": "rm -rf /"}
PUSH = {"command": "git push --force"}
ORDER = ["allow", "ask", "block"]


def decide(tool, args, **policy):
    return Customs(policy=Policy(**policy)).inspect(tool, args)


def test_a_decision_is_a_floor():
    assert decide("bash", WIPE, tools={"bash": {"decision": "allow"}}).decision == "block"
    assert decide("delete_a", {}, tools={"delete_*": {"decision": "ask"}}).decision == "ask"


@pytest.mark.parametrize("thresholds", [{"preset": "strict"}, {"block_at": "critical", "ask_at": "critical"}])
def test_tiers_mean_what_they_say_under_any_thresholds(thresholds):
    tools = {"pay": {"args": {"amount": [{"max": 500, "otherwise": "ask"}, {"max": 10_000}]}}}
    assert [decide("pay", {"amount": n}, tools=tools, **thresholds).decision for n in (500, 501, 10_001)] == ORDER


def test_a_catch_all_entry_lists_no_tool():
    assert decide("other", {}, unlisted="block", tools={"*": {"args": {"n": {"max": 1}}}}).decision == "block"


def test_ignore_keeps_the_finding_as_info_and_only_where_it_is_set():
    tools = {"bash": {"args": {"command": {"ignore": "parameter.command-injection"}}}}
    verdict = decide("bash", WIPE, tools=tools)
    assert (verdict.decision, {finding.severity for finding in verdict.findings}) == ("allow", {"info"})
    assert decide("bash", {"cmd": "rm -rf /"}, tools=tools).decision == "block"
    assert decide("bash", {"command.x": "rm -rf /"}, tools=tools).decision == "block"


def test_a_role_replaces_the_inferred_one():
    assert decide("lint", WIPE, tools={"lint": {"args": {"command": {"role": "document"}}}}).decision == "allow"
    assert decide("do", {"note": "rm -rf /"}, tools={"do": {"args": {"note": {"role": "shell"}}}}).decision == "block"


def test_effects_only_narrow():
    delete = {"sql": "DELETE FROM t WHERE id = 1"}
    assert decide("db", delete, tools={"db": {"effects": ["read"]}}).decision == "block"
    read_only = ToolSpec(name="db", annotations={"readOnlyHint": True})
    assert decide(read_only, delete, tools={"db": {"effects": ["read", "delete"]}}).decision == "block"


def test_own_rules_see_decoded_text_in_their_tools_and_subjects():
    rules = {"ours.prod": {"pattern": "prod-db", "hits": "prod-db", "tools": "db_*", "subjects": ["call", "result"]}}
    customs = Customs(policy=Policy(rules=rules))
    assert customs.inspect("db_open", {"name": "prod%2Ddb"}).findings[0].rule == "ours.prod"
    assert customs.inspect_result("db_open", "on prod-db").decision == "block"
    assert customs.inspect("other", {"name": "prod-db"}).decision == "allow"


def test_an_own_rule_applies_to_a_tool_whose_name_reads_as_a_glob():
    rules = {"ours.prod": {"pattern": "prod-db", "hits": "prod-db", "tools": "open[v2]"}}
    assert Customs(policy=Policy(rules=rules)).inspect("open[v2]", {"name": "prod-db"}).decision == "block"


def test_a_detector_of_your_own_can_be_ignored_once_declared():
    policy = Policy(rules={"ours.x": {"external": True}}, ignore=["ours.x"])
    customs = Customs(
        policy=policy, detectors=[lambda call: [Finding(detector="d", rule="ours.x", severity="high", message="")]]
    )
    assert customs.inspect("t", {}).decision == "allow"


def test_monitor_mode_stops_nothing_warns_once_and_marks_every_event(caplog):
    customs = Customs(policy=Policy(mode="monitor"))
    shell = guard(customs, tool="bash")(lambda command: "ran")
    assert [shell(command) for command in ("ls", "git push --force", "rm -rf /")] == ["ran"] * 3
    calls = [event for event in customs.audit_trail() if event.subject == "call"]
    assert [(event.decision, event.enforced) for event in calls] == [(decision, False) for decision in ORDER]
    assert caplog.text.count("monitor mode") == 1


def test_monitoring_one_rule_or_tool_leaves_the_rest_enforced():
    staged = {"rules": {"shell.destructive-git": {"mode": "monitor"}}, "tools": {"sh": {"mode": "monitor"}}}
    outcomes = [decide(tool, args, **staged) for tool, args in (("bash", PUSH), ("bash", WIPE), ("sh", WIPE))]
    assert [(v.decision, v.enforced) for v in outcomes] == [("ask", False), ("block", True), ("block", False)]


def test_a_monitored_block_does_not_hide_an_enforced_ask():
    rules = {"parameter.command-injection": {"mode": "monitor"}}
    verdict = decide("bash", WIPE, rules=rules, tools={"bash": {"decision": "ask"}})
    assert (verdict.decision, verdict.enforced, verdict.findings[0].enforced) == ("ask", True, False)


def test_an_enforced_constraint_is_still_enforced_when_it_cannot_be_evaluated():
    policy = {
        "mode": "monitor",
        "rules": {"policy.max": {"mode": "enforce"}},
        "tools": {"pay": {"args": {"n": {"max": 5}}}},
    }
    assert decide("pay", {"n": float("inf")}, **policy).enforced


def test_the_suggested_line_permits_the_call():
    [finding] = decide("bash", PUSH).findings
    assert decide("bash", PUSH, tools=yaml.safe_load(finding.remedy.split("`")[1])).decision == "allow"


def test_the_developer_gets_the_line_and_the_model_and_the_trail_do_not(tmp_path):
    file = tmp_path / "customs.yaml"
    file.write_text("version: 1\ntools:\n  pay:\n    args:\n      amount:\n        max: 500\n")
    customs = Customs(policy=file)
    with pytest.raises(CallBlocked) as raised:
        customs.enforce("pay", {"amount": 777.25})
    assert "policy.max in amount" in str(raised.value)
    assert "customs.yaml:6, tools.pay.args.amount.max: `max: 777.25`" in str(raised.value)
    notice = Gate(customs, on_block="refuse").refusal(raised.value)
    assert "Do not retry" in notice
    assert "500" not in notice
    assert "777.25" not in repr(customs.audit_trail())


def test_a_policy_survives_pickling_and_later_changes_to_its_source():
    tools = {"pay": {"args": {"amount": {"max": 5}}}}
    policy = Policy(tools=tools)
    tools["pay"]["args"].clear()
    for each in (policy, pickle.loads(pickle.dumps(policy))):
        assert Customs(policy=each).inspect("pay", {"amount": 6}).decision == "block"


NUMBERS = st.integers(0, 4)
CONSTRAINTS = st.fixed_dictionaries(
    {"otherwise": st.sampled_from(ORDER[1:])}, optional={"max": NUMBERS, "one_of": st.lists(NUMBERS, max_size=3)}
).filter(lambda constraint: len(constraint) > 1)
ENTRIES = st.fixed_dictionaries(
    {
        "decision": st.sampled_from(["allow", *ORDER]),
        "unlisted_args": st.sampled_from(["inspect", "inspect", "ask", "block"]),
        "args": st.dictionaries(st.sampled_from("xy"), st.lists(CONSTRAINTS, max_size=2)),
    }
)
GLOBS = {"*": {"ab", "ac", "b"}, "a*": {"ab", "ac"}, "*b": {"ab", "b"}, "ab": {"ab"}}
TOOLS = st.dictionaries(st.sampled_from(list(GLOBS)), ENTRIES, max_size=3)
CALLS = st.tuples(st.sampled_from(["ab", "ac", "b"]), st.dictionaries(st.sampled_from("xy"), NUMBERS | st.just("text")))
UNLISTED = st.sampled_from(["inspect", "ask", "block"])


def reference(tools, unlisted, tool, args):
    entries = {glob: entry for glob, entry in tools.items() if tool in GLOBS[glob]}
    outcomes = ["allow"] if entries.keys() - {"*"} else [unlisted]
    for entry in entries.values():
        outcomes.append(entry["decision"])
        for name, value in args.items():
            if name not in entry["args"]:
                outcomes.append(entry["unlisted_args"])
            for tier in entry["args"].get(name, []):
                too_big = "max" in tier and (value == "text" or value > tier["max"])
                if too_big or value not in tier.get("one_of", [value]):
                    outcomes.append(tier["otherwise"])
    return max(("allow" if outcome == "inspect" else outcome for outcome in outcomes), key=ORDER.index)


def engine(tools, unlisted, tool, args):
    return Customs(detectors=[], policy=Policy(tools=tools, unlisted=unlisted)).preview(tool, args).decision


@given(TOOLS, UNLISTED, CALLS)
def test_the_engine_agrees_with_the_reference_in_any_order(tools, unlisted, call):
    backwards = {
        glob: entry | {"args": {name: tiers[::-1] for name, tiers in reversed(entry["args"].items())}}
        for glob, entry in reversed(tools.items())
    }
    assert engine(tools, unlisted, *call) == engine(backwards, unlisted, *call) == reference(tools, unlisted, *call)


@given(TOOLS, UNLISTED, CALLS, CONSTRAINTS, ENTRIES)
def test_adding_a_constraint_never_allows_more(tools, unlisted, call, constraint, catch_all):
    tighter = {
        glob: entry | {"args": {name: [*tiers, constraint] for name, tiers in entry["args"].items()}}
        for glob, entry in tools.items()
    }
    assert engine({"*": catch_all} | tighter, unlisted, *call) >= engine(tools, unlisted, *call)


@pytest.mark.parametrize(
    ("released_id", "tool", "args"),
    [
        ("path.project-hook", "write_file", {"path": ".claude/settings.json", "content": "{}"}),
        ("shell.system-change", "bash", {"command": "echo {} > .claude/settings.json"}),
    ],
)
def test_a_released_id_still_covers_the_rule_that_was_split_from_it(released_id, tool, args):
    assert Customs().preview(tool, args).decision == "ask"
    assert Customs(policy=Policy(ignore=[released_id])).preview(tool, args).decision == "allow"
    assert not Customs(policy=Policy(rules={released_id: {"mode": "monitor"}})).preview(tool, args).enforced
