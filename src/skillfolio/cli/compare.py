"""skillfolio compare"""

from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.contracts.paths import to_text
from skillfolio.orchestrator import comparison
from skillfolio.orchestrator.scope import Selection
from skillfolio.report.evidence_screen import print_evidence, print_unknowns
from skillfolio.report.screen import Screen

_Skill = Annotated[str, typer.Argument(help="A skill's folder, or its id or name in the last audit.")]


def compare(
    a: _Skill,
    b: _Skill,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show two skills side by side, and how they relate."""
    settings = shell.read_settings()
    folders = [comparison.skill_folder(one, shell.open_workbench(workbench, settings)) for one in (a, b)]
    with shell.progress_on_long_work() as progress:
        findings, evidence = comparison.compare(Selection(folders, (), allow_link_root or (), settings), progress)
    first = evidence.a if to_text(folders[0]) in findings.skills[evidence.a].locations else evidence.b
    if as_json:
        from skillfolio.report.compare_json import compare_json

        shell.print_json(compare_json(evidence, findings, first))
    else:
        print_evidence(evidence, findings, Screen(), first)
        print_unknowns(first, findings, Screen())
