"""What the proxy adds to a round trip to the makers' time server, and whether its memory grows."""

import asyncio
import os
import statistics
import subprocess
import sys
import time

from mcp import Client, StdioServerParameters

from benchmarks.measure import compare

SERVER = ["-m", "mcp_server_time"]
PROXY = ["-m", "toolcustoms_mcp", "proxy", "--", sys.executable, *SERVER]
CALL = "get_current_time", {"timezone": "Europe/Lisbon"}


def connect(args: list[str]) -> Client:
    return Client(StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ)))


def proxy_megabytes() -> float:
    listing = subprocess.run(["ps", "-eo", "ppid=,rss=,args="], capture_output=True, text=True, check=True).stdout
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    return (
        next(int(rss) for parent, rss, args in rows if int(parent) == os.getpid() and "toolcustoms_mcp" in args) / 1024
    )


async def main() -> None:
    async with connect(PROXY) as proxied, connect(SERVER) as direct:
        taken: list[list[float]] = [[], []]
        for _ in range(1500):
            for client, times in zip((proxied, direct), taken, strict=True):
                start = time.perf_counter()
                assert not (await client.call_tool(*CALL)).is_error
                times.append(time.perf_counter() - start)
        compare("round trip: through the proxy / direct", *map(statistics.median, taken), 1.5)
        sizes = []
        for _ in range(4):
            for _ in range(5000):
                await proxied.call_tool(*CALL)
            sizes.append(f"{proxy_megabytes():.0f}")
        print("the proxy's memory after each further 5,000 calls:", *sizes, "MB")


if __name__ == "__main__":
    asyncio.run(main())
