"""An ask as the protocol's own request for input."""

from __future__ import annotations

import json
import secrets
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any, NamedTuple

from toolcustoms import Approval
from toolcustoms.gate import Question, printable
from toolcustoms_mcp import wire
from toolcustoms_mcp.inspector import Call
from toolcustoms_mcp.wire import Json

STATE_PREFIX = "toolcustoms:"

_INPUT_KEY = "toolcustoms_approval"
_SUSPICIOUS = "origin.suspicious-result"
_MAX_OPEN = 256


def can_ask(capabilities: Any) -> bool:
    elicitation = wire.mapping(capabilities).get("elicitation")
    return isinstance(elicitation, dict) and (not elicitation or "form" in elicitation)


def elicitation(question: Question) -> Json:
    request = question.request
    arguments = (
        f"  {name} = {json.dumps(value, ensure_ascii=False)}" for name, value in request.to_dict()["args"].items()
    )
    lines = [f"{request.tool} needs your approval.", *arguments, "Why:", *request.reasons.split("\n")]
    # A box to tick, because some clients accept an empty form without showing it.
    fields = {"approve": {"type": "boolean", "title": "Run this call"}}
    if any(finding.rule == _SUSPICIOUS for finding in request.verdict.findings):
        fields["clear_suspicion"] = {"type": "boolean", "title": "That result was harmless: stop asking about it"}
    schema = {"type": "object", "properties": fields, "required": ["approve"]}
    return {"message": "\n".join(map(printable, lines)), "requestedSchema": schema}


def ticked(answer: Any, field: str) -> bool:
    given = wire.mapping(answer)
    return given.get("action") == "accept" and wire.mapping(given.get("content")).get(field) is True


def approval(answer: Any) -> Approval:
    return Approval(approved=ticked(answer, "approve"), by="the MCP client's user")


def how_to_permit(question: Question) -> str:
    remedies = "; ".join(finding.remedy for finding in question.request.verdict.findings if finding.remedy)
    return (
        "This call did not run: it needs a person's approval, and this MCP client cannot ask for one (no approver). "
        f"Do not retry it or change the policy yourself. "
        f"Tell the user that they can permit it in the proxy's --policy file: {remedies}"
    )


class Asked(NamedTuple):
    call: Call
    question: Question


class OpenAsks:
    """Asks that a 2026-07-28 client will answer by repeating its call. Only the state that we gave out finds one."""

    def __init__(self) -> None:
        self._open: OrderedDict[str, Asked] = OrderedDict()

    def put(self, call: Call, question: Question) -> Json:
        """The result that makes the client ask."""
        state = STATE_PREFIX + secrets.token_urlsafe()
        self._open[state] = Asked(call, question)
        if len(self._open) > _MAX_OPEN:
            self._open.popitem(last=False)
        request = {"method": "elicitation/create", "params": {"mode": "form", **elicitation(question)}}
        return {"resultType": "input_required", "inputRequests": {_INPUT_KEY: request}, "requestState": state}

    def take(self, params: Mapping[str, Any]) -> tuple[Asked | None, Any]:
        """The ask that this round answers, once, and the answer."""
        return self._open.pop(params["requestState"], None), wire.mapping(params.get("inputResponses")).get(_INPUT_KEY)
