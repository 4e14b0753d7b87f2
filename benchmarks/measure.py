"""Timing and reporting. Targets are ratios within one run, so that they mean the same on any machine."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any


def seconds(action: Callable[[], Any], repeats: int = 5) -> float:
    """The median time of `action`, once warm."""
    action()
    return statistics.median(times(lambda _: action(), range(repeats)))


def times(action: Callable[[Any], Any], items: Sequence[Any]) -> list[float]:
    taken = []
    for item in items:
        start = time.perf_counter()
        action(item)
        taken.append(time.perf_counter() - start)
    return taken


def percentile(taken: Sequence[float], rank: int) -> float:
    return statistics.quantiles(taken, n=100)[rank - 1]


def duration(value: float) -> str:
    return f"{value * 1e6:.0f} us" if value < 1e-3 else f"{value * 1e3:.1f} ms"


def compare(name: str, ours: float, baseline: float, at_most: float, note: str = "") -> None:
    ratio = ours / baseline
    outcome = "met" if ratio <= at_most else "MISSED"
    print(f"{name:44} {duration(ours):>9} / {duration(baseline):>9} = {ratio:6.3f}  target {at_most:<5}", outcome, note)
