"""Approving an ask with other arguments."""

from __future__ import annotations

from starlette.responses import Response

from toolcustoms_web import asks
from toolcustoms_web.answers import Refusal, submit
from toolcustoms_web.edits import Field, fields_of, read_edit
from toolcustoms_web.site import Visit


def show(visit: Visit) -> Response:
    ask = asks.addressed(visit)
    if not ask.editable:
        return visit.redirect(f"/asks/{ask.id}")
    return visit.render("edit.html", ask=ask, fields=fields_of(ask.args), problem=None, typed={})


def approve(visit: Visit) -> Response:
    ask = asks.addressed(visit)
    changes, fields = read_edit(ask.args, visit.form)
    refusal: Refusal | None
    if any(field.problem for field in fields):
        refusal = Refusal(400, "Nothing was approved. Correct the marked values, and try again.")
    else:
        # Where the arguments cannot be edited, or are gone, this must not pass for a plain approval.
        edited_args = {**ask.args, **changes} if changes or not ask.editable else None
        refusal = submit(visit, ask, approved=True, edited_args=edited_args)
    if refusal is None:
        return visit.redirect(f"/asks/{ask.id}")
    if not ask.has_args:
        typed = {key: text for key, text in visit.form.items() if key.startswith("arg-")}
        fields = [Field(key, "What you typed", text, None) for key, text in typed.items()]
    return visit.render("edit.html", refusal.status, ask=ask, fields=fields, problem=refusal.message, typed=visit.form)
