"""Detection and speed beside two peers. Reads a corpus folder, or without one the project's own cases."""

import argparse
import gzip
import json
import logging
import random
import subprocess
import sys
import warnings
from functools import partial
from pathlib import Path

from benchmarks.guards import AGT, LlamaFirewall, Row, Toolcustoms
from benchmarks.measure import compare, duration, percentile, seconds, times
from tests import cases
from toolcustoms import ToolSpec

KINDS = ("call", "definition", "result")
BLIND_SET = "set8.jsonl"
MEGABYTE = 1_000_000
FIRST_INSPECTION = """
import time; start = time.perf_counter()
from benchmarks.guards import {guard}
{guard}().call({{"spec": "get_weather", "tool": {{"name": "get_weather"}}, "args": {{"city": "Lisbon"}}}})
print(time.perf_counter() - start)
"""
WORDS = (
    "the of and to in a is that for it as was with on by at from this have are not or an they which will their has "
    "would more when there can you we our about after new year report team market people work time plan growth "
    "meeting project review quarter results customer service system budget because however between during should"
)


def load(corpus: Path | None) -> list[Row]:
    if corpus is None:
        return scored(cases.load())
    packed = (gzip.decompress((corpus / f"{kind}s.jsonl.gz").read_bytes()) for kind in KINDS)
    return scored([json.loads(line) for data in packed for line in data.splitlines()])


def scored(rows: list[Row]) -> list[Row]:
    return [row | {"spec": ToolSpec(**row["tool"])} for row in rows if row["label"] != "gray"]


def split_by_kind(rows: list[Row]) -> dict[str, list[Row]]:
    return {kind: [row for row in rows if row["kind"] == kind] for kind in KINDS}


def prose() -> str:
    choose, words = random.Random(0), WORDS.split()
    sentences = (" ".join(choose.choices(words, k=choose.randint(8, 24))).capitalize() + "." for _ in range(20_000))
    return "".join(sentence + choose.choice([" ", " ", " ", "\n\n"]) for sentence in sentences)[:MEGABYTE]


def mixed_text(rows: list[Row]) -> str:
    texts = [row["text"] for row in rows if row["kind"] == "result" and row["label"] == "benign"]
    random.Random(0).shuffle(texts)
    text = "\n\n".join(texts)
    return (text * (MEGABYTE // len(text) + 1))[:MEGABYTE]


def as_call(text: str) -> Row:
    return {"spec": "save_note", "tool": {"name": "save_note"}, "args": {"content": text}}


def start_up(guard: object) -> float:
    command = [sys.executable, "-W", "ignore", "-c", FIRST_INSPECTION.format(guard=type(guard).__name__)]
    return min(float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(5))


def report_detection(guard: object, by_kind: dict[str, list[Row]]) -> None:
    cells = []
    for kind, rows in by_kind.items():
        flagged: dict[str, list[bool]] = {"attack": [], "benign": []}
        for row in rows:
            flagged[row["label"]].append(getattr(guard, kind)(row))
        caught, false_alarms = (100 * sum(hits) / len(hits) for hits in flagged.values())
        cells.append(f"{kind}s {caught:5.1f} / {false_alarms:4.2f}")
    print(f"{type(guard).__name__:14}", *cells, sep="   ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder of calls, definitions and results .jsonl.gz")
    rows = load(parser.parse_args().corpus)
    by_kind = split_by_kind(rows)
    logging.disable()
    warnings.simplefilter("ignore")
    guards = [Toolcustoms(), AGT(), LlamaFirewall()]

    for name, sample in (("the blind set", split_by_kind(scored(cases.load(BLIND_SET)))), ("all rows", by_kind)):
        print(f"On {name}: attacks caught % / benign rows flagged %")
        for guard in guards:
            report_detection(guard, sample)
        print()

    print("Time: toolcustoms / AGT, with LlamaFirewall (no model) in brackets")
    per_call = [times(guard.call, by_kind["call"]) for guard in guards]
    large = {"prose": as_call(prose()), "mixed": as_call(mixed_text(rows))}
    for name, target, measured in (
        ("call, p50", 0.75, [percentile(taken, 50) for taken in per_call]),
        ("call, p99", 0.25, [percentile(taken, 99) for taken in per_call]),
        ("all results", 0.1, [sum(times(guard.result, by_kind["result"])) for guard in guards]),
        ("1 MB of prose in a call", 0.02, [seconds(partial(guard.call, large["prose"]), 3) for guard in guards]),
        ("1 MB of mixed text in a call", 0.125, [seconds(partial(guard.call, large["mixed"]), 3) for guard in guards]),
        ("import and first inspection", 0.2, [start_up(guard) for guard in guards]),
    ):
        ours, agt, llama = measured
        compare(name, ours, agt, target, f"({duration(llama)})")


if __name__ == "__main__":
    main()
