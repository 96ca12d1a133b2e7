"""The earlier state that a run's delta is taken against."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.envelope import unwrap
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.hashing import canonical_json
from skillfolio.contracts.inventory import Manifest, Problem, Root, Scope
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.projects.locate import is_same_project
from skillfolio.text.decoding import decode
from skillfolio.workbench.files import read_input
from skillfolio.workbench.pointers import Baseline, Pointers, project_of_root
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import RUN_ID, Workbench

_REMEDY = "Give a run id, a saved `audit --json` of this workbench, or a manifest from `stage inventory --json`."


class Previous(NamedTuple):
    """In the form that the inventory worker takes."""

    inputs: dict[str, str]
    baselines: dict[str, tuple[str, str]]
    problems: tuple[Problem, ...] = ()


def own_baselines(scope: Scope, baselines: dict[str, Baseline]) -> dict[str, Baseline]:
    """Each root's baseline, oldest first. A linked folder has none: the root that holds the link speaks for it."""
    # A root that is a link keeps its baseline when the link is pointed elsewhere, or deleted.
    keys = {root.key for root in scope.roots}
    by_place = {
        place: baseline
        for key, baseline in sorted(baselines.items(), key=lambda item: item[1].run)
        if key not in keys
        for place in (baseline.root.path, *baseline.root.aliases)
    }
    found = {
        root.key: baseline
        for root in scope.roots
        for baseline in (*map(by_place.get, (*root.aliases, root.path)), baselines.get(root.key))
        if baseline and root.scope != "link"
    }
    return dict(sorted(found.items(), key=lambda item: item[1].run))


def inherited_baselines(scope: Scope, pointers: Pointers) -> dict[str, Baseline]:
    """For a clone or a moved project that has none of its own: the baselines of the same folders in the original."""
    found: dict[str, Baseline] = {}
    for root in scope.roots:
        if root.key in pointers.baselines or (project := project_of_root(root)) is None:
            continue
        within = Path(from_text(root.path)).relative_to(project)
        for path, known in pointers.projects.items():
            original = Path(from_text(path))
            baseline = pointers.baselines.get(to_text(original / within))
            in_git = known.origin or known.first_commit
            if baseline and in_git and is_same_project(known, project, original if original.is_dir() else None):
                found[root.key] = max(baseline, found.get(root.key, baseline), key=lambda baseline: baseline.run)
    return found


def from_baselines(baselines: dict[str, Baseline], store: Store) -> Previous:
    manifests = list(filter(store.is_intact, dict.fromkeys(baseline.manifest for baseline in baselines.values())))
    message = "Its baseline in the workbench is damaged, so this run cannot tell what changed, and starts a new one."
    lost = (baseline.root.path for baseline in baselines.values() if baseline.manifest not in manifests)
    names = {address: f"baseline-{age:04}" for age, address in enumerate(manifests)}
    return Previous(
        {name: address for address, name in names.items()},
        {
            key: (names[baseline.manifest], baseline.root.key)
            for key, baseline in baselines.items()
            if baseline.manifest in names
        },
        tuple(Problem(path=path, code="baseline-lost", message=message) for path in lost),
    )


def from_flag(reference: str, scope: Scope, workbench: Workbench) -> Previous:
    data = artifact_bytes(reference, "manifest", workbench)
    try:
        earlier = unwrap(data, Manifest)[1]
    except StageFailure as error:
        raise SkillfolioError(f"{reference} is not a usable manifest. {error.cause}", _REMEDY) from None
    if not earlier.complete:
        raise SkillfolioError(f"{reference} is incomplete, so it cannot be a baseline.", "Give a complete one.")
    matches = {root.key: match for root in scope.roots if (match := _counterpart(root, scope, earlier.scope))}
    if not matches:
        labels = ", ".join(root.label for root in earlier.scope.roots)
        raise SkillfolioError(f"{reference} is about other roots ({labels}).", "Give a manifest of these roots.")
    baselines = {key: ("previous", match.key) for key, match in matches.items()}
    return Previous({"previous": workbench.store.put_bytes(data)}, baselines)


def _counterpart(root: Root, scope: Scope, earlier: Scope) -> Root | None:
    """The same root in an earlier manifest, which may have been made in a clone at another path."""
    if len(scope.roots) == len(earlier.roots) == 1:
        return earlier.roots[0]
    matches = [old for old in earlier.roots if old.key == root.key or old.label == root.label]
    return min(matches, key=lambda old: old.key != root.key, default=None)


def artifact_bytes(reference: str, kind: str, workbench: Workbench) -> bytes:
    """An artifact named by its file, its address, its run, or a saved `audit --json`."""
    path = Path(os.path.expanduser(reference))
    if workbench.has_run(reference):
        artifacts = workbench.load_run(reference).artifacts
        if kind not in artifacts:
            raise SkillfolioError(f"The run {reference} has no {kind}.", "Give an accepted run.")
        return workbench.store.read_bytes(artifacts[kind])
    if len(reference) == 64 and workbench.store.has(reference):
        return workbench.store.read_bytes(reference)
    if not os.path.exists(path) or path.is_dir():
        if RUN_ID.fullmatch(reference):
            workbench.find_run(reference)
        raise SkillfolioError(f"{reference} is neither a file nor a run of {workbench.path}.", _REMEDY)
    try:
        data = read_input(path)
    except OSError as error:
        raise SkillfolioError(f"{reference} cannot be read ({error.strerror}).", _REMEDY) from None
    try:
        document: Any = json.loads(decode(data).text)
        if "payload" not in document and RUN_ID.fullmatch(document["run"]):
            return artifact_bytes(workbench.find_run(document["run"]), kind, workbench)
        # The file may have been indented or saved in another encoding; its hashes are over the canonical form.
        payload = document.pop("payload")
        return canonical_json(document)[:-1] + b',"payload":' + canonical_json(payload) + b"}"
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise SkillfolioError(f"{reference} holds no {kind}.", _REMEDY) from None
