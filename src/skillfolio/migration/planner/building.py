"""From a decision to its writes and losses. `apply` builds both again, and compares them with the plan."""

import datetime
from pathlib import Path

from skillfolio.audit.layout import check_workbench_apart
from skillfolio.migration import guards
from skillfolio.migration.changes import tree
from skillfolio.migration.plan import Handover, PlanKind
from skillfolio.migration.planner.allowed_changes import AllowedChanges
from skillfolio.migration.planner.edits import kinds
from skillfolio.migration.planner.edits.absorbing import absorb
from skillfolio.migration.planner.edits.drafts import install_drafts
from skillfolio.migration.planner.edits.kinds import update, update_aliases, way_to_disable
from skillfolio.migration.planner.planned_files import folder_of, under
from skillfolio.migration.planner.references.in_skills import update_referrers
from skillfolio.migration.planner.references.outside_skills import outside_references
from skillfolio.migration.planner.safety.additions import additions
from skillfolio.migration.planner.safety.agents import agent_losses
from skillfolio.migration.planner.safety.losses import Comparison, clutter_losses, content_losses
from skillfolio.migration.planner.safety.teammates import require_nothing_exposed, teammate_losses
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import Workbench

_ONE_BY_ONE = {
    PlanKind.RETIRE: kinds.retire,
    PlanKind.LINK: kinds.link,
    PlanKind.SYNC: kinds.sync,
    PlanKind.DEPRECATE: kinds.deprecate,
}


def build(
    allowed: AllowedChanges, kind: PlanKind, date: datetime.date, workbench: Workbench, *, start_drafts: bool
) -> Workspace:
    pointers = workbench.pointers()
    work = Workspace(allowed, kind, date, {*pointers.known_projects(), pointers.working_project() or Path.cwd()})
    check_workbench_apart(workbench.path, work.roots)
    write_own_changes(work)
    if kind is PlanKind.DRAFT:
        install_drafts(work, workbench.path, start_missing=start_drafts)
    if work.moves:
        planned = work.planned()
        if kind is not PlanKind.DEPRECATE:
            update_aliases(work, planned)
        update_referrers(work, planned)
    _rely_on_keepers(work)
    work.notes += (_on_linked(work, move) for move in work.moves if work.lies_outside(move.skill))
    if installed := [move.skill.id for move in work.moves if move.skill.path in work.scope.locked]:
        work.notes.append(f"An installer's lock file lists {listed(installed)}, so its next update may undo this.")
    guards.require_allowed(change := work.draft.change_set())
    if change.writes:
        planned = work.planned()
        require_nothing_exposed(work, planned)
        for losses in (content_losses, agent_losses, teammate_losses, outside_references):
            work.losses += losses(work, planned)
        if work.draft_record:
            work.losses += additions(work, planned)
            work.notes.append(
                f"The reviewer {work.draft_record.reviewer} wrote the draft. Read it before you apply it."
            )
    return work


def write_own_changes(work: Workspace) -> None:
    """Plan the writes in the decision's own skills, except those of a draft."""
    work.moves = [move for move in moves_of(work) if _can_be_written(work, move)]
    if work.kind is PlanKind.UPDATE:
        update(work)
    elif work.kind is PlanKind.ABSORB:
        absorb(work)
    elif work.kind is not PlanKind.DRAFT:
        # Parents first, since removing one undoes whatever was planned inside it.
        for move in sorted(work.moves, key=lambda move: move.skill.folder):
            _ONE_BY_ONE[work.kind](work, move)


def moves_of(work: Workspace) -> list[Handover]:
    allowed = work.allowed
    if moves := allowed.as_moves(allowed.decided_moves):
        return moves
    if work.kind is PlanKind.DRAFT:
        if allowed.is_merge:
            work.notes.append("The decision names no keeper, so every skill stays. To merge them, decide with --keep.")
        return []

    def loses_nothing(move: Handover) -> bool:
        losses = Comparison(work, move, work.packages[move.keeper.folder].files).losses()
        return not any(loss.blocking for loss in (*losses, *clutter_losses(work, move)))

    moves = allowed.harmless_moves(loses_nothing, lambda skill: bool(work.caches.refusal(folder_of(skill))))
    if not moves:
        raise allowed.no_keeper()
    kept = listed(list(dict.fromkeys(move.keeper.id for move in moves)), 3)
    work.notes.append(
        f"The decision names no keeper. Keeping {kept} loses no section or file. To choose, decide again with --keep."
    )
    return moves


def _can_be_written(work: Workspace, move: Handover) -> bool:
    if refusal := work.caches.refusal(move.skill.folder):
        work.by_hand.append(way_to_disable(work, move, refusal))
        return False
    # A link into a cache would dangle after the plugin's next update.
    if work.kind in {PlanKind.ABSORB, PlanKind.LINK} and (refusal := work.caches.refusal(move.keeper.folder)):
        refusal.remedy = "Use --kind retire, or keep your own copy."
        raise refusal
    return True


def _on_linked(work: Workspace, move: Handover) -> str:
    outcome = "That folder is left as it is" if work.only_unlinks(move) else "The plan changes that folder itself"
    return f"{move.skill.id} is linked in from {move.skill.path}. {outcome}."


def _rely_on_keepers(work: Workspace) -> None:
    for keeper in work.keepers:
        package = work.packages[keeper.folder]
        apart = [*package.children, *package.clutter]
        work.draft.rely_on(keeper.folder)
        for top in sorted(set(keeper.folder.iterdir()).difference(apart)):
            for path, _ in tree(top):
                if not any(under(path, other) for other in apart):
                    work.draft.rely_on(path)
        for name in package.files:
            work.draft.rely_on((keeper.folder / name).resolve())
