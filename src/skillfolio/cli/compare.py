"""skillfolio compare"""

from typing import Annotated

import typer

from skillfolio.audit import comparison
from skillfolio.audit.evidence_view import print_evidence, print_unknowns
from skillfolio.audit.scope import Selection
from skillfolio.cli import common, options
from skillfolio.contracts.paths import to_text
from skillfolio.output.screen import Screen

_Skill = Annotated[str, typer.Argument(help="A skill's folder, or its id or name in the last audit.")]


def compare(
    a: _Skill,
    b: _Skill,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show two skills side by side, and how they relate."""
    settings = common.read_settings()
    folders = [comparison.skill_folder(entry, common.open_workbench(workbench, settings)) for entry in (a, b)]
    with common.progress_on_long_work() as progress:
        findings, evidence = comparison.compare(Selection(folders, (), allow_link_root or (), settings), progress)
    first = evidence.a if to_text(folders[0]) in findings.skills[evidence.a].locations else evidence.b
    if as_json:
        from skillfolio.audit.output import compare_json

        common.print_json(compare_json(evidence, findings, first))
    else:
        print_evidence(evidence, findings, Screen(), first)
        print_unknowns(first, findings, Screen())
