"""One ask, and the answer to it."""

from __future__ import annotations

from starlette.responses import Response

from toolcustoms_web import asks
from toolcustoms_web.answers import Refusal, submit
from toolcustoms_web.site import Visit


def show(visit: Visit) -> Response:
    return visit.render("ask.html", ask=asks.addressed(visit), problem=None, typed={})


def answer(visit: Visit) -> Response:
    ask, choice = asks.addressed(visit), visit.form.get("answer")
    refusal: Refusal | None = Refusal(400, "Choose Approve or Decline.")
    if choice in ("approve", "decline"):
        refusal = submit(visit, ask, approved=choice == "approve")
    if refusal is None:
        return visit.redirect(f"/asks/{ask.id}")
    if refusal.status == 409:  # it was settled in the meantime, so show how
        ask = asks.addressed(visit)
    return visit.render("ask.html", refusal.status, ask=ask, problem=refusal.message, typed=visit.form)
