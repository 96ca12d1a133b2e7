"""`check --json`."""

from collections import Counter
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from skillfolio.checks.rule import Confidence, Severity
from skillfolio.checks.static.results import GATE, CheckOutcome, Finding
from skillfolio.checks.static.rule_set import Surface
from skillfolio.contracts.inventory import Problem
from skillfolio.output.models import JsonModel, Output, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, SecondOpinionJson, second_opinion_json
from skillfolio.skill.place import Context

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation


class CheckCountsJson(JsonModel):
    error: int
    warning: int
    info: int
    in_baseline: int
    suppressed: int
    excluded: int = Field(description="Files and folders that the settings kept from being read.")


class EvaluationGapJson(JsonModel):
    kind: Literal["should-trigger", "should-not-trigger", "ambiguous"]
    prompt: str


class CheckSkillJson(JsonModel):
    path: str
    name: str
    hash: str
    score: int
    passed: bool
    efficiency_notes: list[str]
    evaluation_gaps: list[EvaluationGapJson] = Field(description="Requests to test the skill with.")


class CheckFindingJson(JsonModel):
    code: str
    category: str
    severity: Severity
    confidence: Confidence
    blocking: bool = Field(description="Whether its severity is `error`.")
    fails_gate: bool = Field(description="Whether it fails its skill, whatever the score.")
    skill: str = Field(description="The skill's folder.")
    path: str
    file: str = Field(description="Relative to the skill's folder. Empty for the folder itself.")
    line: int | None
    context: Context | None
    message: str
    fix: str
    fingerprint: str = Field(description="Identifies it in a baseline, wherever the line moves.")
    in_baseline: bool
    reason: str | None = omitted_if_none("Present only under `suppressed`: the reason in the settings.")


class SharedFindingJson(JsonModel):
    """One finding that several skills of a pack have."""

    pack: str
    code: str
    message: str
    skills: list[str]


class CheckOutput(Output):
    surface: Surface
    gate: int = Field(description="The lowest score that passes.")
    passed: bool
    complete: bool = Field(description="Whether every skill was read.")
    counts: CheckCountsJson
    failing: list[str] = Field(description="The folders of the skills that fail.")
    skills: list[CheckSkillJson]
    findings: list[CheckFindingJson]
    shared: list[SharedFindingJson]
    suppressed: list[CheckFindingJson]
    problems: list[Problem]
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def check_json(outcome: CheckOutcome, consultation: "Consultation | None") -> CheckOutput:
    severities = Counter(finding.severity for finding in outcome.findings)
    return CheckOutput.of(
        outcome,
        gate=GATE,
        counts=CheckCountsJson.of(
            outcome,
            **{severity.value: severities[severity] for severity in Severity},
            in_baseline=sum(finding.in_baseline for finding in outcome.findings),
            suppressed=len(outcome.suppressed),
        ),
        failing=[report.path for report in outcome.failing],
        skills=outcome.reports,
        findings=[_finding(finding) for finding in outcome.findings],
        shared=[SharedFindingJson.of(same.findings[0], pack=same.pack, skills=same.skills) for same in outcome.shared],
        suppressed=[_finding(finding) for finding in outcome.suppressed],
        problems=[*outcome.problems, *(consultation.problems if consultation else ())],
        second_opinion=second_opinion_json(consultation),
    )


def _finding(finding: Finding) -> CheckFindingJson:
    return CheckFindingJson.of(
        finding,
        blocking=finding.severity is Severity.ERROR,
        fails_gate=finding.is_danger,
        file=finding.place.file,
        line=finding.place.line,
        context=finding.place.context,
        reason=finding.suppressed or None,
    )
