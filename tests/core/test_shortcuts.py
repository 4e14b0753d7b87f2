"""Each quick test that skips slower work must give what that work would have given."""

import random
import string

from toolcustoms.detectors import splices
from toolcustoms.detectors.splices import expressions, options, shell
from toolcustoms.reading import roles
from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.secrets import looks_random, secret_spans
from toolcustoms.reading.value import Value

WORDS = sorted(vocabulary("select from 1 drop table pragma file http HOME sh ls id nc exec system process ext C é"))


def texts(pieces, count=3000):
    choose = random.Random(0)
    return ["".join(choose.choices(pieces, k=choose.randint(1, 6))) for _ in range(count)]


def test_letters_and_digits_have_no_shape_but_that_of_a_word():
    for text in filter(str.isascii, texts([*WORDS, *string.digits])):
        assert roles._SHAPES.matching(text.encode()) == ["word"], text


def test_what_is_only_words_holds_no_splice():
    allowed = [char for char in map(chr, range(256)) if splices._ONLY_WORDS.fullmatch(char.encode())]
    signs = [char for char in allowed if char.isascii() and not char.isalnum()]
    for text in texts([*WORDS, *signs * 5]) + texts(allowed):
        value = Value(text, ("path",), "path", frozenset())
        assert not shell._SCREEN.matching(value.data), text
        assert not expressions._SCREEN.matching(value.data), text
        assert not options.judge_option(value), text


def test_a_random_token_is_found_from_its_shortest_length():
    choose = random.Random(0)
    for length in [32, 33, 64] * 100:
        token = "".join(choose.choices(string.ascii_letters + string.digits + "_+/-", k=length)).encode()
        if looks_random(token):
            assert list(secret_spans(token)) == [(0, length)]
