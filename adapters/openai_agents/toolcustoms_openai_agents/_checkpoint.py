"""Turns one tool's calls into questions for the gate."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from agents import FunctionTool, ToolGuardrailFunctionOutput
from agents.tool_context import ToolContext

from toolcustoms import CallBlocked, CallNotApproved, NotApprovedReason, ToolSpec
from toolcustoms.gate import Gate
from toolcustoms_openai_agents._errors import for_sdk
from toolcustoms_openai_agents._internals import Validator, mcp_server_name

GUARDRAIL_NAME = "toolcustoms"
MALFORMED_NOTICE = "This call did not run: its arguments must be one valid JSON object, with no key repeated."


class Checkpoint:
    def __init__(self, gate: Gate, tool: FunctionTool | str) -> None:
        self._gate = gate
        self.spec = ToolSpec(name=tool) if isinstance(tool, str) else _spec(tool)
        self._validator = None if isinstance(tool, str) else Validator.of(tool)

    async def refusal(self, ctx: ToolContext[Any], text: str, *, validate: bool = True) -> str | None:
        """None if the call may run, or else what to tell the model. Raises instead with `on_block="raise"`."""
        sent = _json_object(text)
        args = {"input": text} if sent is None else sent
        if sent is not None and validate and self._validator:
            # Reading a lazy iterable would use it up, so it is inspected as it was sent.
            staged = self._validator.stage(ctx, text)
            args = sent | {name: value for name, value in staged.items() if not isinstance(value, Iterator)}
        try:
            cleared = await self._gate.aclear(self.spec, args, call_id=getattr(ctx, "tool_call_id", None), run=ctx)
            if cleared.args is not args:  # the staged objects changed while a person decided
                raise CallNotApproved(cleared.verdict, NotApprovedReason.ARGUMENTS_CHANGED)
        except CallBlocked as error:
            stopped = for_sdk(error)
        else:
            # A lenient tool could read malformed text in a way that was not inspected.
            return MALFORMED_NOTICE if sent is None else None
        return self._gate.refusal(stopped)


def guardrail_output(refusal: str | None) -> ToolGuardrailFunctionOutput:
    if refusal is None:
        return ToolGuardrailFunctionOutput.allow()
    return ToolGuardrailFunctionOutput.reject_content(refusal)


def may_await_approval(tool: FunctionTool, ctx: ToolContext[Any]) -> bool:
    """Whether guardrails can run before the tool's own approval, when the SDK promises that no validator has run."""
    execution = ctx.run_config and ctx.run_config.tool_execution
    return bool(tool.needs_approval and execution and execution.pre_approval_tool_input_guardrails)


def _spec(tool: FunctionTool) -> ToolSpec:
    hints = tool.mcp_annotations
    return ToolSpec(
        name=tool.qualified_name,
        description=tool.description,
        input_schema=tool.params_json_schema,
        annotations=hints.model_dump(by_alias=True, exclude_none=True) if hints else {},
        server=mcp_server_name(tool),
    )


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        parsed = json.loads(text or "{}", object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers disagree on which of two values for one key counts.
    mapping = dict(pairs)
    if len(mapping) != len(pairs):
        raise ValueError("a key is repeated")
    return mapping
