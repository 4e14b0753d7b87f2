"""Drafts a least-privilege policy from calls that were permitted. Every learned constraint asks; none blocks."""

from __future__ import annotations

import glob
import json
import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

from toolcustoms.audit.pace import Pace
from toolcustoms.audit.replay import RecordedCall, is_masked
from toolcustoms.limits import Limits, Unreadable
from toolcustoms.policy import folders
from toolcustoms.policy.arguments import ArgumentPath, given, items_in
from toolcustoms.policy.constraints import is_same
from toolcustoms.policy.destinations import check_host_pattern, recipient_domains, url_host
from toolcustoms.policy.programs import programs_in
from toolcustoms.reading.call import NO_BRIEFING, Reader, ToolCall
from toolcustoms.reading.documents import wrapped_json
from toolcustoms.reading.names import name_words, vocabulary
from toolcustoms.reading.value import Path
from toolcustoms.records import Role, Subject
from toolcustoms.texts import counted

# More distinct values than this is no allow-list that anyone would review.
_MAX_LISTED = 50
_MAX_ARGUMENTS = 200
_FOLDER_DEPTH = 3
_NOT_QUANTITIES = vocabulary("id ids number no page offset line year timestamp time index seed")


class _ContextKeys:
    """The keys of the context whose value an argument has had in every call."""

    def __init__(self) -> None:
        self._keys: set[str] | None = None
        self._first: Any = None
        self._has_varied = False

    def see(self, value: Any, context: Mapping[str, Any]) -> None:
        if self._keys is None:
            self._keys, self._first = set(context), value
        self._keys = {key for key in self._keys if type(value) in (str, int) and is_same(value, context.get(key))}
        if self._keys and is_masked(value):
            self._keys.clear()
        self._has_varied |= not is_same(value, self._first)

    def best(self, argument: str) -> str | None:
        """One value may match by chance, so it counts only under the argument's own name."""
        keys = self._keys or set()
        return argument if argument in keys else min(keys, default=None) if self._has_varied else None


class _Argument:
    """The constraints that every value seen so far would meet."""

    def __init__(self, path: ArgumentPath, base: str | None) -> None:
        self._path, self._base = path, base
        self._lists: dict[str, set[str]] = {"within": set(), "hosts": set(), "domains": set(), "programs": set()}
        self._roles: set[Role] = set()
        self._range: list[float] | None = [] if _NOT_QUANTITIES.isdisjoint(name_words(path.text)[-1:]) else None
        self._context_keys = _ContextKeys()
        self.needs_base = False

    def see(self, call: ToolCall, context: Mapping[str, Any]) -> None:
        self._roles.update(
            *(value.roles for value in call.values if not value.decoded and self._path.covers(value.path))
        )
        for path, node in given(self._path.find_in(call)):
            self._narrow("programs", lambda: programs_in(call, path, node) if Role.SHELL in self._roles else _no())  # noqa: B023
            for _, value in items_in(node, path):
                self._see_value(value)
                self._context_keys.see(value, context)

    def _see_value(self, value: Any) -> None:
        text = value if isinstance(value, str) and not is_masked(value) else None
        self._narrow("within", lambda: self._folders(text) if text is not None else _no())
        self._narrow("hosts", lambda: [_host_and_port(value)] if isinstance(value, str) else _no())
        self._narrow("domains", lambda: map(check_host_pattern, recipient_domains(text)) if text is not None else _no())
        if self._range is not None and type(value) in (int, float) and (type(value) is int or math.isfinite(value)):
            self._range = [min(value, 0, *self._range), max([value, *self._range[1:]])]
        else:
            self._range = None

    def _narrow(self, key: str, needed: Callable[[], Iterable[str]]) -> None:
        if key in self._lists:
            try:
                self._lists[key].update(needed())
            except (ValueError, Unreadable):
                del self._lists[key]
            else:
                if len(self._lists[key]) > _MAX_LISTED:
                    del self._lists[key]

    def _folders(self, path: str) -> Iterator[str]:
        self.needs_base |= self._base is None and not folders.is_absolute(path) and Role.PATH in self._roles
        start = folders.segments(self._base, None) if self._base else None
        for place in folders.readings(path, self._base):
            depth = len(start) + 1 if start and folders.contains(start, place) else _FOLDER_DEPTH + 1
            is_file = bool(posixpath.splitext(place[-1])[1]) and len(place) > 2
            yield folders.check_folder(folders.spelled(place[:-1][:depth] if is_file else place[:depth]))

    def constraint(self) -> dict[str, Any]:
        if context_key := self._context_keys.best(self._path.steps[-1]):
            return {"one_of": {"context": context_key}, "otherwise": "ask"}
        found: dict[str, Any] = {}
        for key, role in (
            ("programs", Role.SHELL),
            ("hosts", Role.URL),
            ("within", Role.PATH),
            ("domains", Role.VALUE),
        ):
            listed = self._lists.get(key)
            if role in self._roles and listed and all(item.isprintable() for item in listed) and not found:
                inner = {
                    item for item in listed for outer in listed if key == "within" and item.startswith(outer + "/")
                }
                found[key] = sorted(listed - inner)
        if self._range:
            found["min"], found["max"] = self._range
        return found and found | {"otherwise": "ask"}


class PolicyDraft:
    def __init__(self, base: str | None) -> None:
        self._base = base
        self._reader = Reader(Limits())
        self._tools: dict[str, dict[str, _Argument]] = defaultdict(dict)
        self._defaulted: dict[str, set[str]] = defaultdict(set)
        self._paces: dict[str, Pace] = defaultdict(Pace)
        self._examples: dict[str, dict[Hashable, RecordedCall]] = defaultdict(dict)
        """For each tool, one call of each shape."""
        self.calls = 0

    def see(self, recorded: RecordedCall) -> None:
        call = self._read(recorded)
        arguments, examples = self._tools[call.tool.name], self._examples[call.tool.name]
        new = [name for name in dict.fromkeys(_leaf_names(call.args, ())) if name not in arguments]
        added = {name: _Argument(ArgumentPath(name), self._base) for name in new[: _MAX_ARGUMENTS - len(arguments)]}
        # A constraint on a new name also judges the earlier calls, which may have had something else in its place.
        for example in examples.values() if added else ():
            earlier = self._read(example)
            for argument in added.values():
                argument.see(earlier, example.event.context)
        arguments |= added
        examples.setdefault(_shape(call.args), recorded)
        for argument in arguments.values():
            argument.see(call, recorded.event.context)
        self._paces[call.tool.name].see(call, recorded.event.at)
        # Left to its default, an argument would fail any constraint that a later call suggests for it.
        for name, schema in call.tool.input_schema.get("properties", {}).items():
            if call.args.get(name) is None and isinstance(schema, dict) and schema.get("default") is not None:
                self._defaulted[call.tool.name].add(name)
        self.calls += 1

    def _read(self, recorded: RecordedCall) -> ToolCall:
        return self._reader.read(Subject.CALL, recorded.tool, recorded.args, None, NO_BRIEFING)

    def left_out(self, skipped: Mapping[str, Counter[str]]) -> list[str]:
        """A line for each tool that was called and is not in the draft."""
        return [
            f"left out {_quoted(tool)}: "
            + "; ".join(f"{counted(count, 'call')}: {why}" for why, count in (+reasons).items())
            for tool, reasons in sorted(skipped.items())
            if tool not in self._tools and +reasons
        ]

    def to_yaml(self, skipped: Mapping[str, Counter[str]]) -> str:
        lines = [
            f"# Drafted from {counted(self.calls, 'recorded call')}."
            " Review it: it allows whatever was done, wise or not.",
            "version: 1",
            "unlisted: ask",
            *([f"base: {_quoted(self._base)}"] if self._base else []),
            "tools:",
        ]
        for tool, arguments in sorted(self._tools.items()):
            entries = []
            for name, argument in sorted(arguments.items()):
                if (constraint := argument.constraint()) and name not in self._defaulted[tool]:
                    pairs = ", ".join(f"{key}: {_quoted(value)}" for key, value in constraint.items())
                    entries.append(f"      {_quoted(name)}: {{{pairs}}}")
                elif argument.needs_base:
                    entries.append(f"      {_quoted(name)}: {{}}  # relative paths: learn again with --base FOLDER")
            key = _quoted(_as_glob(tool))
            lines += [f"  {key}:", "    args:", *entries] if entries else [f"  {key}: {{}}"]
        lines += (f"  # {line}" for line in self.left_out(skipped))
        budgets = [
            f"#   {_quoted(tool)}: {_quoted({'tools': [_as_glob(tool)], **budget})}"
            for tool, pace in sorted(self._paces.items())
            if (budget := pace.budget())
        ]
        if budgets:
            lines += ["# Suggested, at twice the busiest hour. Add `per` to count each tenant apart.", "# budgets:"]
        return "\n".join(lines + budgets) + "\n"


def _as_glob(tool: str) -> str:
    return glob.escape(tool).replace(",", "?").replace("{", "?")


def _host_and_port(text: str) -> str:
    """The port is kept where the URL spells it out."""
    host, port = url_host(text)
    pattern = f"[{host}]" if ":" in host else host
    return check_host_pattern(f"{pattern}:{port}" if port and f":{port}" in text else pattern)


def _no() -> Any:
    raise ValueError("the constraint does not fit")


def _leaf_names(node: Any, path: Path) -> Iterator[str]:
    if isinstance(node, dict):
        for key, item in node.items():
            if key.replace("-", "_").isidentifier():
                yield from _leaf_names(item, (*path, key))
    elif isinstance(node, list):
        for item in node:
            yield from _leaf_names(item, path)
    elif node is not None:
        yield ".".join(map(str, path))


def _shape(node: Any) -> Hashable:
    """Without the values, except those in which a policy looks for other names: JSON text, and under a dotted key."""
    if isinstance(node, dict):
        return "object", frozenset((key, repr(item) if "." in key else _shape(item)) for key, item in node.items())
    if isinstance(node, list):
        return "list", frozenset(map(_shape, node))
    return node if isinstance(node, str) and wrapped_json(node) else node is None


def _quoted(value: Any) -> str:
    """Recorded text stays text: JSON is YAML, except in how it escapes characters beyond the basic plane."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)
