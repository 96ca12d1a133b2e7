"""Run stages as worker processes, within their retry budgets, with the workbench locked."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Generic, NamedTuple

from skillfolio.audit.journal import Journal
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.base import Contract, Payload
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.envelope import P
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import Job, NoOptions
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import StageRecord, State
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import WikiReport
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.process import RetryBudget, Worker

Progress = Callable[[str], None]

CONTRACTS: dict[str, type[Payload]] = {
    contract.producer: contract for contract in (Manifest, Candidates, Analysis, Verdicts, WikiReport)
}
_ACTIVITIES = {
    "inventory": "Reading skills",
    "similarity": "Finding candidate pairs",
    "boundary": "Judging pairs",
    "verification": "Verifying claims against the files",
    "wiki": "Staging the wiki",
}


class Product(NamedTuple, Generic[P]):
    payload: P
    address: str
    # Every artifact that the stage wrote, by kind.
    outputs: dict[str, str]


class Blocked(StageFailure):
    """A stage has spent its retry budget."""

    def __init__(self, stage: str, error: StageFailure) -> None:
        super().__init__(error.failure, error.cause, error.remedy)
        self.stage = stage


class StageRunner:
    def __init__(self, workbench: Workbench, journal: Journal, timeout: float, progress: Progress) -> None:
        self.records: dict[str, StageRecord] = {}
        self.workbench = workbench
        self.journal = journal
        self._timeout = timeout
        self.progress = progress
        self._waiting: dict[str, Worker] = {}
        # Work for the time in which the next worker is busy.
        self._chores: list[Callable[[], object]] = []
        self._budgets: dict[str, RetryBudget] = defaultdict(RetryBudget)

    def __enter__(self) -> "StageRunner":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._waiting.values():
            worker.stop()

    def start_ahead(self, *stages: str) -> None:
        for stage in stages:
            if stage not in self._waiting:
                # If it cannot start, its first attempt finds that out, and is counted.
                with suppress(StageFailure):
                    self._waiting[stage] = Worker(stage)

    def meanwhile(self, chore: Callable[[], object]) -> None:
        self._chores.append(chore)

    def _do_chores(self) -> None:
        while self._chores:
            self._chores.pop(0)()

    def run(
        self,
        contract: type[P],
        inputs: Mapping[str, str],
        options: Contract | None = None,
        *,
        fresh: bool = False,
        narrower: Callable[[], Mapping[str, str]] | None = None,
    ) -> Product[P]:
        """`narrower` makes smaller inputs, for a stage that ran out of time and cannot cut its own work."""
        stage, narrow = contract.producer, False
        self.progress(_ACTIVITIES[stage])
        while True:
            job = Job[Contract](
                workbench=to_text(self.workbench.path),
                inputs=dict(inputs),
                options=options or NoOptions(),
                fresh=fresh,
                narrow=narrow,
            )
            try:
                return self._attempt(contract, job)
            except StageFailure as error:
                self.spend_retry(stage, error)
                if error.failure is Failure.TIMEOUT:
                    inputs, narrow = narrower() if narrower else inputs, True
                fresh |= error.failure is Failure.SCHEMA_MISMATCH

    def spend_retry(self, stage: str, error: StageFailure, evidence: Mapping[str, str] | None = None) -> None:
        """Journal a failure, and block the run unless the stage may try again."""
        pid = self.records[stage].pid
        self.journal.note(stage, "failed", pid=pid, failure=error.failure, detail=error.cause, artifacts=evidence or {})
        if not self._budgets[stage].allows_retry_after(error.failure):
            self.records[stage] = self.records[stage].model_copy(update={"sha256": None})
            raise Blocked(stage, error)

    def reuse(self, record: StageRecord, outputs: Mapping[str, str]) -> None:
        self.records[record.name] = record.model_copy(update={"pid": None, "attempts": 0, "seconds": 0.0})
        self.journal.note(record.name, "reused", artifacts=outputs)

    def _attempt(self, contract: type[P], job: Job[Contract]) -> Product[P]:
        stage, began = contract.producer, time.monotonic()
        earlier = self.records.get(stage) or StageRecord(name=stage, pid=None, attempts=0, sha256=None)
        facts: dict[str, object] = {"pid": None, "attempts": earlier.attempts + 1, "sha256": None}
        try:
            worker = self._waiting.pop(stage, None) or Worker(stage)
            facts["pid"] = worker.pid
            outputs = worker.ask(job, self._timeout, self._do_chores)
            self.journal.reached(stage, State.WORKER_COMPLETED, pid=worker.pid)
            product, facts["sha256"] = self._collect(contract, job, outputs)
            self.journal.reached(stage, State.ARTIFACT_EXISTS, pid=worker.pid, artifacts=outputs)
            return product
        finally:
            facts["seconds"] = round(earlier.seconds + time.monotonic() - began, 3)
            self.records[stage] = earlier.model_copy(update=facts | {"narrowed": earlier.narrowed or job.narrow})

    def _collect(self, contract: type[P], job: Job[Contract], outputs: dict[str, str]) -> tuple[Product[P], str]:
        """A worker's word is not enough: its artifacts must exist, keep their contract and name this job's inputs."""
        store = self.workbench.store
        kinds = (contract.kind, *contract.companions)
        if missing := [kind for kind in kinds if kind not in outputs]:
            raise StageFailure(Failure.PARTIAL_OUTPUT, f"The {contract.producer} worker wrote no {missing[0]}.")
        for kind in contract.companions:
            store.header(outputs[kind])
        address = outputs[contract.kind]
        named = (*contract.made_from, *job.inputs.keys() & {*Analysis.optional_inputs})
        header, payload = store.open(address, contract, {name: job.inputs[name] for name in named})
        return Product(payload, address, {kind: outputs[kind] for kind in kinds}), header.payload_sha256


@contextmanager
def working_in(
    workbench: Workbench, settings: Settings, progress: Progress, run_id: str | None = None
) -> Iterator[StageRunner]:
    """The crew writes to the journal of that run, or of a new one."""
    with workbench.writing(progress):
        # Ids sort by time, and the clock is read under the lock.
        run_id = run_id or f"{datetime.now(UTC):%Y%m%dT%H%M%S-%f}-{os.urandom(2).hex()}"
        with StageRunner(
            workbench, Journal(workbench.run_folder(run_id)), settings.stage_timeout_seconds, progress
        ) as runner:
            yield runner
