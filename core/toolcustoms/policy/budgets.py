"""What a call would take from each budget of a policy."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, Context, Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

from toolcustoms.policy.arguments import ArgumentPath, Gap, items_in
from toolcustoms.policy.constraints import CANNOT_EVALUATE, as_number
from toolcustoms.policy.context_limits import is_a_name
from toolcustoms.policy.files import PolicySource
from toolcustoms.policy.findings import own_finding
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.masking import MASK, label
from toolcustoms.reading.names import names_tool
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.records import Finding

if TYPE_CHECKING:
    from toolcustoms.policy.schema import BudgetEntry

OVER_BUDGET = "policy.budget"
MAX_LIMIT = 10**24

# A store counts in whole numbers of this many decimal places.
_PLACES = 18
_EXACT = Context(prec=60, rounding=ROUND_CEILING)
_WINDOW = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([smhdwSHDW])")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 24 * 3600, "w": 7 * 24 * 3600}


def window_seconds(text: str) -> float:
    if not (match := _WINDOW.fullmatch(text)):
        raise ValueError(f"expected a time such as 30s, 10m, 24h or 7d, not {text!r}")
    seconds = float(match[1]) * _SECONDS[match[2].lower()]
    if not 0 < seconds <= 3650 * _SECONDS["d"]:
        raise ValueError("must be above zero and at most ten years")
    return seconds


def in_units(number: Decimal | float) -> int:
    return int(Decimal(str(number)).scaleb(_PLACES, _EXACT).to_integral_value(ROUND_CEILING))


def from_units(units: int) -> Decimal:
    return Decimal(format(Decimal(units).scaleb(-_PLACES, _EXACT).normalize(_EXACT), "f"))


class Meter:
    """One limit of one budget: its `calls`, its `total` or its `repeats`."""

    def __init__(self, budget: str, measure: str, entry: BudgetEntry, source: PolicySource) -> None:
        self.budget, self.measure, self.entry = budget, measure, entry
        total = entry.total if measure == "total" else None
        self.limit = in_units(total.max if total else getattr(entry, measure))
        self.seconds = window_seconds(entry.window)
        self.prefix = f"budget:1:{json.dumps([budget, measure, sorted(entry.per)])}"
        self.where = f"budgets.{budget}.{measure}"
        self._argument = ArgumentPath(total.of) if total else None
        self._place = source.place(("budgets", budget, measure))

    def covers(self, tool: str) -> bool:
        return any(names_tool(glob, tool) for glob in self.entry.tools)

    def claim(self, call: ToolCall, scope: dict[str, Any], digest: Callable[[Any], str]) -> Claim:
        """`scope` is the call's context, with its `conversation`. Raises `ValueError` if it cannot be counted."""
        whose = [_name_in_key(key, scope.get(key)) for key in sorted(self.entry.per)]
        if self.measure == "repeats":
            whose.append(digest([call.tool.name, call.args]))
        amount = sum(map(in_units, self._amounts(call))) if self._argument else 10**_PLACES
        return Claim(self, self.prefix + json.dumps(whose), amount)

    def scope_of(self, key: str) -> dict[str, str]:
        return dict(zip(sorted(self.entry.per), json.loads(key.removeprefix(self.prefix)), strict=False))

    def exceeded(self, used: int) -> Finding:
        limit = from_units(self.limit)
        allowed = {"calls": f"{limit} calls", "total": f"a total of {limit}", "repeats": f"the same call {limit} times"}
        message = f"the budget allows {allowed[self.measure]} in {self.entry.window}, and {from_units(used)} is used"
        return self._finding(OVER_BUDGET, message, "wait, or raise the limit")

    def uncountable(self, why: ValueError) -> Finding:
        remedy = "correct the call or the budget; `per` reads the `context=` that you pass, and never the arguments"
        return self._finding(CANNOT_EVALUATE, f"the budget cannot be checked: {why}", remedy)

    def _amounts(self, call: ToolCall) -> Iterator[Decimal]:
        assert self._argument is not None
        values = [value for path, node in self._argument.find_in(call) for _, value in items_in(node, path)]
        for value in values or [Gap.ABSENT]:
            if isinstance(value, Gap):
                raise ValueError(f"the call has no {self._argument.text!r}")
            if (number := as_number(value)) < 0:
                raise ValueError("the amount is negative")
            yield min(number, Decimal(2 * MAX_LIMIT))

    def _finding(self, rule: str, message: str, permit: str) -> Finding:
        return own_finding(rule, self.entry.otherwise, message, self.where, f"{self._place}: {permit}")


class Claim(NamedTuple):
    meter: Meter
    key: str
    amount: int


def _name_in_key(key: str, value: Any) -> str:
    """7 and "7" are one tenant. A secret is told from others by its hash."""
    if not is_a_name(value):
        raise ValueError(
            "the call is in no conversation" if key == "conversation" else f"the call's context has no single {key!r}"
        )
    text = str(value)
    shown = MASK if names_a_secret(key) else label(text)
    return shown if shown == text else f"{shown} {hashlib.sha256(ascii(text).encode()).hexdigest()[:16]}"
