"""What the owner decided, and how that stands against a run."""

import datetime
from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import Field, StringConstraints, ValidationInfo, field_validator

from skillfolio.contracts.alerts import ALERT_PREFIX
from skillfolio.contracts.analysis import is_merge
from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.inventory import Fingerprint
from skillfolio.contracts.relations import Action, Relation

Pair = tuple[str, str]
RecordId = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,99}$")]


class Answer(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    DEFER = "defer"


PAST = {Answer.ACCEPT: "accepted", Answer.REJECT: "rejected", Answer.DEFER: "deferred"}


class Standing(StrEnum):
    CURRENT = "current"
    CARRIED = "carried"
    REOPENED = "reopened"
    CLOSED = "closed"
    SUPERSEDED = "superseded"
    # The run could not read one of its skills, or did not look in its root.
    UNCHECKED = "unchecked"


class Member(Contract):
    """What a skill is known by, wherever it moves. The hashes are short."""

    name: str = ""
    # Of its files, less line endings and run bits, which a checkout may change.
    content: str = ""
    description: str = ""
    body: str = ""


class Record(Contract):
    """One file in the decisions folder. Skills are named by the ids that they had on its date."""

    id: RecordId
    date: datetime.date
    # UTC. It orders the records of one day.
    time: str = ""
    owner: str = ""
    proposal: str
    decision: Answer
    until: datetime.date | None = None
    keeper: str | None = None
    keeper_pack: str | None = None
    # Skills that stay although they are not the keeper, nor in its pack.
    spared: tuple[str, ...] = ()
    # The copy whose newer text the keeper is to take.
    text_from: str | None = None
    # By skill: a hash of the losses that the owner was shown, and accepted.
    accepted_losses: dict[str, str] = {}
    supersedes: tuple[RecordId, ...] = ()
    title: str = ""
    action: Action | None = None
    kind: str = ""
    source_hashes: Annotated[dict[str, Sha256], Field(min_length=1)]
    members: dict[str, Member] = {}
    # By member: its project or root. Empty in a record that was written by hand, or before 0.3.0.
    belongs_to: dict[str, Fingerprint] = {}
    relations: dict[Relation, tuple[Pair, ...]] = {}
    # Other skills that looked like a member even then, and so are never taken for a member that moved.
    bystanders: tuple[str, ...] = ()
    rationale: str = ""

    @field_validator("source_hashes")
    @classmethod
    def _has_two_skills(cls, hashes: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if len(hashes) < 2 and not info.data.get("proposal", "").startswith(ALERT_PREFIX):
            raise ValueError("only an alert is about one skill")
        return hashes

    @property
    def answers_alert(self) -> bool:
        return self.proposal.startswith(ALERT_PREFIX)

    @property
    def is_merge(self) -> bool:
        return is_merge(self.action, self.kind)

    @property
    def age(self) -> tuple[datetime.date, str, str]:
        """Sorts oldest first, and the same in every clone."""
        return self.date, self.time, self.id


class StoredRecord(NamedTuple):
    record: Record
    path: str


class Decision(Contract):
    """A record against one run. Outside `record`, skills are named by their ids in that run."""

    record: Record
    # Absolute, so not for a page that is shared.
    path: str
    standing: Standing
    # By its recorded id, each member's present one; None if it was not found.
    members: dict[str, str | None]
    # Only an acceptance has these three.
    keeper: str | None = None
    keeper_pack: str | None = None
    # For a merge with a keeper: each skill that would go, and the one that replaces it.
    replacements: dict[str, str] = {}
    # What has changed since, each a sentence.
    changes: tuple[str, ...] = ()
    superseded_by: str | None = None
    # Records on the same question that say otherwise, where neither names the other as superseded.
    disagrees_with: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def kept(self) -> str | None:
        """The skill or pack that an acceptance keeps: by its present id, or as recorded if it is gone."""
        record = self.record
        kept = self.keeper or self.keeper_pack or record.keeper or record.keeper_pack
        return kept.removesuffix(":") if kept and record.decision is Answer.ACCEPT else None

    @property
    def skills(self) -> tuple[str, ...]:
        """The members that are still there."""
        return tuple(sorted(filter(None, self.members.values())))
