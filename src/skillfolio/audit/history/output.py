"""`diff --json`."""

from collections.abc import Iterable

from pydantic import Field

from skillfolio.audit.history.diffs import FileDiff
from skillfolio.audit.history.timeline import Comparison
from skillfolio.output.models import JsonModel, Output


class FileDiffJson(JsonModel):
    path: str = Field(description="Within the skill's folder.")
    change: str = Field(description="`added`, `removed`, `content`, `line-endings` or `run-bit`.")
    diff: str = Field(description="A unified diff, with secrets masked.")


class SkillDiffJson(JsonModel):
    id: str
    path: str
    run: str = Field(description="The run that the disk is compared with.")
    files: list[FileDiffJson]


class DiffOutput(Output):
    skills: list[SkillDiffJson] = Field(description="Those that differ.")


def diff_json(diffs: Iterable[tuple[Comparison, list[FileDiff]]]) -> DiffOutput:
    return DiffOutput(skills=[SkillDiffJson.of(comparison, files=files) for comparison, files in diffs])
