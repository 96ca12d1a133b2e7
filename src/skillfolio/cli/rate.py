"""skillfolio rate"""

import os
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.checks.locate import find_skills, folder_of
from skillfolio.checks.ratings.collection import Collection, cross_cutting, rate_collection, report_path
from skillfolio.checks.ratings.report import note_on, ratings_markdown, summary
from skillfolio.cli import common, options, reviewer_flags
from skillfolio.contracts.failures import ExitCode, RefusedLayout, SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed
from skillfolio.workbench.files import write_atomically

_FEW = 3
_DEFAULT_FILE = Path("SKILL_AUDIT.md")


def rate(
    root: Annotated[Path, typer.Argument(readable=False, help="A folder of skills, or one skill.")] = Path("skills"),
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            metavar="FILE",
            readable=False,
            help="Save the report here; - prints it. By default, SKILL_AUDIT.md for more than three skills.",
        ),
    ] = None,
    recursive: Annotated[
        bool, typer.Option("--recursive", help="Also rate the skills in folders of categories.")
    ] = False,
    today: Annotated[
        datetime | None, typer.Option("--today", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="The report's date.")
    ] = None,
    allow_link_root: options.LinkRoots = None,
    as_json: options.AsJson = False,
    workbench: options.WorkbenchFlag = None,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    packets: reviewer_flags.Packets = None,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Rate each skill for visibility, determinism and composability, with quoted evidence."""
    folder, settings = folder_of(root), common.read_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    path = report_path(output, folder) if output and str(output) != "-" else None
    with common.progress_on_long_work() as progress:
        progress("Rating the skills")
        discovery = find_skills([folder], settings, allow_link_root or ())
        collection = rate_collection(folder, discovery, recursive=recursive)
    if not (collection.skills or collection.unstructured or collection.problems):
        raise SkillfolioError(
            f"{to_text(root)} holds no skill.", "Give a folder whose subfolders each hold a SKILL.md."
        )
    consultation = None
    if asking:
        collection, consultation = asking.on_ratings(collection, discovery, workbench)
    if not output and len(collection.skills) > _FEW:
        path = _default_path(folder)
    findings = cross_cutting(collection.skills)
    directory = to_text(os.path.relpath(folder) if folder.parent.is_relative_to(Path.cwd()) else folder)
    paragraph, day = summary(collection, findings, directory), today.date() if today else date.today()
    if path:
        write_atomically(path, ratings_markdown(collection, findings, directory, day).encode())
    if as_json:
        from skillfolio.checks.ratings.output import ratings_json

        common.print_json(ratings_json(collection, findings, paragraph, day, path, consultation))
    else:
        if not path and collection.skills:
            print(ratings_markdown(collection, findings, directory, day))
        _print_summary(collection, paragraph, path)
        reviewer_flags.print_opinions(consultation)
    raise typer.Exit(ExitCode.OK if collection.complete else ExitCode.GATE_FAILED)


def _default_path(root: Path) -> Path | None:
    """The owner did not ask for this file, so a refusal costs them only the file."""
    try:
        return report_path(_DEFAULT_FILE, root)
    except RefusedLayout as refusal:
        common.warn(f"The report was not saved: {refusal}")
        return None


def _print_summary(collection: Collection, paragraph: str, saved: Path | None) -> None:
    screen = Screen()
    screen.paragraph(paragraph)
    if bare := [folder.name for folder in collection.unstructured if not folder.skills_below]:
        screen.line(f"No SKILL.md: {listed(bare, 10)}.")
    categories = [folder for folder in collection.unstructured if folder.skills_below]
    if len(categories) == 1:
        screen.line(f"{categories[0].name} is {note_on(categories[0])}.")
    elif categories:
        held = counted(sum(folder.skills_below for folder in categories), "skill")
        screen.line(
            f"{listed([folder.name for folder in categories])} are categories, of {held}:"
            " rate one, or pass --recursive."
        )
    for problem in collection.problems:
        screen.line(("Not rated: ", "yellow"), f"{problem.path}: {problem.message}")
    if saved:
        screen.line("The full report is in ", (to_text(saved), "bold"))
