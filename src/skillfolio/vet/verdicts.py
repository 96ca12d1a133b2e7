"""From verified relations to one verdict for each incoming skill, with its cautions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from skillfolio.audit.diversion import Diverted
from skillfolio.checks.static.results import SkillReport
from skillfolio.contracts.analysis import Claim, Edge, Extras
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import FileChange, Problem, Root, Scope, SkillRecord, file_changes
from skillfolio.contracts.paths import is_within
from skillfolio.contracts.relations import COPIES, REDUNDANT, Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.skill.installer_files import is_changed_by_installing
from skillfolio.text.cost import listing_tokens, text_tokens
from skillfolio.text.purpose import backup_of, slug
from skillfolio.workbench.store import Store

_CROWD = 16


class Verdict(StrEnum):
    """Gravest first."""

    UNSAFE = "unsafe"
    DOWNGRADE = "downgrade"
    DUPLICATE = "duplicate"
    OVERLAPS = "overlaps"
    UPGRADE = "upgrade"
    NEW = "new"


class Conflicting(NamedTuple):
    """How an incoming skill stands to another skill."""

    skill: SkillRecord
    other: SkillRecord
    edge: Edge
    # Whether the other comes with it, and is not installed.
    in_pack: bool

    @property
    def claim(self) -> Claim:
        return self.edge.claim

    @property
    def relation(self) -> Relation:
        return self.claim.relation

    @property
    def newer(self) -> str | None:
        return self.edge.own(self.claim.newer)

    @property
    def same_name(self) -> bool:
        return slug(self.skill.name) == slug(self.other.name)

    @property
    def same_text(self) -> bool:
        changes = file_changes(self.other.files, self.skill.files)
        return all(change.change in {"line-endings", "run-bit"} for change in changes)

    @property
    def conflicts(self) -> bool:
        if self.in_pack:
            return self.relation in COPIES
        return self.relation in {*REDUNDANT, Relation.UNDETERMINED} or self.same_name or bool(self.claim.contested)

    def only_in(self, skill: SkillRecord) -> Extras:
        return (self.claim.only_a if skill.id == self.edge.a else self.claim.only_b) or Extras()


class VetResult(NamedTuple):
    verdict: Verdict
    reason: str
    # The tie that it rests on.
    tie: Conflicting | None = None


def ties_of(findings: VerifiedAnalysis, incoming: Collection[str]) -> dict[str, list[Conflicting]]:
    """For each incoming skill, closest first. Of its many identical copies in a pack, the first stands for all."""
    paired: dict[str, set[str]] = defaultdict(set)
    for claim in findings.claims:
        paired[claim.a].add(claim.b)
        paired[claim.b].add(claim.a)
    standing: dict[str, list[str]] = {}
    for members in set(findings.copies.values()):
        arriving = sorted(
            (member for member in members if member in incoming), key=lambda member: _rank(findings.skills[member], {})
        )
        standing[members[0]] = [*(member for member in members if member not in incoming), *arriving[:2]]
    ties = {}
    for skill in incoming:
        first = findings.copies.get(skill, (skill,))[0]
        others = {copy for member in {first, *paired[first]} for copy in standing.get(member, (member,))} - {skill}
        edges = filter(None, (findings.between(skill, other) for other in others))
        found = (Conflicting(findings.skills[skill], findings.skills[edge.other(skill)], edge, False) for edge in edges)
        ties[skill] = sorted((tie._replace(in_pack=tie.other.id in incoming) for tie in found), key=_closeness)
    return ties


def _closeness(tie: Conflicting) -> tuple[object, ...]:
    order = (Relation.IDENTICAL, Relation.VARIANT, *Relation).index(tie.relation)
    likeness = tie.claim.overlap.of_larger if tie.relation is Relation.VARIANT else tie.claim.strength
    return tie.in_pack, order, not tie.same_name, -likeness, tie.other.id


def against_portfolio(ties: list[Conflicting]) -> VetResult:
    ties = [tie for tie in ties if not tie.in_pack]
    # A backup that no agent loads does not stand for the skill that is in use.
    in_use = {tie.other.name for tie in ties if tie.other.agents and tie.relation in COPIES}
    ties = [tie for tie in ties if tie.other.agents or tie.other.name not in in_use]
    variants = [tie for tie in ties if tie.relation is Relation.VARIANT]
    for tie in ties:
        if tie.relation in COPIES and tie.same_text:
            how = "" if tie.relation is Relation.IDENTICAL else ", apart from line endings or run bits"
            return VetResult(Verdict.DUPLICATE, f"It is identical to {tie.other.id}{how}.", tie)
    for tie in variants:
        if tie.newer == tie.other.id:
            reason = f"Your {tie.other.id} is {tie.claim.newer_wording}: {tie.claim.newer_because}."
            return VetResult(Verdict.DOWNGRADE, reason, tie)
    # Only the closest copy counts: being newer than a distant fork says nothing of the one that it would replace.
    if variants and (tie := variants[0]).newer:
        reason = f"It is {tie.claim.newer_wording} than {tie.other.id}: {tie.claim.newer_because}."
        return VetResult(Verdict.UPGRADE, reason, tie)
    for relation, verdict, words in _PLAIN_CASES:
        if closest := next((tie for tie in ties if tie.relation is relation), None):
            return VetResult(verdict, f"{words.format(closest.other.id)} {closest.claim.reason}", closest)
    if likely := [tie for tie in ties if tie.claim.may_do_one_job]:
        closest = max(likely, key=lambda tie: tie.claim.same_job)
        chance = f"{closest.claim.same_job:.0%} likely"
        return VetResult(Verdict.NEW, f"It may do the same job as {closest.other.id} ({chance}), so compare the two.")
    return VetResult(Verdict.NEW, "Found no installed skill that does its job.")


_PLAIN_CASES = (
    (Relation.VARIANT, Verdict.DUPLICATE, "It is a variant of {}, and nothing shows which is newer."),
    (Relation.TRANSLATION, Verdict.DUPLICATE, "You have it in another language, as {}."),
    (Relation.OVERLAP, Verdict.OVERLAPS, "It seems to do the job of {}."),
    (Relation.UNDETERMINED, Verdict.OVERLAPS, "There is too little to tell whether it does the job of {}."),
)


def within_pack(
    rulings: Mapping[str, VetResult], ties: Mapping[str, list[Conflicting]], languages: Mapping[str, str]
) -> dict[str, VetResult]:
    """Of copies that arrive together, one keeps its verdict. The others add nothing to it."""
    welcome = {skill for skill, ruling in rulings.items() if ruling.verdict in {Verdict.NEW, Verdict.UPGRADE}}
    copies = {
        skill: found
        for skill in welcome
        if (found := [tie for tie in ties[skill] if tie.other.id in welcome and tie.relation in COPIES])
    }

    def rank(skill: str) -> tuple[object, ...]:
        outdated = any(tie.newer == tie.other.id for tie in copies[skill] if tie.relation is Relation.VARIANT)
        # The members of a large crowd are paired with its leader alone, which must then be the one that stays.
        return len(copies[skill]) < _CROWD, outdated, *_rank(copies[skill][0].skill, languages)

    kept, ruled = set(), dict(rulings)
    for skill in sorted(copies, key=rank):
        if tie := next((tie for tie in copies[skill] if tie.other.id in kept), None):
            reason = f"It repeats {tie.other.id}, which comes with it. {tie.claim.reason}"
            ruled[skill] = VetResult(Verdict.DUPLICATE, reason, tie)
        else:
            kept.add(skill)
    return ruled


def _rank(skill: SkillRecord, languages: Mapping[str, str]) -> tuple[object, ...]:
    return bool(backup_of(skill.folder)), skill.id in languages, skill.folder != skill.name, len(skill.id), skill.id


PASSING = frozenset({Verdict.NEW, Verdict.UPGRADE})
_CHECKOUT_RULES = frozenset({"conflict_markers", "lfs_pointer", "link_as_text"})
# The cautions that fail the gate without --strict.
_OVERWRITING = frozenset({"name-clash", "local-edits"})


class Surroundings(NamedTuple):
    """In estimated tokens."""

    # Its entry in the list that goes with every prompt, and that less the entry which it replaces.
    listing: int = 0
    added: int = 0
    # Its body, once it is used.
    body: int = 0


_NO_CONTEXT = Surroundings()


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
    ruling: VetResult
    # None if its SKILL.md could not be read.
    skill: SkillRecord | None = None
    ties: Sequence[Conflicting] = ()
    name_clashes: Sequence[SkillRecord] = ()
    steals: Sequence[Diverted] = ()
    context: Surroundings = _NO_CONTEXT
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
        return [skill for skill in self.skills if skill.ruling.verdict in PASSING and skill.cautions]

    def shown(self, text: str) -> str:
        """With no path into the folder in which a zip was unpacked, which is gone."""
        return text.replace(self.folder, self.given)


def unsafe(report: SkillReport, skill: SkillRecord | None, problems: Iterable[Problem]) -> VetResult | None:
    if danger := next((finding for finding in report.findings if finding.is_danger), None):
        place = ":".join(map(str, filter(None, (danger.place.file, danger.place.line))))
        return VetResult(Verdict.UNSAFE, f"{place}: {danger.message}")
    if report.whole and skill and skill.state != "partial":
        return None
    reasons = [problem for problem in problems if problem.blocking and is_within(problem.path, report.path)]
    causes = (f" {problem.path}: {problem.message}" for problem in (*reasons, *(skill.notes if skill else ())))
    return VetResult(Verdict.UNSAFE, f"It cannot be read whole, so nothing vouches for it.{next(causes, '')}")


class Namesakes:
    """One name in a list, or one folder in a root, leaves room for one skill."""

    def __init__(self, installed: Iterable[SkillRecord]) -> None:
        self._bearers: dict[str, list[SkillRecord]] = defaultdict(list)
        for skill in installed:
            for name in _names(skill):
                self._bearers[name].append(skill)

    def of(self, skill: SkillRecord) -> list[SkillRecord]:
        found = {record.id: record for name in _names(skill) for record in self._bearers.get(name, ())}
        return [found[key] for key in sorted(found)]


def _names(skill: SkillRecord) -> set[str]:
    return {f"name {slug(skill.name) or skill.name}", f"folder {skill.folder.casefold()}"}


def context_of(
    skill: SkillRecord, replaced: SkillRecord | None, unlisted: Collection[str], store: Store, scope: Scope
) -> Surroundings:
    described = scope.shows_descriptions(skill.agents)

    def tokens(record: SkillRecord | None) -> int:
        if record is None or record.id in unlisted:
            return 0
        return listing_tokens(record.name, record.description if described else "")

    document = store.get(skill.document, Document)
    body = "\n".join(document.text.split("\n")[document.body_line - 1 :])
    return Surroundings(tokens(skill), tokens(skill) - tokens(replaced), text_tokens(body))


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


def swap_of(tie: Conflicting, diverted: Iterable[Diverted], audited: SkillRecord | None) -> Swap:
    new, old = tie.skill, tie.other
    files = file_changes(old.files, new.files)
    lost = tuple(file.path for file in files if file.change == "removed")
    added = tuple(file.path for file in files if file.change == "added")
    return Swap(
        old=old,
        files=files,
        fields=tuple(sorted({key for key, _ in old.fields.items() ^ new.fields.items()})),
        gains=tie.only_in(new)._replace(files=added),
        loses=tie.only_in(old)._replace(files=lost),
        astray=tuple(diversion for diversion in diverted if diversion.meant_for == old.id),
        edited_since_audit=_edited_since_audit(old, new, audited),
    )
