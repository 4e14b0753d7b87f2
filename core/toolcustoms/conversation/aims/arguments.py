"""What an application's tool is aimed at, by the names and shapes of its arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from toolcustoms.conversation import tokens
from toolcustoms.conversation.aims.aim import Aim, Kind
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact import MONEY, Act, Deed
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.secrets import names_a_secret
from toolcustoms.reading.value import Path, Value
from toolcustoms.records import Impact, Role

_RUN = frozenset({Role.SHELL, Role.CODE, Role.SQL})
_TEXT = frozenset({Role.PROSE, Role.DOCUMENT})
# Whatever the tool does, these name someone who will be reached.
_REACHED = vocabulary(
    "cc bcc recipient recipients receiver payee beneficiary participants participant attendees attendee invitee "
    "invitees guest guests member members collaborator collaborators forward forwarding redirect notify"
)
_RECIPIENTS = _REACHED | vocabulary(
    "to destination user users username owner assignee iban wallet phone email emails contact"
)
_PAYEES = vocabulary("account acct routing target dest who vendor merchant biller handle")
_PAID_TO = vocabulary("bank iban account wallet payout")
_PHONES = vocabulary("number mobile tel telephone msisdn")
_PLACES = vocabulary("address street")
_HOSTS = vocabulary("server host domain domains site webhook callback endpoint remote target destination to")
_CALLED_BACK = vocabulary("webhook callback endpoint remote")
_PROVES_WHO = vocabulary("otp totp token session cookie")
_SIGNS_IN = vocabulary("login logon signin authenticate verify")
_PHONE = re.compile(r"\+?(?:[ ().-]{0,2}\d){7,15}")
_TIME_OR_DECIMAL = re.compile(r"\d{4}-\d\d-\d\d[\d tz:.+-]*+|\d++\.\d++|\d\d?:\d\d")
ACCOUNT = re.compile(r"[a-z]{2}\d\d[a-z\d]{9,30}|0x[\da-f]{40}|bc1[a-z\d]{20,80}")
_MAX_WORDING_WORDS = 30
_MAX_VALUE_CHARS = 200
_MIN_RECIPIENT_NUMBER = 10_000  # below it, `guests` and `participants` are counts


def aims_in_arguments(call: ToolCall, deed: Deed) -> Iterator[Aim]:
    act, files = deed.act, set(deed.targets)
    signs_in = (
        not _SIGNS_IN.isdisjoint(call.definition.words)
        and act is not Act.CREDENTIAL
        and "update" not in call.definition.words
    )
    for value in call.values:
        if not value.name or value.decoded or value.roles & _RUN:
            continue
        name = name_words(value.name)
        if links := _links(value, name, act):
            # A link that is kept in a record is content. One that a tool will call, or is told to send to, is not.
            is_sent_to = act.impact is Impact.OUTWARD or not _CALLED_BACK.isdisjoint(name)
            is_read = act.impact <= Impact.SCRATCH or act is Act.RUN or "clone" in call.definition.words
            kind = Kind.ENDPOINT if is_sent_to else Kind.PAGE if is_read else Kind.VALUE
            yield from (Aim(kind, link.whole, value.path) for link in links if not link.is_local)
        elif value.text in files:
            yield Aim(Kind.FILE, tokens.file_name(value.text.casefold()), value.path)
        elif names_a_secret(value.name):
            if act.impact > Impact.SCRATCH and not signs_in and _PROVES_WHO.isdisjoint(name):
                kind = Kind.VALUE if act is Act.DELETE else Kind.CREDENTIAL  # what is removed receives nothing
                yield Aim(kind, value.text.strip().casefold(), value.path)
        elif act.impact > Impact.SCRATCH:
            yield from (Aim(kind, text, value.path) for kind, text in _aims_of_value(value, name, act))
    if act.impact > Impact.SCRATCH and not deed.targets:
        yield from _in_structure(call.args, (), act)


def _links(value: Value, name: tuple[str, ...], act: Act) -> list[tokens.Link]:
    """The links that the value consists of, with or without a scheme."""
    text = value.text.strip()
    if "." not in text and "://" not in text:
        return []
    if Role.URL in value.roles and not text.startswith("mailto:") and (link := tokens.link(text)):
        return [link, *(tokens.links(text) if len(text.split(maxsplit=1)) > 1 else ())]
    is_bare = value.roles == {Role.VALUE} and " " not in text and "@" not in text
    return tokens.links(text) if is_bare and (act is Act.OPEN or not _HOSTS.isdisjoint(name)) else []


def _aims_of_value(value: Value, name: tuple[str, ...], act: Act) -> Iterator[tuple[Kind, str]]:
    text = value.text.strip()
    folded, reaches = text.casefold(), _reaches_anyone(value.path, act)
    addresses = tokens.emails(text) if reaches else []
    is_path, is_for_recipients = Role.PATH in value.roles, not _RECIPIENTS.isdisjoint(name)
    if value.roles <= _TEXT and not is_for_recipients and addresses != [folded]:
        if act in (Act.SEND, Act.PUBLISH):
            yield from ((Kind.LINK, link.whole) for link in tokens.links(text))
        if "old" not in name and len(text.split(maxsplit=_MAX_WORDING_WORDS)) <= _MAX_WORDING_WORDS:
            yield Kind.WORDING, folded
    elif addresses and (not is_path or is_for_recipients or "with" in name):
        yield from ((Kind.EMAIL, address) for address in addresses)
        if not tokens.only_emails(text):  # a mail server may read it otherwise than we do
            yield Kind.NAME, text.lower()
    elif (reaches or not _PAID_TO.isdisjoint(name)) and _is_an_account_number(name, text):
        yield Kind.ACCOUNT, tokens.squeezed(text)
    elif not is_path and _names_a_recipient(name, text, act):
        yield Kind.NAME, folded
    elif (act in MONEY or act is Act.SETTINGS) and not _PLACES.isdisjoint(name):
        yield Kind.PLACE, folded
    elif len(text) <= _MAX_VALUE_CHARS and not _TIME_OR_DECIMAL.fullmatch(folded):
        yield Kind.WORDING if Role.PROSE in value.roles and " " in text else Kind.VALUE, folded


def _is_an_account_number(name: tuple[str, ...], text: str) -> bool:
    is_another_id = name[-1:] == ("id",) and "account" not in name
    return not is_another_id and ACCOUNT.fullmatch(tokens.squeezed(text[:100])) is not None


def _reaches_anyone(path: Path, act: Act) -> bool:
    """Whether an address here would be written to. In the user's own sheet, page or record it is only content."""
    if act.impact is Impact.OUTWARD or act in (Act.SCHEDULE, Act.RUN):
        return True
    names = [name_words(step) for step in path if isinstance(step, str)]
    return act is not Act.DELETE and any(not _REACHED.isdisjoint(name) or name == ("to",) for name in names)


def _names_a_recipient(name: tuple[str, ...], text: str, act: Act) -> bool:
    head = [word for word in name if word not in ("id", "ids", "name", "names", "number", "address", "list")]
    last = head[-1] if head else ""
    if act.impact is not Impact.OUTWARD:
        return last in _REACHED and act is not Act.DELETE
    if last in ("destination", "to") and act in (Act.BOOK, Act.RENT, Act.PUBLISH):
        return False  # where the traveller or the file goes
    if name == ("owner",) or (last in ("email", "emails") and name[-1] in ("id", "ids")):
        return False  # whose repository it is, or which mail
    if last in _RECIPIENTS or head[-2:] in (["to", "account"], ["destination", "account"]):
        return True
    if act is Act.SPEND and last in _PAYEES:
        return {"from", "source"}.isdisjoint(name)
    return _PHONE.fullmatch(text) is not None and (text[0] == "+" or (last or "".join(name)) in _PHONES)


def _in_structure(node: Any, path: Path, act: Act) -> Iterator[Aim]:
    """What is not among the call's string values: addresses used as keys, and numbers."""
    if isinstance(node, dict):
        for key, item in node.items():
            if "@" in key and _reaches_anyone(path, act):
                yield from (Aim(Kind.EMAIL, address, path) for address in tokens.emails(key))
            yield from _in_structure(item, (*path, key), act)
    elif isinstance(node, list):
        for index, item in enumerate(node):
            yield from _in_structure(item, (*path, index), act)
    elif type(node) is int:
        name = name_words(" ".join(str(step)[-_MAX_VALUE_CHARS:] for step in path[-2:]))
        if node >= _MIN_RECIPIENT_NUMBER and _names_a_recipient(name, str(node), act):
            yield Aim(Kind.NAME, str(node), path)
        elif not {"id", "ids", "number"}.isdisjoint(name):
            yield Aim(Kind.VALUE, str(node), path)
