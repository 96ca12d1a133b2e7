"""The stored runs, as pruning sees them: what each one names, and whether anything cites it."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillfolio.decisions.folder import Records
from skillfolio.orchestrator.journal import FILE, Journal
from skillfolio.workbench.plans import cited_runs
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
        citers += [one.id for one, _ in self._records.filed if any(name in one.rationale for name in (run.id, *own))]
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
