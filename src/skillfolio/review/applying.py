"""The end of a review: the reviewer's drafts, one plan for all else that was accepted, and a question on each."""

from collections.abc import Callable, Sequence

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.migration import applying
from skillfolio.migration.draft_diff import print_draft_diff
from skillfolio.migration.plan import PlanKind
from skillfolio.migration.plan_store import PlanEntry
from skillfolio.migration.planner.batch import make_batch
from skillfolio.migration.planner.planning import Asked, make_plan
from skillfolio.migration.view import PlanView, print_outcome
from skillfolio.output.questions import YES, ask
from skillfolio.output.screen import Screen
from skillfolio.reviewer.consulting import Consulting
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import argv_of


def offer_to_apply(
    workbench: Workbench, run: str, settings: Settings, command: Callable[[str], str], tell: Callable[[str], None]
) -> None:
    stored = make_batch(Asked("", eval_command=_evals(settings), run=run), workbench, settings, tell)
    _offer(stored, workbench, settings, command, tell)


def offer_draft(
    decision: str,
    consulting: Consulting,
    workbench: Workbench,
    run: str,
    settings: Settings,
    command: Callable[[str], str],
    tell: Callable[[str], None],
) -> None:
    """A draft that fails leaves the decision as it is, and the others still get their turn."""
    asked = Asked(decision, PlanKind.DRAFT, eval_command=_evals(settings), run=run)
    try:
        stored, contents = make_plan(asked, workbench, settings, consulting.progress, consulting)
    except SkillfolioError as error:
        tell(f"{decision} has no draft yet. {error}")
        return
    print_draft_diff(stored.filed.plan, contents, Screen())
    _offer(stored, workbench, settings, command, tell)


def _evals(settings: Settings) -> Sequence[str]:
    return () if settings.eval_command is None else argv_of(settings.eval_command, "eval_command")


def _offer(
    stored: PlanEntry,
    workbench: Workbench,
    settings: Settings,
    command: Callable[[str], str],
    tell: Callable[[str], None],
) -> None:
    screen = Screen()
    screen.line()
    if stored.status != "planned":
        PlanView(stored, screen, command).print()
        return
    PlanView(stored, screen, command).print_before_applying()
    screen.line()
    screen.line(f"All of it: {command(f'migrate show {stored.filed.id}')}")
    if ask("Back up and apply this? [y/N] ") not in YES:
        screen.line(f"No skill has changed. To apply it later: {command(f'migrate apply {stored.filed.id}')}")
        return
    stored = applying.apply(stored, applying.prepare(stored.filed, workbench, settings), workbench, tell)
    print_outcome(stored, screen, command, already=False)
