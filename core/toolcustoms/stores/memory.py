"""The default store: the newest events of this process."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator

from toolcustoms.stores.chain import GENESIS, Head, Link


class MemoryStore:
    def __init__(self, *, max_events: int = 10_000) -> None:
        if max_events < 1:
            raise ValueError("max_events must be at least 1")
        self._max_events = max_events
        self._links: deque[Link] = deque()
        self._anchor = self._head = GENESIS
        self._lock = threading.Lock()

    def append(self, body: str) -> Link:
        with self._lock:
            link = self._head.extend(body)
            self._links.append(link)
            self._head = link.head
            if len(self._links) > self._max_events:
                self._anchor = self._links.popleft().head
        return link

    def head(self) -> Head:
        return self._head

    def read(self) -> tuple[Head, Iterator[Link]]:
        """The links that are kept, oldest first, and the place in the chain that the first of them follows."""
        with self._lock:
            return self._anchor, iter(self._links.copy())
