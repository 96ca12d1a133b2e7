"""What the incoming skills are held against: which roots, and what the workbench remembers of them."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest, Problem, Root, Scope, SkillRecord
from skillfolio.contracts.jobs import InventoryOptions
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.orchestrator.previous import Previous, from_baselines, own_baselines
from skillfolio.orchestrator.scope import NoRoots, Selection, pin, with_lock_files
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.config_files import ConfigFiles
from skillfolio.providers.machine import Machine
from skillfolio.skill.folders import Fence
from skillfolio.skill.labels import shortest_labels
from skillfolio.workbench.workbench import Workbench


class Portfolio(NamedTuple):
    scope: Scope
    problems: tuple[Problem, ...]
    # The run that named the roots, if one did.
    run: str | None
    previous: Previous
    # By path, the skills as they were last audited.
    audited: dict[str, SkillRecord]


def find_portfolio(selection: Selection, workbench: Workbench) -> Portfolio:
    pointers, store = workbench.pointers(), workbench.store
    run = None if selection.paths or selection.providers else pointers.current_run()
    manifests: dict[str, Manifest] = {}
    problems: tuple[Problem, ...] = ()
    if run:
        address = workbench.load_run(run).artifacts["manifest"]
        manifests[address] = store.get(address, Manifest)
        scope = _as_of_today(manifests[address].scope, selection)
    else:
        try:
            scope, problems = pin(selection, {})
        except NoRoots as error:
            error.remedy = "Name one: skillfolio vet PATH --root DIR"
            raise
    baselines = own_baselines(scope, pointers.baselines)
    previous = from_baselines(baselines, store)
    if not previous.inputs and pointers.last_accepted:
        # These roots may lie inside one that was audited, or hold it.
        latest = {key: one for key, one in pointers.baselines.items() if one.run == pointers.last_accepted}
        previous = Previous(from_baselines(latest, store).inputs, {})
    earlier = (manifests.get(address) or store.get(address, Manifest) for address in previous.inputs.values())
    return Portfolio(scope, problems, run, previous, {skill.path: skill for one in earlier for skill in one.skills})


def _as_of_today(scope: Scope, selection: Selection) -> Scope:
    """An installer may have written its lock file since."""
    link_roots = {*scope.link_roots, *(to_text(path.expanduser().resolve()) for path in selection.link_roots)}
    scope = with_lock_files(scope, Machine.current(), ConfigFiles())
    return scope.model_copy(update={"link_roots": tuple(sorted(link_roots))})


def as_if_installed(portfolio: Portfolio, folder: Path, skills: Collection[str], scratch: Path) -> InventoryOptions:
    """The folder becomes one more root, which every agent loads. `skills` are the files that make its skills."""
    scope, path = portfolio.scope, to_text(folder)
    roots = scope.roots
    if not any(is_within(path, root.path) for root in roots if not root.retired):
        label = shortest_labels([str(folder)], taken={root.label for root in roots})[str(folder)]
        agents = tuple(sorted({agent for root in roots for agent in root.agents}))
        roots += (
            Root(label=label, path=path, provider=CUSTOM.name, tier=CUSTOM.tier, scope="path", key=path, agents=agents),
        )

    def hides_a_skill(pattern: str) -> bool:
        return any(map(Fence(Scope(roots=roots, exclude=(pattern,))).excludes_on_the_way, skills))

    exclude = tuple(pattern for pattern in scope.exclude if not hides_a_skill(pattern))
    return InventoryOptions(
        scope=scope.model_copy(update={"roots": roots, "exclude": exclude}),
        baselines=portfolio.previous.baselines,
        # A root that the owner names today is taken as it is. One that a run named must still be there.
        accept_removals=portfolio.run is None,
        problems=portfolio.problems,
        outputs=(to_text(scratch),),
    )
