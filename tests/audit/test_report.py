import json
import os
import sqlite3
import stat
import tracemalloc
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import chromium
from tests.fake_keys import FAKE_KEYS
from toolcustoms import Approval, CallBlocked, Customs, Decision, Finding, Policy
from toolcustoms.audit.events import EventFilter
from toolcustoms.audit.report import render, summarise, summary, tallies
from toolcustoms.cli import main
from toolcustoms.gate import Gate
from toolcustoms.report import Overview
from toolcustoms.stores import GENESIS, open_store

ASKS, BLOCKS = {"command": "git push --force"}, {"command": "rm -rf /"}
FINDING = {"detector": "d", "rule": "d.rule", "severity": "high", "message": "why", "where": "arg"}
HOSTILE = [
    "</title></style></script></svg></td><script>window.ran=1</script>",
    '"><img src="https://example.invalid/" onerror="window.ran=1">',
    "' \" autofocus onfocus=window.ran=1 x='",
    '<meta http-equiv="refresh" content="0;url=https://example.invalid/"><base href="//example.invalid">',
    "<!--<plaintext>&lt;b&gt; é {0} %s",
]


def body(**fields):
    usual = {"version": 1, "at": "2026-01-05T09:00:00+00:00", "kind": "inspect.block", "ruleset": "1", "policy": "p"}
    return json.dumps(
        {**usual, "subject": "call", "tool": "bash", "decision": "block", "findings": [FINDING], **fields}
    )


def write(*bodies):
    with closing(open_store("audit.db")) as store:
        for text in bodies:
            store.append(text)


def chained(bodies):
    head = GENESIS
    for text in bodies:
        link = head.extend(text)
        head = link.head
        yield link


def tamper(statement):
    with closing(sqlite3.connect("audit.db")) as db, db:
        db.execute(statement)


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="class")
def browser():
    """For one class only: Playwright keeps an event loop running in this thread."""
    with chromium.launched() as browser:
        yield browser


@pytest.fixture
def view(browser):
    """Writes a report and opens it offline. Every page must load with no request, error or policy violation."""
    contexts, noise = [], []

    def view(*options, store="audit.db", status=0, **settings):
        assert main(["audit", "report", store, "-o", "report.html", *options]) == status
        address = Path("report.html").absolute().as_uri()
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == address or noise.append(request.url))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", lambda error: noise.append(error))
        page.goto(address)
        return page

    view.noise = noise
    yield view
    for context in contexts:
        context.close()
    assert noise == []


def visible_rows(page):
    return [" ".join(text.split()) for text in page.locator("tbody tr:visible").all_inner_texts()]


def a_days_work(place="audit.db"):
    with Customs(store=place) as customs:
        customs.inspect("bash", {"command": "ls"})
        customs.inspect("bash", BLOCKS)
        customs.enforce("bash", ASKS, on_ask=lambda _: Approval(approved=True, by="on-call", reason="planned"))
        with suppress(CallBlocked):
            customs.enforce("bash", ASKS, on_ask=lambda _: Approval(approved=False, by="reviewer"))
        customs.inspect("bash", ASKS)
        customs.set_policy(Policy(mode="monitor"))
        customs.inspect("shell", BLOCKS)


@pytest.mark.slow
class TestInChromium:
    def test_it_shows_decisions_reasons_and_answers(self, view, place):
        a_days_work(place)
        page = view(store=place)
        assert "The chain is intact" in page.inner_text("#chain")
        assert " ".join(page.inner_text("#calls").split()) == "Calls 1 allowed 1 blocked 1 would block 3 asked"
        assert page.locator("#tools li :is(code, b)").all_inner_texts() == ["bash", "4", "shell", "1"]
        monitored, unanswered, declined, approved, blocked = visible_rows(page)
        assert "block monitored shell" in monitored
        assert unanswered.endswith("no answer recorded")
        assert declined.endswith("declined by reviewer")
        assert approved.endswith("approved by on-call planned")
        finding = Customs().preview("bash", BLOCKS).findings[0]
        assert finding.message in blocked
        assert finding.rule in page.inner_text("#rules")
        assert "monitored" not in blocked
        assert page.locator("#timeline rect.block.monitored").count() == 1
        assert place not in page.content()

    def test_search_needs_every_word_in_any_case(self, view):
        a_days_work()
        page = view()
        for words, matches in [("REVIEWER bash", 1), ("reviewer planned", 0), (".*", 0), ("bash", 4)]:
            page.fill("#search", words)
            assert (len(visible_rows(page)), page.inner_text("#matches")) == (matches, f"{matches} of 5 match")
        page.fill("#search", "")
        assert len(visible_rows(page)) == 5

    def test_a_filter_is_stated_and_keeps_the_answers(self, view):
        a_days_work()
        page = view("--decision", "ask")
        assert "Filtered: decision ask" in page.inner_text("header")
        assert len(visible_rows(page)) == 3
        assert "approved by on-call" in visible_rows(page)[-1]
        assert "No blocks or asks" in view("--tool", "absent").inner_text("#flagged")

    def test_an_approval_with_edits_answers_the_ask(self, view):
        with Customs(store="audit.db") as customs:
            question = Gate(customs).begin("bash", ASKS, call_id="call-1")
            question.answer(Approval(approved=True, by="reviewer"), edited_args={"command": "ls"})
        (row,) = visible_rows(view())
        assert row.endswith("approved with edits by reviewer")

    def test_it_reads_without_javascript_and_in_the_dark(self, view):
        a_days_work()
        page = view(java_script_enabled=False)
        assert len(visible_rows(page)) == 5
        assert page.is_visible("#timeline svg")
        assert page.is_hidden("#search")
        background = "getComputedStyle(document.body).backgroundColor"
        assert view(color_scheme="dark").evaluate(background) != view(color_scheme="light").evaluate(background)

    @pytest.mark.parametrize("bypass_csp", [False, True], ids=["as shipped", "escaping alone"])
    def test_hostile_text_stays_text(self, view, bypass_csp):
        for number, text in enumerate(HOSTILE):
            named = dict.fromkeys(("tool", "call_id", "conversation_id", "ruleset", "policy", "args_digest"), text)
            finding = dict.fromkeys(FINDING, text) | {"severity": "high"}
            detail = {"inspection": 2 * number + 1, "by": text, "reason": text, "refusal": text}
            write(
                body(**named, kind=text, decision="ask", findings=[finding], context={text: text}, args={text: text}),
                body(**named, kind="approval.refused", decision="allow", detail=detail),
            )
        with Customs(store="audit.db", record_args=True) as customs:
            for text in HOSTILE:
                customs.inspect(text, {text: text, **BLOCKS}, context={text: text})
        source = Path("audit.db").rename("<img src=x onerror=window.ran=1>.db").name
        page = view("--tool", "*", store=source, bypass_csp=bypass_csp)
        assert page.evaluate("window.ran") is None
        assert page.locator("img, base, plaintext, [onfocus], [onerror], body meta").count() == 0
        assert page.locator("script").count() == 1
        assert source in page.title()
        for text, row in zip(HOSTILE, reversed(visible_rows(page)), strict=False):
            assert row.count(text) >= 9
        page.fill("#search", "<plaintext>")
        assert len(visible_rows(page)) == 2
        assert HOSTILE[0] in view("--rule", HOSTILE[0], store=source, bypass_csp=bypass_csp).inner_text("header")

    def test_the_policy_stops_a_script_that_is_not_ours(self, view):
        write(body())
        page = view()
        report = Path("report.html")
        report.write_text(report.read_text().replace("<main>", "<main><script>window.ran=1</script>"))
        page.reload()
        assert page.evaluate("window.ran") is None
        assert "Content Security Policy" in view.noise.pop()

    def test_damage_is_loud_and_what_follows_it_is_still_shown(self, view, capsys):
        write(body(), body(), body(), body(tool="last"))
        tamper("UPDATE events SET body = x'ff00' WHERE sequence = 2")
        page = view(status=1)
        assert page.title().startswith("DAMAGED")
        assert "damaged at event 2" in page.inner_text(".damaged")
        assert "damaged at event 2" in capsys.readouterr().err
        assert len(visible_rows(page)) == 3

    def test_a_checkpoint_shows_a_cut_tail(self, view, capsys):
        write(body(), body())
        main(["keygen"])
        options = ("--checkpoint", "checkpoint.json", "--trusted", capsys.readouterr().out.strip())
        main(["audit", "checkpoint", "audit.db", "--key", "toolcustoms.key", "-o", "checkpoint.json"])
        assert "trusted checkpoint at event 2" in view(*options).inner_text("#chain")
        tamper("DELETE FROM events WHERE sequence = 2")
        assert "damaged at event 2" in view(*options, status=1).inner_text("#chain")
        assert "No checkpoint was given" in view().inner_text("#chain")

    def test_the_newest_rows_are_kept_and_the_rest_counted(self, view, monkeypatch):
        monkeypatch.setattr(summary, "MAX_ROWS", 2)
        write(*(body(tool=f"tool-{number}") for number in range(5)))
        page = view()
        assert page.locator("td:nth-child(3)").all_inner_texts() == ["tool-4", "tool-3"]
        assert "left out: 3" in page.inner_text("#extent")
        assert page.inner_text("#rules b") == "5"


def page_of(bodies, wanted=None):
    read = summarise(GENESIS, chained(bodies), wanted or EventFilter(), [], [])
    return read, render(read, source="audit.db", now=datetime.now(UTC))


@pytest.mark.parametrize(
    "text",
    ["", "[]", "[" * 100_000, body(version=2), body(at="2026-01-05"), body(at="0001-01-01T00:00+01:00"), body(tool=1)],
    ids=lambda text: text[:45],
)
def test_an_unreadable_event_in_an_intact_chain_is_reported(text):
    read, page = page_of([body(), text, body()])
    assert (bool(read.chain), read.unreadable, list(read.rows)) == (True, 1, [1, 3])
    assert "Do not rely on this trail" in page
    assert "The first is event 2" in page


def charted(ranking):
    return {name: {outcome.decision: count for outcome, count in counts.items()} for name, counts in ranking.top(9)}


def test_calls_results_and_definitions_are_counted_apart():
    allowed = {"decision": "allow", "findings": []}
    bodies = [body(**allowed), *2 * [body(subject="result")], *3 * [body(subject="definition", **allowed)], body()]
    overview = page_of(bodies)[0].overview
    totals = {subject: counts.total() for subject, counts in overview.totals.items()}
    assert totals == {"call": 2, "result": 2, "definition": 3}
    assert overview.timeline.totals().total() == 2
    assert charted(overview.tools) == {"bash (results)": {"block": 2}, "bash": {"block": 1}}
    assert charted(overview.rules) == {"d.rule (results)": {"block": 2}, "d.rule": {"block": 1}}


@pytest.mark.parametrize(
    ("policy", "severities", "expected"),
    [
        ({}, ["critical", "high", "medium", "low"], {"r.critical": {"block": 1}, "r.high": {"block": 1}}),
        ({}, ["medium", "low", "info"], {"r.medium": {"ask": 1}}),
        ({"preset": "strict"}, ["medium", "low"], {"r.medium": {"block": 1}}),
        ({"preset": "strict"}, ["low", "info"], {"r.low": {"ask": 1}}),
        ({"mode": "monitor"}, ["high", "medium", "low"], {"r.high": {"block": 1}}),
        ({"rules": {"r.high": {"mode": "monitor", "external": True}}}, ["high", "medium"], {"r.medium": {"ask": 1}}),
    ],
)
def test_a_rule_is_charted_only_with_the_decision_that_it_caused(policy, severities, expected):
    findings = [Finding(detector="r", rule=f"r.{each}", severity=each, message="why") for each in severities]
    customs, overview = Customs(policy=Policy(**policy), detectors=[lambda call: findings]), Overview()
    customs.inspect("tool", {})
    overview.add(*customs.audit_trail())
    assert charted(overview.rules) == expected


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@given(JSON)
@pytest.mark.slow
def test_any_value_in_any_field_still_gives_a_report(value):
    fields = [*json.loads(body()), "enforced", "context", "args", "detail", "call_id", "conversation_id"]
    detail = {"inspection": 1, "edited": True}
    bodies = [
        body(decision="ask"),
        *(body(**{name: value}) for name in fields),
        *(body(findings=[FINDING | {name: value}]) for name in (*FINDING, "enforced")),
        *(body(kind="approval.granted", detail=detail | {name: value}) for name in ("inspection", "by", "reason")),
    ]
    for wanted in (EventFilter(), EventFilter(tool="*", rule="*x", kind="*"), EventFilter(context={"a": "b"})):
        assert page_of(bodies, wanted)[1].encode().endswith(b"</html>\n")


def test_secrets_are_masked_and_controls_spelled_out():
    key = FAKE_KEYS["github_token"]
    _, page = page_of([body(tool="a\u202eb\0\ud800", args={"text": key}, findings=[FINDING | {"message": key}])])
    assert key not in page
    assert r"a\u202eb\x00" in page.encode().decode()


def test_a_read_that_fails_part_way_is_reported():
    write(*(body(args={"text": "x" * 500}) for _ in range(1500)))
    with Path("audit.db").open("r+b") as file:
        file.seek(Path("audit.db").stat().st_size // 4096 // 2 * 4096)
        file.write(b"\xff" * 8192)
    assert main(["audit", "report", "audit.db", "-o", "report.html"]) == 1
    assert "could not be read to its end" in Path("report.html").read_text()


@given(st.lists(st.datetimes(timezones=st.just(UTC))))
def test_the_timeline_loses_nothing_as_periods_merge(times):
    timeline, outcome = tallies.Timeline(), tallies.Outcome(Decision.BLOCK, True)
    for at in times:
        timeline.add(at, outcome)
    periods = dict(timeline.periods())
    assert len(periods) <= tallies.MAX_PERIODS
    expected = Counter(max(start for start in periods if start <= at) for at in times)
    assert {start: counts[outcome] for start, counts in periods.items() if counts} == expected


@pytest.mark.slow
def test_memory_stops_growing_and_a_late_noisy_tool_still_leads(monkeypatch):
    monkeypatch.setattr(summary, "MAX_ROWS", 50)
    monkeypatch.setattr(tallies, "MAX_NAMES", 50)

    def peak(count):
        start = datetime(2026, 1, 1, tzinfo=UTC)
        tools = ("noisy" if number > count - 20 else f"tool-{count}-{number}" for number in range(count))
        tracemalloc.start()
        read, page = page_of(body(tool=tool, at=str(start + timedelta(hours=n))) for n, tool in enumerate(tools))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert read.overview.tools.top(1)[0][0] == "noisy"
        assert "lower bounds" in page
        return size

    small = peak(2500)
    assert peak(7500) < 1.5 * small


def test_a_report_replaces_a_report_and_is_private(capsys):
    write(body())
    Path("report.html").write_text("old")
    assert main(["audit", "export", "audit.db", "-o", "export.jsonl"]) == 0
    assert main(["audit", "report", "export.jsonl", "-o", "report.html"]) == 0
    assert stat.S_IMODE(Path("report.html").stat().st_mode) == 0o600
    assert main(["audit", "report", "absent.db", "-o", "report.html"]) == 64
    assert "intact: 1 event<" in Path("report.html").read_text()
    assert main(["audit", "report", "audit.db"]) == 0
    assert capsys.readouterr().out.startswith("<!doctype html>")


def test_a_report_never_replaces_a_pipe():
    write(body())
    os.mkfifo("pipe")
    assert main(["audit", "report", "audit.db", "-o", "pipe"]) == 64
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize("output", ["audit.db", "./audit.db", "link.db", "audit.db-wal", "audit.db.key"])
def test_a_report_never_replaces_the_store(output, capsys):
    a_days_work()
    Path("link.db").symlink_to("audit.db")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["audit", "report", "audit.db", "-o", output]) == 64
    assert "part of the trail" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
