"""Leads from a call to the ask about it. A host keeps no state for a hook, and some give a call no id."""

from __future__ import annotations

import hmac
import json
from operator import itemgetter
from typing import NamedTuple

from toolcustoms import Store
from toolcustoms_hooks.events import Event
from toolcustoms_hooks.hosts.host import TIMEOUT_SECONDS

NOTE_VERSION = 1

_KEPT_SECONDS = 2 * 24 * 3600  # longer than its ask
_CLEARED_SECONDS = 2 * TIMEOUT_SECONDS  # enough for a host to run its other hooks


class Note(NamedTuple):
    ask: str
    call_id: str
    """The id that the gate knows the call by."""


class Clearance(NamedTuple):
    """A call was let through and has not finished. A host with our hook in two settings files asks us twice."""

    is_approved: bool
    policy: str
    """The digest of the policy whose budgets counted it."""


class Notes:
    """The note on one exact call: its session, folder, tool and arguments."""

    def __init__(self, store: Store, event: Event) -> None:
        def digest(*parts: object) -> str:
            named = json.dumps([event.host, event.session, *parts], sort_keys=True)
            return hmac.digest(store.digest_key(), named.encode(), "sha256").hex()

        self._store, self._key = store, f"hooks-note:{NOTE_VERSION}:{digest(event.cwd, event.tool, event.args)}"
        # By the id alone, since a command can end in another folder than it began in.
        self._cleared_key = event.call_id and f"hooks-cleared:1:{digest(event.call_id)}"

    def get(self) -> Note | None:
        stored = self._store.get_state(self._key, ["note"])
        return Note(*itemgetter(*Note._fields)(json.loads(stored["note"]))) if stored else None

    def put(self, note: Note) -> None:
        self._store.put_state(self._key, {"note": json.dumps(note._asdict())}, _KEPT_SECONDS)

    def clearance(self) -> Clearance | None:
        stored = self._cleared_key and self._store.get_state(self._cleared_key, [self._key])
        return Clearance(*json.loads(stored[self._key])) if stored else None

    def put_clearance(self, clearance: Clearance) -> None:
        if self._cleared_key:
            self._store.put_state(self._cleared_key, {self._key: json.dumps(clearance)}, _CLEARED_SECONDS)

    def end_clearance(self) -> None:
        if self._cleared_key:
            self._store.delete_state(self._cleared_key)
