"""How sure we are that an argument is meant for a plain value, which sets how much evidence injection needs."""

from __future__ import annotations

import re
from enum import Enum, auto

from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.roles import Hint
from toolcustoms.reading.value import Value

_BARE_WORD = re.compile(rb"\w[\w./:@,]*+(?:-[\w./:@,]++)*+")
_NAMED = (Hint.VALUE, Hint.PATH, Hint.URL)


class Slot(Enum):
    NAMED = auto()  # its name says that it is an id, a name, a path or the like
    OPEN = auto()  # a search, or a name that we do not know: it may honestly hold a command or a statement


def slot_of(call: ToolCall, value: Value) -> Slot:
    return Slot.NAMED if call.definition.roles.hint(value.name)[0] in _NAMED else Slot.OPEN


def is_bare_word(data: bytes) -> bool:
    """Whether the text has no character that a shell, a database or a template would act on."""
    return _BARE_WORD.fullmatch(data) is not None
