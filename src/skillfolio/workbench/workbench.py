"""The workbench folder: its format version, permissions, lock, runs and baselines."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Manifest, Root
from skillfolio.contracts.run import RunRecord
from skillfolio.workbench.files import MARKER, PRIVATE_FILE, PRIVATE_FOLDER, TEMPORARY, names_in, write_atomically
from skillfolio.workbench.history import HISTORY, HistoryStore
from skillfolio.workbench.leases import Leases
from skillfolio.workbench.pointers import Pointers, Spare
from skillfolio.workbench.store import Store

JUDGMENTS = "judgments.json"
BASE_ALERTS = "base-alerts.json"
_OUR_FILES = {MARKER, JUDGMENTS, BASE_ALERTS, HISTORY, f"{HISTORY}-journal", "current.json", "changelog.json", "lock"}
_OUR_FOLDERS = {"artifacts", "backups", "cache", "decisions", "drafts", "packs", "plans", "runs", "scorecards", "spare"}
_CLUTTER = {".DS_Store", ".gitignore", ".gitkeep", "Thumbs.db", "desktop.ini"}
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def close_to_others(workbench: Path) -> None:
    """Where the folder serves something else as well, its mode is left alone."""
    if os.name != "posix" or not any(map(_is_open, (workbench, workbench / MARKER))):
        return
    if not _is_ours_alone(workbench):
        for name in _OUR_FILES if (workbench / MARKER).exists() else ():
            _close(workbench / name)
        return
    # From the bottom up, so that a walk that is cut short is taken up again.
    for folder, _, files in os.walk(workbench, topdown=False):
        for name in files:
            _close(os.path.join(folder, name))
        _close(folder)


def _is_ours_alone(folder: Path) -> bool:
    facts = folder.stat()
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if facts.st_uid != os.geteuid() or facts.st_mode & stat.S_ISVTX or home.is_relative_to(folder):
        return False
    return all(map(TEMPORARY.fullmatch, set(os.listdir(folder)) - _OUR_FILES - _OUR_FOLDERS - _CLUTTER))


def _is_open(path: Path) -> bool:
    return path.exists() and bool(path.stat().st_mode & _OTHERS)


def _close(path: str | Path) -> None:
    # Some disks have no modes, and the audit is still wanted there.
    with suppress(OSError):
        mode = os.lstat(path).st_mode
        if mode & _OTHERS and not stat.S_ISLNK(mode):
            os.chmod(path, stat.S_IMODE(mode) & ~_OTHERS)


FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 600
RUN_ID = re.compile(r"\d{8}T\d{6}-\d{6}-[0-9a-f]{4}")

_POINTERS = "current.json"


class Workbench:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path)
        self.history = HistoryStore(path)
        self._marker = path / MARKER
        self._spare = Spare(path)
        self.leases = Leases()
        self._is_writing = False
        self._check_format()

    def _check_format(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise SkillfolioError(f"The workbench {self.path} is a file.", "Pass --workbench with a folder.")
        if not self._marker.exists():
            return
        try:
            version = int(json.loads(self._marker.read_bytes())["format_version"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
            remedy = "Delete that file, unless a newer skillfolio wrote this workbench. Nothing else is lost by that."
            raise SkillfolioError(f"{self._marker} does not name a format version.", remedy) from None
        if version > FORMAT_VERSION:
            raise SkillfolioError(
                f"The workbench {self.path} has format {version}, and this skillfolio reads up to {FORMAT_VERSION}.",
                "Upgrade skillfolio, or pass --workbench with another folder.",
            )

    @contextmanager
    def writing(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Create the workbench if need be, and keep other writers out. It may be nested."""
        if self._is_writing:
            yield
            return
        self.path.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        lock = FileLock(self.path / "lock", mode=PRIVATE_FILE)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait("Waiting for another run in this workbench")
            try:
                lock.acquire(timeout=LOCK_WAIT_SECONDS)
            except Timeout:
                remedy = "Let it finish, or pass another --workbench."
                raise StageFailure(Failure.TIMEOUT, f"Another run still holds {self.path}.", remedy) from None
        try:
            # A newer skillfolio may have had the lock meanwhile.
            self._check_format()
            close_to_others(self.path)
            if not self._marker.exists():
                marker = json.dumps({"format_version": FORMAT_VERSION}).encode()
                write_atomically(self._marker, marker, durable=True, private=True)
            self._is_writing = True
            yield
        finally:
            self._is_writing = False
            lock.release()

    def pointers(self) -> Pointers:
        """If current.json is damaged or gone: its spare copy, or else what the stored runs add up to."""
        # It is written before its spare, and so is read after it.
        spare_text, main = self._spare.records().get(_POINTERS), None
        with suppress(FileNotFoundError, ValidationError):
            main = Pointers.model_validate_json((self.path / _POINTERS).read_bytes())
        if spare_text is None:
            return main or self._replayed()
        spare = Pointers.model_validate_json(spare_text)
        # Damage does not spell the id of another stored run. A writer that did not get to the spare does.
        is_later = main and main.last_accepted != spare.last_accepted and self.has_run(main.last_accepted or "")
        return main if main and is_later else spare

    def _replayed(self) -> Pointers:
        pointers = Pointers()
        for run_id in self.run_ids():
            with suppress(SkillfolioError):
                if (run := self.read_run(run_id)).status == "accepted":
                    pointers = pointers.after(run, self.store.get(run.artifacts["manifest"], Manifest).scope.roots)
        return pointers

    def accept(self, run: RunRecord, roots: Iterable[Root]) -> None:
        """Make a run the baseline of its roots, in one write."""
        earlier = self.pointers()
        pointers = earlier.after(run, roots, earlier.working_project())
        _save(self.path / _POINTERS, pointers)
        # The run is accepted by now, and a full disk must not hide that.
        with suppress(OSError):
            self._keep_spare(pointers)

    def remember_by_hand(self, artifacts: dict[str, str]) -> None:
        pointers = self.pointers().model_copy(update={"by_hand": artifacts})
        _save(self.path / _POINTERS, pointers)
        self._keep_spare(pointers)

    def _keep_spare(self, pointers: Pointers) -> None:
        records, earlier = {_POINTERS: pointers.model_dump_json()}, self._spare.records()
        for run_id in sorted(pointers.runs):
            with suppress(SkillfolioError):
                name = _record_name(run_id)
                records[name] = earlier.get(name) or self.read_run(run_id).model_dump_json()
        self._spare.keep_records(records)
        self._spare.keep_manifests(pointers.manifests, self.store.intact_bytes)

    def restore_runs(self) -> None:
        """Under the lock: put back the record of each baseline's run that is damaged or gone."""
        for run_id in self.pointers().runs:
            try:
                self.read_run(run_id)
            except SkillfolioError:
                if text := self._spare.records().get(_record_name(run_id)):
                    self.save_run(RunRecord.model_validate_json(text))

    def restore_manifests(self) -> None:
        """Under the lock: put back each baseline's manifest that is damaged or gone."""
        for address in self.pointers().manifests:
            if not self.store.is_intact(address) and (data := self._spare.manifest(address)):
                self.store.put_bytes(data)

    def run_folder(self, run_id: str) -> Path:
        return self.path / "runs" / run_id

    def run_ids(self) -> list[str]:
        """Oldest first, with those that were killed or only ran a stage by hand, which have no record."""
        return list(filter(RUN_ID.fullmatch, names_in(self.path / "runs")))

    def has_run(self, run_id: str) -> bool:
        return bool(re.fullmatch(r"[\w-]{1,80}", run_id)) and (self.path / _record_name(run_id)).is_file()

    def save_run(self, run: RunRecord) -> None:
        _save(self.path / _record_name(run.id), run)

    def find_run(self, run_id: str | None) -> str:
        """The id of a stored run; by default the current one for the working directory."""
        found = run_id or self.pointers().current_run()
        if found is None and (last := self.pointers().last_accepted):
            remedy = f"Run `skillfolio audit` here first, or go to that project. Its run is {last}."
            raise SkillfolioError("The last audit was of another project, and this one has had none.", remedy)
        if found is None:
            remedy = "Run `skillfolio audit` first, or pass the --workbench that it used."
            raise SkillfolioError(f"The workbench {self.path} has no accepted run.", remedy)
        if not self.has_run(found):
            remedy = f"Run ids are the folder names in {self.path / 'runs'}."
            if found in self.pointers().runs:
                remedy = "Its record is lost. Run `skillfolio audit`, which puts it back."
            elif RUN_ID.fullmatch(found):
                remedy += " Old runs are pruned; the setting keep_runs says how many stay."
            raise SkillfolioError(f"The workbench {self.path} has no run {found}.", remedy)
        return found

    def load_run(self, run_id: str | None = None) -> RunRecord:
        """No other process prunes that run while this one has the workbench open."""
        run_id = self.find_run(run_id)
        self.leases.take(self.run_folder(run_id))
        return self.read_run(self.find_run(run_id))

    def read_run(self, run_id: str) -> RunRecord:
        path = self.path / _record_name(run_id)
        try:
            run = RunRecord.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            fault = "it is missing"
        except ValidationError as error:
            fault = describe_errors(error)
        else:
            if run.id == run_id and run.is_whole:
                return run
            fault = "it is not the whole record of this run"
        raise StageFailure(Failure.SCHEMA_MISMATCH, f"{path} is damaged ({fault}).", "Run `skillfolio audit` again.")


def _record_name(run_id: str) -> str:
    return f"runs/{run_id}/run.json"


def _save(path: Path, record: Contract) -> None:
    write_atomically(path, record.model_dump_json(indent=1).encode(), durable=True, private=True)


def date_of(run_id: str) -> str:
    """Return the day of a run, in UTC."""
    return f"{run_id[:4]}-{run_id[4:6]}-{run_id[6:8]}"
