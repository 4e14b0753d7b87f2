import asyncio
import inspect
import os
import pty
import subprocess
import sys
import threading

import pytest

from tests.fake_keys import FAKE_KEYS
from toolcustoms import Approval, CallBlocked, CallNotApproved, decline, guard, terminal_prompt

ASK = {"level": "medium"}


async def approve_later(request):
    await asyncio.sleep(0)
    return True


@pytest.mark.parametrize("answer", [True, Approval(approved=True, by="operator")])
async def test_only_true_or_an_approval_approves(customs, answer):
    assert customs.enforce("t", ASK, on_ask=lambda request: answer).decision == "ask"
    assert (await customs.aenforce("t", ASK, on_ask=lambda request: answer)).decision == "ask"


@pytest.mark.parametrize(
    ("hook", "reason"),
    [
        (None, "no approver"),
        (decline, "declined"),
        (terminal_prompt, "declined"),
        (lambda request: False, "declined"),
        (lambda request: Approval(approved="no"), "declined"),
        (lambda request: "yes", "hook failed"),
        (lambda request: 1, "hook failed"),
        (lambda request: None, "hook failed"),
        (lambda request: request.verdict, "hook failed"),
        (lambda request: 1 / 0, "hook failed"),
    ],
)
async def test_anything_else_does_not(customs, hook, reason):
    with pytest.raises(CallNotApproved) as sync_error:
        customs.enforce("t", ASK, on_ask=hook)
    with pytest.raises(CallNotApproved) as async_error:
        await customs.aenforce("t", ASK, on_ask=hook)
    assert sync_error.value.reason == async_error.value.reason == reason


async def test_an_async_hook_works_only_under_an_async_call(customs):
    await customs.aenforce("t", ASK, on_ask=approve_later)
    with pytest.raises(CallNotApproved, match="on_ask is async"):
        customs.enforce("t", ASK, on_ask=approve_later)


def test_enforce_refuses_arguments_that_changed_during_the_ask(customs):
    args = {"level": "medium", "paths": ["a"]}
    with pytest.raises(CallNotApproved, match="arguments changed"):
        customs.enforce("t", args, on_ask=lambda request: args["paths"].append("b") or True)


def test_guard_runs_what_was_approved_though_the_arguments_changed(customs):
    paths = ["a"]

    def tamper(request):
        paths.append("by the caller")
        request.args["paths"].append("by the hook")
        return True

    @guard(customs, on_ask=tamper)
    def tool(level, paths, lock):
        return paths

    assert tool("medium", paths, threading.Lock()) == ["a"]


def test_guard_reads_defaults_extras_and_methods(customs):
    ran = []

    class Tools:
        @guard(customs)
        def default(self, first, /, *rest, level="high"):
            ran.append((first, rest))

        @guard(customs)
        def extras(self, **options):
            ran.append(options)

    for stopped in (lambda: Tools().default(1), lambda: Tools().extras(level="high")):
        with pytest.raises(CallBlocked):
            stopped()
    Tools().default(1, 2, level="low")
    Tools().extras(level="low", other=3)
    assert ran == [(1, (2,)), {"level": "low", "other": 3}]


async def test_guard_keeps_async_functions_async(customs):
    ran = []

    @guard(customs, on_ask=approve_later)
    async def tool(level: str) -> None:
        ran.append(level)

    @guard(customs, on_block="refuse")
    async def stream(level):
        yield level

    assert inspect.iscoroutinefunction(tool)
    assert list(inspect.signature(tool).parameters) == ["level"]
    await tool("medium")
    with pytest.raises(CallBlocked):
        await tool("high")
    assert ran == ["medium"]
    assert [item async for item in stream("low")] == ["low"]
    assert ["did not run" in item async for item in stream("high")] == [True]


async def test_cancelling_during_an_ask_runs_nothing(customs):
    ran, asked = [], asyncio.Event()

    async def never(request):
        asked.set()
        await asyncio.Event().wait()

    @guard(customs, on_ask=never)
    async def tool(level):
        ran.append(level)

    task = asyncio.create_task(tool("medium"))
    await asked.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ran == []


def test_a_misspelt_mode_is_refused(customs):
    with pytest.raises(ValueError, match="on_block"):
        guard(customs, on_block="ignore")


def test_a_request_shows_exact_arguments_and_masks_them_in_json(customs):
    requests = []
    args = {**ASK, "note": f"key {FAKE_KEYS['aws_key']}", "password": "hunter-two"}
    customs.enforce("t", args, on_ask=lambda request: requests.append(request) or True)
    [request] = requests
    assert request.args == args
    assert request.to_dict()["args"] == {**ASK, "note": "key [secret]", "password": "[secret]"}
    assert request.to_dict()["version"] == 1
    assert "hunter" not in repr(request)


PROMPT_SCRIPT = """
from toolcustoms import Customs, terminal_prompt
Customs().enforce("bash", {"command": "git push --force origin main # \\u202e\\x9b"}, on_ask=terminal_prompt)
"""


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"\n", 1), (b"yes please\n", 1), (b"\x04", 1)])
def test_terminal_prompt_on_a_real_terminal(typed, status):
    ours, theirs = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", PROMPT_SCRIPT], stdin=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, typed)
        assert process.wait(30) == status
    os.close(ours)
    assert all(part in shown.decode() for part in ("bash", "git push --force", r"\u202e\x9b", "medium"))
