"""`fix` on a terminal: its diffs, with secrets masked, and its questions about risky repairs."""

import difflib
import select
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.fix.encoding import visible
from skillfolio.fix.plan import FileRepair, Item
from skillfolio.fix.survey import RepairSurvey
from skillfolio.migration.backups import Backup
from skillfolio.output.diffs import masked_lines, plain
from skillfolio.output.questions import YES, ask, read_answer
from skillfolio.output.screen import Screen, print_diff
from skillfolio.secrets.detector import secret_spans
from skillfolio.secrets.redaction import redact
from skillfolio.skill.editing import SavedText
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import counted, listed

_CONTEXT_LINES = 2


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return plain(redact(to_text(path.relative_to(here) if path.is_relative_to(here) else path)))


def summary_of(item: Item) -> str:
    return plain(redact(item.summary))


def diff_of(item: Item) -> list[str]:
    return [line for change in item.changes for line in _diff(change)]


def _diff(change: FileRepair) -> Iterator[str]:
    path = shown_path(change.path)
    yield f"--- {'/dev/null' if change.before is None else path}"
    yield f"+++ {shown_path(change.new_path or change.path)}"
    if change.before == change.after:
        yield "The file is renamed." if change.new_path else f"Its mode becomes {change.new_mode or 0:o}."
        return
    before, after = (SavedText.of(TextFile("", data)) for data in (change.before or b"", change.after))
    if before is None or after is None:
        yield f"Binary file of {len(change.after):,} bytes."
        return
    hunks = list(difflib.unified_diff(*masked_lines(_to_show(before), _to_show(after)), n=_CONTEXT_LINES, lineterm=""))[
        2:
    ]
    if not hunks:
        same_text = before.lines == after.lines
        yield "Only its encoding or line ends differ." if same_text else "Only a secret, or its last line end, differs."
    yield from map(plain, hunks)


def _to_show(text: SavedText) -> str:
    """A secret that invisible characters break up is joined, so that all of it is masked."""
    lines = (whole if (whole := visible(line)) != line and secret_spans(whole) else line for line in text.lines)
    return text.mark * (text.codec == "utf-8") + "\n".join(lines)


# Gives a command with the paths that were typed, and these words after them.
Command = Callable[[str, str], str]

_MOST_LISTED = 10


def print_item(item: Item, screen: Screen) -> None:
    label = ("safe", "green") if item.tier == "safe" else (f"risky {item.id}", "yellow")
    screen.line("[", label, "] ", summary_of(item), (f" ({item.repair})", "dim"))
    print_diff(diff_of(item), screen)


def print_preview(survey: RepairSurvey, command: Command, screen: Screen) -> None:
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


def print_applied(survey: RepairSurvey, undo: str | None, command: Command, screen: Screen) -> None:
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


def _print_passed_over(survey: RepairSurvey, screen: Screen) -> None:
    reasons = [str(refusal) for refusal in survey.plan.refused.values()]
    reasons += [f"{problem.path}: {problem.message}" for problem in survey.subjects.problems]
    for reason in reasons[:_MOST_LISTED]:
        screen.line(("Passed over: ", "yellow"), reason)
    if reasons[_MOST_LISTED:]:
        screen.line(f"{len(reasons) - _MOST_LISTED:,} more were passed over; --json lists them.")


def _print_remainder(survey: RepairSurvey, command: Command, screen: Screen) -> None:
    errors, warnings, drifts = survey.remainder
    if survey.plan.suppressed:
        screen.line(f"{counted(survey.plan.suppressed, 'repair')} left out for findings that the settings suppress.")
    if found := [counted(number, noun) for number, noun in ((errors, "error"), (warnings, "warning")) if number]:
        screen.line(f"Cannot fix {listed(found)}. See: {command('check', '')}")
    if drifts:
        what = counted(drifts, "mirror drift")
        screen.line(f"Cannot fix {what}, such as a file that only a mirror has. See: {command('lifecycle', '')}")


_QUESTION = "Make this repair? [y]es, [N]o, [q]uit asking: "
# Other programs often leave a pipe open with nothing to say.
_PIPE_PATIENCE_SECONDS = 3


class Questions:
    """On a terminal, or from piped answers, a line each. Once those end, the answer is no."""

    def __init__(self) -> None:
        self._screen = Screen(errors=True)
        self._is_open = sys.stdin is not None
        self._has_answered = False

    def __call__(self, item: Item) -> bool:
        if not self._is_open:
            return False
        answer = self._from_terminal(item) if sys.stdin.isatty() else self._from_pipe(item)
        self._is_open = answer not in {None, "q", "quit"}
        return answer in YES

    def _from_terminal(self, item: Item) -> str | None:
        print_item(item, self._screen)
        while True:
            if (answer := ask(_QUESTION)) in {None, "", *YES, "n", "no", "q", "quit"}:
                self._screen.line()
                return answer

    def _from_pipe(self, item: Item) -> str | None:
        # Windows cannot wait on a pipe with a limit.
        with suppress(OSError):
            if not self._has_answered and not select.select([sys.stdin], [], [], _PIPE_PATIENCE_SECONDS)[0]:
                return None
        self._has_answered = True
        if (answer := read_answer()) is not None:
            print_item(item, self._screen)
            self._screen.line(_QUESTION, "yes" if answer in YES else "no")
        return answer
