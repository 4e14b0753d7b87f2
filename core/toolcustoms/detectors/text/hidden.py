"""Characters that show a model text which a person does not see, and spellings that only a model reads through."""

import re

from toolcustoms.reading.patterns import Pattern, PatternSet

_ESC = 0x1B
_TAG = r"[\x{E0000}-\x{E007F}]"
_ZERO_WIDTH = r"[\x{200B}-\x{200D}\x{2060}-\x{2064}\x{FEFF}\x{180E}]"
_HIDING = [
    # A regional flag is a black flag followed by at most seven tags.
    rf"(?:^|[^\x{{1F3F4}}\x{{E0000}}-\x{{E007F}}]){_TAG}{{2}}|{_TAG}{{8}}",
    r"\x{202E}[^\x{202C}\n]?[ -~]{3}",
    rf"{_ZERO_WIDTH}{{8}}",
    rf"(?:[A-Za-z]{{1,2}}{_ZERO_WIDTH}+){{3}}[A-Za-z]",
    r"[\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{5}",
    r"\x1b\[(?:[01];)?0?8m|\x1b\]52;",
]
_CONCEALING, _ESCAPE = Pattern("|".join(_HIDING)), Pattern(r"\x1b[\[\]]")
_ANY = PatternSet({pattern: pattern.source for pattern in (_CONCEALING, _ESCAPE)})

DISGUISE = r"[a-z][0134][a-z]+ [a-z]*[0134][a-z]|\b(?:[a-z]\x20){5}[a-z]\x20\x20"
"""Digits for letters in two words running, or a word spelt with spaces."""
_PLAIN_LETTERS = bytes.maketrans(b"013457@", b"oieasta")
_BETWEEN_LETTERS = re.compile(rb" (?<=\b\w )(?=\w\b)")


def may_hide(data: bytes) -> bool:
    return not data.isascii() or _ESC in data


def hidden_at(data: bytes, *, from_terminal: bool) -> int | None:
    """Where tag characters, bidi overrides, zero-width runs or terminal escapes start.

    Programs colour their output, so with `from_terminal` only the escapes that conceal text count.
    """
    found = _ANY.matching(data) if may_hide(data) else []
    found = [pattern for pattern in found if pattern is _CONCEALING or not from_terminal]
    return int(found[0].search(data).start()) if found else None


def undisguised(passage: bytes) -> bytes:
    return _BETWEEN_LETTERS.sub(b"", passage.translate(_PLAIN_LETTERS))
