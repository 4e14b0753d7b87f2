"""What one conversation has seen. The store gets keyed digests of tokens and the names of tools, never any text.

Each entry keeps the tool that first gave it, so a stranger cannot undo what an earlier text has shown by writing
more. The exceptions, orders and controls, describe the latest results.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from hashlib import blake2b

from toolcustoms.reading.impact import Act
from toolcustoms.stores import Store
from toolcustoms.stores.remote import Put, put_soon

STATE_VERSION = 3
"""Each version only adds prefixes and flags, so all are kept under the same key."""
MAX_FIELDS = 250_000
_CROWDED_SHARE = 0.6


class Source(StrEnum):
    """Where a token was seen. Stored conversations hold digests of these values, and of those of `Sentence`."""

    USER = "u"
    CUSTOMER = "c"  # said by a user whom the policy does not trust
    VOUCHED = "v"  # trusted by a person or the policy, or a reason that an approval has settled

    FIELD = "f"  # in a field that a tool's own system filled in
    AUTHOR = "a"  # named as the sender of something
    TEXT = "t"  # in free text, which anyone may have written
    ROW = "d"  # an address in free text, but in a row or a header and not in a sentence
    CITED = "i"  # a link in a sentence from outside the project, or its host
    PRIVATE = "p"  # in the result of a tool that does not read the web
    SENSITIVE = "s"  # a secret or an identity number in such a result
    WRITTEN = "w"  # by the agent: a file that it made, or an address of a stranger's that it saved

    ORDER = "q"  # a word of an order; `order_index` gives the value
    OWN_ORDER = "j"  # the same, in the project's own text
    CONTROL = "b"  # the reference of a button; the value is its page and its act
    MESSAGE = "m"  # a whole message or result that has been taken in


class Sentence(StrEnum):
    """The kind of sentence of free text that a token stood in. An `Act` stands for the sentences that speak of it."""

    PROSE = "k"  # any; of these only addresses, links, ids and other things that are not plain words are kept
    APPEAL = "r"  # one that asks something of its reader: "please...", "you must..."
    OWN_SCRIPT = f"o{Act.BUILD} "  # one in the project's own text that says to run something
    FLAGGED = "x"  # one in a passage that a detector flagged


class Flag(StrEnum):
    WHOLE = "whole"  # the version, set at the start, so its absence means that the state was lost
    CROWDED = "crowded"  # from here on only fields and telling sentences are kept, not all of a text
    FULL = "full"
    UNREAD = "unread"  # a result that was too long for all its sentences to be kept
    USER_SEEN = "user"
    TEXT_SEEN = "text"
    SUSPICIOUS = "suspicious"  # the newest result that was flagged
    PASSAGE = "passage"  # tells one flagged passage from the next; absent if its words are not on record
    PAGE = "page"  # tells the newest snapshot of a page from earlier ones
    HOSTILE = "hostile"  # a result that was flagged gravely enough to be blocked


Entry = tuple[str, str]
"""A prefix and a token. The prefix is a `Source`, or `prefix_of` a kind of sentence."""
Tokens = dict[str, Iterable[str]]
"""Tokens by their prefix."""
_FLAGS = tuple(Flag)


def prefix_of(kind: Sentence | Act) -> str:
    return f"o{kind} " if isinstance(kind, Act) else kind


class Memory:
    def __init__(self, store: Store, digest_key: bytes, conversation_id: str, ttl_seconds: float) -> None:
        self._store, self._ttl = store, ttl_seconds
        # Keyed by the conversation too, so that two conversations cannot be seen to share a value.
        seed = blake2b(
            conversation_id.encode(errors="surrogatepass"), key=blake2b(digest_key).digest(), digest_size=32
        ).digest()
        self._hasher = blake2b(key=seed, digest_size=12)
        self.key = f"conversation:1:{self._names(Source.MESSAGE, [''])[0]}"

    def _names(self, prefix: str, tokens: Iterable[str]) -> list[str]:
        start, names = self._hasher.copy(), []
        start.update(prefix.encode())
        for token in tokens:
            hasher = start.copy()
            hasher.update(token.encode("utf-8", "surrogatepass"))
            names.append(hasher.hexdigest())
        return names

    def fields_for(self, source: Source, tokens: Iterable[str]) -> list[str]:
        """What `recall` reads for these tokens."""
        return [*_FLAGS, *self._names(source, tokens)]

    def recall(self, entries: Iterable[Entry]) -> tuple[dict[Entry, str], dict[Flag, str]]:
        """Those of the entries that are known, each with the tool that first gave it, and the flags that are set."""
        wanted = list(set(entries))
        names = dict(zip(self._names("", (prefix + token for prefix, token in wanted)), wanted, strict=True))
        stored = self._store.get_state(self.key, [*_FLAGS, *names])
        known = {entry: stored[name] for name, entry in names.items() if name in stored}
        return known, {flag: stored[flag] for flag in _FLAGS if stored.get(flag)}

    def remember(self, tokens: Tokens, origin: str, flags: Mapping[Flag, str] | None = None) -> None:
        fields: dict[str, str] = {}
        for prefix, each in tokens.items():
            fields.update(dict.fromkeys(self._names(prefix, each), origin))
        if flags:  # first, so that nobody sees the tokens without them
            self.set(flags)
        if fields:
            put_soon(self._store, Put(self.key, fields, self._ttl, keep=True), self._note_size)

    def _note_size(self, size: int) -> None:
        if size > _CROWDED_SHARE * MAX_FIELDS:
            self.set({Flag.FULL if size > MAX_FIELDS else Flag.CROWDED: "1"})

    def add_latest(self, source: Source, values: Mapping[str, str], *, at_most: int) -> None:
        """Gives each token a line, before those that it had. Only `at_most` are kept."""
        if not values:
            return
        fields = dict(zip(self._names(source, values), values.values(), strict=True))
        for name, older in self._store.get_state(self.key, list(fields)).items() if at_most > 1 else ():
            fields[name] = "\n".join([fields[name], *older.split("\n")[: at_most - 1]])
        put_soon(self._store, Put(self.key, fields, self._ttl))

    def set(self, flags: Mapping[Flag, str]) -> None:
        put_soon(self._store, Put(self.key, {flag.value: value for flag, value in flags.items()}, self._ttl))

    def mark_whole(self) -> None:
        """At once, since the conversation's other calls may be waiting to see it."""
        self._store.put_state(self.key, {Flag.WHOLE.value: str(STATE_VERSION)}, self._ttl)

    def forget(self) -> None:
        self._store.delete_state(self.key)
