"""What the page says: a summary that is written out, and data that its scripts draw from."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from skillfolio.checks.static.finding import SkillReport
from skillfolio.contracts.base import Json
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.dossier import Dossier
from skillfolio.report.html.clusters import clusters_of, folder_grid, links_of, repeated_skills
from skillfolio.report.html.comparisons import Comparisons
from skillfolio.report.html.naming import Naming
from skillfolio.report.html.privacy import Privacy
from skillfolio.report.html.proposals import decision_rows, proposal_rows
from skillfolio.report.html.skills import UNCHECKED, skill_rows
from skillfolio.report.html.summary import summary_of

_PROBLEMS_IN_SUMMARY = 3


class Content(NamedTuple):
    summary: Json
    data: Json
    counts: dict[str, int]


def content_of(dossier: Dossier, checks: Mapping[str, SkillReport] | None, privacy: Privacy, max_text: int) -> Content:
    findings = dossier.findings
    naming, links = Naming(findings.manifest), links_of(findings)
    repeated = repeated_skills(findings, links)
    comparisons = Comparisons(dossier, naming.number, privacy, max_text)
    proposals = proposal_rows(dossier, naming, comparisons, privacy)
    skills = skill_rows(dossier, naming, checks, comparisons.text_of, privacy)
    problems = list(_problems(dossier, privacy))
    data = {
        "meaning": MEANING,
        "unchecked": UNCHECKED,
        "skills": skills,
        "links": [(naming.number[a], naming.number[b], relation) for a, b, relation in links],
        "proposals": proposals,
        "clusters": list(clusters_of(findings, links, repeated, naming.number)),
        "grid": folder_grid(findings, links, naming.folders),
        "evidence": comparisons.evidence,
        "texts": comparisons.texts,
        "decisions": decision_rows(findings, naming, privacy),
        "problems": problems,
    }
    summary = summary_of(dossier, skills, proposals) | {
        "repeated": len(repeated),
        "folders": len(set(naming.folders.values())),
        "problems": problems[:_PROBLEMS_IN_SUMMARY],
        "meaning": MEANING,
        "max_text": max_text,
    }
    return Content(summary, data, _counts(data, comparisons))


def _counts(data: Json, comparisons: Comparisons) -> dict[str, int]:
    checked = [skill["check"] for skill in data["skills"] if "check" in skill]
    found = sum(sum(check["counts"]) for check in checked)
    left_out = sum(place is None for place in comparisons.text_of.values())
    return {name: len(data[name]) for name in ("skills", "proposals", "clusters", "decisions", "problems")} | {
        "open_proposals": sum(proposal["state"] == "open" for proposal in data["proposals"]),
        "skills_checked": len(checked),
        "findings": found,
        "findings_left_out": found - sum(len(check["findings"]) for check in checked),
        "texts": len(comparisons.text_of) - left_out,
        "texts_left_out": left_out,
        "pairs_left_out": comparisons.pairs_left_out,
    }


def _problems(dossier: Dossier, privacy: Privacy) -> Iterator[Json]:
    def row(problem: Problem) -> Json:
        place = privacy.message(problem.path) + (f", line {problem.line}" if problem.line else "")
        message = privacy.message(problem.message)
        return {"place": place, "code": problem.code, "message": message, "blocking": problem.blocking}

    problems = [*dossier.findings.ledger.broken, *dossier.findings.manifest.problems]
    return map(row, sorted(problems, key=lambda problem: not problem.blocking))
