"""One vetting. It reads the owner's workbench, and writes only in one of its own."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from skillfolio.audit.analysis import StaleSources
from skillfolio.audit.diversion import RequestDiversion
from skillfolio.audit.layout import check_layout
from skillfolio.audit.scope import Selection
from skillfolio.audit.stage_runner import Product, Progress, StageRunner, working_in
from skillfolio.checks.locate import find_skills, folder_of
from skillfolio.checks.static.known_findings import require_known_codes, suppress
from skillfolio.checks.static.results import SkillReport
from skillfolio.checks.static.run import check_skills
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Manifest, Problem, SkillRecord
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.contracts.relations import COPIES, Relation
from skillfolio.providers.exports import as_folders
from skillfolio.providers.origins import SOURCE_FIELDS
from skillfolio.skill.discovery import Discovery
from skillfolio.skill.folders import EXCLUDE_REMEDY, PathFilter
from skillfolio.skill.installer_files import has_hash
from skillfolio.vet.portfolio import InstalledSkills, as_if_installed, find_portfolio
from skillfolio.vet.relations import Scratch, relate, scratch_workbench
from skillfolio.vet.verdicts import (
    Conflicting,
    Namesakes,
    Verdict,
    VetResult,
    Vetted,
    Vetting,
    against_portfolio,
    context_of,
    has_local_edits,
    swap_of,
    ties_of,
    unsafe,
    within_pack,
)
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def vet(path: Path, selection: Selection, workbench: Workbench, progress: Progress) -> Vetting:
    with as_folders([path]) as folders:
        ((unpacked, given),) = folders.items()
        folder = folder_of(unpacked)
        portfolio = find_portfolio(selection, workbench)
        holders = [root.path for root in portfolio.scope.roots if is_within(to_text(folder), root.path)]
        # No exclusion applies: a file that the owner's audits pass over would be installed all the same.
        found = find_skills(
            [folder], Settings(), [Path(from_text(root)) for root in (*portfolio.scope.link_roots, *holders)]
        )
        if not found.skills:
            fault = "".join(f" {problem.path}: {problem.message}" for problem in found.remarks.problems[:1])
            cause = f"Found no SKILL.md in {to_text(given)}.{fault}"
            raise SkillfolioError(cause, "Give a skill's folder, a folder of skills, or a zip of either.")
        incoming = _Incoming(folder, folder if unpacked == given else given, found)
        with scratch_workbench(workbench) as scratch:
            try:
                return _vet(incoming, portfolio, selection.settings, scratch, progress, fresh=False)
            except StageFailure as error:
                # A stored document is trusted until it is used. If one proves damaged, all are made again.
                if not portfolio.audited or error.failure not in {Failure.PARTIAL_OUTPUT, Failure.SCHEMA_MISMATCH}:
                    raise
                return _vet(incoming, portfolio, selection.settings, scratch, progress, fresh=True)


@dataclass(frozen=True)
class _Incoming:
    folder: Path
    given: Path
    found: Discovery


def _vet(
    incoming: _Incoming,
    portfolio: InstalledSkills,
    settings: Settings,
    scratch: Scratch,
    progress: Progress,
    *,
    fresh: bool,
) -> Vetting:
    entries = [os.path.join(skill.folder, skill.entry) for skill in incoming.found.skills.values()]
    options = as_if_installed(portfolio, incoming.folder, entries, scratch.path)
    check_layout(options.scope, scratch.path, None)
    with working_in(scratch, settings, progress) as runner:
        runner.start_ahead("inventory", "similarity", "boundary", "verification")
        scratch.borrow([*portfolio.previous.inputs.values(), *_read_for_origins(portfolio)])
        scratch.borrow_git_logs()
        while True:
            inventory = runner.run(Manifest, portfolio.previous.inputs, options, fresh=fresh)
            reports = _check(incoming.found, settings, progress)
            try:
                return _Examination(incoming, portfolio, inventory, runner).perform(reports, scratch)
            except StaleSources:
                continue


def _read_for_origins(portfolio: InstalledSkills) -> Iterator[str]:
    """The only stored documents that the inventory opens."""
    for skill in portfolio.audited.values():
        is_settled = skill.origin and skill.origin.recorded_in == "frontmatter"
        if not is_settled and not skill.fields.keys().isdisjoint(SOURCE_FIELDS):
            yield skill.document


def _check(found: Discovery, settings: Settings, progress: Progress) -> list[SkillReport]:
    require_known_codes(suppression.code for suppression in settings.suppress)
    progress("Checking for dangers")
    return suppress(check_skills(list(found.skills.values()), neighbours=False), settings.suppress)


class _Examination:
    def __init__(
        self, incoming: _Incoming, portfolio: InstalledSkills, inventory: Product[Manifest], runner: StageRunner
    ) -> None:
        self._incoming, self._portfolio, self._runner = incoming, portfolio, runner
        paths = {to_text(folder) for folder in incoming.found.skills}
        self._arriving = {skill.path: skill for skill in inventory.payload.skills if skill.path in paths}
        self._ids = {skill.id for skill in self._arriving.values()}
        self._inventory = self._less_excluded(inventory)
        self._installed = [skill for skill in self._inventory.payload.skills if skill.id not in self._ids]

    def _less_excluded(self, inventory: Product[Manifest]) -> Product[Manifest]:
        """An exclusion that was lifted for the incoming skills still holds for the installed ones."""
        manifest, scope = inventory.payload, self._portfolio.scope
        if manifest.scope.exclude == scope.exclude:
            return inventory
        excluded = PathFilter(scope).excludes_on_the_way
        skills = tuple(
            skill for skill in manifest.skills if skill.id in self._ids or not excluded(from_text(skill.path))
        )
        manifest = manifest.model_copy(update={"skills": skills})
        return Product(manifest, self._runner.workbench.store.put(manifest, {}), {})

    def perform(self, reports: list[SkillReport], scratch: Scratch) -> Vetting:
        manifest = self._inventory.payload
        whole = {skill.id for skill in self._arriving.values() if skill.state != "partial"}
        # This process would only wait for the workers, so it gathers the requests meanwhile.
        with ThreadPoolExecutor(1) as aside:
            routing = aside.submit(RequestDiversion, manifest, self._ids, scratch.store)
            findings, candidates = relate(self._runner, scratch, self._inventory, whole)
        ties = ties_of(findings, whole)
        problems = [*map(self._for_vetting, (*self._incoming.found.remarks.problems, *manifest.problems))]
        refused = {report.path: unsafe(report, self._arriving.get(report.path), problems) for report in reports}
        rulings = {
            skill.id: refused[path] or against_portfolio(ties[skill.id]) for path, skill in self._arriving.items()
        }
        rulings = within_pack(rulings, ties, candidates.languages)
        vetted = self._describe(rulings, ties, routing.result(), {report.path: report for report in reports})
        unread = [
            Vetted(report, ruling)
            for report in reports
            if report.path not in self._arriving and (ruling := refused[report.path])
        ]
        skills = sorted([*vetted, *unread], key=lambda skill: skill.report.path)
        problems = [
            problem
            for problem in problems
            if problem.blocking or is_within(problem.path, to_text(self._incoming.folder))
        ]
        problems += self._out_of_date(skills)
        if cut := candidates.cut_by_budget:
            message = f"{cut:,} of its weakest pairs were not judged. Vet fewer skills at a time."
            problems.append(Problem(path=to_text(self._incoming.folder), code="cut-by-budget", message=message))
        return Vetting(
            skills=skills,
            roots=tuple(root for root in self._portfolio.scope.roots if not root.retired),
            installed=len(self._installed),
            run=self._portfolio.run,
            problems=tuple(dict.fromkeys(problems)),
            folder=to_text(self._incoming.folder),
            given=to_text(self._incoming.given),
        )

    def _for_vetting(self, problem: Problem) -> Problem:
        """Excluding a file is no remedy for what comes in."""
        if not is_within(problem.path, to_text(self._incoming.folder)):
            return problem
        return problem.model_copy(update={"message": problem.message.replace(EXCLUDE_REMEDY, "delete it")})

    def _describe(
        self,
        rulings: dict[str, VetResult],
        ties: dict[str, list[Conflicting]],
        routing: RequestDiversion,
        reports: dict[str, SkillReport],
    ) -> Iterator[Vetted]:
        self._runner.progress("Routing the installed skills' requests")
        replaced = {
            skill: result.tie.other
            for skill, result in rulings.items()
            if result.tie and result.verdict is Verdict.UPGRADE
        }
        copies = {skill: [tie.other.id for tie in found if tie.relation in COPIES] for skill, found in ties.items()}
        diverted = routing.diverted(copies, {record.id for record in replaced.values()})
        namesakes, store = Namesakes(self._installed), self._runner.workbench.store
        for path, skill in self._arriving.items():
            ruling, swap = rulings[skill.id], None
            if (tie := ruling.tie) and tie.relation is Relation.VARIANT and not (tie.in_pack or tie.same_text):
                swap = swap_of(
                    tie, diverted if skill.id in replaced else (), self._portfolio.audited.get(tie.other.path)
                )
            clashes = namesakes.of(skill)
            at_risk = {old.id: old for old in (*([swap.old] if swap else []), *clashes)}.values()
            yield Vetted(
                report=reports[path],
                ruling=ruling,
                skill=skill,
                ties=ties.get(skill.id, ()),
                name_clashes=clashes,
                steals=[diversion for diversion in diverted if diversion.goes_to == skill.id],
                context=context_of(skill, replaced.get(skill.id), routing.unlisted, store, self._portfolio.scope),
                swap=swap,
                in_root=any(root.key in skill.roots for root in self._portfolio.scope.roots),
                edited=[old for old in at_risk if has_local_edits(old, skill, self._portfolio.audited.get(old.path))],
            )

    def _out_of_date(self, skills: list[Vetted]) -> Iterator[Problem]:
        audited, keys = self._portfolio.audited, self._portfolio.previous.baselines.keys()
        cited: dict[str, SkillRecord] = {
            other.id: other
            for incoming in skills
            for other in (
                *incoming.name_clashes,
                *(tie.other for tie in incoming.ties if tie.conflicts and not tie.in_pack),
            )
        }
        for _, skill in sorted(cited.items()):
            then = audited.get(skill.path)
            was_added = then is None and not keys.isdisjoint(skill.roots)
            if was_added or (then and not has_hash(skill, then.hash)):
                message = f"It was {'edited' if then else 'added'} since the last audit, and was compared as it is now."
                yield Problem(path=skill.path, code="changed-since-audit", message=message)
