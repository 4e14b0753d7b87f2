"""The templates. Whatever they print is escaped, and has its invisible characters spelled out."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from toolcustoms.gate import context_text
from toolcustoms_web.display import arguments, events, text, wording


def _visible(value: object) -> object:
    return value if isinstance(value, Markup) else text.plain(str(value))


TEMPLATES = Environment(
    loader=PackageLoader("toolcustoms_web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(
    marked=text.marked, as_json=text.as_json, as_text=context_text, heading=wording.heading, span=wording.span
)
TEMPLATES.globals.update(
    layout_of=arguments.layout_of,
    consequence=wording.consequence,
    standing=wording.standing,
    why_not=wording.why_not,
    badge=events.badge,
    details=events.details,
)
