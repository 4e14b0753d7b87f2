"""The manual's examples run, and print what it says. CONTRIBUTING.md tells how to write one."""

import doctest
import importlib
import importlib.util
import os
import re
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from types import ModuleType
from typing import NamedTuple

import pytest

from scripts import rules_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("adapters/*/README.md"))]
ALL_PAGES = [*PAGES, *(set(ROOT.glob("*.md")) - set(PAGES)), ROOT / "training/README.md"]


class Block(NamedTuple):
    language: str
    title: str
    text: str


def blocks(page):
    found = re.findall(r"^ *```(\w+)(?: title=(\S+))?\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    return [Block(language, title, dedent(text)) for language, title, text in found]


def name_of(page):
    return str(page.relative_to(ROOT))


def setting_of(page):
    """What the page takes for granted, such as the reader's model. It may end with a check of its own."""
    name = f"{page.parent.name}_readme" if page.parent.parent.name == "adapters" else page.stem
    module = f"tests.docs.settings.{name.lower().replace('-', '_')}"
    if importlib.util.find_spec(module) is None:
        return nullcontext({})
    return contextmanager(importlib.import_module(module).setting)()


def assert_same(shown, printed, source):
    is_same = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert is_same, f"{source}\nThe page shows:\n{shown}\nIt printed:\n{printed}"


def run_commands(session):
    home = Path.cwd() / "home"
    home.mkdir(exist_ok=True)
    env = {name: os.environ[name] for name in ("PYTHONPATH", "PYDANTIC_AI_NO_BANNER") if name in os.environ}
    env |= {"HOME": str(home), "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.M):
        done = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"], env=env, input="", capture_output=True, text=True, timeout=120
        )
        assert_same(shown, done.stdout, command)
        assert done.returncode in ((0, 1, 2) if shown else (0,)), command  # 1 and 2 are the codes of decisions


def is_run(block):
    return block.language in ("python", "console") and not block.title


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(is_run, blocks(page)))], ids=name_of)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", example := ModuleType("example"))
    found = blocks(page)
    with setting_of(page) as names:
        vars(example).update(names)
        for block, following in zip(found, [*found[1:], None], strict=True):
            if "." in block.title:
                Path(block.title).parent.mkdir(parents=True, exist_ok=True)
                Path(block.title).write_text(block.text, "utf-8")
            elif is_run(block) and block.language == "console":
                run_commands(block.text)
            elif is_run(block):
                exec(compile(block.text, page.name, "exec"), vars(example))
                shown = following.text if following and following.title == "output" else ""
                assert_same(shown, capsys.readouterr().out, block.text)
        names.update(vars(example))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_all_output_follows_an_example_that_is_run(page):
    for before, block in pairwise(blocks(page)):
        assert block.title != "output" or (is_run(before) and before.language == "python"), block.text


def headings(page):
    prose = re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", sorted(ALL_PAGES), ids=name_of)
def test_links_lead_somewhere(page):
    def exists(path, heading):
        target = page.parent / path if path else page
        return target.exists() and (not heading or heading in headings(target))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    assert [link for link in links if not exists(*link)] == []


def test_the_rules_page_matches_the_code():
    assert rules_page.PAGE.read_text("utf-8") == rules_page.render(), "run: python -m scripts.rules_page"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
