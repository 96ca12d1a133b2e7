"""Links that lead to a skill which gives way, and the agents that reach it."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.inventory import Root
from skillfolio.contracts.paths import from_text, relative_or_whole, to_text
from skillfolio.migration.plans.packages import Outlook, under
from skillfolio.migration.plans.plan import Edit, Kind, Loss, Move
from skillfolio.migration.plans.work import Work
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.machine import Machine
from skillfolio.providers.places import places_of
from skillfolio.skill.folders import CLUTTER


def _links_under(folders: Iterable[Path], *, deep: bool) -> set[Path]:
    links, pending = set(), list(map(str, folders))
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as children:
            for child in children:
                if child.is_symlink():
                    links.add(Path(child.path))
                elif deep and child.name not in CLUTTER and child.is_dir():
                    pending.append(child.path)
    return links


def _links_elsewhere(work: Work) -> set[Path]:
    """An agent that this run did not audit may link to the skill all the same."""
    machine, files = Machine.current(), ConfigFiles()
    places = {place.path for agent in AGENTS.values() for place in places_of(agent, machine, files) if place.exists}
    aliases = (Path(from_text(alias)) for root in work.scope.roots for alias in root.aliases)
    linked = {alias.parent.resolve() / alias.name for alias in aliases if alias.is_symlink()}
    return linked | _links_under({place.resolve() for place in places}, deep=False)


def _next_stop(link: Path) -> Path:
    target = os.path.join(link.parent, os.readlink(link)).rstrip(os.sep)
    return Path(os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(target)), os.path.basename(target))))


def update_aliases(work: Work, outlook: Outlook) -> None:
    own = _links_under(work.roots, deep=True)
    # By the id of a skill that gives way: the links by which its keeper can be reached afterwards.
    ways = defaultdict(list)
    for link in sorted(own | _links_elsewhere(work)):
        real = Path(os.path.realpath(link))
        if (move := work.move_at(real)) is None or work.move_at(link) or not real.exists():
            continue
        if any(under(link, keeper.folder) for keeper in work.keepers) and real != move.skill.folder:
            cause = f"{to_text(link)}, which is part of a keeper, is a link into {move.skill.id}."
            raise RefusedLayout(cause, "Keep that skill instead, or replace the link with a copy of what it leads to.")
        ways[move.skill.id].append(link)
        # A link to a link follows when that one is pointed anew.
        if work.move_at(_next_stop(link)) and (link in own or not work.only_unlinks(move)):
            _repoint(work, outlook, link, real, move, is_ours=link in own)
    if work.kind.removes and work.kind is not Kind.LINK:
        work.losses += (loss for move in work.moves for loss in _agents_left_without(work, move, ways[move.skill.id]))


def _repoint(work: Work, outlook: Outlook, link: Path, real: Path, move: Move, *, is_ours: bool) -> None:
    target = move.keeper.folder if real == move.skill.folder else work.counterpart(real, move)
    is_there, old = outlook.exists(target), os.readlink(link)
    if is_there and work.kind in {Kind.LINK, Kind.SYNC} and not work.only_unlinks(move):
        return
    in_keeper = any(under(link, keeper.folder) for keeper in work.keepers)
    if not is_ours or in_keeper or work.caches.refusal(link):
        detail = "This link would lead nowhere, and is not this plan's to change. Point it at the keeper yourself."
    elif is_there and not work.caches.refusal(target):
        new = str(target) if os.path.isabs(old) else relative_or_whole(target, link.parent)
        work.draft.link(link, new)
        work.edits.append(Edit(path=to_text(link), line=None, before=to_text(old), after=to_text(new)))
        return
    else:
        work.draft.remove(link)
        work.edits.append(Edit(path=to_text(link), line=None, before=to_text(old), after=""))
        why = "lies in a plugin cache, whose paths change" if is_there else "has no such file"
        detail = f"This link goes to the backup, since {move.keeper.id} {why}."
    work.losses.append(Loss(kind="reference", skill=move.skill.id, what=to_text(link), detail=detail, blocking=True))


def _agents_left_without(work: Work, move: Move, links: list[Path]) -> Iterator[Loss]:
    skills = work.authority.findings.skills
    skill, keeper = skills[move.skill.id], skills[move.keeper.id]
    linking = [root for root in work.scope.roots if any(under(link, Path(from_text(root.path))) for link in links)]
    before = [root for root in work.scope.roots if root.key in skill.roots]
    after = [*linking, *(root for root in work.scope.roots if root.key in keeper.roots)]
    reached = {*keeper.agents, *(agent for root in linking for agent in root.agents)}
    for agent in skill.agents:
        if agent not in reached:
            detail = f"It loads this copy and not {keeper.id}. With --kind link it would keep the skill."
        elif _reads_everywhere(agent, before) and not _reads_everywhere(agent, after):
            detail = f"It would have the skill only in the project of {keeper.id}. With --kind link it would keep it."
        else:
            continue
        yield Loss(kind="agent", skill=skill.id, what=agent, detail=detail, blocking=True)


def _reads_everywhere(agent: str, roots: Iterable[Root]) -> bool:
    return any(agent in root.agents and root.scope != "project" for root in roots)
