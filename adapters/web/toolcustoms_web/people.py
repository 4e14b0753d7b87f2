"""The file of people who may sign in to `toolcustoms-web serve`. It holds only the hash of each token."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from toolcustoms import CustomsError
from toolcustoms.gate import parse_json
from toolcustoms_web.person import Person

FORMAT_VERSION = 1

_KEYS = {"name", "roles", "context", "token_sha256"}


class BadPeopleFile(CustomsError):
    pass


class Account(NamedTuple):
    person: Person
    token_hash: str


def new_token() -> str:
    return f"tcw_{secrets.token_hex(24)}"


def hash_of(token: str) -> str:
    """A token is random and long, so a fast hash is enough."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class People:
    """Its methods raise `BadPeopleFile`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._parsed: tuple[bytes | None, list[Account]] = None, []

    def accounts(self) -> list[Account]:
        """As the file is now, so that a change takes effect at once."""
        try:
            source = self.path.read_bytes()
            if source != self._parsed[0]:
                self._parsed = source, _parse(parse_json(source))
        except FileNotFoundError:
            return []
        except OSError as error:
            raise BadPeopleFile(f"{self.path}: {error.strerror}") from None
        except (TypeError, ValueError) as error:
            raise BadPeopleFile(f"{self.path}: {error}") from None
        return list(self._parsed[1])

    def with_token_hash(self, token_hash: str) -> Person | None:
        return next((each.person for each in self.accounts() if each.token_hash == token_hash), None)

    @contextmanager
    def changing(self) -> Iterator[list[Account]]:
        """Saves the list whole or not at all. The draft is also the lock, so two commands cannot undo each other."""
        path = self.path.resolve()
        draft = path.with_name(f"{path.name}.lock")
        try:
            draft.touch(mode=0o600, exist_ok=False)
            try:
                yield (accounts := self.accounts())
                document = {"version": FORMAT_VERSION, "people": list(map(_entry, accounts))}
                with draft.open("w", encoding="utf-8") as file:
                    print(json.dumps(document, indent=2), file=file)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
            except BaseException:
                draft.unlink()
                raise
        except FileExistsError:
            raise BadPeopleFile(f"{path} is being changed; if no other command is running, delete {draft}") from None
        except OSError as error:
            raise BadPeopleFile(f"{path}: {error.strerror}") from None


def _entry(account: Account) -> dict[str, Any]:
    person = account.person
    return {"name": person.name, "roles": person.roles, "context": person.context, "token_sha256": account.token_hash}


def _parse(document: Any) -> list[Account]:
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"it has format {version}; upgrade toolcustoms-web to read it")
    if version != FORMAT_VERSION or not isinstance(document.get("people"), list):
        raise ValueError("it is not a file that `toolcustoms-web people` wrote")
    accounts = []
    for number, entry in enumerate(document["people"], 1):
        # A misspelt "context" must not lift a person's limit.
        if not isinstance(entry, dict) or entry.keys() != _KEYS:
            raise ValueError(f"person {number} must have exactly these keys: {', '.join(sorted(_KEYS))}")
        person = Person(name=entry["name"], roles=entry["roles"], context=entry["context"])
        accounts.append(Account(person, entry["token_sha256"]))
    return accounts
