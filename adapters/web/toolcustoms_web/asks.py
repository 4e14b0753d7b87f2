"""The asks that one person may see. Every page gets its asks from here."""

from __future__ import annotations

import heapq
from collections.abc import Callable
from datetime import datetime
from itertools import islice, product
from typing import NamedTuple

from starlette.exceptions import HTTPException

from toolcustoms import ApprovalRecord
from toolcustoms_web.filters import Filters
from toolcustoms_web.person import is_within
from toolcustoms_web.site import Visit

PAGE_SIZE = 20


class Listing(NamedTuple):
    asks: list[ApprovalRecord]
    has_more: bool = False


def find(visit: Visit, id: str) -> ApprovalRecord | None:
    ask = visit.customs.approvals.get(id)
    return ask if ask and is_within(visit.person.scope, ask.context) else None


def require(visit: Visit, id: str) -> ApprovalRecord:
    """Another tenant's ask looks the same as one that never was."""
    if (ask := find(visit, id)) is None:
        raise HTTPException(404, "There is no such approval request, or it is not one that you can see.")
    return ask


def addressed(visit: Visit) -> ApprovalRecord:
    """The ask whose id is in the page's path."""
    return require(visit, visit.request.path_params["id"])


def waiting(visit: Visit, filters: Filters) -> Listing:
    return _page(visit, filters, visit.customs.approvals.pending, lambda ask: ask.asked_at, newest_first=False)


def settled(visit: Visit, filters: Filters) -> Listing:
    history = visit.customs.approvals.history
    return _page(visit, filters, history, lambda ask: ask.settled_at or ask.asked_at, newest_first=True)


def _page(
    visit: Visit,
    filters: Filters,
    listed: Callable[..., list[ApprovalRecord]],
    time_of: Callable[[ApprovalRecord], datetime],
    *,
    newest_first: bool,
) -> Listing:
    if filters.problem:
        return Listing([])
    after = require(visit, last) if (last := visit.request.query_params.get("after")) else None
    scope = dict(filters.scope(visit.person))
    # The store lists one value of a key at a time.
    contexts = (dict(zip(scope, values, strict=True)) for values in product(*scope.values()))
    lists = [listed(tool=filters.tool or None, context=each, after=after, limit=PAGE_SIZE + 1) for each in contexts]
    merged = heapq.merge(*lists, key=lambda ask: (time_of(ask), ask.id), reverse=newest_first)
    asks = list(islice(merged, PAGE_SIZE + 1))
    return Listing(asks[:PAGE_SIZE], len(asks) > PAGE_SIZE)
