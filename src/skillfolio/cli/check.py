"""skillfolio check"""

import json
import shlex
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skillfolio.checks.locate import folder_of, holder_of, scope_of
from skillfolio.checks.static.known_findings import (
    against_baseline,
    likely_typos,
    read_baseline,
    require_known_codes,
    suppress,
    write_baseline,
)
from skillfolio.checks.static.results import CheckOutcome, FailOnSeverity
from skillfolio.checks.static.rule_set import Surface
from skillfolio.checks.static.run import check_skills
from skillfolio.cli import common, edit_hook, options, reviewer_flags
from skillfolio.contracts.failures import ExitCode, SkillfolioError
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.secrets.redaction import redact_json
from skillfolio.skill.discovery import Discovery, discover
from skillfolio.skill.folders import PathFilter
from skillfolio.workbench.settings import Settings, own_settings, project_file, real_path

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH", readable=False, help="Skills, folders of skills, or files in a skill. By default, here."
        ),
    ] = None,
    surface: Annotated[
        Surface, typer.Option("--surface", case_sensitive=False, help="Where the skill is to run.")
    ] = Surface.CLAUDE_CODE,
    form: Annotated[Format, typer.Option("--format", case_sensitive=False, help="The output format.")] = Format.TEXT,
    everything: Annotated[bool, typer.Option("--all", help="List every finding.")] = False,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="CODE", help="List this rule's findings. This does not change the exit code."),
    ] = None,
    fail_on: Annotated[
        FailOnSeverity,
        typer.Option("--fail-on", case_sensitive=False, help="Also fail on any new error, or any warning."),
    ] = FailOnSeverity.GATE,
    baseline: Annotated[
        Path | None,
        typer.Option("--baseline", metavar="FILE", help="A file of known findings, which do not fail the check."),
    ] = None,
    new_baseline: Annotated[
        Path | None, typer.Option("--write-baseline", metavar="FILE", help="Record today's findings as known.")
    ] = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Treat the paths as changed files, and ignore those outside a skill.")
    ] = False,
    hook: Annotated[
        bool, typer.Option("--hook", help="Act as Claude Code's PostToolUse hook, on the file that it has edited.")
    ] = False,
    allow_link_root: options.LinkRoots = None,
    workbench: Annotated[
        Path | None, typer.Option("--workbench", metavar="DIR", help="Where a reviewer's opinions are kept.")
    ] = None,
    as_json: options.AsJson = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    packets: reviewer_flags.Packets = None,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Check skills for defects and dangers. A skill fails if it scores under 70, or has a secret or harmful content."""
    if hook and (reviewer is not None or second_opinion or packets is not None):
        raise SkillfolioError("The edit hook asks no reviewer.", "Leave out --hook, or the reviewer's flags.")
    given = edit_hook.edited_files() if hook else paths or ([] if changed else [Path()])
    if hook or changed:
        given = [holder for path in given if (holder := holder_of(path))]
    if hook and not given:
        return
    settings = _owners_settings()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    require_known_codes([*(suppression.code for suppression in settings.suppress), *(only or ())])
    baseline = new_baseline or baseline or (Path(settings.baseline) if settings.baseline else None)
    known = read_baseline(baseline) if baseline and not new_baseline else None
    scope = scope_of(given, settings, allow_link_root or [])
    found = discover(scope, ())
    outcome = _outcome(given, scope, found, settings, surface, fail_on)
    if new_baseline:
        _require_outside_skills(new_baseline, outcome)
        write_baseline(real_path(new_baseline), outcome.reports)
        known = read_baseline(new_baseline)
    if known is not None:
        outcome = replace(outcome, reports=against_baseline(outcome.reports, known))
    if hook:
        edit_hook.answer(outcome)
    consultation = asking.on_areas(outcome.reports, scope, found, workbench) if asking else None
    if as_json or form is not Format.TEXT:
        _print_for_programs(outcome, Format.JSON if as_json else form, consultation)
    else:
        _print_text(outcome, given, surface, everything=everything, only=only or [])
        reviewer_flags.print_opinions(consultation)
    raise typer.Exit(ExitCode.OK if outcome.passed else ExitCode.GATE_FAILED)


def _owners_settings() -> Settings:
    """Never a file in a skill, by which it could exclude its own files and suppress its own findings."""
    if (file := project_file(Path.cwd())) and holder_of(file):
        common.warn(f"{to_text(file)} is part of a skill, and is ignored. Keep settings outside the skills.")
        return own_settings()
    return common.read_settings()


def _outcome(
    paths: list[Path], scope: Scope, found: Discovery, settings: Settings, surface: Surface, fail_on: FailOnSeverity
) -> CheckOutcome:
    problems = tuple(found.remarks.problems)
    if paths and not found.skills and not any(problem.blocking for problem in problems):
        places = ", ".join(to_text(folder_of(path)) for path in paths[:3])
        raise SkillfolioError(f"Found no SKILL.md in or under {places}.", "Give a skill's folder, or a folder of them.")
    with common.progress_on_long_work() as progress:
        progress(f"Checking {len(found.skills):,} skills")
        skills = [found.skills[folder] for folder in sorted(found.skills)]
        reports = check_skills(skills, surface, excluded=PathFilter(scope).excludes)
    for line in likely_typos(settings.suppress, [report.path for report in reports]):
        common.warn(line)
    of_the_workbench = set(scope.exclude) - set(settings.exclude)
    excluded = sum(
        skipped.reason == "excluded" and skipped.path not in of_the_workbench for skipped in found.remarks.skipped
    )
    return CheckOutcome(suppress(reports, settings.suppress), surface, problems, excluded, fail_on)


def _require_outside_skills(file: Path, outcome: CheckOutcome) -> None:
    for report in outcome.reports:
        if is_within(to_text(real_path(file)), report.path):
            raise SkillfolioError(f"{file} would lie in the skill {report.path}.", "Keep the baseline outside it.")


def _print_for_programs(outcome: CheckOutcome, form: Format, consultation: "Consultation | None") -> None:
    if form is Format.JSON:
        from skillfolio.checks.static.output import check_json

        common.print_json(check_json(outcome, consultation))
        return
    # These formats are for findings, which an opinion is not.
    reviewer_flags.print_opinions(consultation, errors=True)
    if form is Format.SARIF:
        from skillfolio.checks.static.ci_formats import check_sarif

        sarif = json.dumps(check_sarif(outcome, Path.cwd()), indent=1)
        print(redact_json(sarif.encode()).decode())
    else:
        from skillfolio.checks.static.ci_formats import check_github

        print(*check_github(outcome, Path.cwd()), sep="\n")


def _print_text(
    outcome: CheckOutcome, paths: list[Path], surface: Surface, *, everything: bool, only: list[str]
) -> None:
    from skillfolio.checks.static.view import CheckScreen
    from skillfolio.output.screen import Screen

    def command(name: str, flags: str) -> str:
        words = [name, *(shlex.quote(to_text(path)) for path in dict.fromkeys(paths)), flags]
        if name == "check" and surface is not Surface.CLAUDE_CODE:
            words.append(f"--surface {surface}")
        return common.command_line(" ".join(filter(None, words)), None)

    CheckScreen(outcome, Screen(), Path.cwd(), command).print(everything=everything, only=only)
