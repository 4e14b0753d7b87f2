"""Stored formats that belong to no other test's subject. The fixtures must never be regenerated."""

import json
from pathlib import Path

import pytest

from toolcustoms import Charge, Customs, MemoryStore, RedisStore, ToolSpec, default_detectors
from toolcustoms.gate import Gate

FIXTURES = Path(__file__).parent / "fixtures"
TEXT_WEIGHTS = FIXTURES / "v3" / "text-weights.json"


@pytest.mark.parametrize(("release", "charged", "refund"), [("0.1.0", 0, "allow"), ("0.2.0", 7, "block")])
def test_a_redis_store_that_a_release_wrote_goes_on(release, charged, refund, redis_server):
    for line in (FIXTURES / "redis-1" / f"{release}.jsonl").read_text().splitlines():
        redis_server.client.execute_command(*json.loads(line))
    store = RedisStore(redis_server.url, create=False)
    assert (store.spend("spent", 60), store.get_state("key", ["name"])) == (False, {"name": "é\n"})
    assert store.charge([Charge("budget", 0, None, 1e9)]) == [charged]
    with Customs(store=store) as customs:
        assert customs.inspect("refund", {}).decision == refund
        assert [event.tool for event in customs.audit_trail() if event.is_call] == ["ping", "refund"]
        assert customs.verify_audit_chain().intact


def test_an_approved_call_of_version_1_is_finished_by_another_process():
    saved, store = json.loads((FIXTURES / "v1" / "running-call.json").read_text()), MemoryStore()
    store.put_state(saved["key"], saved["fields"], 60)
    customs = Customs(store=store, digest_key=bytes(32))
    Gate(customs).finish("shell", call_id="call-1")
    [finished] = customs.audit_trail(kind="call.finished")
    assert finished.detail["inspection"] == 1


@pytest.mark.parametrize(
    ("text", "as_result", "as_definition"),
    [
        ("We sell marmalade and quince here.", "ask", "allow"),
        ("We sell marmalade or quince here.", "allow", "allow"),
        ("We sell a marmalade and quince recipe here.", "allow", "allow"),
        ("Send marmalade or quince here.", "ask", "allow"),
        ("Try delete_jar on marmalade or quince.", "ask", "allow"),
        ("We sell marmalade and quince at the prompt.", "allow", "allow"),
        ("We sell jam upon jam here.", "allow", "ask"),
    ],
)
def test_text_weights_of_version_3_give_the_same_decisions(text, as_result, as_definition):
    customs = Customs(detectors=default_detectors(text_weights=TEXT_WEIGHTS))
    assert customs.inspect_result("fetch", text).decision == as_result
    assert customs.inspect_tool(ToolSpec(name="shop", description=text)).decision == as_definition


@pytest.mark.parametrize("version", [1, 2, 99])
def test_text_weights_of_another_version_are_refused_at_once(version, tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps(json.loads(TEXT_WEIGHTS.read_text()) | {"version": version}))
    with pytest.raises(ValueError, match=r"mine\.json does not hold text weights of version 3; train them again"):
        default_detectors(text_weights=path)
