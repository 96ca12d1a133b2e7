"""All that is known of a stored run, gathered for a report."""

import contextlib
import datetime
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import itemgetter
from pathlib import Path

from skillfolio.audit.change_log import read_log
from skillfolio.audit.checkout import Checkout
from skillfolio.audit.later_run import later_failed_run
from skillfolio.audit.layout import contains
from skillfolio.audit.results import stored_findings
from skillfolio.checks.static.known_findings import suppress
from skillfolio.checks.static.results import SkillReport
from skillfolio.checks.static.run import checking
from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.inventory import Delta
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.run import RunRecord
from skillfolio.skill.discovery import discover
from skillfolio.workbench.settings import Settings, real_path
from skillfolio.workbench.workbench import Workbench

# Waits for the findings of `check`, and returns them by skill id.
Checks = Callable[[], dict[str, SkillReport]]


class ReportData:
    def __init__(self, workbench: Workbench, run: RunRecord, settings: Settings) -> None:
        self.workbench, self.settings = workbench, settings
        self._lines: dict[str, list[str]] = {}
        self.run = run
        self.findings = stored_findings(workbench, run, settings)
        self.delta = workbench.store.get(run.artifacts["delta"], Delta)
        self.is_last_accepted = workbench.pointers().current_run() == run.id
        self.later = later_failed_run(workbench, run, self.findings.manifest)
        self.outdated = Checkout(self.findings.manifest).outdated()
        # Whether every skill was read, as far as any audit knows.
        self.is_whole = run.status == "accepted" and not self.later

    def removed(self) -> list[tuple[str, str]]:
        """Return the skills of its roots that have gone and not come back, each with that day, the latest first."""
        days: dict[str, str] = {}
        # A damaged log is the wiki's to report.
        with contextlib.suppress(SkillfolioError):
            log = read_log(self.workbench, self.workbench.load_run(self.workbench.pointers().last_accepted))
            for entry in log.about(self.findings.manifest.scope.roots, self.run.id):
                days |= {event.skill: str(entry.date) for event in entry.events if event.change == "removed"}
        today = str(datetime.date.fromisoformat(self.run.id[:8]))
        days = dict.fromkeys(self.delta.removed, today) | days
        gone = ((skill, day) for skill, day in days.items() if skill not in self.findings.skills)
        return sorted(gone, key=itemgetter(1), reverse=True)

    def lines(self, skill: str) -> list[str]:
        """Its SKILL.md as the run read it, redacted."""
        address = self.findings.skills[skill].document
        if address not in self._lines:
            self._lines[address] = self.workbench.store.get(address, Document).text.split("\n")
        return self._lines[address]

    @contextlib.contextmanager
    def checking(self) -> Iterator[Checks]:
        """Start checking the skills that are still on disk. A report's hash tells whether it is of the run's skill."""
        ids = {from_text(skill.path): skill.id for skill in self.findings.manifest.skills}
        on_disk = discover(self.findings.manifest.scope, ()).skills
        folders = sorted(ids.keys() & on_disk.keys())
        with checking([on_disk[folder] for folder in folders], advice=False) as reports:
            yield lambda: dict(
                zip(map(ids.__getitem__, folders), suppress(reports(), self.settings.suppress), strict=True)
            )

    @cached_property
    def places(self) -> dict[str, str]:
        """The owner's absolute folders, each with a name that says nothing of where it lies."""
        manifest, ledger = self.findings.manifest, self.findings.ledger
        roots = {path: f"{root.label}:" for root in manifest.scope.roots for path in (root.path, *root.aliases)}
        records = [*(decision.path for decision in ledger.decisions), *(problem.path for problem in ledger.broken)]
        return (
            dict.fromkeys(manifest.scope.link_roots, "…")
            | dict.fromkeys(map(os.path.dirname, records), "…")
            | {to_text(self.workbench.path): "…"}
            | roots
        )

    def destination(self, file: Path) -> Path:
        """Where a report may really be written."""
        path, manifest = real_path(file), self.findings.manifest
        baselines = self.workbench.pointers().baselines.values()
        roots = [*manifest.scope.roots, *(baseline.root for baseline in baselines)]
        linked = [skill.path for skill in manifest.skills] if manifest.scope.link_roots else []
        for folder in dict.fromkeys([*(root.path for root in roots), *linked]):
            if contains(Path(from_text(folder)), path):
                cause = f"{to_text(path)} is inside {folder}, which holds audited skills and is never written to."
                raise RefusedLayout(cause, "Pass --html with a file outside every root.")
        if path.exists() and not path.is_file():
            raise SkillfolioError(f"{to_text(file)} is not a file.", "Pass --html with a name such as report.html.")
        if not (folder_above := next(filter(Path.exists, path.parents))).is_dir():
            raise SkillfolioError(f"{to_text(folder_above)} is not a folder.", "Pass --html with another path.")
        return path
