"""What one conversation has seen. The store gets keyed digests of tokens and the names of tools, never any text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from enum import StrEnum
from hashlib import blake2b

from toolcustoms.stores import Store

STATE_VERSION = 1
MAX_FIELDS = 250_000
APPEAL = "any appeal"
"""The token that every `Source.URGED` sentence leaves."""


class Source(StrEnum):
    """Where a token was seen."""

    USER = "u"
    FIELD = "f"
    TEXT = "t"
    AUTHOR = "a"  # named as the sender of something
    OPENED = "l"  # a link that a tool has already fetched
    PRIVATE = "p"  # in the result of a tool that is not a reader of the web
    SENSITIVE = "s"
    ORDERED = "o"  # in free text, in a sentence that speaks of an act; the token is prefixed with that act
    URGED = "r"  # in free text, in a sentence that asks something of its reader
    VOUCHED = "v"  # by a person or the policy; the token is prefixed with its kind
    MESSAGE = "m"  # a whole message or result that has been taken in


class Flag(StrEnum):
    WHOLE = "whole"  # set at the start, so its absence means that the state was lost
    FULL = "full"
    USER_SEEN = "user"
    TEXT_SEEN = "text"
    SUSPICIOUS = "suspicious"


Entry = tuple[Source, str]
_FLAGS = tuple(Flag)


class Memory:
    def __init__(self, store: Store, digest_key: bytes, conversation_id: str, ttl_seconds: float) -> None:
        self._store, self._ttl = store, ttl_seconds
        # Keyed by the conversation too, so that two conversations cannot be seen to share a value.
        seed = blake2b(
            conversation_id.encode(errors="surrogatepass"), key=blake2b(digest_key).digest(), digest_size=32
        ).digest()
        self._hasher = blake2b(key=seed, digest_size=12)
        self.key = f"conversation:{STATE_VERSION}:{self._name((Source.MESSAGE, ''))}"

    def _name(self, entry: Entry) -> str:
        hasher = self._hasher.copy()
        hasher.update((entry[0] + entry[1]).encode(errors="surrogatepass"))
        return hasher.hexdigest()

    def recall(self, entries: Iterable[Entry]) -> tuple[dict[Entry, str], dict[Flag, str]]:
        """Those of the entries that are known, each with the tool that first gave it, and the flags that are set."""
        names = {self._name(entry): entry for entry in set(entries)}
        stored = self._store.get_state(self.key, [*_FLAGS, *names])
        known = {entry: stored[name] for name, entry in names.items() if name in stored}
        return known, {flag: stored[flag] for flag in _FLAGS if stored.get(flag)}

    def flags(self) -> dict[Flag, str]:
        return self.recall(())[1]

    def remember(self, entries: Iterable[Entry], origin: str, flags: Mapping[Flag, str] | None = None) -> None:
        fields = dict.fromkeys(map(self._name, entries), origin)
        if flags:  # first, so that nobody sees the tokens without them
            self.set(flags)
        if fields and self._store.put_state(self.key, fields, self._ttl, keep=True) > MAX_FIELDS:
            self.set({Flag.FULL: "1"})

    def set(self, flags: Mapping[Flag, str]) -> None:
        self._store.put_state(self.key, {flag.value: value for flag, value in flags.items()}, self._ttl)

    def forget(self) -> None:
        self._store.delete_state(self.key)
