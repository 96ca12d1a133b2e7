"""The installed skills that incoming ones are compared with, and the owner's settings for that."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.layout import contains, overlap
from skillfolio.audit.previous import Previous, from_baselines, own_baselines
from skillfolio.audit.scope import NoRoots, Selection, pin, with_lock_files
from skillfolio.checks.locate import holder_of
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest, Problem, Root, Scope, SkillRecord
from skillfolio.contracts.jobs import InventoryOptions
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.skill.folders import PathFilter
from skillfolio.skill.labels import shortest_labels
from skillfolio.workbench.settings import Loaded, load_settings, own_settings, project_file, real_path
from skillfolio.workbench.workbench import Workbench


class InstalledSkills(NamedTuple):
    scope: Scope
    problems: tuple[Problem, ...]
    # The run that named the roots, if one did.
    run: str | None
    previous: Previous
    # By path, the skills as they were last audited.
    audited: dict[str, SkillRecord]


def find_portfolio(selection: Selection, workbench: Workbench) -> InstalledSkills:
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
        latest = {
            key: baseline for key, baseline in pointers.baselines.items() if baseline.run == pointers.last_accepted
        }
        previous = Previous(from_baselines(latest, store).inputs, {})
    earlier = (manifests.get(address) or store.get(address, Manifest) for address in previous.inputs.values())
    return InstalledSkills(
        scope, problems, run, previous, {skill.path: skill for manifest in earlier for skill in manifest.skills}
    )


def _as_of_today(scope: Scope, selection: Selection) -> Scope:
    """An installer may have written its lock file since."""
    link_roots = {*scope.link_roots, *(to_text(path.expanduser().resolve()) for path in selection.link_roots)}
    scope = with_lock_files(scope, Machine.current(), ConfigFiles())
    return scope.model_copy(update={"link_roots": tuple(sorted(link_roots))})


def as_if_installed(
    portfolio: InstalledSkills, folder: Path, skills: Collection[str], scratch: Path
) -> InventoryOptions:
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
        return any(map(PathFilter(Scope(roots=roots, exclude=(pattern,))).excludes_on_the_way, skills))

    exclude = tuple(pattern for pattern in scope.exclude if not hides_a_skill(pattern))
    return InventoryOptions(
        scope=scope.model_copy(update={"roots": roots, "exclude": exclude}),
        baselines=portfolio.previous.baselines,
        # A root that the owner names today is taken as it is. One that a run named must still be there.
        accept_removals=portfolio.run is None,
        problems=portfolio.problems,
        outputs=(to_text(scratch),),
    )


def owners_settings(cwd: Path, incoming: Path, roots: Sequence[Path]) -> Loaded:
    """From the nearest file that cannot be the incoming pack's own."""
    warnings: list[str] = []
    start, incoming = cwd, real_path(incoming)
    while file := project_file(start):
        if loaded := _unless_the_packs(file, incoming, [*map(real_path, roots)]):
            return Loaded(loaded.settings, (*warnings, *loaded.warnings))
        warnings.append(f"{to_text(file)} may have come with what is vetted, and is ignored. --root names a portfolio.")
        if (start := file.parent.parent) == file.parent:
            break
    return Loaded(own_settings(), tuple(warnings))


def _unless_the_packs(file: Path, incoming: Path, given_roots: list[Path]) -> Loaded | None:
    def is_apart(root: Path) -> bool:
        return not overlap(root, incoming)

    folder = real_path(file.parent)
    if contains(incoming, folder) or holder_of(file):
        return None
    is_zip = incoming.is_file() and not holder_of(incoming)
    owned = [real_path(Path.home()), *filter(is_apart, given_roots)]
    if is_zip or not contains(folder, incoming) or any(contains(folder, path) for path in owned):
        return load_settings(folder)
    # The path may be one skill of a pack, or a download in the owner's project. A pack's roots are its own skills.
    try:
        settings, warnings = load_settings(folder)
    except SkillfolioError:
        return None
    if given_roots or not settings.roots or not all(is_apart(real_path(root)) for root in settings.roots.values()):
        return None
    if settings.suppress:
        warnings += (f"suppress in {to_text(file)} is ignored, since that folder holds what is vetted.",)
    return Loaded(settings.model_copy(update={"suppress": ()}), warnings)
