"""skillfolio report"""

from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.report.decisions import print_broken
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted, printable

_MEGABYTE = 1_000_000


def report(
    html: Annotated[
        Path, typer.Option("--html", metavar="FILE", readable=False, help="The page to write, outside every root.")
    ],
    run: options.RunFlag = None,
    max_text: Annotated[
        int,
        typer.Option("--max-text", metavar="MB", min=0, help="How much text of compared skills the page may hold."),
    ] = 4,
    check: Annotated[bool, typer.Option("--check/--no-check", help="Give each skill's findings.")] = True,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Write an audit as one page that works offline and can be sent to others."""
    # Help imports this module, and needs none of these.
    from skillfolio.orchestrator.dossier import Dossier
    from skillfolio.report.html.page import PAGE_START, build_page
    from skillfolio.workbench.files import write_atomically
    from skillfolio.workbench.outputs import require_replaceable

    settings = shell.read_settings()
    opened = shell.open_workbench(workbench, settings)
    with shell.progress_on_long_work() as progress:
        dossier = Dossier(opened, opened.load_run(run), settings)
        path = dossier.destination(html)
        require_replaceable(path, PAGE_START, "a report that skillfolio wrote", "--html")
        page = build_page(dossier, max_text * _MEGABYTE, check=check, progress=progress)
    try:
        write_atomically(path, page.content)
    except OSError as error:
        cause = f"{to_text(path)} cannot be written ({error.strerror})."
        raise SkillfolioError(cause, "Pass --html with another path.") from None
    if as_json:
        from skillfolio.report.report_json import report_json

        shell.print_json(report_json(page, path, dossier))
        return
    counts = page.counts
    holds = f"{counted(counts['skills'], 'skill')}, {counted(counts['open_proposals'], 'open proposal')}"
    print(f"Wrote {printable(to_text(path))}: {holds}, {len(page.content) / _MEGABYTE:.1f} MB.")
    print_broken(dossier.findings.ledger, Screen())
    if counts["texts_left_out"] and max_text:
        left_out = counted(counts["texts_left_out"], "compared skill")
        print(f"The text of {left_out} is left out, of the last proposals first. Raise --max-text to include it.")
