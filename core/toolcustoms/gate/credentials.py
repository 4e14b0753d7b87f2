"""The gate of a server: a call runs only with a credential for it. No policy or mode relaxes that."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from toolcustoms.engine import Caller, Engine, HasEngine, engine_of
from toolcustoms.engine.offload import is_small
from toolcustoms.engine.outages import store_guard
from toolcustoms.errors import CallBlocked, StoreError, VouchConfigError, VouchRefusedError
from toolcustoms.gate.gate import Gate
from toolcustoms.reading.masking import label, printable
from toolcustoms.records import ToolSpec
from toolcustoms.stores import Store, as_store
from toolcustoms.trust.credentials import default_resource
from toolcustoms.trust.issuers import Issuers
from toolcustoms.trust.shield import Shield
from toolcustoms.trust.verifier import Verifier

if TYPE_CHECKING:
    import ssl

Args = Mapping[str, Any]
ResourceOf = Callable[[Args], str]


class CredentialOptions(TypedDict, total=False):
    """The keywords of a protected server."""

    rules_path: str | os.PathLike[str] | None
    trusted_issuers: Iterable[str] | str | None
    target: str | None
    pinned_keys: Mapping[str, str | Sequence[str]] | None
    resolve_did_web: bool
    ssl_context: ssl.SSLContext | None
    max_lifetime_seconds: float
    allow_reuse: bool
    customs: HasEngine | None
    store: Store | str | os.PathLike[str] | None


class ServerCall(NamedTuple):
    tool: ToolSpec
    credential: object
    sent: Args
    """The arguments as they arrived, less the credential."""
    validate: Callable[[], tuple[Args, Args]]
    """Gives the arguments as the tool will get them, and the same as JSON values. Raises `ValueError` if invalid."""
    resource_of: ResourceOf | None = None
    step: str = ""
    """For a call that takes several rounds: what the server itself issued for this one."""


class CredentialGate:
    """Raises `VouchConfigError` when something is missing or malformed, so that a server refuses to start."""

    def __init__(
        self,
        server_name: str,
        *,
        rules_path: str | os.PathLike[str] | None = None,
        trusted_issuers: Iterable[str] | str | None = None,
        target: str | None = None,
        pinned_keys: Mapping[str, str | Sequence[str]] | None = None,
        resolve_did_web: bool = True,
        ssl_context: ssl.SSLContext | None = None,
        max_lifetime_seconds: float = 600,
        allow_reuse: bool = False,
        customs: HasEngine | None = None,
        store: Store | str | os.PathLike[str] | None = None,
    ) -> None:
        rules_path = os.environ.get("VOUCH_RULES") if rules_path is None else rules_path
        if not rules_path:
            raise VouchConfigError("there are no rules; set VOUCH_RULES or pass rules_path=")
        trusted = os.environ.get("VOUCH_TRUSTED_ISSUERS", "") if trusted_issuers is None else trusted_issuers
        dids = [did.strip() for did in (trusted.split(",") if isinstance(trusted, str) else trusted) if did.strip()]
        target = (os.environ.get("VOUCH_TARGET") or server_name) if target is None else target
        if not target:
            raise VouchConfigError("there is no target; name the server, set VOUCH_TARGET or pass target=")
        if customs is not None and store is not None:
            raise VouchConfigError("with customs=, its own store is used; pass store= to Customs instead")
        issuers = Issuers(dids, pinned_keys=pinned_keys, resolve=resolve_did_web, ssl_context=ssl_context)
        self._verifier = Verifier(Shield.load(rules_path), issuers, target, max_lifetime_seconds=max_lifetime_seconds)
        self._allow_reuse = allow_reuse
        self._engine = engine_of(customs) if customs else Engine(as_store(store))
        self._detectors = Gate(customs) if customs else None

    def admit(self, call: ServerCall) -> None:
        """Returns only if the call may run. Raises `VouchRefusedError`, or `CallBlocked` for a finding or outage."""
        issuer = resource = None
        try:
            verified = self._verifier.verify(call.credential)
            issuer = verified.claims.issuer
            # Only now, so that no stranger's input reaches the tool's validators.
            received, resource, as_sent = _resources(call, trusted=issuer in self._verifier.issuers.trusted)
            rule = self._verifier.authorise(verified, call.tool.name, resource, as_sent)
            if self._detectors:
                self._detectors.clear(call.tool, received)
            with store_guard(call.tool.name):
                if not self._allow_reuse:
                    self._verifier.spend(verified, self._engine.store, call.step)
                self._note("credential.allowed", call, resource, issuer=issuer, rule=rule)
        except (VouchRefusedError, CallBlocked) as error:
            reason = str(error.reason) if isinstance(error, VouchRefusedError) else "stopped by toolcustoms"
            _log_line("DENY ", issuer, call.tool.name, resource, reason, *filter(None, [_detail(error)]))
            with suppress(StoreError):  # it is refused either way
                self._note("credential.refused", call, resource, issuer=issuer, refusal=reason)
            raise
        _log_line("ALLOW", issuer, call.tool.name, resource)

    async def aadmit(self, call: ServerCall) -> None:
        if self._detectors or self._verifier.issuers.uses_network or not is_small((call.credential, call.sent)):
            await self._engine.threads.run(self.admit, call)
        else:
            await self._engine.off_loop(self.admit, call)

    async def apass_unprotected(self, tool: ToolSpec, args: Args) -> None:
        """For a tool that opted out: it needs no credential, but is logged, and still meets the detectors."""
        _log_line("ALLOW", None, tool.name, None, "(warning: this tool is unprotected)")
        if self._detectors:
            await self._detectors.aclear(tool, args)
        with store_guard(tool.name):
            await self._engine.off_loop(self._engine.note, "credential.waived", Caller(), label(tool.name))

    def _note(self, kind: str, call: ServerCall, resource: str | None, **detail: str | None) -> None:
        # The resource is made of arguments, so the trail gets only its digest.
        fields = {
            "tool": label(call.tool.name),
            "detail": {name: value[:200] for name, value in detail.items() if value},
        }
        self._engine.trail.record(kind, self._engine.policy.digest, Caller(), fields, digested=resource)


def _resources(call: ServerCall, *, trusted: bool) -> tuple[Args, str | None, list[str]]:
    """The values that the tool will get, their resource, and that of the arguments as sent."""
    if not trusted:
        return {}, None, []
    try:
        received, as_json = call.validate()
    except ValueError:
        return {}, None, []
    resource = _resource(call.resource_of, received) if call.resource_of else _resource(default_resource, as_json)
    # Compared as text, because Python holds 1 and True to be equal.
    unchanged = repr(call.sent) == repr(as_json)
    sent = None if unchanged else _resource(call.resource_of or default_resource, call.sent)
    return received, resource, [sent] if sent else []


def _resource(resource_of: ResourceOf, args: Args) -> str | None:
    try:
        resource = resource_of(args)
    except Exception:
        return None
    return os.fspath(resource) if isinstance(resource, str | os.PathLike) else None


def _detail(error: VouchRefusedError | CallBlocked) -> str:
    detail = error.detail if isinstance(error, VouchRefusedError) else error.verdict.findings[0].rule
    return detail and f"({detail})"


def _log_line(outcome: str, issuer: str | None, tool: str, resource: str | None, *rest: str) -> None:
    # A verified issuer is a public key, which would otherwise be masked as a random token.
    fields = [printable((issuer or "-")[:200]), label(tool), label((resource or "-")[:2000]), *rest]
    # Two spaces part the fields, so no field may hold two.
    sys.stderr.write("  ".join([outcome, *(" ".join(field.split()) for field in fields)]) + "\n")
