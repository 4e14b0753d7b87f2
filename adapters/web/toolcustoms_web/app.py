"""Puts the application together."""

from __future__ import annotations

from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from toolcustoms import Customs, Index, StoreError
from toolcustoms.report import Overview
from toolcustoms_web.pages import PAGES
from toolcustoms_web.protection import Protection
from toolcustoms_web.site import Identify, Site

_MAX_BODY_BYTES = 8 * 2**20


def create_app(
    customs: Customs, *, identify: Identify, sign_in_url: str | None = None, freeze_role: str | None = None
) -> Starlette:
    """The pages, to mount in an application that has its own login.

    `identify` takes each request, sync or async, and returns its `Person`, or None to send them to `sign_in_url`.
    People with `freeze_role` get the freeze switch.
    """
    if not isinstance(customs, Customs):
        raise TypeError(f"the first argument must be a Customs, not {type(customs).__name__}")
    if not callable(identify):
        raise TypeError("identify must be a function from a request to a Person or None")
    return assemble(Site(customs, PAGES, identify, lambda request: sign_in_url, freeze_role=freeze_role))


def assemble(site: Site, open_routes: Sequence[Route] = ()) -> Starlette:
    """Only the styles, the script and `open_routes` can be reached without signing in."""
    if not isinstance(store := site.customs.store, Index):
        raise StoreError(
            f"{type(store).__name__} cannot list approval requests: it needs the methods of toolcustoms.Index"
        )
    chart_styles = Overview.stylesheet()

    async def overview_css(request: Request) -> Response:
        return Response(chart_styles, media_type="text/css")

    return Starlette(
        routes=[
            *map(site.route, PAGES),
            *open_routes,
            Route("/static/overview.css", overview_css),
            Mount("/static", StaticFiles(packages=[("toolcustoms_web", "static")])),
        ],
        middleware=[Middleware(Protection)],
        exception_handlers={HTTPException: site.problem_page, StoreError: site.problem_page},
        max_body_size=_MAX_BODY_BYTES,
    )
