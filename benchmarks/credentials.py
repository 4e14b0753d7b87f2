"""A protected server's whole check, beside the Vouch reference's and a bare signature verification."""

import io
import json
import logging
import statistics
import tempfile
import time
from contextlib import redirect_stderr
from pathlib import Path

from vouch.mcp import GuardConfig, ToolGuard

from benchmarks.measure import compare
from toolcustoms import ToolSpec, generate_key_pair, mint_credential
from toolcustoms.gate import CredentialGate, ServerCall
from toolcustoms.trust.keys import parse_public_key

ARGS = {"path": "reports/q3.txt"}


def main() -> None:
    key, spec = generate_key_pair(), ToolSpec(name="read_file")
    rules = {"did": key.public_key, "allow": [{"action": "read_file", "target": "files", "resource": "**"}]}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "rules.json")
        file.write_text(json.dumps({"version": 2, "rules": [rules]}))
        gate = CredentialGate("files", rules_path=file, trusted_issuers=[key.public_key])
        reference = ToolGuard(GuardConfig(rules_path=str(file), trusted_issuers=[key.public_key], target="files"))
    public, signature = parse_public_key(key.public_key), key.sign(bytes(64))

    def theirs(credential: str) -> None:
        assert reference.check("read_file", {**ARGS, "credential": credential}) is None

    checks = [
        lambda credential: gate.admit(ServerCall(spec, credential, ARGS, lambda: (ARGS, ARGS))),
        theirs,
        lambda credential: public.verify(signature, bytes(64)),
    ]
    taken: list[list[float]] = [[] for _ in checks]
    logging.disable()  # the reference's log line is left out, and ours is written
    with redirect_stderr(io.StringIO()):
        for _ in range(2000):
            credential = mint_credential(key, tool="read_file", target="files", args=ARGS)
            for check, times in zip(checks, taken, strict=True):
                start = time.perf_counter()
                check(credential)
                times.append(time.perf_counter() - start)
    ours, reference_time, bare = map(statistics.median, taken)
    compare("credential check / the reference's", ours, reference_time, 1)
    compare("credential check / bare Ed25519", ours, bare, 2.5)


if __name__ == "__main__":
    main()
