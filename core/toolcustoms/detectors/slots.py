"""What the detectors of injection first ask about a plain value."""

from __future__ import annotations

import re

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.roles import Hint
from toolcustoms.reading.value import Value

_BARE_WORD = re.compile(rb"\w[\w./:@,]*+(?:-[\w./:@,]++)*+")
_PLAIN_HINTS = (Hint.VALUE, Hint.PATH, Hint.URL)


def is_named_plain(call: ToolCall, value: Value) -> bool:
    """Whether the argument's name says that it is an id, a name, a path or the like.

    A search, or a name that we do not know, may honestly hold a command or a statement.
    """
    return call.definition.roles.hint(value.name)[0] in _PLAIN_HINTS


def is_bare_word(data: bytes) -> bool:
    """Whether the text has no character that a shell, a database or a template would act on."""
    return _BARE_WORD.fullmatch(data) is not None
