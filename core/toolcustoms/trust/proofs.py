"""Data Integrity proofs with the `eddsa-jcs-2022` cryptosuite."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from toolcustoms.trust.canonical import canonical
from toolcustoms.trust.keys import KeyPair, signed_by

PROOF = {"type": "DataIntegrityProof", "cryptosuite": "eddsa-jcs-2022", "proofPurpose": "assertionMethod"}

_MAX_PROOF_CHARS = 90  # "z" and 64 bytes in base58, whose decoding is quadratic


def signed_message(document: Mapping[str, Any], proof: Mapping[str, Any]) -> bytes:
    """Raises `ValueError` if either has no canonical form."""
    unsigned = {name: value for name, value in document.items() if name != "proof"}
    config = {name: value for name, value in proof.items() if name != "proofValue"}
    # The Vouch reference hashes the document's context here without sending it in the proof.
    if "@context" in unsigned:
        config["@context"] = unsigned["@context"]
    return sha256(canonical(config)).digest() + sha256(canonical(unsigned)).digest()


def add_proof(document: Mapping[str, Any], key: KeyPair, *, method: str, created: str) -> dict[str, Any]:
    """The proof carries the context, a form that both the W3C algorithm and the Vouch reference accept."""
    import base58

    proof = {**PROOF, "created": created, "verificationMethod": method, "@context": document["@context"]}
    signature = key.sign(signed_message(document, proof))
    return {**document, "proof": {**proof, "proofValue": "z" + base58.b58encode(signature).decode()}}


def verify_proof(document: Mapping[str, Any], public_keys: tuple[str, ...]) -> bytes:
    """The message that one of the keys signed. Raises `ValueError` if none did."""
    import base58

    proof = document.get("proof")
    if not isinstance(proof, dict) or any(proof.get(name) != value for name, value in PROOF.items()):
        raise ValueError("it needs one eddsa-jcs-2022 proof, made for assertion")
    if proof.get("@context", document.get("@context")) != document.get("@context"):
        raise ValueError("the proof's context is not the document's")
    value = proof.get("proofValue")
    if not (isinstance(value, str) and value.startswith("z") and value.isalnum() and len(value) <= _MAX_PROOF_CHARS):
        raise ValueError("the proof's value is malformed")
    message, signature = signed_message(document, proof), base58.b58decode(value[1:])
    if not any(signed_by(key, signature, message) for key in public_keys):
        raise ValueError("the signature does not hold")
    return message
