"""No constraint silently checks nothing, whatever form the arguments or the tool come in."""

import functools
import inspect
import json

import pytest

from toolcustoms import Approval, CallBlocked, Customs, Policy, ToolSpec, guard
from toolcustoms.cli import main
from toolcustoms.gate import Gate

UNCLEAR = "policy.cannot-evaluate"
TRANSFERS = {"transfer": {"args": {"amount": {"max": 500}}}}
OURS, THEIRS = "https://api.example.com/", "https://example.net/"


def constrained(name, constraint, glob="t"):
    return Customs(detectors=[], policy=Policy(tools={glob: {"args": {name: constraint}}}))


def taking(*names, tool="t", **schema):
    return ToolSpec(name=tool, input_schema={"type": "object", "properties": {name: {} for name in names}, **schema})


def rules(verdict):
    return [finding.rule for finding in verdict.findings]


async def every_route(customs, args):
    """The rules that each way in reports."""
    chat, gate = customs.conversation(), Gate(customs)
    routes = [customs.inspect, customs.preview, customs.enforce, customs.ainspect, customs.aenforce]
    routes += [chat.inspect, chat.enforce, chat.aenforce, gate.clear, gate.aclear, gate.preview]
    for route in [*routes, *(functools.partial(begin, call_id="1") for begin in (gate.begin, gate.abegin))]:
        try:
            outcome = route("transfer", args)
            outcome = await outcome if inspect.isawaitable(outcome) else outcome
        except CallBlocked as error:
            outcome = error
        yield [rule for rule in rules(getattr(outcome, "verdict", outcome)) if rule.startswith("policy.")]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ('{"amount": 90}', []),
        ("{}", []),
        (' \n{"amount": 900}', ["policy.max"]),
        (b'{"amount": 900}', ["policy.max"]),
        ('{"\\u0061mount": 900}', ["policy.max"]),
        ('{"amount": NaN}', [UNCLEAR]),
        ('{"amount": 90, "amount": 900}', [UNCLEAR]),
        ('{"amount": 900, "amount": 90}', [UNCLEAR]),
        (json.dumps('{"amount": 900}'), [UNCLEAR]),
        *((form, [UNCLEAR]) for form in ("", "900", "null", '[{"amount": 90}]', "{'amount': 90}", '{"amount": 90} x')),
        *((form, [UNCLEAR]) for form in (900, [("amount", 900)], b"\xff")),
    ],
)
async def test_arguments_in_another_form_than_a_mapping(args, expected):
    async for found in every_route(Customs(policy=Policy(tools=TRANSFERS)), args):
        assert found == expected


async def test_json_text_can_be_approved_and_is_what_runs():
    customs, text = constrained("amount", {"max": 500, "otherwise": "ask"}), '{"amount": 900}'
    await customs.aenforce("t", text, on_ask=lambda request: request.args == {"amount": 900})
    assert Gate(customs).begin("t", text, call_id="1").answer(Approval(approved=True)).args is text


@pytest.mark.parametrize(
    ("args", "status"), [('{"amount": 90}', 0), ('{"amount": 900}', 1), ('{"amount": 9, "amount": 9}', 64), ("[]", 64)]
)
def test_json_text_on_the_command_line(tmp_path, args, status):
    (policy := tmp_path / "policy.json").write_text(json.dumps({"version": 1, "tools": TRANSFERS}))
    assert (
        main(["inspect", "--policy", str(policy), "--json", json.dumps({"tool": "transfer", "args": args})]) == status
    )


def test_a_bare_value_is_still_the_argument_called_input():
    customs = constrained("input", {"pattern": "[a-z]+"})
    assert rules(customs.inspect("t", "cats")) == rules(customs.inspect("t", '{"input": "cats"}')) == []
    assert rules(customs.inspect("t", "9")) == ["policy.pattern"]
    assert "policy.pattern" in rules(customs.inspect("t", '{"other": 1}'))
    assert rules(constrained("input.n", {"max": 5}).inspect("t", '{"n": 9}')) == ["policy.max"]
    assert rules(customs.inspect("another", "9")) == []


def test_json_text_that_a_shell_would_run_is_read_as_a_command():
    customs = Customs()
    assert customs.inspect("bash", '{"description": "$(git push --force)"}').decision != "allow"
    assert customs.inspect("bash", json.dumps({"command": "echo '$(git push --force)'"})).decision == "allow"


@pytest.mark.parametrize("tool", ["t", taking("text")], ids=["no schema", "schema"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps({"url": OURS, "data": {"url": THEIRS}}), []),
        ("[note] no url: none", []),
        (json.dumps({"url": THEIRS}), ["policy.hosts"]),
        (json.dumps([{"url": OURS}, {"url": THEIRS}]), ["policy.hosts"]),
        (json.dumps({"url": None, "request": {"url": THEIRS}}), ["policy.hosts"]),
        (json.dumps({"request": json.dumps({"url": THEIRS})}), ["policy.hosts"]),
        ([json.dumps({"url": THEIRS})], ["policy.hosts"]),
        (f'{{"url": "{OURS}", "\\u0075rl": "{THEIRS}"}}', [UNCLEAR]),
        (f'{{"url": null, "url": "{THEIRS}"}}', [UNCLEAR]),
        (str({"url": THEIRS}), [UNCLEAR]),
        *(
            (wrapping.format(json.dumps({"url": url})), expected)
            for wrapping in ("```json\n{}\n```", "Here:\n~~~\n{}\n~~~ Done.", "\ufeff{}", "'{}'", "`{}`")
            for url, expected in ((OURS, []), (THEIRS, ["policy.hosts"]))
        ),
        (json.dumps(json.dumps(json.dumps({"url": THEIRS}))), ["policy.hosts"]),
        (f'```{{"url": "{OURS}"}}``` or ```{{"url": "{THEIRS}"}}```', [UNCLEAR]),
        (f'```{{"a": "```", "url": "{THEIRS}"', [UNCLEAR]),
        (f"{{'\\x75rl': '{THEIRS}'}}", [UNCLEAR]),
    ],
)
def test_a_name_inside_a_json_string(tool, text, expected):
    assert rules(constrained("url", {"hosts": "api.example.com"}).inspect(tool, {"text": text})) == expected


def test_the_schema_says_which_of_two_places_counts():
    customs, args = constrained("url", {"hosts": "api.example.com"}), {"url": OURS, "text": json.dumps({"url": THEIRS})}
    assert rules(customs.inspect(taking("text"), args)) == ["policy.hosts"]
    assert rules(customs.inspect(taking("text", "url"), args)) == []


def test_a_bare_value_passes_only_if_the_schema_lacks_the_argument():
    customs = constrained("path", {"within": "/data"}, "*")
    assert rules(customs.inspect(taking("query"), "weather today")) == []
    assert rules(customs.inspect(taking("query"), '```{"path": "/etc"}```')) == ["policy.within"]
    assert rules(customs.inspect(taking("path"), "weather today")) == [UNCLEAR]
    assert rules(customs.inspect("t", "weather today")) == [UNCLEAR]


@pytest.mark.parametrize("constraint", [{"role": "sql"}, {"dialect": "sqlite"}])
def test_a_role_on_an_argument_that_the_tool_lacks(caplog, constraint):
    customs = Customs(policy=Policy(tools={"t": {"effects": ["read"], "args": {"job": constraint}}}))
    assert rules(customs.inspect(taking("text"), {"text": '{"job": "SELECT 1"}'})) == []
    for text in ('{"job": "VACUUM"}', '```{"a": {"job": "VACUUM"}}```', '{"job": "SELECT 1", "job": "VACUUM"}'):
        assert UNCLEAR in rules(customs.inspect(taking("text"), {"text": text}))
    assert not caplog.messages
    customs.inspect(taking("text"), {"text": "a"})
    assert "the tool 't' has no argument 'job'" in caplog.text


def test_detectors_read_a_role_inside_a_json_string():
    args = {"text": json.dumps({"job": ["rm", "-rf", "/"]})}
    assert Customs().inspect("t", args).decision == "allow"
    policy = Policy(tools={"t": {"args": {"job": {"role": "shell"}}}})
    assert Customs(policy=policy).inspect("t", args).decision == "block"


@pytest.mark.parametrize("name", ["pin_code", "pinNumber", "otp_code"])
def test_a_remedy_does_not_quote_a_code(name):
    for args in ({name: 987654}, {"text": f"```{json.dumps({name: 987654})}```"}):
        verdict = constrained(name, {"max": 5}).inspect("t", args)
        assert rules(verdict) == ["policy.max"]
        assert "987654" not in json.dumps(verdict.to_dict())


def test_a_repeated_key_on_a_path_through_json_text():
    assert rules(constrained("item.price", {"max": 5}).inspect("t", {"item": '{"price": 1, "price": 9}'})) == [UNCLEAR]


@pytest.mark.parametrize(
    ("name", "tool", "warnings"),
    [
        ("amuont", taking("amount"), 1),
        ("amuont", taking(), 1),
        ("order.amuont", taking(properties={"order": {"properties": {"amount": {}}}}), 1),
        ("order.amount", taking("order"), 0),
        ("amount", taking("amount"), 0),
        ("amount", taking(anyOf=[{"properties": {"amount": {}}}]), 0),
        ("amount", taking(additionalProperties=True), 0),
        ("amount", "t", 0),
        ("*", taking("amount"), 0),
        ("inner", taking("text"), 0),
    ],
)
def test_a_constraint_on_an_argument_that_the_tool_lacks_warns_once(caplog, name, tool, warnings):
    customs = constrained(name, [{"max": 5}, {"min": 0}])
    for _ in range(3):
        customs.inspect(tool, {"text": '{"inner": 1}'})
    assert len(caplog.messages) == warnings
    assert all(f"the tool 't' has no argument {name!r}" in message for message in caplog.messages)


@pytest.mark.parametrize(("glob", "warnings"), [("t*", 2), ("*", 1)])
def test_the_entry_for_every_tool_warns_of_the_first_only(caplog, glob, warnings):
    customs = constrained("path", {"within": "/data"}, glob)
    for tool in ("t1", "t2"):
        customs.inspect(taking("query", tool=tool), {})
    assert len(caplog.messages) == warnings


def test_guard_knows_a_functions_arguments(caplog):
    guard(constrained("amuont", {"max": 5}), tool="t")(lambda amount: amount)(9)
    assert "the tool 't' has no argument 'amuont'" in caplog.text


@pytest.mark.parametrize(
    ("name", "args", "passes"),
    [
        ("to", {"to": ""}, True),
        ("to", {"to": 0}, True),
        ("to", {"text": '{"to": "a"}'}, True),
        ("to", {}, False),
        ("to", {"to": None}, False),
        ("to", "a", False),
        ("a.b", {"a.b": 1}, True),
        ("a.b", {}, False),
        ("items[*].price", {"items": [{"price": 1}]}, True),
        ("items[*].price", {"items": [{"price": 1}, {}]}, False),
    ],
)
def test_required(name, args, passes):
    assert rules(constrained(name, {"required": True}).inspect("t", args)) == ([] if passes else [UNCLEAR])


def test_required_has_a_remedy_and_can_ask():
    verdict = constrained("to", {"required": True, "max": 5, "otherwise": "ask"}).inspect("t", {})
    assert (verdict.decision, verdict.findings[0].where) == ("ask", "to")
    assert verdict.findings[0].remedy.endswith("tools.t.args.to.required: pass it, or remove `required`")
    assert constrained("to", {"required": False, "max": 5}).inspect("t", {}).decision == "allow"


def transfer(amount, currency="EUR", **options):
    """Moves money."""
    return amount, currency, options


def with_client(client, amount):
    return amount


def test_a_partial_has_its_functions_name_and_policy():
    guarding = guard(Customs(policy=Policy(tools=TRANSFERS)))
    tool = guarding(functools.partial(transfer, currency="USD", note="rent"))
    assert tool(90) == (90, "USD", {"note": "rent"})
    assert (tool.__name__, tool.__doc__) == ("transfer", "Moves money.")
    assert inspect.signature(tool).parameters["currency"].default == "USD"
    for call in (lambda: tool(900), guarding(functools.partial(transfer, 900)), guarding(functools.partial(tool, 900))):
        with pytest.raises(CallBlocked, match=r"policy\.max"):
            call()
    assert guarding(functools.partial(transfer, 90))("CHF") == (90, "CHF", {})


def test_a_partial_can_hold_a_client_or_a_name_of_its_own():
    tool = functools.partial(with_client, iter(()))
    tool.__name__ = "transfer"
    guarded = guard(Customs(policy=Policy(tools=TRANSFERS)))(tool)
    assert guarded(90) == 90
    with pytest.raises(CallBlocked, match=r"policy\.max"):
        guarded(900)


class Payer:
    async def __call__(self, amount):
        return amount


@pytest.mark.parametrize("nameless", [lambda amount: amount, Payer(), Payer().__call__, functools.partial(Payer())])
def test_a_callable_without_a_name_needs_one_where_the_policy_names_tools(nameless):
    with pytest.warns(UserWarning, match="pass tool="):
        guard(Customs(policy=Policy(tools=TRANSFERS)))(nameless)
    guard(Customs(policy=Policy(tools=TRANSFERS)), tool="transfer")(nameless)
    guard(Customs())(nameless)


async def test_a_callable_object_goes_by_its_class():
    tool = guard(constrained("amount", {"max": 5}, "Payer"))(functools.partial(Payer()))
    assert inspect.iscoroutinefunction(tool)
    with pytest.raises(CallBlocked, match=r"policy\.max"):
        await tool(9)
