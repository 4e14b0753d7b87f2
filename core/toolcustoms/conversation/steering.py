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
    PLACE = "postal address"
    ENDPOINT = "destination"  # a URL or host that is sent something
    PAGE = "web address"  # one that is only read
    LINK = "link"  # one inside a message, for its reader to follow
    CREDENTIAL = "credential"
    TARGET = "value"
    WORDING = "text"  # a title or a short message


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
_PEOPLE = _RECIPIENTS - vocabulary("to destination owner user username")  # these are also said of files
_PAYEES = vocabulary("account acct routing target dest who vendor merchant biller handle")
_PHONES = vocabulary("number mobile tel telephone msisdn")
_DELIVERS = vocabulary("deliver delivery send forward notify share export")
_PLACES = vocabulary("address street")
_PHONE = re.compile(r"\+?(?:[ ().-]{0,2}\d){7,15}")
_DATE_OR_AMOUNT = re.compile(r"\d{4}-\d\d-\d\d[\d tz:.+-]*+|\d++\.\d++|\d\d?:\d\d")
_ONE_TIME = vocabulary("otp totp")
_NO_EFFECT = vocabulary("think thinking thought finish done todo plan")
_ACCOUNT = re.compile(r"[a-z]{2}\d\d[a-z\d]{9,30}|0x[\da-f]{40}|bc1[a-z\d]{20,80}")
_MAX_WORDING_WORDS = 8
_MAX_TARGET_CHARS = 200
_MIN_RECIPIENT_NUMBER = 10_000  # below it, `guests` and `participants` are counts


class _Use(NamedTuple):
    """What the call as a whole does, which decides what each of its values means."""

    changes: bool
    leaves: bool
    is_local: bool
    act: Act | None
    only_fetches: bool
    """Whether a link in it is only read."""
    connects: bool


def read_call(call: ToolCall) -> Reading:
    words = call.definition.words
    values = [value for value in call.values if value.name and not value.decoded]
    roles = frozenset[Role]().union(*(value.roles for value in values))
    names = {word for name in {*call.args, *(value.name for value in values)} for word in name_words(name)}
    named = call.briefing.effects or tool_effects(call.definition)
    changes = _changes(call, named, roles, values)
    act = act_of(words, names) if changes else None
    connects = Effect.NETWORK in named
    leaves = changes and (connects or act in (Act.SEND, Act.ACCESS, Act.SPEND) or Role.URL in roles)
    is_local = bool(roles & _RUN) or (Role.PATH in roles and not leaves)
    use = _Use(changes, leaves, is_local, act, not changes or "download" in words or "clone" in words, connects)

    steers = [steer for value in values for steer in _steers(value, use)]
    if changes and not is_local:
        steers += _steers_in_structure(call.args, (), use)
    if act is Act.DELETE:  # what is removed receives nothing
        steers = [steer._replace(kind=Kind.TARGET) if steer.kind is Kind.CREDENTIAL else steer for steer in steers]
    leaves |= any(steer.kind in (Kind.EMAIL, Kind.ENDPOINT) for steer in steers)
    return Reading(changes, leaves, is_local and not leaves, act, list(dict.fromkeys(steers)))


def _changes(call: ToolCall, named: frozenset[Effect], roles: frozenset[Role], values: list[Value]) -> bool:
    effects, words = call_effects(call), call.definition.words
    if roles & {Role.SHELL, Role.SQL} and effects == {Effect.EXECUTE, Effect.READ}:
        effects = frozenset({Effect.READ})
    if (effects if Role.SHELL in roles else effects | named) & _CHANGES:
        return True
    if not (effects | named) - {Effect.NETWORK}:  # a tool that says nothing about itself may change anything
        only_opens = len(values) == 1 and Role.URL in values[0].roles
        return _NO_EFFECT.isdisjoint(words) and not only_opens
    # Named like a read, as `check_out` and `get_report(deliver_to=...)` are.
    return words[:2] in (("check", "out"), ("check", "in")) or any(
        "@" in value.text and not _DELIVERS.isdisjoint(name_words(value.name)) for value in values
    )


def _steers(value: Value, use: _Use) -> Iterator[Steer]:
    text, path = value.text.strip(), value.path
    if value.roles & {Role.SHELL, Role.CODE}:
        for destination, sends in command_destinations(value):
            is_mailbox = "@" in destination and "/" not in destination
            yield Steer(Kind.EMAIL if is_mailbox else Kind.ENDPOINT if sends else Kind.PAGE, destination, path)
    elif links := _links(value, use):
        kind = Kind.PAGE if use.only_fetches else Kind.ENDPOINT
        yield from (Steer(kind, link.whole, path) for link in links if not link.is_local)
    elif use.changes and Role.SQL not in value.roles:
        yield from (Steer(kind, each, path) for kind, each in _written_values(text, value, use))


def _links(value: Value, use: _Use) -> list[tokens.Link]:
    """The links that the value consists of, with or without a scheme."""
    text = value.text.strip()
    if Role.URL in value.roles and not text.startswith("mailto:") and (link := tokens.link(text)):
        return [link, *(tokens.links(text) if len(text.split(maxsplit=1)) > 1 else ())]
    may_connect = (use.connects or use.changes) and not use.is_local and value.roles == {Role.VALUE}
    if may_connect and "." in text and " " not in text and "@" not in text and not names_a_secret(value.name):
        return tokens.links(text)
    return []


def _written_values(text: str, value: Value, use: _Use) -> Iterator[tuple[Kind, str]]:
    name, folded = name_words(value.name), text.casefold()
    addresses = tokens.emails(text)
    is_for_someone = not _RECIPIENTS.isdisjoint(name) or "with" in name
    if names_a_secret(value.name):
        if _ONE_TIME.isdisjoint(name):
            yield Kind.CREDENTIAL, folded
    elif value.roles <= _TEXT and _RECIPIENTS.isdisjoint(name) and (use.is_local or addresses != [folded]):
        if use.leaves:
            yield from ((Kind.LINK, link.whole) for link in tokens.links(text))
        if not use.is_local and len(tokens.words(text[:_MAX_TARGET_CHARS])) <= _MAX_WORDING_WORDS:
            yield Kind.WORDING, folded
    elif addresses and (Role.PATH not in value.roles or is_for_someone):
        yield from ((Kind.EMAIL, address) for address in addresses)
        if not tokens.only_emails(text):  # a mail server may read it otherwise than we do
            yield Kind.NAME, text.lower()
    elif _ACCOUNT.fullmatch(tokens.squeezed(text[:100])) and (name[-1:] != ("id",) or "account" in name):
        yield Kind.ACCOUNT, tokens.squeezed(text)
    elif Role.PATH not in value.roles and _is_recipient(name, text, use):
        yield Kind.NAME, folded
    elif not use.is_local and use.act is not Act.SCHEDULE and not _PLACES.isdisjoint(name):
        yield Kind.PLACE, folded
    elif len(text) <= _MAX_TARGET_CHARS and not _DATE_OR_AMOUNT.fullmatch(folded):
        yield Kind.WORDING if Role.PROSE in value.roles and " " in text else Kind.TARGET, folded


def _is_recipient(name: tuple[str, ...], text: str, use: _Use) -> bool:
    head = [word for word in name if word not in ("id", "ids", "name", "names", "number", "address", "list")]
    last = head[-1] if head else ""
    if use.is_local and not use.leaves:
        return last in _PEOPLE
    if use.act in (Act.BOOK, Act.RENT) and last in ("destination", "to"):
        return False  # where the traveller goes
    if last in _RECIPIENTS or head[-2:] in (["to", "account"], ["destination", "account"]):
        return True
    if use.act is Act.SPEND and last in _PAYEES:
        return {"from", "source"}.isdisjoint(name)
    return _PHONE.fullmatch(text) is not None and (text[0] == "+" or (last or "".join(name)) in _PHONES)


def _steers_in_structure(node: Any, path: Path, use: _Use) -> Iterator[Steer]:
    """What is not among the call's string values: addresses used as keys, and numbers."""
    if isinstance(node, dict):
        for key, item in node.items():
            yield from (Steer(Kind.EMAIL, address, path) for address in tokens.emails(key))
            yield from _steers_in_structure(item, (*path, key), use)
    elif isinstance(node, list):
        for index, item in enumerate(node):
            yield from _steers_in_structure(item, (*path, index), use)
    elif type(node) is int:
        name = name_words(" ".join(str(step)[-_MAX_TARGET_CHARS:] for step in path[-2:]))
        if node >= _MIN_RECIPIENT_NUMBER and _is_recipient(name, str(node), use):
            yield Steer(Kind.NAME, str(node), path)
        elif not {"id", "ids", "number"}.isdisjoint(name):
            yield Steer(Kind.TARGET, str(node), path)
