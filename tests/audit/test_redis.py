"""What is particular to Redis and Valkey."""

import pytest

from tests.redis_server import RedisServer, free_port
from toolcustoms import RedisStore, StoreError, StoreUnavailable, open_store
from toolcustoms.audit.verify import verify_chain
from toolcustoms.stores.redis_scripts import MAX_HASHED_BYTES


@pytest.fixture(params=["redis-server", "valkey-server"])
def server_with(request, tmp_path):
    return lambda *settings: RedisServer(tmp_path, *settings, program=request.param)


def test_the_server_hashes_any_event_in_one_try_when_another_worker_has_written(server_with):
    bodies = ["x" * length for length in range(140)] + ["é✓\0\n" * 99, "\x7f" * MAX_HASHED_BYTES]
    with server_with() as server:
        workers = RedisStore(server.url), RedisStore(server.url)
        workers[1].append("loads the script")
        server.client.config_resetstat()
        links = [workers[turn % 2].append(body) for turn, body in enumerate(bodies)]
        assert server.client.info("commandstats")["cmdstat_evalsha"]["calls"] == len(bodies)
        links.append(workers[0].append("x" * (MAX_HASHED_BYTES + 1)))
        assert list(workers[0].read()[1])[1:] == links
        assert verify_chain(*workers[0].read()).events == len(links) + 1


def test_a_script_that_the_server_has_forgotten_runs_once(server_with):
    with server_with() as server:
        store = RedisStore(server.url)
        for sequence in (1, 2):
            assert store.append("event").sequence == sequence
            server.client.script_flush()


def test_the_replies_after_a_failed_command_answer_no_later_one(redis_server):
    store = RedisStore(redis_server.url)
    store.put_state("key", {"a": "1", "b": "2"}, 60)
    redis_server.client.set("toolcustoms:{default}:state:text", "not a hash")
    with pytest.raises(StoreUnavailable, match="WRONGTYPE"):
        store._read({"text": ["a"], "key": ["a"]})
    assert store.get_state("key", ["b"]) == {"b": "2"}


def test_a_server_without_info_works_and_is_still_checked(server_with, caplog):
    with server_with("--rename-command", "INFO", "") as server:
        assert open_store(server.url.replace("redis", "valkey")).append("event").sequence == 1
        server.client.config_set("maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
        with pytest.raises(StoreError, match="evict"):
            RedisStore(server.url)
    with server_with("--rename-command", "INFO", "", "--rename-command", "CONFIG", "") as server:
        assert RedisStore(server.url).spend("token", 60)
    assert "does not show its maxmemory-policy" in caplog.text


@pytest.mark.parametrize("mode", ["Cluster", "Sentinel"])
def test_a_cluster_or_a_sentinel_is_refused_by_name(server_with, tmp_path, mode):
    (config := tmp_path / "sentinel.conf").touch()
    settings = (
        (config, "--sentinel")
        if mode == "Sentinel"
        else ("--cluster-enabled", "yes", "--cluster-port", str(free_port()))
    )
    with server_with(*settings) as server:
        for url in (server.url, server.url.replace("redis", f"redis+{mode.lower()}")):
            with pytest.raises(StoreError, match=f"{mode} is not supported"):
                open_store(url)


def test_a_user_who_may_not_call_eval_can_load_a_script(server_with):
    with server_with() as server:
        server.client.execute_command("ACL", "SETUSER", "writer", "on", ">pw", "~*", "+@all", "-eval")
        store = RedisStore(server.url.replace("//", "//writer:pw@"))
        assert [store.append("x")] == list(store.read()[1])
