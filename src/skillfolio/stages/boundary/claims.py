"""From candidate pairs to claims, with their quotes, their differences and the phrases that both ask for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from skillfolio.contracts.analysis import ASK_FROM, Claim, Extras, Source
from skillfolio.contracts.candidates import Candidate, Overlap
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.judgments import Judgments, PairReview
from skillfolio.contracts.relations import COPIES, REDUNDANT, Relation
from skillfolio.skill.losses import PageComparison, Renames, changed_behaviour, lost_files, lost_triggers
from skillfolio.stages.boundary.dimensions import Dimensions, compare_dimensions, dimensions_of
from skillfolio.stages.boundary.judge import MERGE_FROM, judge
from skillfolio.stages.boundary.mentions import read_namings
from skillfolio.stages.boundary.model import fitted_model
from skillfolio.stages.boundary.newer import Newer, find_newer
from skillfolio.stages.boundary.pair import Namings, Pair, RunSkills
from skillfolio.stages.boundary.profile import Profile, describe
from skillfolio.stages.boundary.reasons import identical_reason, reason
from skillfolio.stages.boundary.reviewed import by_reviewer, reviewers_reason
from skillfolio.stages.boundary.rules import MUCH, Judgment
from skillfolio.text.purpose import triggers

MOST_LISTED = 30
_MOST_PLACES = 10


def only_in(own: Profile, other: Profile) -> Extras:
    skill, keeper = own.skill, other.skill
    renames = Renames({skill.folder: keeper.folder, skill.name: keeper.name})
    losses = [loss for loss in PageComparison(own.parts, other.parts, renames, explain=False).losses() if loss.changes]
    lines = [line for loss in losses for line in loss.changes]
    fields = ({key: field.value for key, field in side.document.fields.items()} for side in (own, other))
    return Extras(
        sections=tuple(loss.section.title[:80] for loss in losses[:MOST_LISTED]),
        files=tuple(dict.fromkeys(loss.name for loss in lost_files(skill.files, keeper.files, skill.entry))),
        triggers=tuple(lost_triggers(skill.description, f"{keeper.name} {keeper.description}")[:MOST_LISTED]),
        lines=len(lines),
        at_lines=tuple(lines[:_MOST_PLACES]),
        fields=tuple(changed_behaviour(next(fields), next(fields), renames)),
    )


def contested_phrases(a: SkillRecord, b: SkillRecord, *, from_one_template: bool) -> tuple[str, ...]:
    """Trigger phrases of both descriptions. A single loose one is chance, and a template's are its frame."""
    theirs = triggers(b.description)
    shared = [(trigger, theirs[stems]) for stems, trigger in triggers(a.description).items() if stems in theirs]
    weight = sum(2 if ours.quoted and other.quoted else not from_one_template for ours, other in shared)
    return tuple(trigger.phrase for trigger, _ in shared) if weight > 1 else ()


# Below this, two descriptions have too little in common to share a trigger.
_COMPETING_PURPOSE = 0.2
# From this likelihood of one job, a pair is listed for a reviewer.
_CANDIDATE_FROM = 0.003
_MERGEABLE = REDUNDANT | {Relation.SPECIALIZATION}


@dataclass
class ClaimSet:
    claims: list[Claim] = field(default_factory=list)
    # Pairs that were judged distinct and need no claim.
    distinct: list[tuple[str, str]] = field(default_factory=list)
    job_candidates: dict[tuple[str, str], float] = field(default_factory=dict)

    def extend(self, other: "ClaimSet") -> None:
        self.claims += other.claims
        self.distinct += other.distinct
        self.job_candidates |= other.job_candidates


@dataclass
class PairJudge:
    run_skills: RunSkills
    explain_distinct: bool
    judgments: Judgments = field(default_factory=Judgments)

    def __call__(self, candidates: Sequence[Candidate]) -> ClaimSet:
        findings, pairs = ClaimSet(), [Pair(candidate, self.run_skills) for candidate in candidates]
        for candidate, pair, judgment in zip(candidates, pairs, judge(pairs, fitted_model()), strict=True):
            # Shared text is measured, so no skill can talk a reviewer into hiding a copy.
            review = None if judgment.relation in COPIES else self.judgments.on(pair.a, pair.b)
            judgment = by_reviewer(pair, review) if review else judgment
            contested = _contested(pair, judgment)
            noteworthy = review or contested or pair.a.name == pair.b.name or judgment.same_job >= ASK_FROM
            if judgment.same_job >= _CANDIDATE_FROM:
                findings.job_candidates[candidate[:2]] = judgment.same_job
            if judgment.relation is Relation.DISTINCT and not (noteworthy or self.explain_distinct):
                findings.distinct.append(candidate[:2])
            else:
                findings.claims.append(_claim(pair, judgment, contested, review, in_full=self.explain_distinct))
        return findings


def _contested(pair: Pair, judgment: Judgment) -> tuple[str, ...]:
    told_apart = any(naming.role == "excludes" for naming in pair.namings)
    if judgment.relation in COPIES or told_apart or pair.signals.purpose < _COMPETING_PURPOSE:
        return ()
    return contested_phrases(pair.a, pair.b, from_one_template=judgment.relation is Relation.SIBLING)


def _claim(
    pair: Pair, judgment: Judgment, contested: tuple[str, ...], review: PairReview | None, *, in_full: bool
) -> Claim:
    relation, naming = judgment.relation, judgment.naming
    newer = find_newer(pair) if relation in COPIES else Newer()
    if naming and naming.role == "redirects":
        newer = Newer(pair.with_first(naming.skill)[1].id, "redirect", "the other redirects to it")
    # Losses are slow to find. Other claims get theirs if a proposal rests on them.
    is_sure = relation in COPIES or (relation is Relation.OVERLAP and judgment.same_job >= MERGE_FROM)
    with_losses = is_sure or (in_full and relation in _MERGEABLE)
    return Claim(
        a=pair.a.id,
        b=pair.b.id,
        relation=relation,
        reason=reviewers_reason(review, judgment) if review else reason(pair, judgment),
        strength=judgment.strength,
        overlap=pair.overlap,
        aspects=compare_dimensions(*pair.dimensions) if in_full or review or relation in REDUNDANT else (),
        naming=naming,
        lead=judgment.lead,
        newer=newer.skill,
        newer_by=newer.by,
        newer_because=newer.because,
        only_a=only_in(*pair.profiles) if with_losses else None,
        only_b=only_in(*pair.profiles[::-1]) if with_losses else None,
        contested=contested,
        same_job=judgment.same_job,
        review=review,
    )


def claim_for_copies(first: str, second: str, run_skills: RunSkills) -> Claim:
    """One claim stands for a whole group of identical skills."""
    return Claim(
        a=first,
        b=second,
        relation=Relation.IDENTICAL,
        reason=identical_reason(run_skills.skills[first]),
        strength=1,
        # Equal bytes need no count of shared words.
        overlap=Overlap(0, 0, 0),
        aspects=compare_dimensions(*[run_skills.dimensions(first)] * 2),
    )


def _lacks_losses(claim: Claim) -> bool:
    """Few specializations can become a merge."""
    may_be_a_part = claim.relation is Relation.SPECIALIZATION and (claim.naming or claim.overlap.of_smaller >= MUCH)
    return claim.only_a is None and bool(claim.relation is Relation.OVERLAP or may_be_a_part)


def lacks_evidence(claim: Claim) -> bool:
    return not claim.aspects or _lacks_losses(claim)


@dataclass
class Quoter:
    """Adds the cited lines and the losses to claims that were made without."""

    run_skills: RunSkills

    def __call__(self, claims: Sequence[Claim]) -> list[Claim]:
        return [claim.model_copy(update=self._evidence(claim)) for claim in claims]

    def _evidence(self, claim: Claim) -> dict[str, object]:
        aspects = claim.aspects or compare_dimensions(*map(self.run_skills.dimensions, claim.pair))
        if not _lacks_losses(claim):
            return {"aspects": aspects}
        a, b = map(self.run_skills.profile, claim.pair)
        return {"aspects": aspects, "only_a": only_in(a, b), "only_b": only_in(b, a)}


class Description(NamedTuple):
    # With every line quoted that a claim could cite.
    source: Source
    namings: Namings
    dimensions: Dimensions


@dataclass
class Describer:
    """Reads each document once, so that few pairs need one."""

    run_skills: RunSkills

    def __call__(self, skills: Sequence[str]) -> dict[str, Description]:
        return {skill: self._describe(self.run_skills.profile(skill)) for skill in skills}

    def _describe(self, profile: Profile) -> Description:
        skill, dimensions = profile.skill.id, dimensions_of(profile)
        namings = {(skill, token): read_namings(profile, token) for token in self.run_skills.tokens[skill]}
        names = {token: tuple(sorted({line.role for line in found})) for (_, token), found in namings.items()}
        quotes = {line.number: profile.quote(line.number) for lines in dimensions for line in lines}
        return Description(describe(profile, quotes, names), namings, dimensions)


def conceded(claim: Claim, objection: str) -> Claim:
    """What is left of a claim that came back and for which the files hold nothing more."""
    why = f"They may be related as {claim.relation}, but the evidence is too thin: {objection}"
    return Claim(
        a=claim.a,
        b=claim.b,
        relation=Relation.UNDETERMINED,
        reason=why,
        strength=0,
        overlap=claim.overlap,
        aspects=claim.aspects,
    )
