"""The owner's settings, as against those that came with a download."""

from collections.abc import Sequence
from pathlib import Path

from skillfolio.checks.locate import holder_of
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.orchestrator.layout import contains, overlap
from skillfolio.workbench.settings import Loaded, load_settings, own_settings, project_file, real_path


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
