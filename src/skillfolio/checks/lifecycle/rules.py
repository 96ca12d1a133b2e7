"""What the lifecycle rules share: their rule sets, their input, and small projects for their examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillfolio.checks.lifecycle.drift import Drift, DriftKind
from skillfolio.checks.lifecycle.project import CANONICAL, MIRRORS, Project, ProjectSkill
from skillfolio.checks.lifecycle.schema import read_date
from skillfolio.checks.rule import Hit, RuleSet, Severity
from skillfolio.secrets.redaction import redact
from skillfolio.skill.place import Place
from skillfolio.text.display import shorten

AUDIT = "lifecycle"


@dataclass(frozen=True)
class Audited:
    """A canonical skill, on a given day."""

    project: Project
    member: ProjectSkill
    today: date
    max_review_age_days: int

    def hit(self, message: str, fix: str, *, at: Path | None = None, severity: Severity | None = None) -> Hit:
        return Hit(Place(self.project.shown(at or self.member.file)), message, fix, severity=severity)


@dataclass(frozen=True)
class Mirrors:
    project: Project
    drift: Sequence[Drift]

    def of(self, kind: DriftKind) -> list[Drift]:
        return [drift for drift in self.drift if drift.kind is kind]

    def hit(self, drift: Drift, message: str, by_hand: str = "Mend the canonical skill first.") -> Hit:
        fix = "`skillfolio fix --mirrors` repairs it." if drift.copies else by_hand
        return Hit(Place(self.project.shown(drift.mirror)), message, fix)


def quoted(value: str) -> str:
    return f"'{shorten(' '.join(redact(value).split()), 80)}'"


def not_a_date(audited: Audited, key: str) -> Iterator[Hit]:
    if (value := audited.member.value(key)) and not read_date(value):
        yield audited.hit(f"{key} is {quoted(value)}.", "Write a real day as YYYY-MM-DD.")


ROOT: RuleSet[Project] = RuleSet(AUDIT)
FOLDER: RuleSet[Audited] = RuleSet(AUDIT)
# Only for a skill whose frontmatter was read.
DECLARED: RuleSet[Audited] = RuleSet(AUDIT)
PARITY: RuleSet[Mirrors] = RuleSet(AUDIT)


TODAY = date(2026, 6, 1)
SOURCE = f"{CANONICAL.as_posix()}/demo"
MIRROR = f"{MIRRORS[0].as_posix()}/demo"
BODY = "1. Count the rows of the file.\n"
# After a path, as a note to the reader: the file has its run bit.
EXECUTABLE = " (executable)"

_SOUND = {
    "name": "demo",
    "description": "Counts rows.",
    "lifecycle_state": "active",
    "owner": "data-team",
    "last_reviewed": "2026-05-20",
}
ACTIVATED = {
    "lifecycle_transition_from": "draft",
    "lifecycle_transition_date": "2026-05-20",
    "lifecycle_transition_reason": "Tried on real files.",
    "lifecycle_transition_evidence": "docs/trial.md",
}
DEPRECATED = {
    "lifecycle_state": "deprecated",
    "deprecation_replaced_by": "table-stats",
    "deprecation_migration": "Ask table-stats for a count.",
    "deprecation_communication": "CHANGELOG.md",
    "deprecation_announced_on": "2026-05-01",
}
RETIRED = DEPRECATED | {"lifecycle_state": "retired", "retired_on": "2026-05-20"}


def entry(body: str = BODY, **fields: str | None) -> str:
    """A sound SKILL.md but for these fields. None leaves one out."""
    declared = {key: value for key, value in {**_SOUND, **fields}.items() if value is not None}
    lines = [f"{key}: {value}".replace(": \n", ":\n").rstrip() for key, value in declared.items()]
    return "\n".join(["---", *lines, "---", body])


def skill(body: str = BODY, **fields: str | None) -> dict[str, str]:
    return {f"{SOURCE}/SKILL.md": entry(body, **fields)}


def metadata(key: str, value: str) -> dict[str, str]:
    return skill(metadata=f"\n  {key}: {value}")


def mirrored(body: str = BODY, **fields: str | None) -> dict[str, str]:
    """A sound skill, and a mirror of it with these changes."""
    return skill() | {f"{MIRROR}/SKILL.md": entry(body, **fields)}
