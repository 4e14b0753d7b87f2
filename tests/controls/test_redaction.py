import json
from collections import namedtuple
from dataclasses import dataclass
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from tests.fake_keys import FAKE_KEYS
from toolcustoms import CheckUnavailable, Customs, Limits, Policy, PolicyError, guard
from toolcustoms.gate import Gate

KINDS = ["secrets", "cards", "ibans", "ssns", "emails", "phones"]
BADGE = {"ours.badge": {"pattern": r"EMP-\d{5}", "hits": ["EMP-12345"]}}
POLICY = Policy(rules=BADGE, tools={"*": {"redact": [*KINDS, "ours.badge"]}})
CARD, HIDDEN = "4111 1111 1111 1111", "[REDACTED:card]"
# The payment networks' own numbers for tests.
BRANDS = [
    *("4242424242424242", "4222222222222", "5555555555554444", "2223003122003222", "378282246310005"),
    *("6011111111111117", "30569309025904", "36227206271667", "3056930009020004", "3566002020360505"),
    *("6200000000000005", "6205500000000000004", "6759649826438453", "2200000000000004"),
]


def redacted(result, policy=POLICY):
    return Customs(policy=policy).redact("lookup", result)


@pytest.mark.parametrize("gap", ["", " ", "-", ".", "\u00a0", " - ", "\u2013"])
@pytest.mark.parametrize("number", BRANDS)
def test_every_brand_and_spacing(number, gap):
    edges = (0, 4, 10, 15) if len(number) in (14, 15) else (0, 4, 8, 12, 16, 19)
    spaced = gap.join(filter(None, (number[start:end] for start, end in pairwise(edges))))
    assert redacted(f"Order 1042 {spaced} 12/29, paid.") == f"Order 1042 {HIDDEN} 12/29, paid."


@pytest.mark.parametrize(
    ("value", "label"),
    [
        ("GB82 WEST 1234 5698 7654 32", "iban"),
        ("de89370400440532013000", "iban"),
        ("123-45-6789", "ssn"),
        ("o'clerk+x@mail.example.co.uk", "email"),
        ("+44 20 7946 0958", "phone"),
        ("+1 (415) 555-0132", "phone"),
        ("(415) 555-0132", "phone"),
        ("020 7946 0958", "phone"),
        ("\uff14\uff12" * 8, "card"),
        ("EMP-12345", "ours.badge"),
        *((key, "secret") for key in FAKE_KEYS.values()),
    ],
    ids=lambda value: value if len(value) < 11 else "",
)
def test_each_kind_gets_its_label(value, label):
    assert redacted(f"Né: {value} and so on") == f"Né: [REDACTED:{label}] and so on"


@pytest.mark.parametrize(
    "text",
    [
        "order 4111111111111112, parcel 112-1234567-1234567, at 1735120000000",
        "ratio 0.4111111111111111, or 4111111111.111111; hash ab4111111111111111cd",
        "GB82 WEST 1234 5698 7654 33, 2026-01-05 10:30:00, 192.168.100.2001, icon@2x.png, left-pad@1.3.0",
        'apiKey = await load(); api_key = os.environ.get("A"); {"Authorization": "Bearer ${TOKEN}"}',
        "document 1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms, number 123456789, 4155550132",
    ],
)
def test_lookalikes_are_left_alone(text):
    assert redacted(text) is text


def test_a_name_says_what_bare_digits_are():
    assert redacted(
        {"note": "SSN 123456789", "phone_number": 4155550132, "password": "open sesame", "id": "123456789"}
    ) == {
        "note": "SSN [REDACTED:ssn]",
        "phone_number": "[REDACTED:phone]",
        "password": "[REDACTED:secret]",
        "id": "123456789",
    }


def test_shape_and_types_are_kept_and_the_original_is_untouched():
    @dataclass(frozen=True)
    class Payment:
        card: str
        amount: float

    class Order(BaseModel, extra="allow"):
        id: int
        payments: tuple[Payment, ...]

    Row = namedtuple("Row", "order raw tags")

    def row(card):
        return [Row(Order(id=7, payments=(Payment(card, 1.5),), note=card), card.encode(), {card}), None]

    original = row(CARD)
    assert (redacted(original), original) == (row(HIDDEN), row(CARD))
    assert type(redacted(original)[0]) is Row


def test_a_secret_name_covers_bytes_and_records():
    @dataclass
    class Login:
        word: str

    Pair = namedtuple("Pair", "word")

    def result(text, raw):
        return {"password": text.encode(), "secret_key": raw, "credentials": [Login(text), Pair(text)]}

    assert redacted(result("open sesame", b"\xff\xfe")) == result("[REDACTED:secret]", b"[REDACTED:secret]")


def test_json_text_stays_json_with_its_layout():
    text = '{\n "n": 4111111111111111, "price": 1.10, "note": "a\\n4111\\u00201111 1111 1111"\n}'
    assert redacted(text) == f'{{\n "n": "{HIDDEN}", "price": 1.10, "note": "a\\n{HIDDEN}"\n}}'


def test_keys_that_become_the_same_lose_no_value():
    assert sorted(redacted({"a@example.com": 1, "b@example.com": 2}).values()) == [1, 2]


PARTS = [CARD, "a@example.com", "password=", "token: ", '"', " ", "\n", "{", "}", ":", "é", "\ud800", "12", "EMP-12345"]
TEXTS = st.lists(st.sampled_from([*PARTS, FAKE_KEYS["github_token"], "+1 415 555 0132"])).map("".join)


@given(TEXTS | st.dictionaries(TEXTS, TEXTS).map(json.dumps))
def test_what_was_redacted_has_nothing_left_to_redact(text):
    once = redacted(text)
    assert redacted(once) is once


def test_the_event_has_kinds_and_counts_and_recorded_arguments_are_masked():
    customs = Customs(policy=POLICY, record_args=True)
    customs.inspect("find_order", {"card": CARD})
    customs.redact("find_order", [CARD, CARD, "a@example.com"], context={"tenant": "north"})
    call, event = customs.audit_trail()
    assert (call.args, event.detail, event.context) == (
        {"card": HIDDEN},
        {"redacted": {"cards": 2, "emails": 1}},
        {"tenant": "north"},
    )


def test_it_is_off_by_default_and_only_recorded_in_monitor_mode():
    assert redacted(CARD, Policy(tools={"other": {"redact": "cards"}})) == CARD
    customs = Customs(policy=Policy(mode="monitor", tools={"*": {"redact": "cards"}}))
    assert (customs.redact("lookup", CARD), Gate(customs).withhold("lookup", CARD)) == (CARD, None)
    assert not customs.audit_trail(kind="result.redacted")[0].enforced


def test_what_cannot_be_redacted_is_not_passed():
    customs = Customs(policy=POLICY, limits=Limits(max_values=5))
    with pytest.raises(CheckUnavailable):
        customs.redact("lookup", [CARD] * 6)
    gate = Gate(customs)
    assert "withheld" in gate.withhold("lookup", gate.redact("lookup", [CARD] * 6))
    assert "withheld" in gate.withhold("lookup", CARD)  # an adapter that does not redact


def test_the_decorator_redacts_what_is_returned_or_yielded():
    @guard(Customs(policy=POLICY))
    def cards():
        yield CARD

    assert (list(cards()), guard(Customs(policy=POLICY), tool="lookup")(lambda: [CARD])()) == ([HIDDEN], [HIDDEN])


@pytest.mark.parametrize(
    ("tool", "args", "decision"),
    [
        ("write_file", {"path": "a.csv", "content": f"7,{HIDDEN}"}, "ask"),
        ("bash", {"command": f"echo '{HIDDEN}' > a.csv"}, "ask"),
        ("search_orders", {"query": HIDDEN}, "allow"),
    ],
)
def test_writing_a_placeholder_back_asks(tool, args, decision):
    assert Customs(policy=Policy(tools={"read_file": {"redact": "cards"}})).inspect(tool, args).decision == decision
    assert Customs().inspect(tool, args).decision == "allow"


def test_an_unknown_kind_is_an_error():
    with pytest.raises(PolicyError, match="did you mean 'cards'"):
        Policy(tools={"*": {"redact": ["card"]}})


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"id": 7, "password": None}, {"id": 7, "password": None}),
        ([{"token": "abc"}, "hello", 5, 1.5], [{"token": "[REDACTED:secret]"}, "hello", 5, 1.5]),
        ({"password": {"value": "open sesame"}}, {"password": {"value": "[REDACTED:secret]"}}),
        ({"name": "DB_PASSWORD", "value": "sesame"}, {"name": "DB_PASSWORD", "value": "[REDACTED:secret]"}),
        ({"paid": 4111111111111111.0, "total": 12.0}, {"paid": HIDDEN, "total": 12.0}),
    ],
)
def test_data_and_its_json_text_are_redacted_alike(result, expected):
    assert redacted(result) == json.loads(redacted(json.dumps(result))) == expected


@pytest.mark.parametrize("text", ["password = new-Secret-123", "password: Tiger[77]aa", "password: Summer(2024)!x"])
def test_a_password_that_looks_a_little_like_code_is_a_password(text):
    assert "[REDACTED:secret]" in redacted(text)
