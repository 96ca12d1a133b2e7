"""skillfolio audit"""

from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from skillfolio.audit.inventory import AuditRequest
from skillfolio.audit.run import run_audit
from skillfolio.audit.scope import Selection
from skillfolio.cli import common, options, reviewer_flags
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.run import FailOn, Mode
from skillfolio.providers.exports import as_folders
from skillfolio.workbench.settings import real_path

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def audit(
    roots: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="ROOT",
            readable=False,
            help="Folders or zips of skills. By default, those of every agent on this machine.",
        ),
    ] = None,
    provider: options.Providers = None,
    mode: options.ModeFlag = Mode.DAILY,
    pair_budget: options.PairBudget = None,
    previous: options.Previous = None,
    wiki: options.Wiki = None,
    allow_link_root: options.LinkRoots = None,
    accept_removals: options.AcceptRemovals = False,
    usage: options.UsageFlag = False,
    all_skills: options.AllSkills = False,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
    fail_on: Annotated[
        list[FailOn] | None,
        typer.Option(
            "--fail-on",
            case_sensitive=False,
            help="Exit 1 on an open alert (risk), or if a proposal needs action and has no decision (new), or none "
            "that still applies (open). May be repeated.",
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option("--base", metavar="REF", help="Report only what the working tree changes from this commit."),
    ] = None,
    output_format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="markdown is one comment for a pull request.")
    ] = Format.TEXT,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print nothing unless there is something to do.")
    ] = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    packets: reviewer_flags.Packets = None,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Inventory skills, show what changed, and propose what to do. It never changes a skill."""
    if as_json and output_format is Format.MARKDOWN:
        raise SkillfolioError("--json and --format markdown are two formats.", "Give one of them.")
    settings = common.read_settings(wiki_all_skills=all_skills)
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    if base is not None and (previous or wiki or asking):
        raise SkillfolioError(
            "--base keeps no run, so it takes no --previous, --wiki or reviewer.", "Drop one of them."
        )
    opened = common.open_workbench(workbench, settings)
    asked: list[Consultation] = []
    with as_folders(roots or (), same_place=True) as folders:
        if asking:
            asking.require_outside(folders)
        request = AuditRequest(
            Selection(list(folders), provider or (), allow_link_root or (), settings),
            mode=mode,
            pair_budget=settings.pair_budget if pair_budget is None else pair_budget,
            previous=previous,
            wiki=real_path(wiki) if wiki else None,
            accept_removals=accept_removals,
            usage=usage,
            fail_on=frozenset(fail_on or ()),
            consult=(lambda found: asked.append(asking.on_pairs(found, opened, widen=True))) if asking else None,
        )
        with nullcontext(lambda _: None) if quiet else common.progress_on_long_work() as progress:
            if base is None:
                results = run_audit(request, opened, progress)
            else:
                from skillfolio.audit.base import audit_against

                results = audit_against(base, request, opened, progress)
    consultation = next(iter(asked), None)
    if as_json or output_format is Format.JSON:
        from skillfolio.audit.output import audit_json

        common.print_json(audit_json(results, consultation))
    elif quiet and not results.needs_owner:
        pass
    elif output_format is Format.MARKDOWN:
        from skillfolio.audit.markdown import markdown_of

        print(markdown_of(results), end="")
    else:
        # A scheduled run with --json is spared the terminal's library.
        from skillfolio.audit.agents_view import print_agents_in_trouble
        from skillfolio.audit.view import print_audit
        from skillfolio.output.screen import Screen

        command = partial(common.command_line, workbench_flag=workbench)
        if base is None:
            print_agents_in_trouble(results.scope, Screen(), command)
        print_audit(results, Screen(), command)
        reviewer_flags.print_opinions(consultation)
    raise typer.Exit(results.exit_code)
