"""Build the wheel and the sdist, and read what they hold."""

import hashlib
import os
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Broken(Exception):
    """A step failed, and its gate cannot go on."""


class Packages(NamedTuple):
    wheel: Path
    sdist: Path


def call(what: str, *command: str | Path, **options) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        raise Broken(f"{what} failed: {(done.stderr or done.stdout).strip()[-600:]}")


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def build(project: Path, out: Path) -> Packages:
    # Without this variable every member has one fixed date, so the hash depends on the sources alone.
    env = {name: value for name, value in os.environ.items() if name != "SOURCE_DATE_EPOCH"}
    call("The build", sys.executable, "-P", "-m", "hatchling", "build", "--directory", out, cwd=project, env=env)
    return Packages(next(out.glob("*.whl")), next(out.glob("*.tar.gz")))


def members(package: Path) -> dict[str, bytes]:
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}
    with tarfile.open(package) as sdist:
        return {entry.name.partition("/")[2]: sdist.extractfile(entry).read() for entry in sdist if entry.isfile()}


def rebuild_faults(built: Packages, folder: Path) -> Iterator[str]:
    """A second build, from the sdist in another folder, shows both that it is whole and that the bytes repeat."""
    with tarfile.open(built.sdist) as sdist:
        sdist.extractall(folder, filter="data")
    [source] = folder.iterdir()
    for first, second in zip(built, build(source, folder / "dist"), strict=True):
        if sha256_of(first) != sha256_of(second):
            differing = sorted({name for name, _ in members(first).items() ^ members(second).items()})
            yield f"{first.name} differs when built from the sdist, in {', '.join(differing[:5]) or 'its metadata'}."
