"""From verified relations to one verdict for each incoming skill."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple

from skillfolio.contracts.analysis import Claim, Edge, Extras
from skillfolio.contracts.inventory import SkillRecord, file_changes
from skillfolio.contracts.relations import COPIES, REDUNDANT, Relation
from skillfolio.orchestrator.findings import Findings
from skillfolio.text.purpose import backup_of, slug

_CROWD = 16


class Verdict(StrEnum):
    """Gravest first."""

    UNSAFE = "unsafe"
    DOWNGRADE = "downgrade"
    DUPLICATE = "duplicate"
    OVERLAPS = "overlaps"
    UPGRADE = "upgrade"
    NEW = "new"


class Tie(NamedTuple):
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
        return all(one.change in {"line-endings", "run-bit"} for one in changes)

    @property
    def conflicts(self) -> bool:
        if self.in_pack:
            return self.relation in COPIES
        return self.relation in {*REDUNDANT, Relation.UNDETERMINED} or self.same_name or bool(self.claim.contested)

    def only_in(self, skill: SkillRecord) -> Extras:
        return (self.claim.only_a if skill.id == self.edge.a else self.claim.only_b) or Extras()


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str
    # The tie that it rests on.
    tie: Tie | None = None


def ties_of(findings: Findings, incoming: Collection[str]) -> dict[str, list[Tie]]:
    """For each incoming skill, closest first. Of its many identical copies in a pack, the first stands for all."""
    paired: dict[str, set[str]] = defaultdict(set)
    for claim in findings.claims:
        paired[claim.a].add(claim.b)
        paired[claim.b].add(claim.a)
    standing: dict[str, list[str]] = {}
    for members in set(findings.copies.values()):
        arriving = sorted((one for one in members if one in incoming), key=lambda one: _rank(findings.skills[one], {}))
        standing[members[0]] = [*(one for one in members if one not in incoming), *arriving[:2]]
    ties = {}
    for skill in incoming:
        first = findings.copies.get(skill, (skill,))[0]
        others = {copy for one in {first, *paired[first]} for copy in standing.get(one, (one,))} - {skill}
        edges = filter(None, (findings.between(skill, other) for other in others))
        found = (Tie(findings.skills[skill], findings.skills[one.other(skill)], one, False) for one in edges)
        ties[skill] = sorted((tie._replace(in_pack=tie.other.id in incoming) for tie in found), key=_closeness)
    return ties


def _closeness(tie: Tie) -> tuple[object, ...]:
    order = (Relation.IDENTICAL, Relation.VARIANT, *Relation).index(tie.relation)
    likeness = tie.claim.overlap.of_larger if tie.relation is Relation.VARIANT else tie.claim.strength
    return tie.in_pack, order, not tie.same_name, -likeness, tie.other.id


def against_portfolio(ties: list[Tie]) -> Ruling:
    ties = [tie for tie in ties if not tie.in_pack]
    variants = [tie for tie in ties if tie.relation is Relation.VARIANT]
    for tie in ties:
        if tie.relation in COPIES and tie.same_text:
            how = "byte for byte" if tie.relation is Relation.IDENTICAL else "but for line endings or run bits"
            return Ruling(Verdict.DUPLICATE, f"You have it, {how}, as {tie.other.id}.", tie)
    for tie in variants:
        if tie.newer == tie.other.id:
            reason = f"Your {tie.other.id} is {tie.claim.newer_wording}: {tie.claim.newer_because}."
            return Ruling(Verdict.DOWNGRADE, reason, tie)
    # Only the closest copy counts: being newer than a distant fork says nothing of the one that it would replace.
    if variants and (tie := variants[0]).newer:
        reason = f"It is {tie.claim.newer_wording} than {tie.other.id}: {tie.claim.newer_because}."
        return Ruling(Verdict.UPGRADE, reason, tie)
    for relation, verdict, words in _PLAIN_CASES:
        if closest := next((tie for tie in ties if tie.relation is relation), None):
            return Ruling(verdict, f"{words.format(closest.other.id)} {closest.claim.reason}", closest)
    return Ruling(Verdict.NEW, "Found no installed skill that does its job.")


_PLAIN_CASES = (
    (Relation.VARIANT, Verdict.DUPLICATE, "It is a variant of {}, and nothing shows which is newer."),
    (Relation.TRANSLATION, Verdict.DUPLICATE, "You have it in another language, as {}."),
    (Relation.OVERLAP, Verdict.OVERLAPS, "It seems to do the job of {}."),
    (Relation.UNDETERMINED, Verdict.OVERLAPS, "There is too little to tell whether it does the job of {}."),
)


def within_pack(
    rulings: Mapping[str, Ruling], ties: Mapping[str, list[Tie]], languages: Mapping[str, str]
) -> dict[str, Ruling]:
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
            ruled[skill] = Ruling(Verdict.DUPLICATE, reason, tie)
        else:
            kept.add(skill)
    return ruled


def _rank(skill: SkillRecord, languages: Mapping[str, str]) -> tuple[object, ...]:
    return bool(backup_of(skill.folder)), skill.id in languages, skill.folder != skill.name, len(skill.id), skill.id
