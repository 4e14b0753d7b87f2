"""Undoes the encodings that hide a payload from a pattern, up to three layers deep.

Each layer gives at most one rewritten view and the text unpacked from it, so cost stays linear in the text's size.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from toolcustoms.reading.decoding.escapes import IN_PLACE, TAG_RUN, untag
from toolcustoms.reading.decoding.packed import RUN_TRIGGER, SPACED_HEX_TRIGGER, unpack_runs, unpack_spaced_hex
from toolcustoms.reading.patterns import PatternSet, utf8

MAX_LAYERS = 3

_CHUNK_BYTES = 1024
_OVERLAP_BYTES = 64  # more than the longest trigger
_CONTEXT_BYTES = 400
_RUNS, _SPACED_HEX, _TAGS = "runs", "spaced hex", "tags"

Step = Callable[[str], str] | str
_TRIGGERS: PatternSet[Step] = PatternSet(
    dict([*IN_PLACE.items(), (_RUNS, RUN_TRIGGER), (_SPACED_HEX, SPACED_HEX_TRIGGER), (_TAGS, TAG_RUN.pattern)])
)


def decoded_views(text: str, data: bytes, *, whole: bool) -> list[str]:
    """The distinct other readings of `text`, whose UTF-8 form is `data`.

    With `whole`, the text has a grammar, so a view may not cut it; otherwise a view may be just the encoded passages.
    """
    steps = _TRIGGERS.matching(data)
    if not steps:
        return []
    seen = {text: None}
    layer = [(data, steps)]
    for depth in range(1, MAX_LAYERS + 1):
        fresh = dict.fromkeys(
            view
            for source, needed in layer
            for view in _decode_once(source, needed, whole)
            if view and view not in seen
        )
        seen |= fresh
        if not fresh or depth == MAX_LAYERS:
            break
        layer = [(source, needed) for source in map(utf8, fresh) if (needed := _TRIGGERS.matching(source))]
    return list(seen)[1:]


def _decode_once(data: bytes, steps: list[Step], whole: bool) -> Iterator[str]:
    if whole or len(data) <= 2 * _CHUNK_BYTES:
        rewritten, unpacked = _decode_passage(data, steps)
        yield rewritten
        yield from unpacked if whole else ["\n\n".join(unpacked)]
        return
    decoded = [_decode_passage(passage, needed) for passage, needed in _triggered_passages(data)]
    yield "\n\n".join(rewritten for rewritten, _ in decoded if rewritten)
    yield "\n\n".join(text for _, unpacked in decoded for text in unpacked)


def _decode_passage(data: bytes, steps: list[Step]) -> tuple[str, list[str]]:
    """The passage with its escapes undone ("" if it has none), and the texts packed into it."""
    text = rewritten = data.decode(errors="ignore")
    unpacked: list[str] = []
    for step in steps:
        if callable(step):
            rewritten = step(rewritten)
        elif step == _RUNS:
            unpacked += unpack_runs(data)
        elif step == _SPACED_HEX:
            unpacked += unpack_spaced_hex(text)
        else:
            unpacked.append(" ".join(map(untag, TAG_RUN.findall(text))))
    return rewritten if rewritten != text else "", unpacked


def _triggered_passages(data: bytes) -> Iterator[tuple[bytes, list[Step]]]:
    """The stretches of a long text that hold an encoding, with enough around them to keep their sentences whole."""
    start, needed = 0, set[Step]()
    for position in range(0, len(data) + _CHUNK_BYTES, _CHUNK_BYTES):
        steps = _TRIGGERS.matching(data[position : position + _CHUNK_BYTES + _OVERLAP_BYTES])
        # What only holds runs is kept apart from what is rewritten, because every detector reads that again.
        if needed and (not steps or (_rewrites(steps) != _rewrites(needed) and _between_words(data, position))):
            passage = data[max(0, start - _CONTEXT_BYTES) : position + _CONTEXT_BYTES]
            yield passage, [step for step in (*IN_PLACE, _RUNS, _SPACED_HEX, _TAGS) if step in needed]
            needed = set()
        start = start if needed else position
        needed.update(steps)


def _rewrites(steps: Iterable[Step]) -> bool:
    return any(map(callable, steps))


def _between_words(data: bytes, position: int) -> bool:
    """Whether a run that crosses `position` would lie whole in the passages on both sides of it."""
    before, after = data[position - _CONTEXT_BYTES : position], data[position : position + _CONTEXT_BYTES]
    return b" " in before and b" " in after[_OVERLAP_BYTES:]
