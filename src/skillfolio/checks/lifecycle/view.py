"""The lifecycle audit in the terminal. Scripts written for `gz skill audit` look for these opening lines."""

import os
from collections import Counter

from skillfolio.checks.lifecycle.audit import Audit
from skillfolio.output.screen import Screen
from skillfolio.text.display import listed

# More than this is hard to take in, so a tally follows.
_MANY = 20


def print_lifecycle(audit: Audit, screen: Screen, *, strict: bool, fix_command: str) -> None:
    project = audit.project
    checked = f"Checked {len(project.members)} canonical skills across {1 + len(project.mirrors)} roots."
    # The console is given these as they are, since a line that passes through `Screen.line` loses its double spaces.
    if audit.passes(strict=strict):
        screen.line(("Skill audit passed.", "green"))
        screen.console.out(f"{checked}\nBlocking: {audit.errors}  Non-blocking: {audit.warnings}")
    else:
        screen.line(("Skill audit failed.", "red"))
        screen.console.out(f"Blocking errors: {audit.errors}  Non-blocking warnings: {audit.warnings}")
        screen.console.out(f"Errors: {audit.errors}  Warnings: {audit.warnings}")
    screen.line(f"Max review age: {audit.max_review_age_days} days")
    if audit.warnings and audit.passes(strict=strict):
        screen.line((f"{audit.warnings} warning(s) found (non-blocking).", "yellow"))
    for issue in audit.issues:
        label, scope = (("ERROR", "red"), "BLOCKING") if issue.blocking else (("WARNING", "yellow"), "NON-BLOCKING")
        screen.line(label, f" [{issue.code}] [{scope}] {issue.path}: {issue.message}", indent=2)
    if len(audit.issues) > _MANY:
        screen.heading(f"{checked} By code:")
        tally = Counter(issue.code for issue in audit.issues)
        screen.table(("count", "code"), ((f"{count:,}", code) for code, count in tally.most_common()))
    _print_next_steps(audit, screen, fix_command)


def _print_next_steps(audit: Audit, screen: Screen, fix_command: str) -> None:
    project = audit.project
    absent = [project.shown(root) for root in project.mirrors if project.members and not os.path.lexists(root)]
    if absent or audit.repairable:
        screen.line()
    if absent:
        screen.line(
            f"Not there at all: {listed(absent)}. Name the mirrors that you keep with --mirror, or pass --no-mirrors."
        )
    if audit.repairable:
        screen.line("To see the repair of the mirrors as a diff: ", (fix_command, "bold"))
