"""A plan, for an owner who wants to know what they could lose."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TypeVar

from skillfolio.contracts.paths import common_folder, relative_or_whole
from skillfolio.migration.changes import Write
from skillfolio.migration.plans.plan import GIVEN_UP, Edit, Filed, Kind, Loss, Plan
from skillfolio.migration.plans.shelf import Shelved
from skillfolio.report.migration_words import (
    STATUS_STYLES,
    Command,
    count_losses,
    describe_change,
    file_writes,
    next_words,
    verb_of,
)
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted, shorten

T = TypeVar("T")

_FEW = 12
_EXCERPT = 100
_FATES = {
    Kind.RETIRE: "goes to the backup, for",
    Kind.UPDATE: "goes to the backup, for",
    Kind.ABSORB: "becomes a reference of",
    Kind.LINK: "becomes a link to",
    Kind.DEPRECATE: "stays, deprecated in favour of",
    Kind.SYNC: "becomes a copy of",
    Kind.DRAFT: "goes to the backup; merged into",
}


class PlanView:
    def __init__(self, stored: Shelved, screen: Screen, command: Command, *, whole: bool = False) -> None:
        self._stored, self._screen, self._command, self._whole = stored, screen, command, whole
        self._filed: Filed = stored.filed
        self._plan: Plan = stored.filed.plan
        self._writes = file_writes(self._plan)
        self._was_cut = False

    def print(self) -> None:
        self._print_changes()
        self._print_losses()
        self._print_trials()
        self._print_remarks()
        self._print_next()

    def print_before_applying(self) -> None:
        self._print_changes()
        self._print_losses()

    def print_before_rolling_back(self) -> None:
        self._print_title()
        self._print_writes(
            [Write(path=one.path, before=one.after, after=one.before) for one in self._writes], undo=True
        )

    def _few(self, items: Sequence[T], limit: int = _FEW, indent: int = 2) -> Iterator[T]:
        shown = items if self._whole or len(items) <= limit + 1 else items[:limit]
        yield from shown
        if len(shown) < len(items):
            self._was_cut = True
            self._screen.line((f"… and {len(items) - len(shown):,} more", "dim"), indent=indent)

    def _print_title(self) -> None:
        screen, plan, status = self._screen, self._plan, self._stored.status
        screen.line((self._filed.id, "bold"), f" {plan.kind}, ", (status, STATUS_STYLES.get(status, "yellow")))
        screen.paragraph((f"For {plan.decision}: {plan.title}", "dim"))

    def _print_changes(self) -> None:
        screen, plan = self._screen, self._plan
        self._print_title()
        if not plan.change.writes:
            return
        screen.heading("What changes")
        written = {one.location for one in self._writes}
        for move in self._few(plan.moves):
            stays = plan.kind.removes and move.skill.folder / move.skill.entry not in written
            fate = "stays on disk, and its links lead to" if stays else _FATES[plan.kind]
            screen.line(move.skill.id, (f" {fate} ", "dim"), move.keeper.id, indent=2)
        for one in self._few(plan.redrafted):
            screen.line(
                one.id,
                (f" gets the text of {'your draft' if plan.kind is Kind.DRAFT else 'the newer copy'}", "dim"),
                indent=2,
            )
        if not plan.kind.edits_keeper:
            screen.paragraph("What is kept is not written to, and is checked again when the plan is applied.", indent=2)
        self._print_writes(self._writes)
        if plan.edits:
            screen.heading(f"References that are pointed at the keeper ({len(plan.edits):,})")
            for edit in self._few(plan.edits, 6):
                self._print_edit(edit)

    def _print_writes(self, writes: list[Write], *, undo: bool = False) -> None:
        def verb(write: Write) -> str:
            return "restore" if undo and write.after.kind != "absent" else verb_of(write.before, write.after)

        verbs = Counter(map(verb, writes))
        self._screen.heading(f"Files ({', '.join(f'{number:,} to {word}' for word, number in verbs.items())})")
        if self._top:
            self._screen.line((f"in {self._top}", "dim"), indent=2)
        for one in self._few(sorted(writes, key=lambda one: one.after.kind == "absent"), 8):
            change = (f"  {describe_change(one.before, one.after)}", "dim")
            self._screen.line((verb(one), "cyan"), f" {self._within(one.path)}", change, indent=2)

    @property
    def _top(self) -> str | None:
        return common_folder([os.path.dirname(root) for root in self._plan.change.roots])

    def _within(self, path: str) -> str:
        return relative_or_whole(path, self._top) if self._top else path

    def _print_edit(self, edit: Edit) -> None:
        self._screen.line(f"{self._within(edit.path)}{f':{edit.line}' if edit.line else ' (a link)'}", indent=2)
        differing = (at for at, (old, new) in enumerate(zip(edit.before, edit.after, strict=False)) if old != new)
        start = max(next(differing, 0) - _EXCERPT // 2, 0)
        for sign, style, text in (("-", "red", edit.before), ("+", "green", edit.after)):
            if text:
                self._screen.line((f"{sign} {'…' * bool(start)}{shorten(text[start:], _EXCERPT)}", style), indent=4)

    def _print_losses(self) -> None:
        if not self._plan.change.writes:
            return
        blocking, accepted = self._filed.regressions, set(self._filed.accepted)
        groups = {
            "Would break": [loss for loss in blocking if loss.kind not in GIVEN_UP],
            "Would be lost": [loss for loss in blocking if loss.kind in GIVEN_UP],
            "Losses that you accepted": [loss for loss in self._plan.losses if loss.name in accepted],
            "Also different; none of this blocks": [loss for loss in self._plan.losses if not loss.blocking],
        }
        if not self._plan.losses:
            self._screen.heading("Nothing is lost")
            checked = "Every line, file and trigger is still there afterwards, for each agent and each teammate."
            self._screen.paragraph(checked, indent=2)
        for title, losses in groups.items():
            if losses:
                self._screen.heading(f"{title} ({count_losses(losses)})")
                self._print_group(losses, with_names=title.startswith("Would"))

    def _print_group(self, losses: list[Loss], *, with_names: bool) -> None:
        by_skill = defaultdict(list)
        for loss in losses:
            by_skill[loss.skill].append(loss)
        # Of a pack, a line for each skill says more than the details of the first few.
        in_brief = len(by_skill) > 3 and len(losses) > _FEW and not self._whole
        self._was_cut |= in_brief
        files = [f"{loss.skill}/{loss.what}" for loss in losses if loss.kind == "file" and in_brief and with_names]
        for file in self._few(files):
            self._screen.line(("file ", "cyan"), file, indent=2)
        for skill, own in self._few(
            sorted(by_skill.items(), key=lambda item: -len(item[1])), _FEW if with_names else 4
        ):
            if skill:
                self._screen.line((skill, "bold"), f": {count_losses(own)}" if in_brief else "", indent=2)
            # A file is the loss that an owner can least make up for.
            for loss in () if in_brief else self._few(sorted(own, key=lambda one: one.kind != "file"), 8, indent=4):
                what = f"“{shorten(loss.what, _EXCERPT)}”" if loss.kind in {"request", "trigger"} else loss.what
                self._screen.paragraph((f"{loss.kind} ", "cyan"), f"{what}: ", (loss.detail, "dim"), indent=4)
                if with_names and self._whole:
                    self._screen.line((f"--accept-loss {shlex.quote(loss.name)}", "dim"), indent=6)

    def _print_trials(self) -> None:
        trials, screen, review = self._plan.trials, self._screen, self._filed.review
        found = Counter(loss.kind for loss in self._plan.losses if loss.blocking)
        if self._plan.change.writes:
            screen.heading("Old against new, on a staged copy")
            routing = f"{trials.reached:,} of {counted(trials.requests, 'request')} reached these skills"
            screen.line(f"Routing (simulated): {routing}; {found['request'] or 'none'} would go astray.", indent=2)
            checked = f"{counted(found['check'], 'new error')} in {counted(trials.skills_checked, 'edited skill')}"
            screen.line(f"Check: {checked if trials.skills_checked else 'no skill that stays is edited'}.", indent=2)
            left = sum(loss.kind == "reference" and not loss.blocking for loss in self._plan.losses)
            others = f"; {counted(left, 'mention')} listed above for you to look at" if left else ""
            screen.line(f"References: {found['reference'] or 'none'} would stop working{others}.", indent=2)
            screen.line(f"Your evals: {trials.evals.replace('not-run', 'not run (--eval-command)')}.", indent=2)
        if not self._filed.is_as_reviewed:
            screen.line(("The plan was edited after its review.", "red"), indent=2)
        elif review.approved and self._plan.change.writes:
            screen.line(
                "Review: a separate process found the writes within the decision, and no loss unlisted.", indent=2
            )
        for fault in self._few(review.faults):
            screen.paragraph(("Review: ", "red"), fault, indent=2)

    def _print_remarks(self) -> None:
        plan = self._plan
        for title, remarks in (("Only you can do this", plan.by_hand), ("Notes", plan.notes)):
            if remarks:
                self._screen.heading(title)
                for remark in self._few(remarks, 5):
                    self._screen.line(remark, indent=2)
        if plan.drafts:
            self._screen.heading("Drafts")
            for path in self._few(plan.drafts):
                self._screen.line(path, indent=2)

    def _print_next(self) -> None:
        screen, status = self._screen, self._stored.status
        screen.line()
        if self._was_cut:
            screen.line(f"All of it: {self._command(f'migrate show {self._filed.id}')}")
        if status == "blocked":
            screen.paragraph(
                (f"Blocked by {counted(len(self._filed.regressions), 'regression')}. ", "red"),
                "Whatever goes stays in the backup. To accept that and go on:",
            )
        elif status == "draft":
            screen.paragraph("A draft is a copy of a SKILL.md. In a merge, what only the others have is at its end.")
            screen.line("No skill changes yet. Edit a draft, then plan again:")
        elif status == "manual":
            why = "" if self._plan.by_hand else " The skills are already as this plan would leave them."
            screen.line(f"There is nothing to apply.{why}")
        elif status == "planned":
            screen.line("No skill has changed yet. To back up and go on:")
        if words := next_words(self._stored):
            screen.line(self._command(words), indent=2)
