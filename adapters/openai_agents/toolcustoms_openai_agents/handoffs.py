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

    def __new__(cls, given: Iterable[Any], *guarding: Any) -> Any:
        # `dataclasses.asdict` rebuilds a list by calling its type with the converted items.
        return super().__new__(cls) if guarding else list(given)

    def __init__(self, given: list[Link], guard: Callable[[Link], Link], owner: type) -> None:
        self.data, self._guard, self.owner = given, guard, owner

    def __iter__(self) -> Iterator[Link]:
        return map(self._guard, self.data)

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index]

    def __contains__(self, item: object) -> bool:
        return item in self.data or item in list(self)

    def __eq__(self, other: object) -> bool:
        return self.data == other or list(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __add__(self, other: Iterable[Link]) -> Any:  # type: ignore[override]
        return [*self, *other]

    def __radd__(self, other: Iterable[Link]) -> Any:
        return [*other, *self]

    def __mul__(self, times: Any) -> Any:
        return list(self) * times

    __rmul__ = __mul__

    def __copy__(self) -> Handoffs:
        return Handoffs(list(self.data), self._guard, self.owner)

    def __deepcopy__(self, memo: dict[int, Any]) -> Handoffs:
        return Handoffs(deepcopy(self.data, memo), self._guard, self.owner)

    def copy(self) -> Any:
        return list(self)

    def count(self, item: Link) -> int:
        return self._searched_for(item).count(item)

    def index(self, item: Link, *bounds: Any) -> int:
        return self._searched_for(item).index(item, *bounds)

    def pop(self, i: Any = -1) -> Link:
        return self._guard(self.data.pop(i))

    def remove(self, item: Link) -> None:
        del self.data[self.index(item)]

    def _searched_for(self, item: Link) -> list[Link]:
        """A search takes the original or its copy."""
        return self.data if item in self.data else list(self)
