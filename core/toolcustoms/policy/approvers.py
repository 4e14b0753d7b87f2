"""Who may approve a call, by a tool's `approvers`."""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from toolcustoms.policy.context_limits import as_list, is_a_name


class Approvers(NamedTuple):
    """One `approvers` entry, applied to one call. It is JSON, so a process without the policy can check it."""

    roles: Sequence[str]
    """The approver needs one of them, if there are any."""
    other_than: Sequence[str]
    """Digests of the names that may not approve."""
    missing_key: str | None
    """A context key that should have named somebody."""

    @classmethod
    def of(cls, roles: Sequence[str], context_keys: Iterable[str], context: Mapping[str, Any]) -> Approvers:
        excluded: list[str] = []
        for key in context_keys:
            names = as_list(context.get(key))
            if not all(map(is_a_name, names)):
                return cls(list(roles), [], key)
            excluded += map(_digest, names)
        return cls(list(roles), excluded, None)


def why_not(required: Iterable[Approvers], by: object, roles: Collection[str]) -> str | None:
    """Why this person may not approve, or None if they may."""
    for each in required:
        if not is_a_name(by):
            return "the approval does not say who gave it"
        if each.missing_key is not None:
            return f"the call's context has no {each.missing_key!r}, so it is not known who may approve it"
        if _digest(by) in each.other_than:
            return "this call must be approved by someone other than the person it is made for"
        if each.roles and set(each.roles).isdisjoint(roles):
            return f"the approver needs the role {' or '.join(each.roles)}"
    return None


def _digest(name: object) -> str:
    # One person, however the sign-in and the application spell them.
    plain = unicodedata.normalize("NFKC", str(name)).strip().casefold()
    return hashlib.sha256(plain.encode(errors="surrogatepass")).hexdigest()
