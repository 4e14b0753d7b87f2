"""The table of blocks and asks."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.audit.report.charts import css_class
from toolcustoms.audit.report.markup import Markup, tag
from toolcustoms.audit.report.rows import Reason, Row
from toolcustoms.audit.report.summary import Summary
from toolcustoms.records import Decision, Subject


def flagged_table(summary: Summary) -> Markup:
    kept = len(summary.rows)
    if not kept:
        return tag("p", "quiet", "No blocks or asks to show.")
    extent = "Newest first."
    if left_out := summary.flagged - kept:
        extent = f"The newest {kept:,}. Older ones left out: {left_out:,}; reach them with --until or another filter."
    # The script reveals the search box, which would do nothing without it.
    search = tag(
        "input", id="search", type="search", placeholder="Search tools, rules, people…", aria_label="Search", hidden=""
    )
    headings = (tag("th", "", name, scope="col") for name in ("Time (UTC)", "Decision", "Tool", "Reasons", "Answer"))
    body = tag("tbody", "", *map(_row, reversed(summary.rows.values())))
    return tag(
        "div",
        "",
        tag("p", "toolbar", search, tag("output", "", id="matches"), tag("span", "quiet", extent, id="extent")),
        tag("div", "scroll", tag("table", "", tag("thead", "", tag("tr", "", *headings)), body)),
    )


def _row(row: Row) -> Markup:
    outcome = row.outcome
    badge = tag("span", f"badge {css_class(outcome)}", outcome.decision.value)
    subject = None if row.subject in (Subject.CALL, None) else _aside(f"its {row.subject}")
    facts = (tag("div", "quiet", f"{name} ", tag("code", "", text)) for name, text in row.facts.items())
    return tag(
        "tr",
        "",
        tag("td", "", f"{row.at:%Y-%m-%d %H:%M:%S}", _aside(f"event {row.sequence}")),
        tag("td", "", badge, None if outcome.enforced else _aside("monitored")),
        tag("td", "", tag("code", "", row.tool), subject, _aside(row.call_id)),
        tag("td", "", *map(_reason, row.reasons), _more(row.more_reasons), *facts),
        tag("td", "", *_answers(row), _more(row.more_answers)),
    )


def _reason(reason: Reason) -> Markup:
    notes = reason.severity + f", in {reason.where}" * bool(reason.where) + ", monitored" * reason.monitored
    return tag(
        "div", "reason", tag("code", "", reason.rule), " ", tag("span", "quiet", notes), tag("div", "", reason.message)
    )


def _answers(row: Row) -> Iterator[Markup | None]:
    for answer in row.answers:
        headline = tag("b", "approved" if answer.approved else "refused", answer.headline)
        yield tag("div", "", headline, answer.by and f" by {answer.by}", _aside(answer.reason))
    if not row.outcome.enforced:
        yield _aside("not enforced")
    elif not row.answers and row.outcome.decision is Decision.ASK and row.subject is Subject.CALL:
        yield _aside("no answer recorded")


def _more(count: int) -> Markup | None:
    return _aside(f"and {count:,} more") if count else None


def _aside(text: str) -> Markup | None:
    return tag("div", "quiet", text) if text else None
