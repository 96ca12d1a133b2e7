"""skillfolio decide"""

from datetime import datetime
from typing import Annotated

import typer

from skillfolio.cli import options, shell
from skillfolio.contracts.decisions import Answer
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.orchestrator.deciding import Desk, Ruling
from skillfolio.orchestrator.keepers import named_keeper
from skillfolio.report.decisions import next_step, print_recorded
from skillfolio.report.screen import Screen


def decide(
    proposal: Annotated[str, typer.Argument(help="A proposal's id, or its beginning.")],
    decision: Annotated[Answer, typer.Option("--decision", case_sensitive=False, help="Your answer.")],
    rationale: Annotated[str, typer.Option("--rationale", metavar="TEXT", help="Why, for whoever reads it later.")],
    keep: Annotated[
        str | None,
        typer.Option("--keep", metavar="ID", help="The skill or pack that stays, by id, name or path."),
    ] = None,
    owner: options.Owner = None,
    until: Annotated[
        datetime | None,
        typer.Option("--until", metavar="DATE", formats=["%Y-%m-%d"], help="Raise a deferred proposal again then."),
    ] = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Record your answer to a proposal, so that it is not raised again. It changes no skill."""
    if not proposal.strip():
        raise SkillfolioError("The proposal's id is empty.", "`skillfolio show` lists them.")
    if not rationale.strip():
        raise SkillfolioError("The --rationale is empty.", "Say in a sentence why you decide so.")
    if keep is not None and decision is not Answer.ACCEPT:
        raise SkillfolioError(f"With --decision {decision}, every skill stays.", "Drop --keep, or accept.")
    if until and decision is not Answer.DEFER:
        raise SkillfolioError("Only a deferral has an end.", "Drop --until, or pass --decision defer.")
    settings = shell.read_settings()
    desk = Desk(shell.open_workbench(workbench, settings), settings, run, owner)
    asked = desk.findings.proposal(proposal)
    keeper = None if keep is None else named_keeper(keep, asked, desk.findings)
    known = {one.id for one in desk.findings.proposals}
    recorded = desk.decide(asked, Ruling(decision, rationale, keeper, until.date() if until else None))
    raised = [one for one in desk.findings.open_proposals if one.id not in known]
    if as_json:
        from skillfolio.report.decide_json import decide_json

        words = next_step(recorded)
        shell.print_json(decide_json(recorded, words and shell.command_line(words, workbench), raised))
    else:
        print_recorded(recorded, raised, Screen(), lambda words: shell.command_line(words, workbench))
