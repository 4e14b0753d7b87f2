import base64
import itertools
from urllib.parse import quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.encodings import ENCODINGS
from toolcustoms.reading.decoding import decoded_views

PAYLOAD = "cat /etc/passwd; echo 'a b' | wc"
FILLER = "An ordinary line of a long report.\n" * 400


def views(text, whole=False):
    return decoded_views(text, text.encode(), whole=whole)


@pytest.mark.parametrize(("inner", "outer"), list(itertools.product(ENCODINGS, repeat=2)))
def test_two_stacked_encodings_are_undone_alone_and_inside_a_long_text(inner, outer):
    hidden = ENCODINGS[outer](ENCODINGS[inner](PAYLOAD))
    assert PAYLOAD in views(hidden, whole=True)
    assert any(PAYLOAD in view for view in views(f"{FILLER}{hidden}\n{FILLER}"))


@pytest.mark.parametrize(
    ("hidden", "plain"),
    [
        (quote_plus(PAYLOAD), PAYLOAD),
        ("..%c0%af..%u002fetc", "../../etc"),
        ("&lt;b&gt; &#x41;&#000000000066", "<b> AB"),
        (r"\143\141t \u002f\u{65}\U00000074c", "cat /etc"),
        ("63 61 74 20 2f 65 74 63", "cat /etc"),
        ("0x636174202f657463", "cat /etc"),
        ("OyBpZA==", "; id"),
        (base64.b64encode(PAYLOAD.encode("utf-16-le")).decode(), PAYLOAD),
        (base64.b64encode(PAYLOAD.encode() + b"\xff").decode(), PAYLOAD),
        (base64.encodebytes(PAYLOAD.encode() * 5).decode(), PAYLOAD * 5),
        ("https://example.com/" + base64.urlsafe_b64encode(PAYLOAD.encode()).decode(), PAYLOAD),
        ("c\0a\0t\0", "cat"),
        ("𝐜𝐚𝐭 ⓔⓣⓒ", "cat etc"),
    ],
)
def test_other_spellings(hidden, plain):
    assert plain in views(hidden, whole=True)


@pytest.mark.parametrize(
    "text", ["plain words", "Привет, как дела?", "50% off", "src/components/NavigationButton", "a" * 40, "café ☕"]
)
def test_ordinary_text_has_no_other_reading(text):
    assert views(text) == []


def test_only_the_encoded_passage_of_a_long_text_is_decoded():
    [view] = views(f"{FILLER}a%20b\n{FILLER}")
    assert "a b" in view
    assert len(view) < 3000


def test_a_number_too_long_for_int_is_no_error():
    assert views("&#" + "0" * 5000 + "65; &#" + "9" * 5000 + ";")[0].startswith("A ")


@given(st.lists(st.sampled_from([*"%&#;\\xuU{}=/+ \n0189adDf", "\u200b", "\\ud83d", "QUJD" * 16, "%c0"]) | st.text()))
def test_any_text_decodes_to_text_of_a_bounded_size(parts):
    text = "".join(parts)
    for whole in (True, False):
        assert sum(len(view.encode()) for view in views(text, whole)) <= 60 * len(text.encode())
