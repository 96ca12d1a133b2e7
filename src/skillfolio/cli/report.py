"""skillfolio report"""

from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import common, options
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.decisions.view import print_broken
from skillfolio.output.screen import Screen
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, listed, printable, without_home

_MEGABYTE = 1_000_000
_MOST_ROOTS = 12


def report(
    html: Annotated[
        Path, typer.Option("--html", metavar="FILE", readable=False, help="The page to write, outside every root.")
    ],
    run: options.RunFlag = None,
    max_text: Annotated[
        int,
        typer.Option("--max-text", metavar="MB", min=0, help="The maximum size of skill text in the page."),
    ] = 16,
    check: Annotated[bool, typer.Option("--check/--no-check", help="Include the findings of `check`.")] = True,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Write an audit as one page that works offline and can be sent to others."""
    # Help imports this module, and needs none of these.
    from skillfolio.audit.checkout import changed_since_audit
    from skillfolio.html_report.page import PAGE_START, build_page
    from skillfolio.html_report.report_data import ReportData
    from skillfolio.workbench.files import require_replaceable, write_atomically

    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    with common.progress_on_long_work() as progress:
        report_data = ReportData(opened, opened.load_run(run), settings)
        path = report_data.destination(html)
        require_replaceable(path, PAGE_START, "a report that skillfolio wrote", "--html")
        page = build_page(report_data, max_text * _MEGABYTE, check=check, progress=progress)
    try:
        write_atomically(path, page.content)
    except OSError as error:
        cause = f"{to_text(path)} cannot be written ({error.strerror})."
        raise SkillfolioError(cause, "Pass --html with another path.") from None
    if as_json:
        from skillfolio.html_report.output import report_json

        common.print_json(report_json(page, path, report_data))
        return
    counts = page.counts
    holds = f"{counted(counts['skills'], 'skill')}, {counted(counts['open_proposals'], 'open proposal')}"
    print(f"Wrote {printable(to_text(path))}: {holds}, {len(page.content) / _MEGABYTE:.1f} MB.")
    roots = report_data.findings.manifest.scope.roots
    named = [f"{root.label} ({without_home(root.path)})" for root in roots if not root.retired]
    print(printable(redact(f"It covers {listed(named, _MOST_ROOTS)}.")))
    if report_data.later:
        Screen().paragraph((report_data.later.warning, "yellow"))
    if report_data.outdated:
        remedy = "The page is out of date. Run `skillfolio audit`, and write it again."
        Screen().paragraph((f"{changed_since_audit(report_data.outdated)} {remedy}", "yellow"))
    print_broken(report_data.findings.ledger, Screen())
    if counts["texts_left_out"] and max_text:
        left_out = counted(counts["texts_left_out"], "compared skill")
        print(f"The text of {left_out} is left out, of the last proposals first. Raise --max-text to include it.")
