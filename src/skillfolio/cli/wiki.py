"""skillfolio wiki"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.audit.wiki import check_wiki, sync_wiki
from skillfolio.audit.wiki_view import print_check, print_sync
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode
from skillfolio.contracts.wiki import Layout
from skillfolio.output.screen import Screen
from skillfolio.workbench.settings import real_path


def wiki(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", readable=False, help="The wiki. Only DIR/_staging is written.")
    ],
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a page is stale.")] = False,
    layout: Annotated[
        Layout | None,
        typer.Option("--layout", help="flat is for GitHub's Wiki tab. A wiki keeps its layout; a new one has folders."),
    ] = None,
    all_skills: options.AllSkills = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Stage a catalogue of the audited skills as Markdown pages, for GitHub, Obsidian or MkDocs."""
    settings = common.read_settings(wiki_all_skills=all_skills)
    opened = common.open_workbench(workbench, settings)
    with common.progress_on_long_work() as progress:
        real = real_path(folder)
        if check:
            sync = check_wiki(real, opened, settings, layout)
        else:
            sync = sync_wiki(real, opened, settings, progress, layout=layout)
    stale = check and sync.is_stale
    if as_json:
        from skillfolio.audit.output import wiki_json

        common.print_json(wiki_json(sync, check=check, stale=stale))
    elif check:
        words = ["wiki", str(folder), *(["--layout", layout] if layout else []), *["--all-skills"] * all_skills]
        print_check(sync, Screen(), common.command_line(shlex.join(words), workbench))
    else:
        print_sync(sync, Screen())
    raise typer.Exit(ExitCode.GATE_FAILED if stale else ExitCode.OK)
