"""From a manifest to a verified analysis: producer and verifier in turn, until they agree or the budget is spent."""

from collections.abc import Mapping
from typing import NamedTuple

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.jobs import BoundaryOptions, SimilarityOptions
from skillfolio.contracts.run import Coverage, State
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.orchestrator.crew import Crew, Product


class Reviewed(NamedTuple):
    analysis: Analysis
    verdicts: Verdicts
    coverage: Coverage | None
    artifacts: dict[str, str]


class StaleSources(Exception):
    """A skill changed after the inventory read it."""


def analyse(
    crew: Crew,
    manifest: str,
    search: SimilarityOptions,
    judging: BoundaryOptions,
    earlier: Mapping[str, str],
    *,
    fresh: bool,
) -> Reviewed:
    """`earlier` holds, by kind, the artifacts of a run whose findings on unchanged skills carry over."""

    def carried(*kinds: str) -> dict[str, str]:
        return {f"earlier_{kind}": earlier[kind] for kind in kinds if earlier}

    crew.start_ahead("similarity", "boundary", "verification")
    candidates = crew.run(Candidates, {"manifest": manifest} | carried("manifest", "candidates"), search, fresh=fresh)
    found = candidates.payload
    coverage = Coverage(
        pair_budget=found.pair_budget,
        pairs_judged=len(found.pairs),
        cut_by_budget=found.cut_by_budget,
        examined=None if found.examined is None else len(found.examined),
    )
    earlier = {} if found.examined is None else earlier
    inputs = {"manifest": manifest, "candidates": candidates.address}
    del candidates, found

    def attempt(extra: Mapping[str, str], settled: Mapping[str, str]) -> tuple[Product[Analysis], Product[Verdicts]]:
        while True:
            analysis = crew.run(Analysis, inputs | dict(extra), judging)
            verdicts = crew.run(Verdicts, {"manifest": manifest, "analysis": analysis.address, **settled})
            if verdicts.payload.outcome != "rejected":
                return analysis, verdicts
            _reopen(crew, verdicts.payload, analysis.outputs | verdicts.outputs)

    analysis, verdicts = attempt(carried("analysis"), carried("analysis", "verdicts"))
    if verdicts.payload.outcome == "returned":
        detail = f"{len(verdicts.payload.objections)} claims have too little evidence."
        crew.journal.note("boundary", "returned", detail=detail, artifacts=analysis.outputs | verdicts.outputs)
        returned = {"returned_analysis": analysis.address, "verdicts": verdicts.address}
        analysis, verdicts = attempt(
            returned, {"earlier_analysis": analysis.address, "earlier_verdicts": verdicts.address}
        )
    crew.journal.reached("boundary", State.VERIFIED, artifacts=analysis.outputs | verdicts.outputs)
    return Reviewed(analysis.payload, verdicts.payload, coverage, inputs | analysis.outputs | verdicts.outputs)


def _reopen(crew: Crew, verdicts: Verdicts, evidence: Mapping[str, str]) -> None:
    """Charge a rejection to the stage that is responsible for it."""
    rejections = [objection for objection in verdicts.objections if objection.outcome == "rejected"]
    first = min(rejections, key=lambda objection: objection.code != "stale-source")
    cause = f"The verifier rejected the {first.subject} {' and '.join(first.about[:2])}. {first.reason}"
    crew.spend_retry(
        "inventory" if verdicts.stale else "boundary", StageFailure(Failure.REGRESSION_DETECTED, cause), evidence
    )
    if verdicts.stale:
        raise StaleSources
