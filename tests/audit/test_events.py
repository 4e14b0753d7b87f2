import logging
from contextlib import suppress

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.fake_keys import FAKE_KEYS
from toolcustoms import DEFAULT_POLICY, STRICT_POLICY, Approval, CallNotApproved, Customs, guard
from toolcustoms.otel import OpenTelemetryListener

PUSH = {"command": "git push --force"}


@pytest.mark.parametrize("fails", [False, True])
def test_an_approval_and_how_the_call_ended_are_events(fails):
    customs = Customs()

    @guard(customs, tool="bash", on_ask=lambda request: Approval(approved=True, by="operator"))
    def shell(command):
        return 1 / (not fails)

    with suppress(ZeroDivisionError):
        shell(**PUSH)
    asked, granted, finished = customs.audit_trail()
    assert (granted.kind, granted.detail) == ("approval.granted", {"inspection": asked.sequence, "by": "operator"})
    assert (finished.kind, finished.detail["outcome"]) == ("call.finished", "raised" if fails else "returned")


def test_a_refusal_and_a_policy_change_are_events():
    customs = Customs()
    with pytest.raises(CallNotApproved):
        customs.enforce(
            "bash", PUSH, on_ask=lambda request: Approval(approved=False, by="operator", reason="not today")
        )
    customs.set_policy(STRICT_POLICY)
    _, refused, changed = customs.audit_trail()
    assert refused.detail == {"inspection": 1, "by": "operator", "refusal": "declined", "reason": "not today"}
    assert (changed.policy, changed.detail) == (STRICT_POLICY.digest, {"previous": DEFAULT_POLICY.digest})
    assert customs.stats().inspections == 1


@pytest.mark.parametrize("record_args", [False, True])
def test_arguments_are_kept_only_on_request_and_masked(tmp_path, record_args):
    args = {"note": f"ordinary words {FAKE_KEYS['github_token']}", "password": "hunter-two", "odd": float("nan")}
    args["argv"] = ["login", "--password", "hunter-three"]
    with Customs(store=tmp_path / "audit.db", record_args=record_args) as customs:
        customs.inspect("save", args)
        [event] = customs.audit_trail()
    stored = (tmp_path / "audit.db").read_bytes().decode("latin-1")
    assert FAKE_KEYS["github_token"] not in stored and "hunter" not in stored
    assert ("ordinary words" in stored) == record_args
    assert event.args == (
        {
            "note": "ordinary words [secret]",
            "password": "[secret]",
            "odd": "nan",
            "argv": ["login", "--password", "[secret]"],
        }
        if record_args
        else None
    )


def test_the_digest_depends_on_a_key():
    def digest(**options):
        customs = Customs(**options)
        customs.inspect("unlock", {"pin": 1234})
        return customs.audit_trail()[0].args_digest

    assert digest() != digest()
    assert digest(digest_key=b"k" * 32) == digest(digest_key=b"k" * 32)


def test_the_log_gets_one_escaped_line_for_a_block(caplog):
    with caplog.at_level(logging.INFO, "toolcustoms.audit"):
        Customs().inspect("bash\nforged", {"command": "rm -rf /"})
        Customs().inspect("ping", {})
    [line] = caplog.messages
    assert "inspect.block" in line and "\n" not in line


def test_opentelemetry_gets_a_span_and_a_count():
    spans, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(spans))
    customs = Customs(record_args=True)
    customs.on(OpenTelemetryListener(tracer_provider=tracers, meter_provider=MeterProvider(metric_readers=[reader])))
    with tracers.get_tracer("app").start_as_current_span("agent"):
        customs.inspect("bash", PUSH)
    ours, agent = spans.get_finished_spans()
    assert (ours.name, ours.parent.span_id) == ("toolcustoms inspect.ask", agent.context.span_id)
    assert ours.attributes["toolcustoms.rules"] == ("shell.destructive-git",)
    assert "--force" not in ours.to_json()
    [point] = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics[0].data.data_points
    assert (point.value, point.attributes["toolcustoms.kind"]) == (1, "inspect.ask")
