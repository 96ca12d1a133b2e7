"""Old against new on a staged copy: the static check, and the owner's own evals."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.finding import Finding
from skillfolio.checks.static.run import check_skills
from skillfolio.checks.static.suppressions import suppress
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import to_text
from skillfolio.migration.plans.packages import folder_of, under
from skillfolio.migration.plans.plan import Kind, Loss
from skillfolio.migration.plans.staging import Stage, staged
from skillfolio.migration.plans.work import Work
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import Fence, Remarks, entry_among, list_package
from skillfolio.workbench.settings import Settings
from skillfolio.workers.programs import Finished, run_program


class Checked(NamedTuple):
    hash: str
    errors: list[Finding]


def edited_skills(work: Work) -> list[SkillRecord]:
    """Those that are written in and are still there afterwards."""
    by_folder = {folder_of(skill): skill for skill in work.authority.findings.skills.values()}
    gone = {move.skill.id for move in work.moves if work.kind.removes}
    written = (write.location for write in work.draft.change_set().writes)
    holders = (next((by_folder[one] for one in (path, *path.parents) if one in by_folder), None) for path in written)
    edited = {skill.id: skill for skill in holders if skill and skill.id not in gone}
    return [edited[one] for one in sorted(edited)]


def try_check(work: Work, edited: Sequence[SkillRecord], settings: Settings) -> tuple[list[Loss], dict[str, str]]:
    """The new errors, and by its folder the hash that each edited skill will have."""
    skills = work.authority.findings.skills
    # An error that comes along with another skill's text is not new.
    donors: dict[str, list[SkillRecord]] = {skill.id: [] for skill in edited}
    for move in work.moves if work.kind.edits_keeper or work.kind is Kind.SYNC else ():
        giver, taker = (move.keeper, move.skill) if work.kind is Kind.SYNC else (move.skill, move.keeper)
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
        for loss in _new_errors(skill, [old[one.id] for one in (skill, *donors[skill.id])], new[skill.id])
    ]
    return losses, {skill.path: new[skill.id].hash for skill in edited}


def _check(stage: Stage, skills: Iterable[SkillRecord], settings: Settings) -> dict[str, Checked]:
    scope = stage.work.scope
    fence = Fence(scope.model_copy(update={"link_roots": (*scope.link_roots, to_text(stage.top))}))
    found = {}
    for skill in skills:
        folder, remarks = str(stage.of(folder_of(skill))), Remarks()
        files = list_package(folder, fence, remarks).files
        found[skill.id] = Found(folder, entry_among(files) or skill.entry, files, True)
    reports = suppress(check_skills(list(found.values()), neighbours=False), settings.suppress) if found else []
    return {
        skill: Checked(report.hash, [one for one in report.findings if one.severity is Severity.ERROR])
        for skill, report in zip(found, reports, strict=True)
    }


def _new_errors(skill: SkillRecord, before: list[Checked], after: Checked) -> Iterator[Loss]:
    """By count, since a moved error may be worded anew."""
    old = [error for one in before for error in one.errors]
    grown = Counter(error.code for error in after.errors) - Counter(error.code for error in old)
    seen = {(error.code, error.message) for error in old}
    for error in sorted(after.errors, key=lambda error: (error.code, error.message) in seen):
        if grown[error.code] > 0:
            grown[error.code] -= 1
            detail = f"{error.place.file}:{error.place.line or 1}: {error.message}"
            yield Loss(kind="check", skill=skill.id, what=error.code, detail=detail, blocking=True)


def try_evals(work: Work, argv: Sequence[str], settings: Settings) -> list[Loss]:
    """A command that fails before the change too proves nothing about it, and so blocks as well."""
    old, new = (_run_evals(work, argv, state, settings.stage_timeout_seconds) for state in ("old", "new"))
    if new.ok:
        return []
    said = redact(new.stderr.strip() or new.stdout.strip()).rpartition("\n")[2]
    earlier = "it passes before" if old.ok else "it fails before too, so it shows nothing"
    detail = f"After the change it {new.fault or f'ends with status {new.status}'}; {earlier}. {said}".strip()
    return [Loss(kind="eval", skill="", what=os.path.basename(argv[0]), detail=detail, blocking=True)]


def _run_evals(work: Work, argv: Sequence[str], state: str, timeout: float) -> Finished:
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
