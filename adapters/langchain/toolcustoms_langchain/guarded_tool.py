"""A copy of a tool with the gate inside: calls are cleared after validation, and results checked on the way out."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, NamedTuple

from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, StructuredTool, Tool

from toolcustoms import ToolSpec
from toolcustoms.gate import Gate
from toolcustoms_langchain.guarded_call import GuardedCall
from toolcustoms_langchain.internals import Function, injected_into, is_runtime, validated, wrapped_bodies


class _Running(NamedTuple):
    """What `run` knows and does not pass to the body."""

    tool: BaseTool
    call: GuardedCall
    tool_input: object


_running: ContextVar[_Running | None] = ContextVar("toolcustoms_langchain.running", default=None)


class _Guarded:
    """Marks the class of a guarded copy."""

    # LangChain's own tools send a sync body down the sync path, where an async `on_ask` could not be awaited.
    ainvoke = BaseTool.ainvoke

    guarded_by: ClassVar[Callable[..., tuple[Gate, ToolSpec]]]
    all_gates: ClassVar[Callable[..., tuple[Gate, ...]]]


def gates_in(tool: BaseTool | None) -> tuple[Gate, ...]:
    """From the outermost."""
    return tool.all_gates() if isinstance(tool, _Guarded) else ()


def guarded_copy(tool: BaseTool, gate: Gate, spec: ToolSpec) -> BaseTool:
    """A tool that looks like `tool` and runs its body only for calls that `gate` clears as calls to `spec`."""
    _require_standard_entries(tool)
    kind, guard = type(tool), _BodyGuard(tool, gate, spec)

    def guarded_call(kwargs: Mapping[str, Any]) -> GuardedCall:
        config = kwargs.get("config") or ensure_config()
        return GuardedCall(gate, spec, kwargs.get("tool_call_id"), config, gates_in(tool))

    def run(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        call = guarded_call(kwargs)
        with _now_running(_Running(self, call, tool_input)):
            return call.deliver(lambda: BaseTool.run(self, tool_input, *args, **kwargs))

    async def arun(self: BaseTool, tool_input: Any, *args: Any, **kwargs: Any) -> Any:
        call = guarded_call(kwargs)
        with _now_running(_Running(self, call, tool_input)):
            return await call.adeliver(lambda: BaseTool.arun(self, tool_input, *args, **kwargs))

    methods: dict[str, Any] = {
        "__module__": __name__,
        "run": run,
        "arun": arun,
        "guarded_by": lambda self: (gate, spec),
        "all_gates": lambda self: (gate, *gates_in(tool)),
    }
    methods |= wrapped_bodies(tool, guard.call, guard.acall)
    guarded = tool.model_copy(update=_guarded_functions(tool, guard))
    guarded.__class__ = type(kind.__name__, (kind,) if isinstance(tool, _Guarded) else (_Guarded, kind), methods)
    return guarded


def _require_standard_entries(tool: BaseTool) -> None:
    for name in ("invoke", "ainvoke", "run", "arun"):
        standard = [getattr(kind, name, None) for kind in (BaseTool, StructuredTool, Tool)]
        entry = getattr(type(tool), name)
        if name in vars(tool) or (entry not in standard and entry.__module__ != __name__):
            raise TypeError(
                f"cannot guard tool {tool.name!r}: it overrides {name}(), which could act before a call is inspected; "
                "move that code to _run(), or guard a function that calls the tool"
            )


def _guarded_functions(tool: BaseTool, guard: _BodyGuard) -> dict[str, Function]:
    """Replacements for the public `func` and `coroutine`, which would otherwise lead around the gate."""
    functions: dict[str, Function] = {}
    if not isinstance(tool, StructuredTool | Tool):
        return functions
    if func := tool.func:

        @functools.wraps(func)
        def guarded_func(*args: Any, **kwargs: Any) -> Any:
            return guard.call(None, func, args, kwargs, injected_into(tool, func))

        functions["func"] = guarded_func
    if coroutine := tool.coroutine:

        @functools.wraps(coroutine)
        async def guarded_coroutine(*args: Any, **kwargs: Any) -> Any:
            return await guard.acall(None, coroutine, args, kwargs, injected_into(tool, coroutine))

        functions["coroutine"] = guarded_coroutine
    return functions


class _BodyGuard:
    """Runs one tool's body for the calls that the gate clears."""

    def __init__(self, tool: BaseTool, gate: Gate, spec: ToolSpec) -> None:
        self._tool, self._gate, self._spec = tool, gate, spec

    def call(
        self, via: BaseTool | None, body: Function, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]
    ) -> Any:
        given = _Arguments(self._spec, args, kwargs, injected)
        if running := _run_of(via):
            cleared = running.call.clear(given.named, functools.partial(given.edited, running))
        else:  # the body was called directly, so there is no result to put a refusal in
            cleared = self._gate.clear(self._spec, given.named, run=ensure_config())
        with cleared, _now_running(self._inner_run(running)):
            return given.apply(body, cleared.args)

    async def acall(
        self, via: BaseTool | None, body: Function, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]
    ) -> Any:
        given = _Arguments(self._spec, args, kwargs, injected)
        if running := _run_of(via):
            cleared = await running.call.aclear(given.named, functools.partial(given.edited, running))
        else:
            cleared = await self._gate.aclear(self._spec, given.named, run=ensure_config())
        async with cleared:
            with _now_running(self._inner_run(running)):
                return await given.apply(body, cleared.args)

    def _inner_run(self, running: _Running | None) -> _Running | None:
        """A tool that was guarded before keeps that guard, with the same call id."""
        if running is None or not isinstance(self._tool, _Guarded):
            return None
        return _Running(self._tool, running.call.at_inner_guard(*self._tool.guarded_by()), running.tool_input)


class _Arguments:
    """A call's own arguments by name, apart from the injected ones."""

    def __init__(self, spec: ToolSpec, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]) -> None:
        self._spec = spec
        self._injected = {name: value for name, value in kwargs.items() if name in injected or is_runtime(value)}
        self._read(args, kwargs)

    def _read(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.named = {name: value for name, value in kwargs.items() if name not in self._injected}
        self._positional: list[str] = []
        if args:
            declared = self._spec.input_schema.get("properties", ())
            names = itertools.chain(declared, map("arg{}".format, itertools.count()))
            self._positional = list(itertools.islice((name for name in names if name not in kwargs), len(args)))
            self.named.update(zip(self._positional, args, strict=True))

    def edited(self, running: _Running, written: Mapping[str, Any]) -> Mapping[str, Any]:
        """Takes an approver's arguments in place of the model's, validated in the same way."""
        given = running.tool_input if isinstance(running.tool_input, dict) else {}
        injected = {name: value for name, value in given.items() if name in self._injected}
        self._read(*validated(running.tool, {**written, **injected}, running.call.call_id))
        return self.named

    def apply(self, body: Function, cleared: Mapping[str, Any]) -> Any:
        kwargs = dict(cleared)
        args = [kwargs.pop(name) for name in self._positional]
        return body(*args, **kwargs, **self._injected)


@contextmanager
def _now_running(running: _Running | None) -> Iterator[None]:
    token = _running.set(running)
    try:
        yield
    finally:
        _running.reset(token)


def _run_of(tool: BaseTool | None) -> _Running | None:
    running = _running.get()
    return running if running is not None and running.tool is tool else None
