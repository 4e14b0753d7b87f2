"""Writes events to a store and tells the listeners."""

from __future__ import annotations

import json
import logging
import threading
from collections.abc import Callable
from typing import Any

from toolcustoms.audit.events import EVENT_VERSION, Event
from toolcustoms.stores.memory import MemoryStore

Listener = Callable[[Event], object]

_log = logging.getLogger("toolcustoms")
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class Trail:
    def __init__(self, store: MemoryStore) -> None:
        self.store = store
        self._listeners: dict[object, Listener] = {}
        self._lock = threading.Lock()

    def record(self, fields: dict[str, Any]) -> int:
        """Appends one event, whose fields are masked JSON values, and returns its sequence number."""
        link = self.store.append(_encode({"version": EVENT_VERSION, **fields}))
        if self._listeners:
            self._notify(Event.from_link(link))
        return link.sequence

    def on(self, listener: Listener) -> Callable[[], None]:
        handle = object()
        with self._lock:
            self._listeners[handle] = listener

        def off() -> None:
            with self._lock:
                self._listeners.pop(handle, None)

        return off

    def _notify(self, event: Event) -> None:
        with self._lock:
            listeners = list(self._listeners.values())
        for listener in listeners:
            try:
                listener(event)
            except Exception:
                _log.exception("a listener failed on event %d", event.sequence)
