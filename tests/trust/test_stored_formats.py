"""Key files, manifests and lock files as the first release wrote them. The fixtures must never be regenerated."""

import json
from base64 import urlsafe_b64encode
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest

from toolcustoms import Customs, KeyPair, Pins, ToolSpec, sign_manifest
from toolcustoms.cli import main

V1 = Path(__file__).parent.parent / "fixtures" / "v1"
SPEC = ToolSpec(**json.loads((V1 / "tool.json").read_bytes()))
TRUSTED = json.loads((V1 / "trusted-publishers.json").read_bytes())


@pytest.fixture
def key_file(tmp_path):
    seed = urlsafe_b64encode(sha256(b"toolcustoms fixture").digest()).decode().rstrip("=")
    (tmp_path / "acme.key").write_text((V1 / "key.template").read_text().replace("SEED", seed))
    return tmp_path / "acme.key"


def test_the_key_file_opens_as_the_same_key(key_file):
    key = KeyPair.load(key_file)
    assert [key.public_key] == TRUSTED["acme"]["keys"]
    assert json.loads(key.private_key) == json.loads(key_file.read_text())


@pytest.mark.parametrize(("name", "signed"), [("manifest.json", SPEC), ("manifest-name-only.json", SPEC.name)])
def test_a_manifest_verifies_and_is_what_is_signed_today(key_file, name, signed):
    manifest = json.loads((V1 / name).read_bytes())
    assert sign_manifest(signed, "acme", "1.2.0", KeyPair.load(key_file)) == manifest
    assert Customs(trusted_publishers=TRUSTED).inspect_tool(replace(SPEC, manifest=manifest)).decision == "allow"
    verify = ["verify", V1 / name, "--trusted", V1 / "trusted-publishers.json", "--definition", V1 / "tool.json"]
    assert main(list(map(str, verify))) == 0
    assert main([*map(str, verify), "--tool-version", "1.3.0"]) == 1


def test_the_lock_file_opens_holds_and_is_what_is_written_today(tmp_path):
    customs = Customs(pins=Pins.load(V1 / "customs.lock", unpinned="block"))
    assert customs.inspect_tool(SPEC).findings == ()
    assert [found.rule for found in customs.inspect_tool(replace(SPEC, annotations={})).findings] == ["pin.changed"]
    pins = Pins()
    pins.pin([SPEC])
    pins.save(tmp_path / "customs.lock")
    assert (tmp_path / "customs.lock").read_text() == (V1 / "customs.lock").read_text()
