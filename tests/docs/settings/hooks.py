import os
from pathlib import Path
from unittest import mock


def setting():
    with mock.patch.dict(os.environ, {"HOME": str(Path.cwd())}, clear=True):
        yield (names := {})
    assert names["options"].hooks["PreToolUse"][0].on_failure == "block"
