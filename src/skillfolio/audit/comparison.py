"""Two skills through the same stages as an audit, in a workbench that is thrown away."""

import os
import tempfile
from pathlib import Path

from skillfolio.audit.analysis import StaleSources, analyse
from skillfolio.audit.layout import check_layout
from skillfolio.audit.scope import Selection, pin
from skillfolio.audit.stage_runner import Progress, working_in
from skillfolio.contracts.analysis import Edge
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.jobs import BoundaryOptions, InventoryOptions, SimilarityOptions
from skillfolio.contracts.paths import as_on_disk, composed, from_text, to_text
from skillfolio.contracts.skill_ids import endings_of
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.skill.folders import entry_among, is_skill
from skillfolio.text.display import listed
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.workbench import Workbench


def skill_folder(reference: str, workbench: Workbench) -> Path:
    """A skill by its folder or its SKILL.md, or by its id, its name or the end of its path in the last accepted run."""
    path = Path(os.path.expanduser(as_on_disk(reference)))
    if os.path.lexists(path):
        folder = real_path(path.parent if path.is_file() and entry_among([path.name]) else path)
        if not is_skill(str(folder)):
            raise SkillfolioError(f"{folder} holds no SKILL.md that can be read.", "Give the folder of one skill.")
        return folder
    run = workbench.pointers().current_run()
    known = workbench.store.get(workbench.load_run(run).artifacts["manifest"], Manifest).skills if run else ()
    typed = composed(to_text(reference))
    matches = (
        [skill for skill in known if skill.id == to_text(reference)]
        or [skill for skill in known if composed(skill.id) == typed]
        or [skill for skill in known if composed(skill.name) == typed]
        or [skill for skill in known if typed in map(composed, endings_of(skill.id))]
    )
    if len(matches) != 1:
        fault = (
            f"{reference} could be {listed([skill.id for skill in matches])}"
            if matches
            else f"{reference} does not exist"
        )
        raise SkillfolioError(f"{fault}.", "Give a skill's folder, or its id in the last audit.")
    return Path(from_text(matches[0].path))


def _whole_skill(folder: Path, manifest: Manifest) -> SkillRecord:
    for skill in manifest.skills:
        if to_text(folder) in skill.locations and skill.state != "partial":
            return skill
    problem = next((problem for problem in manifest.problems if problem.blocking), None)
    cause = f"{folder} could not be read in full."
    raise SkillfolioError(
        cause, f"{problem.path}: {problem.message}" if problem else "Check `exclude` in the settings."
    )


def compare(selection: Selection, progress: Progress) -> tuple[VerifiedAnalysis, Edge]:
    """`selection` holds the two folders. The evidence has them in either order."""
    scope = pin(selection, {}).scope
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        workbench = Workbench(real_path(folder))
        check_layout(scope, workbench.path, None)
        with working_in(workbench, selection.settings, progress) as runner:
            runner.start_ahead("inventory", "similarity")
            while True:
                inventory = runner.run(Manifest, {}, InventoryOptions(scope=scope, baselines={}))
                a, b = (_whole_skill(path, inventory.payload) for path in selection.paths)
                if a is b:
                    raise SkillfolioError(f"Both lead to {a.path}: one skill, not two copies.", "Give two skills.")
                search = SimilarityOptions(pair_budget=0, required=((a.id, b.id),))
                try:
                    reviewed = analyse(
                        runner, inventory.address, search, BoundaryOptions(explain_distinct=True), {}, fresh=True
                    )
                except StaleSources:
                    continue
                findings = VerifiedAnalysis(inventory.payload, reviewed.analysis, reviewed.verdicts)
                evidence = findings.between(a.id, b.id)
                assert evidence is not None
                return findings, evidence
