"""`restore` on a terminal."""

from skillfolio.output.screen import Screen, print_diff
from skillfolio.restore.plan import RestorePlan
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import date_of


def print_plan(plan: RestorePlan, screen: Screen, *, merge: bool) -> None:
    what = "with your edit from" if merge else "as it was on"
    screen.line((plan.skill, "bold"), f" {what} {date_of(plan.run)}", (f" (run {plan.run})", "dim"))
    for file in plan.files:
        print_diff(file.lines, screen)
    for note in plan.notes:
        screen.paragraph((note, "yellow"))
    for name, because in plan.left_out.items():
        screen.line((f"{name} cannot be restored. ", "yellow"), because)
    if plan.conflicts:
        screen.line((f"Your edit conflicts with the update in {listed(plan.conflicts)}. Nothing was written.", "red"))
        screen.line("Edit the skill by hand, or add --keep-both to keep the update's lines and then yours.")
    elif not (plan.files or plan.left_out or plan.notes):
        screen.line("There is nothing to put back.")
