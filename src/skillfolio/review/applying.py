"""The end of a review: one plan for all that was accepted, and one question."""

from collections.abc import Callable

from skillfolio.migration import applying
from skillfolio.migration.planner.batch import make_batch
from skillfolio.migration.planner.planning import Asked
from skillfolio.migration.view import PlanView, print_outcome
from skillfolio.output.questions import YES, ask
from skillfolio.output.screen import Screen
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench
from skillfolio.workers.programs import argv_of


def offer_to_apply(
    workbench: Workbench, run: str, settings: Settings, command: Callable[[str], str], tell: Callable[[str], None]
) -> None:
    screen = Screen()
    evals = () if settings.eval_command is None else argv_of(settings.eval_command, "eval_command")
    stored = make_batch(Asked("", eval_command=evals, run=run), workbench, settings, tell)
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
