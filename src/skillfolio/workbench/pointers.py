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


# In place of a project's path.
OUTSIDE_PROJECTS = ""


class LastAudit(Contract):
    run: str
    # Their keys.
    roots: tuple[str, ...]


class Pointers(Contract):
    last_accepted: str | None = None
    # The project in which that audit was started.
    started_in: str | None = None
    # By the path of a project: what was last audited from there.
    by_place: dict[str, LastAudit] = {}
    # By root key.
    baselines: dict[str, Baseline] = {}
    # By path: each project that has a baseline. It may be gone by now.
    projects: dict[str, Fingerprint] = {}
    # By kind, the newest chain of artifacts that `skillfolio stage` made since the last accepted run.
    by_hand: dict[str, Sha256] = {}

    @property
    def runs(self) -> set[str]:
        runs = {baseline.run for baseline in self.baselines.values()} | {audit.run for audit in self.by_place.values()}
        return runs | set(filter(None, [self.last_accepted]))

    @property
    def manifests(self) -> set[str]:
        return {baseline.manifest for baseline in self.baselines.values()}

    def after(self, run: RunRecord, roots: Iterable[Root], started_in: Path | None = None) -> "Pointers":
        """With that run accepted."""
        baselines, projects, roots = dict(self.baselines), dict(self.projects), list(roots)
        for root in roots:
            baselines[root.key] = Baseline(run=run.id, manifest=run.artifacts["manifest"], root=root)
            if root.retired:
                del baselines[root.key]
            elif (project := project_of_root(root)) and to_text(project) not in projects:
                projects[to_text(project)] = fingerprint(project)
        where = started_in and to_text(started_in)
        by_place = self._by_place_after(run, roots, where or OUTSIDE_PROJECTS)
        return Pointers(
            last_accepted=run.id, started_in=where, by_place=by_place, baselines=baselines, projects=projects
        )

    def _by_place_after(self, run: RunRecord, roots: list[Root], place: str) -> dict[str, LastAudit]:
        """Another place gets the new run only if it last audited the same roots."""
        earlier = self.by_place
        if self.last_accepted and not earlier:
            # An earlier release kept only the last audit's place.
            keys = sorted(key for key, baseline in self.baselines.items() if baseline.run == self.last_accepted)
            earlier = {self.started_in or OUTSIDE_PROJECTS: LastAudit(run=self.last_accepted, roots=tuple(keys))}
        new = LastAudit(run=run.id, roots=tuple(sorted(root.key for root in roots if not root.retired)))
        kept = {
            other: new if audit.roots == new.roots else audit
            for other, audit in earlier.items()
            if other != place and (other == OUTSIDE_PROJECTS or os.path.isdir(from_text(other)))
        }
        # An audit of the user's own folders is the same wherever it is started.
        is_personal = all(root.scope not in {"project", "path"} for root in roots)
        return kept | {OUTSIDE_PROJECTS if is_personal else place: new}

    def known_projects(self) -> set[Path]:
        """Those with a baseline that are still on disk."""
        found = (project_of_root(baseline.root) for baseline in self.baselines.values())
        return {project for project in found if project and os.path.isdir(project)}

    def working_project(self) -> Path | None:
        """The project that holds the working directory."""
        here = Path.cwd()
        return project_of(here) or max(filter(here.is_relative_to, self.known_projects()), default=None)

    def current_run(self) -> str | None:
        """The last run that was started here or covers this project. Without one, the last accepted run.

        None if that run holds another project's agent folders.
        """
        here = self.working_project()
        place = to_text(here) if here else OUTSIDE_PROJECTS
        if place == self.started_in:
            return self.last_accepted
        own = [self.by_place[place].run] if place in self.by_place else []
        if here is None:
            return max(own, default=self.last_accepted)
        own += (baseline.run for baseline in self.baselines.values() if _is_about(baseline.root, here))
        last = [baseline.root for baseline in self.baselines.values() if baseline.run == self.last_accepted]
        is_anothers = any(root.scope == "project" and (self.started_in or project_of_root(root)) for root in last)
        return max(own, default=None if is_anothers else self.last_accepted)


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
