"""A policy's own pattern rules, and the rule ids that it refers to."""

from __future__ import annotations

from collections.abc import Iterator

from toolcustoms.detectors.catalogue import CATALOGUE, ENGINE, POLICY, POLICY_RULES
from toolcustoms.detectors.interface import Rule
from toolcustoms.policy.files import PolicySource
from toolcustoms.policy.schema import PolicyDocument, RuleEntry, suggestion
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.names import names_tool
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.redaction import KINDS
from toolcustoms.reading.value import Path
from toolcustoms.records import Finding

DETECTOR = "policy.rules"

# A constraint is changed or removed, not ignored, and no policy makes an unchecked call clean.
_BUILT_IN = {DETECTOR}.union(*((rule.id, rule.detector) for rule in CATALOGUE if rule.detector not in (POLICY, ENGINE)))
_CONSTRAINT_RULES = {rule.id for rule in POLICY_RULES}
_RESERVED = ("policy.", "engine.")


class OwnRules:
    """Raises `PolicyError` for an example that fails, and for an id that names nothing."""

    def __init__(self, policy: PolicyDocument, source: PolicySource) -> None:
        self._rules: dict[Rule, RuleEntry] = {}
        for id, entry in policy.rules.items():
            if entry.pattern is not None:
                self._rules[_checked_rule(id, entry, source)] = entry
            elif extra := entry.model_fields_set - {"mode", "external"}:
                raise source.error(("rules", id, min(extra)), "belongs to a rule of your own, which needs a pattern")
        self._patterns = PatternSet({rule: entry.pattern or "" for rule, entry in self._rules.items()})
        known = _BUILT_IN | {id for id, entry in policy.rules.items() if entry.pattern or entry.external}
        for path, id in _references(policy):
            if id not in known and not (path[0] == "rules" and id in _CONSTRAINT_RULES):
                is_ours = id.startswith(("engine.", "policy."))
                advice = (
                    "engine and policy rules cannot be ignored" if is_ours else suggestion(id, known, list_all=False)
                )
                raise source.error(path, f"unknown rule or detector {id!r}; {advice}")
        kinds = [*KINDS, *(rule.id for rule in self._rules)]
        for name, tool in policy.tools.items():
            for index, kind in enumerate(tool.redact):
                if kind not in kinds:
                    raise source.error(("tools", name, "redact", index), f"unknown {kind!r}; {suggestion(kind, kinds)}")

    def findings(self, call: ToolCall) -> list[Finding]:
        if not self._rules:
            return []
        return [
            rule.at(value)
            for value in call.texts
            for rule in self._patterns.matching(value.data)
            if call.subject in (entry := self._rules[rule]).subjects
            and (entry.roles is None or not value.roles.isdisjoint(entry.roles))
            and any(names_tool(glob, call.tool.name) for glob in entry.tools)
        ]


def _checked_rule(id: str, entry: RuleEntry, source: PolicySource) -> Rule:
    if id in _BUILT_IN or id.startswith(_RESERVED):
        raise source.error(("rules", id), "this id is taken; give your rule its own, such as ours.production")
    if not entry.hits:
        raise source.error(("rules", id), "add `hits`: at least one example that the pattern must match")
    pattern = PatternSet({id: entry.pattern or ""})
    for key, examples, problem in (("hits", entry.hits, "does not match"), ("misses", entry.misses, "matches")):
        for index, example in enumerate(examples):
            if bool(pattern.matching(utf8(example))) != (key == "hits"):
                raise source.error(("rules", id, key, index), f"the pattern {problem} {example!r}; correct one of them")
    return Rule(
        detector=DETECTOR, id=id, severity=entry.severity, message=entry.message, hits=entry.hits, misses=entry.misses
    )


def _references(policy: PolicyDocument) -> Iterator[tuple[Path, str]]:
    for id in policy.rules:
        yield ("rules", id), id
    ignores: dict[Path, list[str]] = {(): policy.ignore}
    ignores |= {("tools", name): entry.ignore for name, entry in policy.tools.items()}
    ignores |= {path: constraint.ignore for path, constraint in policy.constraints()}
    for path, ids in ignores.items():
        for index, id in enumerate(ids):
            yield (*path, "ignore", index), id
