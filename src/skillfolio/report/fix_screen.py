"""What `fix` prints."""

from collections import Counter
from collections.abc import Callable

from rich.text import Text

from skillfolio.contracts.paths import to_text
from skillfolio.migration.backups import Backup
from skillfolio.migration.repairs.plan import Item
from skillfolio.migration.repairs.survey import Survey
from skillfolio.report.fix_diff import diff_of, shown_path, summary_of
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted, listed

# Gives a command with the paths that were typed, and these words after them.
Command = Callable[[str, str], str]

_STYLES = (("--- ", "bold"), ("+++ ", "bold"), ("@@", "cyan"), ("-", "red"), ("+", "green"), ("", ""))
_MOST_LISTED = 10


def print_item(item: Item, screen: Screen) -> None:
    label = ("safe", "green") if item.tier == "safe" else (f"risky {item.id}", "yellow")
    screen.line("[", label, "] ", summary_of(item), (f" ({item.repair})", "dim"))
    if not screen.console.is_terminal:
        # Past rich, which would expand the tabs that a diff has to keep.
        print(*diff_of(item), "", sep="\n", file=screen.console.file)
        return
    for line in diff_of(item):
        style = next(style for start, style in _STYLES if line.startswith(start))
        screen.console.print(Text(line, style), soft_wrap=True)
    screen.line()


def print_preview(survey: Survey, command: Command, screen: Screen) -> None:
    taken, left = survey.plan.taken, survey.plan.left
    for item in (*taken, *left):
        print_item(item, screen)
    _print_passed_over(survey, screen)
    if taken or left:
        tiers = Counter(item.tier for item in (*taken, *left))
        skills = counted(len({item.skill for item in (*taken, *left)}), "skill")
        screen.line((f"{tiers['safe']:,} safe and {tiers['risky']:,} risky repairs in {skills}.", "bold"))
        kinds = Counter(item.repair for item in (*taken, *left)).most_common()
        screen.paragraph(", ".join(f"{number:,} {kind}" for kind, number in kinds), indent=2)
        accepted = "".join(f" --accept {item.id}" for item in taken if item.tier == "risky")
        asks = ", and be asked about each risky one" if left and not accepted else ""
        screen.line(f"Nothing was written. To back up and repair{asks}: {command('fix', f'--apply{accepted}')}")
    else:
        screen.line((f"Nothing to repair in {counted(len(survey.subjects.skills), 'skill')}.", "bold"))
    _print_remainder(survey, command, screen)


def print_applied(survey: Survey, undo: str | None, command: Command, screen: Screen) -> None:
    taken, left = survey.plan.taken, survey.plan.left
    for item in taken:
        screen.line(("Fixed ", "green"), (shown_path(item.path), "bold"), f": {summary_of(item)}")
    if left:
        screen.heading(f"Left as risky ({len(left):,})")
        for item in left:
            screen.line((item.id, "yellow"), f" {shown_path(item.path)}: {summary_of(item)}", indent=2)
        screen.line(f"To take one: {command('fix', f'--apply --accept {left[0].id}')}")
    _print_passed_over(survey, screen)
    if taken or left:
        screen.line()
    skills = counted(len({item.skill for item in taken}), "skill")
    screen.line((f"Made {counted(len(taken), 'repair')} in {skills}." if undo else "Nothing was changed.", "bold"))
    _print_remainder(survey, command, screen)
    if undo:
        screen.line(f"To check the result: {command('check', '')}")
        screen.line(f"To undo: {undo}")


def print_backup(backup: Backup, screen: Screen) -> None:
    screen.line(f"Backed up and verified: {to_text(backup.folder)}")


def print_undone(backup: Backup, screen: Screen) -> None:
    paths = counted(len(backup.record.change.writes), "path")
    screen.line((f"Undone: {paths} verified to be as before {backup.record.id}.", "bold"))
    screen.line(f"The backup stays in {to_text(backup.folder)}")


def _print_passed_over(survey: Survey, screen: Screen) -> None:
    reasons = [str(refusal) for refusal in survey.plan.refused.values()]
    reasons += [f"{problem.path}: {problem.message}" for problem in survey.subjects.problems]
    for reason in reasons[:_MOST_LISTED]:
        screen.line(("Passed over: ", "yellow"), reason)
    if reasons[_MOST_LISTED:]:
        screen.line(f"{len(reasons) - _MOST_LISTED:,} more were passed over; --json lists them.")


def _print_remainder(survey: Survey, command: Command, screen: Screen) -> None:
    errors, warnings, drifts = survey.remainder
    if survey.plan.suppressed:
        screen.line(f"{counted(survey.plan.suppressed, 'repair')} left out for findings that the settings suppress.")
    if found := [counted(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number]:
        screen.line(f"No repair for {listed(found)}. See: {command('check', '')}")
    if drifts:
        what = counted(drifts, "mirror drift")
        screen.line(f"No repair for {what}, such as a file that only a mirror has. See: {command('lifecycle', '')}")
