"""What a run may take over from an earlier one, and how many pairs it may judge."""

from collections.abc import Iterable, Mapping

from skillfolio import __version__
from skillfolio.contracts.analysis import Analysis, ClaimIndex
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.envelope import header_of
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.run import Mode, RunRecord
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.workbench import Workbench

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
    was_narrowed = any(stage.narrowed for stage in run.stages)
    comparable = (run.version, run.pair_budget) == (__version__, pair_budget) and not was_narrowed
    return run if comparable and all(_is_as_recorded(kind, run, workbench) for kind in ANALYSIS_KINDS) else None


def _is_as_recorded(kind: str, run: RunRecord, workbench: Workbench) -> bool:
    data = workbench.store.intact_bytes(run.artifacts.get(kind, ""))
    return data is not None and header_of(data).payload_sha256 in {stage.sha256 for stage in run.stages}


def is_large(run: RunRecord, workbench: Workbench) -> bool:
    """Whether its inventory takes so long that a worker started in vain costs nothing beside it."""
    path = workbench.store.path(run.artifacts["manifest"])
    return path.exists() and path.stat().st_size > _LARGE_MANIFEST_BYTES


def has_judged(run: RunRecord, analysis: Analysis, pairs: Iterable[Pair], workbench: Workbench) -> bool:
    """A decision that was made on this run has its pairs there. One that a teammate made may not."""
    index = ClaimIndex(analysis.claims, analysis.copies())
    readable = (pair for pair in pairs if pair[0] in analysis.sources and pair[1] in analysis.sources)
    unclaimed = {tuple(sorted(map(index.first_of, pair))) for pair in readable if index.find(*pair) is None}
    if not unclaimed:
        return True
    # A pair that was judged distinct leaves no claim.
    return unclaimed <= {pair[:2] for pair in workbench.store.get(run.artifacts["candidates"], Candidates).pairs}
