"""Undoes the encodings that hide a payload from a pattern, up to two layers deep."""

from __future__ import annotations

import base64
import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{12,}")
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad"))


def decoded_views(text: str, data: bytes, *, whole: bool) -> list[str]:
    """The distinct other readings of `text`, whose UTF-8 form is `data`.

    With `whole`, the text has a grammar, so a view may not cut it; otherwise a view may be just the encoded passages.
    """
    first = list(_decode_once(text))
    views = dict.fromkeys([*first, *(view for layer in first for view in _decode_once(layer))])
    return [view for view in views if view and view != text]


def _decode_once(text: str) -> Iterator[str]:
    if "%" in text:
        yield unquote(text)
    if not text.isascii():
        yield unicodedata.normalize("NFKC", text.translate(_ZERO_WIDTH))
    yield "\n".join(filter(None, map(_from_base64, _BASE64.findall(text))))


def _from_base64(run: str) -> str:
    try:
        return base64.urlsafe_b64decode(run + "==").decode()
    except ValueError:
        return ""
