"""The writes that retire, link, sync, update or deprecate a skill, and that repoint the links to it."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from skillfolio.contracts.failures import RefusedLayout, SkillfolioError
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import from_text, relative_or_whole, to_text
from skillfolio.migration.guards import InPluginCache
from skillfolio.migration.plan import Handover, Loss, PlanKind, PlannedEdit
from skillfolio.migration.planner.allowed_changes import member
from skillfolio.migration.planner.planned_files import PlannedFiles, folder_of, under
from skillfolio.migration.planner.references.in_skills import repointed
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.roots import places_of
from skillfolio.skill.editing import with_fields, with_lines
from skillfolio.skill.folders import CLUTTER
from skillfolio.text.display import listed


def _staying_inside(work: Workspace, folder: Path) -> Iterator[Path]:
    for child in work.packages[folder].children:
        yield from _staying_inside(work, child) if work.move_at(child) else [child]


def _remove_around(work: Workspace, path: Path, spared: list[Path]) -> None:
    if not any(under(other, path) for other in spared):
        work.draft.remove(path)
    elif path not in spared:
        for child in sorted(path.iterdir()):
            _remove_around(work, child, spared)


def retire(work: Workspace, move: Handover) -> None:
    if work.only_unlinks(move):
        return
    folder = move.skill.folder
    if children := list(_staying_inside(work, folder)):
        names = listed([to_text(child.relative_to(folder)) for child in children])
        work.notes.append(f"{move.skill.id} holds other skills, which stay where they are: {names}.")
    # A repository that also holds a skill which stays is that skill's too.
    _remove_around(work, folder, [*children, *work.packages[folder].clutter] if children else [])


def link(work: Workspace, move: Handover) -> None:
    if work.only_unlinks(move):
        return
    folder = move.skill.folder
    if work.packages[folder].children or under(folder, move.keeper.folder):
        cause = f"{move.skill.id} holds another skill or lies in its keeper, so a link cannot take its place."
        raise SkillfolioError(cause, "Use --kind retire or --kind sync, which leave other skills where they are.")
    if not any(under(folder, root) and under(move.keeper.folder, root) for root in work.roots):
        work.notes.append("A link leads into another root, so audit the two together, or pass --allow-link-root.")
    work.draft.link(folder, relative_or_whole(move.keeper.folder, folder.parent))


def sync(work: Workspace, move: Handover) -> None:
    folder, keeper = move.skill.folder, move.keeper.folder
    own, wanted = work.packages[folder], work.packages[keeper].files
    for name in own.files.keys() - wanted.keys():
        work.draft.remove(folder / name)
    for name, file in wanted.items():
        if any(under(folder / name, child) for child in own.children):
            cause = f"{name} of {move.keeper.id} would land in another skill, which lies in {move.skill.id}."
            raise SkillfolioError(cause, "Move that skill out first.")
        if not (old := own.files.get(name)) or (old.data, old.executable) != (file.data, file.executable):
            if not old:
                work.draft.remove(folder / name)
            work.copy(keeper / name, folder / name, file.data)


def deprecate(work: Workspace, move: Handover) -> None:
    """Every value comes from the decision. No owner or review date is made up for `lifecycle`."""
    skill, record, entry = move.skill, work.allowed.decision.record, work.entry_of(move.skill)
    former = entry.frontmatter.values.get("lifecycle_state")
    if former not in {None, "active"}:
        cause = f"The lifecycle_state of {skill.id} is “{former}”, and only an active skill can be deprecated."
        raise SkillfolioError(cause, "Use --kind retire.")
    successor = move.keeper.name if move.keeper.name != skill.name else move.keeper.id
    values = {
        "lifecycle_state": "deprecated",
        "deprecation_replaced_by": successor,
        "deprecation_migration": f"Use {successor} instead.",
        "deprecation_communication": f"The notice at the top of this file, after decision {record.id}.",
        "deprecation_announced_on": work.date.isoformat(),
    }
    if former:
        values |= {
            "lifecycle_transition_from": former,
            "lifecycle_transition_date": work.date.isoformat(),
            "lifecycle_transition_reason": " ".join(record.rationale.split()) or f"Replaced by {successor}.",
            "lifecycle_transition_evidence": f"Decision {record.id} of {record.date}.",
        }
    notice = f"> Deprecated since {work.date}. Use the `{successor}` skill instead."
    written = with_lines(with_fields(entry, skill.id, values), skill.id, [notice], first=True)
    work.draft.write(skill.folder / skill.entry, written, replacing=entry.data)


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


def _links_elsewhere(work: Workspace) -> set[Path]:
    """An agent that this run did not audit may link to the skill all the same."""
    machine, files = Machine.current(), ConfigFiles()
    places = {place.path for agent in AGENTS.values() for place in places_of(agent, machine, files) if place.exists}
    aliases = (Path(from_text(alias)) for root in work.scope.roots for alias in root.aliases)
    linked = {alias.parent.resolve() / alias.name for alias in aliases if alias.is_symlink()}
    return linked | _links_under({place.resolve() for place in places}, deep=False)


def _next_stop(link: Path) -> Path:
    target = os.path.join(link.parent, os.readlink(link)).rstrip(os.sep)
    return Path(os.path.normpath(os.path.join(os.path.realpath(os.path.dirname(target)), os.path.basename(target))))


def update_aliases(work: Workspace, planned: PlannedFiles) -> None:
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
            _repoint(work, planned, link, real, move, is_ours=link in own)


def _repoint(work: Workspace, planned: PlannedFiles, link: Path, real: Path, move: Handover, *, is_ours: bool) -> None:
    target = move.keeper.folder if real == move.skill.folder else work.counterpart(real, move)
    is_there, old = planned.exists(target), os.readlink(link)
    if is_there and work.kind in {PlanKind.LINK, PlanKind.SYNC} and not work.only_unlinks(move):
        return
    in_keeper = any(under(link, keeper.folder) for keeper in work.keepers)
    if not is_ours or in_keeper or work.caches.refusal(link):
        detail = "This link would break, and is not this plan's to change. Point it at the keeper yourself."
    elif is_there and not work.caches.refusal(target):
        new = str(target) if os.path.isabs(old) else relative_or_whole(target, link.parent)
        work.draft.link(link, new)
        work.edits.append(PlannedEdit(path=to_text(link), line=None, before=to_text(old), after=to_text(new)))
        return
    else:
        work.draft.remove(link)
        work.edits.append(PlannedEdit(path=to_text(link), line=None, before=to_text(old), after=""))
        why = "lies in a plugin cache, whose paths change" if is_there else "has no such file"
        detail = f"This link goes to the backup, since {move.keeper.id} {why}."
    work.losses.append(Loss(kind="reference", skill=move.skill.id, what=to_text(link), detail=detail, blocking=True))


def way_to_disable(work: Workspace, move: Handover, refusal: InPluginCache) -> str:
    """Return how to turn a plugin's skill off. No switch is offered that would turn off a keeper too."""
    skill = work.skills[move.skill.id]
    alone = "".join(_single_switches(skill, by_name=skill.name != move.keeper.name))
    for keeper in dict.fromkeys([move.keeper.id, *work.allowed.decided_moves.values()]):
        if (holder := work.caches.refusal(folder_of(work.skills[keeper]))) and holder.plugin == refusal.plugin:
            remedy = f"Change the plugin at its source, and leave it enabled for the keeper, {keeper}."
            return f"{skill.id} is not changed: {refusal.cause} {remedy}{alone}"
    return f"{skill.id} is not changed: {refusal.cause} {refusal.remedy} That affects all of the plugin.{alone}"


def _single_switches(skill: SkillRecord, *, by_name: bool) -> Iterator[str]:
    for agent in filter(None, map(AGENTS.get, skill.agents)):
        own = next((name for name in agent.settings if name.startswith("{config}")), "{config}")
        settings = to_text(Machine.current().expand(own, agent))
        for switch in agent.switches:
            if switch.kind == "entries":
                path = json.dumps(f"{skill.path}/{skill.entry}", ensure_ascii=False)
                entry = f"[[{switch.key}]] with path = {path} and enabled = false"
                yield f" For this skill alone, add {entry} to {settings}."
            elif switch.kind == "names" and by_name and not switch.unless:
                yield f' For this skill alone, add "{skill.name}" to {switch.key} in {settings}.'


def update(work: Workspace) -> None:
    allowed = work.allowed
    decided = allowed.decided_moves
    if not (source_id := allowed.text_from or (len(decided) == 1 and min(decided))):
        cause = f"{allowed.decision.id} does not say whose text the keeper should take."
        raise SkillfolioError(cause, "Decide on two copies with --keep, or use --kind draft.")
    source, keeper = member(work.skills[source_id]), member(work.skills[decided[source_id]])
    if refusal := work.caches.refusal_for_keeper(keeper.folder):
        raise refusal
    work.redrafted, work.text_from = [keeper], source
    work.notes.append(f"{keeper.id} keeps its name, and takes the text of {source.id}.")
    for move in sorted(work.moves, key=lambda move: move.skill.folder):
        retire(work, move)
    files = {keeper.entry if name == source.entry else name: name for name in work.packages[source.folder].files}
    for name, theirs in files.items():
        work.copy(source.folder / theirs, keeper.folder / name, work.packages[source.folder].files[theirs].data)
    planned, own_name = work.planned(), work.entry_of(keeper).frontmatter.values.get("name", keeper.folder.name)
    for name, theirs in files.items():
        file = work.packages[source.folder].files[theirs].content
        if name == keeper.entry and file.frontmatter.values.get("name", own_name) != own_name:
            file = with_fields(file, source.id, {"name": own_name})
        work.copy(source.folder / theirs, keeper.folder / name, repointed(work, planned, keeper, file.data, name))
