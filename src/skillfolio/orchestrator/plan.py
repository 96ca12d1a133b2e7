"""What a run may take over from an earlier one, and how many pairs it may judge."""

from collections.abc import Mapping

from skillfolio import __version__
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.run import Mode, RunRecord
from skillfolio.workbench.workbench import Baseline, Workbench

ANALYSIS_KINDS = ("manifest", "candidates", "analysis", "verdicts")

_PAIRS_A_SKILL = {Mode.DAILY: 15, Mode.WEEKLY: 15, Mode.MANUAL: 30}
_FEWEST_SKILLS = 200
_LARGE_MANIFEST_BYTES = 5_000_000


def default_budget(mode: Mode, skills: int) -> int:
    return _PAIRS_A_SKILL[mode] * max(skills, _FEWEST_SKILLS)


def earlier_run(workbench: Workbench, baselines: Mapping[str, Baseline], pair_budget: int | None) -> RunRecord | None:
    """The newest accepted run of these roots, if its results are whole and were reached in the same way."""
    if not baselines:
        return None
    try:
        run = workbench.load_run(max(baseline.run for baseline in baselines.values()))
    except SkillfolioError:
        return None
    comparable = (run.version, run.pair_budget) == (__version__, pair_budget) and not any(
        one.narrowed for one in run.stages
    )
    whole = all(kind in run.artifacts and workbench.store.is_intact(run.artifacts[kind]) for kind in ANALYSIS_KINDS)
    return run if comparable and whole else None


def is_large(run: RunRecord, workbench: Workbench) -> bool:
    """Whether its inventory takes so long that a worker started in vain costs nothing beside it."""
    return workbench.store.path(run.artifacts["manifest"]).stat().st_size > _LARGE_MANIFEST_BYTES
