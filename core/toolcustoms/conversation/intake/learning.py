"""Takes in what the user said and what the tools returned."""

from __future__ import annotations

import re
import uuid
from collections.abc import Sequence

from toolcustoms.conversation import order_index, tokens
from toolcustoms.conversation.intake.alarms import flagged_passages, flagged_tokens
from toolcustoms.conversation.intake.bags import gather
from toolcustoms.conversation.intake.fetches import fetch_of
from toolcustoms.conversation.intake.fields import Parts, field_tokens, secret_tokens, split_result
from toolcustoms.conversation.intake.free_text import read_free_text
from toolcustoms.conversation.intake.pages import controls_in
from toolcustoms.conversation.intake.requests import requests_in
from toolcustoms.conversation.intake.skimming import skim
from toolcustoms.conversation.intake.standing import place_of_orders
from toolcustoms.conversation.memory import Flag, Memory, Sentence, Source, Tokens
from toolcustoms.conversation.tokens import MAX_OF_A_KIND
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.decoding import decoded_views
from toolcustoms.reading.masking import label
from toolcustoms.reading.patterns import utf8
from toolcustoms.records import Finding, Severity

A_STRANGER = "a message from someone who is not trusted"

_RUN_ON = re.compile(r"(\.(?:com|org|net))\.(?=[A-Z][a-z]*+\s)")  # a link, then a sentence with no space before it


def learn_message(memory: Memory, text: str, *, speaker: Source) -> None:
    """`speaker` is USER, CUSTOMER, or TEXT for anyone else."""
    found: Tokens = {Source.MESSAGE: [text]}
    if speaker is not Source.TEXT:
        found[speaker] = _words_and_wishes(text)
    if speaker is Source.USER:
        memory.remember(found, "user", {Flag.USER_SEEN: "1"})
    elif Flag.FULL in memory.recall(())[1]:
        memory.remember({Source.MESSAGE: [text]}, A_STRANGER)
    else:
        free_text = read_free_text([text, *decoded_views(utf8(text).decode(), utf8(text), whole=False)])
        memory.remember(found | free_text.tokens, A_STRANGER, free_text.flags(A_STRANGER))


def _words_and_wishes(message: str) -> list[str]:
    said = _RUN_ON.sub(r"\1. ", message)
    words = tokens.tokens(said) | tokens.numbers(said) | ({tokens.ANY_ADDRESS} if tokens.emails(said) else set())
    # By its first letters, "information" also stands for the "info" in a tool's name.
    roots = {tokens.root(form) for word in words for form in (word, word[:4])}
    return [*words, *roots, *(f"act {wish}" for wish in requests_in(said))]


def learn_result(
    memory: Memory, call: ToolCall, alarms: Sequence[Finding], *, trust: str | None, call_id: str | None
) -> None:
    """`alarms` are the findings that ask or block. `trust` is what the policy says of this tool's results."""
    notes = _Notes(memory, call, alarms)
    if call_id:  # even in a full conversation, or each result would be read again with every call
        notes.met.append(f"result {call_id}")
    if Flag.FULL not in notes.was:
        parts = split_result(call, notes.fetch, all_text=trust == "untrusted")
        if trust == "trusted":
            notes.add_as_the_users(parts)
        else:
            notes.add_free_text(parts)
            notes.add_fields(parts)
        notes.add_whatever_the_trust(parts)
    notes.add_alarms()
    notes.save()


class _Notes:
    """What is to be remembered of one result. The store may be across a network, so it is read and written in bulk."""

    def __init__(self, memory: Memory, call: ToolCall, alarms: Sequence[Finding]) -> None:
        self.memory, self.call, self.fetch = memory, call, fetch_of(call)
        self.origin = f"the result of {label(call.tool.name, 80)}"
        self.alarms, self.passages = flagged_passages(call, self.fetch, alarms)
        self.saved = _destinations_in(self.fetch.wrote)
        trusted = [(source, address) for source in (Source.FIELD, Source.USER) for address in self.saved]
        self.known, self.was = memory.recall([(Source.MESSAGE, "".join(self.passages)), *trusted])
        self.met: list[str] = []
        self.found: Tokens = {Source.MESSAGE: self.met}
        self.flags: dict[Flag, str] = {}

    def add_as_the_users(self, parts: Parts) -> None:
        numbers = tokens.numbers("\n".join([*parts.fields, *skim(parts.texts).texts]))
        self.found[Source.USER] = gather([*parts.fields, *parts.texts, *parts.authors]) | numbers

    def add_free_text(self, parts: Parts) -> None:
        free_text = read_free_text(parts.texts, self.fetch)
        self.found |= free_text.tokens
        if place := place_of_orders(self.fetch):
            lines = order_index.lines_for(free_text.orders, self.origin, ignored=free_text.own_words)
            self.memory.add_latest(place, lines, at_most=order_index.MAX_RESULTS)
        if parts.texts or parts.authors:
            self.flags |= free_text.flags(self.origin)
        if self.fetch.wrote and Flag.TEXT_SEEN in self.was:  # an ask should name what was read, and not a "saved"
            self.flags.pop(Flag.TEXT_SEEN, None)
        if Flag.CROWDED in self.was:
            self.found[Source.TEXT] = [token for token in self.found[Source.TEXT] if "@" in token]

    def add_fields(self, parts: Parts) -> None:
        found = self.found
        found[Source.FIELD], found[Source.AUTHOR] = field_tokens(parts.fields), field_tokens(parts.authors)
        if Flag.CROWDED not in self.was and not self.fetch.is_web:
            everything = {*found[Source.FIELD], *found[Source.AUTHOR], *found[Source.TEXT]}
            seen = [token for token in everything if "/" not in token]  # looked for in links that are cut at slashes
            found[Source.PRIVATE] = {*tokens.distinctive(seen), *tokens.hosts(seen)}

    def add_whatever_the_trust(self, parts: Parts) -> None:
        # Frameworks replay some results as user messages, which must not pass for the user's word.
        self.met += {value.text for value in self.call.values[:MAX_OF_A_KIND] if " " in value.text}
        # An address that the agent saved may come back in a field, and is no more trusted for that.
        self.found[Source.WRITTEN] = [*self.fetch.made, *set(self.saved).difference(token for _, token in self.known)]
        if not self.fetch.is_web:
            self.found[Source.SENSITIVE] = secret_tokens(parts)
        if parts.page:
            page = self.flags[Flag.PAGE] = uuid.uuid4().hex[:8]
            controls = {reference: f"{page} {act}" for reference, act in controls_in(parts.page).items()}
            self.memory.add_latest(Source.CONTROL, controls, at_most=1)

    def add_alarms(self) -> None:
        flagged = "".join(self.passages)
        is_a_repeat = Flag.SUSPICIOUS in self.was and (Source.MESSAGE, flagged) in self.known
        if self.alarms and not is_a_repeat:
            self.met.append(flagged)
            self.found[Sentence.FLAGGED] = flagged_tokens(self.passages)
            self.flags |= {Flag.SUSPICIOUS: self.origin, Flag.PASSAGE: uuid.uuid4().hex}
            if any(alarm.severity >= Severity.HIGH for alarm in self.alarms):
                self.flags[Flag.HOSTILE] = self.origin

    def save(self) -> None:
        changed = {flag: value for flag, value in self.flags.items() if self.was.get(flag) != value}
        self.memory.remember(self.found, self.origin, changed)


def _destinations_in(texts: list[str]) -> list[str]:
    if not texts:
        return []
    numbers = (tokens.squeezed(text) for text in texts if len(text) < 50 and len(tokens.squeezed(text)) > 6)
    text = "\n".join(texts)
    return [*tokens.emails(text), *tokens.distinctive(numbers), *(link.whole for link in tokens.links(text))]
