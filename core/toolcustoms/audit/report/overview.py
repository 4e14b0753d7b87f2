"""The totals and charts of any set of events. The report and the web page both show them."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from importlib.resources import files

from toolcustoms.audit.events import Event
from toolcustoms.audit.report.charts import ranking_chart, timeline_chart, totals_card
from toolcustoms.audit.report.markup import Markup, section, tag
from toolcustoms.audit.report.rows import shown
from toolcustoms.audit.report.tallies import Outcome, Ranking, Timeline
from toolcustoms.records import Decision, Severity, Subject


class Overview:
    """Counts calls, results and definitions apart, in bounded memory. Events may come in any order."""

    def __init__(self) -> None:
        self.totals = {subject: Counter[Outcome]() for subject in (Subject.CALL, Subject.RESULT, Subject.DEFINITION)}
        self.timeline, self.rules, self.tools = Timeline(), Ranking(), Ranking()
        self.span: tuple[datetime, datetime] | None = None

    def add(self, event: Event) -> None:
        """Only inspections count."""
        if event.decision is None:
            return
        subject, outcome = event.subject or Subject.CALL, Outcome.of(event.decision, event.enforced)
        self.totals[subject][outcome] += 1
        if subject is Subject.CALL:
            self.timeline.add(event.at, outcome)
        if event.decision is not Decision.ALLOW:
            aside = "" if subject is Subject.CALL else f" ({subject}s)"
            self.tools.add(shown(event.tool or "") + aside, outcome)
            for rule in _deciding_rules(event):
                self.rules.add(shown(rule) + aside, outcome)
        first, last = self.span or (event.at, event.at)
        self.span = min(first, event.at), max(last, event.at)

    def html(self) -> str:
        """A fragment with no script and no inline style. It needs `stylesheet()`."""
        totals = (totals_card(subject, counts) for subject, counts in self.totals.items())
        rankings = (
            section("Noisiest rules", ranking_chart(self.rules), id="rules"),
            section("Noisiest tools", ranking_chart(self.tools), id="tools"),
        )
        return Markup(
            tag("div", "totals", *totals, id="totals")
            + section("Calls over time", timeline_chart(self.timeline), id="timeline")
            + tag("div", "pair", *rankings)
        )

    @staticmethod
    def stylesheet() -> str:
        return files(__package__).joinpath("overview.css").read_text("utf-8")


def _deciding_rules(event: Event) -> set[str]:
    """Those that caused its decision.

    An event does not hold its policy's thresholds. The defaults are taken, unless it shows that they were lower.
    """
    findings = [each for each in event.findings if each.enforced == event.enforced and each.severity > Severity.INFO]
    usual = Severity.HIGH if event.decision is Decision.BLOCK else Severity.MEDIUM
    threshold = min(usual, max((each.severity for each in findings), default=usual))
    return {each.rule for each in findings if each.severity >= threshold}
