"""Record the owner's answer to a proposal."""

import datetime
import getpass
import re
import subprocess
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from skillfolio.audit.alerts.standing import alert_decisions
from skillfolio.audit.checkout import is_from_a_zip
from skillfolio.audit.decided import Keeping, finder_for, keeping_apart, ledger_of, proposed_keeper
from skillfolio.audit.journal import Journal
from skillfolio.audit.layout import check_decisions_folder
from skillfolio.audit.results import stored_findings
from skillfolio.contracts.alerts import Alert
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Decision, Pair, Record, StoredRecord
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.run import ACTORS, State
from skillfolio.decisions.members import changed_on_disk, describe
from skillfolio.decisions.ownership import owner_of
from skillfolio.decisions.parsing import CONFLICT
from skillfolio.decisions.records import Records, decisions_folder, read_records
from skillfolio.decisions.standing import Placed
from skillfolio.decisions.writing import file_record, new_id
from skillfolio.migration.plan import Loss
from skillfolio.migration.planner.allowed_changes import AllowedChanges
from skillfolio.migration.planner.preview import fingerprints, preview_losses
from skillfolio.output.sharing import sanitized
from skillfolio.secrets.redaction import redact
from skillfolio.text.decoding import decode
from skillfolio.text.display import listed, printable, without_home
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


@dataclass(frozen=True)
class OwnersAnswer:
    answer: Answer
    rationale: str
    # One of the proposal's skills, or of its packs. An acceptance without one takes the proposed keeper.
    keep: str | None = None
    until: datetime.date | None = None
    # Skills of a merge that stay beside the keeper.
    spared: tuple[str, ...] = ()
    # Whether the owner saw what the acceptance loses, which accepts that.
    saw_losses: bool = False


class Refused(SkillfolioError):
    """The proposal cannot be decided as it stands."""


class _OwnersJournal(Journal):
    def decided(self, record: Record) -> None:
        detail = f"{record.id}: {record.decision} {record.proposal}"
        self._append(stage="decision", event=State.DECIDED, actor=ACTORS[State.DECIDED], detail=detail)


class DecisionRecorder:
    def __init__(self, workbench: Workbench, settings: Settings, run: str | None, owner: str | None) -> None:
        self.workbench = workbench
        self.run = workbench.load_run(run)
        if self.run.status != "accepted":
            raise SkillfolioError(f"The run {self.run.id} is {self.run.status}.", "Decide on one that was accepted.")
        self.findings = stored_findings(workbench, self.run, settings)
        self.findings.ledger.require_whole()
        self.folder = decisions_folder(workbench.path, settings)
        check_decisions_folder(self.findings.manifest.scope, settings)
        self._finder = finder_for(self.findings.manifest, workbench)
        self._owner = owner
        self._losses: dict[tuple[str, str | None, tuple[str, ...]], list[Loss]] = {}
        self._held: dict[str, dict[Pair, Decision]] = {}

    def check(self, proposal: Proposal) -> None:
        findings = self.findings
        if findings.outcome(proposal) != "accepted":
            cause = f"{proposal.id} is unverified: the files gave too little evidence for it."
            raise Refused(cause, "Read its skills side by side with `skillfolio compare`.")
        skills = (findings.skills[skill] for skill in proposal.skills)
        if changed := changed_on_disk(
            (skill for skill in skills if not is_from_a_zip(skill.path)), findings.manifest.scope
        ):
            cause = f"{listed(changed)} {'has' if len(changed) == 1 else 'have'} changed since the audit."
            raise Refused(cause, "Run `skillfolio audit` again, and decide on what it finds.")

    def decide(self, proposal: Proposal, ruling: OwnersAnswer) -> Decision:
        self.check(proposal)
        record, records = self._record(proposal, ruling), self.findings.ledger.records
        if ruling.saw_losses:
            accepted = fingerprints(self.losses(proposal, ruling.keep, ruling.spared), record.source_hashes)
            record = record.model_copy(update={"accepted_losses": accepted})
        records.filed.append(file_record(record, self.folder))
        records.filed.sort(key=lambda filed: filed.record.age)
        # The record is what counts, so a workbench that cannot be written does not undo it.
        with suppress(OSError):
            _OwnersJournal(self.workbench.run_folder(self.run.id)).decided(record)
        self.findings.ledger = ledger_of(records, self.findings, self._finder)
        return self.findings.ledger.decision(record.id)

    def losses(self, proposal: Proposal, keep: str | None, spared: tuple[str, ...]) -> list[Loss]:
        """Return what accepting with this keeper would lose. Raises if no plan could carry that out."""
        if (key := (proposal.id, keep, spared)) not in self._losses:
            record = self._record(proposal, OwnersAnswer(Answer.ACCEPT, "", keep, spared=spared))
            placed = Placed(StoredRecord(record, ""), self._finder, self.findings.relation, record.date, True)
            self._losses[key] = preview_losses(AllowedChanges(placed.decision(), self.findings))
        return self._losses[key]

    def _as_answered(self, proposal: Proposal, ruling: OwnersAnswer) -> tuple[Proposal, Keeping]:
        """Return what an answer covers, and what it keeps. It spares what was rejected or deferred before."""
        choice = (ruling.keep or proposed_keeper(proposal)) if ruling.answer is Answer.ACCEPT else None
        # An answer that is changed within one review spares what the first did.
        held = self._held.setdefault(proposal.id, self.findings.ledger.held_back(proposal))
        if held and ruling.answer is Answer.ACCEPT and not (choice or proposal.is_about_packs):
            cause = f"You rejected or deferred a part of {proposal.id}, so a plan cannot choose its keeper."
            raise Refused(cause, "Name one with --keep.")
        return keeping_apart(proposal, choice, ruling.spared, held)

    def _record(self, proposal: Proposal, ruling: OwnersAnswer) -> Record:
        findings, now = self.findings, datetime.datetime.now(datetime.UTC)
        proposal, kept = self._as_answered(proposal, ruling)
        relations = defaultdict(list)
        for pair in proposal.rests_on:
            relations[findings.relation(*pair)].append(pair)
        return Record(
            id=new_id(),
            date=now.date(),
            time=f"{now.time().isoformat('milliseconds')}Z",
            owner=self.owner,
            proposal=proposal.id,
            decision=ruling.answer,
            until=ruling.until,
            **kept._asdict(),
            supersedes=findings.ledger.replaced_by_deciding(proposal),
            title=printable(without_home(redact(proposal.title))),
            action=proposal.action,
            kind=proposal.kind,
            source_hashes={skill: findings.skills[skill].hash for skill in proposal.skills},
            members={skill: describe(findings.skills[skill]) for skill in proposal.skills},
            belongs_to={skill: owner_of(findings.skills[skill], findings.manifest) for skill in proposal.skills},
            relations={relation: tuple(pairs) for relation, pairs in relations.items()},
            bystanders=self._finder.lookalikes(proposal.skills),
            rationale=_for_a_record(ruling.rationale),
        )

    @cached_property
    def owner(self) -> str:
        return _owner_name(self._owner)


def answer_alert(
    alert: Alert, ruling: OwnersAnswer, owner: str | None, workbench: Workbench, settings: Settings
) -> Decision:
    """Record an answer to an alert. It needs no stored run, since `audit --base` leaves none."""
    now, earlier = datetime.datetime.now(datetime.UTC), read_records(workbench.path, settings).alert_answers
    record = Record(
        id=new_id(),
        date=now.date(),
        time=f"{now.time().isoformat('milliseconds')}Z",
        owner=_owner_name(owner),
        proposal=alert.id,
        decision=ruling.answer,
        until=ruling.until,
        supersedes=tuple(stored.record.id for stored in earlier if stored.record.proposal == alert.id)[-1:],
        title=sanitized(f"{alert.skill}: {alert.message}"),
        kind=alert.kind,
        source_hashes={alert.skill: alert.hash},
        rationale=_for_a_record(ruling.rationale),
    )
    stored = file_record(record, decisions_folder(workbench.path, settings))
    return alert_decisions(Records(alert_answers=[stored]), [alert])[0]


def _owner_name(given: str | None) -> str:
    return printable(_for_a_record(given or "") or _git_name() or _login())


def _for_a_record(typed: str) -> str:
    """A record is committed, shared and printed by other tools. A line like a merge conflict's would break it."""
    text = without_home(redact(decode(typed.encode(errors="surrogateescape")).text)).strip()
    lines = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: printable(control[0]), text).split("\n")
    return "\n".join(f" {line}" if CONFLICT.match(line) else line for line in lines)


def _git_name() -> str:
    try:
        asked = subprocess.run(["git", "config", "user.name"], capture_output=True, timeout=5, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return decode(asked.stdout).text.strip()


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
