"""`@guard`: the gate around a plain function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Generator, Mapping
from typing import Any, TypeVar, Unpack, cast

from toolcustoms.engine import Engine
from toolcustoms.errors import CallBlocked
from toolcustoms.gate.gate import Gate, GateOptions
from toolcustoms.records import ToolSpec

Function = TypeVar("Function", bound=Callable[..., Any])


def guard(
    customs: Engine, *, tool: str | ToolSpec | None = None, **options: Unpack[GateOptions]
) -> Callable[[Function], Function]:
    """Inspects every call of the decorated function, sync or async, before its body runs.

    The function's name and docstring are its definition, unless `tool` gives another. With `on_block="refuse"` a
    stopped call returns the refusal text. A function given as `context` or `conversation` receives the arguments.
    """
    gate = Gate(customs, **options)

    def decorate(function: Function) -> Function:
        name = getattr(function, "__name__", type(function).__name__)
        spec = tool or ToolSpec(name=name, description=inspect.getdoc(function) or "")
        signature = inspect.signature(function)

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            call = _BoundCall(signature, args, kwargs)
            try:
                cleared = gate.clear(spec, call.named, run=call.named)
            except CallBlocked as error:
                return gate.refusal(error)
            with cleared:
                return call.run(function, cleared.args)

        @functools.wraps(function)
        async def guarded_coroutine(*args: Any, **kwargs: Any) -> Any:
            call = _BoundCall(signature, args, kwargs)
            try:
                cleared = await gate.aclear(spec, call.named, run=call.named)
            except CallBlocked as error:
                return gate.refusal(error)
            async with cleared:
                return await call.run(function, cleared.args)

        @functools.wraps(function)
        async def guarded_stream(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
            call = _BoundCall(signature, args, kwargs)
            try:
                cleared = await gate.aclear(spec, call.named, run=call.named)
            except CallBlocked as error:
                yield gate.refusal(error)
                return
            async with cleared:
                stream = call.run(function, cleared.args)
            async for item in stream:
                yield item

        @functools.wraps(function)
        def guarded_generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            # Inspected on the first step, which is when the body starts.
            outcome = guarded(*args, **kwargs)
            return (yield from [outcome] if isinstance(outcome, str) else outcome)

        if inspect.isgeneratorfunction(function):
            return cast(Function, guarded_generator)
        if inspect.isasyncgenfunction(function):
            return cast(Function, guarded_stream)
        is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
        return cast(Function, guarded_coroutine if is_async else guarded)

    return decorate


class _BoundCall:
    """A call's arguments by name, defaults included, less a method's own instance."""

    def __init__(self, signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._bound = signature.bind(*args, **kwargs)
        self._bound.apply_defaults()
        self.named = dict(self._bound.arguments)
        self._extras: tuple[str, list[str]] | None = None
        for position, (name, parameter) in enumerate(signature.parameters.items()):
            if position == 0 and name in ("self", "cls") and not isinstance(self.named[name], str | bytes):
                del self.named[name]
            elif parameter.kind is parameter.VAR_KEYWORD and self.named.keys().isdisjoint(self.named[name]):
                # `**options` are arguments like any other, so that a policy can name them.
                extras = self.named.pop(name)
                self._extras = name, list(extras)
                self.named |= extras

    def run(self, function: Callable[..., Any], cleared: Mapping[str, Any]) -> Any:
        named = dict(cleared)
        if self._extras:
            name, keys = self._extras
            named[name] = {key: named.pop(key) for key in keys}
        self._bound.arguments.update(named)
        return function(*self._bound.args, **self._bound.kwargs)
