"""One plan for every accepted decision. Whatever is blocked is left out with its reason, and the rest goes on.

The plan has steps. All retirements are one step and all syncs another, so that each is searched, tried and verified
once. Any other decision is a step by itself. No two steps touch one file.
"""

import datetime
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.view import pending_decisions
from skillfolio.migration import plan_store
from skillfolio.migration.changes import ChangeSet
from skillfolio.migration.plan import TO_GO_ON, LeftOut, Loss, Plan, PlanKind, PlanReview, Trials
from skillfolio.migration.planner import planning
from skillfolio.migration.planner.allowed_changes import AllowedChanges, AllowedTogether
from skillfolio.migration.planner.building import build, moves_of
from skillfolio.migration.planner.preview import accepted_by_decision, kind_in_batch
from skillfolio.migration.planner.safety.losses import is_meant, names_to_accept
from skillfolio.migration.planner.safety.rerouting import read_prompts
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, listed, shorten
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench

_TOGETHER = (PlanKind.RETIRE, PlanKind.SYNC)
# By the id of each skill that goes: its keeper's.
Moves = dict[str, str]


def make_batch(
    asked: planning.Asked, workbench: Workbench, settings: Settings, progress: Callable[[str], None]
) -> plan_store.PlanEntry:
    run, findings = planning.accepted_run(asked.run, workbench, settings)
    findings.ledger.require_whole()
    if not (pending := pending_decisions(findings.ledger.decisions)):
        raise SkillfolioError("No accepted decision is waiting to be carried out.", "`skillfolio review` records some.")
    batch = _Batch(asked, run.id, workbench, settings)
    progress(f"Planning {counted(len(pending), 'decision')}")
    for kind, parts in batch.groups([AllowedChanges(decision, findings) for decision in pending]):
        batch.add(kind, parts)
    plan = batch.as_plan()
    faults = tuple(fault for verdict in batch.verdicts for fault in verdict.faults)
    pid = batch.verdicts[0].pid if batch.verdicts else 0
    verdict = PlanReview(plan_sha256=plan.sha256, pid=pid, faults=faults)
    if unknown := [name for name in asked.accepted if not any(is_meant(loss, name) for loss in batch.seen)]:
        raise SkillfolioError(f"The plan has no loss named “{redact(unknown[0])}”.", "Plan without it to list them.")
    return planning.store(plan, verdict, [loss.name for loss in plan.losses if loss.blocking], workbench, progress)


@dataclass
class _Batch:
    asked: planning.Asked
    run: str
    workbench: Workbench
    settings: Settings
    date: datetime.date = field(default_factory=datetime.date.today)
    steps: list[Plan] = field(default_factory=list)
    verdicts: list[PlanReview] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # The losses of all that was tried, whether or not it stayed in the plan.
    seen: set[Loss] = field(default_factory=set)
    # By a decision's id: the moves that are still in the plan.
    _moves: dict[str, Moves] = field(default_factory=dict)

    def groups(self, decisions: Sequence[AllowedChanges]) -> list[tuple[PlanKind, list[AllowedChanges]]]:
        """Return the decisions that can be planned, by step. Of two that contradict each other, the earlier goes on."""
        together: dict[PlanKind, list[AllowedChanges]] = {kind: [] for kind in _TOGETHER}
        alone = []
        for allowed in decisions:
            try:
                planning.require_plannable(allowed, self.workbench)
                kind = kind_in_batch(allowed)
                moves = {move.skill.id: move.keeper.id for move in moves_of(Workspace(allowed, kind, self.date))}
                self._require_consistent(moves)
            except SkillfolioError as error:
                self._leave_out(allowed, str(error))
                continue
            self._moves[allowed.decision.id] = moves
            if kind in together:
                together[kind].append(allowed)
            else:
                alone.append((kind, [allowed]))
        return [*((kind, parts) for kind, parts in together.items() if parts), *alone]

    def _require_consistent(self, moves: Moves) -> None:
        for decision, earlier in self._moves.items():
            if shared := moves.keys() & {*earlier, *earlier.values()} or {*moves.values()} & earlier.keys():
                raise SkillfolioError(f"{decision} also changes {listed(sorted(shared))}.", _AFTERWARDS)

    def add(self, kind: PlanKind, parts: list[AllowedChanges]) -> None:
        """Add a step, less the moves that block it. Where no move is to blame, each decision is tried alone."""
        while parts := [part for part in parts if self._moves[part.decision.id]]:
            try:
                if self._try(kind, parts):
                    return
            except SkillfolioError as error:
                for part in parts:
                    self.add(kind, [part]) if len(parts) > 1 else self._leave_out(part, str(error))
                return

    def _try(self, kind: PlanKind, parts: list[AllowedChanges]) -> bool:
        """Add the step and return True, or else drop the moves that block it."""
        allowed = AllowedTogether.of(parts, {a: b for part in parts for a, b in self._moves[part.decision.id].items()})
        work = build(allowed, kind, self.date, self.workbench, start_drafts=False)
        if not work.draft.change_set().writes:
            raise SkillfolioError("It writes nothing.", " ".join(work.by_hand))
        if self._drop_blocked(work, planning.as_plan(work, self.run, Trials(), {}), parts):
            return False
        given = read_prompts(self.asked.prompts)
        step = planning.tried(work, self.run, given, self.asked.eval_command, self.workbench, self.settings)
        if self._drop_blocked(work, step, parts):
            return False
        self._require_apart(step)
        verdict = planning.review(step, allowed, work.draft.contents, self.settings.stage_timeout_seconds)
        if not verdict.approved:
            raise SkillfolioError(f"The review rejected it: {verdict.faults[0]}", "")
        self.steps.append(step)
        self.verdicts.append(verdict)
        return True

    def _drop_blocked(self, work: Workspace, step: Plan, parts: list[AllowedChanges]) -> bool:
        self.seen.update(step.losses)
        accepted = accepted_by_decision(work, step.losses)
        blocking = [
            loss
            for loss in step.losses
            if loss.blocking and loss not in accepted and not any(is_meant(loss, name) for name in self.asked.accepted)
        ]
        dropped = False
        for part in parts if work.kind in _TOGETHER else ():
            moves = self._moves[part.decision.id]
            for skill, keeper in list(moves.items()):
                if own := [loss for loss in blocking if loss.skill in {skill, keeper}]:
                    del moves[skill]
                    self._leave_out(part, f"{skill} stays. {_describe(own)}")
                    dropped = True
        if blocking and not dropped:
            raise SkillfolioError(_describe(blocking), "")
        return dropped

    def _require_apart(self, step: Plan) -> None:
        def paths(change: ChangeSet) -> tuple[set[Path], set[Path]]:
            written = {write.location for write in change.writes}
            return written, written | {source.location for source in change.sources}

        written, used = paths(step.change)
        for earlier in self.steps:
            theirs_written, theirs_used = paths(earlier.change)
            if shared := written & theirs_used or used & theirs_written:
                raise SkillfolioError(f"Another decision of this plan also needs {max(shared).name}.", _AFTERWARDS)

    def _leave_out(self, allowed: AllowedChanges, because: str) -> None:
        self.left_out.append(LeftOut(decision=allowed.decision.id, because=because.strip()))

    def as_plan(self) -> Plan:
        steps = self.steps
        decisions = tuple(dict.fromkeys(decision for step in steps for decision in step.decisions))
        change = ChangeSet(
            roots=tuple(sorted({root for step in steps for root in step.change.roots})),
            writes=tuple(
                sorted((write for step in steps for write in step.change.writes), key=lambda write: write.location)
            ),
            sources=tuple(dict.fromkeys(source for step in steps for source in step.change.sources)),
        )
        joined = ("moves", "redrafted", "edits", "losses", "by_hand", "notes")
        counts = ("requests", "reached", "skills_checked")
        return Plan.model_validate(
            {
                "decision": "",
                "run": self.run,
                "kind": steps[0].kind if steps else PlanKind.RETIRE,
                "date": self.date,
                "title": counted(len(decisions), "accepted decision"),
                "change": change,
                "trials": {name: sum(getattr(step.trials, name) for step in steps) for name in counts}
                | {"evals": steps[0].trials.evals if steps else "not-run"},
                "outcome": {path: left for step in steps for path, left in step.outcome.items()},
                "decisions": decisions,
                "steps": steps,
                "left_out": self.left_out,
                **{name: [entry for step in steps for entry in getattr(step, name)] for name in joined},
            }
        )


_AFTERWARDS = "Apply this plan, audit, and plan again."


def _describe(losses: Sequence[Loss]) -> str:
    first = losses[0]
    more = f" There {'is' if len(losses) == 2 else 'are'} {len(losses) - 1} more." * (len(losses) > 1)
    flags = shlex.join(word for name in names_to_accept(losses) for word in ("--accept-loss", name))
    cause = f"It is blocked by the {first.kind} “{shorten(first.what, 80)}”: {first.detail.rstrip('.')}."
    return f"{cause}{more}{TO_GO_ON}{flags} to `skillfolio migrate plan --accepted`."
