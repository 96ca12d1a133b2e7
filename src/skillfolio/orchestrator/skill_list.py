"""The skills that a request is routed among, from a stored run or an inventory that is thrown away."""

import os
import tempfile
from collections.abc import Container, Iterator
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, Problem, Scope
from skillfolio.contracts.paths import from_text
from skillfolio.orchestrator.crew import Progress
from skillfolio.orchestrator.listing import Listing
from skillfolio.orchestrator.scope import NoRoots, Selection
from skillfolio.orchestrator.survey import Request, Survey
from skillfolio.orchestrator.work import working_in
from skillfolio.routing.entries import Entry, LeftOut, entries_of
from skillfolio.skill.files import read_file
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.workbench import Workbench


class SkillList(NamedTuple):
    scope: Scope
    entries: tuple[Entry, ...]
    left_out: tuple[LeftOut, ...]
    problems: tuple[Problem, ...]
    complete: bool
    # None where the skills were read just now.
    run: str | None = None


def skill_list(selection: Selection, workbench: Workbench, progress: Progress) -> SkillList:
    if not (selection.paths or selection.providers) and (run := workbench.pointers().current_run()):
        manifest = workbench.store.get(workbench.load_run(run).artifacts["manifest"], Manifest)
        edited = tuple(_edited(manifest))
        found = _listed(manifest, workbench, {one.path for one in edited})
        return found._replace(run=run, problems=(*edited, *manifest.problems))
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        scratch = Workbench(real_path(folder))
        try:
            survey = Survey(Request(selection), scratch)
        except NoRoots as error:
            error.remedy = "Name one: skillfolio route --root DIR"
            raise
        with working_in(scratch, selection.settings, progress) as crew:
            return _listed(survey.take_inventory(crew, fresh=True).payload, scratch)


def _listed(manifest: Manifest, workbench: Workbench, edited: Container[str] = ()) -> SkillList:
    if not manifest.skills:
        fault = "".join(f" {one.path}: {one.message}" for one in manifest.problems[:1])
        roots = ", ".join(root.path for root in manifest.scope.roots)
        raise SkillfolioError(f"Found no skill in {roots}.{fault}", "Pass --root with a folder that holds skills.")
    listing = Listing(manifest, workbench.store)
    left_out = {one.skill.id: one for one in listing.left_out()}
    entries = entries_of(skill for skill in manifest.skills if skill.id not in left_out)
    # The agents' words are read from the disk, and a stored run is ranked as it was.
    entries = tuple(one if one.skill.path in edited else listing.as_seen(one) for one in entries)
    return SkillList(manifest.scope, entries, tuple(left_out.values()), manifest.problems, manifest.complete)


def _edited(manifest: Manifest) -> Iterator[Problem]:
    """Whoever sharpens a description and asks again must learn that the run still holds the old one."""
    for skill in manifest.skills:
        try:
            now = read_file(skill.entry, os.path.join(from_text(skill.path), skill.entry))[0].sha256
        except OSError:
            now = None
        if not any(file.path == skill.entry and file.sha256 == now for file in skill.files):
            message = "It was edited or removed since the audit, and is ranked as it was. Audit again, or pass --root."
            yield Problem(path=skill.path, code="changed-since-audit", message=message)
