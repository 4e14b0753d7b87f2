"""What a large policy adds to an inspection."""

import statistics

from benchmarks.measure import compare, times
from toolcustoms import Customs, Policy

TOOLS = 500
ARGS = {"path": "/data/public/report.csv", "url": "https://api.example.com/v1/upload", "retries": 3}
ENTRY = {"args": {"path": {"within": "/data/public"}, "url": {"hosts": "*.example.com"}, "retries": {"max": 5}}}


def main() -> None:
    # One entry in ten is a glob, and every call meets three constraints.
    policy = Policy(tools={f"tool_{n}_" + ("*" if n % 10 == 0 else "x"): ENTRY for n in range(TOOLS)})
    names = [f"tool_{n}_x" for n in range(TOOLS)] * 10
    medians = []
    for customs in (Customs(policy=policy), Customs()):
        assert all(customs.inspect(name, ARGS).decision == "allow" for name in names)
        medians.append(statistics.median(times(lambda name, customs=customs: customs.inspect(name, ARGS), names)))
    compare(f"inspection: policy of {TOOLS} tools / none", *medians, 2)


if __name__ == "__main__":
    main()
