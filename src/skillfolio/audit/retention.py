"""Retention: which runs stay after an audit, and garbage collection of the artifacts that none needs."""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillfolio.audit.journal import FILE, Journal
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.records import Records
from skillfolio.workbench.cache import drop_other_versions, trim_caches
from skillfolio.workbench.files import discard_unfinished
from skillfolio.workbench.leases import unless_leased
from skillfolio.workbench.plans import cited_runs
from skillfolio.workbench.pointers import Pointers
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench

# Patterns, not contracts: a damaged record still protects what can be read in it, and so does one of another version.
_ADDRESS = re.compile(rb'"([0-9a-f]{64})"')
_ARTIFACTS = re.compile(rb'"artifacts":\s*\{[^{}]*')
_MANIFEST = re.compile(rb'"manifest":\s*"([0-9a-f]{64})"')
_CITATION = re.compile(rb'"event":"(decided|cited)"(?:[^\n{]*?"detail":"([\w.-]*))?')


@dataclass(frozen=True)
class StoredRun:
    id: str
    folder: Path

    @cached_property
    def record(self) -> bytes:
        """Empty if it was killed, or only ran a stage by hand."""
        return _read(self.folder / "run.json")

    @cached_property
    def journal(self) -> bytes:
        return _read(self.folder / FILE)

    @cached_property
    def addresses(self) -> frozenset[str]:
        """Of its results, and of the evidence that its journal names. The manifest names the documents."""
        named = b" ".join(_ARTIFACTS.findall(self.record + self.journal))
        return frozenset(address.decode() for address in _ADDRESS.findall(named))

    @cached_property
    def manifest(self) -> str:
        found = _MANIFEST.findall(self.record) or _MANIFEST.findall(self.journal)
        return found[-1].decode() if found else ""

    @cached_property
    def citers(self) -> set[str]:
        """Its own journal says who cites it, since a decisions_dir may be out of sight: on another branch, say."""
        return {name.decode() for _, name in _CITATION.findall(self.journal)}

    @property
    def decisions(self) -> set[str]:
        """The ids of the records that were made on it."""
        return {name.decode() for event, name in _CITATION.findall(self.journal) if event == b"decided"}


def stored_runs(workbench: Workbench) -> list[StoredRun]:
    """Oldest first."""
    return [StoredRun(run_id, workbench.run_folder(run_id)) for run_id in workbench.run_ids()]


class Citations:
    """Finds the citations that no journal has yet, in the runs that are about to go."""

    def __init__(self, workbench: Workbench, records: Records, runs: Collection[StoredRun]) -> None:
        self._workbench = workbench
        self._records = records
        noted = {name for run in runs for name in run.citers}
        # A teammate's, or one written by hand.
        self._without_a_run = [filed.record for filed in records.filed if filed.record.id not in noted]

    def claim(self, run: StoredRun, kept: Collection[str]) -> bool:
        """Whether the run is cited, which is then noted for good. `kept` are the addresses that stay anyway."""
        own = run.addresses.difference(kept)
        citers = ["plan"] if run.id in self._planned else []
        citers += [
            record.id for record, _ in self._records.filed if any(name in record.rationale for name in (run.id, *own))
        ]
        if run.manifest in own and self._without_a_run and b'"accepted"' in run.record:
            manifest = self._workbench.store.intact_bytes(run.manifest) or b""
            citers += [
                record.id
                for record in self._without_a_run
                if all(digest.encode() in manifest for digest in record.source_hashes.values())
            ]
            self._without_a_run = [record for record in self._without_a_run if record.id not in citers]
        for citer in dict.fromkeys(citers):
            Journal(run.folder).note("pruning", "cited", detail=citer)
        return bool(citers)

    @cached_property
    def _planned(self) -> set[str]:
        """A plan that cannot be read raises, which ends the pruning."""
        return cited_runs(self._workbench.path)


def _read(path: Path) -> bytes:
    with suppress(FileNotFoundError, NotADirectoryError):
        return path.read_bytes()
    return b""


# As a share of what the current artifacts take.
_STALE_CACHE = 0.15
# A pack is made in memory, so runs that are larger than this stay as they are.
_MOST_PACKED_BYTES = 400_000_000
_BLOCK = 4096
_DOCUMENT = re.compile(rb'"document":"([0-9a-f]{64})"')


def sweep(workbench: Workbench, kept: Sequence[StoredRun], current: Collection[str], pointers: Pointers) -> None:
    """`kept` is oldest first. No copy of an artifact is deleted before its other copy is on the disk."""
    # Only a whole manifest can name its documents.
    workbench.restore_manifests()
    store = _Weighed(workbench.store)
    named: dict[str, set[str]] = defaultdict(set)
    for run in reversed(kept):
        named[run.manifest] |= run.addresses
    live = {run.manifest for run in kept if run.id in current} | pointers.manifests
    live |= {"", pointers.by_hand.get("manifest", "")}
    named[""].update(pointers.by_hand.values())
    needed = set[str]().union(*(store.with_documents(manifest, named.get(manifest, ())) for manifest in live))
    trim_caches(workbench.path, needed, int(store.weight(needed) * _STALE_CACHE))

    files, packed = set(needed), set()
    # Earlier runs stay as files, the newest first, until they and the packs take as much as the current ones.
    room = store.weight(needed) - workbench.store.packs.size()
    for manifest, addresses in named.items():
        if manifest in live:
            continue
        if workbench.store.packs.lists(manifest, addresses):
            packed.add(manifest)
            continue
        own = store.with_documents(manifest, addresses)
        room -= store.weight(own - files)
        if room >= 0 or store.weight(own) > _MOST_PACKED_BYTES:
            files |= own
        elif store.pack(manifest, own):
            packed.add(manifest)
    store.unpack(files)
    workbench.store.discard(store.sizes.keys() - files)
    workbench.store.packs.keep_only(packed)


class _Weighed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.sizes = store.sizes()
        self._parts: set[str] = set()

    def weight(self, addresses: Iterable[str]) -> int:
        """As the disk counts it. An artifact may need a folder of its own too."""
        return sum(self.sizes[address] + _BLOCK for address in addresses if address in self.sizes)

    def with_documents(self, manifest: str, addresses: Iterable[str]) -> set[str]:
        """With the parts of those that have some."""
        named = {manifest, *addresses} - {""}
        parts = {part for address in named for part in self._store.parts_of(address)}
        self._parts |= parts
        data = self._store.intact_bytes(manifest) if manifest else None
        return named | parts | {address.decode() for address in _DOCUMENT.findall(data or b"")}

    def pack(self, manifest: str, addresses: set[str]) -> bool:
        # What is lost already is listed all the same, or every sweep would make the pack again.
        found = {address: self._store.intact_bytes(address) or b"" for address in sorted(addresses - self._parts)}
        if has_any := any(found.values()):
            self._store.packs.write(manifest, found)
        return has_any

    def unpack(self, addresses: set[str]) -> None:
        """A skill that is changed back, or a run against `--previous`, may use what only a pack still has."""
        for address in addresses - self.sizes.keys():
            if data := self._store.packs.find(address):
                self._store.put_bytes(data)


def prune(workbench: Workbench, newest: str, records: Records, keep_runs: int) -> None:
    """Under the lock. Whatever stops it, the audit stands, and a later one finishes the work."""
    workbench.leases.release()
    with suppress(OSError, SkillfolioError):
        _prune(workbench, newest, records, keep_runs)


def _prune(workbench: Workbench, newest: str, records: Records, keep_runs: int) -> None:
    runs, pointers = sorted(stored_runs(workbench), key=lambda run: run.id == newest), workbench.pointers()
    current = {newest, *pointers.runs}
    staying = current | _latest(runs, keep_runs + 1) | _latest([run for run in runs if run.record], keep_runs + 1)
    # A record that cannot be read may cite any run.
    old = [] if records.broken else [run for run in runs if run.id not in staying and not run.citers]
    going = []
    # So may a plan. What stays is packed all the same.
    with suppress(SkillfolioError):
        going = _withdraw(old, runs, Citations(workbench, records, runs))
    gone = {run.id for run in going}
    kept = [run for run in runs if run.id not in gone]
    held = {address for run in kept for address in run.addresses}
    has_news = len(runs) > 1 and (not runs[-2].record or runs[-2].manifest != runs[-1].manifest)
    drop_other_versions(workbench.path)
    # A quiet day costs one folder and no more: nothing has aged, and the run that goes frees no artifact.
    if has_news or any(not run.record or run.addresses - held for run in going):
        sweep(workbench, kept, current, pointers)
        for folder in (workbench.path, *(run.folder for run in kept)):
            discard_unfinished(folder)
    # The folders go last: one that is left without its record calls for another sweep.
    for run in going:
        shutil.rmtree(run.folder, ignore_errors=True)


def _latest(runs: Sequence[StoredRun], count: int) -> set[str]:
    return {run.id for run in runs[-count:]}


def _withdraw(old: Sequence[StoredRun], runs: Sequence[StoredRun], citations: Citations) -> list[StoredRun]:
    """Those that nothing cites and no one is reading lose their record, so that no command can open them any more."""
    doubtful = {run.id for run in old}
    held = {address for run in runs if run.id not in doubtful for address in run.addresses}
    going = []
    for run in reversed(old):
        with unless_leased(run.folder) as is_free:
            # A decision may have been made on it since its journal was read.
            if not is_free or StoredRun(run.id, run.folder).citers:
                continue
            if citations.claim(run, held):
                held |= run.addresses
                continue
            going.append(run)
            if run.record:
                (run.folder / "run.json").unlink()
    return going
