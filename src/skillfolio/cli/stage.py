"""skillfolio stage"""

import sys
from typing import Annotated

import typer

from skillfolio.audit.inventory import AuditRequest
from skillfolio.audit.scope import Selection
from skillfolio.audit.single_stage import Made, StageName, run_stage
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.output.screen import Screen
from skillfolio.workbench.settings import real_path

_MOST_FAULTS = 20


def stage(
    name: Annotated[
        StageName, typer.Argument(case_sensitive=False, metavar="NAME", help=f"One of {', '.join(StageName)}.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[INPUT]...",
            help="Roots, for inventory and delta. For other stages, an artifact file or a run; by default the newest.",
        ),
    ] = None,
    provider: options.Providers = None,
    pair_budget: options.PairBudget = None,
    previous: options.Previous = None,
    wiki: options.Wiki = None,
    allow_link_root: options.LinkRoots = None,
    accept_removals: options.AcceptRemovals = False,
    all_skills: options.AllSkills = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Run a single stage of the audit. Its output is stored, but the baseline is not updated."""
    settings = common.read_settings(wiki_all_skills=all_skills)
    request = AuditRequest(
        Selection((), provider or (), allow_link_root or (), settings),
        pair_budget=settings.pair_budget if pair_budget is None else pair_budget,
        previous=previous,
        wiki=real_path(wiki) if wiki else None,
        accept_removals=accept_removals,
    )
    opened = common.open_workbench(workbench, settings)
    with common.progress_on_long_work() as progress:
        made = run_stage(name, inputs or (), request, opened, progress)
    # The stored bytes, which match their hash. StageOutput describes them.
    data = opened.store.read_bytes(made.address)
    if as_json:
        sys.stdout.buffer.write(data + b"\n")
    else:
        # The path that is printed leads to the whole artifact, and never to an index of parts.
        opened.store.put_bytes(data)
        _print_summary(made, to_text(opened.store.path(made.address)))
    raise typer.Exit(ExitCode.OK if made.passed else ExitCode.GATE_FAILED)


def _print_summary(made: Made, path: str) -> None:
    payload, screen = made.payload, Screen()
    sizes = [
        f"{len(value):,} {name.replace('_', ' ')}"
        for name, value in payload
        if isinstance(value, tuple | dict) and name != "unavailable"
    ]
    screen.line((payload.kind, "bold"), f": {', '.join(sizes)}")
    faults = (
        [f"{problem.path}: {problem.message}" for problem in payload.problems if problem.blocking]
        if isinstance(payload, Manifest)
        else []
    )
    if isinstance(payload, Verdicts):
        faults = [
            f"{objection.outcome} {' and '.join(objection.about[:2])}: {objection.reason}"
            for objection in payload.objections
        ]
    for fault in faults[:_MOST_FAULTS]:
        screen.line(fault, indent=2)
    screen.line(path)
