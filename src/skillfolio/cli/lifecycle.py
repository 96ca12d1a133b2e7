"""skillfolio lifecycle"""

import shlex
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.checks.lifecycle.audit import audit_lifecycle
from skillfolio.checks.lifecycle.project import open_project
from skillfolio.checks.lifecycle.schema import MAX_REVIEW_AGE_DAYS
from skillfolio.checks.lifecycle.view import print_lifecycle
from skillfolio.cli import common, options
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.output.screen import Screen
from skillfolio.workbench.settings import own_settings


def lifecycle(
    project: Annotated[Path, typer.Argument(readable=False, help="The folder that holds the roots.")] = Path(),
    canonical: Annotated[
        Path | None,
        typer.Option(
            "--canonical",
            metavar="DIR",
            readable=False,
            help="The folder where skills are edited, relative to PROJECT. By default, .gzkit/skills.",
        ),
    ] = None,
    mirrors: Annotated[
        list[Path] | None,
        typer.Option(
            "--mirror",
            metavar="DIR",
            readable=False,
            help="A mirror folder. May be repeated. By default, .agents/skills, .claude/skills and .github/skills.",
        ),
    ] = None,
    no_mirrors: Annotated[bool, typer.Option("--no-mirrors", help="Audit the canonical root alone.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    max_review_age_days: Annotated[
        int,
        typer.Option(
            "--max-review-age-days",
            min=1,
            metavar="N",
            help="Fail a skill whose last_reviewed is more than N days old.",
        ),
    ] = MAX_REVIEW_AGE_DAYS,
    today: Annotated[
        datetime | None,
        typer.Option("--today", formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Use this date as today."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Check each skill's lifecycle fields and review age, and that the mirrors match."""
    if no_mirrors and mirrors:
        raise SkillfolioError("--mirror and --no-mirrors contradict each other.", "Pass one of them.")
    # Of the settings, only the limits bear on this audit.
    own_settings()
    opened = open_project(project, canonical, () if no_mirrors else mirrors or None)
    audit = audit_lifecycle(opened, today.date() if today else date.today(), max_review_age_days)
    if as_json:
        from skillfolio.checks.lifecycle.output import lifecycle_json

        common.print_json(lifecycle_json(audit, strict=strict))
    else:
        words = ["fix", str(project), "--mirrors", *(["--canonical", str(canonical)] if canonical else [])]
        words += [word for mirror in mirrors or () for word in ("--mirror", str(mirror))]
        print_lifecycle(audit, Screen(), strict=strict, fix_command=common.command_line(shlex.join(words), None))
    raise typer.Exit(ExitCode.OK if audit.passes(strict=strict) else ExitCode.GATE_FAILED)
