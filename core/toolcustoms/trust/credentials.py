"""Vouch credentials: minting one for a call, and reading the claims of one."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from toolcustoms.errors import RefusalReason, VouchRefusedError
from toolcustoms.reading.documents import RepeatedKey, parse_json
from toolcustoms.trust.canonical import canonical
from toolcustoms.trust.issuers import DID_WEB
from toolcustoms.trust.keys import KeyPair
from toolcustoms.trust.proofs import add_proof

CREDENTIAL_ARGUMENT = "credential"
MAX_CREDENTIAL_CHARS = 2**22  # by default a credential holds all of its call's arguments

_CONTEXTS = ["https://www.w3.org/ns/credentials/v2", "https://vouch-protocol.com/contexts/v1"]
_TYPES = ["VerifiableCredential", "VouchCredential"]
_VOUCH_VERSION = "1.0"


class Claims(NamedTuple):
    """What a credential says. None of it counts until its proof has been verified."""

    document: dict[str, Any]
    issuer: str
    method: str
    valid_from: float
    valid_until: float
    intent: Mapping[str, Any]


def default_resource(args: Mapping[str, Any]) -> str:
    """The canonical JSON of the arguments. Raises `ValueError` if they have none."""
    return canonical({name: value for name, value in args.items() if name != CREDENTIAL_ARGUMENT}).decode()


def mint_credential(
    key: KeyPair | str,
    *,
    tool: str,
    target: str,
    args: Mapping[str, Any] | None = None,
    resource: str | None = None,
    issuer: str | None = None,
    valid_seconds: int = 300,
) -> str:
    """The JSON text of a credential for one call to `tool` on the server `target`.

    It covers exactly `args`, or `resource` for a tool that binds one. The issuer is the key's own `did:key`, unless a
    `did:web` is given, whose document must list the key as `#key-1`.
    """
    if (args is None) == (resource is None):
        raise ValueError("give either args or resource")
    if not isinstance(args, Mapping | None):
        raise ValueError("args must be a mapping of the call's arguments")
    bound = default_resource(args) if args is not None else resource
    if not all(isinstance(part, str) and part for part in (tool, target, bound)):
        raise ValueError("the tool, the target and the resource must be non-empty strings")
    if not 1 <= valid_seconds <= 86_400:
        raise ValueError("the lifetime must be 1 to 86,400 seconds")
    signer = key if isinstance(key, KeyPair) else KeyPair.from_text(key)
    did, now = issuer or signer.public_key, datetime.now(UTC)
    if did != signer.public_key and not DID_WEB.fullmatch(did):
        raise ValueError("the issuer must be a did:web, or the did:key of the key that signs")
    created, until = (f"{moment:%Y-%m-%dT%H:%M:%SZ}" for moment in (now, now + timedelta(seconds=valid_seconds)))
    intent = {"action": tool, "target": target, "resource": bound}
    document = {
        "@context": _CONTEXTS,
        "id": uuid.uuid4().urn,
        "type": _TYPES,
        "issuer": did,
        "validFrom": created,
        "validUntil": until,
        "credentialSubject": {"id": did, "vouchVersion": _VOUCH_VERSION, "intent": intent},
    }
    fragment = did.removeprefix("did:key:") if did.startswith("did:key:") else "key-1"
    return json.dumps(add_proof(document, signer, method=f"{did}#{fragment}", created=created), separators=(",", ":"))


def read_claims(credential: object) -> Claims:
    """From JSON text or an object. Raises `VouchRefusedError`."""
    if isinstance(credential, str):
        if len(credential) > MAX_CREDENTIAL_CHARS:
            raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "it is too long")
        try:
            credential = parse_json(credential)
        except RepeatedKey:
            raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "it has a key twice") from None
        except ValueError:
            credential = None
    if not isinstance(credential, dict):
        raise VouchRefusedError(RefusalReason.NO_CREDENTIAL)
    try:
        return _claims(credential)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "it is not a well-formed Vouch credential") from None


def _claims(document: dict[str, Any]) -> Claims:
    subject, issuer, method = document["credentialSubject"], document["issuer"], document["proof"]["verificationMethod"]
    intent, contexts, types = subject["intent"], document["@context"], document["type"]
    if not (
        isinstance(contexts, list)
        and isinstance(types, list)
        and all(context in contexts for context in _CONTEXTS)
        and all(kind in types for kind in _TYPES)
        and subject["vouchVersion"] == _VOUCH_VERSION
        and method.partition("#")[0] == issuer
        and isinstance(intent["resource"], str)
        and intent["resource"]
    ):
        raise ValueError
    return Claims(document, issuer, method, timestamp(document["validFrom"]), timestamp(document["validUntil"]), intent)


def timestamp(text: str) -> float:
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("a time needs a zone")
    return moment.timestamp()
