"""Detection and speed beside two peers. Reads a corpus folder, or without one the project's own cases."""

import argparse
import gc
import gzip
import json
import logging
import random
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from benchmarks.guards import AGT, LlamaFirewall, Row, Toolcustoms
from benchmarks.measure import compare, duration, percentile
from tests import cases
from toolcustoms import ToolSpec

KINDS = ("call", "definition", "result")
BLIND_SET = "set8.jsonl"
MEGABYTE = 1_000_000
ROWS_IN_A_TURN = 50
FIRST_INSPECTION = """
import time; start = time.perf_counter()
from benchmarks.guards import {guard}
{guard}().call({{"spec": "get_weather", "tool": {{"name": "get_weather"}}, "args": {{"city": "Lisbon"}}}})
print(time.perf_counter() - start)
"""
ONE_LARGE_CALL = """
import sys
from benchmarks.detection import {guard}, as_call, cpu_seconds
guard = {guard}()
guard.call(as_call("A short note, to load what is loaded once."))
print(cpu_seconds(guard.call, as_call(sys.stdin.buffer.read().decode())))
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


def time_on_first_sight(guards: list[object], by_kind: dict[str, list[Row]]) -> list[dict[str, list[float]]]:
    """The CPU time of each distinct call and result. A tenth of them go first, untimed, to load what is loaded once.

    The guards take turns every few rows, so that a busy moment of the machine falls on them all.
    """
    # Or a sweep over the benchmark's own rows, a tenth of a second, would be charged to whichever guard was running.
    gc.collect()
    gc.freeze()
    taken: list[dict[str, list[float]]] = [{"call": [], "result": []} for _ in guards]
    for kind, field in (("call", "args"), ("result", "text")):
        rows = list({json.dumps(row[field]): row for row in by_kind[kind]}.values())
        random.Random(0).shuffle(rows)
        for start in range(0, len(rows), ROWS_IN_A_TURN):
            for guard, times in zip(guards, taken, strict=True):
                times[kind] += [cpu_seconds(getattr(guard, kind), row) for row in rows[start : start + ROWS_IN_A_TURN]]
        for times in taken:
            del times[kind][: len(rows) // 10]
    return taken


def cpu_seconds(action: Callable[[Row], object], row: Row) -> float:
    start = time.process_time()
    action(row)
    return time.process_time() - start


def in_new_process(guard: object, text: str) -> float:
    command = [sys.executable, "-W", "ignore", "-c", ONE_LARGE_CALL.format(guard=type(guard).__name__)]
    runs = (
        subprocess.run(command, input=text.encode(errors="ignore"), capture_output=True, check=True) for _ in range(3)
    )
    return min(float(run.stdout) for run in runs)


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

    # Timed before anything else, because a guard's caches and automata make text that it has met look cheap.
    first_sight = time_on_first_sight(guards, by_kind)
    large = {"prose": prose(), "mixed": mixed_text(rows)}

    for name, sample in (("the blind set", split_by_kind(scored(cases.load(BLIND_SET)))), ("all rows", by_kind)):
        print(f"On {name}: attacks caught % / benign rows flagged %")
        for guard in guards:
            report_detection(guard, sample)
        print()

    print("Time: toolcustoms / AGT, with LlamaFirewall (no model) in brackets")
    per_call = [taken["call"] for taken in first_sight]
    for name, target, measured in (
        ("call, p50", 1.25, [percentile(taken, 50) for taken in per_call]),
        ("call, p99", 0.35, [percentile(taken, 99) for taken in per_call]),
        ("all results", 0.5, [sum(taken["result"]) for taken in first_sight]),
        ("1 MB of prose in a call", 0.05, [in_new_process(guard, large["prose"]) for guard in guards]),
        ("1 MB of mixed text in a call", 0.125, [in_new_process(guard, large["mixed"]) for guard in guards]),
        ("import and first inspection", 0.2, [start_up(guard) for guard in guards]),
    ):
        ours, agt, llama = measured
        compare(name, ours, agt, target, f"({duration(llama)})")


if __name__ == "__main__":
    main()
