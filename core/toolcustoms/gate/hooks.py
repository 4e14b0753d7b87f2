"""Ready-made `on_ask` hooks."""

from __future__ import annotations

import getpass
import json
import os
import select
import sys
import threading
import time

from toolcustoms.gate.approval import Approval, ApprovalRequest
from toolcustoms.reading.masking import printable

# Parallel calls take turns, so that an answer cannot reach the wrong question.
_terminal = threading.Lock()


def decline(request: ApprovalRequest) -> Approval:
    """Declines every ask. For unattended runs."""
    return Approval(approved=False, reason="this run is unattended")


def terminal_prompt(request: ApprovalRequest) -> Approval:
    """Shows the tool, its arguments and the reasons, and asks. Declines when there is no terminal."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr and sys.stderr.isatty()):
        return Approval(approved=False, reason="there is no terminal to ask on")
    lines = [f"{request.tool} needs your approval."]
    for name, value in request.to_dict()["args"].items():
        lines.append(f"  {name} = {json.dumps(value, ensure_ascii=False)}")
    lines += ["Why:", *(f"  {finding}" for finding in request.verdict.findings)]
    with _terminal:
        if _seconds_left(request) == 0:
            return Approval(approved=False, reason="it waited too long for its turn")
        print(*map(printable, lines), "Run it? [y/N] ", sep="\n", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline() if _typed_in_time(request) else ""
    return Approval(approved=answer.strip().lower() in ("y", "yes"), by=_user())


def _seconds_left(request: ApprovalRequest) -> float | None:
    return None if request.expires_at is None else max(0, request.expires_at.timestamp() - time.time())


def _typed_in_time(request: ApprovalRequest) -> bool:
    # A prompt that outlived its question would take the answer meant for the next one. Windows cannot wait this way.
    return os.name != "posix" or bool(select.select([sys.stdin], [], [], _seconds_left(request))[0])


def _user() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
