"""Checks a call against its budgets and counts it, in one step of the store."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any, cast

from toolcustoms.engine.inspection import Inspection
from toolcustoms.engine.outages import logging_failure
from toolcustoms.policy import Policy
from toolcustoms.policy.budgets import OVER_BUDGET, Claim, Meter, from_units
from toolcustoms.policy.constraints import CANNOT_EVALUATE
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding, Record, Severity
from toolcustoms.stores import Charge, Ledger, Store
from toolcustoms.stores.interface import PAGE, ledger_of


@dataclass(frozen=True, kw_only=True, slots=True)
class BudgetUse(Record):
    budget: str
    measure: str
    """`calls` or `total`."""
    scope: dict[str, str]
    """The value of each key in its `per`."""
    used: Decimal
    limit: Decimal
    window: str

    def to_dict(self) -> dict[str, Any]:
        return Record.to_dict(self) | {"used": str(self.used), "limit": str(self.limit)}


def spend(
    store: Store, digest: Callable[[Any], str], inspection: Inspection, *, counts: bool, approved: Collection[Finding]
) -> list[Finding]:
    """The budgets' findings, less the asks that a person has `approved`. Raises `StoreError`.

    With `counts`, the call is counted unless one of them stops it.
    """
    call, policy = inspection.call, inspection.policy
    if call is None or len(inspection.guards) > 1 or not (meters := policy.meters(call.tool.name)):
        return []
    waived = {(each.rule, each.where) for each in approved if each.severity is Severity.MEDIUM}

    def stops(meter: Meter, rule: str) -> bool | None:
        """False if it is only monitored, and None if a person has approved it."""
        if meter.entry.otherwise == "ask" and (rule, meter.where) in waived:
            return None
        return policy.enforces(call.tool.name, rule, meter.entry.mode)

    scope, counted = _scope(inspection.counted or inspection), inspection.counted
    already = raised_totals(inspection, counted) if counted else {meter.prefix: 0 for meter in meters}
    meters = [meter for meter in meters if meter.prefix in already]
    findings: list[Finding] = []
    claims: list[Claim] = []
    for meter in meters:
        try:
            claim = meter.claim(call, scope, digest)
            claims.append(claim._replace(amount=claim.amount - already[meter.prefix]))
        except ValueError as why:
            if (enforced := stops(meter, CANNOT_EVALUATE)) is not None:
                findings.append(replace(meter.uncountable(why), enforced=enforced))
    counts = counts and not any(finding.enforced for finding in findings)
    charges = [
        Charge(key, amount if counts else 0, meter.limit if stops(meter, OVER_BUDGET) else None, meter.seconds)
        for meter, key, amount in claims
    ]
    can_refuse = any(each.limit is not None for each in charges)
    with nullcontext() if can_refuse else logging_failure("the use of a budget"):
        for (meter, _, amount), used in zip(claims, cast(Ledger, store).charge(charges), strict=True):
            if used + amount > meter.limit and (enforced := stops(meter, OVER_BUDGET)) is not None:
                findings.append(replace(meter.exceeded(used), enforced=enforced))
    return findings


def raised_totals(inspection: Inspection, counted: Inspection) -> dict[str, int]:
    """What was counted, by meter's prefix, for each total whose amount has since grown or become uncountable."""

    def amount(meter: Meter, call: ToolCall | None) -> int | None:
        with suppress(ValueError):
            return meter.claim(call, _scope(counted), str).amount if call else None
        return None

    raised = {}
    for meter in inspection.policy.meters(inspection.call.tool.name) if inspection.call else ():
        if meter.measure == "total":
            now, earlier = amount(meter, inspection.call), [amount(meter, each.call) for each in _layers(counted)]
            highest = max(each or 0 for each in earlier)  # lowering an amount gives nothing back
            if now not in earlier and (now is None or now > highest):
                raised[meter.prefix] = highest
    return raised


def _layers(inspection: Inspection) -> list[Inspection]:
    """The call as each guard saw it, from the outermost."""
    return [*_layers(inspection.counted), inspection] if inspection.counted else [inspection]


def _scope(inspection: Inspection) -> dict[str, Any]:
    caller = inspection.caller
    return dict(caller.context or {}) | ({"conversation": caller.conversation_id} if caller.conversation_id else {})


def budget_use(store: Store, policy: Policy) -> Iterator[BudgetUse]:
    for meter in policy.meters():
        if meter.measure == "repeats":
            continue
        ledger = ledger_of(store)
        keys = ledger.charged_keys(meter.prefix) if meter.entry.per else iter([meter.prefix + "[]"])
        while page := list(islice(keys, PAGE)):
            for key, used in zip(page, ledger.charge([Charge(k, 0, None, meter.seconds) for k in page]), strict=True):
                yield BudgetUse(
                    budget=meter.budget,
                    measure=meter.measure,
                    scope=meter.scope_of(key),
                    used=from_units(used),
                    limit=from_units(meter.limit),
                    window=meter.entry.window,
                )
