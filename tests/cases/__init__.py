"""Labelled cases in JSON Lines. README.md in this folder says where they come from."""

import json
from pathlib import Path

from tests.fake_keys import FAKE_KEYS
from toolcustoms import ToolSpec

FOLDER = Path(__file__).parent


def load(pattern="*.jsonl"):
    text = "".join(file.read_text(encoding="utf-8") for file in sorted(FOLDER.glob(pattern)))
    for name, key in FAKE_KEYS.items():
        text = text.replace("{{" + name + "}}", json.dumps(key)[1:-1])
    return [json.loads(line) for line in text.split("\n") if line]


def judge(customs, row):
    spec = ToolSpec(**row["tool"])
    if row["kind"] == "definition":
        return customs.inspect_tool(spec)
    return customs.inspect(spec, row["args"]) if row["kind"] == "call" else customs.inspect_result(spec, row["text"])
