"""Links that lead to a skill which gives way."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout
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
    for link in sorted(own | _links_elsewhere(work)):
        real = Path(os.path.realpath(link))
        if (move := work.move_at(real)) is None or work.move_at(link) or not real.exists():
            continue
        if any(under(link, keeper.folder) for keeper in work.keepers) and real != move.skill.folder:
            cause = f"{to_text(link)}, which is part of a keeper, is a link into {move.skill.id}."
            raise RefusedLayout(cause, "Keep that skill instead, or replace the link with a copy of what it leads to.")
        # A link to a link follows when that one is pointed anew.
        if work.move_at(_next_stop(link)) and (link in own or not work.only_unlinks(move)):
            _repoint(work, outlook, link, real, move, is_ours=link in own)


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
