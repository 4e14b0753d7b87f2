"""What the scenario suite needs from each framework: a real agent loop around a scripted model."""

from collections.abc import Callable
from dataclasses import dataclass, field

FINAL_ANSWER = "done"


@dataclass
class Transcript:
    """What the model was sent."""

    shown: dict[str, tuple[str, dict]] = field(default_factory=dict)
    """Each tool that it was offered, by name: the description and the parameter schema."""
    results: list[str] = field(default_factory=list)
    """The text of each tool result or error, in order."""
    answer: str | None = None


@dataclass(frozen=True)
class Driver:
    """One way of guarding an agent in one framework.

    `run(customs, tools, calls, **options)` returns a `Transcript`. `tools` are plain sync functions with docstrings.
    The model makes one of `calls`, each a (name, args) pair, per turn and then says `FINAL_ANSWER`. `options` go to
    the adapter. With `customs=None` the agent is unguarded. An async driver starts its own event loop.
    """

    name: str
    run: Callable[..., Transcript]
    is_async: bool
    """Whether the gate runs on an event loop, where an async hook works."""
    screens_definitions: bool = True
