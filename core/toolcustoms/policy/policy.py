"""`Policy`: what a user allows, and the decision that follows from it."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from toolcustoms.detectors.catalogue import CONVERSATION, POLICY, TRUST, ids_of
from toolcustoms.limits import Limits
from toolcustoms.policy.approvers import Approvers
from toolcustoms.policy.budgets import Meter
from toolcustoms.policy.constraints import CANNOT_EVALUATE, Context
from toolcustoms.policy.files import PolicySource, read_policy_file
from toolcustoms.policy.plan import ToolPlan, only_reads
from toolcustoms.policy.remedies import remedy_for
from toolcustoms.policy.tracking import Tracking
from toolcustoms.reading.call import NO_BRIEFING, Briefing, ToolCall
from toolcustoms.reading.redaction import Redaction
from toolcustoms.reading.value import Path as Place
from toolcustoms.records import Decision, Finding, Record, Severity, Subject

_THRESHOLDS = {"default": (Severity.HIGH, Severity.MEDIUM), "strict": (Severity.MEDIUM, Severity.LOW)}
_MAX_CACHED_TOOLS = 4096
_DEFAULT_TRACKING = Tracking()
_NO_MODES: frozenset[str] = frozenset()


class Ruling(NamedTuple):
    decision: Decision
    enforced: bool
    findings: list[Finding]


class _Details(NamedTuple):
    """What a policy has beyond its thresholds."""

    plan: Callable[[str], ToolPlan]
    """Worked out once for each tool name, so the size of a policy does not slow its calls."""
    own_rules: Callable[[ToolCall], list[Finding]]
    rule_modes: Mapping[str, str]
    monitors: bool
    tracking: Tracking
    meters: Sequence[Meter]


@dataclass(frozen=True, kw_only=True)
class Policy(Record):
    """The keywords are the keys of the policy file, and take the same values. Raises `PolicyError` if one is wrong."""

    version: int = 1
    preset: str = "default"
    block_at: Severity | str | None = None
    ask_at: Severity | str | None = None
    mode: str = "enforce"
    unlisted: str = "inspect"
    base: str | os.PathLike[str] | None = None
    ignore: Sequence[str] = field(default=(), hash=False)
    conversation: Mapping[str, Any] = field(default_factory=dict, hash=False)
    rules: Mapping[str, Any] = field(default_factory=dict, hash=False)
    tools: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)
    budgets: Mapping[str, Any] | None = field(default=None, hash=False)

    def __post_init__(self) -> None:
        given = {item.name: value for item in fields(self) if (value := getattr(self, item.name)) is not None}
        # The presets are built on import, which must not load the validator.
        if _is_preset(given):
            self._fill({}, None)
        else:
            self._fill(*_validated(given, PolicySource()))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, base: str | os.PathLike[str] | None = None) -> Self:
        """Reads a YAML file, or a JSON file if the name ends in `.json`. `base` is for a file that sets none."""
        document, source = read_policy_file(Path(path))
        if base is not None and isinstance(document, Mapping):
            document = {"base": base, **document}
        policy = cls()
        policy._fill(*_validated(document, source))
        return policy

    def _fill(self, values: Mapping[str, Any], details: _Details | None) -> None:
        """Ends its construction. It is frozen from here on."""
        self._details: _Details | None
        block_at, ask_at = _THRESHOLDS[values.get("preset", self.preset)]
        for name, value in {"block_at": block_at, "ask_at": ask_at, **values, "_details": details}.items():
            object.__setattr__(self, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self.to_dict()), ()

    def to_dict(self) -> dict[str, Any]:
        """The policy as a JSON document that `load` accepts."""
        return {name: value for name, value in Record.to_dict(self).items() if value is not None}

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of `to_dict()` as compact JSON with sorted keys."""
        return hashlib.sha256(json.dumps(self.to_dict(), sort_keys=True, separators=(",", ":")).encode()).hexdigest()

    @property
    def monitors(self) -> bool:
        """Whether the policy, or any tool or rule in it, is only monitored."""
        return self._details is not None and self._details.monitors

    # What follows serves the engine. It is not a public interface.

    @property
    def tracking(self) -> Tracking:
        return self._details.tracking if self._details else _DEFAULT_TRACKING

    def trust_in_results(self, tool: str) -> str | None:
        return self._details.plan(tool).results if self._details else None

    def has_allow_lists(self, tool: str) -> bool:
        return bool(self._details and self._details.plan(tool).allow_lists)

    def permitted(self, call: ToolCall, context: Context) -> Callable[[Place], bool]:
        """Says whether the value at a place has passed an allow-list: `hosts`, `domains` or `one_of`."""
        checks = self._details.plan(call.tool.name).allow_lists if self._details else ()
        passed = [check.argument for check in checks if check.passes(call, context)]
        return lambda place: any(argument.covers(place) for argument in passed)

    def bounds(self, call: ToolCall, context: Context) -> bool:
        return bool(self._details and self._details.plan(call.tool.name).bounds(call, context))

    def approvers(self, tool: str, context: Context) -> list[Approvers]:
        entries = self._details.plan(tool).approvers if self._details else ()
        return [Approvers.of(each.roles or (), [key.context for key in each.other_than], context) for each in entries]

    def meters(self, tool: str | None = None) -> list[Meter]:
        """The limits of the budgets that cover `tool`, or of them all."""
        return [each for each in self._details.meters if tool is None or each.covers(tool)] if self._details else []

    def redaction(self, tool: str, limits: Limits) -> Redaction | None:
        plan = self._details.plan(tool) if self._details else None
        return Redaction(plan.redacted, plan.own_patterns, limits) if plan and plan.redacted else None

    def only_reads(self, call: ToolCall) -> bool:
        return self._details.plan(call.tool.name).only_reads(call) if self._details else only_reads(call)

    def enforces(self, tool: str, rule: str, mode: str | None = None) -> bool:
        """Whether a rule of the policy's own is enforced for this tool. `mode` is that of a budget."""
        modes = self._details.plan(tool).modes if self._details else _NO_MODES
        return self._enforces(modes | {mode} if mode else modes, rule)

    def briefing(self, tool: str) -> Briefing:
        """What the reader needs to know before it reads a call to `tool`."""
        return self._details.plan(tool).briefing if self._details else NO_BRIEFING

    def rule_on(self, tool: str, call: ToolCall | None, found: list[Finding], context: Context) -> Ruling:
        """Adds the policy's own findings to the detectors', and decides."""
        if self._details is None and not found:
            return Ruling(Decision.ALLOW, True, found)
        details, tool_modes, ignored = self._details, _NO_MODES, set[Finding]()
        if details is not None:
            plan = details.plan(tool)
            tool_modes = plan.modes
            if call is not None:
                found = found + details.own_rules(call)
            if found:
                ignored = plan.ignored(found, call)
            if call is not None and call.subject is Subject.CALL:
                found = [*found, *plan.findings(call, context)]
        worst = {True: Decision.ALLOW, False: Decision.ALLOW}  # by whether it is enforced
        findings = []
        for finding in found:
            if finding in ignored:
                finding = replace(finding, severity=Severity.INFO, message=f"ignored by the policy: {finding.message}")
            elif (decision := self._decision_for(finding)) is not Decision.ALLOW:
                enforced = self._enforces(tool_modes, *ids_of(finding))
                worst[enforced] = max(worst[enforced], decision)
                finding = replace(finding, enforced=enforced, remedy=finding.remedy or remedy_for(finding, tool, call))
            findings.append(finding)
        if worst[True] is not Decision.ALLOW:
            return Ruling(worst[True], True, findings)
        return Ruling(worst[False], worst[False] is Decision.ALLOW and self._enforces(tool_modes), findings)

    def stops(self, finding: Finding) -> bool:
        return self._decision_for(finding) is not Decision.ALLOW

    def _decision_for(self, finding: Finding) -> Decision:
        # These ask or block as they were configured to, whatever the thresholds are.
        is_fixed = finding.detector in (POLICY, CONVERSATION, TRUST)
        block_at, ask_at = _THRESHOLDS["default"] if is_fixed else (self.block_at, self.ask_at)
        if finding.severity >= str(block_at):
            return Decision.BLOCK
        return Decision.ASK if finding.severity >= str(ask_at) else Decision.ALLOW

    def _enforces(self, tool_modes: frozenset[str], *ids: str) -> bool:
        """A mode set on a tool or a rule beats the policy's, and where those two differ, enforce wins."""
        if self._details is None or not self._details.monitors:
            return True
        if CANNOT_EVALUATE in ids:  # it stands in for whichever constraint could not be checked
            ids += tuple(
                id for id, mode in self._details.rule_modes.items() if id.startswith("policy.") and mode == "enforce"
            )
        modes = tool_modes.union(self._details.rule_modes[id] for id in ids if id in self._details.rule_modes)
        return "enforce" in (modes or {self.mode})


def _validated(document: Any, source: PolicySource) -> tuple[dict[str, Any], _Details]:
    """A policy's fields in their normal form, and its details. Raises `PolicyError`."""
    from toolcustoms.policy.own_rules import OwnRules
    from toolcustoms.policy.schema import validate

    parsed = validate(document, source)
    values = parsed.model_dump(mode="json", exclude_defaults=True)
    values |= parsed.model_dump(include={"preset", "mode", "unlisted", "block_at", "ask_at"}, exclude_none=True)
    modes = {id: entry.mode for id, entry in parsed.rules.items() if entry.mode}
    conversation = parsed.conversation
    own_modes = [entry.mode for entry in parsed.tools.values()] + [entry.mode for entry in parsed.budgets.values()]
    return values | {"ignore": tuple(parsed.ignore)}, _Details(
        plan=lru_cache(_MAX_CACHED_TOOLS)(partial(ToolPlan, parsed, source, set())),
        own_rules=OwnRules(parsed, source).findings,
        rule_modes=modes,
        tracking=Tracking(conversation.enabled, conversation.user == "trusted", conversation.ttl_seconds),
        monitors="monitor" in (parsed.mode, *modes.values(), *own_modes),
        meters=[
            Meter(name, measure, entry, source) for name, entry in parsed.budgets.items() for measure in entry.measures
        ],
    )


def _is_preset(document: Mapping[str, Any]) -> bool:
    defaults = {"version": 1, "mode": "enforce", "unlisted": "inspect"}
    empty: dict[str, Any] = {"ignore": (), "conversation": {}, "rules": {}, "tools": {}}
    return any(document == {**defaults, **empty, "preset": preset} for preset in _THRESHOLDS)


DEFAULT_POLICY = Policy()
STRICT_POLICY = Policy(preset="strict")
