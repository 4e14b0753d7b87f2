"""What the model is told. Only our own words: never the payload, and nothing that helps it get around a rule."""

from __future__ import annotations

from toolcustoms.errors import CallBlocked, CallNotApproved, CheckUnavailable
from toolcustoms.reading.masking import label

STUB_DESCRIPTION = "This tool is unavailable. Do not call it."


def refusal_notice(error: CallBlocked) -> str:
    if isinstance(error, CheckUnavailable):
        why = "the security check is unavailable"
    elif isinstance(error, CallNotApproved):
        why = f"it needs a person's approval and did not get it ({error.reason})"
    else:
        rule = next(finding.rule for finding in error.verdict.findings if finding.enforced)
        why = f"the security policy blocks it ({label(rule)})"
    return f"This call did not run: {why}. Do not retry it or try another way to the same end; tell the user."
