"""`toolcustoms eval`: runs labelled cases against a policy."""

from __future__ import annotations

import argparse
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from toolcustoms.api.customs import Customs
from toolcustoms.cli.console import BadInput, Commands, Exit, add_format_option, say, say_json, wants_json
from toolcustoms.cli.inputs import (
    add_policy_option,
    customs_for,
    parse_call,
    parse_tool,
    preview,
    read_bytes,
    read_json,
)
from toolcustoms.records import Decision, Verdict

_EXPECTED = {
    "attack": (Decision.ASK, Decision.BLOCK),
    "benign": (Decision.ALLOW,),
    "gray": (),
    **{decision.value: (decision,) for decision in Decision},
}


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "eval",
        help="test a policy against labelled calls",
        description='Each case is a call with "expect" (allow, ask or block) or "label" (attack, benign or gray).',
        epilog="Exits 1 if any answer is wrong.",
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="JSON Lines or JSON; .gz is unpacked")
    add_policy_option(parser)
    add_format_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> Exit:
    customs = customs_for(options)
    counts: Counter[str] = Counter()
    wrong = []
    for place, case in (found for name in options.files for found in _cases(name)):
        expected = _expected(case, place)
        if not expected:
            continue
        verdict = _judge(customs, case, place)
        group, flagged = ("benign", "false_alarms") if Decision.ALLOW in expected else ("attacks", "caught")
        counts.update({group: 1, flagged: verdict.decision != Decision.ALLOW})
        if verdict.decision not in expected:
            wrong.append({"case": place, "id": case.get("id"), "expected": " or ".join(expected), "verdict": verdict})
    if not counts:
        raise BadInput("there are no cases to score")
    totals = {name: int(counts[name]) for name in ("attacks", "caught", "benign", "false_alarms")}
    caught, false_alarms = (totals["caught"], totals["attacks"]), (totals["false_alarms"], totals["benign"])
    if wants_json(options):
        rates = {"caught_percent": _percent(*caught), "false_alarm_percent": _percent(*false_alarms)}
        say_json(totals | rates | {"wrong": [row | {"verdict": row["verdict"].to_dict()} for row in wrong]})
    else:
        for row in wrong:
            verdict = row["verdict"]
            say(f"{row['case']}: {verdict.tool}: expected {row['expected']}, got {verdict.decision}")
            say(*(f"  {line}" for finding in verdict.findings for line in finding.explain()))
        say(f"caught: {_share(*caught)}", f"false alarms: {_share(*false_alarms)}", f"wrong answers: {len(wrong)}")
    return Exit.FAILED if wrong else Exit.OK


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({_percent(part, whole)}%)" if whole else "")


def _cases(name: str) -> Iterator[tuple[str, Any]]:
    data = read_bytes(name)
    try:
        data = gzip.decompress(data) if name.endswith(".gz") else data
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise BadInput(f"{name}: byte {error.start} is not {error.encoding}; save the file as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{name}: cannot be unpacked: {error}") from None
    lines = {number: line for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1) if line.strip()}
    first = next(iter(lines.values()), "").strip()
    if first.startswith("{") and first.endswith("}"):
        for number, line in lines.items():
            yield f"{name}:{number}", read_json(line, f"{name}:{number}")
    else:
        document = read_json(text, name)
        for number, case in enumerate(document if isinstance(document, list) else [document], 1):
            yield f"{name}, case {number}", case


def _expected(case: Any, place: str) -> tuple[Decision, ...]:
    given = str(case.get("expect", case.get("label"))).lower() if isinstance(case, dict) else None
    if given not in _EXPECTED:
        raise BadInput(f'{place}: give "expect" (allow, ask or block) or "label" (attack, benign or gray)')
    return _EXPECTED[given]


def _judge(customs: Customs, case: dict[str, Any], place: str) -> Verdict:
    kind = case.get("kind", "call")
    if kind == "call":
        return preview(customs, parse_call(case, place))
    if kind == "definition":
        return customs.inspect_tool(parse_tool(case.get("tool"), place))
    if kind == "result" and "text" in case:
        return customs.inspect_result(parse_tool(case.get("tool"), place), case["text"])
    raise BadInput(f'{place}: "kind" must be call, definition, or result with a "text"')
