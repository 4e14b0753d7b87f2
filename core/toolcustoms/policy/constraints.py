"""Checks one argument against one constraint. What cannot be evaluated never passes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from toolcustoms.policy.arguments import ArgumentPath, Gap, holds_a_secret, items_in
from toolcustoms.policy.context_limits import as_list, exact_folders, exact_hosts, from_context
from toolcustoms.policy.destinations import host_matches, recipient_domains, url_host
from toolcustoms.policy.folders import contains, may_contain, readings, segments, spelled
from toolcustoms.policy.programs import programs_in
from toolcustoms.policy.tables.names import table_name, written
from toolcustoms.reading.call import ToolCall
from toolcustoms.reading.documents import opened_json
from toolcustoms.reading.masking import mask
from toolcustoms.reading.patterns import PatternSet, utf8
from toolcustoms.reading.roles import RUN_ROLES
from toolcustoms.reading.sql.tokens import family_of
from toolcustoms.reading.strict_patches import strict_paths
from toolcustoms.reading.value import Path
from toolcustoms.records import Role

if TYPE_CHECKING:
    from toolcustoms.policy.schema import Constraint

Context = Mapping[str, Any]
CANNOT_EVALUATE = "policy.cannot-evaluate"

_UNCLEAR_PATCH: Any = object()
_GAPS = {
    Gap.ABSENT: "the policy requires it, and it is left out",
    Gap.DEFAULTED: "it is left out, so the tool would use its own default; pass it",
    Gap.REQUIRED: "it is required and left out",
    Gap.WRONG_SHAPE: "it does not have the shape that the policy's path expects",
    Gap.UNNAMED: "the arguments are not a mapping, nor the JSON text of an object with each key given once",
    Gap.UNCLEAR_JSON: "it is inside JSON text that is malformed or repeats a key",
}


class Breach(NamedTuple):
    key: str
    rule: str
    path: Path
    message: str
    """Never holds the value, since it goes into the audit trail."""
    permit: str
    """The change to the constraint that would let this value pass."""


class Failure(NamedTuple):
    message: str
    wanted: Any
    """What the constraint would have to include or be."""


class ArgumentCheck:
    def __init__(self, argument: ArgumentPath, constraint: Constraint, base: str | None) -> None:
        self.argument = argument
        self.constraint = constraint
        self.role = Role.SQL if constraint.dialect else constraint.role
        self._base = constraint.base or base
        within = constraint.within
        self._within = [segments(folder, self._base) for folder in within] if isinstance(within, list) else within
        self._family = family_of(constraint.dialect or "")
        self._tables = {table_name(table, self._family) for table in constraint.tables or ()}
        self._not_within = [segments(folder, self._base) for folder in constraint.not_within or ()]
        self._pattern = PatternSet({True: rf"\A(?:{constraint.pattern})\z"})
        tests: dict[str, Callable[[Any, Context], Failure | None]] = {
            "within": self._test_within,
            "not_within": self._test_not_within,
            "hosts": self._test_hosts,
            "domains": self._test_domains,
            "one_of": self._test_one_of,
            "pattern": self._test_pattern,
            "min": self._test_min,
            "max": self._test_max,
            "programs": self._test_programs,
            "tables": self._test_tables,
        }
        self._tests = {key: test for key, test in tests.items() if getattr(constraint, key) is not None}

    @property
    def is_constraining(self) -> bool:
        return bool(self._tests)

    @property
    def is_allow_list(self) -> bool:
        # `{context: KEY}` counts, since it never yields a `*`.
        hosts = [*(self.constraint.hosts or ()), *(self.constraint.domains or ())]
        return self.constraint.one_of is not None or (bool(hosts) and "*" not in hosts)

    def passes(self, call: ToolCall, context: Context) -> bool:
        return next(self.breaches(call, context), None) is None

    def breaches(self, call: ToolCall, context: Context) -> Iterator[Breach]:
        required = self.constraint.required
        if not (self._tests or required):
            if self.role in RUN_ROLES:  # text that will run must be found, or no detector would read it in its role
                for path, node in self.argument.find_in(call):
                    if node in (Gap.UNNAMED, Gap.UNCLEAR_JSON):
                        yield _cannot_evaluate("dialect" if self.constraint.dialect else "role", path, _GAPS[node])
            return
        opened: Callable[[str], Any] | None = None
        for path, node in self.argument.find_in(call):
            if isinstance(node, Gap):
                if node is not Gap.ABSENT:
                    yield _cannot_evaluate(next(iter(self._tests), "required"), path, _GAPS[node])
                elif required:
                    yield Breach("required", CANNOT_EVALUATE, path, _GAPS[node], "pass it, or remove `required`")
                continue
            for key, test in self._tests.items():
                # A list is one command line to `programs`, and so many values to the rest.
                values = [(path, (call, path, node))] if key == "programs" else items_in(node, path)
                for place, value in _with_patched_paths(call, values) if key.endswith("within") else values:
                    try:
                        failure = test(value, context)
                    except ValueError as error:
                        yield _cannot_evaluate(key, place, str(error))
                        continue
                    if failure:
                        opened = opened or cache(opened_json)
                        source = node if key == "programs" else value
                        hidden = holds_a_secret(call.args, place, opened) or _reveals(failure.wanted, source)
                        permit = self._permit(key, None if hidden else failure.wanted)
                        yield Breach(key, f"policy.{key.replace('_', '-')}", place, failure.message, permit)

    def _permit(self, key: str, wanted: Any) -> str:
        current = getattr(self.constraint, key)
        if isinstance(current, dict):
            return f"correct the call or the context's {current['context']!r}, or change `{key}`"
        if wanted is None:
            return f"change or remove `{key}`"
        return f"`{key}: {json.dumps([*current, wanted] if isinstance(current, list) else wanted)}`"

    def _test_within(self, value: Any, context: Context) -> Failure | None:
        folders = _limit(self._within, context, partial(exact_folders, base=self._base))
        for place in sorted(readings(_text(value), self._base)):
            if not any(contains(folder, place) for folder in folders):
                return Failure("the path is outside the allowed folders", spelled(place))
        return None

    def _test_not_within(self, value: Any, context: Context) -> Failure | None:
        places = readings(_text(value), self._base)
        if any(may_contain(folder, place) for folder in self._not_within for place in places):
            return Failure("the path is inside a forbidden folder", None)
        return None

    def _test_hosts(self, value: Any, context: Context) -> Failure | None:
        hosts = _limit(self.constraint.hosts, context, exact_hosts)
        host, port = url_host(_text(value))
        return None if host_matches(hosts, host, port) else Failure("the host is not allowed", host)

    def _test_domains(self, value: Any, context: Context) -> Failure | None:
        domains = _limit(self.constraint.domains, context, exact_hosts)
        for domain in recipient_domains(_text(value)):
            if not host_matches(domains, domain):
                return Failure("a recipient is outside the allowed domains", domain)
        return None

    def _test_one_of(self, value: Any, context: Context) -> Failure | None:
        if not isinstance(value, str | int | float):
            raise ValueError("it is not a single value")
        allowed: Any = self.constraint.one_of
        if any(is_same(value, item) for item in _limit(allowed, context, as_list)):
            return None
        if isinstance(allowed, list):
            return Failure("the value is not allowed", value)
        return Failure(f"the value is not {_named(allowed)}", None)

    def _test_pattern(self, value: Any, context: Context) -> Failure | None:
        text = str(value) if type(value) is int else _text(value)
        return None if self._pattern.matching(utf8(text)) else Failure("the value does not match the pattern", None)

    def _test_min(self, value: Any, context: Context) -> Failure | None:
        is_below = as_number(value) < _bound(self.constraint.min, context)
        return Failure(f"the value is below {_named(self.constraint.min)}", _shown(value)) if is_below else None

    def _test_max(self, value: Any, context: Context) -> Failure | None:
        is_above = as_number(value) > _bound(self.constraint.max, context)
        return Failure(f"the value is above {_named(self.constraint.max)}", _shown(value)) if is_above else None

    def _test_programs(self, value: tuple[ToolCall, Path, Any], context: Context) -> Failure | None:
        program = next((name for name in programs_in(*value) if name not in (self.constraint.programs or ())), None)
        return None if program is None else Failure("the command runs a program that is not allowed", program)

    def _test_tables(self, value: Any, context: Context) -> Failure | None:
        from toolcustoms.policy.tables.touched import tables_in

        for table in tables_in(_text(value), self._family):
            if table not in self._tables:
                return Failure("the SQL uses a table that is not allowed", written(table, self._family))
        return None


def _limit(given: Any, context: Context, read: Callable[[Any], Any]) -> Any:
    return from_context(context, given["context"], read) if isinstance(given, dict) else given


def _bound(given: Any, context: Context) -> Decimal:
    return from_context(context, given["context"], as_number) if isinstance(given, dict) else as_number(given)


def _named(limit: Any) -> str:
    return f"the context's {limit['context']!r}" if isinstance(limit, dict) else str(limit)


def _with_patched_paths(call: ToolCall, values: Iterable[tuple[Path, Any]]) -> Iterator[tuple[Path, Any]]:
    for place, value in values:
        name = next((step for step in reversed(place) if isinstance(step, str)), "")
        if isinstance(value, str) and "\n" in value and call.definition.roles.is_only_a_patch(name):
            yield from ((place, path) for path in strict_paths(value) or [_UNCLEAR_PATCH])
        else:
            yield place, value


def _cannot_evaluate(key: str, path: Path, why: str) -> Breach:
    permit = "set `base` to the tool's folder" if "no base" in why else f"correct the call, or remove `{key}`"
    return Breach(key, CANNOT_EVALUATE, path, f"`{key}` cannot be checked: {why}", permit)


def _reveals(wanted: Any, value: Any) -> bool:
    """Whether it comes from a masked part of the value. Once normalised, a key may no longer be recognised."""
    shown = mask(value)
    return shown != value and str(wanted).lower() not in str(shown).lower()


def _text(value: Any) -> str:
    if value is _UNCLEAR_PATCH:
        raise ValueError("it is not wholly a well-formed patch of plain files, with the right line counts")
    if not isinstance(value, str):
        raise ValueError("it is not text")
    return value


def as_number(value: Any) -> Decimal:
    """A number, or digits in a string, which a framework would turn into one."""
    try:
        number = Decimal(str(value)) if isinstance(value, str | int | float) else None
    except InvalidOperation:
        number = None
    if number is None or not number.is_finite():
        raise ValueError("it is not a number")
    return number


def _shown(value: Any) -> Any:
    return float(value) if isinstance(value, str) else value


def is_same(value: Any, allowed: Any) -> bool:
    if isinstance(value, str) and isinstance(allowed, str):
        return value == allowed
    if isinstance(value, int | float) and isinstance(allowed, int | float):
        return value == allowed and isinstance(value, bool) == isinstance(allowed, bool)
    # An id is the same whether it is written 7 or "7".
    return isinstance(allowed, str | int) and not isinstance(value, float) and str(value) == str(allowed)
