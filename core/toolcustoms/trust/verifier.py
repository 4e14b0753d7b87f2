"""Decides whether a credential authorises one call. A valid credential does not make the call safe."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from toolcustoms.errors import RefusalReason, VouchConfigError, VouchRefusedError
from toolcustoms.reading.masking import label
from toolcustoms.stores import Store
from toolcustoms.trust.credentials import Claims, read_claims, timestamp
from toolcustoms.trust.issuers import Issuers
from toolcustoms.trust.proofs import verify_proof
from toolcustoms.trust.shield import Shield

CLOCK_SKEW_SECONDS = 30


class Verified(NamedTuple):
    """A credential whose proof holds."""

    claims: Claims
    message: bytes


class Verifier:
    """Each step raises `VouchRefusedError`. Take them in order: `verify`, `authorise`, then `spend`."""

    def __init__(
        self,
        shield: Shield,
        issuers: Issuers,
        target: str,
        *,
        max_lifetime_seconds: float,
        clock: Callable[[], float] = time.time,
    ) -> None:
        if type(max_lifetime_seconds) not in (int, float) or not 0 < max_lifetime_seconds < math.inf:
            raise VouchConfigError("max_lifetime_seconds must be a finite number above 0")
        self._shield, self.issuers, self.target = shield, issuers, target
        self._max_lifetime, self._clock = max_lifetime_seconds, clock
        self._started = math.floor(clock())  # credentials give whole seconds

    def verify(self, credential: object) -> Verified:
        # 1. It is well formed, and bounded before any work is spent on it.
        claims = read_claims(credential)
        # 2. It is current, and short-lived, since a stolen one is good until it expires.
        if not 0 <= claims.valid_until - claims.valid_from <= self._max_lifetime:
            raise VouchRefusedError(
                RefusalReason.DID_NOT_VERIFY, f"its lifetime is not 0 to {self._max_lifetime:g} seconds"
            )
        if not claims.valid_from - CLOCK_SKEW_SECONDS <= self._clock() <= claims.valid_until + CLOCK_SKEW_SECONDS:
            raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "it has expired or is not yet valid")
        # 3. Its issuer signed it. The key comes from the issuer's name or our pins, never from the credential.
        keys = self.issuers.keys(claims.issuer, claims.method)
        if not keys:
            if claims.issuer in self.issuers.trusted:
                raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "its issuer's key is not available")
            raise VouchRefusedError(RefusalReason.UNTRUSTED_ISSUER)
        try:
            return Verified(claims, verify_proof(claims.document, keys))
        except (ValueError, RecursionError):
            raise VouchRefusedError(RefusalReason.DID_NOT_VERIFY, "its proof does not hold") from None

    def authorise(self, verified: Verified, tool: str, resource: str | None, also_accepted: Sequence[str] = ()) -> str:
        """The id of the rule that allows the call. `resource` is of the values that the tool will get."""
        claims = verified.claims
        # 4. We cannot check a revocation list, and must not ignore one.
        if (status := claims.document.get("credentialStatus")) is not None:
            entries = status if isinstance(status, list) else [status]
            named = any(isinstance(entry, dict) and entry.get("statusListCredential") for entry in entries)
            raise VouchRefusedError(RefusalReason.REVOCATION_UNAVAILABLE if named else RefusalReason.DID_NOT_VERIFY)
        # 5. Only the outer issuer counts: the links of a delegation chain are not signed.
        if claims.issuer not in self.issuers.trusted:
            raise VouchRefusedError(RefusalReason.UNTRUSTED_ISSUER)
        # 6. It was issued for this tool, on this server, with these arguments.
        if mismatch := self._mismatch(claims.intent, tool, resource, also_accepted):
            raise VouchRefusedError(RefusalReason.DOES_NOT_MATCH, mismatch)
        # 7. The rules let this issuer do that.
        return self._shield.check(claims.issuer, tool, self.target, resource or "")

    def _mismatch(self, intent: Mapping[str, Any], tool: str, resource: str | None, also: Sequence[str]) -> str:
        if intent.get("action") != tool:
            return "it is for another tool"
        if intent.get("target") != self.target:
            return f"it is not for the target {label(self.target)!r}"
        if not resource:
            return "the arguments do not fit the tool's schema, or give no resource"
        return "" if intent["resource"] in (resource, *also) else "it names other arguments or another resource"

    def spend(self, verified: Verified, store: Store, step: str = "") -> None:
        """8. It works once, or once for each `step` of a call that takes several. Also raises `StoreError`."""
        claims, message = verified
        if not store.shared and self._issued_at(claims) < self._started:
            raise VouchRefusedError(
                RefusalReason.REPLAYED, "it is from before this server started, so it may have been used"
            )
        # Not its text, nor an id that is a number or an object: each can be spelt in many ways.
        id = claims.document.get("id")
        identity = repr((claims.issuer, id if id and isinstance(id, str) else message, step))
        remaining = claims.valid_until + 2 * CLOCK_SKEW_SECONDS - self._clock()
        if not store.spend("credential:" + sha256(identity.encode()).hexdigest(), max(remaining, 1)):
            raise VouchRefusedError(RefusalReason.REPLAYED)

    @staticmethod
    def _issued_at(claims: Claims) -> float:
        try:
            return min(claims.valid_from, timestamp(claims.document["proof"]["created"]))
        except (KeyError, TypeError, ValueError, OverflowError):
            return claims.valid_from
