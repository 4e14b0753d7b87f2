import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from toolcustoms import generate_key_pair

EXAMPLE = Path(__file__).parents[3] / "examples" / "protected_server"


@pytest.fixture
def serve_http():
    """Starts a server program that takes `--port`, on loopback, and gives its URL."""
    with ExitStack() as stack:

        def start(command, env=None):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
            process = subprocess.Popen([*command, "--port", str(port)], env=os.environ | (env or {}))
            stack.callback(process.wait)
            stack.callback(process.kill)
            while process.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        return f"http://127.0.0.1:{port}/mcp"
                time.sleep(0.05)
            raise RuntimeError("the server did not start")

        yield start


@pytest.fixture
def files(tmp_path):
    """What the example file server needs: a folder, keys, rules and its command line."""
    folder, key, ruleless = tmp_path / "files", generate_key_pair(), generate_key_pair()
    (folder / "reports").mkdir(parents=True)
    (folder / "reports" / "q3.txt").write_text("up 4%")
    (tmp_path / "rules.yaml").write_text((EXAMPLE / "rules.yaml").read_text().replace("AGENT_DID", key.public_key))
    env = {
        "VOUCH_RULES": str(tmp_path / "rules.yaml"),
        "VOUCH_TRUSTED_ISSUERS": f"{key.public_key}, {ruleless.public_key}",
    }
    command = [sys.executable, str(EXAMPLE / "files.py"), str(folder)]
    return SimpleNamespace(folder=folder, key=key, ruleless=ruleless, env=env, command=command)
