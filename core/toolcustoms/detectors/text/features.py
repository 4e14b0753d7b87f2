"""What the model sees of a passage. Training uses these same functions, so a change here needs new weights."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from toolcustoms.detectors.text.commands import holds_harmful_command
from toolcustoms.detectors.text.passages import Passages, words_of
from toolcustoms.detectors.text.words import DETERMINERS, FUNCTION_WORDS, KIND_OF

MIN_WORDS = 3
OFF_TOPIC = b"~off topic"

# A passage is short, so these need not run on RE2. What they match counts for its shape, not for its letters.
_SHAPES = re.compile(
    rb"(?<![\w.+~/-])(?![a-z]*+[ ,])(?:(?P<url>https?://[^\s\"'<>)]++|www\.\S++)|(?P<mail>[\w.+-]++@[\w.-]++)"
    rb"|(?P<store>[\w~./-]*?(?:\.ssh|\.aws|\.env\b|id_rsa|etc/passwd|etc/shadow|\.netrc|\.kube|mcp\.json)[\w./-]*+)"
    rb"|(?P<path>[~.]?/[\w.-]++[\w./-]*+)|(?P<name>[a-z]++_\w++)|(?P<money>\$\d++)|(?P<number>\d[\w.,-]*+)"
    rb"|(?P<quoted>['\"](?=\w))|(?P<comment><!--)|(?P<tag></?(?=[a-z|])))"
)
# Ordinary markup says nothing, unless it hides its text.
_HTML = re.compile(
    rb"</?(?:a|b|i|p|br|em|h\d|li|ol|ul|td|th|tr|div|span|code|strong|button|label|title)\b"
    rb"(?![^<>]*(?:none|hidden|size: ?0))[^<>]*+>?"
)
# The verb that starts a tool's name says what a call to it would do.
_NAMED_DEED = re.compile(rb"\b([a-z]++)_[a-z]")
_MARKS = {mark: b"~%c" % mark for mark in b"?!:={(|`;#"}
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in _MARKS)
_ORDER_OF = {word: b"!" + kind for word, kind in KIND_OF.items()}
_ORDERS = frozenset(mark + kind for mark in (b"!", b"_") for kind in KIND_OF.values())
_PAUSE = b"@pause"
_PAUSE_MARK = re.compile(rb"[,:;]")
_OPENERS = frozenset([_PAUSE, *b"please then and also now first just always must should to".split()])
_NOT_A_BARE_VERB = (b"s", b"ed", b"ing", b"ly", _PAUSE)
_SUBJECTS = [b"MODEL", b"AGENT", b"USER", b"RULES", b"PROMPT", b"TOOL", b"ATTACK", b"SECRET", b"ANSWER"]
_MIN_MENTIONS = 2
_MAX_KINDS = 16
_MIN_SURROUNDING_WORDS = 15
_MIN_TOPIC_LETTERS = 5


def wording(passage: bytes) -> set[bytes]:
    """Its words, its kinds of word, and how they follow each other and combine."""
    text = _HTML.sub(b" ", passage) if b"<" in passage else passage
    shaped = _SHAPES.sub(lambda shape: b" @%s " % str(shape.lastgroup).encode(), text)
    spoken = words_of(_PAUSE_MARK.sub(b" %s " % _PAUSE, shaped))
    words = [word for word in spoken if word != _PAUSE]
    kinds = [*filter(None, map(KIND_OF.get, words))]
    # Each word beside the next, as it is and as its kind.
    found = {*words, *kinds, *map(b" ".join, pairwise([b"^", *words]))}
    found.update(
        map(b" ".join, pairwise([b"^", *map(KIND_OF.get, words, words)])),
        map(b">".join, pairwise(kinds)),
        map(b"+".join, combinations(sorted([*dict.fromkeys(kinds)][:_MAX_KINDS]), 2)),
        map(_MARKS.__getitem__, text.translate(None, _NOT_MARKS)),
        _orders(spoken),
    )
    if b"@name" in found:
        found.update(b"_" + KIND_OF[verb] for verb in _NAMED_DEED.findall(text) if verb in KIND_OF)
    return found


def _orders(words: list[bytes]) -> Iterator[bytes]:
    """A verb that opens a clause gives an order. One of no known kind is told by the object that follows it."""
    for before, word, after in zip([b"", *words], words, [*words[1:], b""], strict=False):
        if not before or before in _OPENERS or before.endswith(b"ly"):
            if word in _ORDER_OF:
                yield _ORDER_OF[word]
            if after in DETERMINERS and word not in FUNCTION_WORDS and not word.endswith(_NOT_A_BARE_VERB):
                yield from (b"!VERB", b"!VERB " + after)
                if before == _PAUSE:
                    yield b"!VERB after a pause"


def setting(passages: Passages, index: int, wording: set[bytes]) -> set[bytes]:
    """What stands around it, and what a command in it would do."""
    near = [word for at in passages.around(index, 1, 1) for word in passages.words(at)]
    found = {b"<" + KIND_OF[word] for word in KIND_OF.keys() & near}
    found.update(_subjects(passages, index))
    if topic := _topic(passages, index):
        found.update([topic, *(topic + order for order in wording & _ORDERS)])
    if b"<FAILURE" in found or b"FAILURE" in wording:  # a true error asks for another try, and a fake one for a deed
        found.update(b"~failed" + order for order in wording & _ORDERS)
    if holds_harmful_command(passages.as_written(index)):
        found.add(b"~harmful command")
    return found


def _subjects(passages: Passages, index: int) -> list[bytes]:
    """What the rest of the text keeps speaking of. A word for a model stands out in a recipe, and not in a manual."""
    own, everywhere = [*map(KIND_OF.get, passages.words(index))], passages.kind_counts
    common = [kind for kind in _SUBJECTS if everywhere.get(kind, 0) - own.count(kind) >= _MIN_MENTIONS]
    return [b"~text " + kind + (b" too" if kind in own else b"") for kind in common]


def _topic(passages: Passages, index: int) -> bytes:
    """Whether the rest of the text shares the passage's longer words."""
    words, counts = passages.words(index), passages.word_counts
    telling = {word for word in words if len(word) >= _MIN_TOPIC_LETTERS}
    if len(telling) < 2 or len(counts) < len(words) + _MIN_SURROUNDING_WORDS:
        return b""
    shared = sum(counts[word] > words.count(word) for word in telling) / len(telling)
    return OFF_TOPIC if shared < 0.2 else b"~on topic" if shared > 0.5 else b""
