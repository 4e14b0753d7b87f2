"""Sends events to OpenTelemetry. Needs the `otel` extra."""

from __future__ import annotations

from opentelemetry import metrics, trace

from toolcustoms.audit.events import Event

__all__ = ["OpenTelemetryListener"]


class OpenTelemetryListener:
    """For `customs.on(...)`: a span under the current one for each event, and the counter `toolcustoms.events`.

    It sends names, decisions and rule ids, and never arguments or context.
    """

    def __init__(
        self,
        *,
        tracer_provider: trace.TracerProvider | None = None,
        meter_provider: metrics.MeterProvider | None = None,
    ) -> None:
        self._tracer = trace.get_tracer("toolcustoms", tracer_provider=tracer_provider)
        meter = metrics.get_meter("toolcustoms", meter_provider=meter_provider)
        self._counter = meter.create_counter("toolcustoms.events", unit="{event}", description="Audit events by kind")

    def __call__(self, event: Event) -> None:
        # Only attributes with few values go on the counter: a model can invent any tool name.
        self._counter.add(1, {"toolcustoms.kind": event.kind, "toolcustoms.enforced": event.enforced})
        attributes = {
            "gen_ai.tool.name": event.tool,
            "gen_ai.tool.call.id": event.call_id,
            "gen_ai.conversation.id": event.conversation_id,
            "toolcustoms.sequence": event.sequence,
            "toolcustoms.subject": event.subject and event.subject.value,
            "toolcustoms.decision": event.decision and event.decision.value,
            "toolcustoms.enforced": event.enforced,
            "toolcustoms.risk_score": event.risk_score,
            "toolcustoms.rules": list(dict.fromkeys(finding.rule for finding in event.findings)) or None,
        }
        given = {name: value for name, value in attributes.items() if value is not None}
        self._tracer.start_span(f"toolcustoms {event.kind}", attributes=given).end()
