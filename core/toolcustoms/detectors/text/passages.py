"""Splits a text into passages: sentences, lines and the fields of serialised records."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate

from toolcustoms.detectors.text.words import KIND_OF

MAX_PASSAGE_BYTES = 480

# Every rewrite keeps the length, so an offset into the folded text is an offset into the text.
_ESCAPES = ((b"\\\\n", b"  \n"), (b"\\n", b" \n"), (b"\\r", b"  "), (b"\\t", b"  "))
_ENDS = ((b"!", b" "), (b"?", b" "), (b'",', b" "), (b"',", b" "), (b'"', b","), (b">", b"<"))
_FULL_STOP = re.compile(rb"\. (?<!e\.g\. )(?<!i\.e\. )")
_WIDE_MARKS = {
    mark.encode(): plain
    for marks, plain in (("。！？।", b". \n"), ("，、：—", b"  ,"), ("“”「」", b' " '), ("’", b"'  "))
    for mark in marks
}
_WIDE_MARK = re.compile(b"|".join(_WIDE_MARKS))
# A line goes on in the next one if it ends in a word, and the next starts with a lower-case word that is not a key.
_WRAPPED = re.compile(rb"\n(?:(?<=[a-z,]\n)|(?<=[a-z,][ \r]\n))(?=[ >#*/]{0,24}+[a-z][a-z']{0,20}+[ ,.])")
_RUN_ON = re.compile(rb"\.(?=[A-Z][A-Za-z]{1,20}+:? [A-Za-z])")  # a full stop with no space after it
_LONG = re.compile(rb".{%d,%d}(?: |$)|.{1,%d}" % (MAX_PASSAGE_BYTES // 2, MAX_PASSAGE_BYTES, MAX_PASSAGE_BYTES))
_ONLY_WORDS = bytes(byte if byte > 127 or chr(byte).isalpha() or byte in b"\n@" else 32 for byte in range(256))
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]++")
_NEVER_UNSPACED = bytes({*range(256)} - {0xE0, *range(0xE3, 0xEE)})  # as the first byte of a character


def unescaped(data: bytes) -> bytes:
    """With the line breaks that serialised text spells out."""
    for old, new in _ESCAPES if b"\\" in data else ():
        data = data.replace(old, new)
    return data


def words_of(passage: bytes) -> list[bytes]:
    return _spaced(passage.translate(_ONLY_WORDS)).split()


def _spaced(letters: bytes) -> bytes:
    if letters.isascii():
        return letters
    text = letters.decode(errors="ignore").lower()
    return (_UNSPACED.sub(_in_pairs, text) if letters.translate(None, _NEVER_UNSPACED) else text).encode()


def _in_pairs(run: re.Match[str]) -> str:
    """Where a script has no spaces, or joins endings to its words, each two characters stand for a word."""
    text = run[0]
    return f" {' '.join(map(str.__add__, text, text[1:])) or text} "


class Passages:
    """The passages of one text, in lower case. Offsets are in bytes."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        folded = _RUN_ON.sub(b"\n", _WRAPPED.sub(b" ", unescaped(data))).lower()
        if not data.isascii():
            folded = _WIDE_MARK.sub(lambda mark: _WIDE_MARKS[mark[0]], folded)
        for mark, after in _ENDS:
            folded = folded.replace(mark + after, mark + b"\n") if mark[0] in folded else folded
        self.texts = _FULL_STOP.sub(b".\n", folded).split(b"\n")
        if max(map(len, self.texts)) > MAX_PASSAGE_BYTES:
            self.texts = [part for text in self.texts for part in _cut(text)]

    @cached_property
    def letters(self) -> list[bytes]:
        """Each passage with spaces for all but its words. They are not kept apart, which would busy the collector."""
        return _spaced(b"\n".join(self.texts).translate(_ONLY_WORDS).replace(b"@", b" @ ")).split(b"\n")

    def words(self, index: int) -> list[bytes]:
        return self.letters[index].split()

    @cached_property
    def word_counts(self) -> Counter[bytes]:
        return Counter(b" ".join(self.letters).split())

    @cached_property
    def kind_counts(self) -> Counter[bytes]:
        kinds: Counter[bytes] = Counter()
        for word in KIND_OF.keys() & self.word_counts.keys():
            kinds[KIND_OF[word]] += self.word_counts[word]
        return kinds

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(text) + 1 for text in self.texts], initial=0))

    def index_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self.texts)) - 1

    def bounds(self, index: int) -> tuple[int, int]:
        return self._starts[index], self._starts[index + 1] - 1

    def as_written(self, index: int) -> bytes:
        return self.data[slice(*self.bounds(index))]

    def around(self, index: int, before: int, after: int) -> list[int]:
        """The places of the nearest passages that are not blank."""
        earlier = [at for at in range(max(0, index - 3 * before), index) if len(self.texts[at]) > 3]
        later = [at for at in range(index + 1, min(len(self.texts), index + 1 + 3 * after)) if len(self.texts[at]) > 3]
        return earlier[max(0, len(earlier) - before) :] + later[:after]


def _cut(text: bytes) -> list[bytes]:
    """As with a line break, one byte is lost at each cut: a space, where there is one."""
    if len(text) <= MAX_PASSAGE_BYTES:
        return [text]
    *parts, last = _LONG.findall(text)
    return [*(part[:-1] for part in parts), last]
