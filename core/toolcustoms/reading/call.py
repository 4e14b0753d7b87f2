"""What detectors are given: a call, a definition or a result, with the facts read from it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from toolcustoms.limits import Limits
from toolcustoms.reading.masking import label, mask
from toolcustoms.reading.names import name_words
from toolcustoms.reading.plain import BARE_NAME, BareValue, Copier, EveryArgument, as_mapping
from toolcustoms.reading.roles import ToolRoles
from toolcustoms.reading.value import Value
from toolcustoms.reading.walk import ArgumentWalker, RoleSetter, TextWalker
from toolcustoms.records import Effect, Impact, Record, Subject, ToolSpec

_MAX_CACHED_TOOLS = 2048
_MAX_VARIANTS = 8


class Briefing(NamedTuple):
    """What the user's policy says about a tool, which the reader could not know."""

    roles: RoleSetter | None = None
    effects: frozenset[Effect] | None = None
    """All that the tool may do."""
    impact: Impact | None = None


NO_BRIEFING = Briefing()


class Definition:
    """The facts of one tool's definition. The same object serves all its calls, so it can key a cache."""

    def __init__(self, spec: ToolSpec, limits: Limits) -> None:
        copier = Copier(limits)
        schema, annotations = copier.copy(spec.input_schema), copier.copy(spec.annotations)
        parts = {"input_schema": schema, "annotations": annotations}
        parts |= {name: copier.copy(part) for name in ("title", "output_schema") if (part := getattr(spec, name))}
        self.spec = replace(spec, **parts, manifest=copier.copy(spec.manifest))
        self.words = name_words(spec.name)
        self.roles = ToolRoles(spec, schema)
        walker = TextWalker(copier)
        shown = {"name": copier.copy(spec.name), "description": copier.copy(spec.description)}
        walker.visit(shown | parts, (), "")
        self.values = tuple(walker.values)
        """Every text of the definition that a model can see."""

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps(self.spec.to_dict(), sort_keys=True, default=str).encode()).hexdigest()

    @cached_property
    def masked(self) -> dict[str, Any]:
        """The definition as JSON values that are safe to keep."""
        return {name: mask(part, by_name=False) for name, part in self.spec.to_dict().items() if name != "manifest"}


@dataclass(frozen=True, kw_only=True, slots=True, repr=False, eq=False)
class ToolCall(Record):
    tool: ToolSpec
    args: Mapping[str, Any]
    """A copy of the arguments as plain JSON-like values. Changing it changes nothing that runs."""
    subject: Subject
    result: Any
    """A plain copy of what the tool returned, when that is the subject."""
    values: tuple[Value, ...]
    """Every string and key of the arguments, or of the result, each followed by its decoded forms."""
    definition: Definition
    briefing: Briefing
    is_bare: bool = False
    """Whether the arguments came as one value without a name."""
    has_every_argument: bool = False
    """Whether the tool is known to take no arguments but these."""
    args_text: str | None = None
    """The JSON text that the arguments were parsed from, if it could also be the tool's one bare value."""
    context: Mapping[str, Any] = field(default_factory=dict)
    """A plain copy of the `context` that the caller gave."""

    @property
    def texts(self) -> tuple[Value, ...]:
        """The values of what is being inspected: for a definition its own texts, and otherwise `values`."""
        return self.definition.values if self.subject is Subject.DEFINITION else self.values

    def to_dict(self) -> dict[str, Any]:
        return {"tool": self.definition.masked, "args": mask(self.args), "subject": self.subject.value}

    def __repr__(self) -> str:
        return f"ToolCall(tool={label(self.tool.name)!r}, subject={self.subject.value!r}, ...)"


class Reader:
    """Reads calls within one set of limits, and remembers the definitions that it has read.

    Every method raises `Unreadable` for input that it cannot read in full.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._definitions: dict[object, tuple[Definition, ...]] = {}

    def definition(self, tool: str | ToolSpec) -> Definition:
        key = tool if isinstance(tool, str) else (tool.name, tool.description, tool.server)
        # Compared with our own copy, so a schema that was changed in place is read again.
        variants = self._definitions.get(key, ())
        for known in variants:
            if isinstance(tool, str) or known.spec == tool:
                return known
        fresh = Definition(ToolSpec(name=tool) if isinstance(tool, str) else tool, self.limits)
        if len(self._definitions) >= _MAX_CACHED_TOOLS:
            self._definitions.clear()
        self._definitions[key] = (fresh, *variants[: _MAX_VARIANTS - 1])
        return fresh

    def known(self) -> list[ToolSpec]:
        """The newest form of each definition that has been read."""
        return [variants[0].spec for key, variants in list(self._definitions.items()) if not isinstance(key, str)]

    def read(
        self,
        subject: Subject,
        tool: str | ToolSpec,
        args: object,
        result: object,
        briefing: Briefing,
        context: Mapping[str, Any] | None = None,
    ) -> ToolCall:
        definition = self.definition(tool)
        copier = Copier(self.limits)
        named = as_mapping(args)
        plain, is_bare = copier.copy(named), isinstance(named, BareValue)
        may_be_bare = named is not args and isinstance(args, str | bytes) and BARE_NAME not in plain
        text = Copier(self.limits).copy(args) if may_be_bare else None
        walker: TextWalker
        if subject is Subject.RESULT:
            walker = TextWalker(copier)
            result = copier.copy(result)
            walker.visit(result, ("result",), "result")
        else:
            walker = ArgumentWalker(copier, definition.roles, self.limits, briefing.roles)
            walker.visit(plain, (), "")
            if text is not None:
                walker.visit_if_run(text, BARE_NAME)
        return ToolCall(
            tool=definition.spec,
            args=plain,
            subject=subject,
            result=result,
            values=tuple(walker.values),
            definition=definition,
            briefing=briefing,
            is_bare=is_bare,
            has_every_argument=isinstance(named, EveryArgument),
            args_text=text,
            context=context or {},
        )
