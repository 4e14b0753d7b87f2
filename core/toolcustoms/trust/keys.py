"""Ed25519 keys. A private key is JSON Web Key text, and a public key is a `did:key`."""

from __future__ import annotations

import base64
import json
import os
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from toolcustoms.errors import BadKey

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

KEY_VERSION = 1

_MULTICODEC = b"\xed\x01"
_MAX_PUBLIC_CHARS = 512
_PRIME = 2**255 - 19
# The y coordinates of the eight points of small order. Anyone can sign for such a key.
_ORDER_EIGHT = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
_WEAK = {0, 1, _PRIME - 1, _ORDER_EIGHT, _PRIME - _ORDER_EIGHT}


def to_base64url(raw: bytes) -> str:
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def from_base64url(text: str) -> bytes:
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)


@dataclass(frozen=True, kw_only=True, slots=True)
class KeyPair:
    public_key: str
    """A `did:key`, to hand out."""
    private_key: str = field(repr=False)
    """JSON Web Key text, to keep secret."""

    @classmethod
    def from_text(cls, text: str | bytes) -> Self:
        try:
            given = json.loads(text)
            pair = cls._of(_signer(given["d"]))
        except (ValueError, TypeError, KeyError, RecursionError):
            raise BadKey("expected a private Ed25519 key as `toolcustoms keygen` writes it") from None
        if given.get("version", KEY_VERSION) != KEY_VERSION:
            raise BadKey(f"the key is not of format {KEY_VERSION}; upgrade toolcustoms to read it")
        # Any 32 bytes make a key, so a damaged one, or one of another curve, would quietly sign as somebody else.
        derived = json.loads(pair.private_key)
        if any(str(given.get(name, derived[name])).rstrip("=") != derived[name] for name in ("kty", "crv", "x")):
            raise BadKey("the key is damaged or is not Ed25519: its parts do not belong together")
        return pair

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls.from_text(Path(path).read_bytes())
        except OSError as error:
            raise BadKey(f"the key file cannot be read: {error.strerror}") from None  # its name may be a key by mistake

    @classmethod
    def _of(cls, signer: Ed25519PrivateKey) -> Self:
        import base58

        public = signer.public_key().public_bytes_raw()
        parts = {"x": to_base64url(public), "d": to_base64url(signer.private_bytes_raw())}
        return cls(
            public_key="did:key:z" + base58.b58encode(_MULTICODEC + public).decode(),
            private_key=json.dumps({"kty": "OKP", "crv": "Ed25519", **parts, "version": KEY_VERSION}),
        )

    def sign(self, message: bytes) -> bytes:
        return _signer(json.loads(self.private_key)["d"]).sign(message)


def _signer(secret: str) -> Ed25519PrivateKey:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    return Ed25519PrivateKey.from_private_bytes(from_base64url(secret))


def generate_key_pair() -> KeyPair:
    return KeyPair._of(_signer(to_base64url(os.urandom(32))))


@lru_cache(maxsize=1024)
def parse_public_key(text: str) -> Ed25519PublicKey:
    """From a `did:key`, a bare multikey or public JSON Web Key text. Raises `BadKey`."""
    import base58
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    jwk: Any = {}
    raw, given = b"", text.strip()[:_MAX_PUBLIC_CHARS].removeprefix("did:key:")
    try:
        if given.startswith("{"):
            jwk = json.loads(given)
            raw = from_base64url(jwk["x"]) if (jwk["kty"], jwk["crv"]) == ("OKP", "Ed25519") else b""
        elif given.startswith("z") and (decoded := base58.b58decode(given[1:])).startswith(_MULTICODEC):
            raw = decoded[len(_MULTICODEC) :]
        key = Ed25519PublicKey.from_public_bytes(raw)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadKey("expected a public Ed25519 key, such as did:key:z6Mk...") from None
    if "d" in jwk:
        raise BadKey("this is a private key, which must stay secret; give its public key, did:key:z6Mk...")
    if int.from_bytes(raw, "little") % 2**255 % _PRIME in _WEAK:
        raise BadKey("this public key has small order, so anyone could sign for it")
    return key


def signed_by(public_key: str, signature: bytes, message: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature

    try:
        parse_public_key(public_key).verify(signature, message)
    except InvalidSignature:
        return False
    return True
