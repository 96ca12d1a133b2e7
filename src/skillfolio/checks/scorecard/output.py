"""`scorecard --json`."""

from typing import TYPE_CHECKING

from pydantic import Field

from skillfolio.checks.scorecard.health import Availability, Dependency
from skillfolio.checks.scorecard.results import PASS_LINE, Fixes, Level, Observation, RuleOutcome, RuleResult, Scorecard
from skillfolio.checks.scorecard.rules import DIMENSIONS, Depth
from skillfolio.output.models import JsonModel, Output, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, SecondOpinionJson, second_opinion_json

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation


class ScorecardFindingJson(JsonModel):
    file: str | None
    line: int | None
    level: Level
    confirmed: bool = Field(description="False if a reader must judge it; `problem` then says why.")
    problem: str
    quote: str
    fix: str


class ScorecardRuleJson(JsonModel):
    id: str
    title: str
    outcome: RuleOutcome
    level: Level
    points: int
    deducted: int
    depth: Depth
    reason: str
    automatic_fix: bool = Field(description="Whether `fix` can repair it.")
    evidence: list[ScorecardFindingJson]


class DimensionScoreJson(JsonModel):
    id: str
    name: str
    score: int
    max: int


class DependencyJson(JsonModel):
    skill: str
    purpose: str
    how: str
    status: Availability
    soft: bool = Field(description="Whether the skill works without it.")
    file: str
    line: int | None


class UnreadJson(JsonModel):
    file: str
    reason: str


class ScorecardOutput(Output):
    name: str
    path: str
    depth: Depth
    score: int
    max: int
    pass_line: int = PASS_LINE
    passed: bool
    errors: int
    warnings: int
    unchecked_points: int = Field(description="Points that count in the score although they were not confirmed.")
    projected_score: int = Field(description="The score once every ERR is fixed.")
    scorecard: str = Field(description="The Markdown file that was written.")
    dimensions: list[DimensionScoreJson]
    rules: list[ScorecardRuleJson]
    dependencies: list[DependencyJson]
    advisories: list[ScorecardFindingJson]
    unread: list[UnreadJson]
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def card_json(card: Scorecard, fixes: Fixes, file: str, consultation: "Consultation | None") -> ScorecardOutput:
    return ScorecardOutput.of(
        card,
        path=card.folder,
        score=card.score_of(),
        max=card.max_of(),
        errors=len(card.errors),
        warnings=len(card.warnings),
        projected_score=card.projected,
        scorecard=file,
        dimensions=[
            DimensionScoreJson(id=code, name=name, score=card.score_of(code), max=card.max_of(code))
            for code, name in DIMENSIONS.items()
        ],
        rules=[_rule(card, result, fixes) for result in card.results],
        dependencies=[*map(_dependency, card.dependencies)],
        advisories=[*map(_finding, card.advisories)],
        unread=[UnreadJson(file=name, reason=reason) for name, reason in card.unread.items()],
        second_opinion=second_opinion_json(consultation),
    )


def _rule(card: Scorecard, result: RuleResult, fixes: Fixes) -> ScorecardRuleJson:
    first = next(iter(result.failures or result.doubts), None)
    return ScorecardRuleJson.of(
        result,
        deducted=card.deducted(result),
        reason=first.problem if first else result.reason,
        automatic_fix=result in fixes.automatic,
        evidence=[*map(_finding, result.findings)],
    )


def _finding(finding: Observation) -> ScorecardFindingJson:
    place = finding.place
    return ScorecardFindingJson.of(finding, file=place.file or None, line=place.line, quote=finding.evidence)


def _dependency(dependency: Dependency) -> DependencyJson:
    place = dependency.place
    return DependencyJson.of(dependency, soft=dependency.is_soft, file=place.file, line=place.line)
