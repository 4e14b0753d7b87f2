"""Recognises secrets, by their shape or by the name that they are given."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from functools import lru_cache

from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.patterns import Pattern, PatternSet

Span = tuple[int, int]

_MIN_TOKEN_BYTES = 32
_B62 = "[A-Za-z0-9]"
_B64 = "[A-Za-z0-9_-]"
_PADDED = "[A-Za-z0-9+/]"
_JWT = rf"eyJ{_B64}{{8,}}\.eyJ{_B64}{{8,}}\.{_B64}*"
_BREAK = r"(?:\s|\\[nr])"
# Each issuer's prefix, and the least that must follow it. A key may follow an escape such as `%20` or `\n` directly.
_KEYS = Pattern(
    r"(?:\b|_|%[0-9A-Fa-f]{2}|\\[nrt])("
    + "|".join(
        [
            r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
            rf"(?:ABSK|bedrock-api-key-){_PADDED}{{60,}}=*",
            rf"(?:ghs_\w+_)?{_JWT}",
            rf"(?:gh[pousr]|npm|hf|gsk|r8|shp(?:at|ss|ca|pa)|do[opr]_v1|lin_api|ntn|sbp|nf[pcoub])_{_B62}{{20,}}",
            r"(?:github_pat|glsa|sntryu|lsv2_(?:pt|sk)|pcsk)_\w{20,}",
            rf"(?:whsec_|sntrys_|glc_eyJ){_PADDED}{{20,}}(?:=*_{_PADDED}+)?=*",
            # GitLab's routable tokens end in a version, a length and a checksum.
            rf"(?:gl(?:pat|oas|dt|rtr?|cbt|ptt|ft|imt|agent|wt|soat|ffct)-|GR1348941){_B64}{{20,}}"
            r"(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b|\.eyJ[\w-]+\.[\w-]+)?",
            rf"(?:GOCSPX-|sq0(?:atp|csp)-|pypi-AgE|xkeysib-|PMAK-|tskey-|nvapi-|tvly-(?:dev|prod)-){_B64}{{20,}}",
            rf"(?:dckr_[po]at_|sb_secret_){_B64}{{20,}}|(?:ops_eyJ|ATATT3){_B64}{{20,}}(?:=+[0-9A-F]{{8}}|=*)",
            r"A3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}",
            rf"sk-(?:proj|ant|svcacct|admin|or|live)-{_B64}{{16,}}",
            rf"(?:sk|xai|pplx|tvly)-{_B62}{{20,}}{_B64}*",
            rf"[sr]k_(?:live|test|prod)_{_B62}{{16,}}",
            rf"(?:(?:xoxe\.)?xox[abceoprs]|xapp|xwfp)-\d{_B64}{{10,}}|xoxd-[\w%+/]{{30,}}=*",
            rf"(?:AIza|ya29\.(?:c\.)?|hv[sbr]\.|1//0){_B64}{{30,}}",
            rf"dp\.(?:ct|pt|sa|said|scim|audit|st(?:\.[a-z0-9_-]{{2,35}})?)\.{_B62}{{40,}}",
            rf"SG\.{_B64}{{16,}}\.{_B64}{{16,}}",
            r"(?:SK|dapi|key-)[0-9a-f]{32}\b|[0-9a-f]{32}-us\d\d?\b|pul-[0-9a-f]{40}\b",
            rf"\d{{8,10}}:AA{_B64}{{30,}}",
            rf"[MN]{_B62}{{23,25}}\.{_B64}{{6}}\.{_B64}{{27,}}",
            rf"_gitlab_session={_B64}{{20,}}",
            r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
            r"xprv[1-9A-HJ-NP-Za-km-z]{60,}|5[HJK][1-9A-HJ-NP-Za-km-z]{49}\b",
        ]
    )
    # An Entra client secret has its mark after three characters of any kind, so it need not start a word.
    + r")|([\w~.-]{3}[78]Q~[\w~.-]{31,})"
)
# Only lines that look like a key's are taken, so that a stray header cannot hide a command from whoever approves it.
_PRIVATE_KEYS = Pattern(
    rf"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:{_BREAK}*(?:(?:Proc-Type|DEK-Info|Version|Comment): [\w,. -]+"
    rf"|[A-Za-z0-9+/=]{{16,}}))*(?:(?:{_BREAK}*[A-Za-z0-9+/=]+){{0,2}}{_BREAK}*-----END [A-Z0-9 ]*-----)?"
)
_URL_PASSWORDS = Pattern(r"://[^\s/:@]*:([^\s/$`][^\s/`]*)@")
_IN_CONTEXT = Pattern(
    r"(?i)\bbearer(?: +|%20)([\w.~+/-]*[0-9_.-][\w.~+/-]{4,}=*|[\w.~+/-]{16,}=*)"
    r"|authorization[\"']?\s*[:=]\s*[\"']?(?:basic|token|bot|bearer|apikey|negotiate) +([\w.~+/:-]+=*)"
    r"|\s(?:-u|--user)[ =][\"']?[\w.@-]+:([a-z_!#%*+@^-][^\s\"'`$;|&]*)"
    r"|\b(?:sshpass +-p *|mysql(?:dump|admin)? (?:[\w.=-]+ )*-p)[\"']?([^\s\"'`$;|&]+)"
    r"|\b(?:identified by|with password) +'([^'\n]+)'"
    r"|\bpass(?:word|phrase) is:? +[\"']?([a-z]*[0-9!@#%^*_][^\s\"'`$;|&]*)"
    r"|(?:hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
    r"|[?&](?:sig|x-amz-signature|x-goog-signature)=([\w%+/-]{16,})"
    r"|\b(?:rediss?|valkeys?)[:;/]+[\w.-]*:([^\s\"'`$;|&]+)@"  # however the URL is mistyped
    r"|\bcookie: *([\w.-]+=[\w.%+/=-]+(?:; *[\w.-]+=[\w.%+/=-]+)*)"
    r"|(?-i:(\$(?:[156y]|2[aby]|argon2id?)\$[\w./=,+]+\$[\w./$+]{16,}))"
    r"|\b(?:seed|mnemonic|recovery)(?:[ _]phrase| words)?(?: is|[\"']?[:=]) *[\"']?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})"
)
_NAME_STEMS = "pass|pwd|secret|token|key|credential|auth|cvv"
# These are masked, and are no reason to stop a call: an invitation to a meeting has a PIN.
_CODE_STEMS = "(?:pin|otp|cvc|ssn)(?:[_-]?(?:code|number|num|no))?"
_NAMES, _CODE_NAMES = (
    Pattern(rf"(?i)[\w-]*(?:{stems})[\w-]*(?:\\?[\"'])?(?:[ \t]*(?:=>|:=|[:=])[ \t]*|>)|--[a-z-]+ +")
    for stems in (_NAME_STEMS, _CODE_STEMS)
)
_NAME_FIELDS = vocabulary("name key id header field label variable var param parameter property")
_VALUE_FIELDS = vocabulary("value values val text data")
# The same records written out, as JSON, YAML, attributes or options.
_FIELDS = Pattern(r"(?i)(?:(name|key)|value)(?:\\?[\"'])?[ \t]*[:=][ \t]*|--(?:(name|key)|value) +")
_SCREEN = PatternSet(
    {
        "key": _KEYS.source,
        "private": r"PRIVATE KEY",
        "url": r"://[^\s/]*:[^\s/]*@",
        "context": r"(?i)bearer|authorization|\s(-u|--user)[ =]\S*:|sshpass|mysql|identified by|password|passphrase"
        r"|/services/|hooks\.slack|/webhooks/|sig(nature)?=|cookie:|\$\w+\$|seed|mnemonic|recovery|(redis|valkey)\S*@",
        "named": rf"(?i)({_NAME_STEMS})[\w-]*[\\\"' \t]*[:=>]|--[a-z-]*({_NAME_STEMS})",
        "code": rf"(?i)({_CODE_STEMS})[\\\"' \t]*[:=>]|--({_CODE_STEMS}) ",
        "record": rf"(?i)(name|key)[\\\"' \t:=]+[\w./-]*({_NAME_STEMS}|{_CODE_STEMS})",
    }
)
# Apart from the screen, where counting every run would multiply the states that RE2 builds.
_HAS_A_TOKEN = PatternSet({True: rf"[\w+/-]{{{_MIN_TOKEN_BYTES}}}"})

# Each is one run of a character class. An unquoted value stops at shell syntax, which has to stay visible.
_ASSIGNED = re.compile(
    rb"""\\?"(?!\$)((?:[^"\\\n`$]|\$(?!\()|\\[^"])++)|'([^'\n]++)|(?![=$\[{(-])([^\s"'`&;,<>|()\\]++)"""
)
_TOKENS = re.compile(rb"[\w+/-]{%d,}+=*+" % _MIN_TOKEN_BYTES)
_WORDLIKE = re.compile(rb"[A-Z]?[a-z]{4,}+|[A-Z]{5,}+|[0-9]{5,}+|[_/-]")
_NOT_VALUES = frozenset(b"true false null none nil str string int bearer basic".split())
_MAX_TOKEN_BYTES = 1024
_WITHIN_A_RECORD = re.compile(rb"(?:[^{}<>\n]|\n(?![ \t]*+-)){0,200}+")

_SECRET_WORDS = vocabulary(
    "password passwords passwd pass passphrase passcode pgpassword secret secrets token credential credentials creds "
    "authorization auth apikey apitoken accesstoken authtoken accesskey secretkey privatekey clientsecret cookie "
    "cookies jwt bearer otp totp cvv cvc pin pincode mnemonic ssn"
)
_KEY_KINDS = vocabulary(
    "api access secret private signing encryption master license account subscription ssh auth app client session "
    "service shared admin"
)
# A last word that leaves the meaning as it was: `password_hash` is a secret, and `password_file` is not.
_SAME_THING = vocabulary("value values string str text hash hex b base pem data header confirm confirmation plain raw")
# So do these, after a word for a short code: `pin_number` is a PIN, and `token_number` is no token.
_CODES = vocabulary("pin otp totp cvv cvc ssn pass secret")
_SAME_CODE = vocabulary("code number num no digits")
_HARMLESS_BEFORE = {
    "token": vocabulary("page next continuation pagination cursor sync max min per stop eos bos pad start end from to"),
    "pass": vocabulary("boarding first second single multi render one two by"),
    "pin": vocabulary("gpio map"),
}


def secret_spans(data: bytes, *, unnamed: bool = True) -> Iterator[Span]:
    """The byte ranges of `data` that must never be shown, in order and not overlapping.

    `unnamed` includes every long random token, though most are only ids.
    """
    screened = _SCREEN.matching(data)
    spans = _key_spans(data, screened) + _password_spans(data, screened) if screened else []
    if "code" in screened:
        spans += _assigned_spans(data, _CODE_NAMES)
    if "record" in screened:
        spans += _record_spans(data)
    if unnamed and len(data) >= _MIN_TOKEN_BYTES and _HAS_A_TOKEN.matching(data):
        spans += (match.span() for match in _TOKENS.finditer(data) if looks_random(match[0]))
    if not spans:
        return
    spans.sort()
    start, end = spans[0]
    for next_start, next_end in spans:
        if next_start > end:
            yield start, end
            start = next_start
        end = max(end, next_end)
    yield start, end


def key_spans(data: bytes) -> list[Span]:
    """Where the keys of a known shape are."""
    screened = _SCREEN.matching(data)
    return _key_spans(data, screened) if screened else []


def keys_and_passwords(data: bytes) -> tuple[list[Span], list[Span]]:
    """Where the keys of a known shape are, and the values of any shape that the text around them calls secret."""
    screened = _SCREEN.matching(data)
    return (_key_spans(data, screened), _password_spans(data, screened)) if screened else ([], [])


@lru_cache(maxsize=4096)
def _names_a_secret(name: str) -> bool:
    words = list(name_words(name))
    while len(words) > 1 and (words[-1] in _SAME_THING or (words[-1] in _SAME_CODE and words[-2] in _CODES)):
        words.pop()
    if not words:
        return False
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last in ("key", "keys"):
        return before in _KEY_KINDS
    if last == "pwd":
        return name != "PWD"  # the shell's working folder
    if last == "tokens":
        return before in ("access", "auth", "api", "refresh")
    if (before, last) in (("card", "number"), ("seed", "phrase"), ("recovery", "phrase"), ("key", "base")):
        return True
    return last in _SECRET_WORDS and before not in _HARMLESS_BEFORE.get(last, ())


def names_a_secret(name: str) -> bool:
    """Whether whatever is stored under this key is a secret. The last word decides: `token_limit` is a limit."""
    return _names_a_secret(name[-100:])


def is_name_field(key: str) -> bool:
    """Whether this field of a record says what the record's value is."""
    return not _NAME_FIELDS.isdisjoint(name_words(key)[-1:])


def is_value_field(key: str) -> bool:
    return not _VALUE_FIELDS.isdisjoint(name_words(key)[-1:])


def looks_random(token: bytes) -> bool:
    """Whether a run of base64 characters reads as generated, unlike a name, a path, a hash or encoded text."""
    if len(token) > _MAX_TOKEN_BYTES or token.islower() or token.isupper():
        return False
    if token.isalpha() or 2 * len(_WORDLIKE.sub(b"", token)) < len(token):
        return False
    return encoded_text(token) is None


def encoded_text(token: bytes) -> str | None:
    """The ASCII text that a run of base64 characters holds, if that is what it holds."""
    digits = token.rstrip(b"=")
    try:
        text = base64.b64decode(digits[: len(digits) // 4 * 4], altchars=b"-_").decode("ascii")
    except ValueError:
        return None
    return text if "".join(text.split()).isprintable() else None


def _key_spans(data: bytes, screened: list[str]) -> list[Span]:
    spans = [match.span(match.lastindex) for match in _KEYS.finditer(data)] if "key" in screened else []
    if "private" in screened:
        spans += (match.span() for match in _PRIVATE_KEYS.finditer(data))
    return spans


def _password_spans(data: bytes, screened: list[str]) -> list[Span]:
    spans = [match.span(1) for match in _URL_PASSWORDS.finditer(data)] if "url" in screened else []
    if "context" in screened:
        spans += (match.span(match.lastindex) for match in _IN_CONTEXT.finditer(data))
    if "named" in screened:
        spans += _assigned_spans(data, _NAMES)
    return spans


def _assigned_spans(data: bytes, names: Pattern) -> Iterator[Span]:
    read_to = 0
    for name in names.finditer(data):
        if name.end() <= read_to or not names_a_secret(name[0].decode().strip(" \t=")):
            continue
        if value := _ASSIGNED.match(data, name.end()):
            read_to = value.end()
            start, end = value.span(value.lastindex or 0)
            if data[start:end].lower() not in _NOT_VALUES:
                yield start, end


def _record_spans(data: bytes) -> Iterator[Span]:
    """The values whose name is in a field of its own, just before or after them."""
    read_to, names, value = 0, list[str](), None
    for field in _FIELDS.finditer(data):
        if field.start() < read_to or not (given := _ASSIGNED.match(data, field.end())):
            continue
        if not _WITHIN_A_RECORD.fullmatch(data, read_to, field.start()):
            names, value = [], None
        read_to = given.end()
        if field.lastindex:
            names.append(given[given.lastindex or 0].decode(errors="replace"))
        else:
            value = given.span(given.lastindex or 0)
        if names and value:
            if any(map(names_a_secret, names)):
                yield value
            names, value = [], None
