"""Makes untrusted values safe to show: secrets are masked, and control characters cannot act."""

from __future__ import annotations

import math
import re
from functools import partial
from typing import Any

from toolcustoms.reading.decoding import decoded_views
from toolcustoms.reading.documents import keep_every_key
from toolcustoms.reading.patterns import utf8
from toolcustoms.reading.plain import Secret
from toolcustoms.reading.secrets import is_name_field, is_value_field, names_a_secret, secret_spans

MASK = "[secret]"

_MAX_RECORD_FIELDS = 32

_NOT_SYNTAX = re.compile(r"""[^\s'"`$;|&<>(){}*\\]++""")
# Python calls these printable, though they draw nothing: variation selectors and fillers.
_UNSEEN = re.compile("[\u034f\u115f\u1160\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_NAME = re.compile(r"[\w ./:-]{1,200}+")
# Too short for a key, or made of short lower-case words, or a UUID: no secret that we recognise looks like these.
_PLAIN_NAME = re.compile(
    r"[\w-]{1,15}+|[a-z]{1,15}+(?:[_.][a-z]{1,15}+){1,7}+|[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.ASCII
)


def mask_text(text: str, *, keeps_syntax: bool = False) -> str:
    """`keeps_syntax` is for a person who decides: text that poses as a secret must not hide a whole command."""

    def hide(secret: str) -> str:
        return _NOT_SYNTAX.sub(MASK, secret) if keeps_syntax else MASK

    data, parts, position = utf8(text), [], 0
    for start, end in secret_spans(data):
        parts += [data[position:start], hide(data[start:end].decode("utf-8", "replace")).encode()]
        position = end
    masked = b"".join([*parts, data[position:]]).decode("utf-8", "replace")
    if not _encodes_a_secret(masked):
        return masked
    # A decoded view has no offsets into the text, so mask the words that hide one, or else everything.
    masked = " ".join(hide(word) if _encodes_a_secret(word) else word for word in masked.split(" "))
    return hide(masked) if _encodes_a_secret(masked) else masked


def _encodes_a_secret(text: str) -> bool:
    return any(
        data[start:end] != MASK.encode()
        for data in map(utf8, decoded_views(text, utf8(text), whole=False))
        for start, end in secret_spans(data)
    )


def mask(
    plain: Any, *, by_name: bool = True, keeps_syntax: bool = False, hidden: bool = False, in_list: bool = False
) -> Any:
    """A copy of a plain value that is valid JSON and holds no secret that we recognise.

    With `by_name`, whatever stands under a key such as `password` counts as one.
    """
    inner = partial(mask, by_name=by_name, keeps_syntax=keeps_syntax)
    match plain:
        case dict():
            return keep_every_key(
                (mask_text(key), inner(item, hidden=hidden or (by_name and is_named_secret(plain, key))))
                for key, item in plain.items()
            )
        case list():
            return [
                inner(item, hidden=hidden or (by_name and is_named_secret(plain, index, in_list=in_list)), in_list=True)
                for index, item in enumerate(plain)
            ]
        case None | bool():
            return plain
        case _ if hidden or isinstance(plain, Secret):
            return MASK
        case str():
            return mask_text(plain, keeps_syntax=keeps_syntax)
        case float() if not math.isfinite(plain):
            return str(plain)
    return plain


def is_named_secret(holder: Any, step: str | int, *, in_list: bool = False) -> bool:
    """Whether `holder[step]` is called a secret, by its key or by what stands beside it."""
    if isinstance(step, int):
        # In a command's words a secret follows its option, and in a list of pairs its name: [["X-Api-Key", "..."]].
        before = holder[step - 1] if step else None
        follows = isinstance(before, str) and (before.startswith("--") or (in_list and len(holder) == 2))
        return follows and _is_secret_name(before)
    # {"name": "DB_PASSWORD", "value": "..."}
    return names_a_secret(step) or (
        is_value_field(step)
        and len(holder) <= _MAX_RECORD_FIELDS
        and any(is_name_field(key) and _is_secret_name(name) for key, name in holder.items())
    )


def _is_secret_name(name: object) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name)) and names_a_secret(name)


def printable(text: str) -> str:
    """The text on one line, with control, invisible and direction-changing characters spelled out."""
    if text.isprintable() and not _UNSEEN.search(text):
        return text
    return "".join(char if char.isprintable() and not _UNSEEN.match(char) else ascii(char)[1:-1] for char in text)


def label(text: str, max_chars: int = 200) -> str:
    """Untrusted text, made fit for a finding, an error or a log line."""
    if _PLAIN_NAME.fullmatch(text):
        return text
    shown = mask_text(text)
    return printable(shown if len(shown) <= max_chars else shown[: max_chars - 3] + "...")
