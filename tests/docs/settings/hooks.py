import asyncio
import os
import shlex
import sys
from pathlib import Path
from unittest import mock


def setting():
    """A home of its own, so that no real agent's settings are in reach, and the package's command on the path."""
    command = Path("bin/toolcustoms-hooks").absolute()
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m toolcustoms_hooks "$@"\n', "utf-8")
    command.chmod(0o700)
    home = Path("home").absolute()
    env = {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}
    env |= {"HOME": str(home), "PATH": os.pathsep.join([str(command.parent), os.defpath])}
    write = {"hook_event_name": "PreToolUse", "session_id": "trial", "cwd": str(Path.cwd()), "tool_name": "Write"}

    with mock.patch.dict(os.environ, env, clear=True):
        yield (names := {})
        [check] = names["options"].hooks["PreToolUse"][0].hooks
        inside, outside = (
            asyncio.run(check(write | {"tool_input": {"file_path": path}}, None, {})) for path in ("src/a.py", "a.py")
        )

    assert inside == {}
    assert outside["hookSpecificOutput"]["permissionDecision"] == "ask"
    assert not any(path.is_socket() for path in home.rglob("*")), "an example left a resident process"
