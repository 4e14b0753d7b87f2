import asyncio
import os
import random
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from toolcustoms import CheckUnavailable, Customs, RedisStore, SQLiteStore, StoreError, ToolSpec, guard
from toolcustoms.cli import main
from toolcustoms.gate import Gate

FIXTURES = Path(__file__).parent.parent / "fixtures"
WORKER = """
import os, sys
from toolcustoms import Customs
customs = Customs(store=sys.argv[1])
for number in range(int(sys.argv[2])):
    os.write(1, b"%d\\n" % customs.inspect("ping", {"number": number}).sequence)
"""


def worker(place, count):
    return subprocess.Popen([sys.executable, "-c", WORKER, place, str(count)], stdout=subprocess.PIPE)


@pytest.mark.slow
def test_eight_processes_make_one_unbroken_chain(place):
    workers = [worker(place, 2000) for _ in range(8)]
    sequences = [int(line) for process in workers for line in process.communicate()[0].split()]
    assert sorted(sequences) == list(range(1, 16_001))
    with Customs(store=place) as customs:
        status = customs.verify_audit_chain()
    assert (status.intact, status.events) == (True, 16_000)


@pytest.mark.slow
def test_a_killed_process_loses_no_event_that_it_had_returned(place):
    moments = random.Random(0)
    for _ in range(6):
        process = worker(place, 10**6)
        first = process.stdout.readline()
        time.sleep(moments.uniform(0, 0.05))
        process.kill()
        returned = int((first + process.stdout.read()).split()[-1])
        process.communicate()
        with Customs(store=place) as customs:
            status = customs.verify_audit_chain()
        assert status.intact and returned <= status.events <= returned + 1


FORKING = """
import os, sys, threading
from toolcustoms import Customs
customs = Customs(store=sys.argv[1])
work = lambda: [customs.inspect("ping", {}) for _ in range(200)]
customs.inspect("ping", {})
thread = threading.Thread(target=work)
thread.start()
for _ in range(3):
    if os.fork() == 0:
        work()
        os._exit(0)
thread.join()
customs.close()
sys.exit(any(os.wait()[1] for _ in range(3)))
"""


@pytest.mark.slow
def test_a_store_that_is_in_use_survives_a_fork(place):
    subprocess.run([sys.executable, "-c", FORKING, place], check=True, timeout=120)
    with Customs(store=place) as customs:
        assert customs.verify_audit_chain().events == 801


def test_a_locked_file_refuses_the_call_until_it_is_free(tmp_path, caplog):
    store = SQLiteStore(tmp_path / "audit.db", timeout_seconds=0.05)
    strict, available = (guard(Customs(store=store, allow_unrecorded=flag))(lambda: "ran") for flag in (False, True))
    with closing(sqlite3.connect(tmp_path / "audit.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(CheckUnavailable, match="locked"):
            strict()
        assert available() == "ran"
        assert "was not recorded" in caplog.text
    assert strict() == "ran"


def test_an_outage_is_logged_once_for_each_call_or_result_that_it_stops(tmp_path, caplog):
    customs = Customs(store=SQLiteStore(tmp_path / "audit.db", timeout_seconds=0.05))
    refusing, gate = guard(customs, tool="ping", on_block="refuse")(lambda: "ran"), Gate(customs)
    with closing(sqlite3.connect(tmp_path / "audit.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert gate.stub(ToolSpec(name="ping")) is None
        assert not caplog.records
        assert "the security check is unavailable" in refusing()
        assert "withheld" in gate.withhold("ping", "pong")
    assert [record.levelname for record in caplog.records] == ["ERROR", "ERROR"]
    assert all("'ping'" in message and "locked" in message for message in caplog.messages)


def test_a_file_that_was_deleted_records_nothing_more(tmp_path):
    customs = Customs(store=tmp_path / "audit.db")
    customs.enforce("ping", {})
    (tmp_path / "audit.db").unlink()
    with pytest.raises(CheckUnavailable):
        customs.enforce("ping", {})


FULL_DISK = """
import resource, signal, sys
from toolcustoms import CheckUnavailable, Customs
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
customs, recorded = Customs(store=sys.argv[1]), 0
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))
try:
    while recorded < 10_000:
        recorded = customs.enforce("ping", {}).sequence
except CheckUnavailable:
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    print(customs.enforce("ping", {}).sequence - recorded, customs.verify_audit_chain().intact)
"""


def test_a_file_that_cannot_grow_refuses_the_call_until_it_can(tmp_path):
    result = subprocess.run([sys.executable, "-c", FULL_DISK, tmp_path / "audit.db"], capture_output=True, check=True)
    assert result.stdout.split() == [b"1", b"True"]


def test_a_server_that_is_down_or_hung_refuses_the_call_until_it_is_back(redis_server):
    redis_server.stop()
    customs = Customs(store=RedisStore(redis_server.url, timeout_seconds=0.3))
    with pytest.raises(CheckUnavailable):
        customs.enforce("ping", {})
    redis_server.start()
    assert customs.enforce("ping", {}).sequence == 1
    redis_server.process.send_signal(signal.SIGSTOP)
    with pytest.raises(CheckUnavailable):
        customs.enforce("ping", {})
    redis_server.process.send_signal(signal.SIGCONT)
    customs.enforce("ping", {})
    assert customs.verify_audit_chain()


def test_namespaces_share_a_server(redis_server):
    north, south = (Customs(store=f"{redis_server.url}?namespace={name}") for name in ("north", "south"))
    assert [customs.inspect("ping", {}).sequence for customs in (north, north, south)] == [1, 2, 1]


def test_a_newer_or_evicting_server_is_refused(redis_server):
    redis_server.client.hset("toolcustoms:{default}:meta", "version", 2)
    with pytest.raises(StoreError, match="upgrade"):
        RedisStore(redis_server.url)
    assert redis_server.client.keys() == ["toolcustoms:{default}:meta"]
    redis_server.client.config_set("maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
    with pytest.raises(StoreError, match="evict"):
        RedisStore(redis_server.url, namespace="other")


async def test_async_callers_leave_the_store_to_a_thread(tmp_path):
    threads = set()

    class Watched(SQLiteStore):
        def append(self, body):
            threads.add(threading.current_thread())
            return super().append(body)

    customs = Customs(store=Watched(tmp_path / "audit.db"))

    @guard(customs, tool="bash", on_ask=lambda request: True)
    async def shell(command):
        return "ran"

    await asyncio.gather(customs.ainspect("t", {}), customs.ainspect_result("t", ""), shell("git push --force"))
    assert len(customs.audit_trail()) == 5
    assert threading.current_thread() not in threads


def test_the_event_is_in_the_file_before_the_tool_runs(tmp_path):
    @guard(Customs(store=tmp_path / "audit.db"))
    def tool():
        return Customs(store=tmp_path / "audit.db").audit_trail()

    assert [event.kind for event in tool()] == ["inspect.allow"]


def test_every_file_is_private(tmp_path):
    previous = os.umask(0)
    try:
        with Customs(store=tmp_path / "audit.db") as customs:
            customs.inspect("t", {})
            modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    finally:
        os.umask(previous)
    assert modes == dict.fromkeys(["audit.db", "audit.db-wal", "audit.db-shm", "audit.db.key"], 0o600)


@pytest.mark.parametrize("kind", ["text", "byte", "foreign", "newer"])
def test_a_file_that_is_not_ours_or_is_newer_is_refused_untouched(tmp_path, kind):
    file = tmp_path / "audit.db"
    if kind in ("text", "byte"):
        file.write_text("someone's notes\n" if kind == "text" else "x")
    else:
        if kind == "newer":
            SQLiteStore(file).close()
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA user_version = 2" if kind == "newer" else "CREATE TABLE events (a)")
    before = file.read_bytes()
    with pytest.raises(StoreError, match="upgrade" if kind == "newer" else "not a toolcustoms store"):
        Customs(store=file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [file])


def test_what_the_first_release_stored_still_opens(tmp_path):
    folder = shutil.copytree(FIXTURES / "v1", tmp_path / "v1")
    trusted = (folder / "public-key.txt").read_text().strip()
    options = ["--archive", folder / "archive.jsonl", "--checkpoint", folder / "checkpoint.json", "--trusted", trusted]
    assert main(["audit", "verify", *map(str, (folder / "audit.db", *options))]) == 0
    with Customs(store=folder / "audit.db", policy=folder / "policy.yaml") as customs:
        kinds = " ".join(event.kind for event in customs.audit_trail())
        assert kinds == "inspect.block inspect.ask approval.granted call.finished policy.changed audit.pruned"
        assert customs.audit_trail(decision="ask")[0].args == {"command": "git push --force"}
        assert customs.inspect("delete_all", {}).decision == "ask"
        assert customs.verify_audit_chain()
