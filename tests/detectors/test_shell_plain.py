"""The quick splitter must read a line exactly as the grammar does, or leave it alone."""

import dataclasses
import random
import subprocess
import sys

import pytest

from toolcustoms.reading.names import vocabulary
from toolcustoms.reading.shell import Word, read_shell, reader
from toolcustoms.reading.shell.plain import plain_commands

NAMES = sorted(
    vocabulary("ls cat echo sh eval cd sudo xargs find curl tee read time test ./a /bin/rm a.b-c _ . export done")
)
PIECES = [
    *sorted(
        vocabulary(
            "a b -c -rf -exec 1 2 10 0x1 - -- = == =~ += a=b / ~ .env * ? @ % + : , ^ . in do {} -I{} ! \\; \\( \\)"
        )
    ),
    *["''", '""', "'a b'", '"a b"', "'$x'", "'\"'", '"\'"', r'"\""', r'"\\"', r'"\$x\|"', '" "', '" a "', '"#"'],
    *["'a\nb'", "'é'", '"é\t"', "'cat .env'", "'a|b;c'", '"a>b"', "'\\'", "'{a,b}'"],
]
STRAYS = [*sorted(vocabulary("$x # & ( ) { } [ ] \\ ' \" ` < > | ; é")), "\n", "\t", "\r", "\0"]
REDIRECTS = [">", ">>", "<", "2>", "1>>", "&>", "> ", "< ", "2>&1 ", ">&2 ", "2>&1", "3>"]


def random_line(rng):
    def word():
        return "".join(rng.choices(PIECES if rng.random() < 0.97 else STRAYS, k=rng.choice([1, 1, 1, 2, 3])))

    def command():
        redirects = [rng.choice(REDIRECTS) + word() * (rng.random() < 0.8) for _ in range(rng.choice([0, 0, 0, 1, 2]))]
        return " ".join([rng.choice(NAMES), *(word() for _ in range(rng.randrange(4))), *redirects])

    joints = rng.choices([" | ", "|", " && ", "&&", " || ", "; ", ";"], k=rng.randrange(4))
    return "".join(command() + joint for joint in joints) + command() + rng.choice(["", "", " ", "\n"])


def facts(item):
    if isinstance(item, Word):
        return str(item), item.known, sorted(origin.name for origin in item.origins)
    if dataclasses.is_dataclass(item):
        return {field.name: facts(getattr(item, field.name)) for field in dataclasses.fields(item)}
    if isinstance(item, dict):
        return facts(list(item.items()))
    return [facts(each) for each in item] if isinstance(item, list | tuple) else item


def test_the_splitter_and_the_grammar_agree(monkeypatch):
    rng = random.Random(0)
    lines = [line for line in (random_line(rng) for _ in range(4000)) if plain_commands(line)]
    assert len(lines) > 500
    lines += [shape.format(line) for line in lines[:100] for shape in ("({})", "x=$({})", "f() {{\n{}\n}}\nf")]
    quick = [facts(read_shell(line)) for line in lines]
    monkeypatch.setattr(reader, "plain_commands", lambda text: None)
    for line, read in zip(lines, quick, strict=True):
        assert read == facts(read_shell(line)), line


@pytest.mark.parametrize(
    "text", ["a $x", 'a "$(b)"', "a `b`", "a {b,c}", "x=1 a", "a &", "a\nb", "a 'b", "a |", "if a"]
)
def test_anything_else_is_left_to_the_grammar(text):
    assert plain_commands(text) is None


def test_the_reader_is_not_imported_until_it_is_needed():
    code = "import sys, toolcustoms; toolcustoms.Customs().inspect('add', {'a': 'b'}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "toolcustoms.reading.shell" in loaded
    assert {"toolcustoms.reading.shell.reader", "toolcustoms.detectors.shell.judge"}.isdisjoint(loaded)
