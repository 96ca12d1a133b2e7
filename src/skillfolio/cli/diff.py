"""skillfolio diff"""

from typing import Annotated

import typer

from skillfolio.audit.history.diffs import diff_skill
from skillfolio.audit.history.timeline import Timeline
from skillfolio.audit.history.view import print_comparison, print_versions
from skillfolio.cli import common, options
from skillfolio.output.screen import Screen


def diff(
    skill: Annotated[
        str | None, typer.Argument(help="An id, name or folder. Without one, every skill that has just changed.")
    ] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Show the changes since this run.")] = None,
    stat: Annotated[bool, typer.Option("--stat", help="Print one line for each skill.")] = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the latest change inside a skill, or all changes since a run. Secrets are masked."""
    opened = common.open_workbench(workbench, common.read_settings())
    timeline = Timeline(opened)
    path = None if skill is None else timeline.find(skill)
    comparisons = [timeline.compare(path, run)] if path else timeline.compare_all(run)
    diffs = [(entry, diff_skill(entry.was, entry.now, opened)) for entry in comparisons if entry.differs]
    if as_json:
        from skillfolio.audit.history.output import diff_json

        common.print_json(diff_json(diffs))
        return
    screen = Screen()
    for comparison, files in diffs:
        print_comparison(comparison, files, screen, stat=stat)
    if not diffs and run:
        screen.line(f"Nothing has changed since the run {run}.")
    elif not diffs and path:
        screen.line(f"{comparisons[0].id} has not changed in the history.")
    elif not diffs:
        screen.line("No skill has changed in or since the last audit. Name a skill to see its latest change.")
    if path and not stat:
        print_versions(timeline.versions[path], comparisons[0].run, screen)
