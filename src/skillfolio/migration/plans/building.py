"""From a decision to its writes and losses. `apply` builds both again, and compares them with the plan."""

import datetime
from pathlib import Path

from skillfolio.migration import guards
from skillfolio.migration.changes import tree
from skillfolio.migration.plans import kinds
from skillfolio.migration.plans.absorbing import absorb
from skillfolio.migration.plans.agents import agent_losses
from skillfolio.migration.plans.aliases import update_aliases
from skillfolio.migration.plans.authority import Authority
from skillfolio.migration.plans.disabling import way_to_disable
from skillfolio.migration.plans.drafts import install_drafts
from skillfolio.migration.plans.losses import Comparison, clutter_losses, content_losses
from skillfolio.migration.plans.outsiders import outside_references
from skillfolio.migration.plans.packages import folder_of, under
from skillfolio.migration.plans.plan import Kind, Move
from skillfolio.migration.plans.referrers import update_referrers
from skillfolio.migration.plans.teammates import require_nothing_exposed, teammate_losses
from skillfolio.migration.plans.updating import update
from skillfolio.migration.plans.work import Work
from skillfolio.orchestrator.layout import check_workbench_apart
from skillfolio.text.display import listed
from skillfolio.workbench.workbench import Workbench

_ONE_BY_ONE = {Kind.RETIRE: kinds.retire, Kind.LINK: kinds.link, Kind.SYNC: kinds.sync, Kind.DEPRECATE: kinds.deprecate}


def build(authority: Authority, kind: Kind, date: datetime.date, workbench: Workbench, *, start_drafts: bool) -> Work:
    pointers = workbench.pointers()
    work = Work(authority, kind, date, {*pointers.known_projects(), pointers.working_project() or Path.cwd()})
    check_workbench_apart(workbench.path, work.roots)
    work.moves = [move for move in _moves(work) if _can_be_written(work, move)]
    if kind is Kind.DRAFT:
        install_drafts(work, workbench.path, start_missing=start_drafts)
    elif kind is Kind.UPDATE:
        update(work)
    elif kind is Kind.ABSORB:
        absorb(work)
    else:
        # Parents first, since removing one undoes whatever was planned inside it.
        for move in sorted(work.moves, key=lambda move: move.skill.folder):
            _ONE_BY_ONE[kind](work, move)
    if work.moves:
        outlook = work.outlook()
        if kind is not Kind.DEPRECATE:
            update_aliases(work, outlook)
        update_referrers(work, outlook)
    _rely_on_keepers(work)
    work.notes += (_on_linked(work, move) for move in work.moves if work.lies_outside(move.skill))
    if installed := [move.skill.id for move in work.moves if move.skill.path in work.scope.locked]:
        work.notes.append(f"An installer's lock file lists {listed(installed)}, so its next update may undo this.")
    guards.require_allowed(change := work.draft.change_set())
    if change.writes:
        outlook = work.outlook()
        require_nothing_exposed(work, outlook)
        for losses in (content_losses, agent_losses, teammate_losses, outside_references):
            work.losses += losses(work, outlook)
    return work


def _moves(work: Work) -> list[Move]:
    authority = work.authority
    if moves := authority.as_moves(authority.decided_moves):
        return moves
    if work.kind is Kind.DRAFT:
        if authority.is_merge:
            work.notes.append("The decision names no keeper, so every skill stays. To merge them, decide with --keep.")
        return []

    def loses_nothing(move: Move) -> bool:
        losses = Comparison(work, move, work.packages[move.keeper.folder].files).losses()
        return not any(loss.blocking for loss in (*losses, *clutter_losses(work, move)))

    moves = authority.harmless_moves(loses_nothing, lambda skill: bool(work.caches.refusal(folder_of(skill))))
    if not moves:
        raise authority.no_keeper()
    kept = listed(list(dict.fromkeys(move.keeper.id for move in moves)), 3)
    work.notes.append(
        f"The decision names no keeper. Keeping {kept} loses no section or file. To choose, decide again with --keep."
    )
    return moves


def _can_be_written(work: Work, move: Move) -> bool:
    if refusal := work.caches.refusal(move.skill.folder):
        skill = work.authority.findings.skills[move.skill.id]
        work.by_hand.append(way_to_disable(skill, refusal, name_stays_in_use=move.skill.name == move.keeper.name))
        return False
    # A link into a cache would dangle after the plugin's next update.
    if work.kind in {Kind.ABSORB, Kind.LINK} and (refusal := work.caches.refusal(move.keeper.folder)):
        refusal.remedy = "Use --kind retire, or keep your own copy."
        raise refusal
    return True


def _on_linked(work: Work, move: Move) -> str:
    fate = "That folder is left as it is" if work.only_unlinks(move) else "The plan changes that folder itself"
    return f"{move.skill.id} is linked in from {move.skill.path}. {fate}."


def _rely_on_keepers(work: Work) -> None:
    for keeper in work.keepers:
        package = work.packages[keeper.folder]
        apart = [*package.children, *package.clutter]
        work.draft.rely_on(keeper.folder)
        for top in sorted(set(keeper.folder.iterdir()).difference(apart)):
            for path, _ in tree(top):
                if not any(under(path, one) for one in apart):
                    work.draft.rely_on(path)
        for name in package.files:
            work.draft.rely_on((keeper.folder / name).resolve())
