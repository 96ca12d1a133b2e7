"""Compare before and after on a scratch copy of the roots: the static check, and the owner's evals."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.known_findings import suppress
from skillfolio.checks.static.results import Finding
from skillfolio.checks.static.run import check_skills
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import to_text
from skillfolio.migration import transaction
from skillfolio.migration.plan import Loss, PlanKind
from skillfolio.migration.planner.planned_files import folder_of, under
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import PathFilter, Remarks, entry_among, list_package
from skillfolio.workbench.settings import Settings
from skillfolio.workers.programs import Finished, run_program


class StagedCopy(NamedTuple):
    """Every path keeps its place under `top`, so that relative links lead where they did."""

    top: Path
    work: Workspace

    def of(self, path: Path) -> Path:
        return self.top.joinpath(*path.parts[1:])

    def rehearse(self) -> None:
        draft, copies = self.work.draft, {root: self.of(root) for root in self.work.roots}
        if unfit := transaction.rehearse(draft.change_set(), draft.contents, copies):
            cause = f"On a staged copy, {to_text(unfit[0].relative_to(self.top))} could not be written as planned."
            raise StageFailure(Failure.REGRESSION_DETECTED, cause, "Plan again while no skill is being edited.")


@contextmanager
def staged(work: Workspace, touched: Collection[Path] | None) -> Iterator[StagedCopy]:
    """What is not touched is only linked. With None all is copied, for a program that might write."""
    with tempfile.TemporaryDirectory(prefix="skillfolio-stage-") as folder:
        stage = StagedCopy(Path(os.path.realpath(folder)), work)
        whole = set(work.roots if touched is None else touched)
        on_the_way = {parent for path in whole for parent in path.parents}
        for root in work.roots:
            if not any(under(root, other) for other in work.roots if other != root):
                stage.of(root).parent.mkdir(parents=True, exist_ok=True)
                _lay_out(stage, root, whole, on_the_way)
        yield stage


def _lay_out(stage: StagedCopy, path: Path, whole: set[Path], on_the_way: set[Path]) -> None:
    copy = stage.of(path)
    if path.is_symlink():
        copy.symlink_to(os.readlink(path))
    elif path in whole and path.is_dir():
        shutil.copytree(path, copy, symlinks=True, copy_function=_copy_if_regular)
    elif path in whole:
        shutil.copy2(path, copy)
    elif path in on_the_way:
        copy.mkdir()
        for child in path.iterdir():
            _lay_out(stage, child, whole, on_the_way)
    else:
        copy.symlink_to(path)


def _copy_if_regular(source: str, copy: str) -> None:
    if os.path.isfile(source):
        shutil.copy2(source, copy)


class CheckTrial(NamedTuple):
    hash: str
    errors: list[Finding]


def edited_skills(work: Workspace) -> list[SkillRecord]:
    """Those that are written in and are still there afterwards."""
    by_folder = {folder_of(skill): skill for skill in work.allowed.findings.skills.values()}
    gone = {move.skill.id for move in work.moves if work.kind.removes}
    written = (write.location for write in work.draft.change_set().writes)
    holders = (
        next((by_folder[other] for other in (path, *path.parents) if other in by_folder), None) for path in written
    )
    edited = {skill.id: skill for skill in holders if skill and skill.id not in gone}
    return [edited[entry] for entry in sorted(edited)]


def try_check(work: Workspace, edited: Sequence[SkillRecord], settings: Settings) -> tuple[list[Loss], dict[str, str]]:
    """The new errors, and by its folder the hash that each edited skill will have."""
    skills = work.allowed.findings.skills
    # An error that comes along with another skill's text is not new.
    donors: dict[str, list[SkillRecord]] = {skill.id: [] for skill in edited}
    for move in work.moves if work.kind.edits_keeper or work.kind is PlanKind.SYNC else ():
        giver, taker = (move.keeper, move.skill) if work.kind is PlanKind.SYNC else (move.skill, move.keeper)
        donors.get(taker.id, []).append(skills[giver.id])
    before = [*edited, *(donor for found in donors.values() for donor in found)]
    touched = {*map(folder_of, before), *(write.location for write in work.draft.change_set().writes)}
    with staged(work, touched) as stage:
        old = _check(stage, before, settings)
        stage.rehearse()
        new = _check(stage, edited, settings)
    losses = [
        loss
        for skill in edited
        for loss in _new_errors(skill, [old[record.id] for record in (skill, *donors[skill.id])], new[skill.id])
    ]
    return losses, {skill.path: new[skill.id].hash for skill in edited}


def _check(stage: StagedCopy, skills: Iterable[SkillRecord], settings: Settings) -> dict[str, CheckTrial]:
    scope = stage.work.scope
    path_filter = PathFilter(scope.model_copy(update={"link_roots": (*scope.link_roots, to_text(stage.top))}))
    found = {}
    for skill in skills:
        folder, remarks = str(stage.of(folder_of(skill))), Remarks()
        files = list_package(folder, path_filter, remarks).files
        found[skill.id] = Found(folder, entry_among(files) or skill.entry, files, True)
    reports = suppress(check_skills(list(found.values()), neighbours=False), settings.suppress) if found else []
    return {
        skill: CheckTrial(report.hash, [finding for finding in report.findings if finding.severity is Severity.ERROR])
        for skill, report in zip(found, reports, strict=True)
    }


def _new_errors(skill: SkillRecord, before: list[CheckTrial], after: CheckTrial) -> Iterator[Loss]:
    """By count, since a moved error may be worded anew."""
    old = [error for trial in before for error in trial.errors]
    grown = Counter(error.code for error in after.errors) - Counter(error.code for error in old)
    seen = {(error.code, error.message) for error in old}
    for error in sorted(after.errors, key=lambda error: (error.code, error.message) in seen):
        if grown[error.code] > 0:
            grown[error.code] -= 1
            detail = f"{error.place.file}:{error.place.line or 1}: {error.message}"
            yield Loss(kind="check", skill=skill.id, what=error.code, detail=detail, blocking=True)


def try_evals(work: Workspace, argv: Sequence[str], settings: Settings) -> list[Loss]:
    """A command that fails before the change too proves nothing about it, and so blocks as well."""
    old, new = (_run_evals(work, argv, state, settings.stage_timeout_seconds) for state in ("old", "new"))
    if new.ok:
        return []
    said = redact(new.stderr.strip() or new.stdout.strip()).rpartition("\n")[2]
    earlier = "it passes before" if old.ok else "it fails before too, so it shows nothing"
    detail = f"After the change it {new.fault or f'ends with status {new.status}'}; {earlier}. {said}".strip()
    return [Loss(kind="eval", skill="", what=os.path.basename(argv[0]), detail=detail, blocking=True)]


def _run_evals(work: Workspace, argv: Sequence[str], state: str, timeout: float) -> Finished:
    home: Path = next(root for root in work.roots if under(work.keepers[0].folder, root))
    with staged(work, None) as stage:
        if state == "new":
            stage.rehearse()
        variables = {
            "SKILLFOLIO_STATE": state,
            "SKILLFOLIO_ROOTS": os.pathsep.join(str(stage.of(root)) for root in work.roots),
            "SKILLFOLIO_KEEPERS": os.pathsep.join(str(stage.of(keeper.folder)) for keeper in work.keepers),
        }
        return run_program(argv, timeout=timeout, cwd=stage.of(home), env=os.environ | variables)
