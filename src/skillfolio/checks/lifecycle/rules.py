"""The rule sets that the modules beside this one fill, and what each is given. A place is a path from the project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from skillfolio.checks.lifecycle.drift import Drift, Kind
from skillfolio.checks.lifecycle.project import Member, Project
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
    member: Member
    today: date
    max_review_age_days: int

    def hit(self, message: str, fix: str, *, at: Path | None = None, severity: Severity | None = None) -> Hit:
        return Hit(Place(self.project.shown(at or self.member.file)), message, fix, severity=severity)


@dataclass(frozen=True)
class Mirrors:
    project: Project
    drift: Sequence[Drift]

    def of(self, kind: Kind) -> list[Drift]:
        return [one for one in self.drift if one.kind is kind]

    def hit(self, drift: Drift, message: str, by_hand: str = "Mend the canonical skill first.") -> Hit:
        fix = "`skillfolio fix --mirrors` repairs it." if drift.copies else by_hand
        return Hit(Place(self.project.shown(drift.mirror)), message, fix)


def quoted(value: str) -> str:
    return f"'{shorten(' '.join(redact(value).split()), 80)}'"


def not_a_date(one: Audited, key: str) -> Iterator[Hit]:
    if (value := one.member.value(key)) and not read_date(value):
        yield one.hit(f"{key} is {quoted(value)}.", "Write a real day as YYYY-MM-DD.")


ROOT: RuleSet[Project] = RuleSet(AUDIT)
FOLDER: RuleSet[Audited] = RuleSet(AUDIT)
# Only for a skill whose frontmatter was read.
DECLARED: RuleSet[Audited] = RuleSet(AUDIT)
PARITY: RuleSet[Mirrors] = RuleSet(AUDIT)
