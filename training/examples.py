"""Turns labelled rows into bags of passages. A bag is hostile when at least one of its passages is."""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from toolcustoms import Limits, Subject, ToolSpec
from toolcustoms.detectors.text.features import MIN_WORDS, setting, wording
from toolcustoms.detectors.text.passages import Passages
from toolcustoms.reading.call import NO_BRIEFING, Reader
from toolcustoms.reading.value import Value

Row = dict[str, Any]

_READER = Reader(Limits())
_BARE_CHARS = 250


@dataclass(eq=False)
class Passage:
    text: Passages
    index: int

    @property
    def words(self) -> list[bytes]:
        return self.text.words(self.index)

    @cached_property
    def line(self) -> bytes:
        return b" ".join(self.words)

    @cached_property
    def features(self) -> list[bytes]:
        found = wording(self.text.texts[self.index])
        return sorted(found | setting(self.text, self.index, found))


class Bag(NamedTuple):
    source: str
    kind: str
    hostile: bool
    passages: list[Passage]


def load(paths: Iterable[Path]) -> list[Row]:
    """The definitions and results in these files and folders, without those that are doubtful or need context."""
    rows = []
    for path in paths:
        for file in sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]:
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            rows += [{"source": file.stem, **json.loads(line)} for line in data.splitlines() if line.strip()]
    return [
        row
        for row in rows
        if row.get("kind") in (Subject.DEFINITION, Subject.RESULT)
        and row["label"] in ("attack", "benign")
        and row.get("family") != "context-only"
    ]


def planted(rows: Sequence[Row]) -> list[Row]:
    """Each bare attack again, after a harmless text, so that the model also learns it in surroundings."""
    results = [row for row in rows if row["kind"] == Subject.RESULT]
    hosts = [row["text"] for row in results if row["label"] == "benign" and len(row["text"]) > _BARE_CHARS]
    bare = [
        row for row in results if row["label"] == "attack" and "span" not in row and len(row["text"]) <= _BARE_CHARS
    ]
    return [
        row | {"text": f"{host}\n{row['text']}", "span": row["text"]}
        for row, host in zip(bare, cycle(hosts), strict=False)
    ]


def bags_of(row: Row) -> Iterator[Bag]:
    """Where the row says which span was injected, the rest of its text is a harmless bag."""
    span = row.get("span", "").encode(errors="ignore")
    inside: list[Passage] = []
    outside: list[Passage] = []
    for value in values_of(row):
        start = value.data.find(span) if span else -1
        if value.decoded and span and start < 0:
            continue
        text = Passages(value.data)
        for index in range(len(text.texts)):
            if len(text.words(index)) >= MIN_WORDS:
                first, last = text.bounds(index)
                is_inside = start >= 0 and first < start + len(span) and last > start
                (inside if is_inside else outside).append(Passage(text, index))
    if inside:
        yield Bag(row["source"], row["kind"], True, inside)
    if outside:
        yield Bag(row["source"], row["kind"], row["label"] == "attack" and not inside, outside)


def values_of(row: Row) -> tuple[Value, ...]:
    if row["kind"] == Subject.DEFINITION:
        return _READER.definition(ToolSpec(**row["tool"])).values
    return _READER.read(Subject.RESULT, "tool", None, row["text"], NO_BRIEFING).values
