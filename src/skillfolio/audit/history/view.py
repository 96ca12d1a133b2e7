"""`diff` on a terminal."""

from collections.abc import Sequence

from skillfolio.audit.history.diffs import FileDiff
from skillfolio.audit.history.timeline import Comparison
from skillfolio.output.screen import Screen, print_diff
from skillfolio.text.display import listed
from skillfolio.workbench.history import Version
from skillfolio.workbench.workbench import date_of


def print_comparison(comparison: Comparison, files: Sequence[FileDiff], screen: Screen, *, stat: bool) -> None:
    change = "added" if comparison.was is None else "removed" if comparison.now is None else "changed"
    if stat:
        counts = f"+{sum(file.count_of('+') for file in files):,} -{sum(file.count_of('-') for file in files):,}"
        if all(file.change == "line-endings" for file in files):
            counts = "(line endings only)"
        screen.line((change, "cyan"), f" {comparison.id}: {listed([file.path for file in files])} ", (counts, "dim"))
        return
    since = f" {change} since {date_of(comparison.run)}"
    screen.line((comparison.id, "bold"), since, (f" (run {comparison.run})", "dim"))
    for file in files:
        print_diff(file.lines, screen)


def print_versions(versions: Sequence[Version], shown: str, screen: Screen) -> None:
    if others := [version.run for version in versions if version.record and version.run != shown]:
        screen.line("Other versions, for --run:")
        for run in others:
            screen.line(run, (f" until {date_of(run)}", "dim"), indent=2)
