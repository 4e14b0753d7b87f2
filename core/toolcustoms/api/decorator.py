"""`@guard`: the gate around a plain function."""

from __future__ import annotations

import copy
import functools
import inspect
import os
import warnings
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Mapping
from fnmatch import fnmatchcase
from numbers import Number
from types import NoneType
from typing import Any, TypeVar, Unpack, cast

from toolcustoms.api.customs import Customs
from toolcustoms.errors import CallBlocked
from toolcustoms.gate.arguments import reads_as
from toolcustoms.gate.gate import Gate, GateOptions
from toolcustoms.limits import Limits
from toolcustoms.reading.plain import EveryArgument
from toolcustoms.records import ToolSpec
from toolcustoms.settings import check_type

Function = TypeVar("Function", bound=Callable[..., Any])

_DATA = (str, bytes, Number, os.PathLike, list, tuple, set, dict)


def guard(
    customs: Customs, *, tool: str | ToolSpec | None = None, **options: Unpack[GateOptions]
) -> Callable[[Function], Function]:
    """Inspects every call of the decorated function, sync or async, before its body runs.

    The function's name and docstring are its definition, unless `tool` gives another. With `on_block="refuse"` a
    stopped call returns the refusal text. A function given as `context` or `conversation` receives the arguments.
    A partial is named after its function. Warns of a callable whose policy entry cannot be told.
    """
    check_type("tool", tool, str | ToolSpec | None, "a name or a ToolSpec")
    gate = Gate(customs, **options)

    def decorate(function: Function) -> Function:
        layers = _layers(function)
        named = next((layer for layer in layers if hasattr(layer, "__name__")), layers[-1])
        spec = tool or ToolSpec(name=_tool_name(named, customs), description=inspect.getdoc(named) or "")
        bind = functools.partial(_BoundCall, inspect.signature(function), _fixed_arguments(layers), customs.limits)

        def wraps(wrapper: Callable[..., Any]) -> Callable[..., Any]:
            functools.update_wrapper(wrapper, named, updated=())  # a framework names the tool after it too
            return functools.update_wrapper(
                wrapper, function, functools.WRAPPER_ASSIGNMENTS if named is function else ()
            )

        def redacted(result: Any) -> Any:
            if isinstance(result, Iterator) and gate.redacts(spec):
                return (customs.redact(spec, item) for item in result)
            return customs.redact(spec, result)

        @wraps
        def guarded(*args: Any, **kwargs: Any) -> Any:
            call = bind(args, kwargs)
            try:
                cleared = gate.clear(spec, call.named, run=call.named, edit=call.edited)
            except CallBlocked as error:
                return gate.refusal(error)
            with cleared:
                return redacted(call.run(function, cleared.args))

        @wraps
        async def guarded_coroutine(*args: Any, **kwargs: Any) -> Any:
            call = bind(args, kwargs)
            try:
                cleared = await gate.aclear(spec, call.named, run=call.named, edit=call.edited)
            except CallBlocked as error:
                return gate.refusal(error)
            async with cleared:
                return redacted(await call.run(function, cleared.args))

        @wraps
        async def guarded_stream(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
            call = bind(args, kwargs)
            try:
                cleared = await gate.aclear(spec, call.named, run=call.named, edit=call.edited)
            except CallBlocked as error:
                yield gate.refusal(error)
                return
            async with cleared:
                stream = call.run(function, cleared.args)
            async for item in stream:
                yield redacted(item)

        @wraps
        def guarded_generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            # Inspected on the first step, which is when the body starts.
            outcome = guarded(*args, **kwargs)
            return (yield from [outcome] if isinstance(outcome, str) else outcome)

        if inspect.isgeneratorfunction(function):
            return cast(Function, guarded_generator)
        if inspect.isasyncgenfunction(function):
            return cast(Function, guarded_stream)
        is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(layers[-1]).__call__)
        return cast(Function, guarded_coroutine if is_async else guarded)

    return decorate


def _layers(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The callable, then what each partial in it calls."""
    return [function, *_layers(function.func)] if isinstance(function, functools.partial) else [function]


def _tool_name(function: Callable[..., Any], customs: Customs) -> str:
    name: str = getattr(function, "__name__", type(function).__name__)
    if not hasattr(function, "__name__") or name in ("<lambda>", "__call__"):
        globs = customs.policy.tools.keys() - {"*"}
        if globs and not any(fnmatchcase(name, glob) for glob in globs):
            problem = f"{name} has no name of its own, so no entry of the policy applies; pass tool=NAME to guard"
            warnings.warn(problem, stacklevel=3)
    return name


def _fixed_arguments(layers: list[Callable[..., Any]]) -> dict[str, Any]:
    """The data that partials pass, which their signature leaves out. A client or a connection is like `self`."""
    fixed: dict[str, Any] = {}
    for layer in reversed(layers):
        if isinstance(layer, functools.partial):
            fixed |= inspect.signature(layer.func).bind_partial(*layer.args).arguments | layer.keywords
    return {name: value for name, value in fixed.items() if isinstance(value, _DATA)}


class _BoundCall:
    """A call's arguments by name, defaults included, less a method's own instance."""

    def __init__(
        self,
        signature: inspect.Signature,
        fixed: dict[str, Any],
        limits: Limits,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        self._limits = limits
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
        self._own = list(self.named)
        self.named = fixed | self.named
        if self._extras is None:
            self.named = EveryArgument(self.named)

    def edited(self, written: Mapping[str, Any]) -> Mapping[str, Any]:
        """Nothing validates a plain function's arguments, so an approver may only change values of JSON's own types."""
        if written.keys() != self.named.keys():
            raise TypeError("an edit cannot add or remove arguments")
        edited = copy.copy(self.named)
        for name, value in self.named.items():
            if not reads_as({name: value}, {name: written[name]}, self._limits):
                kinds = {type(value), type(written[name])}
                if name not in self._own or not (len(kinds - {NoneType}) == 1 or kinds == {int, float}):
                    raise TypeError("an edit cannot change the type of an argument, or one that a partial fixed")
                edited[name] = written[name]
        return edited

    def run(self, function: Callable[..., Any], cleared: Mapping[str, Any]) -> Any:
        named = {name: cleared[name] for name in self._own}
        if self._extras:
            name, keys = self._extras
            named[name] = {key: named.pop(key) for key in keys}
        self._bound.arguments.update(named)
        return function(*self._bound.args, **self._bound.kwargs)
