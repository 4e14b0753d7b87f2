"""The values that pass between the layers. All are frozen and keyword-only, so a new field breaks nobody."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import Enum, StrEnum
from typing import Any, NoReturn


class _Ranked(StrEnum):
    """Ordered as declared. As plain strings, "critical" would sort below "low"."""

    def _distance(self, other: str) -> int:
        kind = type(self)
        member, order = other if isinstance(other, kind) else kind(other), kind._member_names_
        return order.index(self._name_) - order.index(member._name_)

    def __lt__(self, other: str) -> bool:
        return self._distance(other) < 0

    def __le__(self, other: str) -> bool:
        return self._distance(other) <= 0

    def __gt__(self, other: str) -> bool:
        return self._distance(other) > 0

    def __ge__(self, other: str) -> bool:
        return self._distance(other) >= 0


class Decision(_Ranked):
    ALLOW = "allow"
    ASK = "ask"
    BLOCK = "block"


class Severity(_Ranked):
    INFO = "info"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    DELETE = "delete"
    EXECUTE = "execute"
    NETWORK = "network"


class Impact(_Ranked):
    """What a call can do, from harmless to grave."""

    READ = "read"
    SCRATCH = "scratch"  # changes only the agent's own state, such as a plan or what it is looking at
    WORKSPACE = "workspace"  # changes files or records in a way that can be undone
    UNKNOWN = "unknown"  # runs something that we cannot see into
    IRREVERSIBLE = "irreversible"
    OUTWARD = "outward"  # reaches other people, money or access


class Role(StrEnum):
    """What a piece of text is to the tool that receives it."""

    SHELL = "shell"
    SQL = "sql"
    CODE = "code"
    PATH = "path"
    URL = "url"
    VALUE = "value"
    PROSE = "prose"
    DOCUMENT = "document"


class Subject(StrEnum):
    """What is being inspected."""

    CALL = "call"
    DEFINITION = "definition"
    RESULT = "result"


@dataclass(frozen=True, kw_only=True, slots=True)
class Record:
    def to_dict(self) -> dict[str, Any]:
        """The record as JSON values."""
        return {item.name: _to_json(getattr(self, item.name)) for item in fields(self)}


def _to_json(value: Any) -> Any:
    match value:
        case Record():
            return value.to_dict()
        case Enum():
            return value.value
        case datetime():
            return value.isoformat()
        case Mapping():
            return {_to_json(key): _to_json(item) for key, item in value.items()}
        case set() | frozenset():
            return sorted(map(_to_json, value))
        case list() | tuple():
            return [_to_json(item) for item in value]
    return value


_SHOWN_PARTS = {"description": str, "input_schema": dict, "annotations": dict, "title": str, "output_schema": dict}


@dataclass(frozen=True, kw_only=True, slots=True)
class ToolSpec(Record):
    """A tool's definition. What it says about itself can add a check, never lift one."""

    name: str
    description: str = ""
    input_schema: Mapping[str, Any] = field(default_factory=dict, hash=False)
    annotations: Mapping[str, Any] = field(default_factory=dict, hash=False)
    title: str = ""
    output_schema: Mapping[str, Any] = field(default_factory=dict, hash=False)
    effects: Collection[Effect | str] | None = None
    """What the tool may do, or None when it does not say."""
    server: str | None = None
    """The MCP server that it came from."""
    manifest: Mapping[str, Any] | None = field(default=None, hash=False)
    """Its publisher's claim about it."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError("a tool's name must be a non-empty string")
        for name, kind in _SHOWN_PARTS.items():
            given = getattr(self, name)
            if given is None:  # how frameworks and MCP spell "not given"
                object.__setattr__(self, name, kind())
            elif not isinstance(given, kind if kind is str else Mapping):
                raise ValueError(f"a tool's {name} must be a {kind.__name__}, not {type(given).__name__}")
        if not isinstance(self.manifest, Mapping | None):
            raise ValueError("a tool's manifest must be the mapping that sign_manifest returns")
        if self.effects is not None:
            listed = [self.effects] if isinstance(self.effects, str) else self.effects
            object.__setattr__(self, "effects", frozenset(map(Effect, listed)))

    def to_dict(self) -> dict[str, Any]:
        """Less an empty title and output schema, so that such a definition keeps its id in the audit trail."""
        whole = Record.to_dict(self)
        return {name: part for name, part in whole.items() if part or name not in ("title", "output_schema")}

    def __repr__(self) -> str:
        # Descriptions and schema defaults can hold secrets.
        return f"ToolSpec(name={self.name!r}, ...)"


@dataclass(frozen=True, kw_only=True, slots=True)
class Span(Record):
    """A passage of the text at `where`, in characters, as for a slice."""

    where: str
    start: int
    end: int
    decoded: bool = False
    """Whether it counts in a decoded form of that text."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding(Record):
    """One thing that a detector noticed."""

    detector: str
    rule: str
    severity: Severity
    message: str
    where: str = ""
    """The argument's path, such as `files[0].name`."""
    enforced: bool = True
    """False when it would ask or block, but is only monitored."""
    remedy: str = ""
    """For the developer: the policy line that would permit it. It may quote a value, so it is never recorded."""
    spans: tuple[Span, ...] = field(default=(), repr=False, compare=False)
    """Every passage that it is about. They are not recorded."""
    excerpt: str = field(default="", repr=False, compare=False)
    """The start of the first passage, masked. It is untrusted text: show it to a person, and never to a model."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "severity", Severity(self.severity))

    def explain(self) -> list[str]:
        """Lines for a person: the finding, and its excerpt if it has one."""
        return [str(self), f"  the text: {self.excerpt}"] if self.excerpt else [str(self)]

    def __str__(self) -> str:
        place = f" in {self.where}" if self.where else ""
        return f"{self.severity} {self.rule}{place}: {self.message}"


@dataclass(frozen=True, kw_only=True, slots=True)
class Verdict(Record):
    """The answer for one call, definition or result. Findings come worst first."""

    decision: Decision
    risk_score: int
    findings: tuple[Finding, ...]
    tool: str
    at: datetime
    sequence: int | None = None
    """Its place in the audit trail, or None when it was not recorded."""
    enforced: bool = True
    """False when the decision is only monitored."""

    def __bool__(self) -> NoReturn:
        raise TypeError("a Verdict is neither true nor false; compare verdict.decision, or call enforce()")
