"""Every Python example in the manual runs. A fragment is marked `py`, and runs in its page's setting."""

import re
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import pytest

from scripts import rules_page
from tests.doc_settings import SETTINGS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("adapters/*/README.md"))]


def blocks(page, language):
    return [
        dedent(source) for source in re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"), re.M | re.S)
    ]


EXAMPLES = {
    f"{page.relative_to(ROOT)}:{number}": source
    for page in PAGES
    for number, source in enumerate(blocks(page, "python"), 1)
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(EXAMPLES[name], name, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "py")], ids=lambda page: page.name)
def test_fragments_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextmanager(SETTINGS[page.name])() as names:
        for source in blocks(page, "py"):
            exec(compile(source, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_rules_page_matches_the_code():
    assert rules_page.PAGE.read_text("utf-8") == rules_page.render(), "run: python -m scripts.rules_page"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
