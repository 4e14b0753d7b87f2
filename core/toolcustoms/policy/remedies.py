"""The change to a policy that would let a detector's finding pass."""

from __future__ import annotations

import json
import re

from toolcustoms.detectors.catalogue import CONVERSATION, ENGINE, TRUST
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding, Role, Subject

_INDEX = re.compile(r"\[\d++\]")
_TRUST_THE_SOURCE = "set `results: trusted` on the tool that returned the value, if no stranger can write to its data"
_PROGRAMS = frozenset({Role.SHELL, Role.SQL, Role.CODE})
_LONGER_TEXT = _PROGRAMS | {Role.PROSE, Role.DOCUMENT}


def remedy_for(finding: Finding, tool: str, call: ToolCall | None) -> str:
    if finding.detector == ENGINE or call is None:
        return ""  # no policy makes an unchecked call clean
    if finding.detector == TRUST:
        return "review the tool, then pin it again or correct trusted_publishers"
    if finding.detector == CONVERSATION:
        return _origin_remedy(finding, tool, call)
    entry = f"ignore: [{finding.rule}]"
    if finding.where and call.subject is Subject.CALL and not finding.detector.startswith("metadata."):
        entry = f"args: {{{_argument(finding)}: {{{entry}}}}}"
    return f"add to the policy's tools: `{json.dumps(tool)}: {{{entry}}}`"


def _origin_remedy(finding: Finding, tool: str, call: ToolCall) -> str:
    """To ignore one of these rules would let a stranger's text choose the call, so each has a narrower fix."""
    place = f"the argument {_argument(finding)} of {json.dumps(tool)}"
    match finding.rule:
        case "origin.untrusted-value" | "origin.untrusted-link":
            return _value_remedy(finding, place, call)
        case "origin.unrequested-act" if any(value.roles & _PROGRAMS for value in call.values):
            return "have the user request it, or approve the call"  # a tool's `impact` does not lower a command's
        case "origin.unrequested-act" if finding.where:
            return f"have the user name this value, or list the values that you expect with `one_of` on {place}"
        case "origin.unrequested-act":
            return "have the user request it, or set the tool's `impact` if it does less than it seems to"
        case "origin.suspicious-result":
            return (
                "if the flagged result is harmless, `ignore` the rule that flagged it under the tool that returned it"
            )
    return "approve the call, if what it sends may leave"


def _value_remedy(finding: Finding, place: str, call: ToolCall) -> str:
    roles = {role for value in call.values if value.where == finding.where for role in value.roles}
    # An allow-list judges a whole argument, so it cannot permit a value inside a command or a message.
    if not finding.where or roles & _LONGER_TEXT:
        return _TRUST_THE_SOURCE
    keys = "`hosts`" if Role.URL in roles else "`one_of` or `domains`"
    listing = f"list every value that you expect with {keys} on {place}, and set `otherwise: ask`"
    return f"name a value that you always trust in the system prompt; or {listing}; or {_TRUST_THE_SOURCE}"


def _argument(finding: Finding) -> str:
    return json.dumps(_INDEX.sub("[*]", finding.where))
