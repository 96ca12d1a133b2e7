"""The JSON of `audit`, `show`, `compare`, `verify`, `stage` and `wiki`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from skillfolio.audit.alerts.output import AlertJson, alerts_json
from skillfolio.audit.later_run import LaterRunJson
from skillfolio.audit.list_sizes import list_sizes
from skillfolio.audit.proposal_output import (
    EvidenceJson,
    MaturityJson,
    NamingJson,
    PacketJson,
    PairJson,
    ProposalJson,
    evidence_json,
    maturity_json,
    packet_json,
    pair_json,
    proposal_json,
)
from skillfolio.audit.recheck import Recheck
from skillfolio.audit.results import Results, Sync
from skillfolio.contracts.alerts import Alert
from skillfolio.contracts.analysis import Analysis, Edge, Proposal
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.envelope import Header
from skillfolio.contracts.inventory import Change, Delta, Manifest, Origin, Problem, SkillRecord, Skipped, Tier
from skillfolio.contracts.opinions import Opinion
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.run import Blockage, Coverage, FailOn, Mode
from skillfolio.contracts.verdicts import MEANING, Verdicts
from skillfolio.contracts.wiki import WikiReport
from skillfolio.decisions.output import DecisionJson, decision_json
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.models import JsonModel, Output, RootJson, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, OpinionJson, SecondOpinionJson, opinions_json, second_opinion_json
from skillfolio.providers.usage.output import UsageJson, WindowsJson, usage_json


class OtherRootJson(JsonModel):
    root: str
    skills: int


class SyncJson(JsonModel):
    staging: str = Field(description="The folder of the pages.")
    pages: int
    added: list[str]
    updated: list[str]
    removed: list[str]
    left_alone: list[str] = Field(description="Pages that a person added or edited.")
    hidden: int = Field(description="Skills that have no page because they lie outside the wiki's repository.")
    days_dropped: int = Field(description="Days that the change log had for roots that are no longer in the wiki.")
    conflicted: list[str] = Field(description="Those of `left_alone` that hold conflict markers. They fail --check.")
    other_roots: list[OtherRootJson] = Field(description="Roots whose skills lose their pages: the run omitted them.")


class WikiOutput(SyncJson, Output):
    run: str
    check: bool
    stale: bool = Field(
        description="Whether --check found a page that would change, a conflict, a `later_run`, `behind` or `outdated`."
    )
    later_run: LaterRunJson | None
    behind: list[str] = Field(
        description="Skills on which the wiki's history and the files both disagree with the run."
    )
    outdated: list[str] = Field(description="Skills that have come, gone or changed on disk since the run.")


def sync_json(sync: Sync) -> SyncJson:
    return SyncJson.of(
        sync.changes,
        staging=sync.staging,
        pages=len(sync.report.pages),
        left_alone=sync.report.left_alone,
        hidden=sync.hidden,
        other_roots=[OtherRootJson(root=root, skills=count) for root, count in sync.other_roots.items()],
    )


def wiki_json(sync: Sync, *, check: bool, stale: bool) -> WikiOutput:
    return WikiOutput.of(
        sync_json(sync),
        run=sync.run,
        check=check,
        stale=stale,
        later_run=sync.later and sync.later.as_json(),
        behind=sync.behind,
        outdated=sync.outdated,
    )


if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation

# Past these, a group says in N ids what pairs would say in N².
_MOST_COPIES_AS_PAIRS = 4
_MOST_PAIRS_OF_A_CLAIM = 10_000
_NO_DELTA = Delta(has_baseline=False, added=(), changed=(), moved=(), removed=(), unchanged=(), unread=())


class AuditRootJson(RootJson):
    tier: Tier
    scope: str
    agents: list[str]
    aliases: list[str] = Field(description="Other paths that lead to this folder.")


class StageJson(JsonModel):
    name: str
    pid: int | None = Field(description="Null if an earlier result was reused.")
    attempts: int
    sha256: str | None = Field(description="Of its main artifact's payload. Null if it was blocked.")
    seconds: float


class AuditSkillJson(JsonModel):
    id: str
    name: str
    description: str
    path: str
    hash: str
    state: Literal["read", "recovered", "partial"] = Field(description="A `partial` skill is listed but not compared.")
    locations: list[str]
    agents: list[str]
    origin: Origin | None
    edited_since_install: bool | None = Field(description="Null if no installer's record can tell.")
    usage: UsageJson | None
    maturity: MaturityJson | None


class MoveJson(JsonModel):
    old: str = Field(serialization_alias="from")
    new: str = Field(serialization_alias="to")


class DeltaJson(JsonModel):
    has_baseline: bool
    added: list[str]
    changed: list[str]
    removed: list[str]
    unchanged: list[str]
    moved: list[MoveJson]
    unread: list[str] = Field(description="Known before, but unreadable or excluded now.")
    changes: list[Change]


class GroupJson(JsonModel):
    """The relation holds between every two members, unless `pairs` says otherwise."""

    relation: Relation
    members: list[str]


class JobCandidateJson(JsonModel):
    a: str
    b: str
    same_job: float = Field(description="The estimated likelihood that the two do one job.")


class GateJson(JsonModel):
    fail_on: FailOn = Field(description="Of several, `open` before `new` before `risk`.")
    proposals: list[str] = Field(description="The ids of those that fail the gate.")
    alerts: list[str] = Field(description="The same, of alerts.")


class BaseJson(JsonModel):
    ref: str
    commit: str


class AgentListJson(JsonModel):
    agent: str
    skills: int
    tokens: int
    skills_before: int | None = Field(description="Null if the baseline has no such list.")
    tokens_before: int | None


class AuditOutput(Output):
    run: str
    mode: Mode
    status: Literal["accepted", "incomplete", "blocked"]
    complete: bool = Field(description="Whether every skill was read.")
    blocked: Blockage | None
    roots: list[AuditRootJson]
    stages: list[StageJson]
    coverage: Coverage | None
    skills: list[AuditSkillJson]
    skipped: list[Skipped]
    delta: DeltaJson
    base: BaseJson | None = Field(description="Null without --base.")
    alerts: list[AlertJson] = Field(description="The open ones, worst first.")
    lists: list[AgentListJson] = Field(description="The size of each agent's skill list.")
    pairs: list[PairJson] = Field(description="A pair that is neither here nor in a group is `distinct`.")
    groups: list[GroupJson]
    proposals: list[ProposalJson] = Field(description="Best first. With --base, those that the change brings.")
    decisions: list[DecisionJson]
    gate: GateJson | None = Field(description="Null without --fail-on.")
    problems: list[Problem]
    usage: WindowsJson | None
    wiki: SyncJson | None
    note: str = MEANING
    packets: list[PacketJson] | None = omitted_if_none("Present only in manual mode: one for each open proposal.")
    job_candidates: list[JobCandidateJson] | None = omitted_if_none(
        "Present only in manual mode: every pair that might do one job, the likeliest first."
    )
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def audit_json(results: Results, consultation: "Consultation | None") -> AuditOutput:
    run, manifest, findings = results.run, results.manifest, results.findings
    packets = candidates = None
    if findings and run.mode is Mode.MANUAL:
        packets = [packet_json(proposal, findings) for proposal in findings.open_proposals]
        candidates = [JobCandidateJson(a=a, b=b, same_job=value) for a, b, value in findings.analysis.job_candidates]
    return AuditOutput.of(
        run,
        run=run.id,
        complete=bool(manifest and manifest.complete),
        blocked=run.blockage,
        roots=[root for root in results.scope.roots if not root.retired],
        skills=[_skill(skill, findings) for skill in manifest.skills] if manifest else [],
        skipped=manifest.skipped if manifest else [],
        delta=_delta(results.delta or _NO_DELTA),
        pairs=list(_pairs(findings)) if findings else [],
        groups=list(_groups(findings)) if findings else [],
        proposals=[proposal_json(proposal, findings) for proposal in results.proposals] if findings else [],
        base=results.base,
        alerts=alerts_json(results.alerts),
        lists=list(_lists(results)),
        decisions=[decision_json(decision) for decision in findings.ledger.decisions] if findings else [],
        gate=_gate(results),
        problems=[
            *results.problems,
            *_blockage(results),
            *(consultation.problems if consultation else ()),
        ],
        usage=findings and findings.usage,
        wiki=results.sync and sync_json(results.sync),
        packets=packets,
        job_candidates=candidates,
        second_opinion=second_opinion_json(consultation),
    )


def _gate(results: Results) -> GateJson | None:
    if not results.fail_on:
        return None
    return GateJson(
        fail_on=max(results.fail_on, key=list(FailOn).index),
        proposals=[proposal.id for proposal in results.failing],
        alerts=[alert.id for alert in results.failing_alerts],
    )


def _lists(results: Results) -> Iterator[AgentListJson]:
    earlier = list_sizes(results.news.comparable)
    for agent, own in list_sizes(results.manifest).items():
        before = earlier.get(agent)
        yield AgentListJson.of(
            own, agent=agent, skills_before=before and before.skills, tokens_before=before and before.tokens
        )


def _blockage(results: Results) -> Iterator[Problem]:
    if blockage := results.run.blockage:
        yield Problem(path="", code=blockage.failure, message=f"{blockage.cause} {blockage.remedy}", blocking=True)


def _skill(skill: SkillRecord, findings: VerifiedAnalysis | None) -> AuditSkillJson:
    usage = findings and usage_json(skill.id, findings.usage)
    return AuditSkillJson.of(skill, usage=usage, maturity=findings and maturity_json(skill.id, findings))


def _delta(delta: Delta) -> DeltaJson:
    moved = {move.new for move in delta.moved}
    changed = [change.id for change in delta.changed if change.id not in moved]
    return DeltaJson.of(delta, changed=changed, changes=delta.changed)


def _copies(skill: str, findings: VerifiedAnalysis) -> Sequence[str]:
    return findings.copies.get(skill, (skill,))


def _pairs(findings: VerifiedAnalysis) -> Iterator[PairJson]:
    for claim in findings.claims:
        ours, theirs = (_copies(skill, findings) for skill in claim.pair)
        if claim.relation is Relation.IDENTICAL:
            pairs = list(combinations(ours, 2)) if len(ours) <= _MOST_COPIES_AS_PAIRS else []
        else:
            pairs = list(product(ours, theirs)) if len(ours) * len(theirs) <= _MOST_PAIRS_OF_A_CLAIM else [claim.pair]
        yield from (pair_json(Edge(a, b, claim)) for a, b in pairs)
    reason = "They belong to one family, but have nothing else in common."
    for first, second in sorted({pair for group in findings.analysis.groups for pair in group.apart}):
        for a, b in product(_copies(first, findings), _copies(second, findings)):
            yield PairJson(a=a, b=b, relation=Relation.DISTINCT, newer=None, newer_by=None, reason=reason)


def _groups(findings: VerifiedAnalysis) -> Iterator[GroupJson]:
    def expanded(relation: Relation, firsts: Sequence[str]) -> GroupJson:
        members = sorted(copy for first in firsts for copy in _copies(first, findings))
        return GroupJson(relation=relation, members=members)

    for group in findings.analysis.groups:
        yield expanded(group.relation, group.members[:1] if group.relation is Relation.IDENTICAL else group.members)
    for claim in findings.claims:
        size = len(_copies(claim.a, findings)) * len(_copies(claim.b, findings))
        if size > _MOST_PAIRS_OF_A_CLAIM and claim.relation not in {Relation.IDENTICAL, Relation.DISTINCT}:
            yield expanded(claim.relation, claim.pair)


class ShowListOutput(Output):
    """The open proposals, best first."""

    run: str
    alerts: list[AlertJson]
    proposals: list[ProposalJson]
    problems: list[Problem]


class ShowProposalOutput(PacketJson, Output):
    """One proposal with its evidence."""

    run: str
    opinions: list[OpinionJson]


def show_list_json(run: str, alerts: Iterable[Alert], findings: VerifiedAnalysis) -> ShowListOutput:
    proposals = [proposal_json(proposal, findings) for proposal in findings.open_proposals]
    return ShowListOutput(run=run, alerts=alerts_json(alerts), proposals=proposals, problems=findings.ledger.broken)


def show_proposal_json(
    run: str, proposal: Proposal, findings: VerifiedAnalysis, opinions: Iterable[Opinion]
) -> ShowProposalOutput:
    return ShowProposalOutput.of(packet_json(proposal, findings), run=run, opinions=opinions_json(opinions))


class CompareOutput(EvidenceJson, Output):
    """Skills are named by their folders, since ids belong to an audit."""

    maturity: dict[str, MaturityJson | None] = Field(description="By side, `a` and `b`.")
    note: str = MEANING


def compare_json(edge: Edge, findings: VerifiedAnalysis, first: str) -> CompareOutput:
    evidence = evidence_json(edge, findings, swap_sides=first != edge.a)
    paths = {skill: findings.skills[skill].path for skill in edge.pair}
    return CompareOutput.of(
        evidence,
        a=paths[evidence.a],
        b=paths[evidence.b],
        newer=evidence.newer and paths[evidence.newer],
        lead=evidence.lead and paths[evidence.lead],
        naming=evidence.naming and NamingJson.of(evidence.naming, skill=paths[evidence.naming.skill]),
        maturity={"a": maturity_json(evidence.a, findings), "b": maturity_json(evidence.b, findings)},
    )


class FaultJson(JsonModel):
    code: str
    about: list[str]
    reason: str


class VerifyOutput(Output):
    run: str
    valid: bool
    claims: int = Field(description="How many claims were checked.")
    faults: list[FaultJson]
    note: str = MEANING


def verify_json(result: Recheck) -> VerifyOutput:
    return VerifyOutput.of(result, valid=not result.faults)


class StageOutput(Header):
    """The stage's artifact. `kind` says which payload it holds."""

    payload: Manifest | Delta | Candidates | Analysis | Verdicts | WikiReport
