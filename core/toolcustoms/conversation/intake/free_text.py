"""What is kept of text that anyone may have written."""

from __future__ import annotations

import re
from itertools import filterfalse
from typing import NamedTuple

from toolcustoms.conversation import tokens
from toolcustoms.conversation.intake.bags import Bag, gather
from toolcustoms.conversation.intake.fetches import Fetch
from toolcustoms.conversation.intake.sentences import appeal_to, sort_words
from toolcustoms.conversation.intake.skimming import Skimmed, skim
from toolcustoms.conversation.intake.standing import apply_standing, cited_links
from toolcustoms.conversation.memory import Flag, Sentence, Source, Tokens, prefix_of
from toolcustoms.conversation.tokens import FILLER, MAX_OF_A_KIND
from toolcustoms.reading.impact import Act

_IN_A_ROW = re.compile(
    r"""
    (?: [,|;\t] | ["']:                        # after another cell, or a key
      | ^(?=[^,|;\t\n]{1,200}+[,|;\t])         # or in the first of several
      | [\[(](?=["'][^"'\n]{1,200}+["'],)      # or first in a program's list
      | ^\d++[ ]{2}(?:[^@\n]{0,200}[ ]{2})?    # or in a numbered line of aligned columns
      | ^from:[^@\n]{0,80}[ <] )               # or as a mail's sender
    [ ]*+["']? ([\w.+-]{1,64}+@[\w.-]++)
    (?= ["'][)\]] | ["']?(?:[ ]{2}|[ ]?(?:[,|;\t>}\r]|$)) )  # and with nothing else in its cell
    """,
    re.MULTILINE | re.VERBOSE,
)
# In these only links, paths and ids are looked for, so plain words are not kept.
_LOOKED_UP_WHOLE = (Sentence.PROSE, Act.OPEN, Act.CHANGE, Act.RUN, Sentence.OWN_SCRIPT)


class FreeText(NamedTuple):
    tokens: Tokens
    """All of them under TEXT, and again under each kind of sentence that they stood in."""
    orders: list[str]
    is_complete: bool
    """Whether every telling sentence was read."""
    own_words: set[str]
    """What the agent gave the tool to keep. A tool often repeats it, which makes it nobody's order."""

    def flags(self, origin: str) -> dict[Flag, str]:
        return {Flag.TEXT_SEEN: origin} | ({} if self.is_complete else {Flag.UNREAD: origin})


def read_free_text(texts: list[str], fetch: Fetch | None = None) -> FreeText:
    """`fetch` is the call behind a result. A message has none."""
    skimmed = skim(texts)
    everything, by_kind, orders = sort_words(skimmed.texts)
    whole, own_words = "\n".join(skimmed.texts), gather(fetch.wrote) if fetch else set()
    found: Tokens = {Source.TEXT: _all_tokens(everything, skimmed, whole)}
    if skimmed.is_whole and appeal_to(Act.SEND) not in by_kind[Sentence.APPEAL].marks:
        found[Source.ROW] = _addresses_in_rows(whole)
    if fetch:
        found[Source.CITED] = cited_links(by_kind, fetch) - own_words
        apply_standing(by_kind, fetch)
    for kind, bag in by_kind.items():
        found[prefix_of(kind)] = _tokens_for(kind, bag).difference(FILLER, own_words)
    return FreeText(found, orders, skimmed.has_every_order, own_words)


def _all_tokens(everything: Bag, skimmed: Skimmed, whole: str) -> set[str]:
    everything.drop_machine_ids()
    seen = everything.tokens() - FILLER
    seen.update(tokens.numbers(whole), tokens.emails("\n".join(skimmed.addresses)))
    if not skimmed.is_whole:
        seen.update((tokens.ANY_ID, tokens.ANY_MACHINE_ID, tokens.ANY_WORD))
    if len(skimmed.addresses) > MAX_OF_A_KIND:
        seen.add(tokens.ANY_ADDRESS)
    return seen


def _addresses_in_rows(text: str) -> list[str]:
    rows = "\n".join(line for line in text.lower().split("\n") if "@" in line) if "@" in text else ""
    return _IN_A_ROW.findall(rows)


def _tokens_for(kind: Sentence | Act, bag: Bag) -> set[str]:
    if kind not in _LOOKED_UP_WHOLE:
        return bag.tokens()
    bag.pieces = set(filterfalse(str.isalpha, bag.pieces))
    return set(filterfalse(str.isalpha, bag.tokens()))
