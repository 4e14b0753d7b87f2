"""An agent reaches a protected server through the stamping proxy. The same call sent directly is refused."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from toolcustoms import generate_key_pair

os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

EXAMPLE = Path(__file__).with_name("protected_server")
CALL = "read_file", {"path": "reports/q3.txt"}

folder = tempfile.TemporaryDirectory(prefix="toolcustoms-example-")
ROOT = Path(folder.name).resolve()

key, served = generate_key_pair(), ROOT / "served"
(served / "reports").mkdir(parents=True)
(served / "reports" / "q3.txt").write_text("up 4%")
(ROOT / "agent.key").write_text(key.private_key)
(ROOT / "rules.yaml").write_text((EXAMPLE / "rules.yaml").read_text().replace("AGENT_DID", key.public_key))

env = os.environ | {"VOUCH_RULES": str(ROOT / "rules.yaml"), "VOUCH_TRUSTED_ISSUERS": key.public_key}
server = [str(EXAMPLE / "files.py"), str(served)]
proxy = [
    "-m",
    "toolcustoms_mcp",
    "proxy",
    "--sign-with",
    str(ROOT / "agent.key"),
    "--target",  # or else the server, by naming itself, would choose whom the credential is for
    "files",
    "--resource",
    "read_file=path",
]


def scripted_model(messages, info):
    return ModelResponse([ToolCallPart(*CALL) if len(messages) == 1 else TextPart(str(messages[-1].parts[0].content))])


async def main() -> None:
    entry = {"command": sys.executable, "args": [*proxy, "--", sys.executable, *server], "env": env}
    # The proxy and the server start one after the other, which can outlast the default five seconds.
    toolset = MCPToolset({"mcpServers": {"files": entry}}, init_timeout=60)
    agent = Agent(FunctionModel(scripted_model), toolsets=[toolset])
    print("through the proxy:", (await agent.run("How did the third quarter go?")).output)
    async with Client(StdioServerParameters(command=sys.executable, args=server, env=env)) as direct:
        print("directly:", (await direct.call_tool(*CALL)).content[0].text)


asyncio.run(main())
