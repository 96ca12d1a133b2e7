"""The owner's decisions read against a run, and what stays if a proposal is accepted."""

import datetime
import os
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.retention import stored_runs
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Fingerprint, Manifest
from skillfolio.contracts.paths import as_on_disk, composed, from_text, is_within, to_text
from skillfolio.contracts.skill_ids import pack_of, place_of
from skillfolio.decisions.ledger import Ledger
from skillfolio.decisions.members import Finder, hashes_on_disk
from skillfolio.decisions.own_edits import OwnEdits
from skillfolio.decisions.ownership import Ownership, owner_of
from skillfolio.decisions.records import Records, read_records
from skillfolio.decisions.standing import moves_to
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.projects.locate import project_of
from skillfolio.skill.folders import PathFilter, is_skill
from skillfolio.text.display import counted, listed
from skillfolio.workbench.plans import Applied, applied_plans
from skillfolio.workbench.pointers import Baseline, project_of_root
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench


def read_ledger(workbench: Workbench, settings: Settings, findings: VerifiedAnalysis) -> Ledger:
    """Every decision with its standing today, and what that leaves open."""
    return ledger_of(read_records(workbench.path, settings), findings, finder_for(findings.manifest, workbench))


def ledger_of(records: Records, findings: VerifiedAnalysis, finder: Finder) -> Ledger:
    today = datetime.date.today()
    return Ledger.against(records, finder, findings.relation, today, complete=findings.manifest.complete)


def finder_for(manifest: Manifest, workbench: Workbench) -> Finder:
    elsewhere = [baseline.root.label for baseline in baselines_elsewhere(manifest, workbench)]
    own_edits = OwnEdits(workbench.path)
    done = (plan for plan in applied_plans(workbench.path) if _is_on_disk(plan, manifest, own_edits))
    carried_out = {plan.decision: plan for plan in done}
    return Finder(manifest, ownership_for(manifest, workbench), elsewhere, carried_out, own_edits)


def ownership_for(manifest: Manifest, workbench: Workbench) -> Ownership:
    pointers = workbench.pointers()

    @cache
    def runs_by_decision() -> dict[str, str]:
        # With one project there is none to mistake it for, and the old manifests need not be read.
        if len({*pointers.known_projects(), *filter(None, map(project_of_root, manifest.scope.roots))}) < 2:
            return {}
        return {decision: run.manifest for run in stored_runs(workbench) for decision in run.decisions}

    @cache
    def owners_in(address: str) -> dict[str, Fingerprint]:
        if not (address and workbench.store.is_intact(address)):
            return {}
        earlier = workbench.store.get(address, Manifest)
        return {skill.id: owner_of(skill, earlier) for skill in earlier.skills}

    return Ownership(manifest, pointers, workbench.path, lambda record: owners_in(runs_by_decision().get(record, "")))


def _is_on_disk(plan: Applied, manifest: Manifest, own_edits: OwnEdits) -> bool:
    """A plan's work can also be undone by hand, as by a checkout. What it did in one clone is not done in another."""
    path_filter = PathFilter(manifest.scope)
    projects = {
        project_of(Path(from_text(path)).parent) for path in plan.outcome if not path_filter.allows(from_text(path))
    }
    if projects - {None}:
        return False

    def is_as_left(folder: str, left: str | None) -> bool:
        if left:
            return left in hashes_on_disk(folder, path_filter, own_edits)
        return os.path.islink(from_text(folder)) or not is_skill(from_text(folder))

    return all(is_as_left(path, left) for path, left in plan.outcome.items())


def baselines_elsewhere(manifest: Manifest, workbench: Workbench) -> list[Baseline]:
    """Of roots that are still on disk, and that this run did not look in."""
    roots = manifest.scope.roots
    return [
        baseline
        for key, baseline in workbench.pointers().baselines.items()
        if not any(key == root.key or is_within(baseline.root.path, root.path) for root in roots)
        and os.path.isdir(from_text(baseline.root.path))
    ]


class Keeping(NamedTuple):
    keeper: str | None = None
    keeper_pack: str | None = None
    spared: tuple[str, ...] = ()
    text_from: str | None = None


def keeper_choices(proposal: Proposal) -> list[str]:
    """Packs for a proposal about packs, and otherwise skills. The proposed one comes first."""
    choices = {pack_of(skill) for skill in proposal.skills} if proposal.is_about_packs else proposal.skills
    return sorted(choices, key=lambda choice: (choice != proposed_keeper(proposal), choice))


def _is_in_one_folder(proposal: Proposal) -> bool:
    return proposal.is_about_packs and len(keeper_choices(proposal)) == 1


def can_spare(proposal: Proposal) -> bool:
    return proposal.is_merge and proposal.kind != "pack" and len(proposal.skills) > 2


def proposed_keeper(proposal: Proposal) -> str | None:
    return proposal.keeper or proposal.keeper_pack


def keeping(proposal: Proposal, choice: str | None, also: Collection[str] = ()) -> Keeping:
    """The proposal's exceptions stand with its own keeper. An owner who names another pack means all of it.

    `also` are skills that the owner wants to stay beside a skill that is the keeper.
    """
    if choice is None:
        return Keeping()
    going = {replacement.skill for replacement in proposal.replacements}
    staying = [skill for skill in proposal.skills if going and skill not in going]
    if proposal.is_about_packs:
        # Within one folder, only `spared` tells the copy that stays from those that go.
        exceptions = (
            staying if _is_in_one_folder(proposal) else [skill for skill in staying if pack_of(skill) != choice]
        )
        spared = exceptions if choice == proposal.keeper_pack else []
        return Keeping(keeper_pack=choice, spared=tuple(spared))
    spared = sorted({*also, *(staying if choice in staying else ())} - {choice})
    return Keeping(choice, spared=tuple(spared), text_from=proposal.text_from if choice == proposal.keeper else None)


def keeping_apart(
    proposal: Proposal, choice: str | None, also: Collection[str], held: Collection[Pair]
) -> tuple[Proposal, Keeping]:
    """Return the proposal to record and what it keeps, so that no `held` pair is carried out."""
    if held and proposal.is_about_packs:
        pairs = tuple(pair for pair in proposal.rests_on if pair not in held)
        skills = tuple(sorted({skill for pair in pairs for skill in pair}))
        title = f"{proposal.title}, less {counted(len(held), 'pair')} decided before"
        kept = keeping(proposal, choice, also)
        rest = proposal.model_copy(update={"skills": skills, "rests_on": pairs, "title": title})
        return rest, kept._replace(spared=tuple(skill for skill in kept.spared if skill in skills))
    apart = {skill for pair in held for skill in pair}
    kept = keeping(proposal, choice, {*also, *apart})
    if choice and apart and {choice, *kept.spared}.issuperset(proposal.skills):
        cause = (
            f"You rejected or deferred a proposal on {listed(sorted(apart))}, so nothing could give way to {choice}."
        )
        raise SkillfolioError(cause, "Keep one of those, or reject this proposal.")
    return proposal, kept


def moves(proposal: Proposal, choice: str | None, spared: Collection[str] = ()) -> dict[str, str]:
    """Each skill that would go, and its replacement. With no keeper, as the proposal describes it."""
    if choice is None or not proposal.is_merge:
        return {replacement.skill: replacement.by for replacement in proposal.replacements}
    kept = keeping(proposal, choice, spared)
    return moves_to(kept.keeper, kept.keeper_pack, kept.spared, proposal.skills, proposal.rests_on)


def named_keeper(reference: str, proposal: Proposal, findings: VerifiedAnalysis, flag: str = "--keep") -> str:
    """By its id, or by a name or a path that only one of the choices has. A skill stands for its pack."""
    choices, is_pack = keeper_choices(proposal), proposal.is_about_packs
    if _is_in_one_folder(proposal):
        cause = f"{proposal.id} keeps one copy of each skill in a folder, so {flag} has nothing to choose."
        raise SkillfolioError(cause, f"Leave out {flag}. To keep other copies, edit `spared` in the record.")
    typed = composed(to_text(reference).strip())
    place = _slashed(typed).removeprefix("./").removesuffix("/SKILL.md").rstrip("/")
    on_disk = to_text(os.path.realpath(os.path.expanduser(as_on_disk(reference.removesuffix("SKILL.md") or "."))))
    # By each way to name one, the surest first: the choices that it fits.
    fits: list[set[str]] = [set() for _ in range(6)]
    for skill in (findings.skills[member] for member in proposal.skills):
        choice = pack_of(skill.id) if is_pack else skill.id
        folders = {*skill.locations, *(os.path.dirname(path) for path in skill.locations if is_pack)}
        ways = (
            to_text(reference) == skill.id,
            typed in map(composed, (skill.id, choice)) or place == _slashed(choice.removesuffix(":")),
            place in map(_slashed, (place_of(skill.id), place_of(choice))),
            on_disk in folders,
            any(_slashed(path).endswith(f"/{place}") for path in folders),
            typed == skill.name,
        )
        for fitting, holds in zip(fits, ways, strict=True):
            if holds and place:
                fitting.add(choice)
    fitting = next(filter(None, fits), set())
    if len(fitting) != 1:
        what = "packs" if is_pack else "skills"
        fault = f"fits {len(fitting)} {what}" if fitting else f"is none of the {what}"
        options = listed(sorted(fitting) or choices, 12)
        raise SkillfolioError(f"{flag} “{typed}” {fault} of {proposal.id}.", f"Give one of {options}.")
    return fitting.pop()


def _slashed(path: str) -> str:
    return composed(path).replace("\\", "/")
