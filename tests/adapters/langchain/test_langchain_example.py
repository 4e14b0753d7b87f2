import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[3] / "examples" / "langchain_approval.py"


def test_the_approval_example_runs_the_call_in_the_second_process():
    output = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True, check=True).stdout
    paused, resumed = output.split("resumed")
    assert "shell.destructive-git" in paused and "would run" not in paused
    assert resumed.count("would run: git push --force") == 1
