"""The workbench folder: its format version, its lock, its runs and its baselines."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from skillfolio.contracts.base import Contract, Sha256, describe_errors
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Root
from skillfolio.contracts.run import RunRecord
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.store import Store

FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 600

C = TypeVar("C", bound=Contract)


class Baseline(Contract):
    run: str
    manifest: Sha256
    root: Root


class Pointers(Contract):
    """What the workbench holds to be current."""

    last_accepted: str | None = None
    # By root key.
    baselines: dict[str, Baseline] = {}
    # By kind, the newest chain of artifacts that `skillfolio stage` made since the last accepted run.
    by_hand: dict[str, Sha256] = {}


class Workbench:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.store = Store(path)
        self._marker = path / "workbench.json"
        self._pointers = path / "current.json"
        self._check_format()

    def _check_format(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise SkillfolioError(f"The workbench {self.path} is a file.", "Pass --workbench with a folder.")
        if not self._marker.exists():
            return
        try:
            version = int(json.loads(self._marker.read_bytes())["format_version"])
        except (ValueError, KeyError, TypeError):
            remedy = "Restore it, or pass --workbench with another folder."
            raise SkillfolioError(f"{self._marker} does not name a format version.", remedy) from None
        if version > FORMAT_VERSION:
            raise SkillfolioError(
                f"The workbench {self.path} has format {version}, and this skillfolio reads up to {FORMAT_VERSION}.",
                "Upgrade skillfolio, or pass --workbench with another folder.",
            )

    @contextmanager
    def writing(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Create the workbench if need be, and keep other writers out."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(self.path / "lock")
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
            if not self._marker.exists():
                write_atomically(self._marker, json.dumps({"format_version": FORMAT_VERSION}).encode(), durable=True)
            yield
        finally:
            lock.release()

    def pointers(self) -> Pointers:
        if not self._pointers.exists():
            return Pointers()
        return _load(self._pointers, Pointers, "Delete it; the next audit then starts a new baseline.")

    def accept(self, run: RunRecord, roots: Iterable[Root]) -> None:
        """Make a run the baseline of its roots, in one write."""
        pointers = self.pointers()
        baselines = dict(pointers.baselines)
        for root in roots:
            baselines[root.key] = Baseline(run=run.id, manifest=run.artifacts["manifest"], root=root)
            if root.retired:
                del baselines[root.key]
        _save(
            self._pointers, pointers.model_copy(update={"last_accepted": run.id, "baselines": baselines, "by_hand": {}})
        )

    def remember_by_hand(self, artifacts: dict[str, str]) -> None:
        _save(self._pointers, self.pointers().model_copy(update={"by_hand": artifacts}))

    def run_folder(self, run_id: str) -> Path:
        return self.path / "runs" / run_id

    def has_run(self, run_id: str) -> bool:
        return bool(re.fullmatch(r"[\w-]{1,80}", run_id)) and (self.run_folder(run_id) / "run.json").is_file()

    def save_run(self, run: RunRecord) -> None:
        _save(self.run_folder(run.id) / "run.json", run)

    def find_run(self, run_id: str | None) -> str:
        """The id of a stored run; by default the last accepted one."""
        found = run_id or self.pointers().last_accepted
        if found is None:
            remedy = "Run `skillfolio audit` first, or pass the --workbench that it used."
            raise SkillfolioError(f"The workbench {self.path} has no accepted run.", remedy)
        if not self.has_run(found):
            remedy = f"Run ids are the folder names in {self.path / 'runs'}."
            raise SkillfolioError(f"The workbench {self.path} has no run {found}.", remedy)
        return found

    def load_run(self, run_id: str | None = None) -> RunRecord:
        path = self.run_folder(self.find_run(run_id)) / "run.json"
        return _load(path, RunRecord, "Run `skillfolio audit` again.")


def _save(path: Path, record: Contract) -> None:
    write_atomically(path, record.model_dump_json(indent=1).encode(), durable=True)


def _load(path: Path, contract: type[C], remedy: str) -> C:
    try:
        return contract.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise StageFailure(Failure.SCHEMA_MISMATCH, f"{path} is damaged ({describe_errors(error)}).", remedy) from None
