"""skillfolio wiki"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.contracts.failures import ExitCode
from skillfolio.orchestrator.wiki import check_wiki, sync_wiki
from skillfolio.report.screen import Screen
from skillfolio.report.wiki import print_check, print_sync
from skillfolio.workbench.settings import real_path


def wiki(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", readable=False, help="The wiki. Only DIR/_staging is written.")
    ],
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a page is stale.")] = False,
    all_skills: options.AllSkills = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage Markdown pages of the last accepted audit and your decisions, for GitHub, Obsidian or MkDocs."""
    settings = shell.read_settings(wiki_all_skills=all_skills)
    opened = shell.open_workbench(workbench, settings)
    with shell.progress_on_long_work() as progress:
        real = real_path(folder)
        sync = check_wiki(real, opened, settings) if check else sync_wiki(real, opened, settings, progress)
    stale = check and sync.changes.any
    if as_json:
        from skillfolio.report.wiki_json import wiki_json

        shell.print_json(wiki_json(sync, check=check, stale=stale))
    elif check:
        print_check(sync, Screen(), shell.command_line(f"wiki {shlex.quote(str(folder))}", workbench))
    else:
        print_sync(sync, Screen())
    raise typer.Exit(ExitCode.GATE_FAILED if stale else ExitCode.OK)
