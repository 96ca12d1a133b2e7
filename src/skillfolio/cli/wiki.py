"""skillfolio wiki"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.audit.wiki import check_wiki, sync_wiki
from skillfolio.audit.wiki_view import print_check, print_sync
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode
from skillfolio.output.screen import Screen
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
    settings = common.read_settings(wiki_all_skills=all_skills)
    opened = common.open_workbench(workbench, settings)
    with common.progress_on_long_work() as progress:
        real = real_path(folder)
        sync = check_wiki(real, opened, settings) if check else sync_wiki(real, opened, settings, progress)
    stale = check and sync.changes.any
    if as_json:
        from skillfolio.audit.output import wiki_json

        common.print_json(wiki_json(sync, check=check, stale=stale))
    elif check:
        print_check(sync, Screen(), common.command_line(f"wiki {shlex.quote(str(folder))}", workbench))
    else:
        print_sync(sync, Screen())
    raise typer.Exit(ExitCode.GATE_FAILED if stale else ExitCode.OK)
