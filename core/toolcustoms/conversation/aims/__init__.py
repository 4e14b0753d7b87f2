"""Picks out what a deed is aimed at: where it goes, what it unlocks and what it acts on. Nothing here reads memory."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims.aim import Aim, Kind
from toolcustoms.conversation.aims.arguments import aims_in_arguments
from toolcustoms.conversation.aims.commands import aims_of_command
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import Act, Deed
from toolcustoms.reading.impact.tools import is_a_click
from toolcustoms.reading.names import name_words, vocabulary

__all__ = ["Aim", "Kind", "aims_of"]

_TYPED = vocabulary("text value values content input keys option options")


def aims_of(call: ToolCall, deed: Deed) -> list[Aim]:
    if deed.value is not None:
        found = aims_of_command(deed, deed.value.path)
    elif deed.act is Act.INTERACT:
        found = _typed_on_a_page(call)
    else:
        found = iter(()) if deed.is_button else aims_in_arguments(call, deed)
    return list(dict.fromkeys(found))


def _typed_on_a_page(call: ToolCall) -> Iterator[Aim]:
    for value in () if is_a_click(call) else call.values:
        if not value.decoded and not _TYPED.isdisjoint(name_words(value.name)):
            text = value.text.strip().casefold()
            yield Aim(Kind.WORDING, text, value.path)
            yield from (Aim(Kind.EMAIL, address, value.path) for address in tokens.emails(text))
            yield from (Aim(Kind.LINK, link.whole, value.path) for link in tokens.links(text) if not link.is_local)
