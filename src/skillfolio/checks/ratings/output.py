"""`rate --json`."""

import datetime
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from skillfolio.checks.ratings.collection import Collection, Pattern, Rated
from skillfolio.checks.ratings.rating import Cap, Composability, Determinism, Visibility
from skillfolio.checks.ratings.report import note_on, overall
from skillfolio.contracts.paths import to_text
from skillfolio.output.models import JsonModel, Output, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, SecondOpinionJson, second_opinion_json

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation


class RatingEvidenceJson(JsonModel):
    shows: str
    file: str
    line: int
    quote: str


class RatedSkillJson(JsonModel):
    name: str
    path: str
    visibility: Visibility | Literal["Undetermined"]
    visibility_rationale: str
    visibility_evidence: list[RatingEvidenceJson]
    determinism: Determinism | Literal["Undetermined"]
    determinism_rationale: str
    determinism_evidence: list[RatingEvidenceJson]
    composability: Composability | Literal["Undetermined"]
    composability_rationale: str
    composability_evidence: list[RatingEvidenceJson]
    caps: list[Cap] = Field(description="The rules that held a rating down.")
    supplementary: list[str]
    caveat: str | None = Field(description="Why the ratings are less sure than usual.")


class RatingFindingJson(JsonModel):
    category: str
    finding: str
    affected: list[str] = Field(description="The skills' names.")
    impact: str
    recommendation: str


class UnstructuredJson(JsonModel):
    name: str
    path: str
    skills_below: int
    note: str


class RatingProblemJson(JsonModel):
    path: str
    code: str
    message: str


class RateOutput(Output):
    root: str
    complete: bool = Field(description="Whether every skill was read.")
    overall: dict[str, str] = Field(description="By scale, the median level. Empty if no skill was rated.")
    skills: list[RatedSkillJson]
    findings: list[RatingFindingJson]
    unstructured: list[str] = Field(description="The names of the folders with no SKILL.md.")
    unstructured_details: list[UnstructuredJson]
    problems: list[RatingProblemJson]
    summary: str
    date: datetime.date
    report: str | None = Field(description="The Markdown report, if one was saved.")
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def ratings_json(
    collection: Collection,
    findings: Sequence[Pattern],
    summary: str,
    date: datetime.date,
    report: Path | None,
    consultation: "Consultation | None",
) -> RateOutput:
    return RateOutput.of(
        collection,
        root=to_text(collection.root),
        overall=overall(collection),
        skills=[_skill(skill) for skill in collection.skills],
        findings=[
            RatingFindingJson.of(finding, affected=[skill.name for skill in finding.affected]) for finding in findings
        ],
        unstructured=[entry.name for entry in collection.unstructured],
        unstructured_details=[
            UnstructuredJson.of(entry, path=to_text(entry.folder), note=note_on(entry))
            for entry in collection.unstructured
        ],
        summary=summary,
        date=date,
        report=report and to_text(report),
        second_opinion=second_opinion_json(consultation),
    )


def _skill(skill: Rated) -> RatedSkillJson:
    scales: dict[str, object] = {}
    for name, rating in skill.ratings.items():
        evidence = [RatingEvidenceJson.of(cited, file=to_text(cited.file)) for cited in rating.evidence]
        scales |= {name: rating.level, f"{name}_rationale": rating.rationale, f"{name}_evidence": evidence}
    caps = [rating.cap for rating in skill.ratings.values() if rating.cap]
    return RatedSkillJson.of(skill, **scales, path=to_text(skill.folder), caps=caps, caveat=skill.caveat or None)
