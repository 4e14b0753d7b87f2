"""Builds the `Customs` for a folder, and builds it again when a policy file changes."""

from __future__ import annotations

import os
from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from toolcustoms import DEFAULT_DETECTORS, DEFAULT_POLICY, Customs, Detector, Store
from toolcustoms_hooks.checks.policies import RepositoryPolicy, load_policy
from toolcustoms_hooks.checks.self_protection import SelfProtection
from toolcustoms_hooks.checks.working_folder import from_working_folder
from toolcustoms_hooks.places import POLICY_NAME, Places, repository_folders

Stamp = tuple[int, ...] | None


def policy_files(places: Places, cwd: str) -> list[Path]:
    """The user's own, and then each place where a repository may have one."""
    # The project's too, or the agent could leave its policy behind by changing folder.
    folders = [*repository_folders(Path(cwd)), *repository_folders(Path(places.project))]
    return list(dict.fromkeys([Path(places.policy), *(folder / POLICY_NAME for folder in folders)]))


def customs_for(places: Places, cwd: str, store: Store, *, has_budgets: bool = True) -> Customs:
    files = tuple((file, _stamp(file)) for file in policy_files(places, cwd))
    return _assembled(places, cwd, cast(Hashable, store), files, has_budgets)


@lru_cache(maxsize=32)
def _assembled(
    places: Places, cwd: str, store: Store, files: tuple[tuple[Path, Stamp], ...], has_budgets: bool
) -> Customs:
    (own, own_stamp), *found = files
    policy = DEFAULT_POLICY
    if own_stamp or places.requires_policy or os.path.lexists(own):
        policy = load_policy(own, repository_folders(Path(places.project))[-1], cwd)
    present = [file for file, stamp in found if stamp]
    detectors: list[Detector] = [
        *DEFAULT_DETECTORS,
        from_working_folder,
        SelfProtection(places, policies=[own, *present]),
        *(RepositoryPolicy(load_policy(file, file.parent, cwd)) for file in present),
    ]
    return Customs(policy=policy if has_budgets else replace(policy, budgets=None), detectors=detectors, store=store)


def _stamp(file: Path) -> Stamp:
    """None unless it is a regular file: a repository can link the name to a device or a pipe."""
    if not file.is_file():
        return None
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
