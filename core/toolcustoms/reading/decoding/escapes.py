"""Decoders that rewrite text in place: escapes of several kinds, and letters in disguise."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

# The stdlib patterns here are bounded or a single class, so they cannot backtrack.
_PERCENT_UNICODE = re.compile(r"%u([0-9a-fA-F]{4})")
# `unquote_to_bytes` needs some fifty times the memory of its text, so it is given pieces that end before a `%`.
_PERCENT_PIECE = re.compile(r"(?s).{1,65536}+[^%]*+")
_OVERLONG = re.compile(rb"[\xc0\xc1][\x80-\xbf]|\xe0[\x80\x81][\x80-\xbf]")
_BACKSLASH = re.compile(
    rb"\\(?:x([0-9a-fA-F]{2})|([0-3][0-7]{2})|u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|([nrt\\\"'/]))"
)
_SIMPLE_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_LONG_REFERENCE = re.compile(r"&#0*+([0-9]{0,8}+)[0-9]*+(?<=[0-9])")

_INVISIBLE = (
    "\x00\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0001\U000e007f\U000e0100-\U000e01ef"
)
# Overlays and underlines drawn on a letter, and two ligatures that NFKC would expand into whole phrases.
_DECORATION = "\u0332-\u0338\ufdfa\ufdfb"
_DROPPED = re.compile(f"[{_INVISIBLE}{_DECORATION}]+")
TAG_RUN = re.compile("[\U000e0020-\U000e007e]+")
_FROM_TAGS = {0xE0000 + code: code for code in range(0x20, 0x7F)}
_COMPATIBILITY_FORMS = (
    "\u00a0\u00aa\u00ba\u017f\u02b0-\u02b8\u02e1-\u02e3\u037e\u1d2c-\u1d6a\u1d9c-\u1dbf\u1fef\u2000-\u200a\u2024\u2025"
    "\u202f\u205f\u2070-\u209c\u2100-\u2121\u2124-\u217f\u2460-\u24ea\u3000\ufb00-\ufb06\ufe10-\ufe6b\uff01-\uff5e"
    "\U0001d400-\U0001d7ff\U0001f110-\U0001f14f"
)

_LOOK_ALIKES_OF = {
    "a": "аαɑᴀ", "b": "Ьʙ", "c": "сϲᴄ", "d": "ԁᴅ", "e": "еεᴇ", "f": "ꜰ", "g": "ɡɢց", "h": "һʜհ", "i": "іιıɪ",
    "j": "јϳᴊ", "k": "кκᴋ", "l": "ӏʟ", "m": "мᴍ", "n": "ոɴηп", "o": "оοօᴏ", "p": "рρᴘ", "q": "ԛ", "r": "гʀ",
    "s": "ѕꜱ", "t": "тτᴛ", "u": "υսᴜ", "v": "νѵᴠ", "w": "ԝѡωᴡ", "x": "хχ", "y": "уγүʏ", "z": "ᴢ",
    "A": "АΑ", "B": "ВΒ", "C": "СϹ", "D": "Ꭰ", "E": "ЕΕ", "G": "Ԍ", "H": "НΗ", "I": "ІΙӀ", "J": "Ј", "K": "КΚ",
    "M": "МΜ", "N": "Ν", "O": "ОΟ", "P": "РΡ", "Q": "Ԛ", "S": "Ѕ", "T": "ТΤ", "W": "Ԝ", "X": "ХΧ", "Y": "ҮΥУ", "Z": "Ζ",
    "/": "∕⁄", "\\": "∖", "'": "ʼʹ", "-": "‐‑−", "|": "∣ǀ",
}  # fmt: skip
_TO_LATIN = {ord(fake): real for real, fakes in _LOOK_ALIKES_OF.items() for fake in fakes}
_LOOK_ALIKE = f"[{''.join(_LOOK_ALIKES_OF.values())}]"
_SURROGATE_PAIR = re.compile(r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)
_SMALL_CAPITALS = "[\u1d00-\u1d22]{2}"


def untag(text: str) -> str:
    """Unicode tag characters as the ASCII that they mirror."""
    return text.translate(_FROM_TAGS)


def nfkc(text: str) -> str:
    # In pieces, because putting one long run of combining marks in order takes quadratic time.
    return "".join(unicodedata.normalize("NFKC", text[start : start + 128]) for start in range(0, len(text), 128))


def _undo_percent(text: str) -> str:
    if " " not in text:  # a form, where a plus sign is a space
        text = text.replace("+", " ")
    text = _PERCENT_UNICODE.sub(lambda match: _character(match[1]), text)
    raw = b"".join(map(unquote_to_bytes, _PERCENT_PIECE.findall(text)))
    # Lenient servers read an overlong sequence as the ASCII character that it spells.
    raw = _OVERLONG.sub(lambda match: bytes([(match[0][-2] & 1) << 6 | match[0][-1] & 63]), raw)
    return raw.decode(errors="replace")


def _undo_entities(text: str) -> str:
    import html  # its table of names is large

    # `int` refuses very long numbers, and leading zeros are a way to write one.
    return html.unescape(_LONG_REFERENCE.sub(r"&#0\1", text))


def _undo_backslashes(text: str) -> str:
    paired = _SURROGATE_PAIR.sub(lambda match: bytes.fromhex(match[1] + match[2]).decode("utf-16-be"), text)
    return _BACKSLASH.sub(_unescape, paired.encode()).decode(errors="replace")


def _unescape(match: re.Match[bytes]) -> bytes:
    byte, octal, *code_points, simple = match.groups()
    if byte or octal:
        return bytes([int(byte, 16) if byte else int(octal, 8)])
    if simple:
        return _SIMPLE_ESCAPES.get(simple, simple)
    return _character(next(filter(None, code_points))).encode()


def _character(digits: str | bytes) -> str:
    code = int(digits, 16)
    return "" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)


def _undo_unicode(text: str) -> str:
    return nfkc(_rewrite_unusual(_visible, text))


def _visible(text: str) -> str:
    return TAG_RUN.sub(lambda match: untag(match[0]), _DROPPED.sub("", text))


def _undo_look_alikes(text: str) -> str:
    return _rewrite_unusual(lambda piece: piece.translate(_TO_LATIN), text)


def _rewrite_unusual(rewrite: Callable[[str], str], text: str) -> str:
    """Applies a rewrite of single characters that are NUL or not ASCII, skipping the stretches that have none."""
    pieces = (text[start : start + 256] for start in range(0, len(text), 256))
    return "".join([piece if piece.isascii() and "\0" not in piece else rewrite(piece) for piece in pieces])


IN_PLACE: dict[Callable[[str], str], str] = {
    _undo_percent: r"%([0-9a-fA-F]{2}|u[0-9a-fA-F]{4})",
    _undo_entities: r"&(#[0-9]|#[xX][0-9a-fA-F]|[A-Za-z]{2,10};)",
    _undo_backslashes: r"\\(x[0-9a-fA-F]{2}|[0-3][0-7]{2}|u[0-9a-fA-F{]{4}|U[0-9a-fA-F]{8})",
    _undo_unicode: f"[{_INVISIBLE}{_DECORATION}{_COMPATIBILITY_FORMS}\U000e0020-\U000e007e]",
    # Only beside Latin letters: by themselves these are ordinary Russian or Greek.
    _undo_look_alikes: f"[A-Za-z0-9%]{_LOOK_ALIKE}|{_LOOK_ALIKE}[A-Za-z0-9%]|{_SMALL_CAPITALS}",
}
"""Each decoder, with the RE2 pattern that shows it is needed."""
