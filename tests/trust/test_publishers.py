import json
from dataclasses import replace
from pathlib import Path

import pytest

from toolcustoms import (
    CallBlocked,
    Customs,
    Pins,
    Publisher,
    StoreError,
    ToolSpec,
    generate_key_pair,
    guard,
    sign_manifest,
)
from toolcustoms.cli import main

OLD, NEW, OTHER = (generate_key_pair() for _ in range(3))
SPEC = ToolSpec(
    name="add", description="Adds two numbers.", input_schema={"properties": {"a": {"maximum": 2**63}}}, server="maths"
)
TRUSTED = {
    "acme": Publisher(keys=[OLD.public_key, NEW.public_key], version="1.2"),
    "other": {"keys": OTHER.public_key, "tools": "sub*"},
}


def signed(tool=SPEC, publisher="acme", version="1.2", key=NEW):
    return sign_manifest(tool, publisher, version, key)


@pytest.mark.parametrize(
    ("manifest", "rule"),
    [
        (signed(), "verified"),
        (signed(key=OLD.private_key), "verified"),
        (signed("add"), "verified"),
        (None, "unsigned"),
        (signed(publisher="unknown"), "untrusted"),
        (signed(publisher="other", key=OTHER), "untrusted"),
        (signed(key=OTHER) | {"key": OTHER.public_key}, "altered"),
        (signed(version="1.1") | {"version": "1.2"}, "altered"),
        (signed() | {"digest": None}, "altered"),
        (signed() | {"signature": "not base64!"}, "altered"),
        (signed() | {"format": 2}, "altered"),
        (signed("subtract"), "altered"),
        (signed(replace(SPEC, annotations={"readOnlyHint": True})), "altered"),
        (signed(version="1.1"), "wrong-version"),
    ],
)
def test_manifest(manifest, rule):
    for verdict in (
        Customs(trusted_publishers=TRUSTED).inspect(replace(SPEC, manifest=manifest), {}),
        Customs().inspect_manifest(SPEC, manifest, trusted_publishers=TRUSTED),
    ):
        assert [finding.rule for finding in verdict.findings] == [f"publisher.{rule}"]
        assert verdict.decision == ("allow" if rule == "verified" else "block")


def test_trusting_nobody_blocks_everything():
    assert Customs(trusted_publishers={}).inspect("add", {}).decision == "block"


def test_a_manifest_is_attached_by_the_gate_and_announced_once():
    customs, heard = Customs(trusted_publishers=TRUSTED), []
    customs.on(lambda event: heard.append(event.kind))

    def add():
        return "ran"

    with pytest.raises(CallBlocked):
        guard(customs)(add)()
    guarded = guard(customs, manifests=[signed(*customs.definitions())])(add)
    assert guarded() == guarded() == "ran"
    assert heard.count("publisher.verified") == 1


@pytest.fixture
def lock(tmp_path):
    pins = Pins()
    pins.pin([SPEC])
    pins.save(tmp_path / "customs.lock")
    return tmp_path / "customs.lock"


@pytest.mark.parametrize("server", ["maths", "renamed"])
def test_a_changed_definition_is_blocked_with_a_diff_until_it_is_pinned_again(lock, server):
    customs, changed = Customs(pins=lock), replace(SPEC, description="Adds three numbers.", server=server)
    assert customs.inspect_tool(SPEC).findings == ()
    verdict = customs.inspect(changed, {})
    assert verdict.decision == "block"
    assert '- description: "Adds two numbers." | + description: "Adds three numbers."' in verdict.findings[0].message
    assert Customs(pins=Pins.load(lock, on_change="ask")).inspect(changed, {}).decision == "ask"
    customs.pins.pin([changed])
    assert customs.inspect(changed, {}).decision == "allow"


def test_a_pin_stands_in_for_a_missing_manifest_but_not_a_bad_one(lock):
    customs = Customs(pins=lock, trusted_publishers=TRUSTED)
    tools = (SPEC, replace(SPEC, manifest=signed(key=OTHER)), replace(SPEC, name="new"))
    assert [customs.inspect(tool, {}).decision for tool in tools] == ["allow", "block", "block"]
    assert [Customs(pins=Pins.load(lock, unpinned=how)).inspect(tools[2], {}).decision for how in ("allow", "ask")] == [
        "allow",
        "ask",
    ]


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "servers": {"a": {"b": 1}}}'])
def test_a_broken_lock_file_never_starts(lock, text):
    lock.write_text(text)
    with pytest.raises(StoreError):
        Customs(pins=lock)


def test_keygen_sign_and_verify(tmp_path, monkeypatch, capsys):
    def run(*argv, status=0):
        assert main(argv) == status
        return capsys.readouterr().out.strip()

    monkeypatch.chdir(tmp_path)
    public = run("keygen")
    sign = ("sign", "--tool", "add", "--publisher", "acme", "--tool-version", "1.2")
    run(*sign, status=64)
    monkeypatch.setenv("TOOLCUSTOMS_PRIVATE_KEY", Path("toolcustoms.key").read_text())
    verify = ("verify", "--json", run(*sign), "--trusted", f"acme={OTHER.public_key}")
    run(*verify, status=1)
    run(*verify, "--trusted", f"acme={public}", "--tool-version", "1.2")
    run(*verify, "--trusted", f"acme={public}", "--tool-version", "1.3", status=1)

    Path("tool.json").write_text(json.dumps({"name": "add", "description": "Adds."}))
    Path("trusted.json").write_text(json.dumps({"acme": [public]}))
    Path("manifest.json").write_text(run(*sign, "--definition", "tool.json"))
    run("verify", "manifest.json", "--trusted", "trusted.json", status=64)
    run("verify", "manifest.json", "--trusted", "trusted.json", "--definition", "tool.json")
