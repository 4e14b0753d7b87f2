"""Ready-made `on_ask` hooks."""

from __future__ import annotations

import getpass
import json
import math
import os
import select
import sys
import threading
import time

from toolcustoms.gate.approval import Approval, ApprovalRequest, seconds_left
from toolcustoms.reading.masking import printable

# Long enough for someone who was about to answer to see that the question has gone.
_PAUSE_AFTER_LAPSE_SECONDS = 1.5


class _Terminal:
    """Parallel calls take turns, and only what is typed while a question is showing answers it."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._quiet_until = 0.0

    def ask(self, lines: list[str], request: ApprovalRequest) -> str | None:
        """The line that was typed, or None if the question lapsed."""
        with self._turn:
            time.sleep(max(0, self._quiet_until - time.monotonic()))
            if seconds_left(request) == 0:
                return None
            _discard_typed()
            print(*map(printable, lines), "Run it? [y/N] ", sep="\n", end="", file=sys.stderr, flush=True)
            answer = _read_line(request)
            if answer is None:
                self._quiet_until = time.monotonic() + _PAUSE_AFTER_LAPSE_SECONDS
                print("\nNo answer in time, so it did not run.", file=sys.stderr, flush=True)
            return answer


_terminal = _Terminal()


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
    lines += ["Why:", *(f"  {line}" for finding in request.verdict.findings for line in finding.explain())]
    if (answer := _terminal.ask(lines, request)) is None:
        return Approval(approved=False, reason="nobody answered in time")
    return Approval(approved=answer.strip().lower() in ("y", "yes"), by=login_name())


def _discard_typed() -> None:
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


def _read_line(request: ApprovalRequest) -> str | None:
    if sys.platform == "win32":  # which cannot wait for a console with a timeout
        return sys.stdin.readline()
    # Not through `sys.stdin`, whose buffer may hold what was typed before the question.
    line = b""
    while (left := seconds_left(request)) != 0:
        if select.select([sys.stdin], [], [], None if left == math.inf else left)[0]:
            if (typed := os.read(sys.stdin.fileno(), 1)) in b"\r\n":
                return line.decode(errors="replace")
            line += typed
    return None


def login_name() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
