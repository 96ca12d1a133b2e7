"""Which runs stay after an audit. It counts runs, not days, so a wrong clock or a long holiday loses nothing."""

import shutil
from collections.abc import Sequence
from contextlib import suppress

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.folder import Records
from skillfolio.orchestrator.history import Citations, StoredRun, stored_runs
from skillfolio.orchestrator.sweeping import sweep
from skillfolio.workbench.cache import drop_other_versions
from skillfolio.workbench.files import discard_unfinished
from skillfolio.workbench.leases import unless_leased
from skillfolio.workbench.workbench import Workbench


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
