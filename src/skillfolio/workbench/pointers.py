"""Each root's baseline and the run that commands read, with a spare copy of what no run can compute again."""

import os
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import orjson

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.inventory import Fingerprint, Root
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.projects.locate import fingerprint, project_of
from skillfolio.workbench.files import TEMPORARY, names_in, write_atomically
from skillfolio.workbench.packs import compress, expand


def project_of_root(root: Root) -> Path | None:
    """A user's, a plugin's or a linked root serves every project, even if it lies in a repository."""
    return project_of(Path(from_text(root.path))) if root.scope in {"project", "path"} else None


class Baseline(Contract):
    run: str
    manifest: Sha256
    root: Root


class Pointers(Contract):
    last_accepted: str | None = None
    # The project in which that audit was started.
    started_in: str | None = None
    # By root key.
    baselines: dict[str, Baseline] = {}
    # By path: each project that has a baseline. It may be gone by now.
    projects: dict[str, Fingerprint] = {}
    # By kind, the newest chain of artifacts that `skillfolio stage` made since the last accepted run.
    by_hand: dict[str, Sha256] = {}

    @property
    def runs(self) -> set[str]:
        return {baseline.run for baseline in self.baselines.values()} | set(filter(None, [self.last_accepted]))

    @property
    def manifests(self) -> set[str]:
        return {baseline.manifest for baseline in self.baselines.values()}

    def after(self, run: RunRecord, roots: Iterable[Root], started_in: Path | None = None) -> "Pointers":
        """With that run accepted."""
        baselines, projects = dict(self.baselines), dict(self.projects)
        for root in roots:
            baselines[root.key] = Baseline(run=run.id, manifest=run.artifacts["manifest"], root=root)
            if root.retired:
                del baselines[root.key]
            elif (project := project_of_root(root)) and to_text(project) not in projects:
                projects[to_text(project)] = fingerprint(project)
        where = started_in and to_text(started_in)
        return Pointers(last_accepted=run.id, started_in=where, baselines=baselines, projects=projects)

    def known_projects(self) -> set[Path]:
        """Those with a baseline that are still on disk."""
        found = (project_of_root(baseline.root) for baseline in self.baselines.values())
        return {project for project in found if project and os.path.isdir(project)}

    def working_project(self) -> Path | None:
        """The project that holds the working directory."""
        here = Path.cwd()
        return project_of(here) or max(filter(here.is_relative_to, self.known_projects()), default=None)

    def current_run(self) -> str | None:
        """The last accepted run, unless that was another project's: then this project's last, if it has one."""
        if (here := self.working_project()) is None or to_text(here) == self.started_in:
            return self.last_accepted
        last = [baseline.root for baseline in self.baselines.values() if baseline.run == self.last_accepted]
        if not (self.started_in or any(map(project_of_root, last))):
            return self.last_accepted
        own = [baseline.run for baseline in self.baselines.values() if _is_about(baseline.root, here)]
        return max(own, default=None if any(root.scope == "project" for root in last) else self.last_accepted)


def _is_about(root: Root, project: Path) -> bool:
    return project_of_root(root) == project or (root.scope == "path" and project.is_relative_to(from_text(root.path)))


_RECORDS = "records"
_MANIFEST = re.compile(r"[0-9a-f]{64}")


class Spare:
    def __init__(self, workbench: Path) -> None:
        self._folder = workbench / "spare"

    def records(self) -> dict[str, str]:
        """The text of each, by its path in the workbench."""
        return dict(orjson.loads(self._read(_RECORDS) or b"{}"))

    def keep_records(self, records: Mapping[str, str]) -> None:
        self._write(_RECORDS, orjson.dumps(records))

    def manifest(self, address: str) -> bytes | None:
        data = self._read(address)
        return data and expand(data)

    def keep_manifests(self, addresses: Collection[str], read: Callable[[str], bytes | None]) -> None:
        for address in addresses:
            if self._read(address) is None and (data := read(address)):
                self._write(address, compress(data))
        for name in names_in(self._folder):
            if name not in addresses and (_MANIFEST.fullmatch(name) or TEMPORARY.fullmatch(name)):
                (self._folder / name).unlink()

    def _read(self, name: str) -> bytes | None:
        """None unless its checksum holds. Only that can tell which of two copies is the damaged one."""
        try:
            checksum, _, data = (self._folder / name).read_bytes().partition(b"\n")
        except OSError:
            return None
        return data if checksum == b"%d" % zlib.crc32(data) else None

    def _write(self, name: str, data: bytes) -> None:
        write_atomically(self._folder / name, b"%d\n%b" % (zlib.crc32(data), data), private=True)
