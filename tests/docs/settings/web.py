import base64
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest
from starlette.testclient import TestClient


def setting():
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        # No call waits while these are set, so nothing is sent.
        patch.setenv("TOOLCUSTOMS_SLACK_URL", "https://slack.example.invalid/")
        patch.setenv("TOOLCUSTOMS_WEBHOOK_URL", "https://hooks.example.invalid/")
        patch.setenv("TOOLCUSTOMS_WEBHOOK_SECRET", "whsec_" + base64.b64encode(os.urandom(32)).decode())
        yield names
        with names["customs"], TestClient(names["app"]):
            pass  # the lifespan starts and ends
    approve_the_first_call()


@contextmanager
def running(*arguments):
    env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLCUSTOMS_")}
    with subprocess.Popen([sys.executable, "-u", *arguments], stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def approve_the_first_call():
    """The steps that keep running, which the page leaves to the reader."""
    with (
        running("agent.py") as agent,
        running("-m", "toolcustoms_web", "people", "new-token", "manager-1") as token,
        running("-m", "toolcustoms_web", "serve", "--store", "customs.db", "--port", "0") as server,
    ):
        url = server.stdout.readline().split()[-1].removesuffix("/sign-in")
        with httpx.Client(base_url=url, headers={"Origin": url}, trust_env=False, timeout=30) as browser:
            browser.post("/sign-in", data={"token": token.stdout.read().strip()})
            deadline = time.monotonic() + 60
            while not (form := re.search(r'action="(\S+)" data-answer', browser.get("/").raise_for_status().text)):
                assert agent.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            browser.post(form[1], data={"answer": "approve"})
        assert agent.communicate(timeout=30)[0] == "Waiting for approval\nwould run git push --force origin main\n"
