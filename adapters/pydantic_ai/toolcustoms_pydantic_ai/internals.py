"""Everything that the adapter takes from PydanticAI's private parts. `probes.py` tries them."""

from __future__ import annotations

import copy
from collections.abc import Awaitable, Callable
from types import MethodType
from typing import Any

from pydantic_ai import RunContext, Tool
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.output import OutputContext
from pydantic_ai.toolsets import ToolsetTool

from toolcustoms.gate import relying_on

PACKAGES = ("toolcustoms-pydantic-ai", "pydantic-ai-slim")

with relying_on(PACKAGES, "an import"):
    from pydantic_ai._function_schema import FunctionSchema
    from pydantic_ai._output import UnionOutputProcessor
    from pydantic_ai._run_context import get_current_run_context
    from pydantic_ai.capabilities._deferred_capability_loader import DEFERRED_CAPABILITY_CATALOG_PREFIX
    from pydantic_ai.toolsets._capability_owned import CapabilityOwnedToolset

__all__ = ["CapabilityOwnedToolset", "FunctionSchema", "get_current_run_context"]

ArgsValidator = Callable[..., Any]

CATALOG_OPENING = DEFERRED_CAPABILITY_CATALOG_PREFIX.partition(". ")[0]
"""The sentence with which every form of the catalog of deferred capabilities begins."""


def can_pause(ctx: RunContext[Any]) -> bool:
    """Whether the run may end with `DeferredToolRequests`, or has a capability that answers them."""
    schema = _output_schema(ctx)
    if schema is not None and schema.allows_deferred_tools:
        return True
    return ctx.root_capability is not None and ctx.root_capability._handles_deferred_tool_calls(ctx)


def current_call(ctx: RunContext[Any]) -> ToolCallPart | None:
    """The call before validation. Unlike the one in the history, it holds an approver's `override_args`."""
    return ctx._tool_call


def approver(ctx: RunContext[Any]) -> str | None:
    return ctx._answered_by


def run_handle(ctx: RunContext[Any]) -> object:
    """An object that all the contexts of one run share, and that goes when they do."""
    return ctx._cancellation


def function_behind(tool: ToolsetTool[Any]) -> FunctionSchema | None:
    """None for a tool that is no Python function, such as an MCP server's."""
    source: Any = tool
    while hasattr(source, "source_tool"):
        source = source.source_tool
    owner = getattr(getattr(source, "call_func", None), "__self__", None)
    return owner if isinstance(owner, FunctionSchema) else None


def output_functions(ctx: RunContext[Any], output: OutputContext) -> list[FunctionSchema]:
    """The functions that may receive this output. There are several only in a native or prompted union."""
    schema = _output_schema(ctx)
    processor = schema.text_processor
    if output.tool_def is not None and schema.toolset is not None:
        processor = schema.toolset.processors[output.tool_def.name]
    members = processor.processors.values() if isinstance(processor, UnionOutputProcessor) else [processor]
    return [member._function_schema for member in members if member._function_schema]


def parameter_aliases(function: FunctionSchema) -> dict[str, Any]:
    """By Python name. For a lone `TypedDict` or dataclass, whose values do not know them, those of its fields."""
    if function.single_arg_name is None:
        return {name: field.get("validation_alias") for name, field in function.parameter_fields.items()}
    node = _core_schema(function.validator)
    definitions = {definition.get("ref"): definition for definition in node.get("definitions", ())}
    while node and node["type"] not in ("typed-dict", "dataclass-args"):
        node = definitions.get(node["schema_ref"]) if "schema_ref" in node else node.get("schema")
    fields = node["fields"] if node else {}
    named = fields.items() if isinstance(fields, dict) else ((field["name"], field) for field in fields)
    return {name: field.get("validation_alias") for name, field in named}


def _core_schema(validator: Any) -> Any:
    # PydanticAI may wrap a validator, and so does Pydantic when a plugin such as Logfire's is installed.
    while inner := getattr(validator, "validator", None) or getattr(validator, "_schema_validator", None):
        validator = inner
    return validator.__reduce__()[1][0]


def rerouted(
    tool: Tool[Any],
    call: Callable[[dict[str, Any], RunContext[Any]], Awaitable[Any]],
    wrap_validator: Callable[[ArgsValidator | None], ArgsValidator | None],
) -> Tool[Any]:
    """A copy of the tool that runs `call`. A toolset runs `function_schema.call`, and never `Tool.function`."""
    original = tool.function_schema
    schema: Any = copy.copy(original)
    schema.call = MethodType(lambda _, args, ctx: call(args, ctx), schema)  # bound, for `function_behind`
    schema.adapt_args_validator = lambda validator: wrap_validator(original.adapt_args_validator(validator))
    tool = copy.copy(tool)
    tool.function_schema = schema
    return tool


def _output_schema(ctx: RunContext[Any]) -> Any:
    submitter: Any = ctx._live_output_submitter
    deps = submitter and submitter.deps()
    return deps and deps.output_schema
