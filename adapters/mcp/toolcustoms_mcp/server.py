"""An MCP server whose every tool needs a Vouch credential. The check is at dispatch, so it misses no tool."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NoReturn, TypeVar, Unpack

from mcp import server as sdk
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_REQUEST, Tool

import toolcustoms
from toolcustoms import CallBlocked, ToolSpec, UnguardedToolWarning, VouchConfigError
from toolcustoms.gate import CredentialGate, CredentialOptions, ServerCall, label, refusal_notice
from toolcustoms_mcp import internals
from toolcustoms_mcp.wire import CREDENTIAL

Server = TypeVar("Server", bound=sdk.MCPServer[Any])
Function = TypeVar("Function", bound=Callable[..., Any])
ResourceOf = Callable[[Mapping[str, Any]], str]

_PARAMETER = {"type": "string", "description": "A Vouch credential for this call, as JSON text."}
_MARK = "_toolcustoms_protection"


class Refused(toolcustoms.VouchRefusedError, ToolError):
    """As a `ToolError`, it reaches the client with `isError` and its text, in the Vouch Protocol's form."""

    tool = ""

    def __str__(self) -> str:
        refusal = {"error": "refused", "reason": self.reason, "tool": self.tool, "detail": self.detail}
        return json.dumps({name: value for name, value in refusal.items() if value}, separators=(",", ":"))


class Protection:
    """Takes over a server's listing and dispatch."""

    def __init__(self, server: sdk.MCPServer[Any], gate: CredentialGate, *, open_resources_and_prompts: bool) -> None:
        if hasattr(server, _MARK):
            raise VouchConfigError("this server is protected already")
        self._server, self._gate = server, gate
        self._resources: dict[str, ResourceOf] = {}
        self._unprotected: dict[str, object] = {}
        self._list_tools, self._call_tool = server.list_tools, server.call_tool
        # On the instance, which is where the SDK's handlers look, so that a subclass's overrides are covered too.
        replacements: dict[str, Any] = {_MARK: self, "list_tools": self.list_tools, "call_tool": self.call_tool}
        if open_resources_and_prompts:
            warnings.warn("this server's resources and prompts need no credential", UnguardedToolWarning, stacklevel=3)
        else:
            replacements |= dict.fromkeys(("read_resource", "get_prompt"), _closed)
        vars(server).update(replacements)

    def configure(self, name: str, *, resource: ResourceOf | None, unprotected: bool) -> None:
        tool = internals.registered_tool(self._server, name)
        if tool is None:
            raise VouchConfigError(f"the server has no tool named {name!r}")
        if resource is not None and unprotected:
            raise VouchConfigError(f"the tool {name!r} cannot both have a resource and be unprotected")
        self._resources.pop(name, None)
        if resource is not None:
            self._resources[name] = resource
        if unprotected:
            # The tool itself, so that one registered later under the same name does not inherit the exemption.
            self._unprotected[name] = tool
            warnings.warn(
                f"the tool {name!r} is unprotected: it needs no credential", UnguardedToolWarning, stacklevel=4
            )
        elif CREDENTIAL in tool.parameters.get("properties", {}):
            self._server.remove_tool(name)
            raise VouchConfigError(f"the tool {name!r} has its own argument named {CREDENTIAL!r}; rename it")

    def _is_open(self, name: str) -> bool:
        return name in self._unprotected and self._unprotected[name] is internals.registered_tool(self._server, name)

    async def list_tools(self) -> list[Tool]:
        return [tool if self._is_open(tool.name) else _with_credential(tool) for tool in await self._list_tools()]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        tool = internals.registered_tool(self._server, name)
        spec = ToolSpec(name=name or "(no name)")
        if tool is not None:
            hints = tool.annotations and tool.annotations.model_dump(by_alias=True, exclude_none=True)
            spec = ToolSpec(
                name=name, description=tool.description, input_schema=tool.parameters, annotations=hints or {}
            )
        is_open = self._is_open(name)
        sent = arguments if is_open else {key: value for key, value in arguments.items() if key != CREDENTIAL}
        validate = partial(internals.validated, tool, sent) if tool else lambda: (sent, sent)
        try:
            if is_open:
                await self._gate.apass_unprotected(spec, _received(validate, sent))
            else:
                # The SDK seals this state to the tool and its arguments, so a client cannot make one up.
                step = (context and context.request_state) or ""
                await self._gate.aadmit(
                    ServerCall(spec, arguments.get(CREDENTIAL), sent, validate, self._resources.get(name), step)
                )
        except toolcustoms.VouchRefusedError as error:
            refused = Refused(error.reason, error.detail)
            refused.tool = label(name)
            raise refused from None
        except CallBlocked as error:
            raise ToolError(refusal_notice(error)) from None
        return await self._call_tool(name, sent, context)


def _received(validate: Callable[[], tuple[dict[str, Any], dict[str, Any]]], sent: dict[str, Any]) -> dict[str, Any]:
    try:
        return validate()[0]
    except ValueError:
        return sent  # the SDK refuses them in the same way, and says why


def _with_credential(tool: Tool) -> Tool:
    schema = dict(tool.input_schema)
    schema["properties"] = {**schema.get("properties", {}), CREDENTIAL: _PARAMETER}
    schema["required"] = list(dict.fromkeys([*schema.get("required", ()), CREDENTIAL]))
    return tool.model_copy(update={"input_schema": schema})


async def _closed(*args: Any, **kwargs: Any) -> NoReturn:
    raise MCPError(
        code=INVALID_REQUEST,
        message="no credential: resources and prompts cannot carry one, and open_resources_and_prompts is not set",
    )


def protect(
    server: Server,
    *,
    resources: Mapping[str, ResourceOf] | None = None,
    unprotected: Iterable[str] = (),
    open_resources_and_prompts: bool = False,
    **options: Unpack[CredentialOptions],
) -> Server:
    """Makes every tool of an existing server, now or later, need a credential. Changes the server and returns it.

    `resources` and `unprotected` give by tool name what `@server.tool(...)` takes on our own `MCPServer`.
    """
    if not isinstance(server, sdk.MCPServer):
        raise TypeError(f"protect takes an mcp.server.MCPServer, not a {type(server).__name__}")
    resources, exempt = resources or {}, {unprotected} if isinstance(unprotected, str) else set(unprotected)
    gate = CredentialGate(server.name, **options)
    protection = Protection(server, gate, open_resources_and_prompts=open_resources_and_prompts)
    for name in {*(tool.name for tool in internals.registered_tools(server)), *resources, *exempt}:
        protection.configure(name, resource=resources.get(name), unprotected=name in exempt)
    return server


class MCPServer(sdk.MCPServer[Any]):
    """The SDK's `MCPServer`, with the keywords of `protect`. Raises `VouchConfigError` rather than start open."""

    def __init__(self, *args: Any, open_resources_and_prompts: bool = False, **options: Any) -> None:
        ours: Any = {name: options.pop(name) for name in CredentialOptions.__optional_keys__ if name in options}
        super().__init__(*args, **options)
        protect(self, open_resources_and_prompts=open_resources_and_prompts, **ours)

    def add_tool(
        self,
        fn: Callable[..., Any],
        name: str | None = None,
        *args: Any,
        resource: ResourceOf | None = None,
        unprotected: bool = False,
        **options: Any,
    ) -> None:
        """`resource` maps the arguments to what a credential must name, in place of all of them."""
        known = {tool.name for tool in internals.registered_tools(self)}
        super().add_tool(fn, name, *args, **options)
        # An extension adds its tools before we are set up, and `protect` then covers them.
        if protection := vars(self).get(_MARK):
            for added in {tool.name for tool in internals.registered_tools(self)} - known:
                protection.configure(added, resource=resource, unprotected=unprotected)

    def tool(self, name: str | None = None, *args: Any, **options: Any) -> Callable[[Function], Function]:
        """Takes the keywords of `add_tool`."""
        if callable(name):
            raise TypeError("use @server.tool(), with the brackets")

        def register(function: Function) -> Function:
            self.add_tool(function, name, *args, **options)
            return function

        return register
