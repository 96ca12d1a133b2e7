"""`report --json`."""

from pathlib import Path

from pydantic import Field

from skillfolio.audit.later_run import LaterRunJson
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.html_report.page import ReportPage
from skillfolio.html_report.report_data import ReportData
from skillfolio.output.models import JsonModel, Output


class PageCountsJson(JsonModel):
    """What the page holds, and what was left out to keep it small."""

    skills: int
    proposals: int
    clusters: int
    decisions: int
    problems: int
    open_proposals: int
    skills_checked: int
    findings: int
    findings_left_out: int
    texts: int = Field(description="Compared skills whose text is in the page.")
    texts_left_out: int
    pairs_left_out: int


class ReportOutput(Output):
    path: str
    run: str
    bytes: int
    counts: PageCountsJson
    problems: list[Problem]
    later_run: LaterRunJson | None


def report_json(page: ReportPage, path: Path, report_data: ReportData) -> ReportOutput:
    run, problems = report_data.run.id, report_data.findings.ledger.broken
    later = report_data.later and report_data.later.as_json()
    return ReportOutput.of(
        page, path=to_text(path), run=run, bytes=len(page.content), problems=problems, later_run=later
    )
