"""Replaces chosen kinds of data in a result by labelled placeholders, and keeps the rest as it is."""

from __future__ import annotations

import copy
import dataclasses
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from toolcustoms.limits import Limits
from toolcustoms.reading.documents import keep_every_key
from toolcustoms.reading.masking import is_named_secret
from toolcustoms.reading.patterns import Pattern
from toolcustoms.reading.personal import FINDERS
from toolcustoms.reading.plain import Copier
from toolcustoms.reading.secrets import secret_spans

SECRETS = "secrets"
KINDS = (SECRETS, *FINDERS)
PLACEHOLDER = re.compile(r"\[REDACTED:[^\]\[\n]{1,200}+\]")

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*+')
_SHORTEST_NUMBER = 10**6
_MAX_PASSES = 3
# Code and templates say where a secret comes from, and an agent must be able to read and edit that.
_REFERS_TO_ONE = re.compile(
    rb"(?:Bearer )?(?:\$\{[\w:.]++\}|\{\{ ?[\w.]++ ?\}\}|<[\w -]++>)"
    rb"|(?<=[=:] )(?:(?:await|async|new) |undefined[;,])|(?<== )[a-zA-Z_.]++[(\[][\"')+a-z]"
)


class _Members(list[tuple[str, Any]]):
    """A JSON object, with any repeated keys."""


class Redaction:
    """One pass over one result. `counts` says how many of each kind it has replaced.

    `own` has the patterns of the policy's own rules, by id. Whatever holds no match comes back as the same object.
    """

    def __init__(self, kinds: Collection[str], own: Mapping[str, Pattern], limits: Limits) -> None:
        self._kinds, self._own, self._limits = kinds, own, limits
        self.counts: Counter[str] = Counter()

    def apply(self, result: Any) -> Any:
        """Raises `Unreadable` past a limit, and for an iterator."""
        Copier(self._limits).copy(result)
        return self._value(result)

    def _value(self, value: Any, name: str = "", is_secret: bool = False) -> Any:
        before = self.counts.total()
        redacted = self._copy(value, name, is_secret and SECRETS in self._kinds)
        return redacted if self.counts.total() > before else value

    def _copy(self, value: Any, name: str, is_secret: bool) -> Any:
        match value:
            case None | bool():
                return value
            case float():  # a spreadsheet's whole number
                return self._copy(int(value), name, is_secret) if value.is_integer() else value
            case str() | int() if is_secret and value != "" and not PLACEHOLDER.fullmatch(str(value)):
                return self._placeholder(SECRETS)
            case str():
                return self._text(value, name)
            case int():
                return self._text(str(value), name) if self._own or abs(value) >= _SHORTEST_NUMBER else value
            case bytes() | bytearray():
                with suppress(UnicodeDecodeError):
                    text = value.decode(errors="replace" if is_secret else "strict")
                    return type(value)(self._copy(text, name, is_secret).encode())
                return value
            case Mapping():
                return self._mapping(value, is_secret)
            case tuple() if hasattr(value, "_asdict"):
                return type(value)(*self._mapping(value._asdict(), is_secret).values())
            case list() | tuple() | set() | frozenset():
                kind = next(kind for kind in (list, tuple, set, frozenset) if isinstance(value, kind))
                return kind(self._value(item, name, is_secret) for item in value)
            case _ if hasattr(value, "get_secret_value"):  # it hides itself
                return value
            case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
                fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
                return self._record(value, fields, is_secret)
            case _ if hasattr(type(value), "__pydantic_fields__"):
                return self._record(value, dict(value), is_secret)
        return self._value(Copier(self._limits).copy(value), name, is_secret)

    def _mapping(self, mapping: Mapping[Any, Any], is_secret: bool) -> dict[Any, Any]:
        secret_keys = self._secret_keys(mapping)
        return keep_every_key(
            (self._value(key), self._value(item, str(key), is_secret or key in secret_keys))
            for key, item in mapping.items()
        )

    def _secret_keys(self, mapping: Mapping[Any, Any]) -> set[str]:
        named = {key: item for key, item in mapping.items() if isinstance(key, str)} if SECRETS in self._kinds else {}
        return {key for key in named if key == _blanked(key) and is_named_secret(named, key)}

    def _record(self, record: Any, fields: dict[str, Any], is_secret: bool) -> Any:
        changed = copy.copy(record)
        extras = getattr(changed, "__pydantic_extra__", None) or {}
        for name, item in zip(fields, self._mapping(fields, is_secret).values(), strict=True):
            if name in extras:
                extras[name] = item
            elif item is not fields[name]:
                object.__setattr__(changed, name, item)
        return changed

    def _text(self, text: str, name: str) -> str:
        # Replacing one value can bring another to the start of a word, so a text that changed is read again.
        for _ in range(_MAX_PASSES):
            if (parsed := _parsed_json(text)) is not None:
                return self._json_text(text, parsed, name)
            before, text = text, self._plain_text(text, name)
            if text is before:
                break
        return text

    def _plain_text(self, text: str, name: str) -> str:
        if SECRETS in self._kinds:
            data = _blanked(text).encode(errors="surrogatepass")
            found = (span for span in secret_spans(data, unnamed=False) if not _REFERS_TO_ONE.match(data, span[0]))
            text = self._replace(text, SECRETS, _in_characters(data, found))
        for id, pattern in self._own.items():
            data = _blanked(text).encode(errors="surrogatepass")
            text = self._replace(text, id, _in_characters(data, (match.span() for match in pattern.finditer(data))))
        # Bare digits are a phone number only under such a name.
        lead = f"{name[-40:]}: " if name else ""
        for kind, find in FINDERS.items():
            if kind in self._kinds:
                spans = ((start - len(lead), end - len(lead)) for start, end in find(_blanked(lead + text)))
                text = self._replace(text, kind, (span for span in spans if span[0] >= 0))
        return text

    def _json_text(self, text: str, parsed: Any, name: str) -> str:
        """Token by token, so that it stays JSON and keeps its layout."""
        tokens = self._json_tokens(parsed, name, is_secret=False)
        return _JSON_TOKEN.sub(lambda token: next(tokens) or token[0], text)

    def _json_tokens(self, node: Any, name: str, is_secret: bool) -> Iterator[str | None]:
        """For each string and number, in the order of the text: what replaces it, if anything does."""
        if isinstance(node, _Members):
            secret_keys = self._secret_keys(dict(node))
            for key, item in node:
                yield from self._json_tokens(key, "", is_secret=False)
                yield from self._json_tokens(item, key, is_secret or key in secret_keys)
        elif isinstance(node, list):
            for item in node:
                yield from self._json_tokens(item, name, is_secret)
        elif not isinstance(node, bool | None):
            redacted = self._value(node, name, is_secret)
            yield None if redacted is node else json.dumps(redacted, ensure_ascii=False)

    def _replace(self, text: str, kind: str, spans: Iterable[tuple[int, int]]) -> str:
        parts, done = [], 0
        for start, end in spans:
            if start < end and not _is_placeholder(text, start, end):
                parts += [text[done:start], self._placeholder(kind)]
                done = end
        return "".join([*parts, text[done:]]) if parts else text

    def _placeholder(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"[REDACTED:{kind.removesuffix('s') if kind in KINDS else kind}]"


def _blanked(text: str) -> str:
    """A placeholder's label must not be taken for the name of what follows it."""
    return PLACEHOLDER.sub(lambda found: "*" * len(found[0]), text)


def _parsed_json(text: str) -> Any:
    """None unless it is an object or a list."""
    with suppress(ValueError, RecursionError):
        if text[:200].lstrip().startswith(("{", "[")):
            return json.loads(text, object_pairs_hook=_Members, parse_constant=lambda name: None)
    return None


def _is_placeholder(text: str, start: int, end: int) -> bool:
    """Whether the span lies inside one that is already there."""
    opening = text.rfind("[", max(0, start - 200), start + 1)
    found = PLACEHOLDER.match(text, opening) if opening >= 0 else None
    return found is not None and end <= found.end()


def _in_characters(data: bytes, spans: Iterable[tuple[int, int]]) -> Iterable[tuple[int, int]]:
    byte = character = 0
    for span in spans:
        edges = []
        for edge in span:
            character += len(data[byte:edge].decode(errors="surrogatepass"))
            byte = edge
            edges.append(character)
        yield edges[0], edges[1]
