"""skillfolio decide"""

from dataclasses import replace
from datetime import datetime
from typing import Annotated

import typer

from skillfolio.audit.alerts.standing import find_alert, is_alert_id, known_alerts
from skillfolio.audit.decided import can_spare, named_keeper
from skillfolio.cli import common, options
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Decision
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.view import next_step, print_recorded
from skillfolio.output.screen import Screen
from skillfolio.review.deciding import DecisionRecorder, OwnersAnswer, answer_alert
from skillfolio.text.display import listed


def decide(
    proposal: Annotated[str, typer.Argument(help="A proposal's or an alert's id, or its beginning.")],
    decision: Annotated[Answer, typer.Option("--decision", case_sensitive=False, help="Your answer.")],
    rationale: Annotated[str, typer.Option("--rationale", metavar="TEXT", help="The reason for the decision.")],
    keep: Annotated[
        str | None,
        typer.Option("--keep", metavar="ID", help="The skill or pack that stays, by id, name or path."),
    ] = None,
    spare: Annotated[
        list[str] | None,
        typer.Option("--spare", metavar="ID", help="A skill of the merge that stays too. May be repeated."),
    ] = None,
    owner: options.Owner = None,
    until: Annotated[
        datetime | None,
        typer.Option("--until", metavar="DATE", formats=["%Y-%m-%d"], help="Reopen a deferred proposal on this date."),
    ] = None,
    run: options.RunFlag = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
) -> None:
    """Record your answer to a proposal or an alert, so that it is not raised again. It changes no skill."""
    if not proposal.strip():
        raise SkillfolioError("The proposal's id is empty.", "`skillfolio show` lists them.")
    if not rationale.strip():
        raise SkillfolioError("The --rationale is empty.", "Say in a sentence why you decide so.")
    if (keep is not None or spare) and decision is not Answer.ACCEPT:
        raise SkillfolioError(f"With --decision {decision}, every skill stays.", "Drop --keep and --spare, or accept.")
    if until and decision is not Answer.DEFER:
        raise SkillfolioError("Only a deferral has an end.", "Drop --until, or pass --decision defer.")
    settings = common.read_settings()
    opened = common.open_workbench(workbench, settings)
    ruling = OwnersAnswer(decision, rationale, until=until.date() if until else None)
    if not is_alert_id(proposal):
        recorded, raised = _decide_proposal(
            DecisionRecorder(opened, settings, run, owner), proposal, ruling, keep, spare
        )
    elif keep is not None or spare:
        raise SkillfolioError("An alert has no keeper.", "Drop --keep and --spare.")
    else:
        alert = find_alert(proposal, known_alerts(opened, run))
        recorded, raised = answer_alert(alert, ruling, owner, opened, settings), []
    if as_json:
        from skillfolio.decisions.output import decide_json

        words = next_step(recorded)
        common.print_json(decide_json(recorded, words and common.command_line(words, workbench), raised))
    else:
        print_recorded(recorded, raised, Screen(), lambda words: common.command_line(words, workbench))


def _decide_proposal(
    recorder: DecisionRecorder, proposal: str, ruling: OwnersAnswer, keep: str | None, spare: list[str] | None
) -> tuple[Decision, list[Proposal]]:
    """Return the decision, and the proposals that it opens."""
    asked = recorder.findings.proposal(proposal)
    keeper = None if keep is None else named_keeper(keep, asked, recorder.findings)
    if spare and not (can_spare(asked) and (keeper or asked.keeper)):
        raise SkillfolioError(
            "--spare needs a merge of three or more skills, and its keeper.", "Give --keep, or drop --spare."
        )
    spared = tuple(named_keeper(skill, asked, recorder.findings, "--spare") for skill in spare or ())
    if (keeper or asked.keeper) in spared:
        raise SkillfolioError("The keeper stays anyway.", "Give --spare only for the other skills that stay.")
    if ruling.answer is Answer.ACCEPT and asked.kind == "possible-overlap" and not keeper:
        raise SkillfolioError(
            "A yes to this question needs a keeper.", f"Give --keep with one of {listed(asked.skills, 9)}."
        )
    known = {proposal.id for proposal in recorder.findings.proposals}
    recorded = recorder.decide(asked, replace(ruling, keep=keeper, spared=spared))
    return recorded, [other for other in recorder.findings.open_proposals if other.id not in known]
