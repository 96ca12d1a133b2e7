"""One vetting. It reads the owner's workbench, and writes only in one of its own."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from skillfolio.checks.locate import find_skills, folder_of
from skillfolio.checks.static.finding import SkillReport
from skillfolio.checks.static.run import check_skills
from skillfolio.checks.static.suppressions import require_known_codes, suppress
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Manifest, Problem, SkillRecord
from skillfolio.contracts.paths import from_text, is_within, to_text
from skillfolio.contracts.relations import COPIES, Relation
from skillfolio.orchestrator.analysis import StaleSources
from skillfolio.orchestrator.crew import Crew, Product, Progress
from skillfolio.orchestrator.layout import check_layout
from skillfolio.orchestrator.scope import Selection
from skillfolio.orchestrator.vetting.outcome import (
    Namesakes,
    Vetted,
    Vetting,
    context_of,
    has_local_edits,
    swap_of,
    unsafe,
)
from skillfolio.orchestrator.vetting.portfolio import Portfolio, as_if_installed, find_portfolio
from skillfolio.orchestrator.vetting.relations import relate
from skillfolio.orchestrator.vetting.requests import Simulation
from skillfolio.orchestrator.vetting.rulings import Ruling, Tie, Verdict, against_portfolio, ties_of, within_pack
from skillfolio.orchestrator.vetting.scratch import Scratch, scratch_workbench
from skillfolio.orchestrator.work import working_in
from skillfolio.providers.given import as_folders
from skillfolio.providers.provenance import SOURCE_FIELDS
from skillfolio.skill.discovery import Discovery
from skillfolio.skill.folders import EXCLUDE_REMEDY, Fence
from skillfolio.skill.installer_files import has_hash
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
            [folder], Settings(), [Path(from_text(one)) for one in (*portfolio.scope.link_roots, *holders)]
        )
        if not found.skills:
            fault = "".join(f" {one.path}: {one.message}" for one in found.remarks.problems[:1])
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
    incoming: _Incoming, portfolio: Portfolio, settings: Settings, scratch: Scratch, progress: Progress, *, fresh: bool
) -> Vetting:
    entries = [os.path.join(one.folder, one.entry) for one in incoming.found.skills.values()]
    options = as_if_installed(portfolio, incoming.folder, entries, scratch.path)
    check_layout(options.scope, scratch.path, None)
    with working_in(scratch, settings, progress) as crew:
        crew.start_ahead("inventory", "similarity", "boundary", "verification")
        scratch.borrow([*portfolio.previous.inputs.values(), *_read_for_origins(portfolio)])
        scratch.borrow_git_logs()
        while True:
            inventory = crew.run(Manifest, portfolio.previous.inputs, options, fresh=fresh)
            reports = _check(incoming.found, settings, progress)
            try:
                return _Examination(incoming, portfolio, inventory, crew).perform(reports, scratch)
            except StaleSources:
                continue


def _read_for_origins(portfolio: Portfolio) -> Iterator[str]:
    """The only stored documents that the inventory opens."""
    for skill in portfolio.audited.values():
        is_settled = skill.origin and skill.origin.recorded_in == "frontmatter"
        if not is_settled and not skill.fields.keys().isdisjoint(SOURCE_FIELDS):
            yield skill.document


def _check(found: Discovery, settings: Settings, progress: Progress) -> list[SkillReport]:
    require_known_codes(one.code for one in settings.suppress)
    progress("Checking for dangers")
    return suppress(check_skills(list(found.skills.values()), neighbours=False), settings.suppress)


class _Examination:
    def __init__(self, incoming: _Incoming, portfolio: Portfolio, inventory: Product[Manifest], crew: Crew) -> None:
        self._incoming, self._portfolio, self._crew = incoming, portfolio, crew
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
        excluded = Fence(scope).excludes_on_the_way
        skills = tuple(one for one in manifest.skills if one.id in self._ids or not excluded(from_text(one.path)))
        manifest = manifest.model_copy(update={"skills": skills})
        return Product(manifest, self._crew.workbench.store.put(manifest, {}), {})

    def perform(self, reports: list[SkillReport], scratch: Scratch) -> Vetting:
        manifest = self._inventory.payload
        whole = {skill.id for skill in self._arriving.values() if skill.state != "partial"}
        # This process would only wait for the workers, so it gathers the requests meanwhile.
        with ThreadPoolExecutor(1) as aside:
            routing = aside.submit(Simulation, manifest, self._ids, scratch.store)
            findings, candidates = relate(self._crew, scratch, self._inventory, whole)
        ties = ties_of(findings, whole)
        problems = [*map(self._for_vetting, (*self._incoming.found.remarks.problems, *manifest.problems))]
        refused = {one.path: unsafe(one, self._arriving.get(one.path), problems) for one in reports}
        rulings = {
            skill.id: refused[path] or against_portfolio(ties[skill.id]) for path, skill in self._arriving.items()
        }
        rulings = within_pack(rulings, ties, candidates.languages)
        vetted = self._describe(rulings, ties, routing.result(), {one.path: one for one in reports})
        unread = [
            Vetted(one, ruling) for one in reports if one.path not in self._arriving and (ruling := refused[one.path])
        ]
        skills = sorted([*vetted, *unread], key=lambda one: one.report.path)
        problems = [one for one in problems if one.blocking or is_within(one.path, to_text(self._incoming.folder))]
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
        rulings: dict[str, Ruling],
        ties: dict[str, list[Tie]],
        routing: Simulation,
        reports: dict[str, SkillReport],
    ) -> Iterator[Vetted]:
        self._crew.progress("Routing the installed skills' requests")
        replaced = {
            skill: one.tie.other for skill, one in rulings.items() if one.tie and one.verdict is Verdict.UPGRADE
        }
        copies = {skill: [tie.other.id for tie in found if tie.relation in COPIES] for skill, found in ties.items()}
        diverted = routing.diverted(copies, {one.id for one in replaced.values()})
        namesakes, store = Namesakes(self._installed), self._crew.workbench.store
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
                steals=[one for one in diverted if one.goes_to == skill.id],
                context=context_of(skill, replaced.get(skill.id), routing.unlisted, store),
                swap=swap,
                in_root=any(root.key in skill.roots for root in self._portfolio.scope.roots),
                edited=[old for old in at_risk if has_local_edits(old, skill, self._portfolio.audited.get(old.path))],
            )

    def _out_of_date(self, skills: list[Vetted]) -> Iterator[Problem]:
        audited, keys = self._portfolio.audited, self._portfolio.previous.baselines.keys()
        cited: dict[str, SkillRecord] = {
            other.id: other
            for one in skills
            for other in (*one.name_clashes, *(tie.other for tie in one.ties if tie.conflicts and not tie.in_pack))
        }
        for _, skill in sorted(cited.items()):
            then = audited.get(skill.path)
            was_added = then is None and not keys.isdisjoint(skill.roots)
            if was_added or (then and not has_hash(skill, then.hash)):
                message = f"It was {'edited' if then else 'added'} since the last audit, and was compared as it is now."
                yield Problem(path=skill.path, code="changed-since-audit", message=message)
