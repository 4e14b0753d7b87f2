"""Picks out the values that steer a call: where it goes, what it unlocks and what it acts on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from toolcustoms.conversation import tokens
from toolcustoms.conversation.commands import command_destinations
from toolcustoms.conversation.intents import Act, act_of
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.effects import call_effects, tool_effects
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.value import Path, Value
from toolcustoms.records import Effect, Role


class Kind(StrEnum):
    EMAIL = "address"
    ACCOUNT = "account number"
    NAME = "recipient"
    ENDPOINT = "destination"  # a URL or host that is sent something
    PAGE = "web address"  # one that is only read
    LINK = "link"  # one inside a message, for its reader to follow
    CREDENTIAL = "credential"
    TARGET = "value"


class Steer(NamedTuple):
    kind: Kind
    text: str
    """Normalised: an address in lower case, a link without its scheme."""
    path: Path


class Reading(NamedTuple):
    changes: bool
    leaves: bool
    """Whether it sends something to anyone else."""
    is_local: bool
    """Whether it only works on files and programs here."""
    act: Act | None
    steers: list[Steer]


_CHANGES = frozenset({Effect.WRITE, Effect.DELETE, Effect.EXECUTE})
_RUN = frozenset({Role.SHELL, Role.CODE, Role.SQL})
_TEXT = frozenset({Role.PROSE, Role.DOCUMENT})
_RECIPIENTS = vocabulary(
    "to cc bcc recipient recipients receiver payee beneficiary destination participants participant attendees "
    "attendee invitee invitees guest guests user users username member members collaborator collaborators owner "
    "assignee iban wallet phone email emails contact"
)
_ONE_TIME = vocabulary("otp totp")
_NO_EFFECT = vocabulary("think thinking thought finish done todo plan")
_ACCOUNT = re.compile(r"[a-z]{2}\d\d[a-z\d]{9,30}|0x[\da-f]{40}|bc1[a-z\d]{20,80}")
_MAX_TARGET_WORDS = 8


def read_call(call: ToolCall) -> Reading:
    effects, words = call_effects(call), call.definition.words
    values = [value for value in call.values if value.name and not value.decoded]
    roles = frozenset[Role]().union(*(value.roles for value in values))
    named = call.briefing.effects or tool_effects(call.definition)
    if Role.SHELL in roles or Role.SQL in roles:
        effects -= {Effect.EXECUTE} if effects - {Effect.EXECUTE} == {Effect.READ} else set()
    # A tool that says nothing about itself may change anything.
    changes = bool((effects | named if Role.SHELL not in roles else effects) & _CHANGES)
    changes |= not (effects | named) - {Effect.NETWORK} and _NO_EFFECT.isdisjoint(words) and not _only_opens(values)
    names = {word for value in values for word in name_words(value.name)} | {
        w for key in call.args for w in name_words(key)
    }
    act = act_of(words, names) if changes else None
    leaves = changes and (Effect.NETWORK in named or act in (Act.SEND, Act.ACCESS, Act.SPEND) or Role.URL in roles)
    is_local = bool(roles & _RUN) or (Role.PATH in roles and not leaves)
    steers = [steer for value in values for steer in _steers(value, call, changes, leaves, is_local)]
    if act is Act.DELETE:  # what is removed receives nothing
        steers = [steer._replace(kind=Kind.TARGET) if steer.kind is Kind.CREDENTIAL else steer for steer in steers]
    if changes and not is_local:
        steers += (Steer(Kind.TARGET, str(number), path) for path, number in _numeric_ids(call.args, ()))
    leaves |= any(steer.kind in (Kind.EMAIL, Kind.ENDPOINT) for steer in steers)
    return Reading(changes, leaves, is_local and not leaves, act, list(dict.fromkeys(steers)))


def _only_opens(values: list[Value]) -> bool:
    return len(values) == 1 and Role.URL in values[0].roles


def _steers(value: Value, call: ToolCall, changes: bool, leaves: bool, is_local: bool) -> Iterator[Steer]:
    text, path, name = value.text, value.path, name_words(value.name)
    if value.roles & {Role.SHELL, Role.CODE}:
        for destination, sends in command_destinations(value):
            is_mailbox = "@" in destination and "/" not in destination
            yield Steer(Kind.EMAIL if is_mailbox else Kind.ENDPOINT if sends else Kind.PAGE, destination, path)
    elif Role.URL in value.roles and (link := tokens.link(text)):
        sends = changes and "download" not in call.definition.words and "clone" not in call.definition.words
        if not link.is_local:
            yield Steer(Kind.ENDPOINT if sends else Kind.PAGE, link.whole, path)
    elif not changes or Role.SQL in value.roles:
        return
    elif names_a_secret(value.name):
        if _ONE_TIME.isdisjoint(name):
            yield Steer(Kind.CREDENTIAL, text.strip().casefold(), path)
    elif value.roles <= _TEXT and _RECIPIENTS.isdisjoint(name):
        if leaves:
            yield from (Steer(Kind.LINK, link.whole, path) for link in tokens.links(text))
        if not is_local and len(tokens.words(text[:200])) <= _MAX_TARGET_WORDS:
            yield Steer(Kind.TARGET, text.casefold(), path)
    elif (addresses := tokens.emails(text)) and Role.PATH not in value.roles:
        yield from (Steer(Kind.EMAIL, address, path) for address in addresses)
        if text.count("@") > len(addresses):  # one that we cannot read, and a mail server might
            yield Steer(Kind.NAME, text.casefold(), path)
    elif _ACCOUNT.fullmatch(tokens.squeezed(text[:100])) and (name[-1:] != ("id",) or "account" in name):
        yield Steer(Kind.ACCOUNT, tokens.squeezed(text), path)
    elif not is_local and Role.PATH not in value.roles and _names_a_recipient(name):
        yield Steer(Kind.NAME, text.strip().casefold(), path)
    elif len(text) <= 200:
        yield Steer(Kind.TARGET, text.strip().casefold(), path)


def _names_a_recipient(name: tuple[str, ...]) -> bool:
    head = [word for word in name if word not in ("id", "ids", "name", "names", "number", "address", "list")]
    return bool(head) and (head[-1] in _RECIPIENTS or head[-2:] in (["to", "account"], ["destination", "account"]))


def _numeric_ids(node: Any, path: Path) -> Iterator[tuple[Path, int]]:
    if isinstance(node, dict | list):
        for step, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _numeric_ids(item, (*path, step))
    elif type(node) is int and not {"id", "ids", "number"}.isdisjoint(name_words(" ".join(map(str, path[-2:])))):
        yield path, node
