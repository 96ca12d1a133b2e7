"""What the page says: the summary of its first screen, and the data that its scripts draw from."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from skillfolio.audit.view import TOP
from skillfolio.contracts.base import Json
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.relations import REDUNDANT, Action
from skillfolio.contracts.verdicts import MEANING
from skillfolio.html_report.budgets import Budgets
from skillfolio.html_report.changes import ChangeDetails
from skillfolio.html_report.clusters import clusters_of, folder_grid, links_of, repeated_skills, without_refuted
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.proposals import Comparisons, decision_rows, proposal_rows
from skillfolio.html_report.report_data import Checks, ReportData
from skillfolio.html_report.skills import UNCHECKED, DisplayNames, changes_of, check_rows, skill_rows
from skillfolio.providers.usage.view import summarize_usage
from skillfolio.text.display import counted

_MOST_CHANGES = 30
_MOST_RULES = 5
_ACTIONS = {
    Action.MERGE_EVALUATE: "Consider merging",
    Action.ORCHESTRATOR_WORKER: "Let one skill call the others",
    Action.GROUP: "Keep as a set",
    Action.KEEP_SEPARATE: "Keep apart, and mend",
    Action.DEFER: "Your judgment is needed",
}


def summary_of(report_data: ReportData, naming: DisplayNames, skills: list[Json], proposals: list[Json]) -> Json:
    run, findings = report_data.run, report_data.findings
    actions = Counter(proposal.action for proposal in findings.open_proposals)
    return {
        "run": {"id": run.id, "date": _date(run.id), "mode": run.mode, "status": run.status, "version": run.version},
        "roots": [root.label for root in findings.manifest.scope.roots if not root.retired],
        "cautions": list(_cautions(report_data, skills)),
        "is_whole": report_data.is_whole,
        "merges": actions[Action.MERGE_EVALUATE],
        "decided": sum(proposal["state"] == "decided" for proposal in proposals),
        "top": [proposal for proposal in proposals[:TOP] if proposal["state"] == "open"],
        "actions": [(action, _ACTIONS[action], count) for action, count in actions.most_common()],
        "health": _health(skills),
        "delta": _delta(report_data, naming),
        "usage": findings.usage and summarize_usage(findings.usage, len(skills)).removeprefix("Usage: "),
    }


def _date(run: str) -> str:
    """A run's id begins with its day."""
    try:
        return str(date.fromisoformat(run[:8]))
    except ValueError:
        return ""


def _cautions(report_data: ReportData, skills: list[Json]) -> Iterator[str]:
    run = report_data.run
    if run.status != "accepted":
        yield f"This run is {run.status} and was not accepted, so skills and proposals may be missing."
    elif report_data.later:
        later = report_data.later.run
        yield (
            f"The latest audit, of {_date(later.id)}, was {later.status}. "
            "This page shows an earlier one, so it may be out of date."
        )
    elif not report_data.is_last_accepted:
        yield "A later audit has been accepted since this one."
    if run.coverage and run.coverage.cut_by_budget:
        yield f"The pair budget left {counted(run.coverage.cut_by_budget, 'candidate pair')} unjudged."
    if stale := sum("unchecked" in skill for skill in skills):
        yield f"{counted(stale, 'skill has', 'skills have')} changed or gone since this audit."
    elif report_data.outdated:
        yield f"{counted(len(report_data.outdated), 'skill has', 'skills have')} changed since this audit."
    if broken := report_data.findings.ledger.broken:
        yield f"{counted(len(broken), 'decision record')} cannot be read; see Problems."


def _health(skills: list[Json]) -> Json | None:
    checks = [skill["check"] for skill in skills if "check" in skill]
    if not checks:
        return None
    serious = {code for check in checks for severity, code, *_ in check["findings"] if severity != "info"}
    counts = Counter(code for check in checks for code in check["codes"] if code in serious)
    return {
        "checked": len(checks),
        "failing": sum(not check["passed"] for check in checks),
        "common": counts.most_common(_MOST_RULES),
    }


def _delta(report_data: ReportData, naming: DisplayNames) -> Json:
    sets = defaultdict(list)
    for skill, (kind, detail) in changes_of(report_data.delta).items():
        sets[kind].append(
            {"name": naming.label(skill), "skill": skill in report_data.findings.skills and skill, "detail": detail}
        )
    shown = [{"name": kind, "total": len(lines), "lines": lines[:_MOST_CHANGES]} for kind, lines in sets.items()]
    return {"has_baseline": report_data.delta.has_baseline, "sets": shown}


_PROBLEMS_IN_SUMMARY = 3


class Content(NamedTuple):
    summary: Json
    data: Json
    counts: dict[str, int]


def content_of(report_data: ReportData, checks: Checks | None, privacy: Privacy, max_text: int) -> Content:
    """Every string in it has been cleaned."""
    findings = report_data.findings
    naming, links = DisplayNames(findings), links_of(findings)
    repeated = repeated_skills(findings, links)
    comparisons = Comparisons(report_data, naming.number, privacy, max_text)
    proposals = proposal_rows(report_data, naming, comparisons, privacy)
    related = sorted(links, key=lambda link: link[2] not in REDUNDANT)
    comparisons.add(filter(None, (findings.between(a, b) for a, b, _ in related)))
    skills = skill_rows(report_data, naming, comparisons.place_of, privacy)
    changes = ChangeDetails(report_data, privacy, max_text)
    details = changes.by_skill()
    budgets = Budgets(report_data, skills, privacy).summary()
    problems = list(_problems(report_data, privacy))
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
        "removed": [{"id": skill, "label": naming.short(skill), "date": day} for skill, day in report_data.removed()],
        "is_whole": report_data.is_whole,
    }
    # The checks are running on the other cores, so all that needs no findings is done before waiting for them.
    data = privacy.clean_all(data)
    checked = check_rows(findings.manifest.skills, checks(), privacy) if checks else {}
    skills = [row | checked.get(row["id"], {}) | details.get(row["id"], {}) for row in skills]
    data["skills"] = privacy.clean_all(skills)
    summary = summary_of(report_data, naming, skills, proposals) | {
        **budgets,
        "alerts": changes.alert_rows(),
        "repeated": len(repeated_skills(findings, without_refuted(findings, links))),
        "folders": len(set(naming.folders.values())),
        "problems": problems[:_PROBLEMS_IN_SUMMARY],
        "meaning": MEANING,
        "max_text": max_text,
    }
    return Content(privacy.clean_all(summary), data, _counts(data, comparisons))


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


def _problems(report_data: ReportData, privacy: Privacy) -> Iterator[Json]:
    def row(problem: Problem) -> Json:
        place = privacy.message(problem.path) + (f", line {problem.line}" if problem.line else "")
        message = privacy.message(problem.message)
        return {"place": place, "code": problem.code, "message": message, "blocking": problem.blocking}

    problems = [*report_data.findings.ledger.broken, *report_data.findings.manifest.problems]
    later = report_data.later.problems if report_data.later else ()
    problems += (problem.model_copy(update={"message": f"In the latest audit: {problem.message}"}) for problem in later)
    return map(row, sorted(problems, key=lambda problem: not problem.blocking))
