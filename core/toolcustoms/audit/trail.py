"""Writes events to a store, then tells the log and the listeners.

An event's body is compact ASCII JSON. The store hashes and keeps those very bytes, so nobody has to serialise it again.
"""

from __future__ import annotations

import hmac
import json
import logging
import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from toolcustoms.audit.events import EVENT_VERSION, Event, stored_findings
from toolcustoms.detectors import RULESET_VERSION
from toolcustoms.errors import StoreError
from toolcustoms.reading.call import Definition, ToolCall
from toolcustoms.reading.masking import label, mask
from toolcustoms.reading.redaction import Redaction
from toolcustoms.records import Finding, Subject
from toolcustoms.stores import Store

Listener = Callable[[Event], object]
Context = Mapping[str, Any]

_log = logging.getLogger("toolcustoms.audit")
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode
_canonical = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode
# An id looks like a secret, so it is slow to label, and several events in a row carry it.
_id_label = lru_cache(maxsize=256)(label)

_KEY_REUSE_SECONDS = 1.0
# A definition is repeated now and then, so that calls can still be replayed once older events are pruned.
_CALLS_PER_DEFINITION = 25
_MAX_DEFINITIONS = 4096


class Caller(NamedTuple):
    """For whom, and in which conversation, a call is made."""

    context: Context | None = None
    call_id: str | None = None
    conversation_id: str | None = None
    in_history: bool = False
    """Whether its result will be met again in a framework's history, where it should not be learned twice."""


def keyed_digest(key: bytes, plain: Any) -> str:
    """What `Trail.digest` gives under this key."""
    return hmac.digest(key, _canonical(plain).encode(), "sha256").hex()


class Trail:
    def __init__(self, store: Store, *, record_args: bool, allow_unrecorded: bool, digest_key: bytes | None) -> None:
        self.store = store
        self.keeps_args, self.allows_unrecorded, self.given_key = record_args, allow_unrecorded, digest_key
        self._keyed: tuple[float, hmac.HMAC] | None = None
        self._calls_since_definition: dict[Definition, int] = {}
        self._listeners: dict[object, Listener] = {}
        self._lock = threading.Lock()

    @property
    def digest_key(self) -> bytes:
        """Read each time: if the store's key is replaced, every worker must look for state under the same names."""
        return self.given_key or self.store.digest_key()

    def digest(self, plain: Any, *, names_state: bool = False) -> str:
        """Keyed, because a plain hash would give away a short secret to anyone who guesses at it.

        The key may be a second old. `names_state` reads it anew, for this digest and the events that follow.
        """
        known, now = self._keyed, time.monotonic()
        if known is None or names_state or now > known[0]:
            known = self._keyed = now + _KEY_REUSE_SECONDS, hmac.new(self.digest_key, digestmod="sha256")
        keyed = known[1].copy()
        keyed.update(_canonical(plain).encode())
        return keyed.hexdigest()

    def record(
        self,
        kind: str,
        policy: str,
        caller: Caller,
        fields: dict[str, Any],
        *,
        at: datetime | None = None,
        findings: tuple[Finding, ...] = (),
        call: ToolCall | None = None,
        digested: str | None = None,
        redaction: Redaction | None = None,
    ) -> int | None:
        """Appends one event and returns its sequence number. `fields` and the caller's context are plain values.

        `digested` stands in for the arguments where there is no `call`. `redaction` applies to what is kept of them.
        Raises `StoreError`, unless unrecorded events are allowed; then it returns None.
        """
        body = {
            "version": EVENT_VERSION,
            "at": (at or datetime.now(UTC)).isoformat(),
            "kind": kind,
            **fields,
            "ruleset": RULESET_VERSION,
            "policy": policy,
        }
        if findings:
            body["findings"] = stored_findings(findings)
        if caller.context:
            body["context"] = mask(caller.context)
        if caller.call_id is not None:
            body["call_id"] = _id_label(caller.call_id)
        if caller.conversation_id is not None:
            body["conversation_id"] = _id_label(caller.conversation_id)
        try:
            if digested:
                body["args_digest"] = self.digest(digested)
            if call is not None and call.subject is Subject.CALL:
                body["args_digest"] = self.digest(call.args)
            if self.keeps_args:
                body |= self._kept(call, findings, redaction)
            link = self.store.append(_encode(body))
        except StoreError as error:
            self._calls_since_definition.clear()
            if not self.allows_unrecorded:
                raise
            _log.error("%s was not recorded: %s", kind, label(str(error)))
            return None
        if self._listeners or _log.isEnabledFor(logging.INFO):
            self._announce(Event.from_link(link))
        return link.sequence

    def _kept(
        self, call: ToolCall | None, findings: tuple[Finding, ...], redaction: Redaction | None
    ) -> dict[str, Any]:
        """What `record_args` adds. The excerpts go under `detail`, which any release reads whatever it holds."""
        redacted: Callable[[Any], Any] = redaction.apply if redaction else lambda plain: plain
        excerpts = [finding.excerpt for finding in findings]
        detail = {"excerpts": redacted(excerpts)} if any(excerpts) else {}
        if call is not None and call.subject is Subject.CALL:
            return {"args": mask(redacted(call.args)), "detail": detail | self._definition_detail(call.definition)}
        return {"detail": detail} if detail else {}

    def _definition_detail(self, definition: Definition) -> dict[str, Any]:
        counts = self._calls_since_definition
        if len(counts) >= _MAX_DEFINITIONS:
            counts.clear()
        count = counts[definition] = counts.get(definition, -1) + 1
        detail: dict[str, Any] = {"definition_id": definition.digest[:16]}
        if count % _CALLS_PER_DEFINITION == 0:
            detail["definition"] = definition.masked
        return detail

    def on(self, listener: Listener) -> Callable[[], None]:
        handle = object()
        with self._lock:
            self._listeners[handle] = listener

        def off() -> None:
            with self._lock:
                self._listeners.pop(handle, None)

        return off

    def _announce(self, event: Event) -> None:
        rules = ",".join(dict.fromkeys(label(finding.rule) for finding in event.findings))
        level = logging.DEBUG if event.kind == "inspect.allow" else logging.INFO
        monitored = "" if event.enforced else " (monitored)"
        _log.log(level, "%d %s%s tool=%r rules=%s", event.sequence, event.kind, monitored, event.tool, rules)
        with self._lock:
            listeners = list(self._listeners.values())
        for listener in listeners:
            try:
                listener(event)
            except Exception:
                _log.exception("a listener failed on event %d", event.sequence)
