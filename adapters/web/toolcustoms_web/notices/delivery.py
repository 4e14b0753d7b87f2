"""Delivers notices from the store's own lists of asks, so no call ever waits for a receiver.

Any number of workers may do this at once. One that holds a notice's lease sends it, and then marks it as sent. If it
fails or dies first, the lease runs out and any worker tries again.
"""

from __future__ import annotations

import hashlib
import logging
import threading
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, Self
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, build_opener

from toolcustoms import ApprovalRecord, AskState, Customs, StoreError
from toolcustoms.gate import label
from toolcustoms_web.notices.notice import Kind, Notice
from toolcustoms_web.notices.receivers import Slack, Webhook, checked_url

POLL_SECONDS = 1.0

_log = logging.getLogger("toolcustoms.web")
# An ask can be listed a little after the time that it bears: writes take time, and hosts' clocks differ.
_LATENESS_SECONDS = 60
_KEPT_SECONDS = 32 * 24 * 3600  # longer than the store keeps a settled ask


class Notices:
    """Sends notices while its `with` block lasts. `page_url` is where people open the page."""

    def __init__(
        self, customs: Customs, receivers: Iterable[Webhook | Slack], *, page_url: str, timeout_seconds: float = 10
    ) -> None:
        receivers, page_url = list(receivers), checked_url("page_url", page_url)
        if not all(isinstance(each, Webhook | Slack) for each in receivers):
            raise TypeError("receivers must be a list of Webhook and Slack objects")
        if not 0 < timeout_seconds <= 3600:
            raise ValueError("timeout_seconds must be above 0, and at most 3600")
        self._couriers = [_Courier(customs, each, page_url, timeout_seconds) for each in receivers]
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._stop.clear()
        # One each, so that a slow receiver holds up no other.
        self._threads = [threading.Thread(target=each.run, args=[self._stop], daemon=True) for each in self._couriers]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        return None


class _Courier:
    def __init__(self, customs: Customs, receiver: Webhook | Slack, page_url: str, timeout_seconds: float) -> None:
        self._approvals, self._store = customs.approvals, customs.store
        self._receiver, self._page_url, self._timeout = receiver, page_url, timeout_seconds
        self._key = f"web-notices:1:{hashlib.sha256(receiver.url.encode()).hexdigest()[:16]}"
        self._opener, self._started = build_opener(_NoRedirects), time.time()
        self._due: dict[tuple[Kind, str], float] = {}
        """What is not known to have been sent, with the time at which it happened."""
        self._open_after: ApprovalRecord | None = None
        self._settled_since: float | None = None
        self._problem: str | None = None

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self._collect()
                self._deliver(stop)
            except Exception as error:
                self._complain(error)
            stop.wait(POLL_SECONDS)

    def _collect(self) -> None:
        if self._settled_since is None:
            self._store.put_state(self._key, {"settled_since": str(self._started)}, _KEPT_SECONDS, keep=True)
            self._settled_since = float(self._store.get_state(self._key, ["settled_since"])["settled_since"])
        complete_until = time.time() - _LATENESS_SECONDS
        for ask in self._approvals.pending(after=self._open_after):
            self._due.setdefault(("opened", ask.id), ask.asked_at.timestamp())
            if ask.asked_at.timestamp() < complete_until:
                self._open_after = ask
        for ask in reversed(self._approvals.history(since=datetime.fromtimestamp(self._settled_since, UTC))):
            self._due.setdefault(("settled", ask.id), (ask.settled_at or ask.asked_at).timestamp())
        if complete_until > self._settled_since + _LATENESS_SECONDS:
            self._settled_since = complete_until
            # Where a worker that starts later must begin. A millisecond earlier, since times are rounded.
            unsent = (at - 0.001 for (kind, _), at in self._due.items() if kind == "settled")
            self._store.put_state(self._key, {"settled_since": str(min([complete_until, *unsent]))}, _KEPT_SECONDS)

    def _deliver(self, stop: threading.Event) -> None:
        """Ends at the first failure. That notice goes to the back, so one that is always refused holds up no other."""
        for kind, id in list(self._due):
            if stop.is_set():
                return
            self._due[kind, id] = self._due.pop((kind, id))
            if self._send_once(kind, id):
                del self._due[kind, id]

    def _send_once(self, kind: Kind, id: str) -> bool:
        """Whether the notice is done with. False while another attempt holds its lease."""
        key = f"{self._key}:{id}"
        if self._store.get_state(key, [kind]):
            return True
        if not self._store.spend(f"{key}:{kind}", 3 * self._timeout):
            return False
        ask = self._approvals.get(id)
        # An ask that is over needs nobody any more. Its other notice says all there is to say.
        if ask is not None and (kind == "settled" or ask.state is AskState.PENDING):
            request = self._receiver.request(Notice(kind, ask, self._page_url))
            self._opener.open(request, timeout=self._timeout).close()
            self._problem = None
            self._store.put_state(key, {kind: "sent"}, _KEPT_SECONDS)
        return True

    def _complain(self, error: Exception) -> None:
        """Once for each spell of trouble, and never in an error's own words, which may hold the address."""
        problem = label(str(error)) if isinstance(error, StoreError) else type(getattr(error, "reason", error)).__name__
        if isinstance(error, HTTPError):
            problem = f"status {error.code}"
            error.close()
        if problem != self._problem:
            _log.warning("%s notices are delayed, and will be tried again: %s", type(self._receiver).__name__, problem)
        self._problem = problem
