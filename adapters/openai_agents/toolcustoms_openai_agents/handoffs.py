"""The handoffs of a guarded agent. The SDK has no hook for listing them, so the list itself guards what it gives."""

from __future__ import annotations

from collections import UserList
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

from agents import Agent, Handoff

Link = Agent[Any] | Handoff[Any, Any]


class Handoffs(UserList[Link], list[Link]):
    """Changes go to the application's own list, and reads give guarded copies.

    Nothing is copied before it is read, so agents can be linked in any order. The base `list` stays empty: it is there
    because `Agent` accepts no other type.
    """

    def __init__(self, given: list[Link], guard: Callable[[Link], Link], owner: type) -> None:
        self.data, self._guard, self.owner = given, guard, owner

    def __iter__(self) -> Iterator[Link]:
        return map(self._guard, self.data)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __add__(self, other: Iterable[Link]) -> Any:  # type: ignore[override]
        return [*self, *other]

    def __radd__(self, other: Iterable[Link]) -> Any:
        return [*other, *self]

    def __deepcopy__(self, memo: dict[int, Any]) -> Handoffs:
        return Handoffs(deepcopy(self.data, memo), self._guard, self.owner)

    def copy(self) -> Any:
        return list(self)

    def remove(self, item: Link) -> None:
        """Takes the original or its copy."""
        del self.data[(self.data if item in self.data else list(self)).index(item)]
