"""All that is said of each incoming skill."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skillfolio.checks.static.finding import SkillReport
from skillfolio.contracts.analysis import Extras
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import FileChange, Problem, Root, SkillRecord, file_changes
from skillfolio.contracts.paths import is_within
from skillfolio.contracts.relations import COPIES, REDUNDANT, Relation
from skillfolio.orchestrator.vetting.requests import Diverted
from skillfolio.orchestrator.vetting.rulings import Ruling, Tie, Verdict
from skillfolio.skill.installer_files import is_changed_by_installing
from skillfolio.text.cost import listing_tokens, text_tokens
from skillfolio.text.purpose import slug
from skillfolio.workbench.store import Store

PASSING = frozenset({Verdict.NEW, Verdict.UPGRADE})
_CHECKOUT_RULES = frozenset({"conflict_markers", "lfs_pointer", "link_as_text"})
# The cautions that fail the gate without --strict.
_OVERWRITING = frozenset({"name-clash", "local-edits"})


class Context(NamedTuple):
    """In estimated tokens."""

    # Its entry in the list that goes with every prompt, and that less the entry which it replaces.
    listing: int = 0
    added: int = 0
    # Its body, once it is used.
    body: int = 0


_NO_CONTEXT = Context()


class Swap(NamedTuple):
    """What putting it in the place of an installed copy would do."""

    old: SkillRecord
    files: tuple[FileChange, ...]
    fields: tuple[str, ...]
    gains: Extras
    loses: Extras
    astray: tuple[Diverted, ...]
    # The installed copy's files that changed after its last audit, and that the incoming one does not have so.
    edited_since_audit: tuple[str, ...]


@dataclass(frozen=True)
class Vetted:
    report: SkillReport
    ruling: Ruling
    # None if its SKILL.md could not be read.
    skill: SkillRecord | None = None
    ties: Sequence[Tie] = ()
    name_clashes: Sequence[SkillRecord] = ()
    steals: Sequence[Diverted] = ()
    context: Context = _NO_CONTEXT
    swap: Swap | None = None
    # Whether it already lies in a root.
    in_root: bool = False
    # The installed skills that it would replace, and that hold edits of the owner's which it lacks.
    edited: Sequence[SkillRecord] = ()

    @property
    def cautions(self) -> list[str]:
        """What installing it could cost the owner, whatever its verdict."""
        swap = self.swap
        found = {
            "name-clash": self.strangers,
            "steals": self.steals,
            "loses": swap and (any(swap.loses) or swap.astray),
            "local-edits": self.edited,
            "broken-checkout": any(finding.code in _CHECKOUT_RULES for finding in self.report.findings),
            "fails-check": not self.report.passed,
        }
        return [name for name, holds in found.items() if holds]

    @property
    def overwrites(self) -> bool:
        """Whether installing it would replace another skill of its name or folder, or the owner's edits."""
        return not self.in_root and not _OVERWRITING.isdisjoint(self.cautions)

    @property
    def strangers(self) -> list[SkillRecord]:
        """The installed skills that have its name and another job."""
        # Being the upgrade of one skill gives no right to the place of another that merely overlaps.
        alike = COPIES if self.ruling.verdict is Verdict.UPGRADE else {*REDUNDANT, Relation.UNDETERMINED}
        same_job = {tie.other.id for tie in self.ties if tie.relation in alike}
        return [other for other in self.name_clashes if other.id not in same_job]


@dataclass(frozen=True)
class Vetting:
    skills: list[Vetted]
    roots: tuple[Root, ...]
    installed: int
    run: str | None
    problems: tuple[Problem, ...]
    # The folder that was read, and what the owner gave for it. They differ for a zip.
    folder: str
    given: str
    # Whether every caution fails the gate too.
    strict: bool = False

    @property
    def complete(self) -> bool:
        return not any(problem.blocking for problem in self.problems)

    @property
    def passed(self) -> bool:
        welcome = all(skill.ruling.verdict in PASSING and not skill.overwrites for skill in self.skills)
        return self.complete and welcome and not (self.strict and self.risky)

    @property
    def risky(self) -> list[Vetted]:
        """Those whose verdict passes, and that could still cost the owner something."""
        return [one for one in self.skills if one.ruling.verdict in PASSING and one.cautions]

    def shown(self, text: str) -> str:
        """With no path into the folder in which a zip was unpacked, which is gone."""
        return text.replace(self.folder, self.given)


def unsafe(report: SkillReport, skill: SkillRecord | None, problems: Iterable[Problem]) -> Ruling | None:
    if danger := next((finding for finding in report.findings if finding.is_danger), None):
        place = ":".join(map(str, filter(None, (danger.place.file, danger.place.line))))
        return Ruling(Verdict.UNSAFE, f"{place}: {danger.message}")
    if report.whole and skill and skill.state != "partial":
        return None
    reasons = [problem for problem in problems if problem.blocking and is_within(problem.path, report.path)]
    causes = (f" {problem.path}: {problem.message}" for problem in (*reasons, *(skill.notes if skill else ())))
    return Ruling(Verdict.UNSAFE, f"It cannot be read whole, so nothing vouches for it.{next(causes, '')}")


class Namesakes:
    """One name in a list, or one folder in a root, leaves room for one skill."""

    def __init__(self, installed: Iterable[SkillRecord]) -> None:
        self._bearers: dict[str, list[SkillRecord]] = defaultdict(list)
        for skill in installed:
            for name in _names(skill):
                self._bearers[name].append(skill)

    def of(self, skill: SkillRecord) -> list[SkillRecord]:
        found = {one.id: one for name in _names(skill) for one in self._bearers.get(name, ())}
        return [found[key] for key in sorted(found)]


def _names(skill: SkillRecord) -> set[str]:
    return {f"name {slug(skill.name) or skill.name}", f"folder {skill.folder.casefold()}"}


def context_of(skill: SkillRecord, replaced: SkillRecord | None, unlisted: Collection[str], store: Store) -> Context:
    def tokens(one: SkillRecord | None) -> int:
        return listing_tokens(one.name, one.description) if one and one.id not in unlisted else 0

    document = store.get(skill.document, Document)
    body = "\n".join(document.text.split("\n")[document.body_line - 1 :])
    return Context(tokens(skill), tokens(skill) - tokens(replaced), text_tokens(body))


def _edited_since_audit(old: SkillRecord, new: SkillRecord, audited: SkillRecord | None) -> tuple[str, ...]:
    # What still has its installer's digest was changed by an update, not by the owner.
    if audited is None or old.edited_since_install is False:
        return ()
    edited = {file.path for file in file_changes(audited.files, old.files) if file.change in {"added", "content"}}
    return tuple(file.path for file in file_changes(old.files, new.files) if file.path in edited)


def has_local_edits(old: SkillRecord, new: SkillRecord, audited: SkillRecord | None) -> bool:
    """Return whether replacing an installed skill with a new one would undo an edit."""
    is_unexplained = old.may_be_edited and not is_changed_by_installing(new)
    return old.hash != new.hash and bool(
        old.edited_since_install or is_unexplained or _edited_since_audit(old, new, audited)
    )


def swap_of(tie: Tie, diverted: Iterable[Diverted], audited: SkillRecord | None) -> Swap:
    new, old = tie.skill, tie.other
    files = file_changes(old.files, new.files)
    lost = tuple(one.path for one in files if one.change == "removed")
    added = tuple(one.path for one in files if one.change == "added")
    return Swap(
        old=old,
        files=files,
        fields=tuple(sorted({key for key, _ in old.fields.items() ^ new.fields.items()})),
        gains=tie.only_in(new)._replace(files=added),
        loses=tie.only_in(old)._replace(files=lost),
        astray=tuple(one for one in diverted if one.meant_for == old.id),
        edited_since_audit=_edited_since_audit(old, new, audited),
    )
