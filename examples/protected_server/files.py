"""A file server whose every tool checks a credential, and that cannot leave its folder even through a link.

VOUCH_RULES=rules.yaml VOUCH_TRUSTED_ISSUERS=did:key:... python files.py FOLDER [--port PORT] [--store FILE]
"""

import argparse
from pathlib import Path

from mcp.server.mcpserver.exceptions import ToolError

from toolcustoms import OutsideRoot, confine
from toolcustoms_mcp import MCPServer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--port", type=int, help="serve streamable HTTP on loopback; default: stdio")
parser.add_argument("--store", help="shared by all workers, so that a credential works once among them")
options = parser.parse_args()
if not options.folder.is_dir():
    parser.error(f"{options.folder} is not a folder")

server = MCPServer("files", store=options.store, log_level="WARNING")


def real_path(path: str) -> Path:
    try:
        target = confine(options.folder, path)
    except OutsideRoot as error:
        raise ToolError(str(error)) from None
    # The rules judged the name, so a link to elsewhere in the folder would get around them too.
    if target != options.folder.resolve() / path:
        raise ToolError("the path goes through a link or a climb")
    return target


@server.tool(resource=lambda args: args["path"])
def read_file(path: str) -> str:
    """Read a text file."""
    try:
        return real_path(path).read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        raise ToolError(f"it cannot be read: {error.strerror}") from None


@server.tool()
def append_line(path: str, line: str) -> str:
    """Add a line to a text file."""
    try:
        with real_path(path).open("a", encoding="utf-8") as file:
            print(line, file=file)
    except OSError as error:
        raise ToolError(f"it cannot be written: {error.strerror}") from None
    return "appended"


if options.port:
    server.run("streamable-http", host="127.0.0.1", port=options.port)
else:
    server.run()
