"""The policy line that would let a detector's finding pass."""

from __future__ import annotations

import json
import re

from toolcustoms.detectors.catalogue import ENGINE, TRUST
from toolcustoms.reading.call import ToolCall
from toolcustoms.records import Finding, Subject

_INDEX = re.compile(r"\[\d++\]")


def remedy_for(finding: Finding, tool: str, call: ToolCall | None) -> str:
    if finding.detector == ENGINE or call is None:
        return ""  # no policy makes an unchecked call clean
    if finding.detector == TRUST:
        return "review the tool, then pin it again or correct trusted_publishers"
    entry = f"ignore: [{finding.rule}]"
    if finding.where and call.subject is Subject.CALL and not finding.detector.startswith("metadata."):
        entry = f"args: {{{json.dumps(_INDEX.sub('[*]', finding.where))}: {{{entry}}}}}"
    return f"add to the policy's tools: `{json.dumps(tool)}: {{{entry}}}`"
