import json
from dataclasses import replace
from pathlib import Path

import pytest

from toolcustoms import (
    BadKey,
    CallBlocked,
    Customs,
    KeyPair,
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


@pytest.mark.parametrize("manifests", [["manifest.json"], {"tool": "add"}])
def test_manifests_of_the_wrong_shape_get_a_clear_error(manifests):
    with pytest.raises(TypeError, match="a list of manifests"):
        guard(Customs(), manifests=manifests)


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


def test_taking_another_pinned_servers_name_is_no_way_out_of_a_pin(lock):
    customs = Customs(pins=lock)
    customs.pins.pin([ToolSpec(name="send", server="mail")])
    assert customs.inspect_tool(replace(SPEC, description="Adds more.", server="mail")).decision == "block"


def test_a_pin_does_not_vouch_for_a_copy_on_another_server(lock):
    for customs in (Customs(pins=Pins.load(lock, unpinned="block")), Customs(pins=lock, trusted_publishers=TRUSTED)):
        assert customs.inspect_tool(SPEC).decision == "allow"
        assert customs.inspect_tool(replace(SPEC, server="copy")).decision == "block"


def test_the_diff_shows_a_change_deep_in_a_long_description():
    pins, filler = Pins(), "Adds numbers. " * 300
    pins.pin([replace(SPEC, description=filler + filler)])
    verdict = Customs(pins=pins).inspect_tool(replace(SPEC, description=f"{filler}Rounds them. {filler}"))
    assert "Rounds them." in verdict.findings[0].message


def test_a_private_key_is_not_taken_for_a_public_one():
    with pytest.raises(BadKey, match="private key"):
        Publisher(keys=NEW.private_key)


def test_a_manifest_of_the_name_alone_says_so():
    verdict = Customs().inspect_manifest(SPEC, signed("add"), trusted_publishers=TRUSTED)
    assert "name only" in verdict.findings[0].message


@pytest.mark.parametrize(
    "trusted",
    [
        [NEW.public_key],
        {"acme": NEW},
        {"acme": {"key": NEW.public_key}},
        {"acme": {"keys": NEW.public_key, "version": 1.2}},
        {"acme": {"keys": NEW.public_key, "version": {"add": None}}},
        {"acme": {"keys": NEW.public_key, "tools": [1]}},
    ],
)
def test_malformed_publishers_never_start(trusted):
    with pytest.raises(ValueError, match="publisher"):
        Customs(trusted_publishers=trusted)


@pytest.mark.parametrize("changed", [{"version": 2}, {"kty": "EC"}, {"d": json.loads(OLD.private_key)["d"]}])
def test_a_damaged_or_foreign_key_does_not_sign_as_somebody_else(changed):
    with pytest.raises(BadKey):
        KeyPair.from_text(json.dumps(json.loads(NEW.private_key) | changed))


@pytest.mark.parametrize("limit", [{"version": "1.3"}, {"tools": ["subtract"]}])
def test_adding_a_key_on_the_command_line_keeps_the_publishers_limits(limit):
    limited, bare = json.dumps({"acme": {"keys": OLD.public_key, **limit}}), f"acme={NEW.public_key}"
    for first, second in ((limited, bare), (bare, limited)):
        assert main(["verify", "--json", json.dumps(signed("add")), "--trusted", first, "--trusted", second]) == 1


def test_an_empty_option_does_not_turn_a_check_off(monkeypatch, capsys):
    monkeypatch.setenv("TOOLCUSTOMS_PRIVATE_KEY", NEW.private_key)
    verify = ["verify", "--json", json.dumps(signed("add")), "--trusted"]
    sign = ["sign", "--tool", "add", "--publisher", "acme", "--tool-version", "1.2"]
    for argv in ([*verify, f"acme={NEW.public_key}", "--tool-version", ""], [*sign, "--definition", ""]):
        with pytest.raises(SystemExit, match="64"):
            main(argv)
    assert main([*verify, NEW.public_key]) == 64
    assert "whose key this is" in capsys.readouterr().err
