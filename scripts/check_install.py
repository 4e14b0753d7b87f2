"""Installs the core, alone and with each adapter, in every way that we document, and guards a call with it.

`make check-install` runs this. Each install gets a new environment outside the checkout. Other people's packages come
from a folder of wheels and no index is asked, so a stranger's package with one of our names cannot stand in for ours.
"""

import argparse
import itertools
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIRST_CALLS = ROOT / "scripts" / "first_calls"
TIMEOUT_SECONDS = 300


class CheckFailed(Exception):
    pass


@dataclass(frozen=True)
class Distribution:
    folder: Path

    @property
    def name(self) -> str:
        return tomllib.loads((ROOT / self.folder / "pyproject.toml").read_text())["project"]["name"]

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")

    def built(self, suffix: str) -> Path:
        (archive,) = (ROOT / "dist").glob(f"{self.module}-*{suffix}")
        return archive

    def from_git(self, repository: Path) -> str:
        # Older pip rejects git+file:/// and wants a host.
        url = repository.as_uri().replace("file://", "git+file://localhost", 1)
        return f"{self.name} @ {url}" + ("" if self is CORE else f"#subdirectory={self.folder.as_posix()}")


CORE = Distribution(Path())
ADAPTERS = [Distribution(path.parent.relative_to(ROOT)) for path in sorted(ROOT.glob("adapters/*/pyproject.toml"))]


def run(*command: str | Path, cwd: Path) -> None:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    if done.returncode:
        raise CheckFailed(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")


def check_archives(distribution: Distribution) -> None:
    with zipfile.ZipFile(distribution.built(".whl")) as wheel, tarfile.open(distribution.built(".tar.gz")) as source:
        listings = {"wheel": wheel.namelist(), "source archive": source.getnames()}
    for kind, names in listings.items():
        for wanted in (f"{distribution.module}/py.typed", "/LICENSE"):
            if not any(name.endswith(wanted) for name in names):
                sys.exit(f"The {kind} of {distribution.name} has no {wanted}.")


def commit_working_tree(repository: Path) -> None:
    """Makes a repository of the files as they are now, so that git and the wheels deliver the same code."""
    run("git", "init", repository, cwd=ROOT)
    git = ["git", f"--git-dir={repository / '.git'}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=check-install", "-c", "user.email=check-install@example.invalid"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, *author, "commit", "--no-gpg-sign", "--no-verify", "--message=Working tree", cwd=ROOT)


def check_install(installer: str, source: str, last: Distribution, scratch: Path, dependencies: Path) -> None:
    home = scratch / f"{installer}-{source}-{last.name}"
    venv.create(home, symlinks=True)
    python = home / "bin" / "python"
    install = {
        "pip": ["pip", "--python", python, "install", "--no-compile", "--no-cache-dir"],
        "uv": ["uv", "pip", "install", "--python", python, "--cache-dir", scratch / "uv-cache"],
    }[installer]
    wanted = [
        each.built(".whl") if source == "wheels" else each.from_git(scratch / "repository")
        for each in dict.fromkeys([CORE, last])
    ]
    run(sys.executable, "-m", *install, "--no-index", "--find-links", dependencies, *wanted, cwd=home)
    # -I keeps PYTHONPATH and the script's folder off the path: only what was installed can be imported.
    run(python, "-I", shutil.copy(FIRST_CALLS / f"with_{last.module}.py", home), cwd=home)
    shutil.rmtree(home)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dependencies", type=Path, help="a folder with the wheels of all that we depend on")
    dependencies = parser.parse_args().dependencies.resolve()

    for distribution in [CORE, *ADAPTERS]:
        check_archives(distribution)

    failures = 0
    with tempfile.TemporaryDirectory(prefix="toolcustoms-install-") as scratch, ThreadPoolExecutor(2) as pool:
        commit_working_tree(Path(scratch, "repository"))
        cases = itertools.product(["pip", "uv"], ["wheels", "git"], [CORE, *ADAPTERS])
        checks = {case: pool.submit(check_install, *case, Path(scratch), dependencies) for case in cases}
        for (installer, source, last), check in checks.items():
            error = check.exception()
            print(f"{'FAILED' if error else 'ok':6} {installer:3} {source:6} {last.name}", flush=True)
            if error:
                failures += 1
                print(error, file=sys.stderr)
    print(f"{len(checks) - failures} of {len(checks)} installs work")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
