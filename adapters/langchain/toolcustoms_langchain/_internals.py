"""Puts the gate inside a copy of a tool. Every use of LangChain's private names is in this module.

LangChain goes from `invoke` to `run`, which validates the arguments, and then to `_run`, the body. The copy has a
subclass of its own whose `_run` clears the validated arguments and hands them to the original's, so nothing is
parsed after inspection. The same holds for `ainvoke`, `arun` and `_arun`.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, NoReturn

from langchain_core.messages import ToolMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool, StructuredTool, Tool
from langchain_core.tools.base import (
    _DirectlyInjectedToolArg,
    _get_runnable_config_param,
    _is_injected_arg_type,
    get_all_basemodel_annotations,
)
from langchain_core.utils._signature import _signature_parameters

from toolcustoms import CallBlocked, ToolSpec
from toolcustoms.gate import Gate

Function = Callable[..., Any]


class _Running(NamedTuple):
    """What `run` knows and does not pass to `_run`."""

    tool: BaseTool
    call_id: str | None


_running: ContextVar[_Running | None] = ContextVar("toolcustoms_langchain.running", default=None)


class CallRefused(Exception):
    """Carries a refusal from `_run` to `run`. A `ToolException` would be reworded by `handle_tool_error`."""


class _GuardedEntries:
    """The ways in that are the same for every guarded tool."""

    # LangChain's own tools send a sync body down the sync path, where an async `on_ask` could not be awaited.
    ainvoke = BaseTool.ainvoke

    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        call_id = kwargs.get("tool_call_id")
        try:
            with _now_running(self, call_id):
                return BaseTool.run(self, *args, **kwargs)
        except CallRefused as refusal:
            return _error_result(self, call_id, str(refusal))

    async def arun(self: Any, *args: Any, **kwargs: Any) -> Any:
        call_id = kwargs.get("tool_call_id")
        try:
            with _now_running(self, call_id):
                return await BaseTool.arun(self, *args, **kwargs)
        except CallRefused as refusal:
            return _error_result(self, call_id, str(refusal))


def guarded_copy(tool: BaseTool, gate: Gate, spec: ToolSpec) -> BaseTool:
    """A tool that looks like `tool` and runs its body only for calls that `gate` clears as calls to `spec`."""
    _require_standard_entries(tool)
    checkpoint = _Checkpoint(tool, gate, spec)
    kind = type(tool)
    # LangChain reads these signatures to decide what to inject, and the default `_arun` stands for `_run`.
    async_signature = kind._run if kind._arun is BaseTool._arun else kind._arun
    run_injected, arun_injected = _injected_into(tool, kind._run), _injected_into(tool, async_signature)

    @functools.wraps(kind._run)
    def _run(self: BaseTool, /, *args: Any, **kwargs: Any) -> Any:
        return checkpoint.call(self, tool._run, args, kwargs, run_injected)

    @functools.wraps(async_signature)
    async def _arun(self: BaseTool, /, *args: Any, **kwargs: Any) -> Any:
        return await checkpoint.acall(self, tool._arun, args, kwargs, arun_injected)

    bases = (kind,) if isinstance(tool, _GuardedEntries) else (_GuardedEntries, kind)
    guarded = tool.model_copy(update=_guarded_functions(tool, checkpoint))
    guarded.__class__ = type(kind.__name__, bases, {"__module__": __name__, "_run": _run, "_arun": _arun})
    return guarded


def _require_standard_entries(tool: BaseTool) -> None:
    for name in ("invoke", "ainvoke", "run", "arun"):
        standard = [getattr(kind, name, None) for kind in (BaseTool, StructuredTool, Tool, _GuardedEntries)]
        if name in vars(tool) or getattr(type(tool), name) not in standard:
            raise TypeError(
                f"cannot guard tool {tool.name!r}: it overrides {name}(), which could act before a call is inspected; "
                "move that code to _run(), or guard a function that calls the tool"
            )


def _guarded_functions(tool: BaseTool, checkpoint: _Checkpoint) -> dict[str, Function]:
    """Replacements for the public `func` and `coroutine`, which would otherwise lead around the gate."""
    functions: dict[str, Function] = {}
    if not isinstance(tool, StructuredTool | Tool):
        return functions
    if func := tool.func:

        @functools.wraps(func)
        def guarded_func(*args: Any, **kwargs: Any) -> Any:
            return checkpoint.call(None, func, args, kwargs, _injected_into(tool, func))

        functions["func"] = guarded_func
    if coroutine := tool.coroutine:

        @functools.wraps(coroutine)
        async def guarded_coroutine(*args: Any, **kwargs: Any) -> Any:
            return await checkpoint.acall(None, coroutine, args, kwargs, _injected_into(tool, coroutine))

        functions["coroutine"] = guarded_coroutine
    return functions


def _injected_into(tool: BaseTool, function: Function) -> set[str]:
    """The keywords of `function` that the framework or the application fills in.

    LangChain's `_filter_injected_args` will not do: it also drops a real argument named `callbacks`.
    """
    names = set(tool._injected_args_keys)
    if isinstance(tool.args_schema, type):
        fields = get_all_basemodel_annotations(tool.args_schema)
        names.update(name for name, annotation in fields.items() if _is_injected_arg_type(annotation))
    if "run_manager" in _signature_parameters(function):
        names.add("run_manager")
    if config := _get_runnable_config_param(function):
        names.add(config)
    return names


class _Checkpoint:
    """Runs one tool's body for the calls that the gate clears."""

    def __init__(self, tool: BaseTool, gate: Gate, spec: ToolSpec) -> None:
        self._tool = tool
        self._gate = gate
        self._spec = spec

    def call(
        self, via: BaseTool | None, body: Function, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]
    ) -> Any:
        running = _run_of(via)
        call_id = running.call_id if running else None
        call = _Arguments(self._spec, args, kwargs, injected)
        try:
            cleared = self._gate.clear(self._spec, call.named, call_id=call_id, run=ensure_config())
        except CallBlocked as error:
            self._stop(error, running)
        with _now_running(self._tool if running else None, call_id):
            return call.apply(body, cleared.args)

    async def acall(
        self, via: BaseTool | None, body: Function, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]
    ) -> Any:
        running = _run_of(via)
        call_id = running.call_id if running else None
        call = _Arguments(self._spec, args, kwargs, injected)
        try:
            cleared = await self._gate.aclear(self._spec, call.named, call_id=call_id, run=ensure_config())
        except CallBlocked as error:
            self._stop(error, running)
        with _now_running(self._tool if running else None, call_id):
            return await call.apply(body, cleared.args)

    def _stop(self, error: CallBlocked, running: _Running | None) -> NoReturn:
        if running is None:  # the body was called directly, so there is no result to put a refusal in
            raise error
        raise CallRefused(self._gate.refusal(error)) from error


class _Arguments:
    """A call's own arguments by name, apart from the injected ones."""

    def __init__(self, spec: ToolSpec, args: tuple[Any, ...], kwargs: dict[str, Any], injected: set[str]) -> None:
        # LangGraph gives its runtime to any parameter named `runtime`, annotated or not.
        self._injected = {
            name: value
            for name, value in kwargs.items()
            if name in injected or isinstance(value, _DirectlyInjectedToolArg)
        }
        self.named = {name: value for name, value in kwargs.items() if name not in self._injected}
        self._positional: list[str] = []
        if args:
            names = itertools.chain(spec.input_schema.get("properties", ()), map("arg{}".format, itertools.count()))
            self._positional = list(itertools.islice((name for name in names if name not in kwargs), len(args)))
            self.named.update(zip(self._positional, args, strict=True))

    def apply(self, body: Function, cleared: Mapping[str, Any]) -> Any:
        kwargs = dict(cleared)
        args = [kwargs.pop(name) for name in self._positional]
        return body(*args, **kwargs, **self._injected)


@contextmanager
def _now_running(tool: BaseTool | None, call_id: str | None) -> Iterator[None]:
    token = _running.set(None if tool is None else _Running(tool, call_id))
    try:
        yield
    finally:
        _running.reset(token)


def _run_of(tool: BaseTool | None) -> _Running | None:
    running = _running.get()
    return running if running is not None and running.tool is tool else None


def _error_result(tool: BaseTool, call_id: str | None, text: str) -> ToolMessage | str:
    return text if call_id is None else ToolMessage(text, tool_call_id=call_id, name=tool.name, status="error")
