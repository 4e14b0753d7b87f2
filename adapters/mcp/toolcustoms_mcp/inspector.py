"""The checkpoint of one connection to one server. The client middleware, the proxy and the scanner all use it."""

from __future__ import annotations

import json
import logging
import uuid
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple, Unpack

from toolcustoms import CallBlocked, Customs, Decision, MemoryStore, ToolSpec, Verdict
from toolcustoms.gate import Cleared, Gate, GateOptions
from toolcustoms_mcp import wire
from toolcustoms_mcp.stamping import Stamper, takes_credential, without_credential
from toolcustoms_mcp.wire import CREDENTIAL, Json

INSTRUCTIONS = "(server instructions)"
"""The name under which a server's instructions are judged and pinned."""

_log = logging.getLogger("toolcustoms")
_GREETINGS = ("initialize", "server/discover")
_RESULTS = ("resources/read", "tasks/result", "tasks/get")
# Text that is meant to direct the model, so only clear poisoning counts against it.
_LISTS = {"prompts/list": "prompts", "resources/list": "resources", "resources/templates/list": "resourceTemplates"}
_JUDGED_AS_THE_SPEC = {"name", "description", "inputSchema", "annotations", "icons", "_meta"}
_MAX_TOOLS = 10_000
_MAX_CONTINUATIONS = 256


class Withheld(Exception):
    """A result that has no error form of its own may not be read. The message is fit for the model."""


class Call(NamedTuple):
    """A `tools/call` as it will be judged."""

    spec: ToolSpec
    args: Json
    params: Mapping[str, Any]
    id: str


class Inspector:
    def __init__(
        self,
        customs: Customs,
        server: str | None = None,
        stamper: Stamper | None = None,
        **options: Unpack[GateOptions],
    ) -> None:
        # One connection is one conversation. The user's messages never pass this way.
        options.setdefault("conversation", uuid.uuid4().hex)
        self.customs, self.gate, self.server = customs, Gate(customs, **options), server
        self._stamper = stamper
        self._listed: dict[str, tuple[ToolSpec, Verdict | None]] = {}
        self._continuations: OrderedDict[str, tuple[Cleared, Json]] = OrderedDict()
        # Apart from the user's own, whose pins and manifests are about whole tools.
        self._plain = Customs(store=MemoryStore(max_events=1))

    def spec(self, name: str) -> ToolSpec | None:
        return self._listed[name][0] if name in self._listed else None

    def list_changed(self) -> None:
        self._listed.clear()

    async def screen(self, method: str, result: Json, run: object = None) -> Json:
        """What the client may see of the answer to anything but a call. Raises `Withheld`."""
        self.server = self.server or wire.server_name(result)
        if method == "tools/list":
            return result | {"tools": await self._screen_tools(result.get("tools"))}
        if method in _GREETINGS and result.get("instructions") is not None:
            if await self.gate.astub(self.instructions_spec(result)):
                _log.warning("hid the server's instructions")
                return {name: member for name, member in result.items() if name != "instructions"}
        elif method in _RESULTS:
            if notice := await self.gate.awithhold("fetch_resource", wire.readable(result), run=run):
                raise Withheld(notice)
        elif method in _LISTS and isinstance(listed := result.get(_LISTS[method]), list):
            return result | {_LISTS[method]: [item for item in listed if self._poisoned(method, item) is None]}
        elif method == "prompts/get" and self._poisoned(method, wire.readable(result)) is not None:
            raise Withheld("This prompt is withheld because it did not pass a security check.")
        return result

    def instructions_spec(self, greeting: Mapping[str, Any]) -> ToolSpec:
        return ToolSpec(name=INSTRUCTIONS, description=str(greeting["instructions"]), server=self.server)

    async def _screen_tools(self, tools: Any) -> list[Json]:
        specs: list[tuple[Json, ToolSpec]] = []
        for tool in tools if isinstance(tools, list) else ():
            try:
                specs.append((tool, wire.to_spec(tool, self.server)))
            except ValueError as error:
                _log.warning("hid a tool: %s", error)
        if len(self._listed) + len(specs) > _MAX_TOOLS:
            self.list_changed()
        shown: dict[str, Json] = {}
        for tool, spec in specs:
            if spec.name in shown:
                continue  # a second definition under one name must not stand in for the one that the model reads
            other_text = self.other_text_verdict(tool)
            self._listed[spec.name] = spec, other_text
            if other_text is not None or await self.gate.astub(spec):
                _log.warning("hid the tool %r; `toolcustoms-mcp scan` says why", spec.name[:100])
            else:
                shown[spec.name] = without_credential(tool) if self._stamper else tool
        return list(shown.values())

    def other_text_verdict(self, tool: Json) -> Verdict | None:
        """A block for a title or an output schema, which a model may see too but which no spec holds."""
        return self._poisoned(
            tool["name"], {name: part for name, part in tool.items() if name not in _JUDGED_AS_THE_SPEC}
        )

    def _poisoned(self, name: str, text: Any) -> Verdict | None:
        if not text or self.customs.policy.mode == "monitor":
            return None
        verdict = self._plain.inspect_tool(ToolSpec(name=name, input_schema={"text": text}))
        return verdict if verdict.decision == Decision.BLOCK else None

    def read_call(self, params: Mapping[str, Any]) -> Call:
        """Raises `ValueError` for a malformed call, and `CallBlocked` for one to a tool that its other text hid."""
        name, args = params.get("name"), params.get("arguments")
        if not isinstance(name, str) or not name or not isinstance(args, dict | None):
            raise ValueError("a call needs a name, and its arguments as an object")
        spec, blocked = self._listed.get(name) or (ToolSpec(name=name, server=self.server), None)
        if blocked is not None:
            raise CallBlocked(blocked)
        own = {key: value for key, value in (args or {}).items() if not (self._stamper and key == CREDENTIAL)}
        return Call(spec, own, params, uuid.uuid4().hex)

    def outgoing(self, call: Call, cleared: Cleared) -> Json:
        """The params to send for a call that has cleared. Raises `CannotStamp`."""
        if self._stamper and takes_credential(call.spec.input_schema):
            return {**call.params, "arguments": self._stamper.stamp(call.spec.name, cleared, self.server)}
        return {**call.params, "arguments": dict(cleared.args)} if call.params.get("arguments") else dict(call.params)

    def continuation(self, call: Call) -> tuple[Cleared, Json] | None:
        """For the next round of a cleared call that the server asked about: its clearance and the params to send."""
        is_round = "requestState" in call.params or "inputResponses" in call.params
        waiting = self._continuations.pop(_round(call, call.params.get("requestState")), None) if is_round else None
        return waiting and (waiting[0], {**call.params, "arguments": waiting[1].get("arguments") or {}})

    async def incoming(self, call: Call, cleared: Cleared, sent: Json, result: Json, run: object = None) -> Json:
        """What the client may see of a call's result."""
        if result.get("resultType") == "input_required" and not {"content", "structuredContent"} & result.keys():
            self._continuations[_round(call, result.get("requestState"))] = cleared, sent
            if len(self._continuations) > _MAX_CONTINUATIONS:
                self._continuations.popitem(last=False)
            return result
        await cleared.afinish(RuntimeError if result.get("isError") else None)
        notice = await self.withhold(call, wire.readable(result), run)
        return result if notice is None else wire.error_result(notice, call.params)

    async def withhold(self, call: Call, readable: Any, run: object = None) -> str | None:
        return await self.gate.awithhold(call.spec, readable, args=call.args, call_id=call.id, run=run)


def _round(call: Call, state: Any) -> str:
    return json.dumps([call.spec.name, call.args, state], sort_keys=True)
