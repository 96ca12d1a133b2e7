"""What each agent loads before and after a plan. Whatever it had, it must still have."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.migration.plan import Handover, Loss, PlanKind
from skillfolio.migration.planner.planned_files import PlannedFiles, folder_of
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.projects.locate import agent_folder
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.config import AgentSettings, ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk, SkillFolder
from skillfolio.providers.entry_file import EntryFile
from skillfolio.providers.loaded import view_of
from skillfolio.providers.roots import is_installed
from skillfolio.providers.skill_state import SkillState
from skillfolio.skill.folders import entry_among

_LINK_HINT = " Try --kind link, or keep both by rejecting the proposal."


class _PlannedDisk(Disk):
    """The skills under each root once the plan is applied. No plan adds a place, so the present ones are mapped."""

    def __init__(self, present: Disk, planned: PlannedFiles) -> None:
        super().__init__(present.files)
        self._present, self._planned = present, planned

    def skills_under(self, root: Path) -> list[SkillFolder]:
        return list(filter(None, map(self._afterwards, self._present.skills_under(root))))

    def _afterwards(self, skill: SkillFolder) -> SkillFolder | None:
        real = self._planned.resolve(skill.path)
        if str(real) == skill.real and not self._planned.changes(real):
            return skill
        if (entry := entry_among(self._planned.names_in(real))) is None:
            return None
        linked = skill.through_link or str(real) != skill.real
        return skill._replace(real=str(real), entry=skill.path / entry, through_link=linked)

    def entry(self, path: Path) -> EntryFile:
        real = self._planned.resolve(path)
        is_same = real == path.resolve() and not self._planned.changes(real)
        return self._present.entry(path) if is_same else super().entry(path)

    def read(self, path: Path) -> bytes:
        return self._planned.read(path)


class _Session(NamedTuple):
    """An agent, started in a folder."""

    agent: Agent
    machine: Machine
    # Roots that the owner said it reads, in place of its own.
    given: tuple[Path, ...] = ()

    def skills(self, disk: Disk) -> dict[str, SkillState]:
        """A skill that Claude Code's permissions deny stays on its list, but cannot be used."""
        rules = AgentSettings(self.agent, self.machine, disk.files).every("permissions.deny", list)
        denied = {str(rule).replace(" *", "").replace(":*", ""): setting for setting in rules for rule in setting.value}
        return {
            skill.real: replace(skill, state="disabled", reason=f"It is denied by {by}.")
            if (by := denied.get(f"Skill({skill.name})"))
            else skill
            for skill in view_of(self.agent, self.machine, disk, self.given).skills
        }


def _sessions(work: Workspace) -> Iterator[_Session]:
    """Each agent that is installed or was audited: outside any project, and in each project concerned."""
    machine, roots = Machine.current(), work.scope.roots
    audited = {agent for root in roots if root.scope != "path" for agent in root.agents}
    for agent in (agent for agent in AGENTS.values() if agent is not CUSTOM):
        if given := tuple(
            Path(from_text(root.path)) for root in roots if root.scope == "path" and agent.name in root.agents
        ):
            yield _Session(agent, machine, given)
        for folder in (machine.home, *work.projects):
            there = Machine(machine.home, folder, machine.environment)
            if agent.name in audited or is_installed(agent, there):
                yield _Session(agent, there)


def agent_losses(work: Workspace, planned: PlannedFiles) -> Iterator[Loss]:
    """Yield one loss for each skill and agent."""
    disk = Disk(ConfigFiles())
    future, skills = _PlannedDisk(disk, planned), {str(folder_of(skill)): skill for skill in work.skills.values()}
    losses: dict[tuple[str, str], Loss] = {}
    seen: set[str] = set()
    for session in _sessions(work):
        before = session.skills(disk)
        seen.update(before)
        if any(planned.changes(Path(real)) or work.move_at(Path(real)) for real in before):
            after = session.skills(future)
            for real, was in before.items():
                if was.state == "live" and real in skills and (cause := _cause(work, skills[real], was, after)):
                    where = (
                        "Outside this project, it"
                        if session.machine.cwd == session.machine.home and work.projects
                        else "It"
                    )
                    loss = Loss(
                        kind="agent",
                        skill=skills[real].id,
                        what=session.agent.name,
                        detail=f"{where} {cause}",
                        blocking=True,
                    )
                    losses.setdefault((loss.skill, loss.what), loss)
    yield from losses.values()
    for move in work.moves if work.kind is not PlanKind.DEPRECATE else ():
        if str(move.skill.folder) not in seen:
            yield from _losses_by_layout(work, move)


def _cause(work: Workspace, skill: SkillRecord, was: SkillState, after: dict[str, SkillState]) -> str:
    """Return why an agent would no longer have this skill or one that stands for it."""
    move = work.move_at(folder_of(skill))
    heir = move.keeper.id if move and work.kind.removes else skill.id
    # A mirror of the keeper serves as well, unless the plan writes in the keeper alone.
    copies = work.allowed.findings.copies.get(heir, ()) if move and not work.kind.edits_keeper else ()
    folders = (str(folder_of(work.skills[other])) for other in (heir, *copies, skill.id))
    found = [after[folder] for folder in folders if folder in after]
    # The owner may take a skill off the list by editing it.
    needs_listing = was.listed and (work.kind is not PlanKind.DRAFT or move is not None)
    serving = [now for now in found if now.state == "live" and (now.listed or not needs_listing)]
    if any(not (needs_listing and now.name_only and not was.name_only) for now in serving):
        # An agent loads a folder once, under the name of the first link that it meets.
        is_renamed = work.kind is PlanKind.LINK and not move and found[0].name != was.name
        return (
            f"would know it only as {found[0].name}, the link's name. To keep both names, keep both skills."
            if is_renamed
            else ""
        )
    if not found:
        if work.caches.refusal(folder_of(work.skills[heir])):
            return f"loads this copy, and not the plugin that holds {heir}. To keep both, reject the proposal."
        return f"loads this copy and not {heir}.{_LINK_HINT * (work.kind is not PlanKind.LINK)}"
    verb, what = "list" if found[0].state == "live" else "load", heir if heir != skill.id else "this skill afterwards"
    now = (serving or found)[0]
    fix = now.fix or (heir != skill.id) * f"If `fit` set that, run `skillfolio fit --pin {now.name} --apply` first."
    return f"would not {verb} {'the description of ' * bool(serving)}{what}. {now.reason} {fix}".strip()


def _losses_by_layout(work: Workspace, move: Handover) -> Iterator[Loss]:
    """For a skill that no known agent reads: one in a plain folder, or in that of an agent which is not installed."""
    skill, keeper = work.skills[move.skill.id], work.skills[move.keeper.id]
    # A link to the skill is pointed at the keeper, so of several sites one that is covered is enough.
    is_covered = any(other.covers(site) for site in skill.sites for other in keeper.sites)
    if work.kind.removes and work.kind is not PlanKind.LINK and skill.sites and keeper.sites and not is_covered:
        place = keeper.sites[0].base or keeper.sites[0].folder
        detail = f"It is loaded where {keeper.id} is not, which serves only {place}.{_LINK_HINT}"
        yield Loss(kind="agent", skill=skill.id, what="other folders", detail=detail, blocking=True)
    is_installed_copy = agent_folder(move.skill.folder) is not None
    known = {note.code for note in skill.notes}
    for note in [note for note in keeper.notes if note.code not in known][: not work.kind.edits_keeper]:
        detail = f"Only {keeper.id} has this problem: {note.message}"
        yield Loss(kind="agent", skill=skill.id, what="some agents", detail=detail, blocking=is_installed_copy)
