"""The skills that an agent lists, from a stored run or a temporary inventory, and the size of that list."""

import os
import tempfile
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skillfolio.audit.inventory import AuditRequest, Inventory
from skillfolio.audit.scope import NoRoots, Selection
from skillfolio.audit.stage_runner import Progress, working_in
from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, Problem, Root, Scope, SkillRecord
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.providers.budget import Budget
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.routing.entries import LeftOut, ListEntry, entries_of
from skillfolio.skill.files import read_file
from skillfolio.text.display import counted
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench

if TYPE_CHECKING:
    from skillfolio.providers.skill_state import SkillState

MANUAL_ONLY = "disable-model-invocation"
YES = frozenset({"true", "yes", "on", "1"})


class AgentListing:
    """In an agent's own roots, that agent's rules decide. Elsewhere the frontmatter does."""

    def __init__(self, manifest: Manifest, store: Store) -> None:
        self._manifest, self._store = manifest, store
        self._readers = {root.key: root.agents for root in manifest.scope.roots if root.scope != "path"}
        self._views = _views({agent for agents in self._readers.values() for agent in agents})
        self._standings = {
            (agent, to_text(skill.real)): skill for agent, view in self._views.items() for skill in view.skills
        }

    def notes(self) -> Iterator[str]:
        """Yield where an agent is told less than the skills' descriptions."""
        for agent, view in sorted(self._views.items()):
            if not view.budget.has_descriptions:
                yield f"{agent} lists no descriptions, so a skill that only it loads is ranked by its name."
            elif view.on_machine and (cut := len(view.budget.cuts().shortened)):
                cuts = counted(cut, "description")
                yield f"{agent} is over its list budget and cuts {cuts}, which are ranked whole here."

    def _of(self, skill: SkillRecord) -> "list[SkillState]":
        ways = ((agent, skill.path) for root in skill.roots for agent in self._readers.get(root, ()))
        return [self._standings[way] for way in ways if way in self._standings]

    def left_out(self) -> Iterator[LeftOut]:
        for skill in self._manifest.skills:
            if found := self._of(skill):
                if not any(state.listed for state in found):
                    yield LeftOut(skill, to_text(found[0].reason or f"It is {found[0].state}."))
            elif self._store.get(skill.document, Document).value(MANUAL_ONLY).lower() in YES:
                yield LeftOut(skill, f"It is kept off the list by {MANUAL_ONLY} in its frontmatter.")

    def as_seen(self, entry: ListEntry) -> ListEntry:
        """With the most that any of its agents is told of it."""
        seen = [skill.description for copy in entry.copies for skill in self._of(copy) if skill.listed]
        if not seen:
            return entry
        return entry._replace(skill=entry.skill.model_copy(update={"description": max(seen, key=len)}))


def _views(agents: set[str]) -> dict[str, AgentView]:
    machine, disk = Machine.current(), Disk(ConfigFiles())
    return {agent: view_of(AGENTS[agent], machine, disk) for agent in agents & AGENTS.keys()}


class AgentBudget(NamedTuple):
    agent: Agent
    # None where none of the run's skills is in this agent's reach any more.
    budget: Budget | None
    # False if its folders were since given skills, or lost some.
    same_skills: bool


def budgets_of(manifest: Manifest) -> Iterator[AgentBudget]:
    """By each agent's own rules, which read the disk: a run does not hold an agent's settings."""
    roots = [root for root in manifest.scope.roots if not root.retired]
    machine, disk = Machine.current(), Disk(ConfigFiles())
    known = {skill.path for skill in manifest.skills}
    readers = {agent for root in roots for agent in root.agents}
    measured = readers if manifest.scope.lists is None else readers & manifest.scope.lists.keys()
    for name in sorted(measured & AGENTS.keys() - {CUSTOM.name}):
        agent, its_roots = AGENTS[name], [root for root in roots if name in root.agents]
        given = [Path(from_text(root.path)) for root in its_roots if root.scope == "path"]
        view = view_of(agent, replace(machine, cwd=_working_folder(agent, its_roots, machine)), disk, given)
        seen = {to_text(skill.real): skill.listed for skill in view.skills if not skill.single_file}
        its_skills = [skill.path for skill in manifest.skills if name in skill.agents]
        is_gone = its_skills and seen.keys().isdisjoint(its_skills)
        lost = any(not os.path.isdir(from_text(path)) for path in its_skills if path not in seen)
        gained = any(listed and path not in known for path, listed in seen.items())
        yield AgentBudget(agent, None if is_gone else view.budget, not (lost or gained))


def _working_folder(agent: Agent, roots: Sequence[Root], machine: Machine) -> Path:
    """The project that was audited, wherever the report is asked for. Without one, a folder that is no project."""
    ends = [Path(rule.path).parts for rule in agent.roots if rule.scope == "project" and rule.path]
    paths = [Path(from_text(path)) for root in roots if root.scope == "project" for path in (root.path, *root.aliases)]
    projects = [path.parents[len(end) - 1] for path in paths for end in ends if path.parts[-len(end) :] == end]
    return max(projects, key=lambda project: len(project.parts), default=Path(machine.home.anchor))


class SkillList(NamedTuple):
    scope: Scope
    entries: tuple[ListEntry, ...]
    left_out: tuple[LeftOut, ...]
    problems: tuple[Problem, ...]
    complete: bool
    # None where the skills were read just now.
    run: str | None = None
    notes: tuple[str, ...] = ()
    # For a search: the instructions of each entry, in lower case.
    bodies: tuple[str, ...] = ()


def skill_list(selection: Selection, workbench: Workbench, progress: Progress) -> SkillList:
    if not (selection.paths or selection.providers) and (run := workbench.pointers().current_run()):
        manifest = workbench.store.get(workbench.load_run(run).artifacts["manifest"], Manifest)
        edited = tuple(_edited(manifest))
        found = _listed(manifest, workbench, {problem.path for problem in edited})
        return found._replace(run=run, problems=(*edited, *manifest.problems))
    with _inventory(selection, progress) as (manifest, scratch):
        return _listed(manifest, scratch)


def every_skill(selection: Selection, progress: Progress) -> SkillList:
    """Return the skills as they are now, whether or not an agent lists them."""
    with _inventory(selection, progress) as (manifest, scratch):
        # Copies with one description may still differ in the instructions, which a search reads too.
        by_text = groupby(sorted(manifest.skills, key=attrgetter("document")), attrgetter("document"))
        found = (entry for _, copies in by_text for entry in entries_of(copies))
        entries = tuple(sorted(found, key=lambda entry: entry.skill.id))
        bodies = tuple(scratch.store.get(entry.skill.document, Document).text.lower() for entry in entries)
    return SkillList(manifest.scope, entries, (), manifest.problems, manifest.complete, bodies=bodies)


@contextmanager
def _inventory(selection: Selection, progress: Progress) -> Iterator[tuple[Manifest, Workbench]]:
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        scratch = Workbench(real_path(folder))
        try:
            survey = Inventory(AuditRequest(selection), scratch)
        except NoRoots as error:
            error.remedy = "Name one: skillfolio route --root DIR"
            raise
        with working_in(scratch, selection.settings, progress) as runner:
            yield survey.take_inventory(runner, fresh=True).payload, scratch


def _listed(manifest: Manifest, workbench: Workbench, edited: Container[str] = ()) -> SkillList:
    if not manifest.skills:
        fault = "".join(f" {problem.path}: {problem.message}" for problem in manifest.problems[:1])
        roots = ", ".join(root.path for root in manifest.scope.roots)
        raise SkillfolioError(f"Found no skill in {roots}.{fault}", "Pass --root with a folder that holds skills.")
    listing = AgentListing(manifest, workbench.store)
    left_out = {entry.skill.id: entry for entry in listing.left_out()}
    entries = entries_of(skill for skill in manifest.skills if skill.id not in left_out)
    # The agents' words are read from the disk, and a stored run is ranked as it was.
    entries = tuple(entry if entry.skill.path in edited else listing.as_seen(entry) for entry in entries)
    notes = tuple(listing.notes())
    return SkillList(
        manifest.scope, entries, tuple(left_out.values()), manifest.problems, manifest.complete, notes=notes
    )


def _edited(manifest: Manifest) -> Iterator[Problem]:
    """Whoever sharpens a description and asks again must learn that the run still holds the old one."""
    for skill in manifest.skills:
        try:
            now = read_file(skill.entry, os.path.join(from_text(skill.path), skill.entry))[0].sha256
        except OSError:
            now = None
        if not any(file.path == skill.entry and file.sha256 == now for file in skill.files):
            message = "It was edited or removed since the audit, and is ranked as it was. Audit again, or pass --root."
            yield Problem(path=skill.path, code="changed-since-audit", message=message)
