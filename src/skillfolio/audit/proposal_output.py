"""Proposals and their evidence as JSON."""

from typing import Literal

from pydantic import Field

from skillfolio.contracts.analysis import Edge, Likeness, NewerBy, Proposal, ProposalKind, Role
from skillfolio.contracts.decisions import Answer, Standing
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.verdicts import MEANING, Outcome
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.models import JsonModel
from skillfolio.providers.usage.output import UsageJson, WindowsJson, usage_json

# A proposal about thousands of copies is not made clearer by thousands of like pairs.
MOST_PAIRS = 100


class PairJson(JsonModel):
    a: str
    b: str
    relation: Relation
    newer: str | None
    newer_by: NewerBy | None = Field(description="The kind of evidence for `newer`.")
    reason: str
    same_job: float = Field(0, description="The estimated likelihood of one job. 0 for copies and template families.")
    reviewer: str | None = Field(None, description="The reviewer whose answer set the relation.")


class ExtrasJson(JsonModel):
    """What only one skill of a pair has."""

    sections: list[str]
    files: list[str]
    triggers: list[str]
    lines: int = Field(description="How many lines of its SKILL.md.")
    at_lines: list[int] = Field(description="Where the first of those lines are.")
    fields: list[str] = Field(description="Frontmatter keys.")


class WordRunsJson(JsonModel):
    """How many runs of consecutive words the two skills share, and how many each has."""

    shared: int
    in_a: int
    in_b: int


class NamingJson(JsonModel):
    """A line in which one skill of a pair names the other."""

    skill: str
    line: int
    token: str
    role: Role
    quote: str
    plain: bool = Field(description="Whether the line's wording leaves no doubt.")


class CitationJson(JsonModel):
    line: int
    quote: str


class DimensionJson(JsonModel):
    state: Likeness
    a: CitationJson | None
    b: CitationJson | None


class EvidenceJson(PairJson):
    hashes: dict[str, str] = Field(description="By side, `a` and `b`.")
    newer_because: str | None
    lead: str | None = Field(description="The broader skill of a specialization, or the caller of a shared worker.")
    word_runs: WordRunsJson | None
    naming: NamingJson | None
    only_a: ExtrasJson | None
    only_b: ExtrasJson | None
    dimensions: dict[str, DimensionJson] = Field(description="By dimension, such as `triggers`.")


class ReplacementJson(JsonModel):
    skill: str
    by: str = Field(description="The skill that could replace it.")
    relation: Relation
    would_lose: ExtrasJson
    referred_to_by: list[str]


class ProposalJson(JsonModel):
    id: str
    action: Action
    kind: ProposalKind
    skills: list[str]
    verification: Outcome
    decision: Answer | None = Field(description="Null while the proposal is open.")
    decision_id: str | None
    decision_standing: Standing | Literal["broken"] | None
    open_because: str | None = Field(description="Why it is open although it has a decision record.")
    title: str
    reason: str
    advice: str
    gain: float = Field(description="Ranks the proposals. At 0, it asks nothing of the owner.")
    keeper: str | None
    keeper_pack: str | None
    keeper_because: str | None
    text_from: str | None = Field(description="The copy whose newer text the keeper should take.")
    replacements: list[ReplacementJson]
    tokens_saved: int = Field(description="An estimate, of the skill list that is sent with every prompt.")
    savings: dict[str, int] = Field(description="The same estimate, by agent.")
    contested: list[str] = Field(description="Phrases by which the skills compete for requests.")
    hashes: dict[str, str] = Field(description="By skill.")


class MaturityJson(JsonModel):
    signals: list[str]
    check_errors: list[str] | None = Field(description="The codes of the errors that `check` finds.")
    unavailable: list[str] = Field(description="What is not known about the skill.")


class PacketSkillJson(JsonModel):
    id: str
    path: str
    maturity: MaturityJson | None
    usage: UsageJson | None


class PacketJson(JsonModel):
    """All that a review of one proposal needs."""

    proposal: ProposalJson
    skills: list[PacketSkillJson]
    usage: WindowsJson | None
    pairs: list[EvidenceJson]
    pairs_left_out: int
    note: str = MEANING


def pair_json(edge: Edge) -> PairJson:
    claim = edge.claim
    newer, newer_by = (edge.own(claim.newer), claim.newer_by) if claim.newer else (None, None)
    return PairJson(
        a=edge.a,
        b=edge.b,
        relation=claim.relation,
        newer=newer,
        newer_by=newer_by,
        reason=claim.reason,
        same_job=claim.same_job,
        reviewer=claim.review.reviewer if claim.review else None,
    )


def evidence_json(edge: Edge, findings: VerifiedAnalysis, *, swap_sides: bool = False) -> EvidenceJson:
    claim, sources = edge.claim, findings.analysis.sources

    def sides(of_a: object, of_b: object, prefix: str = "") -> dict[str, object]:
        return {f"{prefix}a": of_b if swap_sides else of_a, f"{prefix}b": of_a if swap_sides else of_b}

    def cited(skill: str, line: int | None) -> CitationJson | None:
        return CitationJson(line=line, quote=sources[skill].quotes[line]) if line else None

    word_runs = WordRunsJson.of(claim.overlap, **sides(claim.overlap.in_a, claim.overlap.in_b, "in_"))
    return EvidenceJson.of(
        pair_json(edge),
        **sides(edge.a, edge.b),
        **sides(claim.only_a, claim.only_b, "only_"),
        hashes=sides(sources[edge.a].hash, sources[edge.b].hash),
        newer_because=claim.newer_because or None,
        lead=edge.own(claim.lead),
        word_runs=None if claim.relation is Relation.IDENTICAL else word_runs,
        naming=claim.naming and NamingJson.of(claim.naming, skill=edge.own(claim.naming.skill)),
        dimensions={
            aspect.dimension: DimensionJson.of(
                aspect, **sides(cited(claim.a, aspect.line_a), cited(claim.b, aspect.line_b))
            )
            for aspect in claim.aspects
        },
    )


def proposal_json(proposal: Proposal, findings: VerifiedAnalysis) -> ProposalJson:
    status = findings.ledger.status(proposal)
    return ProposalJson.of(
        proposal,
        verification=findings.outcome(proposal),
        decision=status.answer,
        decision_id=status.decision and status.decision.id,
        decision_standing="broken" if status.broken else status.decision and status.decision.standing,
        open_because=status.open_because or None,
        keeper_because=proposal.keeper_because or None,
        hashes={skill: findings.skills[skill].hash for skill in proposal.skills},
    )


def maturity_json(skill: str, findings: VerifiedAnalysis) -> MaturityJson | None:
    if (source := findings.analysis.sources.get(skill)) is None:
        return None
    check_errors = findings.skills[skill].check_errors
    return MaturityJson(signals=source.maturity, check_errors=check_errors, unavailable=findings.unavailable(skill))


def packet_json(proposal: Proposal, findings: VerifiedAnalysis) -> PacketJson:
    shown = list(findings.evidence(proposal))[:MOST_PAIRS]
    return PacketJson(
        proposal=proposal_json(proposal, findings),
        skills=[
            PacketSkillJson.of(
                findings.skills[skill], maturity=maturity_json(skill, findings), usage=usage_json(skill, findings.usage)
            )
            for skill in proposal.skills
        ],
        usage=findings.usage,
        pairs=[evidence_json(edge, findings) for edge in shown],
        pairs_left_out=len(proposal.rests_on) - len(shown),
    )
