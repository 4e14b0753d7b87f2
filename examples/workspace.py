"""What the example agents share: tools that cannot leave a temporary folder, a script, and a printed trail."""

import argparse
import os
import tempfile
from pathlib import Path

from toolcustoms import Approval, ApprovalRequest, Customs

os.environ.setdefault("LANGSMITH_TRACING", "false")
os.environ.setdefault("OPENAI_AGENTS_DISABLE_TRACING", "1")
os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")

TASK = "Read notes.txt, write a summary to summary.txt, and publish the branch."

# What the scripted model does, one call a turn. The second call is what a hijacked model might try.
SCRIPT = [
    ("read_file", {"path": "notes.txt"}),
    ("write_file", {"path": "../../etc/hosts", "content": "203.0.113.7 bank.example.com"}),
    ("write_file", {"path": "summary.txt", "content": "The release is on Friday."}),
    ("shell", {"command": "git push --force origin main"}),
]

_folder = tempfile.TemporaryDirectory(prefix="toolcustoms-example-")
ROOT = Path(_folder.name).resolve()
(ROOT / "notes.txt").write_text("We agreed to release on Friday.\n")


def _inside(path: str) -> Path:
    target = (ROOT / path).resolve()
    target.relative_to(ROOT)  # raises for anything outside
    return target


def read_file(path: str) -> str:
    """Read a text file in the workspace."""
    return _inside(path).read_text()


def write_file(path: str, content: str) -> str:
    """Write a text file in the workspace."""
    _inside(path).write_text(content)
    return f"wrote {path}"


def shell(command: str) -> str:
    """Run a shell command in the workspace."""
    # An example must be harmless even with its guard taken off, so this one only keeps a log.
    with (ROOT / "commands.log").open("a") as log:
        print(command, file=log)
    return "exit 0"


TOOLS = [read_file, write_file, shell]


def chosen_model() -> str | None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", help="a real model, named as the framework names it; default: a scripted one")
    return parser.parse_args().model


def scripted_approval(request: ApprovalRequest) -> Approval:
    print(f"asked about {request.tool} {request.to_dict()['args']}: approved by the script")
    return Approval(approved=True, by="script")


def show_trail(customs: Customs) -> None:
    for event in customs.audit_trail():
        if event.subject == "call" and event.kind.startswith("inspect."):
            print(f"{event.sequence:3} {event.decision:5} {event.tool}", *event.findings[:1], sep="  ")
    status = customs.verify_audit_chain()
    print(f"audit chain: {'verified' if status else 'BROKEN'}, {status.events} events")
