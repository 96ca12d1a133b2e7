"""From the paths that `fix` was given to its plan, and to a count of what it cannot mend."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.fixable import REPAIRS
from skillfolio.checks.lifecycle.project import CANONICAL, Project, open_project
from skillfolio.checks.locate import find_skills, folder_of
from skillfolio.checks.rule import Confidence, Severity
from skillfolio.checks.static.known_findings import suppress
from skillfolio.checks.static.results import Finding, SkillReport
from skillfolio.checks.static.run import BATCH, check_skill
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.fix.mirrors import folders_to_write, mirror_roots, repair_mirrors
from skillfolio.fix.plan import Item, RepairPlan, edits_for
from skillfolio.fix.working import RepairedSkill
from skillfolio.skill.discovery import Found
from skillfolio.skill.place import Place
from skillfolio.workbench.settings import Settings, real_path
from skillfolio.workers.pool import in_batches


class Mirroring(NamedTuple):
    asked: bool = False
    canonical: Path | None = None
    mirrors: Sequence[Path] | None = None


class Subjects(NamedTuple):
    roots: list[Path]
    skills: list[Found]
    projects: list[Project]
    # What kept a part of the paths from being read.
    problems: list[Problem]


class Remainder(NamedTuple):
    """What has no repair: errors and warnings of `check`, and drifts of `lifecycle`."""

    errors: int
    warnings: int
    drifts: int


class RepairSurvey(NamedTuple):
    subjects: Subjects
    plan: RepairPlan
    remainder: Remainder


def find_subjects(
    paths: Sequence[Path], mirroring: Mirroring, settings: Settings, link_roots: Sequence[Path] = ()
) -> Subjects:
    folders = list(dict.fromkeys(map(folder_of, paths)))
    projects = [
        open_project(folder, mirroring.canonical, mirroring.mirrors)
        for folder in folders
        if mirroring.asked or (folder / CANONICAL).is_dir()
    ]
    for project in projects:
        if not project.canonical.is_dir():
            cause = f"There is no canonical root at {to_text(project.canonical)}."
            raise SkillfolioError(cause, "Name it with --canonical DIR.")
    searched = [real_path(project.canonical) for project in projects] if mirroring.asked else folders
    discovery = find_skills(searched, settings, link_roots)
    mirrored = {
        root / name for project in projects for root in mirror_roots(project).values() for name in project.members
    }
    skills = [
        found
        for folder, found in sorted(discovery.skills.items())
        if mirrored.isdisjoint((Path(folder), *Path(folder).parents))
    ]
    problems = [problem for problem in discovery.remarks.problems if problem.blocking]
    if not skills and not problems:
        raise SkillfolioError(f"There is no skill in {to_text(searched[0])}.", "Give a folder that holds a SKILL.md.")
    linked = [Path(found.folder) for found in skills if not any(map(Path(found.folder).is_relative_to, searched))]
    roots = [*searched, *linked, *(folder for project in projects for folder in folders_to_write(project))]
    return Subjects(roots, skills, projects, problems)


def survey(subjects: Subjects, settings: Settings, accepts: Callable[[Item], bool]) -> RepairSurvey:
    """`accepts` is asked about each risky item."""
    examined = [entry for batch in in_batches(_examine, subjects.skills, BATCH) for entry in batch]
    reports = suppress([report for report, _ in examined], settings.suppress)
    plan = RepairPlan(lambda item: None if _is_suppressed(item, settings) else item.tier == "safe" or accepts(item))
    for found, (_, has_repair) in zip(subjects.skills, examined, strict=True):
        if has_repair:
            plan.repair(found)
    drifts = sum(repair_mirrors(plan, project) for project in subjects.projects)
    mended = {
        (to_text(item.path), code, line if REPAIRS[item.repair].by_line else None)
        for item in (*plan.taken, *plan.left)
        for code in item.codes
        for line in item.lines
    }
    rest = [
        finding.severity
        for report in reports
        for finding in report.findings
        if mended.isdisjoint((finding.path, finding.code, line) for line in (None, finding.place.line))
    ]
    unread = [
        Problem(path=finding.path, code="unreadable", message=finding.message, blocking=True)
        for report in reports
        for finding in report.findings
        if finding.code == "unscanned_file" and not report.whole
    ]
    subjects = subjects._replace(problems=[*subjects.problems, *unread])
    return RepairSurvey(subjects, plan, Remainder(rest.count(Severity.ERROR), rest.count(Severity.WARNING), drifts))


def _examine(batch: Sequence[Found]) -> list[tuple[SkillReport, bool]]:
    """Return each skill's findings and whether it has any repair, from one reading of its files."""
    examined = []
    for work in map(RepairedSkill, batch):
        has_repair = any(edits_for(work))
        # A copy, since the check reads clutter too.
        examined.append((check_skill(work.skill.passing_over(())), has_repair))
    return examined


def _is_suppressed(item: Item, settings: Settings) -> bool:
    """A finding that the owner chose to live with is not repaired."""
    skill, place = to_text(item.skill), Place(to_text(os.path.relpath(item.path, item.skill)).replace(os.sep, "/"))
    findings = tuple(Finding(code, "", Severity.INFO, Confidence.HIGH, skill, place, "", "", "") for code in item.codes)
    report = suppress([SkillReport(skill, "", "", True, findings)], settings.suppress)[0]
    return len(report.findings) < len(findings)
