"""Who is signed in, and what they may see."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from toolcustoms import Approval
from toolcustoms.gate import context_text

Scope = tuple[tuple[str, tuple[str, ...]], ...]
"""Context keys, each with the values that it may have. With no keys, everything is in scope."""


@dataclass(frozen=True, kw_only=True)
class Person:
    name: str
    roles: Collection[str] = ()
    context: Mapping[str, str | int | Collection[str | int]] = field(default_factory=dict, hash=False)
    """Limits them to calls whose context has, for every key here, this value or one of these values."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise ValueError("a person's name must be text, and not blank")
        if not isinstance(self.context, Mapping):
            raise TypeError("a person's context must be a mapping, such as {'tenant': 'acme'}")
        object.__setattr__(self, "roles", Approval(approved=False, roles=self.roles).roles)
        object.__setattr__(self, "context", {key: _values(key, given) for key, given in self.context.items()})

    @property
    def scope(self) -> Scope:
        return tuple((key, _values(key, given)) for key, given in self.context.items())


def is_within(scope: Scope, context: Mapping[str, Any]) -> bool:
    return all(key in context and context_text(context[key]) in values for key, values in scope)


def _values(key: str, given: object) -> tuple[str, ...]:
    values = given if isinstance(given, list | tuple | set | frozenset) else [given]
    if not isinstance(key, str) or not all(isinstance(value, str | int) for value in values):
        raise TypeError(f"a person's context {key!r} must be text, a whole number or a list of them")
    return tuple(sorted(set(map(context_text, values))))
