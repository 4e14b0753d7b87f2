"""What the model is told. Only our own words: never the payload, and nothing that helps it get around a rule."""

from __future__ import annotations

import re

from toolcustoms.errors import CallBlocked, CallNotApproved, CheckUnavailable, NotApprovedReason
from toolcustoms.reading.masking import label

STUB_DESCRIPTION = "This tool is unavailable. Do not call it."
RESULT_WITHHELD = (
    "The tool ran, but its output is withheld because it did not pass a security check. "
    "Do not repeat the call; tell the user."
)
_REPLAYED = (
    "This call did not run now: it was already answered once (replayed), and may already have run. "
    "Do not retry it; check the outcome or tell the user."
)
_NOTICE = re.compile(
    r"This call did not run: [a-z' ]{1,60}(\([\w .-]{1,60}\))?\. "
    r"Do not retry it or try another way to the same end; tell the user\."
    rf"|{re.escape(_REPLAYED)}|{re.escape(RESULT_WITHHELD)}"
)


def without_notice(text: str) -> str:
    """What follows our notice in a history. Only the notice is dropped, so a result cannot hide behind one."""
    notice = _NOTICE.match(text)
    return text[notice.end() :] if notice else text


def refusal_notice(error: CallBlocked) -> str:
    if isinstance(error, CallNotApproved) and error.reason is NotApprovedReason.REPLAYED:
        return _REPLAYED
    if isinstance(error, CheckUnavailable):
        why = "the security check is unavailable"
    elif isinstance(error, CallNotApproved):
        why = f"it needs a person's approval and did not get it ({error.reason})"
    else:
        rule = next(finding.rule for finding in error.verdict.findings if finding.enforced)
        why = f"the security policy blocks it ({label(rule)})"
    return f"This call did not run: {why}. Do not retry it or try another way to the same end; tell the user."
