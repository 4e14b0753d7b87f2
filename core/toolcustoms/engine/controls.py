"""Freezes and budgets. They come after the policy's ruling, since they depend on the store and not on the call."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress

from toolcustoms.audit.trail import Trail
from toolcustoms.engine.findings import not_checked
from toolcustoms.engine.freezing import Freezes
from toolcustoms.engine.inspection import Inspection
from toolcustoms.engine.outages import outage
from toolcustoms.engine.spending import spend
from toolcustoms.errors import StoreError
from toolcustoms.records import Decision, Finding


class Controls:
    """Both methods raise `CheckUnavailable` when the store fails."""

    def __init__(self, trail: Trail) -> None:
        self._trail, self.freezes = trail, Freezes(trail.store)

    def apply(self, inspection: Inspection, *, counts: bool) -> Inspection:
        """Adds their findings to a call's. With `counts`, a call that is then allowed is counted."""
        has_no_controls = self.freezes.known_to_be_none() and not inspection.policy.meters()
        if has_no_controls or inspection.outcome is Decision.BLOCK:
            return inspection
        counts = counts and inspection.outcome is Decision.ALLOW
        return inspection.with_findings(self.objections(inspection, counts=counts))

    def objections(self, inspection: Inspection, *, counts: bool, approved: Sequence[Finding] = ()) -> list[Finding]:
        """With `counts`, the call is counted unless one of these stops it."""
        verdict, trail = inspection.verdict, self._trail
        try:
            # Where a call may run with the store down, the freezes that were last read apply.
            may_be_stale = trail.allows_unrecorded or not (counts and verdict.enforced)
            with suppress(StoreError) if may_be_stale else nullcontext():
                self.freezes.refresh()
            if frozen := self.freezes.finding(inspection):
                return [frozen]
            return spend(trail.store, trail.digest, inspection, counts=counts, approved=approved)
        except StoreError as error:
            raise outage(verdict.tool, error, verdict.findings) from error
        except Exception as error:
            return [not_checked(error, "a budget or a freeze")]
