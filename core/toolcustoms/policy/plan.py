"""All that a policy says about one tool. Every matching entry applies, so their order never matters."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from toolcustoms.detectors.catalogue import ids_of
from toolcustoms.policy.arguments import ArgumentPath, given
from toolcustoms.policy.constraints import CANNOT_EVALUATE, ArgumentCheck, Context
from toolcustoms.policy.files import PolicySource
from toolcustoms.policy.findings import own_finding
from toolcustoms.reading.call import Briefing, ToolCall
from toolcustoms.reading.impact import deeds_of
from toolcustoms.reading.impact.certainty import UNKNOWN_TOOL, uncertain_parts
from toolcustoms.reading.masking import label
from toolcustoms.reading.names import names_tool
from toolcustoms.reading.patterns import Pattern
from toolcustoms.reading.redaction import PLACEHOLDER
from toolcustoms.reading.value import Path, format_path
from toolcustoms.records import Effect, Finding, Impact, Role

if TYPE_CHECKING:
    from toolcustoms.policy.schema import PolicyDocument

_log = logging.getLogger("toolcustoms")


class ToolPlan:
    def __init__(self, policy: PolicyDocument, source: PolicySource, warned: set[tuple[str, str]], tool: str) -> None:
        self._tool, self._source, self._warned = tool, source, warned
        self._entries = {glob: entry for glob, entry in policy.tools.items() if names_tool(glob, tool)}
        entries = self._entries.values()
        # "*" applies to every tool and names none, or one shared constraint would switch `unlisted` off.
        self._unlisted = "inspect" if self._entries.keys() - {"*"} else policy.unlisted
        self._checks = [
            (("tools", glob, "args", name, index), ArgumentCheck(ArgumentPath(name), constraint, policy.base))
            for glob, entry in self._entries.items()
            for name, tiers in entry.args.items()
            for index, constraint in enumerate(tiers)
        ]
        self._listed = {glob: list(map(ArgumentPath, entry.args)) for glob, entry in self._entries.items()}
        self._dialects = [
            (check.argument, check.constraint.dialect) for _, check in self._checks if check.constraint.dialect
        ]
        self._roles = [
            (check.argument, role) for _, check in self._checks for role in (check.constraint.role, check.role) if role
        ]
        self._ignored = frozenset(policy.ignore).union(*(entry.ignore for entry in entries))
        self.modes = frozenset(entry.mode for entry in entries if entry.mode)
        self.results = max((entry.results for entry in entries if entry.results), default=None)  # "untrusted" wins
        self.approvers = [entry.approvers for entry in entries if entry.approvers is not None]
        self.redacted = frozenset[str]().union(*(entry.redact for entry in entries))
        self.own_patterns = {
            id: Pattern(rule.pattern) for id, rule in policy.rules.items() if id in self.redacted and rule.pattern
        }
        self._redacts_anywhere = any(entry.redact for entry in policy.tools.values())
        self.allow_lists = [check for _, check in self._checks if check.is_allow_list]
        bounds = [frozenset(entry.effects) for entry in entries if entry.effects is not None]
        self.briefing = Briefing(
            roles=self._roles_at if self._roles else None,
            effects=frozenset.intersection(*bounds) if bounds else None,
            impact=max((entry.impact for entry in entries if entry.impact), default=None),
        )

    def bounds(self, call: ToolCall, context: Context) -> bool:
        """Whether the policy constrains this call's values, and they all pass."""
        checks = [check for _, check in self._checks if check.is_constraining]
        passed = [name for name, value in call.args.items() if value is not None]
        applies = any(check.argument.names(name) for check in checks for name in passed)
        return applies and all(check.passes(call, context) for check in checks)

    def only_reads(self, call: ToolCall) -> bool:
        own = self._entries.get(self._tool)
        return only_reads(call, self._dialect_at, is_named=own is not None and own.effects == [Effect.READ])

    def _roles_at(self, path: Path) -> frozenset[Role]:
        return frozenset(role for argument, role in self._roles if argument.covers(path))

    def _dialect_at(self, path: Path) -> str | None:
        """Where two entries disagree, every dialect could apply."""
        inside = [path[start:] for start in range(len(path))]  # it may be in a JSON string
        dialects = {dialect for argument, dialect in self._dialects if any(map(argument.covers, inside))}
        return dialects.pop() if len(dialects) == 1 else None

    def ignored(self, findings: list[Finding], call: ToolCall | None) -> set[Finding]:
        ignored = {finding for finding in findings if not self._ignored.isdisjoint(ids_of(finding))}
        for _, check in self._checks:
            if (ids := check.constraint.ignore) and call is not None and call.subject == "call":
                inside, outside = {check.argument.text}, set[str]()
                for value in call.values:
                    (inside if check.argument.covers(value.path) else outside).add(value.where)
                # A key with a dot in it can spell another argument's path.
                inside -= outside
                ignored.update(f for f in findings if f.where in inside and not set(ids).isdisjoint(ids_of(f)))
        return ignored

    def findings(self, call: ToolCall, context: Context) -> Iterator[Finding]:
        if self._unlisted != "inspect":
            message, permit = "the policy does not list this tool", f"add `{json.dumps(self._tool)}: {{}}`"
            yield self._finding("policy.unlisted-tool", self._unlisted, message, (), ("tools",), permit)
        for glob, entry in self._entries.items():
            if entry.decision != "allow":
                message = f"the policy {'blocks' if entry.decision == 'block' else 'asks for'} this tool"
                place = ("tools", glob, "decision")
                yield self._finding("policy.decision", entry.decision, message, (), place, "remove it")
            if entry.unlisted_args != "inspect":
                yield from self._unlisted_arguments(call, glob, entry.unlisted_args)
        if self.briefing.effects is not None:
            yield from self._uncertain_effects(call, self.briefing.effects)
        if self._redacts_anywhere:
            yield from self._placeholders(call)
        for at, check in self._checks:
            if (check.is_constraining or check.role) and not check.constraint.required:
                self._warn_if_idle(at, check.argument, call)
            for key, rule, path, message, permit in check.breaches(call, context):
                yield self._finding(rule, check.constraint.otherwise, message, path, (*at, key), permit)

    def _unlisted_arguments(self, call: ToolCall, glob: str, decision: str) -> Iterator[Finding]:
        message, place = "the policy does not list this argument", ("tools", glob, "args")
        for name, value in call.args.items():
            if value is not None and not any(path.names(name) for path in self._listed[glob]):
                permit = f"add `{json.dumps(name)}: {{}}`"
                yield self._finding("policy.unlisted-argument", decision, message, (name,), place, permit)

    def _placeholders(self, call: ToolCall) -> Iterator[Finding]:
        places = [value.path for value in call.values if not value.decoded and PLACEHOLDER.search(value.text)]
        if places and any(deed.act.impact > Impact.SCRATCH for deed in deeds_of(call)):
            message = "it holds the placeholder of a redacted value, and could put that in place of the real one"
            permit = "leave that part out of the call, or take its kind out of `redact`"
            yield from (self._finding("policy.placeholder", "ask", message, at, ("tools",), permit) for at in places)

    def _uncertain_effects(self, call: ToolCall, granted: frozenset[Effect]) -> Iterator[Finding]:
        globs = [glob for glob, entry in self._entries.items() if entry.effects is not None]
        for path, why in uncertain_parts(call, granted, self._dialect_at, is_named=self._tool in globs):
            permit = "correct the call, or widen `effects`"
            if why == UNKNOWN_TOOL:
                permit = f"add `{json.dumps(self._tool)}: {{impact: read}}`"
            message, place = f"`effects` cannot be checked: {why}", ("tools", globs[0], "effects")
            yield self._finding(CANNOT_EVALUATE, "block", message, path, place, permit)

    def _warn_if_idle(self, at: Path, argument: ArgumentPath, call: ToolCall) -> None:
        # An entry for every tool is expected to miss some, so it warns of the first only.
        subject = "*" if at[1] == "*" else self._tool, argument.text
        if subject not in self._warned and argument.is_taken_by(call) is False and not given(argument.find_in(call)):
            self._warned.add(subject)
            message = "%s: the tool %r has no argument %r, so this constraint checked nothing; correct the name"
            _log.warning(message, label(self._source.place(at), 1000), label(self._tool), label(argument.text))

    def _finding(self, rule: str, decision: str, message: str, path: Path, place: Path, permit: str) -> Finding:
        return own_finding(rule, decision, message, format_path(path), f"{self._source.place(place)}: {permit}")


def only_reads(
    call: ToolCall, dialect_at: Callable[[Path], str | None] = lambda path: None, *, is_named: bool = False
) -> bool:
    """Whether that is known. `is_named` says that the policy gives this very tool `effects: [read]`."""
    is_certain = not any(uncertain_parts(call, frozenset({Effect.READ}), dialect_at, is_named=is_named))
    allowed = (Impact.READ, Impact.UNKNOWN) if is_named else (Impact.READ,)
    return is_certain and all(deed.act.impact in allowed for deed in deeds_of(call))
