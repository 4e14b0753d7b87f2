"""`CustomsMiddleware`, for `create_agent`."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool

from toolcustoms import Customs, ToolSpec
from toolcustoms.gate import Gate, GateOptions
from toolcustoms_langchain.definitions import report_unguarded, spec_of, stand_in, takes_one_string
from toolcustoms_langchain.guarded_call import GuardedCall
from toolcustoms_langchain.guarded_tool import gates_in
from toolcustoms_langchain.history import read_dialogue
from toolcustoms_langchain.internals import before_the_tool
from toolcustoms_langchain.probes import verify_middleware
from toolcustoms_langchain.runs import run_of

NO_RESULT = (
    "This call has no result: the run was stopped, and the call may or may not have run. Do not retry it unasked."
)
_MAX_REMEMBERED = 2048


class CustomsMiddleware(AgentMiddleware[Any, Any, Any]):
    """Inspects an agent's tool definitions, calls and results. List it last, to see what the model is sent.

    A function given as `context` or `conversation` receives the call's `RunnableConfig`.
    """

    def __init__(self, customs: Customs, **options: Unpack[GateOptions]) -> None:
        super().__init__()
        verify_middleware()
        self._gate = Gate(customs, read_dialogue, **options)
        self._specs: dict[str, tuple[BaseTool, object, ToolSpec]] = {}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        _note_system_prompt(request)
        hidden = {spec.name for spec in self._offered(request) if self._gate.stub(spec)}
        return handler(_for_model(request, hidden))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        _note_system_prompt(request)
        hidden = {spec.name for spec in self._offered(request) if await self._gate.astub(spec)}
        return await handler(_for_model(request, hidden))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        call, handler = self._guarded_call(request), before_the_tool(handler, self.wrap_tool_call)
        request = _with_stubs(request, [self._gate.stub(self._spec(tool)) for tool in request.runtime.tools])

        def run() -> Any:
            with call.clear(_arguments(request)) as cleared:
                return handler(_with_arguments(request, cleared.args))

        return call.deliver(run)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        call, handler = self._guarded_call(request), before_the_tool(handler, self.awrap_tool_call)
        request = _with_stubs(request, [await self._gate.astub(self._spec(tool)) for tool in request.runtime.tools])

        async def run() -> Any:
            async with await call.aclear(_arguments(request)) as cleared:
                return await handler(_with_arguments(request, cleared.args))

        return await call.adeliver(run)

    def _guarded_call(self, request: ToolCallRequest) -> GuardedCall:
        spec = self._spec(request.tool) if request.tool else ToolSpec(name=request.tool_call["name"])
        if run := run_of(request.runtime.config):
            run.direct_tools.update(tool.name for tool in request.runtime.tools if tool.return_direct)
        return GuardedCall(self._gate, spec, request.tool_call["id"], request.runtime.config, gates_in(request.tool))

    def _offered(self, request: ModelRequest[Any]) -> list[ToolSpec]:
        for tool in request.tools:
            if isinstance(tool, dict):
                report_unguarded(self._gate, tool)
        return [self._spec(tool) for tool in request.tools if isinstance(tool, BaseTool)]

    def _spec(self, tool: BaseTool) -> ToolSpec:
        """Remembered, because building a schema from a model class costs more than an inspection."""
        if isinstance(tool.args_schema, dict):  # cheap, and can change in place
            return spec_of(tool)
        known, schema, spec = self._specs.get(tool.name, (None, None, None))
        if spec is None or known is not tool or schema is not tool.args_schema or spec.description != tool.description:
            if len(self._specs) >= _MAX_REMEMBERED:
                self._specs.clear()
            spec = spec_of(tool)
            self._specs[tool.name] = tool, tool.args_schema, spec
        return spec


def _note_system_prompt(request: ModelRequest[Any]) -> None:
    """It is not in the graph's state, so a tool call could not see it."""
    if request.system_message and (run := run_of(ensure_config())):
        run.system_prompt = str(request.system_message.text)


def _arguments(request: ToolCallRequest) -> Mapping[str, Any]:
    args = request.tool_call["args"]
    # Such a tool takes its one argument under any name, and a policy needs a fixed one.
    return {"input": next(iter(args.values()))} if takes_one_string(request.tool) and len(args) == 1 else args


def _with_arguments(request: ToolCallRequest, args: Mapping[str, Any]) -> ToolCallRequest:
    if args is request.tool_call["args"]:
        return request
    return request.override(tool_call={**request.tool_call, "args": dict(args)})


def _with_stubs(request: ToolCallRequest, stubs: list[ToolSpec | None]) -> ToolCallRequest:
    """A tool can read the others' definitions from its runtime, which is how a tool search shows them to the model."""
    if not any(stubs):
        return request
    tools = [stand_in(stub) if stub else tool for tool, stub in zip(request.runtime.tools, stubs, strict=True)]
    return replace(request, runtime=replace(request.runtime, tools=tools))


def _for_model(request: ModelRequest[Any], hidden: set[str]) -> ModelRequest[Any]:
    messages = _with_every_call_answered(request.messages)
    if not hidden and len(messages) == len(request.messages):
        return request
    tools = [tool for tool in request.tools if isinstance(tool, dict) or tool.name not in hidden]
    return request.override(tools=tools, messages=messages)


def _with_every_call_answered(messages: list[AnyMessage]) -> list[AnyMessage]:
    """A raised block or an abandoned pause leaves a call with no result, and providers reject such a history."""
    answered: list[AnyMessage] = []
    waiting: dict[str, str] = {}
    for message in [*messages, None]:
        if isinstance(message, ToolMessage):
            waiting.pop(message.tool_call_id, None)
        else:
            answered += [
                ToolMessage(NO_RESULT, tool_call_id=key, name=name, status="error") for key, name in waiting.items()
            ]
            calls = message.tool_calls if isinstance(message, AIMessage) else []
            waiting = {call["id"]: call["name"] for call in calls if call["id"]}
        if message is not None:
            answered.append(message)
    return answered
