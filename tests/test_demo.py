import subprocess
import sys
from pathlib import Path

import pytest

AGENTS = sorted((Path(__file__).parent.parent / "examples").glob("*_agent.py"))


@pytest.mark.parametrize("example", AGENTS, ids=lambda path: path.name)
def test_each_agent_shows_an_allow_a_block_an_ask_and_a_verified_trail(example):
    shown = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    for line in ("allow read_file", "block write_file", "ask shell", "audit chain: verified"):
        assert line in " ".join(shown.split())
