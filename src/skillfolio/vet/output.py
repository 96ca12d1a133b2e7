"""`vet --json`."""

from collections import Counter

from pydantic import Field

from skillfolio.audit.proposal_output import ExtrasJson
from skillfolio.contracts.inventory import FileChange, Problem
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.verdicts import MEANING
from skillfolio.output.models import JsonModel, Output, RootJson, SkillJson
from skillfolio.routing.ranking import SIMULATION
from skillfolio.vet.verdicts import Conflicting, Swap, Verdict, Vetted, Vetting


class RelatedSkillJson(SkillJson):
    relation: Relation
    hash: str
    installed: bool = Field(description="False if it comes in the same pack.")
    reason: str
    strength: float = Field(description="From 0 to 1.")
    newer: str | None
    contested: list[str] = Field(description="Phrases by which the skills compete for requests.")


class DivertedJson(JsonModel):
    """A request that would go to another skill."""

    prompt: str
    source: str = Field(description="`trigger` or `eval`.")
    meant_for: str = Field(serialization_alias="from")
    goes_to: str | None = Field(serialization_alias="to", description="Null if it would draw no skill.")


class ContextCostJson(JsonModel):
    listing_tokens: int = Field(description="Its entry in the skill list that is sent with every prompt.")
    added_tokens: int = Field(description="That entry, less the entry that it replaces.")
    body_tokens: int


class UpgradeChangesJson(JsonModel):
    files: list[FileChange]
    fields: list[str]


class UpgradeLossesJson(ExtrasJson):
    requests: list[DivertedJson]


class ReplacingJson(JsonModel):
    """The installed skill that it would replace."""

    id: str
    changes: UpgradeChangesJson
    gains: ExtrasJson
    loses: UpgradeLossesJson
    edited_since_install: bool | None
    edited_since_audit: list[str] = Field(description="Files edited since the last audit, whose edits would be lost.")


class DangerJson(JsonModel):
    code: str
    path: str
    line: int | None
    message: str


class VetCheckJson(JsonModel):
    score: int
    passed: bool
    whole: bool = Field(description="False if a part of the skill could not be read.")
    dangers: list[DangerJson]


class VettedSkillJson(JsonModel):
    id: str | None = Field(description="Null if its SKILL.md could not be read.")
    name: str
    path: str
    hash: str
    verdict: Verdict
    reason: str
    cautions: list[str] = Field(description="What installing it could cost, whatever the verdict.")
    in_root: bool = Field(description="Whether it already lies in a root.")
    conflicts: list[RelatedSkillJson]
    related: list[RelatedSkillJson]
    name_clashes: list[SkillJson]
    steals: list[DivertedJson]
    context: ContextCostJson
    replacing: ReplacingJson | None
    check: VetCheckJson


class VetOutput(Output):
    passed: bool
    complete: bool = Field(description="Whether every skill was read.")
    run: str | None
    roots: list[RootJson]
    installed: int
    summary: dict[str, int] = Field(description="Skills, by verdict.")
    skills: list[VettedSkillJson]
    problems: list[Problem]
    notes: list[str]


def vet_json(vetting: Vetting) -> VetOutput:
    counts, shown = Counter(vetted.ruling.verdict for vetted in vetting.skills), vetting.shown
    return VetOutput.of(
        vetting,
        summary={verdict.value: counts[verdict] for verdict in Verdict},
        skills=[_skill(vetted, vetting) for vetted in vetting.skills],
        problems=[
            problem.model_copy(update={"path": shown(problem.path), "message": shown(problem.message)})
            for problem in vetting.problems
        ],
        notes=[MEANING, f"Requests: {SIMULATION}"],
    )


def _skill(vetted: Vetted, vetting: Vetting) -> VettedSkillJson:
    report, cost, shown = vetted.report, vetted.context, vetting.shown
    dangers = [
        DangerJson(code=finding.code, path=shown(finding.path), line=finding.place.line, message=shown(finding.message))
        for finding in report.findings
        if finding.is_danger
    ]
    return VettedSkillJson.of(
        vetted,
        id=vetted.skill and vetted.skill.id,
        name=vetted.skill.name if vetted.skill else report.name,
        path=shown(report.path),
        hash=report.hash,
        verdict=vetted.ruling.verdict,
        reason=shown(vetted.ruling.reason),
        conflicts=[_related(tie, vetting) for tie in vetted.ties if tie.conflicts],
        related=[_related(tie, vetting) for tie in vetted.ties if not tie.conflicts],
        context=ContextCostJson(listing_tokens=cost.listing, added_tokens=cost.added, body_tokens=cost.body),
        replacing=vetted.swap and _replacing(vetted.swap),
        check=VetCheckJson.of(report, dangers=dangers),
    )


def _related(tie: Conflicting, vetting: Vetting) -> RelatedSkillJson:
    return RelatedSkillJson.of(
        tie.other,
        relation=tie.relation,
        path=vetting.shown(tie.other.path),
        installed=not tie.in_pack,
        reason=tie.claim.reason,
        strength=tie.claim.strength,
        newer=tie.newer,
        contested=tie.claim.contested,
    )


def _replacing(swap: Swap) -> ReplacingJson:
    return ReplacingJson.of(
        swap,
        id=swap.old.id,
        changes=UpgradeChangesJson.of(swap),
        loses=UpgradeLossesJson.of(swap.loses, requests=swap.astray),
        edited_since_install=swap.old.edited_since_install,
    )
