"""`audit --json`."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from skillfolio.contracts.analysis import Edge
from skillfolio.contracts.inventory import Change, Delta, Problem, SkillRecord, Skipped, Tier
from skillfolio.contracts.origin import Origin
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.run import Blockage, Coverage, FailOn, Mode
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.results import Results
from skillfolio.report.decisions_json import DecisionJson, decision_json
from skillfolio.report.json_output import JsonModel, Output, RootJson, omitted_if_none
from skillfolio.report.opinions_json import IF_ASKED, SecondOpinionJson, second_opinion_json
from skillfolio.report.packets import (
    MaturityJson,
    PacketJson,
    PairJson,
    ProposalJson,
    maturity_json,
    packet_json,
    pair_json,
    proposal_json,
)
from skillfolio.report.usage_json import UsageJson, WindowsJson, usage_json
from skillfolio.report.wiki_json import SyncJson, sync_json

if TYPE_CHECKING:
    from skillfolio.opinions.opinion import Consultation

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


class GateJson(JsonModel):
    fail_on: FailOn
    proposals: list[str] = Field(description="The ids of those that fail the gate.")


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
    pairs: list[PairJson] = Field(description="A pair that is neither here nor in a group is `distinct`.")
    groups: list[GroupJson]
    proposals: list[ProposalJson] = Field(description="Best first.")
    decisions: list[DecisionJson]
    gate: GateJson | None = Field(description="Null without --fail-on.")
    problems: list[Problem]
    usage: WindowsJson | None
    wiki: SyncJson | None
    note: str = MEANING
    packets: list[PacketJson] | None = omitted_if_none("Present only in manual mode: one for each open proposal.")
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def audit_json(results: Results, consultation: "Consultation | None") -> AuditOutput:
    run, manifest, findings = results.run, results.manifest, results.findings
    packets = None
    if findings and run.mode is Mode.MANUAL:
        packets = [packet_json(proposal, findings) for proposal in findings.open_proposals]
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
        proposals=[proposal_json(proposal, findings) for proposal in findings.proposals] if findings else [],
        decisions=[decision_json(decision) for decision in findings.ledger.decisions] if findings else [],
        gate=results.fail_on and GateJson.of(results, proposals=[proposal.id for proposal in results.failing]),
        problems=[
            *(manifest.problems if manifest else ()),
            *results.log_problems,
            *results.broken_records,
            *_blockage(results),
            *(consultation.problems if consultation else ()),
        ],
        usage=findings and findings.usage,
        wiki=results.sync and sync_json(results.sync),
        packets=packets,
        second_opinion=second_opinion_json(consultation),
    )


def _blockage(results: Results) -> Iterator[Problem]:
    if blockage := results.run.blockage:
        yield Problem(path="", code=blockage.failure, message=f"{blockage.cause} {blockage.remedy}", blocking=True)


def _skill(skill: SkillRecord, findings: Findings | None) -> AuditSkillJson:
    usage = findings and usage_json(skill.id, findings.usage)
    return AuditSkillJson.of(skill, usage=usage, maturity=findings and maturity_json(skill.id, findings))


def _delta(delta: Delta) -> DeltaJson:
    moved = {move.new for move in delta.moved}
    changed = [change.id for change in delta.changed if change.id not in moved]
    return DeltaJson.of(delta, changed=changed, changes=delta.changed)


def _copies(skill: str, findings: Findings) -> Sequence[str]:
    return findings.copies.get(skill, (skill,))


def _pairs(findings: Findings) -> Iterator[PairJson]:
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


def _groups(findings: Findings) -> Iterator[GroupJson]:
    def expanded(relation: Relation, firsts: Sequence[str]) -> GroupJson:
        members = sorted(copy for first in firsts for copy in _copies(first, findings))
        return GroupJson(relation=relation, members=members)

    for group in findings.analysis.groups:
        yield expanded(group.relation, group.members[:1] if group.relation is Relation.IDENTICAL else group.members)
    for claim in findings.claims:
        size = len(_copies(claim.a, findings)) * len(_copies(claim.b, findings))
        if size > _MOST_PAIRS_OF_A_CLAIM and claim.relation not in {Relation.IDENTICAL, Relation.DISTINCT}:
            yield expanded(claim.relation, claim.pair)
