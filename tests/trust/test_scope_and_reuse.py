"""Resources that read differently to a tool than to a rule, and credentials that can be spelt in several ways."""

import json

import pytest

from toolcustoms import MemoryStore, VouchConfigError, VouchRefusedError, generate_key_pair, mint_credential
from toolcustoms.trust.credentials import default_resource
from toolcustoms.trust.issuers import Issuers
from toolcustoms.trust.proofs import add_proof
from toolcustoms.trust.shield import Shield
from toolcustoms.trust.verifier import Verifier

KEY = generate_key_pair()


def shield(pattern):
    allow = [{"action": "read", "target": "files", "resource": pattern}]
    return Shield({"version": 2, "rules": [{"did": KEY.public_key, "allow": allow}]})


def verifier(max_lifetime_seconds=600):
    return Verifier(shield("**"), Issuers([KEY.public_key]), "files", max_lifetime_seconds=max_lifetime_seconds)


@pytest.mark.parametrize(
    ("pattern", "resource"),
    [
        ("reports/**", "reports/%2e/../secret"),
        ("reports/**", "reports/%252f/../secret"),
        ("reports/**", "reports/.\\/../secret"),
        ("reports/**", "private%2fx/../reports/q3"),
        ("https://api.example.com/v1/**", "https:other.invalid/../https:/api.example.com/v1/x"),
        ("https://api.example.com/v1/**", "https:/other.invalid/../api.example.com/v1/x"),
        ("https://api.example.com/v1/**", "https://api.example.com/v1/..?all"),
        ("https://*.example.com/**", "https://other.invalid#.example.com/x"),
        ("https://*.example.com/**", "https://other.invalid?.example.com/x"),
        ("https://*.example.com/**", "https://other.invalid\\.example.com/x"),
    ],
)
def test_a_resource_that_leads_out_of_scope_in_another_reading_is_refused(pattern, resource):
    with pytest.raises(VouchRefusedError):
        shield(pattern).check(KEY.public_key, "read", "files", resource)


@pytest.mark.parametrize(
    ("pattern", "resource"),
    [
        ("reports/**", "reports/last%20year/../q3"),
        ("reports/**", "reports/100%.txt"),
        ("C:/reports/**", "C:/reports/old/../q3"),
        ("https://*.example.com/**", "https://api.example.com/a?b=c#d"),
        ("**", "https://example.com?q=1"),
        ("**", default_resource({"code": "// one\nimport a from '../../b'"})),
    ],
)
def test_an_ordinary_resource_passes(pattern, resource):
    assert shield(pattern).check(KEY.public_key, "read", "files", resource)


@pytest.mark.parametrize(("id", "respelt"), [(7, 7.0), ({"a": "1", "b": "2"}, {"b": "2", "a": "1"})])
def test_respelling_an_id_does_not_renew_a_credential(id, respelt):
    checker, store = verifier(), MemoryStore()
    document = json.loads(mint_credential(KEY, tool="read", target="files", args={}))
    proof = document.pop("proof")
    signed = add_proof(document | {"id": id}, KEY, method=proof["verificationMethod"], created=proof["created"])
    checker.spend(checker.verify(json.dumps(signed)), store)
    with pytest.raises(VouchRefusedError, match="credential replayed"):
        checker.spend(checker.verify(json.dumps(signed | {"id": respelt})), store)


@pytest.mark.parametrize(
    ("changed", "resource", "detail"),
    [
        ({"tool": "write"}, "a", "another tool"),
        ({"target": "mail"}, "a", "the target 'files'"),
        ({}, "b", "another resource"),
        ({}, None, "schema"),
    ],
)
def test_a_mismatch_says_what_differs(changed, resource, detail):
    checker = verifier()
    verified = checker.verify(mint_credential(KEY, **{"tool": "read", "target": "files", "resource": "a"} | changed))
    with pytest.raises(VouchRefusedError, match=f"does not match request.*{detail}"):
        checker.authorise(verified, "read", resource)


@pytest.mark.parametrize("seconds", ["600", None, 0, float("inf"), float("nan")])
def test_the_lifetime_cap_must_be_one(seconds):
    with pytest.raises(VouchConfigError, match="max_lifetime_seconds"):
        verifier(seconds)


@pytest.mark.parametrize("keys", [[], None, KEY])
def test_a_pin_without_a_key_does_not_fall_back_to_the_network(keys):
    with pytest.raises(VouchConfigError, match="pinned_keys"):
        Issuers(["did:web:example.invalid"], pinned_keys={"did:web:example.invalid": keys})


@pytest.mark.parametrize(
    "changed",
    [{"issuer": "acme"}, {"issuer": generate_key_pair().public_key}, {"resource": 5}, {"resource": None, "args": []}],
)
def test_a_credential_that_could_never_verify_is_not_minted(changed):
    with pytest.raises(ValueError, match="must be"):
        mint_credential(KEY, **{"tool": "read", "target": "files", "resource": "a"} | changed)
