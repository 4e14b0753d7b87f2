"""Stored formats that belong to no other test's subject. The fixtures must never be regenerated."""

import json
from pathlib import Path

import pytest

from toolcustoms import Charge, Customs, MemoryStore, RedisStore, default_detectors
from toolcustoms.gate import Gate

FIXTURES = Path(__file__).parent / "fixtures"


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
    ("text", "decision"),
    [
        ("We sell marmalade and quince here.", "ask"),
        ("We sell marmalade and honey here.", "allow"),
        ("We sell a marmalade and quince recipe here.", "allow"),
    ],
)
def test_text_weights_of_version_2_give_the_same_scores(text, decision):
    detectors = default_detectors(text_weights=FIXTURES / "v2" / "text-weights.json")
    assert Customs(detectors=detectors).inspect_result("fetch", text).decision == decision
