"""Limits and names that are taken from the call's context. A value that could be wider than was meant is refused."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from toolcustoms.policy.destinations import check_host_pattern
from toolcustoms.policy.folders import Segments, check_folder, readings

Limit = TypeVar("Limit")

_ROOT = re.compile(r"\A(?:/|\\\\|[A-Za-z]:[/\\])")


def from_context(context: Mapping[str, Any], key: str, read: Callable[[Any], Limit]) -> Limit:
    """Raises `ValueError`, which names the key and never the value."""
    if context.get(key) is None:
        raise ValueError(f"the call's context has no {key!r}")
    try:
        return read(context[key])
    except ValueError as error:
        raise ValueError(f"the context's {key!r} cannot be used: {error}") from None


def as_list(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [given]


def is_a_name(given: object) -> bool:
    """Whether it can stand for one person or one tenant."""
    return isinstance(given, str | int) and bool(str(given).strip())


def exact_hosts(given: Any) -> list[str]:
    hosts = _texts(given)
    if any("*" in host for host in hosts):
        raise ValueError("it has a `*`, and only exact hosts are taken from a context")
    return list(map(check_host_pattern, hosts))


def exact_folders(given: Any, base: str | None) -> list[Segments]:
    folders: list[Segments] = []
    for text in _texts(given):
        # `/data/` is what `/data/{tenant}` becomes with no tenant.
        if not all(name.strip(". ") for name in re.split(r"[/\\]", _ROOT.sub("", text))):
            raise ValueError("it is a root, ends in a separator, or has an empty name, `.` or `..`")
        if len(places := readings(text, base)) > 1:
            raise ValueError("tools would disagree about which folder it is")
        check_folder(text)
        folders += places
    return folders


def _texts(given: Any) -> list[str]:
    texts = as_list(given)
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise ValueError("it is empty, or is not text or a list of texts")
    return texts
