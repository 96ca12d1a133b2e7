"""One proposal for all the agents on this machine, and its application."""

import difflib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.relations import COPIES
from skillfolio.contracts.usage import Uses
from skillfolio.fit import records
from skillfolio.fit.agent_fit import AgentFit, Fitter, unchanged
from skillfolio.fit.pins import edited_pins, read_pins, save_pins
from skillfolio.fit.priority import Evidence, is_named
from skillfolio.fit.settings_file import SettingsFile
from skillfolio.fit.switches import settings_path
from skillfolio.migration import transaction
from skillfolio.migration.changes import Draft
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Agent
from skillfolio.providers.disk import Disk
from skillfolio.providers.loaded import AgentView, view_of
from skillfolio.providers.roots import is_on_machine, resolve_agent
from skillfolio.providers.survey import count_in_views, id_in
from skillfolio.text.display import listed
from skillfolio.workbench.plans import Named
from skillfolio.workbench.settings import Settings, own_settings
from skillfolio.workbench.successors import copies_off, successors
from skillfolio.workbench.workbench import Workbench

# An agent's settings may hold keys, so a new file is private.
_NEW_FILE_MODE = 0o600
_PINNED = "It is pinned."


@dataclass(frozen=True)
class FitRequest:
    providers: Sequence[str] = ()
    pins: Sequence[str] = ()
    profile: str | None = None
    budget: int | None = None
    usage: bool = False
    reset: bool = False
    unpins: Sequence[str] = ()


@dataclass(frozen=True)
class FitProposal:
    request: FitRequest
    agents: list[AgentFit]
    # Whether any agent's logs were there to read.
    has_usage: bool
    has_audit: bool
    problems: tuple[Problem, ...]
    # The stored pins once it is applied, and whether those are other than now.
    pins: tuple[str, ...]
    changes_pins: bool

    @property
    def changes(self) -> bool:
        return any(agent.changes for agent in self.agents)


def propose(request: FitRequest, workbench: Workbench, settings: Settings) -> FitProposal:
    machine, disk, earlier, own = _machine(), Disk(ConfigFiles()), records.in_force(workbench), own_settings()
    stored, heirs = read_pins(workbench), successors(workbench.path)
    lasting = () if request.reset else edited_pins(stored, request.pins, request.unpins)
    pins, budget = _pins(request, lasting, settings, own), request.budget or settings.list_budget or own.list_budget
    chosen = _agents(request.providers, settings, machine)
    # A use in any agent counts.
    others = [agent for agent in _agents((), settings, machine) if request.usage and agent not in chosen]
    views = [view_of(agent, machine, disk) for agent in (*chosen, *others)]
    fitters = [_fitter(view, earlier, machine, disk) for view in views]
    whole = [fitter.base if isinstance(fitter, Fitter) else view for fitter, view in zip(fitters, views, strict=True)]
    _require_known(request, pins, whole)
    uses, problems = _uses(whole, heirs) if request.usage else (None, ())
    run = workbench.pointers().current_run() or workbench.pointers().last_accepted
    stand_ins = dict(_stand_ins(run, workbench, settings)) if run else {}
    evidence = Evidence(_inherited_pins(pins, heirs) | pins, uses, stand_ins, heirs, copies_off(workbench.path))
    fits = [
        _fit(view, fitter, evidence, budget, request) for view, fitter, _ in zip(views, fitters, chosen, strict=False)
    ]
    idle_pins = _pinned_but_off(pins, fits)
    problems = (*disk.files.problems, *problems, *idle_pins)
    return FitProposal(request, fits, bool(uses), bool(run), problems, lasting, lasting != stored)


def _machine() -> Machine:
    """The home folder is no project, though an agent that is started there takes other agents' folders for one."""
    machine = Machine.current()
    is_home = os.path.realpath(machine.project_folders[-1]) == os.path.realpath(machine.home)
    return replace(machine, cwd=Path(machine.home.anchor)) if is_home else machine


def _fitter(view: AgentView, earlier: dict[str, records.FileFit], machine: Machine, disk: Disk) -> Fitter | str:
    """Return why the agent's settings cannot be edited, if so."""
    if (path := settings_path(view.agent, machine)) is None:
        return "No switch for single skills is known for this agent."
    try:
        return Fitter(view, SettingsFile.read(path), earlier, machine, disk)
    except SkillfolioError as error:
        return str(error)


def _fit(
    view: AgentView, fitter: Fitter | str, evidence: Evidence, budget: int | None, request: FitRequest
) -> AgentFit:
    if isinstance(fitter, str):
        return unchanged(view, budget, fitter)
    try:
        return fitter.reset() if request.reset else fitter.fit(evidence, budget, only_wanted=bool(request.profile))
    except SkillfolioError as error:
        return unchanged(view, budget, str(error))


def _pinned_but_off(pins: Iterable[str], fits: Sequence[AgentFit]) -> Iterator[Problem]:
    for fit in fits:
        listed_names = {skill.name for skill in fit.then.skills if skill.listed}
        for skill in (skill for skill in fit.then.skills if skill.name in pins and skill.name not in listed_names):
            message = f"{skill.name} is pinned, but {fit.then.agent.name} does not list it. {skill.reason}"
            yield Problem(path=to_text(skill.path), code="pin-not-listed", message=message)


def _agents(names: Sequence[str], settings: Settings, machine: Machine) -> list[Agent]:
    agents = list({agent.name: agent for agent in (resolve_agent(name, settings.glm_host) for name in names)}.values())
    if missing := [agent.name for agent in agents if not is_on_machine(agent, machine)]:
        raise SkillfolioError(
            f"{listed(missing)} is not installed here.", "`skillfolio providers` lists those that are."
        )
    if not (agents := agents or [agent for agent in AGENTS.values() if agent.config and is_on_machine(agent, machine)]):
        raise SkillfolioError("No agent is installed here.", "Start your agent once, so that its folder exists.")
    return agents


def _pins(request: FitRequest, lasting: Sequence[str], settings: Settings, own: Settings) -> dict[str, str]:
    profiles = own.profiles | settings.profiles
    if request.profile is not None and request.profile not in profiles:
        known = f"Use {listed(sorted(profiles), 10)}." if profiles else "Add one to skillfolio.toml:"
        example = f" profiles = {{ {request.profile} = ['pdf', 'blog-*'] }}" * (not profiles)
        raise SkillfolioError(f"There is no profile named {request.profile}.", known + example)
    pins = dict.fromkeys(profiles.get(request.profile or "", ()), f"It is in the profile {request.profile}.")
    return dict.fromkeys((*own.pin, *settings.pin, *lasting), _PINNED) | pins


def _inherited_pins(pins: Iterable[str], heirs: Mapping[Named, Named]) -> dict[str, str]:
    """A pin that named a retired skill holds for its keeper."""
    return {
        heir.name: f"It replaced {gone.name}, which is pinned."
        for gone, heir in heirs.items()
        for name in (os.path.basename(gone.path), gone.name)
        if any(fnmatchcase(name.casefold(), pin.casefold()) for pin in pins)
    }


def _require_known(request: FitRequest, pins: dict[str, str], views: Sequence[AgentView]) -> None:
    skills = [skill for view in views for skill in view.skills]
    known = {pin for pin in pins if any(is_named(skill, pin) for skill in skills)}
    if request.profile and all(pins[pin] == _PINNED for pin in known):
        raise SkillfolioError(f"The profile {request.profile} matches no skill.", "Mend its names in skillfolio.toml.")
    for pin in (pin for pin in request.pins if not any(is_named(skill, pin) for skill in skills)):
        guesses = difflib.get_close_matches(pin, sorted({skill.name for skill in skills}))
        remedy = f"Did you mean {' or '.join(guesses)}?" if guesses else "`skillfolio providers --all` lists them."
        raise SkillfolioError(f"No skill is named {pin}.", remedy)


def _uses(views: Sequence[AgentView], heirs: Mapping[Named, Named]) -> tuple[dict[str, Uses], tuple[Problem, ...]]:
    """By real path. A use in one agent counts for the skill of that name in another, which may keep no logs."""
    usage, problems = count_in_views(views, heirs, given=False)
    totals = [(skill, usage.total(id_in(view, skill))) for view in views for skill in view.skills]
    known = sorted(((skill, uses) for skill, uses in totals if uses), key=lambda entry: entry[1].count)
    by_path, by_name = {skill.real: uses for skill, uses in known}, {skill.name: uses for skill, uses in known}
    return {
        skill.real: uses for skill, _ in totals if (uses := by_path.get(skill.real) or by_name.get(skill.name))
    }, problems


def _stand_ins(run: str, workbench: Workbench, settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield each copy that the last audit or a decision would retire, and its keeper, unless it has changed."""
    from skillfolio.audit.results import stored_findings
    from skillfolio.decisions.members import changed_on_disk

    with suppress(SkillfolioError):
        findings = stored_findings(workbench, workbench.load_run(run), settings)
        for proposal in (proposal for proposal in findings.proposals if proposal.is_merge):
            status = findings.ledger.status(proposal)
            moves = {move.skill: move.by for move in proposal.replacements if move.relation in COPIES}
            if status.answer and status.decision:
                moves |= dict(
                    move for move in status.decision.replacements.items() if findings.relation(*move) in COPIES
                )
            for goes, stays in moves.items():
                skill, keeper = findings.skills[goes], findings.skills[stays]
                if not (status.keeps(goes) or changed_on_disk((skill, keeper), findings.manifest.scope)):
                    yield skill.path, keeper.path


def apply(proposal: FitProposal, workbench: Workbench, tell: transaction.Tell) -> str | None:
    """Return the id by which `migrate rollback` undoes it, if it changed an agent's settings."""
    applied = _write_settings(proposal, workbench, tell) if proposal.changes else None
    if proposal.changes_pins:
        with workbench.writing(tell):
            save_pins(workbench, proposal.pins)
    return applied


def _write_settings(proposal: FitProposal, workbench: Workbench, tell: transaction.Tell) -> str:
    changed = [agent for agent in proposal.agents if agent.changes]
    files = {Path(os.path.realpath(agent.files[0].path)): agent.files for agent in changed if agent.files}
    draft = Draft(files)
    for path, (before, after) in files.items():
        draft.write(
            path, after.text.encode(), None if path.exists() else _NEW_FILE_MODE, replacing=before.text.encode()
        )
    with workbench.writing(tell):
        request = proposal.request
        record = records.save(workbench, [fit.record for fit in changed if fit.record], request.profile, request.budget)
    transaction.apply(
        workbench, draft.change_set(), draft.contents, command=records.COMMAND, subject=record.id, tell=tell
    )
    return record.id
