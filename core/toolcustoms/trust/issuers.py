"""The keys of credential issuers. Only a trusted issuer is ever resolved, so no caller can make us fetch a URL."""

from __future__ import annotations

import json
import logging
import re
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from toolcustoms.errors import BadKey, VouchConfigError
from toolcustoms.reading.documents import parse_json
from toolcustoms.reading.masking import label
from toolcustoms.trust.keys import parse_public_key

if TYPE_CHECKING:
    import ssl

_log = logging.getLogger("toolcustoms")
DID_WEB = re.compile(r"did:web:([A-Za-z0-9.-]++(?:%3[Aa]\d{1,5})?)((?::[\w.~-]++)*+)", re.ASCII)
_TIMEOUT_SECONDS = 10
_CACHE_SECONDS = 300
_RETRY_SECONDS = 10
_MAX_DOCUMENT_BYTES = 256 * 1024


class _Resolved(NamedTuple):
    until: float
    keys: Mapping[str, str]
    """By verification method."""


class Issuers:
    """Raises `VouchConfigError` for an issuer or a pinned key that could never verify."""

    def __init__(
        self,
        trusted: Iterable[str],
        *,
        pinned_keys: Mapping[str, str | Sequence[str]] | None = None,
        resolve: bool = True,
        ssl_context: ssl.SSLContext | None = None,
    ) -> None:
        self.trusted = frozenset(trusted)
        self._pinned: dict[str, tuple[Any, ...]] = {
            did: tuple(keys) if isinstance(keys, list | tuple) else (keys,) for did, keys in (pinned_keys or {}).items()
        }
        if not self.trusted:
            raise VouchConfigError("no issuer is trusted; set VOUCH_TRUSTED_ISSUERS or pass trusted_issuers=")
        for did in sorted({*self.trusted, *self._pinned}):
            if not (did.startswith("did:key:") or DID_WEB.fullmatch(did)):
                raise VouchConfigError(f"the issuer {label(did)!r} is neither a did:key nor a did:web")
            if self._pinned.get(did) == () or not all(isinstance(key, str) for key in self._pinned.get(did, ())):
                raise VouchConfigError(f"pinned_keys needs one or more public keys, as text, for {label(did)!r}")
            try:
                for key in self._offline_keys(did):
                    parse_public_key(key)
            except BadKey as error:
                raise VouchConfigError(f"the issuer {label(did)!r}: {error}") from None
        resolvable = [did for did in self.trusted if resolve and not self._offline_keys(did)]
        self._locks = {did: threading.Lock() for did in resolvable}
        self._resolved: dict[str, _Resolved] = {}
        self._ssl_context = ssl_context

    @property
    def uses_network(self) -> bool:
        return bool(self._locks)

    def _offline_keys(self, did: str) -> tuple[str, ...]:
        if did.startswith("did:key:z"):
            return (did,)
        malformed = ("",) if did.startswith("did:key:") else ()  # it fails to parse, and is never resolved
        return self._pinned.get(did, malformed)

    def keys(self, did: str, method: str) -> tuple[str, ...]:
        """The keys that may have made a proof by `method`; empty if there are none to be had."""
        if did not in self._locks:
            return self._offline_keys(did)
        with self._locks[did]:
            known = self._resolved.get(did)
            if known is None or known.until < time.monotonic():
                keys = self._resolve(did)
                known = self._resolved[did] = _Resolved(
                    time.monotonic() + (_CACHE_SECONDS if keys else _RETRY_SECONDS), keys
                )
        return (known.keys[method],) if method in known.keys else ()

    def _resolve(self, did: str) -> dict[str, str]:
        import http.client

        host, _, path = did.removeprefix("did:web:").partition(":")
        # http.client follows no redirect, which would hand the issuer's identity to another host.
        connection = http.client.HTTPSConnection(
            re.sub("%3[Aa]", ":", host), timeout=_TIMEOUT_SECONDS, context=self._ssl_context
        )
        try:
            connection.request("GET", f"/{path.replace(':', '/') or '.well-known'}/did.json")
            response = connection.getresponse()
            if response.status != 200:
                raise ValueError(f"the answer was HTTP {response.status}, and redirects are not followed")
            return _assertion_keys(did, parse_json(response.read(_MAX_DOCUMENT_BYTES)))
        except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError, AttributeError) as error:
            _log.warning("no key for the issuer %s: %s", did, label(f"{type(error).__name__}: {error}"))
            return {}
        finally:
            connection.close()


def _assertion_keys(did: str, document: Any) -> dict[str, str]:
    """The keys that the document lets its own subject make assertions with."""

    def absolute(reference: str) -> str:
        return did + reference if reference.startswith("#") else reference

    if document["id"] != did:
        raise ValueError("its document has another id")
    asserting = document.get("assertionMethod", [])
    listed = {absolute(item) for item in asserting if isinstance(item, str)}
    methods = [method for method in document.get("verificationMethod", []) if absolute(method["id"]) in listed]
    methods += [item for item in asserting if isinstance(item, dict)]
    keys = {absolute(m["id"]): str(m.get("publicKeyMultibase") or json.dumps(m.get("publicKeyJwk"))) for m in methods}
    if not keys:
        raise ValueError("its document lists no key under assertionMethod")
    return keys
