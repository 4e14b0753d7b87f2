"""Each store's rate and p99 as processes are added to one chain, and the round trips of a guarded call."""

import multiprocessing
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import redis

from benchmarks.measure import duration, percentile
from tests.postgres_server import PostgresServer
from tests.redis_server import RedisServer
from toolcustoms import Customs
from toolcustoms.stores.postgres_connection import Session

WRITERS, WARM_UP, SECONDS, DELAY_SECONDS, ROUNDS = (1, 2, 4, 8), 20, 1.5, 0.001, 3


class Figures(NamedTuple):
    """All but the rate are for one inspection."""

    rate: float
    p99: float
    trips: float
    cpu: float
    on_server: float


@contextmanager
def network(delay_seconds: float) -> Iterator[list[None]]:
    """Delays each message to a server. Yields a list with an item for each."""
    trips: list[None] = []

    def delayed(owner: type, name: str) -> Any:
        original = getattr(owner, name)

        def send(*args: Any, **options: Any) -> Any:
            trips.append(None)
            if delay_seconds:
                time.sleep(delay_seconds)
            return original(*args, **options)

        return patch.object(owner, name, send)

    with delayed(redis.connection.AbstractConnection, "send_packed_command"), delayed(Session, "send"):
        yield trips


def write(place: str, delay_seconds: float, start: Any, results: Any) -> None:
    customs, taken = Customs(store=place), []
    for number in range(WARM_UP):
        customs.inspect("read_file", {"path": f"warm-{number}.txt"})
    start.wait()
    with network(delay_seconds) as trips:
        cpu, end = time.process_time(), time.perf_counter() + SECONDS
        while (began := time.perf_counter()) < end:
            customs.inspect("read_file", {"path": f"notes-{len(taken)}.txt"})
            taken.append(time.perf_counter() - began)
    results.put((taken, time.process_time() - cpu, len(trips)))


def write_at_once(places: list[str], delay_seconds: float, server_cpu: Callable[[], float]) -> Figures:
    """A process writes to each of the places."""
    processes, before = multiprocessing.get_context("fork"), server_cpu()
    start, results = processes.Barrier(len(places)), processes.Queue()
    for place in places:
        processes.Process(target=write, args=(place, delay_seconds, start, results)).start()
    times, cpu, trips = zip(*(results.get(timeout=120) for _ in places), strict=True)
    taken = [each for own in times for each in own]
    on_server = (server_cpu() - before) / (len(taken) + len(places) * WARM_UP)
    return Figures(
        len(taken) / SECONDS, percentile(taken, 99), sum(trips) / len(taken), sum(cpu) / len(taken), on_server
    )


def measure(name: str, place: str, delay_seconds: float = 0, server_cpu: Callable[[], float] = lambda: 0) -> None:
    for count in WRITERS:
        rate, p99, trips, cpu, on_server = write_at_once([place] * count, delay_seconds, server_cpu)
        print(
            f"{name:10} +{delay_seconds * 1e3:.0f} ms, {count} writing: {rate:6,.0f}/s, p99 {duration(p99):>8},"
            f" {trips:.2f} trips, CPU {duration(cpu)}" + (f", the server's {duration(on_server)}" if on_server else "")
        )


def compare_cpu(url: str, server_cpu: Callable[[], float]) -> None:
    """Two controls share no chain: one shows what sharing the cores costs, and the other what waiting costs."""
    most, rounds = max(WRITERS), []
    for _ in range(ROUNDS):
        alone, together = (write_at_once([url] * count, 0, server_cpu) for count in (1, most))
        apart = write_at_once([f"{url}?namespace=own-{number}" for number in range(most)], 0, server_cpu)
        waiting = write_at_once([url], max(0, most / together.rate - 1 / alone.rate), server_cpu)
        rounds.append((alone, together, apart, waiting))
    names = "1 writer", f"{most} on one chain", f"{most} with a chain each", f"1 that waits as long as among {most}"
    medians = [Figures(*map(median, zip(*runs, strict=True))) for runs in zip(*rounds, strict=True)]
    for name, figures in zip(names, medians, strict=True):
        print(
            f"Redis CPU, {name}: {duration(figures.cpu)} ({figures.cpu / medians[0].cpu:.2f} times),"
            f" the server's {duration(figures.on_server)} ({figures.on_server / medians[0].on_server:.2f} times)"
        )


def count_trips(name: str, place: str) -> None:
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver

    from benchmarks.langchain_overhead import PROMPT, ScriptedModel, create_agent, shell
    from toolcustoms_langchain import CustomsMiddleware

    def run(calls: int) -> int:
        steps = [{"name": "shell", "args": {"command": f"git log -{n}"}, "id": f"call-{n}"} for n in range(calls)]
        model = ScriptedModel(messages=iter([*(AIMessage("", tool_calls=[step]) for step in steps), "done"]))
        agent = create_agent(model, [shell], middleware=[middleware], checkpointer=InMemorySaver())
        with network(0) as trips:
            agent.invoke(PROMPT, {"configurable": {"thread_id": uuid.uuid4().hex}})
        return len(trips)

    middleware = CustomsMiddleware(Customs(store=place))
    run(1)
    first, eleven = run(1), run(11)
    print(f"{name}: round trips of a LangChain call and its result: {(eleven - first) / 10}; the first, {first}")


def main() -> None:
    Customs().inspect("read_file", {"path": "warm.txt"})
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder) as on_redis, PostgresServer() as on_postgres:
        on_postgres.stop()
        on_postgres.start("-c", "fsync=on")

        def redis_cpu() -> float:
            used = on_redis.client.info("cpu")
            return float(used["used_cpu_user"] + used["used_cpu_sys"])

        measure("SQLite", str(Path(folder, "audit.db")))
        for delay_seconds in (0, DELAY_SECONDS):
            measure("Redis", on_redis.url, delay_seconds, redis_cpu)
            measure("PostgreSQL", on_postgres.url(), delay_seconds)
        compare_cpu(on_redis.url, redis_cpu)
        count_trips("Redis", on_redis.url)
        count_trips("PostgreSQL", on_postgres.url())


if __name__ == "__main__":
    main()
