"""skillfolio vet"""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode

_Path = Annotated[Path, Argument(metavar="PATH", readable=False, help="A skill, a folder of skills, or a zip.")]
_Roots = Annotated[
    list[Path] | None,
    Option(
        "--root",
        metavar="DIR",
        readable=False,
        help="A folder of installed skills. May be repeated. By default, those of the last audit, or of every agent.",
    ),
]


def vet(
    path: _Path,
    root: _Roots = None,
    provider: options.Providers = None,
    everything: Annotated[bool, Option("--all", help="Show every skill and every detail.")] = False,
    strict: Annotated[
        bool, Option("--strict", help="Also fail on a stolen request, a failed check, or an upgrade that loses text.")
    ] = False,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a skill, pack or zip against your skills before you install it. It exits 0 for new skills and upgrades."""
    # Imported here, so that no other command pays for them.
    from skillfolio.audit.scope import Selection
    from skillfolio.vet import run
    from skillfolio.vet.portfolio import owners_settings

    settings, warnings = owners_settings(Path.cwd(), path, root or ())
    for warning in warnings:
        common.warn(warning)
    selection = Selection(root or (), provider or (), allow_link_root or (), settings)
    with common.progress_on_long_work() as progress:
        vetting = run.vet(path, selection, common.open_workbench(workbench, settings), progress)
    vetting = replace(vetting, strict=strict)
    if as_json:
        from skillfolio.vet.output import vet_json

        common.print_json(vet_json(vetting))
    else:
        from skillfolio.output.screen import Screen
        from skillfolio.vet.view import VetScreen

        def command(*words: str) -> str:
            return common.command_line(shlex.join(words), None)

        VetScreen(vetting, Screen(), command, everything=everything).print()
    raise Exit(ExitCode.OK if vetting.passed else ExitCode.GATE_FAILED)
