"""What the pages share: who is asking, the navigation, and how a template becomes a response."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from toolcustoms import Customs
from toolcustoms.gate import label
from toolcustoms_web.display.templates import TEMPLATES
from toolcustoms_web.person import Person
from toolcustoms_web.trail import Trail

Identify = Callable[[Request], Person | Awaitable[Person | None] | None]

_log = logging.getLogger("toolcustoms.web")


class Page(NamedTuple):
    path: str
    respond: Callable[[Visit], Response]
    """It runs in a thread, so it may use the store."""
    method: str = "GET"
    title: str | None = None
    """Its name in the navigation, if it is there."""


@dataclass(frozen=True)
class Visit:
    """One request of a person who is signed in."""

    site: Site
    request: Request
    person: Person
    form: Mapping[str, str]

    @property
    def customs(self) -> Customs:
        return self.site.customs

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        return self.site.render(self.request, template, status, person=self.person, **values)

    def redirect(self, path: str) -> Response:
        return RedirectResponse(link(self.request, path), 303)


class Site:
    def __init__(
        self,
        customs: Customs,
        pages: Sequence[Page],
        identify: Identify,
        sign_in_url: Callable[[Request], str | None],
        *,
        freeze_role: str | None,
        can_sign_out: bool = False,
    ) -> None:
        self.customs, self.trail, self.freeze_role = customs, Trail(customs.store), freeze_role
        self._identify, self._sign_in_url = identify, sign_in_url
        self._frame = {"navigation": [page for page in pages if page.title], "can_sign_out": can_sign_out}

    def route(self, page: Page) -> Route:
        async def endpoint(request: Request) -> Response:
            if (person := await self._person(request)) is None:
                if request.method != "POST" and (url := self._sign_in_url(request)):
                    return RedirectResponse(url, 303)
                raise HTTPException(401, "You are not signed in, so nothing was done. Sign in, then try again.")
            request.state.toolcustoms_person = person
            return await run_in_threadpool(page.respond, Visit(self, request, person, await read_form(request)))

        return Route(page.path, endpoint, methods=[page.method])

    async def _person(self, request: Request) -> Person | None:
        found = await run_in_threadpool(self._identify, request)
        person = await found if inspect.isawaitable(found) else found
        if not isinstance(person, Person | None):
            raise TypeError(f"identify must return a Person or None, not a {type(person).__name__}")
        return person

    def render(self, request: Request, template: str, status: int = 200, **values: Any) -> Response:
        page = TEMPLATES.get_template(template).render(self._frame, link=partial(link, request), **values)
        return HTMLResponse(page, status)

    def problem_page(self, request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            _log.error("the store failed: %s", label(str(error), 500))
            error = HTTPException(503, "The store cannot be reached just now. Try again in a moment.")
        person = getattr(request.state, "toolcustoms_person", None)
        return self.render(request, "problem.html", error.status_code, problem=error.detail, person=person)


def link(request: Request, path: str, **query: str | None) -> str:
    """From the root of the host, wherever the pages are mounted. Empty values are left out."""
    given = urlencode({name: value for name, value in query.items() if value})
    return quote(request.scope.get("root_path", "").rstrip("/") + path) + (given and f"?{given}")


async def read_form(request: Request) -> dict[str, str]:
    if request.method != "POST":
        return {}
    form = await request.form(max_files=0, max_fields=10_000, max_part_size=2**23)
    # A browser sends every line break as CRLF.
    return {name: str(value).replace("\r\n", "\n") for name, value in form.items()}
