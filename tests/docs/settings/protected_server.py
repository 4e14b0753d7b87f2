import asyncio
from pathlib import Path

from mcp import Client

from toolcustoms import generate_key_pair


def setting():
    async def call_without_credential(server):
        async with Client(server) as client:
            return await client.call_tool("read_file", {"path": "notes.txt"})

    agent_did = generate_key_pair().public_key
    rules = Path(__file__).parents[3] / "examples" / "protected_server" / "rules.yaml"
    Path("rules.yaml").write_text(rules.read_text("utf-8").replace("AGENT_DID", agent_did), "utf-8")
    yield (names := {"agent_did": agent_did})
    assert asyncio.run(call_without_credential(names["server"])).is_error
