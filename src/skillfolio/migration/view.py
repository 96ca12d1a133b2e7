"""A plan on a terminal: what it changes, what would be lost, and what became of it."""

import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from skillfolio.contracts.paths import common_folder, relative_or_whole, to_text
from skillfolio.migration.backups import Backup, BackupRecord
from skillfolio.migration.changes import PathState, Write
from skillfolio.migration.plan import GIVEN_UP, TO_GO_ON, Loss, Plan, PlanKind, PlannedEdit, StoredPlan
from skillfolio.migration.plan_store import COMMAND, PlanEntry
from skillfolio.migration.planner.safety.losses import names_to_accept
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed, shorten

Command = Callable[[str], str]

STATUS_STYLES = {"planned": "green", "applied": "green", "blocked": "red", "rejected": "red", "conflicted": "red"}

# Singular, and plural where an s will not do.
_NOUNS: dict[str, tuple[str, ...]] = {
    "request": ("stray request",),
    "check": ("new check error",),
    "eval": ("failed eval",),
    "addition": ("added command, link or setting", "added commands, links or settings"),
    "agent": ("agent or team left without it", "agents or teams left without it"),
}


def next_words(stored: PlanEntry) -> str | None:
    """The words of the command that comes next."""
    filed, status = stored.filed, stored.status
    if status == "draft":
        return f"migrate plan {shlex.quote(filed.plan.decision)} --kind draft"
    if not filed.plan.change.writes:
        return None
    flags = "".join(f" --accept-loss {shlex.quote(name)}" for name in names_to_accept(filed.regressions))
    return f"migrate apply {filed.id}{flags}" if status in {"planned", "blocked", "rolled-back"} else None


def verb_of(before: PathState, after: PathState) -> str:
    if after.kind in {"absent", "link"}:
        return "remove" if after.kind == "absent" else "link"
    return "create" if before.kind == "absent" else "edit"


def file_writes(plan: Plan) -> list[Write]:
    """Links count as files. A folder comes and goes with its files."""
    return [write for write in plan.change.writes if {write.before.kind, write.after.kind} - {"folder", "absent"}]


def describe_change(before: PathState, after: PathState) -> str:
    parts = [f"{_short(before)} → {_short(after)}"] if _short(before) != _short(after) else []
    if before.kind == after.kind == "file" and before.mode != after.mode:
        parts.append(f"mode {before.mode or 0:o} → {after.mode or 0:o}")
    return ", ".join(parts)


def _short(state: PathState) -> str:
    return (state.sha256 or "")[:8] or state.target or state.kind


def count_losses(losses: Sequence[Loss]) -> str:
    counts = Counter(loss.kind for loss in losses)
    return listed([counted(n, *_NOUNS.get(kind, (kind,))) for kind, n in counts.items()], len(counts))


T = TypeVar("T")

_FEW = 12
_EXCERPT = 100
_OUTCOMES = {
    PlanKind.RETIRE: "is moved to the backup and replaced by",
    PlanKind.UPDATE: "is moved to the backup and replaced by",
    PlanKind.ABSORB: "becomes a reference of",
    PlanKind.LINK: "becomes a link to",
    PlanKind.DEPRECATE: "stays, deprecated in favour of",
    PlanKind.SYNC: "becomes a copy of",
    PlanKind.DRAFT: "goes to the backup; merged into",
}


class PlanView:
    def __init__(self, stored: PlanEntry, screen: Screen, command: Command, *, whole: bool = False) -> None:
        self._stored, self._screen, self._command, self._whole = stored, screen, command, whole
        self._filed: StoredPlan = stored.filed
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
        self._print_remarks()

    def print_before_rolling_back(self) -> None:
        self._print_title()
        self._print_writes(
            [Write(path=write.path, before=write.after, after=write.before) for write in self._writes], undo=True
        )

    def _few(self, items: Sequence[T], limit: int = _FEW, indent: int = 2) -> Iterator[T]:
        shown = items if self._whole or len(items) <= limit + 1 else items[:limit]
        yield from shown
        if len(shown) < len(items):
            self._was_cut = True
            self._screen.line((f"… and {len(items) - len(shown):,} more", "dim"), indent=indent)

    def _print_title(self) -> None:
        screen, plan, status = self._screen, self._plan, self._stored.status
        screen.line(
            (self._filed.id, "bold"),
            f" {listed([*dict.fromkeys(step.kind for step in plan.steps or [plan])])}, ",
            (status, STATUS_STYLES.get(status, "yellow")),
        )
        screen.paragraph((f"For {plan.title}" if plan.is_batch else f"For {plan.decision}: {plan.title}", "dim"))

    def _print_changes(self) -> None:
        screen, plan = self._screen, self._plan
        self._print_title()
        if not plan.change.writes:
            return
        screen.heading("What changes")
        written = {write.location for write in self._writes}
        for kind, move in self._few([(step.kind, move) for step in plan.steps or [plan] for move in step.moves]):
            stays = kind.removes and move.skill.folder / move.skill.entry not in written
            outcome = "stays on disk, and its links lead to" if stays else _OUTCOMES[kind]
            screen.line(move.skill.id, (f" {outcome} ", "dim"), move.keeper.id, indent=2)
        for member in self._few(plan.redrafted):
            screen.line(
                member.id,
                (f" gets the text of {'the draft' if plan.kind is PlanKind.DRAFT else 'the newer copy'}", "dim"),
                indent=2,
            )
        if not (plan.kind.edits_keeper or plan.is_batch):
            screen.paragraph("The kept skill is not changed. It is checked again when the plan is applied.", indent=2)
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
        for other in self._few(sorted(writes, key=lambda write: write.after.kind == "absent"), 8):
            change = (f"  {describe_change(other.before, other.after)}", "dim")
            self._screen.line((verb(other), "cyan"), f" {self._within(other.path)}", change, indent=2)

    @property
    def _top(self) -> str | None:
        return common_folder([os.path.dirname(root) for root in self._plan.change.roots])

    def _within(self, path: str) -> str:
        return relative_or_whole(path, self._top) if self._top else path

    def _print_edit(self, edit: PlannedEdit) -> None:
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
            "Other differences that do not block the plan": [loss for loss in self._plan.losses if not loss.blocking],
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
            for loss in () if in_brief else self._few(sorted(own, key=lambda loss: loss.kind != "file"), 8, indent=4):
                what = f"“{shorten(loss.what, _EXCERPT)}”" if loss.kind in {"request", "trigger"} else loss.what
                self._screen.paragraph((f"{loss.kind} ", "cyan"), f"{what}: ", (loss.detail, "dim"), indent=4)
                if with_names and self._whole:
                    self._screen.line((f"--accept-loss {shlex.quote(loss.name)}", "dim"), indent=6)

    def _print_trials(self) -> None:
        trials, screen, review = self._plan.trials, self._screen, self._filed.review
        found = Counter(loss.kind for loss in self._plan.losses if loss.blocking)
        if self._plan.change.writes:
            screen.heading("Before and after, tested on a temporary copy")
            routing = f"{trials.reached:,} of {counted(trials.requests, 'request')} reached these skills"
            screen.line(
                f"Routing (simulated): {routing}; {found['request'] or 'none'} would go to another skill.", indent=2
            )
            checked = f"{counted(found['check'], 'new error')} in {counted(trials.skills_checked, 'edited skill')}"
            screen.line(
                f"Check: {checked if trials.skills_checked else 'not needed, because no remaining skill is edited'}.",
                indent=2,
            )
            left = sum(loss.kind == "reference" and not loss.blocking for loss in self._plan.losses)
            others = f"; {counted(left, 'mention')} listed above for you to look at" if left else ""
            screen.line(f"References: {found['reference'] or 'none'} would stop working{others}.", indent=2)
            screen.line(f"Your evals: {trials.evals.replace('not-run', 'not run (--eval-command)')}.", indent=2)
        if not self._filed.is_as_reviewed:
            screen.line(("The plan was edited after its review.", "red"), indent=2)
        elif review.approved and self._plan.change.writes:
            screen.line(
                "Review: a separate process confirmed that the writes match the decision and every loss is listed.",
                indent=2,
            )
        for fault in self._few(review.faults):
            screen.paragraph(("Review: ", "red"), fault, indent=2)

    def _print_left_out(self) -> None:
        """Unless the whole plan is asked for, the first reason of a decision stands for its others."""
        reasons: dict[str, list[str]] = {}
        for entry in self._plan.left_out:
            reasons.setdefault(entry.decision, []).append(entry.because)
        if reasons:
            self._screen.heading(f"Left out ({len(self._plan.left_out):,})")
        for decision, (first, *others) in self._few(list(reasons.items()), 4):
            for because in (first, *others) if self._whole else (first,):
                cause, _, flags = because.partition(TO_GO_ON)
                self._screen.paragraph((f"{decision}: ", "cyan"), cause, indent=2)
                if flags:
                    self._screen.line((f"{TO_GO_ON.strip()} {flags}", "dim"), indent=4)
            if others and not self._whole:
                self._screen.line(f"{counted(len(others), 'more skill')} of this decision stay too.", indent=4)

    def _print_remarks(self) -> None:
        plan = self._plan
        self._print_left_out()
        for title, remarks in {"Only you can do this": plan.by_hand, "Notes": plan.notes}.items():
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
        if status == "blocked" and not self._plan.change.writes:
            screen.line(
                "Every decision is left out. `migrate plan DECISION` shows what blocks one, and how to accept it."
            )
        elif status == "blocked":
            screen.paragraph(
                (f"Blocked by {counted(len(self._filed.regressions), 'regression')}. ", "red"),
                "Removed files are kept in the backup. To accept these losses and apply:",
            )
        elif status == "draft":
            screen.paragraph(
                "A draft is a copy of a SKILL.md. In a merge, it has the other skills' text and triggers too."
            )
            screen.line("No skill changes yet. Edit a draft, then plan again:")
        elif status == "manual":
            why = "" if self._plan.by_hand else " The skills are already as this plan would leave them."
            screen.line(f"There is nothing to apply.{why}")
        elif status == "planned":
            screen.line("No skill has changed yet. To back up and apply:")
        if words := next_words(self._stored):
            screen.line(self._command(words), indent=2)


def print_outcome(stored: PlanEntry, screen: Screen, command: Command, *, already: bool) -> None:
    plan_id, paths = stored.filed.id, counted(len(file_writes(stored.filed.plan)), "file")
    if already:
        screen.line(f"{plan_id} is already {stored.status.replace('-', ' ')}. Nothing was written.")
    elif stored.status == "applied":
        screen.line((f"Applied {plan_id}.", "green"), f" {paths} written or removed, each checked against the plan.")
    else:
        screen.line((f"Rolled back {plan_id}.", "green"), f" {paths} verified: contents, modes and links are restored.")
    if stored.status == "applied" and stored.backup:
        screen.line(f"Backup: {to_text(stored.backup.folder)}")
        screen.line(f"To undo: {command(f'migrate rollback {plan_id}')}")
        for step in stored.filed.plan.by_hand:
            screen.line(("Left for you: ", "yellow"), step)
    if not already:
        screen.line("Audit again to bring the proposals and the decisions up to date.")


def print_backup(backup: Backup, screen: Screen, command: Command) -> None:
    record = backup.record
    status = (record.status, STATUS_STYLES.get(record.status, "yellow"))
    screen.line((record.subject, "bold"), " ", status, f" {record.command}, {record.made[:10]}")
    for write in record.change.writes:
        screen.line((verb_of(write.before, write.after), "cyan"), f" {write.path}", indent=2)
    screen.line(f"Backup: {to_text(backup.folder)}")
    if record.status == "applied":
        screen.line(f"To undo: {command(f'migrate rollback {record.subject}')}")


def print_plans(plans: Sequence[PlanEntry], applied: Sequence[BackupRecord], screen: Screen) -> None:
    for entry in plans:
        plan, status = entry.filed.plan, (entry.status, STATUS_STYLES.get(entry.status, "yellow"))
        screen.line(
            (entry.filed.id, "bold"), " ", status, f" {plan.kind}, {plan.date}, {plan.decision or 'all'}: {plan.title}"
        )
    others = [record for record in applied if record.subject and record.command != COMMAND]
    for record in others:
        files = listed([write.path for write in record.change.writes], 2)
        screen.line((record.subject, "bold"), f" applied {record.command}, {record.made[:10]}: {files}")
    if not (plans or others):
        screen.line("There is no plan yet. `skillfolio migrate plan DECISION` makes one.")
