"""What commands are given: calls as JSON, and a policy."""

from __future__ import annotations

import argparse
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from toolcustoms.api.customs import Customs
from toolcustoms.cli.console import BadInput, Parser, as_bad_input
from toolcustoms.reading.documents import parse_json
from toolcustoms.records import ToolSpec, Verdict

CALL_SHAPE = '{"tool": NAME or SPEC, "args": {...}}'

_SPEC_KEYS = {field.name for field in fields(ToolSpec)}
_CALL_KEYS = {"tool", "args", "context"}
_CASE_KEYS = {"id", "source", "kind", "label", "family", "expect", "note", "url", "policy", "verdict_with_policy"}
_MCP_SPELLINGS = {"inputSchema": "input_schema", "outputSchema": "output_schema"}
_OTHER_MCP_KEYS = {"icons", "execution", "_meta"}


class Call(NamedTuple):
    tool: str | ToolSpec
    args: dict[str, Any]
    context: dict[str, Any] | None


def read_bytes(name: str) -> bytes:
    """A file's content, or standard input's for `-`."""
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise BadInput(f"{name}: {error.strerror}") from None


def read_json(source: str | bytes, place: str) -> Any:
    with as_bad_input(f"{place}: "):
        return parse_json(source)


def add_policy_option(parser: Parser) -> None:
    parser.add_argument("--policy", metavar="FILE", help="a policy file; default: the default preset")


def customs_for(options: argparse.Namespace) -> Customs:
    return Customs() if options.policy is None else Customs(policy=options.policy)


def preview(customs: Customs, call: Call) -> Verdict:
    """A lone call stands for the first of its conversation, which a budget may count by."""
    context = {"conversation": "first", **(call.context or {})} if customs.policy.budgets else call.context
    return customs.preview(call.tool, call.args, context=context)


def parse_call(document: Any, place: str) -> Call:
    if not isinstance(document, dict) or "tool" not in document:
        raise BadInput(f"{place}: expected {CALL_SHAPE}")
    # Arguments under another name would go uninspected, and the call would look clean.
    if others := document.keys() - _CALL_KEYS - _CASE_KEYS:
        raise BadInput(f"{place}: unknown key {min(others)!r}; expected {CALL_SHAPE}")
    if isinstance(document.get("args"), str):  # as a raw function call carries them
        document = document | {"args": read_json(document["args"], f'{place}: "args" must be a JSON object')}
    for key in ("args", "context"):
        if not isinstance(document.get(key, {}), dict):
            raise BadInput(f'{place}: "{key}" must be a JSON object')
    return Call(parse_tool(document["tool"], place), document.get("args", {}), document.get("context"))


def parse_tool(tool: Any, place: str) -> str | ToolSpec:
    if isinstance(tool, str) and tool:
        return tool
    if not isinstance(tool, dict) or "name" not in tool:
        raise BadInput(f'{place}: "tool" must be a name, or an object with a "name"')
    for theirs, ours in _MCP_SPELLINGS.items():
        if theirs in tool and ours in tool:
            raise BadInput(f'{place}: "tool" has both {theirs} and {ours}; keep one')
    given: dict[Any, Any] = {_MCP_SPELLINGS.get(key, key): tool[key] for key in tool.keys() - _OTHER_MCP_KEYS}
    if unknown := given.keys() - _SPEC_KEYS:
        raise BadInput(f'{place}: "tool" has the unknown key {min(unknown)!r}; use {", ".join(sorted(_SPEC_KEYS))}')
    try:
        return ToolSpec(**given)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{place}: {error}") from None
