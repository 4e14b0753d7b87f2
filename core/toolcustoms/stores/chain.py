"""One link of the hash chain, as every store keeps it.

A link's hash is the SHA-256, in lower-case hex, of `<previous hash>\\n<sequence>\\n<body>` in UTF-8.
"""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple


class Head(NamedTuple):
    """A place in the chain: everything up to and including one link."""

    sequence: int
    hash: str

    def extend(self, body: str) -> Link:
        sequence = self.sequence + 1
        return Link(sequence, self.hash, sha256(f"{self.hash}\n{sequence}\n{body}".encode()).hexdigest(), body)


class Link(NamedTuple):
    sequence: int
    previous: str
    hash: str
    body: str

    @property
    def head(self) -> Head:
        return Head(self.sequence, self.hash)


GENESIS = Head(0, "0" * 64)
