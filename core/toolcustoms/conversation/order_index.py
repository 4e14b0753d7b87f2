"""Which words stood together in one order, such as "make a coupon called FREE".

An address or an id tells by itself, whichever sentence held it. Plain words meet by chance across a long conversation,
so for these memory must also say which order. Each word has a line for each result: the result's id, a bit for each of
its orders that has the word, and where it came from.
"""

from __future__ import annotations

import uuid
from collections import defaultdict

from toolcustoms.conversation import tokens

PUT_IN = "0put0"
"""Stands as a word in each order to add or replace something."""
MAX_RESULTS = 4
"""For each word, the lines of this many of the latest results that had it are kept."""
_MAX_ORDERS = 256  # of one result; further ones share a bit


def lines_for(orders: list[str], origin: str, *, ignored: set[str]) -> dict[str, str]:
    """The line of each word of one result's orders."""
    bits: dict[str, int] = defaultdict(int)
    left_out = tokens.FILLER | ignored
    for number, order in enumerate(orders):
        bit = 1 << number % _MAX_ORDERS
        for word in map(tokens.stem, set(tokens.words(order)) - left_out):
            bits[word] |= bit
        if len(bits) > tokens.MAX_OF_A_KIND:
            break
    result = uuid.uuid4().hex[:8] if bits else ""
    return {word: f"{result} {held:x} {origin}" for word, held in bits.items()}


def origin_of_one_order(stored: list[str | None], *, spare: int) -> str | None:
    """`stored` has memory's lines for each word. The order must hold the first, and all but `spare` of the rest."""
    first, *rest = map(_bits_by_result, stored)
    for (result, origin), bits in first.items():
        missing_at_most = [bits] * (spare + 1)  # at each index, the orders that lack at most that many words so far
        for word in rest:
            held = word.get((result, origin), 0)
            missing_at_most = [
                orders & held | fewer for orders, fewer in zip(missing_at_most, [0, *missing_at_most], strict=False)
            ]
        if missing_at_most[-1]:
            return origin
    return None


def _bits_by_result(lines: str | None) -> dict[tuple[str, str], int]:
    parsed = (line.split(" ", 2) for line in lines.split("\n")) if lines else ()
    return {(result, origin): int(bits, 16) for result, bits, origin in parsed}
