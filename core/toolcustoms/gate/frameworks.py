"""Stops an adapter from guarding a release of its framework that works in another way than it relies on."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import Context

from toolcustoms.errors import UnguardedTool

Probe = Callable[[], Awaitable[bool]]
"""Tries one behaviour of the framework, offline. Its name says which."""


class UnsupportedFramework(UnguardedTool):
    """The installed release of a framework has changed something that its adapter needs."""


@contextmanager
def relying_on(packages: Sequence[str], what: str) -> Iterator[None]:
    """Turns a failure into `UnsupportedFramework`, with the installed version of each of `packages`."""
    try:
        yield
    except Exception as error:
        raise UnsupportedFramework(
            f"toolcustoms cannot guard tools with {', '.join(map(_with_version, packages))}: {what} failed "
            f"({type(error).__name__}: {error}); upgrade toolcustoms, or install a release of the framework "
            "that the adapter's page names as tested"
        ) from error


def verify_framework(packages: Sequence[str], probes: Sequence[Probe]) -> None:
    """Raises `UnsupportedFramework` unless every probe returns True."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def run_probes() -> None:
        for probe in probes:
            with relying_on(packages, f"the check {probe.__name__!r}"):
                if not await probe():
                    raise ValueError("it behaves in another way")

    # The caller may be inside an event loop, or inside a run that a probe must not become part of.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(Context().run, asyncio.run, run_probes()).result()


def _with_version(package: str) -> str:
    from importlib import metadata

    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} (not installed)"
