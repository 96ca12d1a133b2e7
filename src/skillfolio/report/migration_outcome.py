"""What became of a plan, and the list of plans."""

from collections.abc import Sequence

from skillfolio.contracts.paths import to_text
from skillfolio.migration.plans.shelf import Shelved
from skillfolio.report.migration_words import STATUS_STYLES, Command, file_writes
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted


def print_outcome(stored: Shelved, screen: Screen, command: Command, *, already: bool) -> None:
    plan_id, paths = stored.filed.id, counted(len(file_writes(stored.filed.plan)), "file")
    if already:
        screen.line(f"{plan_id} is already {stored.status.replace('-', ' ')}. Nothing was written.")
    elif stored.status == "applied":
        screen.line((f"Applied {plan_id}.", "green"), f" {paths} written or removed, each checked against the plan.")
    else:
        screen.line((f"Rolled back {plan_id}.", "green"), f" {paths} read again: bytes, modes and links are as before.")
    if stored.status == "applied" and stored.backup:
        screen.line(f"Backup: {to_text(stored.backup.folder)}")
        screen.line(f"To undo: {command(f'migrate rollback {plan_id}')}")
        for step in stored.filed.plan.by_hand:
            screen.line(("Left for you: ", "yellow"), step)
    if not already:
        screen.line("Audit again to bring the proposals and the decisions up to date.")


def print_plans(plans: Sequence[Shelved], screen: Screen) -> None:
    for one in plans:
        plan, status = one.filed.plan, (one.status, STATUS_STYLES.get(one.status, "yellow"))
        screen.line((one.filed.id, "bold"), " ", status, f" {plan.kind}, {plan.date}, {plan.decision}: {plan.title}")
    if not plans:
        screen.line("There is no plan yet. `skillfolio migrate plan DECISION` makes one.")
