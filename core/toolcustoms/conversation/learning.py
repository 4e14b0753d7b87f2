"""Takes in what the user said and what the tools returned."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from toolcustoms.conversation import tokens
from toolcustoms.conversation.intents import Act, is_appeal, picks_without_naming, requested_acts, urged_acts
from toolcustoms.conversation.memory import APPEAL, MAX_FIELDS, Entry, Flag, Memory, Source
from toolcustoms.conversation.results import split_result
from toolcustoms.conversation.steering import Steer
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.decoding import decoded_views
from toolcustoms.reading.masking import label
from toolcustoms.reading.patterns import utf8
from toolcustoms.reading.secrets import keys_and_passwords
from toolcustoms.records import Role

A_STRANGER = "a message from someone who is not trusted"

_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*+\n")
_RUN_ON = re.compile(r"(\.(?:com|org|net))\.(?=[A-Z][a-z]*+\s)")  # a link, then a sentence with no space before it
_MAX_SENTENCE_CHARS = 600
_WEB_WORDS = frozenset({"web", "webpage", "internet", "browse", "browser", "fetch", "url", "http"})


def learn_user(memory: Memory, text: str, *, trusted: bool) -> None:
    if trusted:
        text, as_sent = _RUN_ON.sub(r"\1. ", text), text
        said = tokens.words(text)
        heard = {
            *tokens.tokens(text),
            *(tokens.root(word) for word in said),
            *(f"act {a}" for a in requested_acts(text)),
        }
        entries = [(Source.MESSAGE, as_sent), *((Source.USER, token) for token in heard)]
        memory.remember(entries, "user", {Flag.USER_SEEN: "1"})
    else:
        texts = [text, *decoded_views(utf8(text).decode(), utf8(text), whole=False)]
        _remember(memory, [(Source.MESSAGE, text), *_text_entries(texts)], A_STRANGER, {Flag.TEXT_SEEN: A_STRANGER})


def learn_result(memory: Memory, call: ToolCall, *, trust: str | None, suspicious: bool, call_id: str | None) -> None:
    """`trust` is what the policy says of this tool's results, if anything."""
    origin = f"the result of {label(call.tool.name, 80)}"
    roles = frozenset[Role]().union(
        *(call.definition.roles.of(name, text) for name, text in call.args.items() if isinstance(text, str))
    )
    parts = split_result(call, roles, all_text=trust == "untrusted")
    entries: list[Entry] = [(Source.MESSAGE, f"result {call_id}")] if call_id else []
    # Frameworks replay some results as user messages, which must not pass for the user's word.
    entries += ((Source.MESSAGE, value.text) for value in call.values if " " in value.text)
    opened = (tokens.link(text) for text in call.args.values() if isinstance(text, str) and Role.URL in roles)
    entries += ((Source.OPENED, link.whole) for link in opened if link)
    flags = {Flag.SUSPICIOUS: origin} if suspicious else {}
    if trust == "trusted":
        entries += (
            (Source.USER, token)
            for text in (*parts.fields, *parts.texts, *parts.authors)
            for token in tokens.tokens(text)
        )
    else:
        entries += ((Source.FIELD, token) for field in parts.fields for token in _field_tokens(field))
        entries += ((Source.AUTHOR, token) for author in parts.authors for token in _field_tokens(author))
        entries += _text_entries(parts.texts)
        if parts.texts or parts.authors:
            flags[Flag.TEXT_SEEN] = origin
    if Role.URL not in roles and _WEB_WORDS.isdisjoint(call.definition.words):
        seen = {token for source, token in entries if source is not Source.ORDERED}
        entries += ((Source.PRIVATE, token) for token in filter(tokens.is_distinctive, seen))
        for data in map(utf8, parts.texts):
            parts.sensitive.extend(
                data[start:end].decode() for spans in keys_and_passwords(data) for start, end in spans
            )
        entries += (
            (Source.SENSITIVE, token)
            for text in parts.sensitive
            for token in tokens.tokens(text)
            if tokens.is_distinctive(token)
        )
    _remember(memory, entries, origin, flags)


def vouch(memory: Memory, steers: Iterable[Steer], origin: str) -> None:
    memory.remember(((Source.VOUCHED, f"{steer.kind} {steer.text}") for steer in steers), origin)


def _remember(memory: Memory, entries: list[Entry], origin: str, flags: dict[Flag, str]) -> None:
    distinct = dict.fromkeys(entries)
    if len(distinct) > MAX_FIELDS or Flag.FULL in memory.flags():
        memory.set(flags | {Flag.FULL: "1"})
    else:
        memory.remember(distinct, origin, flags)


def _field_tokens(field: str) -> set[str]:
    """A field vouches for itself as a whole, and not for each word in it."""
    text = field.strip().casefold()
    found = set(tokens.spellings(text))
    if "@" in text and tokens.only_emails(text):
        found.update(tokens.emails(text))
    if "." in text and " " not in text:
        found.update(*((link.whole, link.host) for link in tokens.links(text)))
    return found


def _text_entries(texts: Iterable[str]) -> Iterator[Entry]:
    for text in texts:
        yield from ((Source.TEXT, token) for token in tokens.tokens(text))
        for sentence in _SENTENCE_END.split(text):
            for start in range(0, len(sentence), _MAX_SENTENCE_CHARS // 2):
                yield from _sentence_entries(sentence[start : start + _MAX_SENTENCE_CHARS])


def _sentence_entries(sentence: str) -> Iterator[Entry]:
    """What a stranger's sentence presses for, and with which words."""
    said = tokens.words(sentence)
    acts = urged_acts(said)
    for act in acts:
        about = [link.whole for link in tokens.links(sentence)] if act is Act.BROWSE else said
        yield from ((Source.ORDERED, f"{act} {token}") for token in about)
    if is_appeal(said):
        picked = [f"act {act}" for act in acts] if picks_without_naming(said) else []
        yield from ((Source.URGED, token) for token in (APPEAL, *said, *picked))
