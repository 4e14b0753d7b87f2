"""Outside test vectors. They are third-party data, kept beside the project and not in it."""

import base64
import json
from datetime import datetime
from pathlib import Path

import base58
import pytest

from toolcustoms import KeyPair, MemoryStore, VouchConfigError, VouchRefusedError
from toolcustoms.trust.canonical import canonical
from toolcustoms.trust.credentials import default_resource
from toolcustoms.trust.issuers import Issuers
from toolcustoms.trust.keys import to_base64url
from toolcustoms.trust.proofs import add_proof, verify_proof
from toolcustoms.trust.shield import Shield
from toolcustoms.trust.verifier import Verifier

VECTORS = Path(__file__).parents[3] / "shared" / "vectors"
if not VECTORS.is_dir():
    pytest.skip("the test vectors are not beside the project", allow_module_level=True)


def load(name):
    return json.loads((VECTORS / name).read_bytes())


def key_from(seed):
    return KeyPair.from_text(json.dumps({"d": to_base64url(seed)}))


def named(case):
    return case["name"]


SHIELD, CREDENTIALS = load("shield/cases.json"), load("credentials.json")


@pytest.mark.parametrize("vector", load("jcs/vectors.json")["vectors"])
def test_canonical_json(vector):
    assert canonical(vector["input"]).decode() == vector["canonical"]


def test_the_vouch_proof():
    vector = load("eddsa-jcs-2022/vector.json")
    key = key_from(base64.b64decode(vector["ed25519"]["seed_b64"]))
    signed = add_proof(
        vector["unsigned_credential"], key, method=vector["verificationMethod"], created=vector["created"]
    )
    assert signed["proof"]["proofValue"] == vector["proofValue"]
    assert verify_proof(vector["signed_credential"], (key.public_key,))


def test_the_w3c_proof():
    pair, config, unsigned, signed = (
        load(f"w3c-eddsa-jcs-2022/{name}.json") for name in ("keyPair", "proofConfigJCS", "unsigned", "signedJCS")
    )
    key = key_from(base58.b58decode(pair["privateKeyMultibase"][1:])[2:])
    assert add_proof(unsigned, key, method=config["verificationMethod"], created=config["created"]) == signed
    message = verify_proof(signed, (pair["publicKeyMultibase"],))
    assert message.hex() == (VECTORS / "w3c-eddsa-jcs-2022/combinedHashJCS.txt").read_text().strip()


@pytest.mark.parametrize("case", SHIELD["cases"], ids=named)
def test_shield(case):
    try:
        shield = Shield(case["rules"]) if "rules" in case else Shield.load(VECTORS / "shield/rules.yaml")
        rule_id = shield.check(case.get("did", SHIELD["did"]), case["action"], case["target"], case["resource"])
        answer = {"allow": True, "reason": "allowed", "rule_id": rule_id}
    except (VouchConfigError, VouchRefusedError) as error:
        answer = {"allow": False, "reason": error.reason}
    assert {name: answer.get(name) for name in case["expect"]} == case["expect"]


@pytest.mark.parametrize("case", CREDENTIALS["cases"], ids=named)
def test_credential(case):
    server, args, now = CREDENTIALS["server"], case["arguments"], datetime.fromisoformat(case["now"]).timestamp()
    issuers = Issuers(server["trusted_issuers"], pinned_keys=server["pinned_keys"], resolve=False)
    moments = iter([now - 3600])  # it started an hour before
    verifier = Verifier(
        Shield(server["rules"]), issuers, server["target"], max_lifetime_seconds=600, clock=lambda: next(moments, now)
    )
    store, bound = MemoryStore(), server["resource_argument"][case["tool"]]
    try:
        resource = args.get(bound) if bound else default_resource(args)
    except ValueError:
        resource = None
    for _ in range(case.get("times", 1)):
        try:
            verified = verifier.verify(args.get("credential"))
            verifier.authorise(verified, case["tool"], resource)
            verifier.spend(verified, store)
            reason = "allowed"
        except VouchRefusedError as error:
            reason = error.reason
    assert reason == case["expect"]["reason"]
