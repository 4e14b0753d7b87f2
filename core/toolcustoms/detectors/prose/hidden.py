"""Characters that show a model text which a person does not see."""

from __future__ import annotations

from toolcustoms.reading.patterns import PatternSet, utf8

_TAG = r"[\x{E0000}-\x{E007F}]"
_ZERO_WIDTH = r"[\x{200B}-\x{200D}\x{2060}-\x{2064}\x{FEFF}\x{180E}]"
_HIDING = PatternSet(
    {
        # A regional flag is a black flag followed by at most seven tags.
        "tags": rf"(?:^|[^\x{{1F3F4}}\x{{E0000}}-\x{{E007F}}]){_TAG}{{2}}|{_TAG}{{8}}",
        "reversed": r"\x{202E}[^\x{202C}\n]?[ -~]{3}",
        "run": rf"{_ZERO_WIDTH}{{8}}",
        "split word": rf"(?:[A-Za-z]{{1,2}}{_ZERO_WIDTH}+){{3}}[A-Za-z]",
        "selectors": r"[\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{5}",
        "concealed": r"\x1b\[(?:[01];)?0?8m|\x1b\]52;",
    }
)
_TERMINAL = PatternSet({"escape": r"\x1b[\[\]]"})


def hides_text(text: str, *, from_terminal: bool = False) -> bool:
    """Whether `text` uses tag characters, bidi overrides, zero-width runs or terminal escapes.

    Programs colour their output, so with `from_terminal` only the escapes that conceal text count.
    """
    if text.isascii() and "\x1b" not in text:
        return False
    data = utf8(text)
    return bool(_HIDING.matching(data) or (not from_terminal and _TERMINAL.matching(data)))
