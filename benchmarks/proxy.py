"""What the proxy adds to a round trip to the makers' time server, and whether its memory grows."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time

from mcp import Client, StdioServerParameters

from benchmarks.measure import compare

PROXY = [sys.executable, "-m", "toolcustoms_mcp", "proxy", "--"]
TIME_SERVER = [sys.executable, "-m", "mcp_server_time"]
ROUND_TRIPS, CALLS, BATCH = 500, 20_000, 50

# Answers as the time server does, without the cost that would make it most of the run.
INSTANT_SERVER = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    now = {"timezone": "Europe/Lisbon", "datetime": time.strftime("%Y-%m-%dT%H:%M:%S+00:00"), "is_dst": False}
    result = {"content": [{"type": "text", "text": json.dumps(now, indent=2)}]}
    if request["method"] == "tools/list":
        result = {"tools": [{"name": "get_current_time", "inputSchema": {"type": "object"}}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def connect(command: list[str]) -> Client:
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ)))


async def round_trips() -> None:
    async with connect([*PROXY, *TIME_SERVER]) as proxied, connect(TIME_SERVER) as direct:
        taken: list[list[float]] = [[], []]
        for _ in range(ROUND_TRIPS):
            for client, times in zip((proxied, direct), taken, strict=True):
                start = time.perf_counter()
                assert not (await client.call_tool("get_current_time", {"timezone": "Europe/Lisbon"})).is_error
                times.append(time.perf_counter() - start)
    ours, baseline = map(statistics.median, taken)
    compare("round trip: through the proxy / direct", ours, baseline, 1.5)


def megabytes(pid: int) -> float:
    return int(subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, check=True).stdout) / 1024


def memory() -> None:
    sizes, pipe = [], subprocess.PIPE
    with subprocess.Popen([*PROXY, sys.executable, "-c", INSTANT_SERVER], stdin=pipe, stdout=pipe, text=True) as proxy:
        assert proxy.stdin and proxy.stdout
        for done in range(BATCH, CALLS + 1, BATCH):
            for id in range(done - BATCH, done):
                params = {"name": "get_current_time", "arguments": {"timezone": "Europe/Lisbon"}}
                request = {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}
                print(json.dumps(request), file=proxy.stdin)
            proxy.stdin.flush()
            for _ in range(BATCH):
                assert "isError" not in json.loads(proxy.stdout.readline())["result"]
            if done % (CALLS // 5) == 0:
                sizes.append(f"{megabytes(proxy.pid):.1f}")
    print(f"the proxy's memory after each further {CALLS // 5:,} calls:", *sizes, "MB")


if __name__ == "__main__":
    asyncio.run(round_trips())
    memory()
