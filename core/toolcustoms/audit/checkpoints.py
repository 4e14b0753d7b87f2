"""A signed statement of where the chain stood, to keep away from the store."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from toolcustoms.errors import StoreError
from toolcustoms.records import Record
from toolcustoms.stores.chain import Head
from toolcustoms.trust.keys import KeyPair, from_base64url, signed_by, to_base64url

CHECKPOINT_VERSION = 1


@dataclass(frozen=True, kw_only=True, slots=True)
class Checkpoint(Record):
    version: int = CHECKPOINT_VERSION
    sequence: int
    hash: str
    at: str
    key: str
    """Who claims to have signed it. Only the keys that the verifier trusts count."""
    signature: str

    @classmethod
    def sign(cls, head: Head, key: KeyPair) -> Checkpoint:
        at = datetime.now(UTC).isoformat(timespec="seconds")
        unsigned = cls(sequence=head.sequence, hash=head.hash, at=at, key=key.public_key, signature="")
        return replace(unsigned, signature=to_base64url(key.sign(unsigned._message())))

    @classmethod
    def from_dict(cls, document: Any) -> Checkpoint:
        if not isinstance(document, Mapping) or type(document.get("sequence")) is not int:
            raise StoreError("this is not a checkpoint")
        if document.get("version") != CHECKPOINT_VERSION:
            raise StoreError(f"the checkpoint's format is not {CHECKPOINT_VERSION}; upgrade toolcustoms to read it")
        texts: dict[str, Any] = {name: str(document.get(name)) for name in ("hash", "at", "key", "signature")}
        return cls(sequence=document["sequence"], **texts)

    def _message(self) -> bytes:
        text = f"toolcustoms checkpoint {self.version}\n{self.sequence}\n{self.hash}\n{self.at}\n"
        return text.encode(errors="replace")

    def is_signed_by(self, trusted_keys: Iterable[str]) -> bool:
        try:
            signature = from_base64url(self.signature)
        except ValueError:
            return False
        return any(signed_by(key, signature, self._message()) for key in trusted_keys)
