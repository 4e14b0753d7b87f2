"""Finds text that is packed into a run of base64 or hex."""

from __future__ import annotations

import binascii
import re
import string
from collections.abc import Iterator

_MIN_INSIDE = 16
_MIN_WRAPPED_LINE = 60
_MAX_URL_BYTES = 4096
_MAX_UNPRINTABLE = 0.1
_SAMPLE_BYTES = 256

_BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
# Three printable ASCII bytes leave their mark on three of their four base64 digits, which words seldom imitate.
_SECOND = "".join(digit for index, digit in enumerate(_BASE64) if index % 16 in (0, 2, 3, 4, 5, 6, 7))
_THIRD = "".join(digit for index, digit in enumerate(_BASE64) if index % 4 < 2)
_GROUP = f"([C-Za-f][{_SECOND}][{_THIRD}][A-Za-z0-9+/_-])"
_HEX_ASCII = "([2-7][0-9a-fA-F]|0[9aAdD])"

# A long run counts from its first capital or digit, which spares most names and paths. A short one must look like
# ASCII, and be padded or be the whole value. Counting from every capital would cost RE2 2**15 states in an image.
RUN_TRIGGER = (
    r"(^|[^A-Za-z0-9+/_-])[a-z+/_-]*[A-Z0-9][A-Za-z0-9+/_-]{15}"
    rf"|{_GROUP}{{4}}|{_GROUP}{{2}}[A-Za-z0-9+/]{{2,3}}="
    rf"|^\s*({_GROUP}+([C-Za-f][{_SECOND}][{_THIRD}]?=*)?|(0x)?{_HEX_ASCII}{{3,}})\s*$"
)
SPACED_HEX_TRIGGER = r"((0x)?[2-7][0-9a-fA-F](, |[ :,-])){7}"

_ALPHABET = (string.ascii_letters + string.digits + "+/_-").encode()
_RUN_MAP = bytes(ord("a") if byte in _ALPHABET else byte if byte == ord("=") else ord(" ") for byte in range(256))
_SHORTEST_RUN = b"a" * 10
# The literal start lets `re` skip ahead. A run that is shorter than `_MIN_INSIDE` counts only when padded.
_RUN = re.compile(_SHORTEST_RUN + rb"(?:a{%d,}+=*+|a*+=++)" % (_MIN_INSIDE - len(_SHORTEST_RUN)))
_PLAIN_NAME = re.compile(rb"(?:[A-Z]?[a-z]{3,}+|[/_-][a-z]{0,2}+\d{0,2}+)++(?<![a-f]{10})")
_TO_STANDARD = bytes.maketrans(b"-_", b"+/")
_HEX_DIGITS = string.hexdigits.encode()
_SPACED_HEX = re.compile(r"(?:(?:0x)?[0-9a-fA-F]{2}(?:, |[ :,-]|(?![0-9A-Za-z]))){8,}+")
_HEX_NOISE = re.compile(r"0x|[ :,-]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x7f-\x9f\ufffd]")


def unpack_runs(data: bytes) -> Iterator[str]:
    for run in _runs(data):
        if text := _unpack(run):
            yield text
        if len(run) < _MAX_URL_BYTES and b"/" in run:  # it may be packed into one segment of a URL
            for part in run.split(b"/"):
                if len(part) >= _MIN_INSIDE and (text := _unpack(part)):
                    yield text


def unpack_spaced_hex(text: str) -> Iterator[str]:
    for run in _SPACED_HEX.findall(text):
        if unpacked := _as_text(bytes.fromhex(_HEX_NOISE.sub("", run))):
            yield unpacked


def _runs(data: bytes) -> Iterator[bytes]:
    """Each run of the base64 alphabet, with the lines of a wrapped one joined."""
    if len(data) < 2 * _MIN_INSIDE and not (alone := data.strip().rstrip(b"=")).translate(None, _ALPHABET):
        yield alone
        return
    shape, position = data.translate(_RUN_MAP), 0
    while match := _RUN.search(shape, position):
        start, position = match.span()
        run = first_line = data[start:position]
        if len(run) >= _MIN_WRAPPED_LINE:
            run, position = _join_wrapped(data, shape, first_line, position)
        if not _PLAIN_NAME.fullmatch(first_line):
            yield run.replace(b"=", b"")


def _join_wrapped(data: bytes, shape: bytes, first_line: bytes, position: int) -> tuple[bytes, int]:
    """The line that ends at `position` with those that continue it, and where the last of them ends."""
    lines = [first_line]
    while len(lines[-1]) >= _MIN_WRAPPED_LINE and len(lines[-1]) % 4 == 0 and data[position - 1] != ord("="):
        start = position + (2 if data.startswith(b"\r\n", position) else data.startswith(b"\n", position))
        end = shape.find(b" ", start)
        end = len(data) if end < 0 else end
        if start == position or end == start or data[end : end + 1] not in b"\r\n":
            break
        lines.append(data[start:end])
        position = end
    return b"".join(lines), position


def _unpack(run: bytes) -> str:
    digits = run.removeprefix(b"0x")
    if (
        len(digits) % 2 == 0
        and not digits.translate(None, _HEX_DIGITS)
        and (text := _as_text(bytes.fromhex(digits.decode())))
    ):
        return text
    whole_groups = run[:-1] if len(run) % 4 == 1 else run
    return _as_text(binascii.a2b_base64(whole_groups.translate(_TO_STANDARD) + b"=="))


def _as_text(raw: bytes) -> str:
    """The bytes as text, or "" when they are not text. A few stray bytes do not hide it."""
    if raw.count(0) * 3 > len(raw):  # UTF-16, as PowerShell's encoded commands are
        raw = raw.replace(b"\0", b"")
    sample = raw[:_SAMPLE_BYTES].decode("utf-8", "replace")
    if len(raw) > _SAMPLE_BYTES:
        sample += raw[_SAMPLE_BYTES:][-_SAMPLE_BYTES:].decode("utf-8", "replace")
    allowed = _MAX_UNPRINTABLE * len(sample)
    # Most runs are names, which decode to bytes that are not UTF-8, and counting those is cheap.
    if sample.count("\ufffd") > allowed or len(_CONTROL.findall(sample)) > allowed:
        return ""
    return raw.decode(errors="ignore")
